//! Five classic first programs, each of which goes silently wrong with the C API.

use cl_kernels::{Buffer, Device, Global, Offset, Queue, Result, cl_kernels, global, local};

#[cl_kernels("kernels/examples/first_programs.cl")]
mod kernels {}

fn main() -> Result<()> {
    let queue = Queue::new(&Device::best()?)?;
    squares(&queue, &[1.0, 2.0, 3.0])?;
    squares(&queue, &[])?;
    hello(&queue)?;
    ids(&queue)?;
    hex(&queue, "c0ffee")?;
    copy(&queue, "Reads wait for their data.")
}

/// A global size cannot be zero by accident: skipping an empty input is asked for.
fn squares(queue: &Queue, numbers: &[f32]) -> Result<()> {
    let input = Buffer::from_slice(queue, numbers)?;
    let mut output = Buffer::zeroed(queue, numbers.len())?;
    kernels::Square::new(queue).input(&input).output(&mut output).launch(Global::unless_empty([numbers.len()]))?;
    assert_eq!(output.to_vec()?, numbers.iter().map(|x| x * x).collect::<Vec<_>>());
    Ok(())
}

/// A kernel is a type, so rustc checks its name.
fn hello(queue: &Queue) -> Result<()> {
    let mut text = Buffer::<u8>::zeroed(queue, 13)?;
    kernels::HelloWorld::new(queue).text(&mut text).launch(global![1])?;
    let text = text.to_vec()?;
    assert_eq!(text, b"Hello, World!");
    println!("{}", text.escape_ascii());
    Ok(())
}

/// A local size and an offset have different types, so neither can take the other's place.
fn ids(queue: &Queue) -> Result<()> {
    let mut ids = Buffer::zeroed(queue, 4)?;
    kernels::WriteIds::new(queue).ids(&mut ids).launch(global![4].local(local![2]))?;
    assert_eq!(ids.to_vec()?, [0, 1, 2, 3]);
    kernels::WriteIds::new(queue).ids(&mut ids).launch(global![4].offset(Offset::new([10])))?;
    assert_eq!(ids.to_vec()?, [10, 11, 12, 13]);
    Ok(())
}

/// What only some drivers accept, such as an array as long as the text, fails `cargo check`.
fn hex(queue: &Queue, digits: &str) -> Result<()> {
    let text = Buffer::from_slice(queue, digits.as_bytes())?;
    let mut bytes = Buffer::zeroed(queue, digits.len() / 2)?;
    let size = Global::new([bytes.len()])?;
    kernels::HexToBytes::new(queue).text(&text).bytes(&mut bytes).launch(size)?;
    assert_eq!(bytes.to_vec()?.iter().map(|byte| format!("{byte:02x}")).collect::<String>(), digits);
    Ok(())
}

/// Every failure is a `Result`, and `to_vec` returns only finished data.
fn copy(queue: &Queue, message: &str) -> Result<()> {
    let from = Buffer::from_slice(queue, message.as_bytes())?;
    let mut to = Buffer::<u8>::zeroed(queue, message.len())?;
    kernels::CopyText::new(queue).from(&from).to(&mut to).launch(Global::new([message.len()])?)?;
    assert_eq!(to.to_vec()?, message.as_bytes());
    Ok(())
}
