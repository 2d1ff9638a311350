use crate::support::{assert_error, queue};
use cl_kernels::*;

#[test]
fn new_buffers_never_show_old_data() -> Result<()> {
    let queue = queue();
    for len in [1, 3, 1001] {
        drop(Buffer::from_slice(&queue, &vec![0xAB_u8; len * 12])?);
        assert_eq!(Buffer::<[u32; 3]>::zeroed(&queue, len)?.to_vec()?, vec![[0; 3]; len]);
        assert_eq!(Buffer::<u8>::zeroed(&queue, len)?.to_vec()?, vec![0; len]);
    }
    Ok(())
}

#[test]
fn empty_buffers_do_everything() -> Result<()> {
    let queue = queue();
    let mut empty = Buffer::<Float4>::zeroed(&queue, 0)?;
    let other = Buffer::from_slice(&queue, &[])?;
    empty.fill(Float4::default())?;
    empty.write(&[])?;
    empty.copy_from(&other)?;
    empty.copy_from_with_event(&other)?.wait()?;
    assert!(empty.is_empty() && empty.to_vec()?.is_empty() && empty.map_mut()?.is_empty());
    assert!(empty.start_read(Pinned::zeroed(&queue, 0)?)?.wait()?.is_empty());
    Ok(())
}

#[test]
fn any_element_fills_any_range() -> Result<()> {
    fn check<T: bytemuck::Pod>(queue: &Queue, value: T, len: usize) -> Result<()> {
        let bytes = len * size_of::<T>();
        for start in [0, 1, 128] {
            let mut buffer = Buffer::filled(queue, start + bytes + 3, 9_u8)?;
            buffer.slice_mut(start..start + bytes)?.cast_mut::<T>()?.fill(value)?;
            let expected = [vec![9; start], bytemuck::bytes_of(&value).repeat(len), vec![9; 3]].concat();
            assert!(buffer.to_vec()? == expected, "{} at {start}", std::any::type_name::<T>());
        }
        Ok(())
    }
    let queue = queue();
    check(&queue, 0x0102_u16, 7)?;
    check(&queue, 1.5_f64, 5)?;
    check(&queue, [1_u8, 2, 3], 70_001)?;
    check(&queue, [0x0102_0304_u32; 3], 5)?;
    check(&queue, Double16::new(std::array::from_fn(|lane| lane as f64)), 3)?;
    check(&queue, std::array::from_fn::<u32, 64, _>(|index| index as u32), 3)
}

#[test]
fn text_is_copied_between_buffers() -> Result<()> {
    let queue = queue();
    let text = Buffer::from_slice(&queue, "Hello, World!".as_bytes())?;
    let mut copy = Buffer::filled(&queue, 7, b'.')?;
    copy.slice_mut(1..=5)?.copy_from(&*text.slice(7..)?.slice(..5)?)?;
    assert_eq!(copy.to_vec()?, b".World.");
    Ok(())
}

#[test]
fn rectangles_land_in_their_place() -> Result<()> {
    let queue = queue();
    let source = Buffer::from_slice(&queue, &(0..21).collect::<Vec<u16>>())?;
    let source = source.slice(1..)?;
    let mut target = Buffer::zeroed(&queue, 9)?;
    target.copy_rect_from(Rect::at([1, 1], 3), &source, Rect::at([3, 2], 5), [2, 2])?;
    target.copy_rect_from(Rect::at([0, 0], 3), &source, Rect::at([0, 1], 5), [3, 1])?;
    assert_eq!(target.to_vec()?, [6, 7, 8, 0, 14, 15, 0, 19, 20]);
    for from in [[4, 0], [0, 3], [usize::MAX, 0], [0, usize::MAX]] {
        let result = target.copy_rect_from(Rect::at([0, 0], 3), &source, Rect::at(from, 5), [2, 2]);
        assert_error(result, &["2 x 2", "source", "20 elements in rows of 5"]);
    }
    Ok(())
}

#[test]
fn bad_sizes_are_errors_with_numbers() -> Result<()> {
    let queue = queue();
    let mut buffer = Buffer::<u16>::zeroed(&queue, 5)?;
    assert_error(buffer.write(&[1; 4]), &["5 elements", "has 4"]);
    assert_error(buffer.read(&mut [1; 6]), &["5 elements", "has 6"]);
    assert_error(buffer.start_read(vec![0; 2]), &["5 elements", "has 2"]);
    assert_error(buffer.slice(2..6), &["2..6", "5 elements"]);
    assert_error(buffer.slice(6..), &["6..5"]);
    assert_error(buffer.slice(..=usize::MAX), &["5 elements"]);
    assert_error(buffer.cast::<u32>(), &["10 bytes", "`u32`"]);
    let limit = queue.device().max_allocation().to_string();
    assert_error(Buffer::<u64>::zeroed(&queue, usize::MAX), &["147573952589676412920 bytes", &limit]);
    assert_error(Pinned::<u64>::zeroed(&queue, usize::MAX / 8), &[&limit]);
    let (from, mut to) = buffer.in_place();
    assert_error(to.slice_mut(1..)?.copy_from(&*from.slice(..4)?), &["overlap"]);
    Ok(())
}

#[test]
fn mappings_read_and_write() -> Result<()> {
    let queue = queue();
    let mut buffer = Buffer::from_slice(&queue, &[1_u8, 2, 3, 4, 5, 6])?;
    buffer.slice_mut(4..)?.map_mut()?.reverse();
    // No driver's pointer is aligned here.
    buffer.slice_mut(1..3)?.cast_mut::<u16>()?.map_mut()?[0] = 0x0909;
    let (whole, part) = (buffer.map()?, buffer.map()?);
    assert_eq!(*whole, [1, 9, 9, 4, 6, 5]);
    drop(whole);
    assert_eq!(buffer.to_vec()?, *part);
    let wide = Buffer::filled(&queue, 3, Double16::new([2.0; 16]))?;
    assert!(wide.map()?.as_ptr().is_aligned() && wide.map()?[2][15] == 2.0);
    Ok(())
}

#[test]
fn a_forgotten_mapping_keeps_the_device_out() -> Result<()> {
    let queue = queue();
    let mut buffer = Buffer::from_slice(&queue, &[1, 2])?;
    std::mem::forget(buffer.map()?);
    assert_eq!(buffer.to_vec()?, [1, 2]);
    assert_error(buffer.fill(0), &["still mapped"]);
    assert_error(buffer.map_mut(), &["still mapped"]);

    let mut other = Buffer::from_slice(&queue, &[1, 2])?;
    std::mem::forget(other.map_mut()?);
    assert_error(other.to_vec(), &["still mapped"]);
    assert_error(Buffer::zeroed(&queue, 2)?.copy_from(&other), &["still mapped"]);
    drop((buffer, other));
    queue.finish()
}

#[test]
fn an_alias_that_escapes_cannot_write_under_a_mapping() -> Result<()> {
    let queue = queue();
    let mut buffer = Buffer::from_slice(&queue, &[1, 2])?;
    let mut alias = std::mem::replace(&mut *buffer.slice_mut(..)?, Buffer::zeroed(&queue, 0)?);
    let mapped = buffer.map()?;
    assert_error(alias.write(&[3, 4]), &["still mapped"]);
    assert_eq!(*mapped, [1, 2]);
    Ok(())
}

#[test]
fn transfers_own_their_memory_until_they_end() -> Result<()> {
    let queue = queue();
    let data: Vec<u32> = (0..5000).collect();
    let mut buffer = Buffer::zeroed(&queue, data.len())?;
    std::mem::forget(buffer.start_write(data.clone())?);
    drop(buffer.start_read(vec![0; data.len()])?);
    let mut pinned = buffer.start_read(Pinned::zeroed(&queue, data.len())?)?.wait()?;
    assert_eq!(*pinned, *data);
    pinned.reverse();
    let upload = buffer.start_write(pinned)?;
    assert_eq!(buffer.to_vec()?, *upload.wait()?);
    let wide = Pinned::from_slice(&queue, &[Double16::new([1.0; 16])])?;
    assert!(wide.as_ptr().is_aligned() && wide[0][15] == 1.0);
    Ok(())
}

/// Large enough to be staged on a discrete GPU.
#[test]
fn stress_large_transfers_keep_every_element() -> Result<()> {
    let queue = queue();
    let data: Vec<u32> = (0..10_000_019).collect();
    let mut buffer = Buffer::from_slice(&queue, &data)?;
    assert!(buffer.to_vec()? == data);
    buffer.slice_mut(3..)?.write(&data[..data.len() - 3])?;
    let mut pinned = Pinned::zeroed(&queue, data.len() - 3)?;
    buffer.slice(3..)?.read(&mut pinned)?;
    assert!(*pinned == data[..data.len() - 3]);
    Ok(())
}
