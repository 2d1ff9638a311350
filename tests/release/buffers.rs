//! Buffers, their views and their transfers.

use crate::{block_on, implements, kernels::Saxpy, queue};
use cl_kernels::*;
use std::fmt::Debug;

implements!(Buffer<u8>, Slice<'static, u8>, SliceMut<'static, u8>, Pinned<u8>, Event => Debug + Send + Sync + Unpin);
implements!(Mapped<'static, u8>, MappedMut<'static, u8>, Transfer<Vec<u8>> => Debug + Send + Sync + Unpin);
implements!(Buffer<u8>, Slice<'static, u8>, SliceMut<'static, u8>, std::sync::Arc<Buffer<u8>> => AsBuffer<u8>);
implements!(Buffer<u8>, SliceMut<'static, u8>, Box<Buffer<u8>> => AsBufferMut<u8>);
implements!(Vec<u8>, Pinned<u8> => HostMemory<u8>);
implements!(Rect => Copy + Debug + Eq + Send + Sync);

#[test]
fn buffers_are_made_read_and_written() -> Result<()> {
    let queue = queue();
    let mut buffer = Buffer::filled(&queue, 3, 7u16)?;
    assert_eq!((buffer.len(), buffer.is_empty(), buffer.to_vec()?), (3, false, vec![7; 3]));
    assert!(Buffer::<u8>::zeroed(&queue, 0)?.is_empty());
    buffer.write(&[1, 2, 3])?;
    buffer.slice_mut(2..)?.fill(9)?;
    let mut host = [0; 2];
    buffer.slice(1..=2)?.read(&mut host)?;
    assert_eq!(host, [2, 9]);
    buffer.cast_mut::<[u8; 2]>()?.slice_mut(..1)?.fill([4, 4])?;
    assert_eq!(buffer.cast::<u8>()?.to_vec()?[..2], [4, 4]);
    let mut mapped: MappedMut<'_, u16> = buffer.map_mut()?;
    mapped[0] = 5;
    drop(mapped);
    let mapped: Mapped<'_, u16> = buffer.map()?;
    assert_eq!(*mapped, [5, 2, 9]);
    assert!(matches!(buffer.slice(..4), Err(Error::Invalid { .. })));
    Ok(())
}

#[test]
fn buffers_are_copied() -> Result<()> {
    const CORNER: Rect = Rect::at([1, 1], 3);
    let queue = queue();
    let source = Buffer::from_slice(&queue, &[1, 2, 3, 4, 5, 6])?;
    let mut target = Buffer::zeroed(&queue, 2)?;
    target.copy_from(&source.slice(..2)?)?;
    assert_eq!(target.to_vec()?, [1, 2]);
    target.copy_from_with_event(&source.slice(2..4)?)?.wait()?;
    assert_eq!(target.to_vec()?, [3, 4]);
    target.copy_rect_from(Rect::at([0, 0], 2), &source, CORNER, [2, 1])?;
    assert_eq!(target.to_vec()?, [5, 6]);
    Ok(())
}

#[test]
fn transfers_give_their_memory_back() -> Result<()> {
    let queue = queue();
    let mut buffer = Buffer::<u32>::zeroed(&queue, 2)?;
    buffer.set_queue(&Queue::new(queue.device())?)?;
    assert_eq!(buffer.queue().device(), queue.device());
    let mut pinned = Pinned::from_slice(&queue, &[1, 2])?;
    pinned[1] = 3;
    let upload: Transfer<Pinned<u32>> = buffer.start_write(pinned)?;
    upload.event().wait()?;
    assert_eq!(*upload.wait()?, [1, 3]);
    assert_eq!(*buffer.start_read(Pinned::zeroed(&queue, 2)?)?.wait()?, [1, 3]);
    assert_eq!(block_on(buffer.start_read(vec![0; 2])?)?, [1, 3]);
    Ok(())
}

#[test]
fn kernels_take_slices_and_one_buffer_twice() -> Result<()> {
    let queue = queue();
    let start = queue.device().slice_alignment().div_ceil(4);
    let mut values = Buffer::filled(&queue, start + 2, 1.0f32)?;
    let (x, mut y) = values.in_place();
    Saxpy::new(&queue).a(2.0).x(&x).y(&mut y).launch(global![1])?;
    let x = Buffer::filled(&queue, 2, 4.0)?;
    Saxpy::new(&queue).a(1.0).x(&x.slice(..1)?).y(&mut values.slice_mut(start..)?).launch(global![1])?;
    let values = values.to_vec()?;
    assert_eq!((values[0], &values[start..]), (3.0, &[5.0, 1.0][..]));
    Ok(())
}
