use crate::support::{assert_error, foreign_queue, queue, wrap};
use cl_kernels::opencl3::memory::{self, CL_MEM_READ_WRITE};
use cl_kernels::{Buffer, Result};
use std::ptr::null_mut;

#[test]
fn both_sides_see_one_buffer_and_outlive_each_other() -> Result<()> {
    let (context, their_queue) = foreign_queue();
    let queue = wrap(&their_queue);
    assert_eq!(wrap(&their_queue).device(), queue.device());
    // SAFETY: the buffer is written, by a blocking command on the one queue, before it is wrapped.
    let mut ours = unsafe {
        let mut theirs = memory::Buffer::<u32>::create(&context, CL_MEM_READ_WRITE, 3, null_mut()).unwrap();
        their_queue.enqueue_write_buffer(&mut theirs, 1, 0, &[1, 2, 3], &[]).unwrap();
        assert_error(Buffer::from_opencl3(&self::queue(), &theirs), &["another context"]);
        Buffer::from_opencl3(&queue, &theirs)?
    };
    drop((context, their_queue));
    ours.slice_mut(2..)?.fill(9)?;
    assert_error(ours.slice(2..)?.to_opencl3(), &["byte 8", "`try_clone`"]);
    let (theirs, their_queue) = (ours.to_opencl3()?, queue.to_opencl3());
    drop((ours, queue));
    let mut data = [0; 3];
    // SAFETY: the read blocks, and is on the queue that wrote the buffer.
    unsafe { their_queue.enqueue_read_buffer(&theirs, 1, 0, &mut data, &[]) }.unwrap();
    assert_eq!(data, [1, 2, 9]);
    Ok(())
}

#[test]
fn our_own_queue_comes_back_on_our_own_device() {
    let queue = queue();
    assert_eq!(wrap(&queue.to_opencl3()).device(), queue.device());
}

#[test]
fn data_crosses_contexts_only_by_copying() -> Result<()> {
    let (here, there) = (queue(), wrap(&foreign_queue().1));
    let source = Buffer::from_slice(&here, &[1, 2, 3])?;
    let mut target = Buffer::zeroed(&there, 3)?;
    target.copy_from(&source)?;
    assert_eq!(target.to_vec()?, [1, 2, 3]);
    assert_error(target.set_queue(&here), &["another device or context"]);
    assert_error(target.copy_from_with_event(&source), &["another device or context"]);
    Ok(())
}
