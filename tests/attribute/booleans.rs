//! Buffers whose elements hold a `bool`.

use crate::{output, queue};
use cl_kernels::{Buffer, Error, Result, cl_kernels, global};
use kernels::forest::types::Node;
use opencl3::memory::ClMem;

#[cl_kernels("kernels/tests/attribute/booleans")]
mod kernels {}

const BLACK: u32 = kernels::BLACK as u32;

#[test]
fn a_struct_with_bools_has_a_checked_launch() -> Result<()> {
    let queue = queue();
    let mut nodes = Buffer::from_slice(&queue, &[0, 1].map(|is_leaf| Node { is_leaf, key: 9, ..Default::default() }))?;
    kernels::Visit::typed(&queue).nodes(&mut nodes).launch(global![2])?;
    assert_eq!(nodes.to_vec()?, [Node::new(0, 0, [0, 1, 0], BLACK), Node::new(1, 1, [0, 1, 0], BLACK)]);

    let result = kernels::Visit::typed(&queue).nodes(&mut nodes).launch(global![3]).and_then(|()| queue.finish());
    assert!(matches!(result, Err(Error::Fault { .. })), "{result:?}");
    Ok(())
}

#[test]
fn any_byte_is_valid_and_counts_as_true() {
    let nodes = output::<Node>(1, |queue, nodes| {
        kernels::Scribble::typed(queue).nodes(nodes).launch(global![1])?;
        kernels::Visit::typed(queue).nodes(nodes).launch(global![1])
    });
    assert_eq!((nodes[0].is_leaf, nodes[0].key), (200, 1));
}

#[test]
fn the_source_as_written_has_the_same_layout() {
    let nodes = output::<Node>(2, |queue, nodes| {
        // SAFETY: each work-item has an element, whose `bool`s are 0.
        unsafe { kernels::Visit::typed(queue).nodes(nodes).launch_unchecked(global![2]) }
    });
    assert_eq!(nodes, [Node::new(0, 0, [0, 1, 0], BLACK); 2]);
}

#[test]
fn the_raw_setter_takes_a_memory_object() -> Result<()> {
    let queue = queue();
    let words = Buffer::from_slice(&queue, &[1_u32, 9, 0, 0])?;
    let memory = words.to_opencl3()?;
    // SAFETY: the buffer holds one node, and nothing else uses it until the queue has finished.
    unsafe { kernels::Visit::new(&queue).nodes(&memory.get()).launch(global![1]) }?;
    queue.finish()?;
    assert_eq!(words.to_vec()?[1], 1);
    Ok(())
}

#[test]
fn an_argument_keeps_the_name_typed() {
    let count = output::<i32>(1, |queue, out| {
        let flags = Buffer::from_slice(queue, &[1, 0, 7])?;
        kernels::forest::Count_typed::new(queue).typed(&flags).out(out).launch(global![1])
    });
    assert_eq!(count, [2]);
}

#[test]
fn a_struct_with_a_bool_renames_no_other() {
    let nodes = output(1, |queue, nodes| kernels::Unlink::new(queue).nodes(nodes).launch(global![1]));
    assert_eq!(nodes, [kernels::types::Node { next: -1 }]);
}
