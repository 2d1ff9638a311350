use crate::kernels::{Add, Scatter};
use crate::support::{assert_error, child, is_child, pass, queue};
use cl_kernels::{Buffer, Device, Queue, Result, global};
use serde_json::Value;
use std::collections::BTreeSet;

/// Five launches and a few transfers on two queues, one of which is still alive when the process exits.
fn work() -> Result<()> {
    let (first, second) = (queue(), queue());
    let input = Buffer::from_slice(&first, &[1; 64])?;
    let mut output = Buffer::zeroed(&first, 64)?;
    for _ in 0..2 {
        Add::new(&first).input(&input).amount(1).output(&mut output).launch(global![64])?;
    }
    // SAFETY: both buffers have an element for each work-item.
    unsafe { Add::new(&first).input(&input).amount(2).output(&mut output).launch_unchecked(global![64]) }?;
    let event = Add::new(&first).input(&input).amount(3).output(&mut output).launch_with_event(global![64])?;
    // The program acts as it does with no profile.
    assert_error(event.device_time(), &["Queue::with_profiling"]);
    let places = Buffer::from_slice(&second, &[5])?;
    Scatter::new(&second).places(&places).value(9).output(&mut output).launch(global![1])?;
    assert_eq!(output.to_vec()?[4..7], [4, 9, 4]);
    second.finish()?;
    std::mem::forget(second);
    Ok(())
}

fn row<'a>(table: &'a str, name: &str) -> Vec<&'a str> {
    let line = table.lines().find(|line| line.starts_with(&format!("  {name} ")));
    line.unwrap_or_else(|| panic!("no `{name}` in:\n{table}"))
        .split("  ")
        .map(str::trim)
        .filter(|cell| !cell.is_empty())
        .collect()
}

#[test]
fn the_table_counts_launches_checks_and_bytes() -> Result<()> {
    if is_child() {
        return work();
    }
    let run =
        |value| pass(child("profile::the_table_counts_launches_checks_and_bytes").env("CL_KERNELS_PROFILE", value));
    let table = run("1");
    let (add, scatter) = (row(&table, "add"), row(&table, "scatter"));
    assert_eq!([add[0], add[1], add[5]], ["add (kernels/tests/runtime/basic.cl)", "4", "none needed; 1 unchecked"]);
    assert_eq!([scatter[1], scatter[5]], ["1", "line 8"]);
    assert_eq!(row(&table, "upload")[1..3], ["2", "260"]);
    assert_eq!(row(&table, "fill")[1..3], ["1", "256"]);
    assert_eq!(row(&table, "download")[1..3], ["1", "256"]);
    assert!(!run("0").contains("launches  device time"));
    Ok(())
}

#[test]
fn the_timeline_has_a_track_for_each_queue() -> Result<()> {
    if is_child() {
        return work();
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("my trace.json");
    pass(child("profile::the_timeline_has_a_track_for_each_queue").env("CL_KERNELS_PROFILE", &path));
    let trace: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    let events = trace["traceEvents"].as_array().unwrap();
    let track = |event: &Value| {
        let named = events.iter().find(|other| other["name"] == "thread_name" && other["tid"] == event["tid"]);
        named.unwrap()["args"]["name"].as_str().unwrap()
    };
    let of = |category, name| events.iter().filter(move |event| event["cat"] == category && event["name"] == name);
    let device = Device::best()?;
    for (name, queue, count) in [("add", 1, 4), ("scatter", 2, 1)] {
        let expected = format!("queue {queue} on {}", device.name());
        assert_eq!(Vec::from_iter(of("kernel", name).map(track)), vec![&expected; count]);
        assert_eq!(BTreeSet::from_iter(of("build", name).map(track)), ["builds on thread 1"].into());
    }
    assert!(of("kernel", "add").map(|event| event["ts"].as_f64().unwrap()).is_sorted());
    assert_eq!(Vec::from_iter(of("transfer", "download").map(|event| &event["args"]["bytes"])), [256]);
    Ok(())
}

#[test]
fn a_bad_value_is_an_error_of_the_first_queue() -> Result<()> {
    if is_child() {
        println!("{}", Queue::new(&Device::best()?).unwrap_err());
        return Ok(());
    }
    let run =
        |value| pass(child("profile::a_bad_value_is_an_error_of_the_first_queue").env("CL_KERNELS_PROFILE", value));
    assert!(run("yes").contains(r#"CL_KERNELS_PROFILE is "yes"; set it to 1 for a table, or to a `.json` file"#));
    assert!(run("no folder/a.json").contains("CL_KERNELS_PROFILE names no folder/a.json, which cannot be written"));
    Ok(())
}
