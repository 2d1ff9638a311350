//! The slow steps of a first launch. No instance is locked while a program is built.

use super::instance::{Instance, Missing};
use super::kernels::Kernels;
use super::object::KernelObject;
use super::request::Request;
use crate::error::{Result, unsupported};
use crate::plan;
use crate::program::{Forms, added_parameters};
use cl_kernels_description::{SafeKernel, Switches};
use std::sync::Arc;

#[cold]
pub(super) fn add(kernels: &Arc<Kernels>, request: &Request<'_>, missing: Missing) -> Result<()> {
    let builder = Builder::new(kernels, request)?;
    match (missing, &builder.forms.facts().safe) {
        (Missing::Instance, _) => Ok(()),
        (Missing::AsWritten, _) => builder.add_as_written(),
        (Missing::Safe(needed), Some(safe)) => {
            builder.add_safe(safe, &needed.unwrap_or_else(|| Switches::fewest(safe)))
        }
        (Missing::Safe(_), None) => unsupported!(
            "the code that its `#if`s select on {} cannot be bounds-checked; use `launch_unchecked`",
            request.queue.device().name()
        ),
    }
}

/// Builds the kernel as written, and these safe forms if it has any.
pub(super) fn ahead<'a>(
    kernels: &'a Arc<Kernels>,
    request: &'a Request<'a>,
    forms: &[fn(&SafeKernel) -> Switches],
) -> Result<Builder<'a>> {
    let builder = Builder::new(kernels, request)?;
    let safe = builder.forms.facts().safe.as_ref();
    safe.map_or(Ok(()), |_| plan::check_safe_kernel(request.queue.device().info(), builder.forms.private_bytes))?;
    builder.add_as_written()?;
    if let Some(safe) = safe {
        forms.iter().try_for_each(|switches| builder.add_safe(safe, &switches(safe)))?;
    }
    Ok(builder)
}

/// The form with every check can run any launch, so its limit holds whatever is built later.
pub(super) fn largest_group(kernels: &Arc<Kernels>, request: &Request<'_>) -> Result<usize> {
    let builder = ahead(kernels, request, &[Switches::fewest, Switches::all])?;
    let device = request.queue.device().info();
    let largest = builder.with_instance(|instance| {
        let objects = instance.as_written.iter().chain(instance.safe.iter().map(|(_, object)| object));
        objects.map(|object| plan::largest_group(device, &object.limits)).min().unwrap_or(1)
    });
    builder.forms.promise_group(largest);
    Ok(largest)
}

pub(super) struct Builder<'a> {
    kernels: &'a Kernels,
    request: &'a Request<'a>,
    forms: Arc<Forms>,
}

impl<'a> Builder<'a> {
    fn new(kernels: &'a Arc<Kernels>, request: &'a Request<'a>) -> Result<Self> {
        let device = request.queue.device();
        let builder = Self { kernels, request, forms: kernels.forms(device, request.kernel, request.constants)? };
        plan::check_parameters(device.info(), &request.signature.parameters)?;
        builder.with_instance(|_| ());
        Ok(builder)
    }

    fn with_instance<T>(&self, then: impl FnOnce(&mut Instance) -> T) -> T {
        let Request { queue, kernel, .. } = *self.request;
        then(self.kernels.instances(kernel, queue).get_or_add(queue.device(), &self.forms))
    }

    fn add_as_written(&self) -> Result<()> {
        let device = self.request.queue.device();
        self.request.check_local_memory(self.forms.local_bytes, 0)?;
        let object = KernelObject::new(device, &self.forms, Arc::new(self.forms.as_written(device)?))?;
        self.with_instance(|instance| {
            instance.as_written.get_or_insert(object);
        });
        Ok(())
    }

    fn add_safe(&self, safe: &SafeKernel, needed: &Switches) -> Result<()> {
        let device = self.request.queue.device();
        plan::check_safe_kernel(device.info(), self.forms.private_bytes)?;
        plan::check_safe_form(device.info(), &self.request.signature.parameters, &added_parameters(safe, needed))?;
        self.request.check_local_memory(self.forms.local_bytes, safe.added_local_bytes)?;
        let built = self.forms.cover(device, safe, needed)?;
        self.with_instance(|instance| {
            for (on, form) in built.into_iter().skip(instance.safe.len()) {
                instance.safe.push((on, KernelObject::new(device, &self.forms, form)?));
            }
            Ok(())
        })
    }
}
