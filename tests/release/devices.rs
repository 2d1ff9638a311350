//! Devices, errors, the environment variables, and sharing with opencl3.

use crate::{implements, output, queue};
use cl_kernels::opencl3::memory::ClMem;
use cl_kernels::*;
use std::fmt::{Debug, Display};
use std::{hash::Hash, path::Path, process::Command};

implements!(Device => Clone + Debug + Display + Eq + Send + Sync);
implements!(DeviceKind => Copy + Debug + Display + Eq + Hash + Send + Sync);
implements!(Queue => Clone + Debug + Send + Sync);
implements!(Error => Clone + std::error::Error + Send + Sync + 'static);

/// The fields of every variant, with their types.
pub fn explanation(error: Error) -> String {
    match error {
        Error::NoDevice { message, .. }
        | Error::Unsupported { message, .. }
        | Error::Invalid { message, .. }
        | Error::Fault { message, .. } => message,
        Error::Build { message, log, .. } => [message, log].concat(),
        Error::Driver { function, code, kernel, .. } => {
            let fields: (&'static str, i32, Option<&'static str>) = (function, code, kernel);
            format!("{fields:?}")
        }
        other => other.to_string(),
    }
}

#[test]
fn a_device_says_what_its_driver_says() -> Result<(), Box<dyn std::error::Error>> {
    let device = Device::best()?;
    let theirs: opencl3::device::Device = device.to_opencl3();
    assert!(Device::all()?.contains(&device));
    assert_eq!(device.name().trim(), theirs.name()?.trim());
    assert_eq!(device.platform().trim(), opencl3::platform::Platform::new(theirs.platform()?).name()?.trim());
    assert!(device.to_string().contains(device.name()));
    let kind_bit = match device.kind() {
        DeviceKind::Gpu => opencl3::device::CL_DEVICE_TYPE_GPU,
        DeviceKind::Cpu => opencl3::device::CL_DEVICE_TYPE_CPU,
        DeviceKind::Other | _ => !0,
    };
    assert_ne!(theirs.dev_type()? & kind_bit, 0);
    assert_eq!(device.memory(), theirs.global_mem_size()?);
    assert_eq!(device.max_allocation(), theirs.max_mem_alloc_size()?);
    assert_eq!(device.local_memory(), theirs.local_mem_size()?);
    assert_eq!(device.compute_units(), theirs.max_compute_units()?);
    assert!(device.max_local_size() >= 1usize && device.slice_alignment() >= 1usize);
    assert_eq!(device.has_images(), theirs.image_support()?);
    assert_eq!(device.has_fp16(), device.extensions().any(|name| name == "cl_khr_fp16"));
    assert_eq!(device.opencl3_context()?.devices(), [theirs.id()]);
    let too_large = Buffer::<u8>::zeroed(&queue(), device.memory() as usize * 4);
    assert!(matches!(too_large, Err(Error::Unsupported { .. })));
    Ok(())
}

#[test]
fn opencl3_shares_queues_and_buffers() -> Result<(), Box<dyn std::error::Error>> {
    let queue = queue();
    let (their_queue, theirs) = (queue.to_opencl3(), Buffer::from_slice(&queue, &[1u32, 2])?.to_opencl3()?);
    assert_eq!(theirs.size()?, 8);
    // SAFETY: both handles are live, and the buffer is written and used on this queue alone.
    let mut ours = unsafe { Buffer::from_opencl3(&Queue::from_opencl3(&their_queue)?, &theirs)? };
    let event: opencl3::event::Event = ours.copy_from_with_event(&Buffer::from_slice(&queue, &[3, 4])?)?.to_opencl3();
    event.wait()?;
    let mut host = [0; 2];
    // SAFETY: the read blocks, and `host` is as long as the buffer.
    unsafe { their_queue.enqueue_read_buffer(&theirs, opencl3::types::CL_BLOCKING, 0, &mut host, &[]) }?;
    assert_eq!(host, [3, 4]);
    Ok(())
}

/// Runs a test of this module in a process of its own.
fn run_with(test: &str, variables: &[(&str, &str)]) {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args([&format!("devices::{test}"), "--exact"]).envs(variables.iter().copied()).env_remove("OCLGRIND_LOG");
    let output = command.output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && printed.contains("1 passed"), "{printed}");
}

#[test]
fn a_variable_chooses_the_device() {
    match std::env::var("RELEASE_EXPECTS").as_deref() {
        Ok("none") => assert!(matches!(Device::best(), Err(Error::NoDevice { .. }))),
        Ok(name) => assert_eq!(Device::best().unwrap().name(), name),
        Err(_) => {
            let first = Device::all().unwrap().remove(0);
            for (choice, expected) in [("0", first.name()), (first.name(), first.name()), ("no such device", "none")] {
                run_with("a_variable_chooses_the_device", &[("CL_KERNELS_DEVICE", choice), ("RELEASE_EXPECTS", expected)]);
            }
        }
    }
}

#[test]
fn a_variable_places_the_cache() {
    if std::env::var_os("RELEASE_EXPECTS").is_some() {
        return assert_eq!(output(|queue, out| crate::kernels::InTypes::new(queue).out(out).launch(global![1])), 7);
    }
    let folder = std::env::temp_dir().join(format!("cl-kernels-release-{}", std::process::id()));
    for cache in [folder.to_str().unwrap(), folder.to_str().unwrap(), "off"] {
        run_with("a_variable_places_the_cache", &[("CL_KERNELS_CACHE", cache), ("RELEASE_EXPECTS", "7")]);
    }
    assert!(folder.read_dir().unwrap().count() > 0 && !Path::new("off").exists());
    std::fs::remove_dir_all(folder).unwrap();
}
