use crate::kernels::{SeeOptional, UseBlindly};
use crate::support::queue;
use cl_kernels::*;

#[test]
fn a_kernel_can_tell_null_from_a_buffer() -> Result<()> {
    let queue = queue();
    let (given, empty) = (Buffer::filled(&queue, 1, 20_u32)?, Buffer::<u8>::zeroed(&queue, 0)?);
    let (mut copy, mut seen) = (Buffer::zeroed(&queue, 1)?, Buffer::zeroed(&queue, 1)?);
    for is_safe in [true, false] {
        macro_rules! check {
            ($input:expr, $table:expr, $text:expr, $anything:expr, $copy:expr => $seen:expr) => {
                let kernel = || SeeOptional::new(&queue).input($input).table($table).text($text).anything($anything);
                match is_safe {
                    true => kernel().copy($copy).seen(&mut seen).launch(global![1])?,
                    // SAFETY: the kernel uses only the first element of each pointer that is not null.
                    false => unsafe { kernel().copy($copy).seen(&mut seen).launch_unchecked(global![1]) }?,
                }
                assert_eq!(seen.to_vec()?, [$seen], "safe: {is_safe}");
            };
        }
        check!(&given, &given, &empty, &given, &mut copy => 0b11111);
        assert_eq!(copy.to_vec()?, [40]);
        check!(&Null, &Null, &Null, &Null, &mut Null => 0);
        check!(&Null, &given, &Null, &empty, &mut copy => 0b11010);
        assert_eq!(copy.to_vec()?, [20]);
    }
    Ok(())
}

#[test]
fn every_use_of_null_is_a_fault_that_names_it() -> Result<()> {
    let queue = queue();
    for (way, argument) in (0..).zip(["input", "output", "input", "input", "output", "input"]) {
        let mut result = Buffer::from_slice(&queue, &[1000, way])?;
        let kernel = UseBlindly::new(&queue).input(&Null);
        kernel.output(&mut Null).result(&mut result).launch(global![1].local(local![1]))?;
        let Err(Error::Fault { message, details, .. }) = result.to_vec() else { panic!("way {way} gave no fault") };
        assert!(message.contains(&format!("`{argument}`, which is null")), "{message}");
        assert_eq!((details.argument.as_deref(), details.is_write), (Some(argument), argument == "output"));
    }
    Ok(())
}
