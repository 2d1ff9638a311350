use crate::kernels::Churn;
use crate::queues::{churned, rounds};
use crate::support::{assert_error, foreign_queue, queue, wrap};
use cl_kernels::shape::{self, Shape};
use cl_kernels::*;

fn numbered(count: usize) -> Vec<[u8; 4]> {
    (0..count as u8).map(|index| [index, 1, 2, 3]).collect()
}

fn check<S: Shape>(queue: &Queue, size: S::Size) -> Result<()> {
    let count = size.as_ref().iter().product();
    let mut pixels = numbered(count);
    let mut source = Image::<S, [u8; 4]>::from_slice(queue, size, &pixels)?;
    let mut copy = Image::<S, [u8; 4]>::zeroed(queue, size)?;
    assert_eq!(copy.to_vec()?, vec![[0; 4]; count], "{copy:?}");
    copy.copy_from(&source)?;
    assert_eq!(copy.to_vec()?, pixels, "{copy:?}");
    pixels.reverse();
    source.write(&pixels)?;
    let mut buffer = Buffer::zeroed(queue, count + 1)?;
    source.copy_to_buffer(&mut *buffer.slice_mut(1..)?)?;
    assert_eq!(buffer.to_vec()?[1..], pixels, "{copy:?}");
    copy.copy_from_buffer(&*buffer.slice(1..)?)?;
    assert_eq!(copy.start_read(vec![[0; 4]; count])?.wait()?, pixels, "{copy:?}");
    let upload = copy.start_write(numbered(count))?;
    assert_eq!(copy.to_vec()?, upload.wait()?, "{copy:?}");
    let clone = copy.try_clone()?;
    copy.fill([9, 8, 7, 6])?;
    assert_eq!((copy.to_vec()?, clone.to_vec()?), (vec![[9, 8, 7, 6]; count], numbered(count)), "{copy:?}");
    Ok(())
}

#[test]
fn plain_shapes_upload_download_and_copy() -> Result<()> {
    let queue = queue();
    check::<shape::D1>(&queue, [5])?;
    check::<shape::D2>(&queue, [5, 3])?;
    check::<shape::D3>(&queue, [5, 3, 2])
}

#[test]
fn image_arrays_upload_download_and_copy() -> Result<()> {
    let queue = queue();
    check::<shape::D1Array>(&queue, [5, 3])?;
    check::<shape::D2Array>(&queue, [5, 3, 2])
}

#[test]
fn an_image_over_a_buffer_uploads_downloads_and_copies() -> Result<()> {
    check::<shape::D1Buffer>(&queue(), [5])
}

#[test]
fn a_region_lands_in_its_place() -> Result<()> {
    let queue = queue();
    let source = Image2d::<[u8; 4]>::from_slice(&queue, [4, 3], &numbered(12))?;
    let mut target = Image2d::zeroed(&queue, [3, 2])?;
    target.copy_region_from([1, 0], &source, [2, 1], [2, 2])?;
    assert_eq!(target.to_vec()?.iter().map(|pixel| pixel[0]).collect::<Vec<_>>(), [0, 6, 7, 0, 10, 11]);
    assert_error(target.copy_region_from([2, 0], &source, [0, 0], [2, 2]), &["destination", "[3, 2]"]);
    assert_error(target.copy_from(&source), &["[3, 2]", "[4, 3]"]);
    Ok(())
}

#[test]
fn an_image_keeps_program_order_when_its_queue_changes() -> Result<()> {
    let (first, second) = (queue(), queue());
    let (mut slow, rounds) = (Buffer::zeroed(&first, 4)?, rounds(&first));
    let mut image = Image2d::<[u32; 4]>::zeroed(&first, [1, 1])?;
    Churn::new(&first).rounds(rounds).values(&mut slow).launch(global![4])?;
    image.copy_from_buffer(&slow.cast()?)?;
    image.set_queue(&second)?;
    assert_eq!(*image.queue(), second);
    assert_eq!(image.to_vec()?, [[churned(0, rounds); 4]]);
    image.fill([1, 2, 3, 4])?;
    image.copy_to_buffer(&mut slow.cast_mut()?)?;
    assert_eq!(slow.to_vec()?, [1, 2, 3, 4]);
    assert_error(image.set_queue(&wrap(&foreign_queue().1)), &["the image", "another device or context"]);
    Ok(())
}

#[test]
fn bad_images_and_samplers_are_errors() {
    let queue = queue();
    assert_error(Image2d::<Float4>::zeroed(&queue, [4, 0]), &["cannot be empty"]);
    assert_error(Image3d::<Float4>::zeroed(&queue, [1, usize::MAX, 2]), &["too large", "image3d_t"]);
    assert_error(Image2d::<[u8; 4]>::from_slice(&queue, [4, 3], &numbered(11)), &["12 pixels", "has 11"]);
    assert_error(
        Sampler::new(&queue, Coordinates::Pixels, Addressing::Repeat, Filter::Nearest),
        &["Coordinates::Normalized"],
    );
}

#[test]
fn a_format_is_refused_by_name_exactly_when_the_driver_lacks_it() -> Result<()> {
    use opencl3::memory::*;
    let queue = queue();
    let formats = queue
        .device()
        .opencl3_context()?
        .get_supported_image_formats(CL_MEM_READ_WRITE, CL_MEM_OBJECT_IMAGE2D)
        .unwrap();
    let image = Image2d::<Normalized<[i16; 2]>>::zeroed(&queue, [2, 2]);
    if formats
        .iter()
        .any(|format| (format.image_channel_order, format.image_channel_data_type) == (CL_RG, CL_SNORM_INT16))
    {
        assert_eq!(image?.to_vec()?, [[0; 2]; 4]);
    } else {
        assert_error(image, &["does not support the pixel format `Normalized<[i16; 2]>`"]);
    }
    Ok(())
}
