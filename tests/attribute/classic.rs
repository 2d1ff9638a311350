//! The classic failures of first OpenCL programs. Their compile-time halves are in tests/compile.

use crate::{output, queue};
use cl_kernels::{Buffer, Global, Offset, cl_kernels, global, local};

#[cl_kernels("kernels/tests/attribute/classic", allow(undefined_function))]
mod kernels {}

#[test]
fn squares() {
    let squares = output(1024, |queue, output| {
        let input = Buffer::from_slice(queue, &[2.0f32; 1024])?;
        kernels::Square::new(queue).input(&input).output(output).count(1024).launch(global![1024])
    });
    assert_eq!(squares, [4.0; 1024]);
}

#[test]
fn a_global_size_of_zero_is_an_error() {
    let empty: &[f32] = &[];
    let error = Global::new([empty.len()]).unwrap_err().to_string();
    assert!(error.contains("zero") || error.contains('0'), "{error}");
}

#[test]
fn an_empty_input_is_skipped_only_on_request() {
    let ids =
        |count| output(2, |queue, ids| kernels::WriteIds::new(queue).ids(ids).launch(Global::unless_empty([count])));
    assert_eq!(ids(0), [0, 0]);
    assert_eq!(ids(2), [0, 1]);
}

#[test]
fn one_work_item_writes_a_greeting() {
    let text = output::<u8>(13, |queue, text| kernels::HelloWorld::new(queue).text(text).launch(global![1]));
    assert_eq!(text, b"Hello, World!");
}

#[test]
fn ids_start_at_zero_whatever_the_local_size() {
    let size = global![4].local(local![1]);
    let ids = output(4, |queue, ids| kernels::WriteIds::new(queue).ids(ids).launch(size));
    assert_eq!(ids, [0, 1, 2, 3]);
}

#[test]
fn ids_start_at_the_offset() {
    let size = global![4].offset(Offset::new([10]));
    let ids = output(4, |queue, ids| kernels::WriteIds::new(queue).ids(ids).launch(size));
    assert_eq!(ids, [10, 11, 12, 13]);
}

#[test]
fn hex_text_becomes_bytes() {
    let bytes = output(4, |queue, bytes| {
        let text = Buffer::from_slice(queue, b"00ff7Ac3")?;
        kernels::HexToBytes::new(queue).text(&text).bytes(bytes).length(8).launch(global![4])
    });
    assert_eq!(bytes, [0x00, 0xff, 0x7a, 0xc3]);
}

/// `from` is not `const`, yet a shared reference will do: the kernel never writes it.
#[test]
fn a_string_is_copied_between_buffers() {
    let message = "Every result is finished before it is read.";
    let copy = output::<u8>(message.len(), |queue, to| {
        let from = Buffer::from_slice(queue, message.as_bytes())?;
        kernels::CopyText::new(queue).from(&from).to(to).launch(Global::new([message.len()])?)
    });
    assert_eq!(copy, message.as_bytes());
}

#[test]
fn an_undefined_function_fails_the_build() {
    let queue = queue();
    let error = kernels::Unlinked::new(&queue).build().unwrap_err().to_string();
    assert!(error.contains("kernel `unlinked`"), "{error}");
    // Oclgrind finds it only when the kernel is created, which has no log.
    if queue.device().platform() != "Oclgrind" {
        assert!(error.contains("unlinked.cl") && error.contains("defined_nowhere"), "{error}");
    }
}
