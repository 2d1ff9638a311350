//! A kernel object, and setting its arguments.

use super::argument::Argument;
use super::buffers::{Temporary, has_slices, stand_in};
use super::request::Request;
use crate::device::Device;
use crate::driver::{RawKernel, call, create, query};
use crate::error::{Result, unsupported};
use crate::fault::Record;
use crate::plan::{self, KernelLimits, Plan};
use crate::program::{Form, Forms};
use crate::range::Grid;
use cl_kernels_description::{AddedParameter, Id, ParameterKind};
use cl3::kernel::*;
use std::ffi::{CString, c_void};
use std::ptr::{null, null_mut};
use std::sync::Arc;

/// One form of a kernel, with the arguments and the plan of its last launch.
pub(super) struct KernelObject {
    pub raw: RawKernel,
    pub form: Arc<Form>,
    pub limits: KernelLimits,
    /// The bytes of its own `__local` variables, unless every launch is sure to fit.
    local_bytes: Option<u64>,
    /// A grid and its plan, since looking for divisors is slow beside a launch.
    planned: Option<(Grid, Plan)>,
    held: Vec<Held>,
    /// What stands for slices until the kernel is enqueued. Its room is kept for the next launch.
    pub temporaries: Vec<Temporary>,
}

/// What the kernel object holds for an argument, which need not be set again.
#[derive(Clone, Copy, PartialEq)]
enum Held {
    Unknown,
    Value(u128),
    Null,
    Local(usize),
    /// The id of a buffer, image or sampler. A handle would not do: addresses are reused.
    Object(u64),
}

impl KernelObject {
    pub fn new(device: &Device, forms: &Forms, form: Arc<Form>) -> Result<Self> {
        let parameters = &forms.signature().parameters;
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
        // From the driver, since run-time constants can change it.
        let required: [usize; 3] = ask(CL_KERNEL_COMPILE_WORK_GROUP_SIZE)?.value();
        let takes_local = parameters.iter().any(|parameter| matches!(parameter.kind, ParameterKind::Local { .. }));
        let limits = KernelLimits {
            max_group: ask(CL_KERNEL_WORK_GROUP_SIZE)?.value(),
            required_local: (!required.contains(&0)).then_some(required),
            private_bytes: forms.private_bytes,
            is_splittable: forms.facts().splittable && !takes_local,
            needs_uniform_groups: form.needs_uniform_groups,
        };
        let local = ask(CL_KERNEL_LOCAL_MEM_SIZE)?.value::<u64>();
        let own = local.saturating_sub(form.added_local_bytes).max(forms.local_bytes);
        let local_bytes = (takes_local || local > device.local_memory()).then_some(own);
        Ok(Self {
            raw,
            form,
            limits,
            local_bytes,
            planned: None,
            held: vec![Held::Unknown; count],
            temporaries: Vec::new(),
        })
    }

    /// Checks that a launch fits the device, and plans it.
    #[inline]
    pub fn prepare(&mut self, request: &Request<'_>, grid: &Grid) -> Result<()> {
        if self.planned.as_ref().is_none_or(|(last, _)| last != grid) {
            if request.signature.requires_local_size && self.limits.required_local.or(grid.local).is_none() {
                let name = request.queue.device().name();
                unsupported!(
                    "the driver of {name} does not report its `reqd_work_group_size`; give that as the local size"
                );
            }
            self.planned = Some((*grid, plan::plan(request.queue.device().info(), &self.limits, *grid)?));
        }
        self.local_bytes.map_or(Ok(()), |own| request.check_local_memory(own, self.form.added_local_bytes))
    }

    /// The parts of the launch that was last prepared.
    #[inline]
    pub fn grids(&self) -> &[Grid] {
        self.planned.as_ref().map_or(&[], |(_, plan)| plan.grids())
    }

    /// Sets the request's arguments, which have been checked. A form that can fault also takes its
    /// number for fault records, and a record.
    #[inline]
    pub fn set_arguments(&mut self, request: &Request<'_>, guards: Option<(u32, &Record)>) -> Result<()> {
        let has_slices = has_slices(request);
        for (index, (argument, parameter)) in
            request.arguments.iter().zip(request.signature.parameters.iter()).enumerate()
        {
            match *argument {
                Argument::Value { start, end } => self.set_value(index, &request.values[start..end])?,
                Argument::Buffer { view, .. } => {
                    let temporary =
                        if has_slices { stand_in(request, index, view, &mut self.temporaries) } else { Ok(None) };
                    match temporary.map_err(|error| error.within(format_args!("argument `{}`", parameter.name)))? {
                        None => self.set_object(index, Held::Object(view.memory.id), view.memory.raw.get())?,
                        Some(temporary) => self.set_object(index, Held::Unknown, temporary)?,
                    }
                }
                Argument::Null => self.set_object(index, Held::Null, null_mut())?,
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
        self.set_added(request, guards)
    }

    /// Sets what a safe form takes after the user's arguments.
    #[inline]
    fn set_added(&mut self, request: &Request<'_>, guards: Option<(u32, &Record)>) -> Result<()> {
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
                (AddedParameter::Record, Some((_, record))) => {
                    self.set_object(index, Held::Object(record.id), record.buffer.get())?
                }
                // `set_shadow` has set it.
                (AddedParameter::Shadow, _) => {}
                (_, None) => unsupported!("its description asks for a fault record in a form with no guard"),
            }
        }
        Ok(())
    }

    #[cfg(feature = "sanitize")]
    pub fn set_shadow(&mut self, request: &Request<'_>, shadow: &crate::driver::RawMemory) -> Result<()> {
        match self.form.added.iter().position(|added| *added == AddedParameter::Shadow) {
            Some(position) => self.set_object(request.arguments.len() + position, Held::Unknown, shadow.get()),
            None => unsupported!("its sanitized form takes no shadow memory"),
        }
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
        // SAFETY: the object is of the parameter's kind, and outlives the launch's enqueueing; or it is a null buffer.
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
