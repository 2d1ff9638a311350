//! Images and samplers.

use crate::{implements, kernels, output, queue};
use cl_kernels::half::f16;
use cl_kernels::shape::{D1, D1Array, D1Buffer, D2, D2Array, D3, Shape};
use cl_kernels::*;
use std::fmt::Debug;

implements!(Image2d<f32>, Normalized<u8> => Debug + Send + Sync);
implements!(Sampler => Clone + Debug + Send + Sync);
implements!(Coordinates, Addressing, Filter => Copy + Debug + Eq + Send + Sync);
implements!(D1, D1Buffer => Debug + Shape<Size = [usize; 1]>);
implements!(D1Array, D2 => Debug + Shape<Size = [usize; 2]>);
implements!(D2Array, D3 => Debug + Shape<Size = [usize; 3]>);

macro_rules! pixels {
    ($($data:ty),* ; normalized $($channel:ty),*) => {
        $(implements!($data => Pixel<Data = $data>);)*
        $(implements!($channel, Normalized<$channel> => Pixel<Data = $channel>);
        implements!([$channel; 2], Normalized<[$channel; 2]> => Pixel<Data = [$channel; 2]>);
        implements!([$channel; 4], Normalized<[$channel; 4]> => Pixel<Data = [$channel; 4]>);)*
    };
}
pixels!(
    f32, [f32; 2], [f32; 4], f16, [f16; 2], [f16; 4], i32, [i32; 2], [i32; 4], u32, [u32; 2], [u32; 4],
    Float2, Float4, Half2, Half4, Char2, Char4, Short2, Short4, Int2, Int4, Uchar2, Uchar4, Ushort2, Ushort4, Uint2, Uint4;
    normalized i8, i16, u8, u16
);

type Rgba = [u32; 4];

/// A queue if the device has images. If not, it must refuse to make one.
pub fn image_queue() -> Option<Queue> {
    let queue = queue();
    let refused = matches!(Image2d::<Rgba>::zeroed(&queue, [1, 1]), Err(Error::Unsupported { .. }));
    assert_eq!(refused, !queue.device().has_images());
    (!refused).then_some(queue)
}

fn pixels(range: std::ops::Range<u32>) -> Vec<Rgba> {
    range.map(|value| [value; 4]).collect()
}

#[test]
fn images_are_read_written_and_copied() -> Result<()> {
    let Some(queue) = image_queue() else { return Ok(()) };
    let mut first: Image<D2, Rgba> = Image2d::zeroed(&queue, [2, 2])?;
    let mut second = Image2d::<Rgba>::from_slice(&queue, [2, 2], &pixels(0..4))?;
    assert_eq!((first.size(), first.queue().device(), first.to_vec()?), ([2, 2], queue.device(), vec![[0; 4]; 4]));
    first.copy_from(&second)?;
    second.write(&pixels(4..8))?;
    first.copy_region_from([0, 0], &second, [0, 1], [2, 1])?;
    let mut host = pixels(0..4);
    first.read(&mut host)?;
    assert_eq!(host, [pixels(6..8), pixels(2..4)].concat());
    let host = first.start_write(pixels(8..12))?.wait()?;
    let mut buffer = Buffer::zeroed(&queue, 4)?;
    first.copy_to_buffer(&mut buffer)?;
    second.copy_from_buffer(&buffer)?;
    assert_eq!(second.start_read(pixels(0..4))?.wait()?, host);
    let theirs: opencl3::memory::Image = second.to_opencl3();
    assert_eq!(theirs.width().unwrap(), 2);
    Ok(())
}

#[test]
fn kernels_take_every_shape() -> Result<()> {
    let Some(queue) = image_queue() else { return Ok(()) };
    let line: Image<D1, Rgba> = Image1d::from_slice(&queue, [4], &pixels(0..4))?;
    let lines: Image<D1Array, Rgba> = Image1dArray::from_slice(&queue, [4, 2], &pixels(0..8))?;
    let table: Image<D1Buffer, Rgba> = Image1dBuffer::from_slice(&queue, [4], &pixels(8..12))?;
    let layers: Image<D2Array, Rgba> = Image2dArray::from_slice(&queue, [4, 2, 2], &pixels(0..16))?;
    let volume: Image<D3, Rgba> = Image3d::from_slice(&queue, [4, 2, 2], &pixels(4..20))?;
    let mut last = Buffer::zeroed(&queue, 5)?;
    let kernel = kernels::image::pixels::LastPixels::new(&queue);
    kernel.line(&line).lines(&lines).table(&table).layers(&layers).volume(&volume).last(&mut last).launch(global![1])?;
    assert_eq!(last.to_vec()?, [3, 7, 11, 15, 19]);
    let mut target = Image2d::<Rgba>::zeroed(&queue, [1, 2])?;
    kernels::pixels::Paint::new(&queue).target(&mut target).launch(global![1, 2])?;
    assert_eq!(target.to_vec()?, [[0, 0, 7, 9], [0, 1, 7, 9]]);
    Ok(())
}

#[test]
fn samplers_address_and_filter() -> Result<()> {
    let Some(queue) = image_queue() else { return Ok(()) };
    let source = Image2d::<Normalized<[u8; 4]>>::from_slice(&queue, [2, 1], &[[51; 4], [255; 4]])?;
    for (coordinates, addressing, filter, x, expected) in [
        (Coordinates::Pixels, Addressing::ClampToEdge, Filter::Linear, 1.0, 0.6),
        (Coordinates::Pixels, Addressing::ClampToBorder, Filter::Nearest, 2.5, 0.0),
        (Coordinates::Normalized, Addressing::Repeat, Filter::Nearest, 1.25, 0.2),
        (Coordinates::Normalized, Addressing::MirroredRepeat, Filter::Nearest, 1.25, 1.0),
    ] {
        let sampler = Sampler::new(&queue, coordinates, addressing, filter)?;
        let theirs: opencl3::memory::Sampler = sampler.to_opencl3();
        assert!(!theirs.get().is_null());
        let red = output(|queue, red| kernels::Sample::new(queue).source(&source).sampler(&sampler).x(x).red(red).launch(global![1]));
        assert!((red - expected).abs() < 0.01, "{addressing:?}: {red}");
    }
    // `Coordinates` is exhaustive.
    let (Coordinates::Pixels | Coordinates::Normalized) = Coordinates::Pixels;
    Ok(())
}
