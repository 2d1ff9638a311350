//! Launches a kernel that is chosen at run time through the real runtime, as the attribute's code does.

use crate::Result;
use crate::argument::{Argument, Element};
use crate::launches::Launch;
use crate::sources::{Sources, compile_or_fail};
use cl_kernels::__private::{self as rt, Call};
use cl_kernels::{
    Addressing, Buffer, Coordinates, Event, Filter, Global, Image2d, Image3d, Local, LocalMem, Queue, Sampler,
};
use cl_kernels_frontend::Job;
use cl_kernels_frontend::model::{Access, Kernel, ParameterKind, Program};
use fastrand::Rng;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    AsWritten,
    Safe,
}

pub struct Launcher {
    pub program: Program,
    /// The kernel's position in the program.
    pub index: usize,
    runtime: rt::Program,
}

/// An argument, on the device if it is memory.
pub enum Resident {
    Value(Vec<u8>),
    Buffer(Buffer<u32>, Element),
    Local(usize),
    Image2d(Image2d<[f32; 4]>),
    Image3d(Image3d<[f32; 4]>),
    Sampler(Sampler),
}

type AnyCall<'a, const N: usize> = Call<'a, N, 2048>;

/// Every call gives the same contents.
pub fn upload(queue: &Queue, launch: &Launch) -> Result<Vec<Resident>> {
    let mut rng = Rng::with_seed(0);
    launch.arguments.iter().map(|argument| Resident::new(queue, argument, &mut rng)).collect()
}

impl Resident {
    fn new(queue: &Queue, argument: &Argument, rng: &mut Rng) -> Result<Self> {
        Ok(match argument {
            Argument::Value(bytes) => Self::Value(bytes.clone()),
            Argument::Buffer(contents) => {
                Self::Buffer(Buffer::from_slice(queue, &contents.generate(rng))?, contents.element)
            }
            Argument::Local(elements) => Self::Local(*elements),
            Argument::Image(size, contents) => {
                let words = contents.generate(rng);
                match *size {
                    [x, y, 1] => Self::Image2d(Image2d::from_slice(queue, [x, y], bytemuck::cast_slice(&words))?),
                    _ => Self::Image3d(Image3d::from_slice(queue, *size, bytemuck::cast_slice(&words))?),
                }
            }
            Argument::Sampler => {
                Self::Sampler(Sampler::new(queue, Coordinates::Pixels, Addressing::ClampToEdge, Filter::Nearest)?)
            }
        })
    }

    /// What it holds now, if it is memory.
    pub fn download(&self) -> Result<Option<(Element, Vec<u32>)>> {
        Ok(match self {
            Self::Buffer(buffer, element) => Some((*element, buffer.to_vec()?)),
            Self::Image2d(image) => Some((Element::Float, bytemuck::cast_vec(image.to_vec()?))),
            Self::Image3d(image) => Some((Element::Float, bytemuck::cast_vec(image.to_vec()?))),
            Self::Value(_) | Self::Local(_) | Self::Sampler(_) => None,
        })
    }

    fn bind<'a, const N: usize>(
        &'a mut self,
        call: AnyCall<'a, N>,
        at: usize,
        kind: &ParameterKind,
    ) -> Result<AnyCall<'a, N>> {
        let is_written = matches!(
            kind,
            ParameterKind::Buffer { written: true, .. }
                | ParameterKind::Image { access: Access::WriteOnly | Access::ReadWrite, .. }
        );
        macro_rules! value_by_size {
            ($bytes:ident: $($size:literal)*) => {
                match $bytes.len() {
                    $($size => call.value(at, <[u8; $size]>::try_from(&$bytes[..])?),)*
                    size => return Err(format!("a value of {size} bytes is not supported").into()),
                }
            };
        }
        Ok(match self {
            Self::Value(bytes) => value_by_size!(bytes: 1 2 4 8 12 16 24 32 48 64 128),
            Self::Buffer(buffer, _) => {
                if is_written {
                    call.buffer_mut(at, buffer)
                } else {
                    call.buffer(at, buffer)
                }
            }
            Self::Local(elements) => call.local(at, LocalMem::elements(*elements)),
            Self::Image2d(image) => {
                if is_written {
                    call.image_mut(at, image)
                } else {
                    call.image(at, image)
                }
            }
            Self::Image3d(image) => {
                if is_written {
                    call.image_mut(at, image)
                } else {
                    call.image(at, image)
                }
            }
            Self::Sampler(sampler) => call.sampler(at, sampler),
        })
    }
}

impl Launcher {
    pub fn new(job: &Job, kernel: &str) -> Result<Self> {
        let program = compile_or_fail(job)?.program;
        let index = program.kernels.iter().position(|candidate| candidate.name == kernel);
        let index = index.ok_or_else(|| format!("{} has no kernel `{kernel}`", job.path.display()))?;
        if let Some(reason) = &program.kernels[index].unsafe_because {
            return Err(format!("no safe launch: at {}, the kernel {}", reason.location, reason.what).into());
        }
        // SAFETY: the front end has just derived the description from the source.
        let runtime = unsafe { rt::Program::owned(program.description.encode()) };
        Ok(Self { program, index, runtime })
    }

    pub fn for_launch(sources: &Sources, launch: &Launch) -> Result<Self> {
        Self::new(&sources.job(&launch.file, &launch.flags)?, &launch.kernel)
    }

    pub fn kernel(&self) -> &Kernel {
        &self.program.kernels[self.index]
    }

    /// Launches the kernel and waits for it.
    ///
    /// # Safety
    ///
    /// As written, the kernel must have no undefined behaviour with these arguments.
    pub unsafe fn run(&self, queue: &Queue, launch: &Launch, arguments: &mut [Resident], form: Form) -> Result<Event> {
        let mut global = Global::new(launch.global)?;
        if let Some(local) = launch.local {
            global = global.local(Local::new(local)?);
        }
        // A call's type holds its count of arguments.
        macro_rules! by_count {
            ($($count:literal)*) => {
                match arguments.len() {
                    $($count => {
                        let call = self.call::<$count>(queue, arguments)?;
                        match form {
                            // SAFETY: the caller's promise.
                            Form::AsWritten => unsafe { call.launch_unchecked_with_event(global) },
                            Form::Safe => call.launch_with_event(global),
                        }
                    })*
                    count => return Err(format!("a call with {count} arguments is not supported").into()),
                }
            };
        }
        let event = by_count!(
            1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33 34 35 36 37
        )?;
        event.wait()?;
        Ok(event)
    }

    fn call<'a, const N: usize>(&'a self, queue: &'a Queue, arguments: &'a mut [Resident]) -> Result<AnyCall<'a, N>> {
        let mut call = Call::new(queue, &self.runtime, self.index);
        for (at, (argument, parameter)) in arguments.iter_mut().zip(&self.kernel().parameters).enumerate() {
            call = argument.bind(call, at, &parameter.kind)?;
        }
        Ok(call)
    }
}
