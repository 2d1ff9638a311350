//! From source to a built program, through the disk cache.

use super::cache::Entry;
use super::options;
use crate::device::Device;
use crate::driver::{RawProgram, call, create, query};
use crate::error::{Error, Result, invalid};
use cl3::error_codes::{CL_BUILD_PROGRAM_FAILURE, CL_INVALID_BUILD_OPTIONS};
use cl3::program::*;
use std::ffi::{CStr, CString};
use std::ptr::null_mut;

/// Builds a program. A refusal is an [`Error::Build`] that holds only the driver's log.
/// `written` is the user's file, from which `source` was made.
pub(super) fn compile(device: &Device, source: &str, options: &str, written: &str) -> Result<RawProgram> {
    let (Ok(c_source), Ok(c_options)) = (CString::new(format!("{source}\n")), CString::new(options)) else {
        invalid!("a program's source and options cannot hold a NUL");
    };
    let portable_options = options::portable(options).and_then(|options| CString::new(options).ok());
    let entry = Entry::new(device, source, options);
    // An earlier release left empty entries.
    if let Some(binary) = entry.as_ref().and_then(Entry::load).filter(|binary| !binary.is_empty())
        && let Ok(program) = from_binary(device, &binary, portable_options.as_ref().unwrap_or(&c_options))
    {
        return Ok(program);
    }
    let program = match (from_source(device, &c_source, &c_options), portable_options) {
        (Err(Error::Build { .. }), Some(portable)) => from_source(device, &c_source, &portable),
        (built, _) => built,
    }?;
    if let Some(entry) = entry
        && (!device.quirks().recompiles_for_binaries || is_quick_to_store(device, &program, written)?)
    {
        entry.store(|| binary(device, &program));
    }
    Ok(program)
}

/// Whether compiling a program again for its binary adds little to a first build. For a short kernel it adds about
/// a tenth; with barriers, as much again. Where the driver also loads the kernel, no image may invite a call that it lacks.
fn is_quick_to_store(device: &Device, program: &RawProgram, written: &str) -> Result<bool> {
    let may_abort = device.quirks().loads_kernels_for_binaries && written.contains("image1d_buffer_t");
    Ok(written.len() <= 4096 && !written.contains("barrier") && !may_abort && !kernel_names(program)?.contains(';'))
}

/// The names of its kernels, parted by semicolons.
pub(super) fn kernel_names(program: &RawProgram) -> Result<String> {
    // SAFETY: the program is live.
    Ok(unsafe { query!(clGetProgramInfo(program.get(), CL_PROGRAM_KERNEL_NAMES)) }?.text())
}

pub(super) fn build_log(device: &Device, program: &RawProgram) -> String {
    // SAFETY: the program is live, and the device is in its context.
    let log = unsafe { query!(clGetProgramBuildInfo(program.get(), device.id(), CL_PROGRAM_BUILD_LOG)) };
    log.map(|log| log.text()).unwrap_or_default()
}

fn from_source(device: &Device, source: &CStr, options: &CStr) -> Result<RawProgram> {
    let (context, text, len) = (device.context()?.get(), source.as_ptr(), source.count_bytes());
    // SAFETY: the lists are one string and its length, and the new program is ours.
    let program =
        unsafe { RawProgram::own(create!(clCreateProgramWithSource(context, 1, &raw const text, &raw const len))?) };
    build(device, program, options)
}

fn from_binary(device: &Device, binary: &[u8], options: &CStr) -> Result<RawProgram> {
    let (context, id, start, len) = (device.context()?.get(), device.id(), binary.as_ptr(), binary.len());
    // SAFETY: each list has one entry, and the binary is intact and from this very driver.
    let program = unsafe {
        RawProgram::own(create!(clCreateProgramWithBinary(
            context,
            1,
            &raw const id,
            &raw const len,
            &raw const start,
            null_mut()
        ))?)
    };
    build(device, program, options)
}

fn build(device: &Device, program: RawProgram, options: &CStr) -> Result<RawProgram> {
    let id = device.id();
    // SAFETY: the list is one device of the program's context, and the options end in a NUL.
    match unsafe { call!(clBuildProgram(program.get(), 1, &raw const id, options.as_ptr(), None, null_mut())) } {
        Ok(()) => Ok(program),
        Err(error @ Error::Driver { code, .. }) => {
            let log = build_log(device, &program);
            let message = match code {
                CL_BUILD_PROGRAM_FAILURE => String::new(),
                CL_INVALID_BUILD_OPTIONS => format!(", which refuses the options {options:?}"),
                _ => format!(": {error}"),
            };
            Err(Error::Build { message, log })
        }
        Err(error) => Err(error),
    }
}

fn binary(device: &Device, program: &RawProgram) -> Option<Vec<u8>> {
    // SAFETY: the program is live.
    let ask = |name| unsafe { query!(clGetProgramInfo(program.get(), name)) }.ok();
    // A context that the user made may have several devices.
    let index = ask(CL_PROGRAM_DEVICES)?.list::<usize>().iter().position(|&id| id == device.id().addr())?;
    let sizes = ask(CL_PROGRAM_BINARY_SIZES)?.list::<usize>();
    let mut binaries: Vec<_> = sizes.iter().map(|&size| vec![0_u8; size]).collect();
    let mut starts: Vec<_> = binaries.iter_mut().map(Vec::as_mut_ptr).collect();
    let (size, list) = (size_of_val(starts.as_slice()), starts.as_mut_ptr().cast());
    // SAFETY: each pointer has the room that the driver asked for.
    unsafe { call!(clGetProgramInfo(program.get(), CL_PROGRAM_BINARIES, size, list, null_mut())) }.ok()?;
    binaries.into_iter().nth(index).filter(|binary| !binary.is_empty())
}
