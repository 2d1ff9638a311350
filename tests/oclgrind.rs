//! What Oclgrind says of a safe launch. `scripts/test` runs this with Oclgrind as the driver.

#[path = "runtime/support.rs"]
#[expect(dead_code)]
mod support;

use cl_kernels::{Buffer, Result, global};
use support::{child, is_child, pass, queue};

#[cl_kernels::cl_kernels("kernels/tests/runtime/basic.cl")]
mod kernels {}

#[test]
fn a_race_is_reported_at_the_users_line() -> Result<()> {
    if is_child() {
        let queue = queue();
        let (places, mut output) = (Buffer::zeroed(&queue, 2)?, Buffer::zeroed(&queue, 1)?);
        kernels::Scatter::new(&queue).places(&places).value(1).output(&mut output).launch(global![2])?;
        return queue.finish();
    }
    let switches = [("OCLGRIND_DATA_RACES", "1"), ("OCLGRIND_UNIFORM_WRITES", "1")];
    let report = pass(child("a_race_is_reported_at_the_users_line").envs(switches));
    let places = Vec::from_iter(report.lines().map(str::trim).filter(|line| line.starts_with("At line")));
    let is_users =
        |place: &&str| place.starts_with("At line 8 ") && place.ends_with("of kernels/tests/runtime/basic.cl:");
    assert!(places.len() >= 2 && places.iter().all(is_users), "{report}");
    Ok(())
}
