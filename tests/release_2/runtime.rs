//! Methods and traits of the runtime's types.

use crate::{implements, queue};
use cl_kernels::*;
use std::fmt::Debug;
use std::hash::Hash;

implements!(Addressing, Coordinates, Filter, Device, Queue, Rect, LocalMem, Global<1>, Local<2>, Offset<3> => Eq + Hash);
implements!(Char2, Uchar3, Short4, Ushort8, Int16, Uint2, Long3, Ulong4 => Eq + Hash);
implements!(Null => Copy + Debug + Default + Eq + Hash + Send + Sync);
implements!(Error => Eq);

#[test]
fn a_buffer_is_split_and_cloned() -> Result<()> {
    let mut buffer = Buffer::from_slice(&queue(), &[1, 2, 3])?;
    let copy: Buffer<i32> = buffer.try_clone()?;
    let (mut head, tail): (SliceMut<'_, i32>, SliceMut<'_, i32>) = buffer.split_at_mut(1)?;
    head.fill(tail.to_vec()?[1])?;
    assert_eq!((buffer.to_vec()?, copy.to_vec()?), (vec![3, 2, 3], vec![1, 2, 3]));
    Ok(())
}

#[test]
fn an_image_is_filled_cloned_and_moved() -> Result<()> {
    let (queue, other) = (queue(), queue());
    let mut image = Image2d::<[u32; 4]>::from_slice(&queue, [2, 1], &[[1; 4]; 2])?;
    let copy = image.try_clone()?;
    image.set_queue(&other)?;
    image.fill([7; 4])?;
    assert_eq!((image.to_vec()?, copy.to_vec()?), (vec![[7; 4]; 2], vec![[1; 4]; 2]));
    Ok(())
}

#[test]
fn values_give_their_parts_back() {
    let (global, vector) = (global![8, 4], Float4::from([1.0, 2.0, 3.0, 4.0]));
    assert_eq!((global.local_size(), global.first_id(), Offset::new([5]).first_id()), (None, [0, 0], [5]));
    assert_eq!([vector.x(), vector.y(), vector.z(), vector.w()], [1.0, 2.0, 3.0, 4.0]);
    assert_eq!((Int2::from([1, 2]).y(), Uchar3::from([1, 2, 3]).z()), (2, 3));
    let rect = Rect::at([1, 2], 9);
    assert_eq!((rect.origin(), rect.row_len(), LocalMem::elements(6).count()), ([1, 2], 9, 6));
}
