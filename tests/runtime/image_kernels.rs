use crate::kernels::{Churn, LastPixels, LookUp, NumberPixels, ReadEvenPixels, SampleRow};
use crate::queues::rounds;
use crate::support::{assert_error, child, is_child, pass, queue};
use cl_kernels::*;

#[test]
fn samplers_filter_and_repeat() -> Result<()> {
    let queue = queue();
    let source = Image2d::<Normalized<[u8; 4]>>::from_slice(&queue, [2, 1], &[[0; 4], [255; 4]])?;
    let mut red = Buffer::zeroed(&queue, 4)?;
    for (coordinates, addressing, filter, step, expected) in [
        (Coordinates::Pixels, Addressing::ClampToEdge, Filter::Linear, 1.0, [0.0, 0.5, 1.0, 1.0]),
        (Coordinates::Pixels, Addressing::ClampToBorder, Filter::Nearest, 1.1, [0.0, 1.0, 0.0, 0.0]),
        (Coordinates::Normalized, Addressing::Repeat, Filter::Nearest, 0.6, [0.0, 1.0, 0.0, 1.0]),
        (Coordinates::Normalized, Addressing::MirroredRepeat, Filter::Nearest, 0.6, [0.0, 1.0, 1.0, 0.0]),
    ] {
        let sampler = Sampler::new(&queue, coordinates, addressing, filter)?;
        SampleRow::new(&queue).source(&source).sampler(&sampler).step(step).red(&mut red).launch(global![4])?;
        let red = red.to_vec()?;
        assert!(
            red.iter().zip(expected).all(|(red, expected)| (red - expected).abs() < 0.01),
            "{addressing:?}: {red:?}"
        );
    }
    Ok(())
}

#[test]
fn a_sampler_can_be_dropped_before_its_launch_runs() -> Result<()> {
    if !is_child() {
        // glibc then overwrites whatever is freed.
        let poison = [("MALLOC_PERTURB_", "165"), ("GLIBC_TUNABLES", "glibc.malloc.tcache_count=0")];
        pass(child("image_kernels::a_sampler_can_be_dropped_before_its_launch_runs").envs(poison));
        return Ok(());
    }
    let queue = queue();
    let source = Image2d::<Normalized<[u8; 4]>>::from_slice(&queue, [2, 1], &[[0; 4], [255; 4]])?;
    let (mut red, mut slow, rounds) = (Buffer::zeroed(&queue, 4)?, Buffer::zeroed(&queue, 4)?, rounds(&queue));
    // The second time, nothing is compiled between the launches.
    for _ in 0..2 {
        Churn::new(&queue).rounds(rounds).values(&mut slow).launch(global![4])?;
        let edge = Sampler::new(&queue, Coordinates::Pixels, Addressing::ClampToEdge, Filter::Nearest)?;
        SampleRow::new(&queue).source(&source).sampler(&edge).step(1.1).red(&mut red).launch(global![4])?;
        drop(edge);
        assert_eq!(red.to_vec()?, [0.0, 1.0, 1.0, 1.0]);
    }
    Ok(())
}

#[test]
fn kernels_write_images_within_their_size() -> Result<()> {
    let queue = queue();
    let mut target = Image2d::<[u16; 4]>::zeroed(&queue, [2, 2])?;
    NumberPixels::new(&queue).target(&mut target).launch(global![2, 2])?;
    assert_eq!(target.to_vec()?, [[0, 0, 7, 9], [1, 0, 7, 9], [0, 1, 7, 9], [1, 1, 7, 9]]);
    NumberPixels::new(&queue).target(&mut target).launch(global![1, 3])?;
    assert_error(target.to_vec(), &["wrote pixel (0, 2) of `target`", "2 x 2 pixels", "images.cl:8:"]);
    Ok(())
}

#[test]
fn kernels_read_every_shape() -> Result<()> {
    let queue = queue();
    let pixels = |first: u32, count: u32| (first..first + count).map(|index| [index; 4]).collect::<Vec<_>>();
    let mut last = Buffer::zeroed(&queue, 4)?;
    LastPixels::new(&queue)
        .line(&Image1d::<[u32; 4]>::from_slice(&queue, [5], &pixels(100, 5))?)
        .lines(&Image1dArray::<[u32; 4]>::from_slice(&queue, [5, 3], &pixels(300, 15))?)
        .layers(&Image2dArray::<[u32; 4]>::from_slice(&queue, [5, 3, 2], &pixels(400, 30))?)
        .volume(&Image3d::<[u32; 4]>::from_slice(&queue, [5, 3, 2], &pixels(500, 30))?)
        .last(&mut last)
        .launch(global![1])?;
    assert_eq!(last.to_vec()?, [104, 314, 429, 529]);
    Ok(())
}

#[test]
fn a_format_must_suit_the_kernels_built_ins() -> Result<()> {
    let queue = queue();
    let sampler = Sampler::new(&queue, Coordinates::Pixels, Addressing::ClampToEdge, Filter::Nearest)?;
    let source = Image2d::<[u8; 4]>::zeroed(&queue, [1, 1])?;
    let mut red = Buffer::zeroed(&queue, 1)?;
    let result = SampleRow::new(&queue).source(&source).sampler(&sampler).step(0.0).red(&mut red).launch(global![1]);
    assert_error(result, &["kernel `sample_row`", "argument `source`", "`read_imagef`", "`[u8; 4]`"]);
    Ok(())
}

#[test]
fn kernels_read_an_image_over_a_buffer() -> Result<()> {
    let queue = queue();
    let table = Image1dBuffer::<[u32; 4]>::from_slice(&queue, [2], &[[1; 4], [8; 4]])?;
    let mut values = Buffer::zeroed(&queue, 1)?;
    let look_up = LookUp::new(&queue).table(&table).values(&mut values);
    // SAFETY: the first index is 0, and the table turns it into 1.
    unsafe { look_up.launch_unchecked(global![1]) }?;
    look_up.launch(global![1])?;
    assert_eq!(values.to_vec()?, [8]);
    Ok(())
}

/// rusticl crashes on this unless the helper is inlined.
#[test]
fn a_helper_reads_an_image_under_a_condition() -> Result<()> {
    let queue = queue();
    let source = Image2d::<[u32; 4]>::from_slice(&queue, [3, 1], &[[5; 4], [6; 4], [7; 4]])?;
    let mut places = Buffer::from_slice(&queue, &[2, 9, 0])?;
    ReadEvenPixels::new(&queue).source(&source).places(&mut places).launch(global![3])?;
    assert_eq!(places.to_vec()?, [7, 0, 5]);
    places.write(&[0, 4, 0])?;
    ReadEvenPixels::new(&queue).source(&source).places(&mut places).launch(global![3])?;
    assert_error(places.to_vec(), &["read pixel (4, 0) of `source`"]);
    Ok(())
}

#[test]
fn coordinates_that_are_not_finite_give_a_pixel_of_the_image() -> Result<()> {
    let queue = queue();
    let source = Image2d::<Normalized<[u8; 4]>>::from_slice(&queue, [2, 1], &[[255; 4]; 2])?;
    let sampler = Sampler::new(&queue, Coordinates::Pixels, Addressing::ClampToEdge, Filter::Nearest)?;
    for step in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        let mut red = Buffer::zeroed(&queue, 2)?;
        SampleRow::new(&queue).source(&source).sampler(&sampler).step(step).red(&mut red).launch(global![2])?;
        assert_eq!(red.to_vec()?, [1.0; 2], "{step}");
    }
    Ok(())
}
