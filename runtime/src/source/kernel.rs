//! A launch whose arguments go by name.

use super::element::Given;
use super::signature::{Offer, Signature};
use super::{Argument, list};
use crate::__private::AnyDimensions;
use crate::error::{Error, Result, invalid};
use crate::event::Event;
use crate::launch::{Argument as Recorded, Checking, Kernels, Request};
use crate::queue::Queue;
use crate::range::Grid;
use cl_kernels_description::KernelId;
use smallvec::SmallVec;
use std::fmt;
use std::sync::Arc;

/// A kernel with up to this many arguments, and this many bytes of values, needs no allocation.
const FEW: usize = 32;
const FEW_BYTES: usize = 256;

/// A kernel of a [`Program`](crate::Program), and the arguments for its launch.
#[must_use = "a kernel does nothing until it is launched"]
pub struct Kernel<'a> {
    queue: &'a Queue,
    kernels: &'a Arc<Kernels>,
    id: KernelId,
    signature: &'a Signature,
    /// One of these holds the arguments. A `SmallVec` would keep them borrowed until it is dropped.
    few: [Recorded<'a>; FEW],
    many: Vec<Recorded<'a>>,
    values: SmallVec<[u8; FEW_BYTES]>,
    /// The first in a call of `arg`.
    mistake: Option<Error>,
}

impl<'a> Kernel<'a> {
    pub(super) fn new(queue: &'a Queue, kernels: &'a Arc<Kernels>, id: KernelId, signature: &'a Signature) -> Self {
        let count = signature.parameters.len();
        let many = if count > FEW { vec![Recorded::Unset; count] } else { Vec::new() };
        Self {
            queue,
            kernels,
            id,
            signature,
            few: [Recorded::Unset; FEW],
            many,
            values: SmallVec::new(),
            mistake: None,
        }
    }

    /// Sets the argument with this name in C, or replaces it. [`Argument`] lists the types.
    ///
    /// A wrong name, type or mutability is an error of the launch, which then runs nothing.
    pub fn arg<Kind>(mut self, name: &str, value: impl Argument<'a, Kind>) -> Self {
        value.pass(&mut self, name);
        self
    }

    /// Sets an argument that has no safe Rust type, such as a pipe, to the bytes of `value`.
    ///
    /// # Safety
    ///
    /// The bytes go to `clSetKernelArg` as they are, so they must be a valid value of the parameter.
    /// The caller orders every other use of whatever they refer to.
    pub unsafe fn raw_arg<T: ?Sized>(mut self, name: &str, value: &'a T) -> Self {
        self.set(name, Offer::Raw, Recorded::raw(value));
        self
    }

    /// Builds the kernel for the queue's device now, so that the first launch need not. It needs no arguments.
    ///
    /// # Errors
    ///
    /// If the device lacks a feature that the kernel needs, or its driver refuses the program.
    pub fn build(&self) -> Result<()> {
        self.kernels.build(&self.request()?)
    }

    /// The most work-items that the driver promises to run in one group of this kernel.
    ///
    /// # Errors
    ///
    /// As for [`build`](Self::build), which it calls.
    pub fn max_local_size(&self) -> Result<usize> {
        self.kernels.max_local_size(&self.request()?)
    }

    /// Enqueues the kernel, with every memory access checked or proved in bounds.
    ///
    /// # Errors
    ///
    /// If an argument is missing or wrong, the size has other dimensions than the kernel reads, or the kernel
    /// cannot be checked; the error then says why and where. Also if the program does not build, or the sizes or
    /// arguments do not suit the device.
    pub fn launch(&self, global: impl AnyDimensions) -> Result<()> {
        let grid = global.grid();
        // SAFETY: the request fits a kernel that has a safe launch, by the description that the front end gave.
        unsafe { self.kernels.launch(&self.complete_request(grid, Checking::On)?, grid, Checking::On) }
    }

    /// Like [`launch`](Self::launch), and returns an event.
    pub fn launch_with_event(&self, global: impl AnyDimensions) -> Result<Event> {
        let grid = global.grid();
        // SAFETY: as for `launch`.
        unsafe { self.kernels.launch_with_event(&self.complete_request(grid, Checking::On)?, grid, Checking::On) }
    }

    /// Enqueues the kernel as written. Its arguments are still checked, but not its accesses.
    ///
    /// # Safety
    ///
    /// With these arguments and sizes, the kernel must have no undefined behaviour, such as an access out of bounds.
    pub unsafe fn launch_unchecked(&self, global: impl AnyDimensions) -> Result<()> {
        let grid = global.grid();
        // SAFETY: the caller vouches for the kernel.
        unsafe { self.kernels.launch(&self.complete_request(grid, Checking::Off)?, grid, Checking::Off) }
    }

    /// Like [`launch_unchecked`](Self::launch_unchecked), and returns an event.
    ///
    /// # Safety
    ///
    /// As for `launch_unchecked`.
    pub unsafe fn launch_unchecked_with_event(&self, global: impl AnyDimensions) -> Result<Event> {
        let grid = global.grid();
        // SAFETY: the caller vouches for the kernel.
        unsafe { self.kernels.launch_with_event(&self.complete_request(grid, Checking::Off)?, grid, Checking::Off) }
    }

    pub(super) fn set(&mut self, name: &str, offer: Offer, mut argument: Recorded<'a>) {
        let Some(position) = self.accept(name, offer) else { return };
        // What the kernel only reads is shared with other queues, even if it came as `&mut`.
        if let Recorded::Buffer { writes, .. } | Recorded::Image { writes, .. } = &mut argument {
            *writes &= self.signature.parameters[position].is_written;
        }
        *self.slot(position) = argument;
    }

    pub(super) fn set_value(&mut self, name: &str, given: Given, bytes: &[u8]) {
        let Some(position) = self.accept(name, Offer::Value(given)) else { return };
        if let Recorded::Value { start, end } = *self.slot(position) {
            return self.values[start..end].copy_from_slice(bytes);
        }
        let start = self.values.len();
        self.values.extend_from_slice(bytes);
        *self.slot(position) = Recorded::Value { start, end: start + bytes.len() };
    }

    /// The position of a parameter that takes the offer. Otherwise the mistake is kept for the launch.
    fn accept(&mut self, name: &str, offer: Offer) -> Option<usize> {
        self.position(name, offer).map_err(|error| _ = self.mistake.get_or_insert(error)).ok()
    }

    fn position(&self, name: &str, offer: Offer) -> Result<usize> {
        let Signature { name: kernel, parameters, .. } = self.signature;
        let names = || parameters.iter().map(|parameter| parameter.name.as_str());
        let Some(position) = names().position(|known| known == name) else {
            let known =
                if parameters.is_empty() { "nor any other".to_owned() } else { format!("only {}", list(names())) };
            invalid!("kernel `{kernel}` has no argument `{}`, {known}", name.escape_debug());
        };
        let checked = parameters[position].check(offer);
        checked.map_err(|error| error.within(format_args!("kernel `{kernel}`: argument `{name}`")))?;
        Ok(position)
    }

    fn slot(&mut self, position: usize) -> &mut Recorded<'a> {
        if self.many.is_empty() { &mut self.few[position] } else { &mut self.many[position] }
    }

    fn request(&self) -> Result<Request<'_>> {
        if let Some(mistake) = &self.mistake {
            return Err(mistake.clone());
        }
        Ok(Request {
            queue: self.queue,
            kernel: self.id,
            signature: &self.kernels.description.kernels[self.id],
            arguments: self.few.get(..self.signature.parameters.len()).unwrap_or(&self.many),
            values: &self.values,
            constants: &[],
        })
    }

    fn complete_request(&self, grid: Option<Grid>, checking: Checking) -> Result<Request<'_>> {
        let Signature { name, parameters, dimensions, .. } = self.signature;
        let request = self.request()?;
        if let Checking::On = checking {
            self.signature.check_safe()?;
        }
        let unset =
            parameters.iter().zip(request.arguments).filter(|(_, argument)| matches!(argument, Recorded::Unset));
        if let count @ 1.. = unset.clone().count() {
            let names = list(unset.map(|(parameter, _)| parameter.name.as_str()));
            let (noun, verb) = if count == 1 { ("argument", "is") } else { ("arguments", "are") };
            invalid!("{noun} {names} of kernel `{name}` {verb} not set");
        }
        if let (Some(wanted), Some(Grid { dimensions: given, .. })) = (*dimensions, grid)
            && wanted != given
        {
            invalid!(
                "kernel `{name}` is {wanted}-dimensional, so it needs a `Global<{wanted}>`, not a `Global<{given}>`"
            );
        }
        Ok(request)
    }
}

impl fmt::Debug for Kernel<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Kernel").field("name", &self.signature.name).finish_non_exhaustive()
    }
}
