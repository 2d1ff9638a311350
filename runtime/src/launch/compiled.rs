//! A kernel object, and setting its arguments.

use super::Request;
use super::argument::Argument;
use super::plan::Planner;
use crate::driver::{RawKernel, RawMemory, call, create, query};
use crate::error::unsupported;
use crate::program::Form;
use crate::{Device, Result};
use cl_kernels_description::{AddedParameter, Id, Parameter};
use cl3::kernel::*;
use std::ffi::{CString, c_void};
use std::ptr::null;
use std::sync::Arc;

/// One form of a kernel, built for a device. Its instance's lock covers it from its first argument
/// until it is enqueued.
pub(super) struct Compiled {
    pub raw: RawKernel,
    pub max_group: usize,
    /// From the driver, since run-time constants can change it.
    pub required_local: Option<[usize; 3]>,
    /// The bytes of its own `__local` variables.
    pub local_memory: u64,
    pub planner: Planner,
    pub form: Arc<Form>,
    held: Vec<Held>,
    spare: Vec<RawMemory>,
}

/// What the kernel object holds for an argument, which need not be set again.
#[derive(Clone, Copy, PartialEq)]
enum Held {
    Unknown,
    Value(u128),
    Local(usize),
    /// The id of a buffer, image or sampler. A handle would not do: addresses are reused.
    Object(u64),
}

impl Compiled {
    pub fn new(device: &Device, form: Arc<Form>, parameters: &[Parameter]) -> Result<Self> {
        let (program, c_name) = (&form.program, CString::new(&*form.entry).unwrap_or_default());
        // SAFETY: the program is built, the name ends in a NUL, and the new kernel is ours.
        let raw = unsafe { RawKernel::own(create!(clCreateKernel(program.get(), c_name.as_ptr()))?) };
        // SAFETY: the kernel is live.
        let count = unsafe { query!(clGetKernelInfo(raw.get(), CL_KERNEL_NUM_ARGS)) }?.value::<u32>() as usize;
        let expected = parameters.len() + form.added.len();
        if count != expected {
            unsupported!("on {} it has {count} parameters, not the {expected} that it was bound with", device.name());
        }
        // SAFETY: the kernel is live, and was built for this device.
        let ask = |name| unsafe { query!(clGetKernelWorkGroupInfo(raw.get(), device.id(), name)) };
        let max_group = ask(CL_KERNEL_WORK_GROUP_SIZE)?.value();
        let required: [usize; 3] = ask(CL_KERNEL_COMPILE_WORK_GROUP_SIZE)?.value();
        Ok(Self {
            max_group,
            required_local: (!required.contains(&0)).then_some(required),
            local_memory: ask(CL_KERNEL_LOCAL_MEM_SIZE)?.value(),
            planner: Planner::new(device.info(), max_group),
            form,
            held: vec![Held::Unknown; count],
            spare: Vec::new(),
            raw,
        })
    }

    /// Sets the request's arguments, which have been checked. The sub-buffers that it returns must
    /// live until the kernel is enqueued.
    #[inline]
    pub fn set_arguments(&mut self, request: &Request<'_>, parameters: &[Parameter]) -> Result<Vec<RawMemory>> {
        let mut parts = std::mem::take(&mut self.spare);
        for (index, (argument, parameter)) in request.arguments.iter().zip(parameters).enumerate() {
            match *argument {
                Argument::Value { start, end } => self.set_value(index, &request.values[start..end])?,
                Argument::Buffer { view, .. } => {
                    let part = match request.needs_sub_buffer(view, parameter.kind) {
                        true => view.sub_buffer(),
                        false => Ok(None),
                    };
                    let part = part.map_err(|error| error.within(format_args!("argument `{}`", parameter.name)))?;
                    match part {
                        None => self.set_object(index, Held::Object(view.memory.id), view.memory.raw.get())?,
                        Some(part) => {
                            self.set_object(index, Held::Unknown, part.get())?;
                            parts.push(part);
                        }
                    }
                }
                Argument::Image { image, .. } => {
                    self.set_object(index, Held::Object(image.memory.id), image.memory.raw.get())?
                }
                Argument::Sampler(sampler) => self.set_object(index, Held::Object(sampler.id), sampler.raw.get())?,
                Argument::Local(_) => {
                    let bytes = argument.bytes(parameter).unwrap_or(0);
                    // SAFETY: local memory has a size and no value.
                    unsafe { self.set(index, Held::Local(bytes), bytes, null()) }?;
                }
                Argument::Raw(bytes) => {
                    // SAFETY: whoever gave the bytes vouched for them.
                    unsafe { self.set(index, Held::Unknown, bytes.len(), bytes.as_ptr().cast()) }?
                }
                Argument::Unset => {}
            }
        }
        Ok(parts)
    }

    /// Keeps the room in a list from [`Self::set_arguments`], so that the next launch need not allocate.
    #[inline]
    pub fn release(&mut self, mut parts: Vec<RawMemory>) {
        parts.clear();
        self.spare = parts;
    }

    /// Sets what a safe form takes after the user's arguments.
    #[inline]
    pub fn set_added(&mut self, request: &Request<'_>, guards: Option<(u32, &crate::fault::Watch)>) -> Result<()> {
        let parameters = &request.signature.parameters;
        for position in 0..self.form.added.len() {
            let index = parameters.len() + position;
            match (self.form.added[position], guards) {
                (AddedParameter::Size(id), _) => {
                    let size = match &request.arguments[id.index()] {
                        Argument::Image { image, .. } => image.extent[0],
                        argument => argument.bytes(&parameters[id]).unwrap_or(0),
                    };
                    self.set_value(index, &(size as u64).to_ne_bytes())?;
                }
                (AddedParameter::Launch, Some((number, _))) => self.set_value(index, &number.to_ne_bytes())?,
                (AddedParameter::Record, Some((_, watch))) => {
                    self.set_object(index, Held::Object(watch.id), watch.record.get())?
                }
                (_, None) => unsupported!("its description asks for a fault record in a form with no guard"),
            }
        }
        Ok(())
    }

    #[inline]
    fn set_value(&mut self, index: usize, bytes: &[u8]) -> Result<()> {
        // The common sizes are single loads, where a copy of any length is a call.
        let held = match *bytes {
            [a, b, c, d] => Held::Value(u32::from_ne_bytes([a, b, c, d]).into()),
            _ if bytes.len() > 16 => Held::Unknown,
            _ => Held::Value(match bytes.try_into() {
                Ok(word) => u64::from_ne_bytes(word).into(),
                Err(_) => bytes.iter().fold(0, |bits, &byte| bits << 8 | u128::from(byte)),
            }),
        };
        // SAFETY: the parameter is passed by value and has this size.
        unsafe { self.set(index, held, bytes.len(), bytes.as_ptr().cast()) }
    }

    #[inline]
    fn set_object(&mut self, index: usize, held: Held, handle: *mut c_void) -> Result<()> {
        // SAFETY: the object is of the parameter's kind, and outlives the launch's enqueueing.
        unsafe { self.set(index, held, size_of_val(&handle), (&raw const handle).cast()) }
    }

    /// # Safety
    ///
    /// `size` and `value` must be what `clSetKernelArg` needs for this parameter.
    #[inline]
    unsafe fn set(&mut self, index: usize, held: Held, size: usize, value: *const c_void) -> Result<()> {
        if held == Held::Unknown || self.held[index] != held {
            self.held[index] = Held::Unknown;
            // SAFETY: the caller vouches for the value, and `&mut self` keeps other threads away.
            unsafe { call!(clSetKernelArg(self.raw.get(), index as u32, size, value)) }?;
            self.held[index] = held;
        }
        Ok(())
    }
}
