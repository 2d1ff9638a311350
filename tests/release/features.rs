//! What each Cargo feature adds.

use crate::{implements, queue};
use cl_kernels::*;

#[cfg(feature = "image")]
#[test]
fn image_converts_pictures() -> Result<()> {
    use image::{Luma, LumaA, Rgba, RgbaImage};
    implements!(u8, Normalized<u8> => ImagePixel<Counterpart = Luma<u8>>);
    implements!([u16; 2], Normalized<[u16; 2]> => ImagePixel<Counterpart = LumaA<u16>>);
    implements!([f32; 4] => ImagePixel<Counterpart = Rgba<f32>>);
    implements!([u8; 2], [u8; 4], u16, [u16; 4], f32, [f32; 2] => ImagePixel);
    let Some(queue) = crate::images::image_queue() else { return Ok(()) };
    let picture = RgbaImage::from_fn(3, 2, |x, y| Rgba([x as u8, y as u8, 0, 255]));
    let image = Image2d::<Normalized<[u8; 4]>>::from_image(&queue, &picture)?;
    assert_eq!((image.size(), image.to_image()?), ([3, 2], picture));
    Ok(())
}

#[cfg(feature = "ndarray")]
#[test]
fn ndarray_converts_arrays() -> Result<()> {
    let queue = queue();
    let array = Buffer::from_slice(&queue, &[1, 2, 3, 4, 5, 6])?.to_ndarray((2, 3))?;
    assert_eq!(Buffer::from_ndarray(&queue, &array.t())?.to_vec()?, [1, 4, 2, 5, 3, 6]);
    let Some(queue) = crate::images::image_queue() else { return Ok(()) };
    let pixels = Buffer::from_slice(&queue, &Vec::from_iter((0..12).map(|at| [at; 4])))?;
    let (flat, deep) = (pixels.to_ndarray((3, 4))?, pixels.to_ndarray((2, 2, 3))?);
    let (image, volume) = (Image2d::<[u32; 4]>::from_ndarray(&queue, &flat)?, Image3d::<[u32; 4]>::from_ndarray(&queue, &deep)?);
    assert_eq!((image.size(), image.to_ndarray()?), ([4, 3], flat));
    assert_eq!((volume.size(), volume.to_ndarray()?), ([3, 2, 2], deep));
    Ok(())
}

#[cfg(feature = "tracing")]
#[test]
fn tracing_has_a_span_for_each_kind_of_work() -> Result<()> {
    use std::sync::Mutex;
    use tracing::span::{Attributes, Id, Record};
    static SPANS: Mutex<Vec<(&str, &str)>> = Mutex::new(Vec::new());
    struct Recorder;
    impl tracing::Subscriber for Recorder {
        fn new_span(&self, span: &Attributes<'_>) -> Id {
            SPANS.lock().unwrap().push((span.metadata().target(), span.metadata().name()));
            Id::from_u64(1)
        }
        fn enabled(&self, _: &tracing::Metadata<'_>) -> bool { true }
        fn record(&self, _: &Id, _: &Record<'_>) {}
        fn record_follows_from(&self, _: &Id, _: &Id) {}
        fn event(&self, _: &tracing::Event<'_>) {}
        fn enter(&self, _: &Id) {}
        fn exit(&self, _: &Id) {}
    }
    tracing::subscriber::set_global_default(Recorder).unwrap();
    let queue = queue();
    let (mut first, mut second) = (Buffer::from_slice(&queue, &[0.0])?, Buffer::zeroed(&queue, 1)?);
    first.fill(1.0)?;
    // No other test builds the program with this constant.
    let mut summary = Buffer::zeroed(&queue, 1)?;
    crate::attribute::options::sum::Sum::new(&queue).radius(77).value(1.0).summary(&mut summary).launch(global![1])?;
    second.copy_from(&first)?;
    assert_eq!((second.to_vec()?[0], second.map()?[0]), (1.0, 1.0));
    let spans = SPANS.lock().unwrap().clone();
    for name in ["build", "launch", "upload", "download", "copy", "fill", "map"] {
        assert!(spans.contains(&("cl_kernels", name)), "no span {name}");
    }
    Ok(())
}
