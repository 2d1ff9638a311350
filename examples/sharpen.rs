//! A photo filter with images and a sampler: `sharpen [INPUT.png [OUTPUT.png]]`.
//!
//! It needs the `image` feature. With no input, it draws one.

use cl_kernels::{Addressing, Coordinates, Device, Filter, Global, Image2d, Normalized, Queue, Sampler, cl_kernels};
use image::{Rgba, RgbaImage};
use std::error::Error;

#[cl_kernels("kernels/examples/sharpen.cl")]
mod kernels {}

type Photo = Image2d<Normalized<[u8; 4]>>;

const AMOUNT: f32 = 1.5;

fn main() -> Result<(), Box<dyn Error>> {
    let mut paths = std::env::args_os().skip(1);
    let original = match paths.next() {
        Some(path) => image::open(path)?.into_rgba8(),
        None => RgbaImage::from_fn(256, 192, |x, y| Rgba([(x ^ y) as u8, x as u8, y as u8, 255])),
    };

    let queue = Queue::new(&Device::best()?)?;
    let photo = Photo::from_image(&queue, &original)?;
    let mut result = Photo::zeroed(&queue, photo.size())?;
    let edges = Sampler::new(&queue, Coordinates::Pixels, Addressing::ClampToEdge, Filter::Nearest)?;
    let size = Global::new(photo.size())?;
    kernels::Sharpen::new(&queue).photo(&photo).edges(&edges).amount(AMOUNT).result(&mut result).launch(size)?;
    let sharpened = result.to_image()?;

    for (x, y, pixel) in sharpened.enumerate_pixels() {
        let is_close = |channel| pixel[channel].abs_diff(sharpen_on_cpu(&original, x, y, channel)) <= 1;
        assert!((0..4).all(is_close), "pixel ({x}, {y})");
    }
    let path = paths.next().map_or_else(|| std::env::temp_dir().join("sharpened.png"), Into::into);
    sharpened.save(&path)?;
    println!("Wrote {}", path.display());
    Ok(())
}

fn sharpen_on_cpu(photo: &RgbaImage, x: u32, y: u32, channel: usize) -> u8 {
    let at = |dx, dy| {
        let (x, y) =
            (x.saturating_add_signed(dx).min(photo.width() - 1), y.saturating_add_signed(dy).min(photo.height() - 1));
        f32::from(photo[(x, y)][channel])
    };
    let around = at(1, 0) + at(-1, 0) + at(0, 1) + at(0, -1);
    (at(0, 0) + AMOUNT * (at(0, 0) - 0.25 * around)).round() as u8
}
