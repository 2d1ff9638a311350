//! What a kernel's signature and its limits promise.

use super::load;
use crate::queue;
use cl_kernels::{Buffer, Error, Result, cl_kernels, global, local};
use cl_kernels_frontend::model::ParameterKind;

#[cl_kernels("kernels/tests/safety/escapes.cl", constants(CELLS: u32 = 2, PERIOD: i32 = 2))]
mod kernels {}

#[test]
fn a_buffer_written_through_an_array_of_pointers_is_taken_mutably() {
    let source = "kernel void test(global const int *left, global const int *right, global const int *index) {
                      global const int *sides[2] = {left, right};
                      global int *targets[2] = {(global int *)sides[0], (global int *)sides[1]};
                      targets[*index & 1][get_global_id(0)] = 1;
                  }";
    let loaded = load(source, &[]);
    let parameters = loaded.program.kernels[0].parameters.iter();
    let written = parameters.map(|parameter| matches!(parameter.kind, ParameterKind::Buffer { written: true, .. }));
    assert_eq!(Vec::from_iter(written), [true, true, false]);
}

#[test]
fn parameters_count_as_private_memory() {
    let is_safe = |cells: u32| {
        let source = format!(
            "typedef struct {{ int cells[{cells}]; }} Table;
             int look_up(Table table, int at) {{ return table.cells[at]; }}
             kernel void test(global const Table *table, global int *out) {{ *out = look_up(*table, *out); }}"
        );
        load(&source, &[]).program.kernels[0].unsafe_because.is_none()
    };
    assert_eq!([is_safe(16), is_safe(4 << 20)], [true, false]);
}

#[test]
fn the_size_of_local_memory_cannot_wrap() -> Result<()> {
    let queue = queue();
    let mut out = Buffer::zeroed(&queue, 2)?;
    let size = global![2].local(local![2]);
    let error = kernels::ThroughTile::new(&queue).cells(1 << 30).out(&mut out).launch(size).unwrap_err();
    assert!(matches!(&error, Error::Unsupported { message, .. } if message.contains("local memory")), "{error}");
    kernels::ThroughTile::new(&queue).out(&mut out).launch(size)?;
    assert_eq!(out.to_vec()?, [2, 1]);
    Ok(())
}

#[test]
fn a_run_time_constant_of_zero_divides_as_one() -> Result<()> {
    let queue = queue();
    let mut out = Buffer::zeroed(&queue, 3)?;
    for (period, expected) in [(2, [5, -1, 5]), (0, [10; 3])] {
        kernels::EveryNth::new(&queue).period(period).out(&mut out).launch(global![3])?;
        assert_eq!(out.to_vec()?, expected);
    }
    Ok(())
}

#[test]
fn a_loop_up_to_a_run_time_constant_ends_after_a_fault() -> Result<()> {
    let queue = queue();
    let mut out = Buffer::zeroed(&queue, 3)?;
    kernels::FillUpTo::new(&queue).period(i32::MAX).out(&mut out).launch(global![1])?;
    assert!(out.to_vec().unwrap_err().to_string().contains("wrote `out[3]`"));
    Ok(())
}

#[test]
fn restrict_in_a_typedef_refuses_one_buffer_twice() -> Result<()> {
    let queue = queue();
    let (mut values, mut other) = (Buffer::from_slice(&queue, &[1, 2])?, Buffer::zeroed(&queue, 1)?);
    let (source, mut destination) = values.in_place();
    let error = kernels::ShiftDown::new(&queue).source(&source).destination(&mut destination).launch(global![1]);
    assert!(matches!(&error, Err(Error::Invalid { message, .. }) if message.contains("restrict")), "{error:?}");
    kernels::ShiftDown::new(&queue).source(&values).destination(&mut other).launch(global![1])?;
    assert_eq!(other.to_vec()?, [2]);
    Ok(())
}

#[test]
fn a_product_of_thousands_of_factors_compiles() {
    let factors = " * i".repeat(8000);
    let source =
        format!("kernel void test(global int *out, int n) {{ int i = get_global_id(0); out[n{factors}] = 1; }}");
    assert_eq!(load(&source, &[]).program.kernels[0].unsafe_because, None);
}
