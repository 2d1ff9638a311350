//! Renders the Mandelbrot set to the given PNG file, or to target/mandelbrot.png.

use cl_kernels::{Buffer, Device, Queue, Uchar4, bytemuck, cl_kernels, global};
use image::{ColorType, ImageFormat};
use std::error::Error;
use std::path::PathBuf;

#[cl_kernels("kernels/examples/mandelbrot.cl")]
mod kernels {}

const WIDTH: u32 = 1200;
const HEIGHT: u32 = 800;

fn main() -> Result<(), Box<dyn Error>> {
    let device = Device::best()?;
    let queue = Queue::new(&device)?;
    let mut pixels = Buffer::<Uchar4>::zeroed(&queue, (WIDTH * HEIGHT) as usize)?;

    kernels::Mandelbrot::new(&queue)
        .pixels(&mut pixels)
        .width(WIDTH)
        .height(HEIGHT)
        .view(kernels::types::View::new([-0.65, 0.0].into(), 0.003))
        .launch(global![WIDTH, HEIGHT])?;
    let pixels = pixels.to_vec()?;

    let black = Uchar4::from([0, 0, 0, 255]);
    let centre = (HEIGHT / 2 * WIDTH + WIDTH / 2) as usize;
    assert_eq!(pixels[centre], black, "the centre is in the set");
    assert_ne!(pixels[0], black, "the corner is outside it");

    let path = std::env::args_os().nth(1).map_or("target/mandelbrot.png".into(), PathBuf::from);
    path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
    image::save_buffer_with_format(
        &path,
        bytemuck::cast_slice(&pixels),
        WIDTH,
        HEIGHT,
        ColorType::Rgba8,
        ImageFormat::Png,
    )?;
    println!("Rendered {} on {}", path.display(), device.name());
    Ok(())
}
