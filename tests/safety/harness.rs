//! Launches kernels that are chosen at run time, in whichever form a test asks for.
//!
//! It stands in for the attribute: the front end, the checked programs and the runtime are real.

use cl_kernels::__private::{self as rt, Call};
use cl_kernels::{
    Addressing, Buffer, Coordinates, Error, Filter, Global, Image2d, Image3d, Local, LocalMem, Queue, Result, Sampler,
    SliceMut,
};
use cl_kernels_frontend::description::proof::{self, Evaluator};
use cl_kernels_frontend::description::{self, ConstantId, Id, KernelId, ParameterId, SafeKernel, Switches};
use cl_kernels_frontend::model::{Access, ImageShape, Kernel, ParameterKind, PixelUses, Program};
use cl_kernels_frontend::{Job, compile};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    /// What `launch` does.
    Safe,
    /// With every switch on, even where a proof holds.
    Checked,
    /// What `launch` does if it needs no guard, else a build error.
    Proved,
    /// What `launch_unchecked` does.
    Unchecked,
}

pub struct Loaded {
    pub program: Program,
    /// For `Safe` and `Unchecked`, `Checked` and `Proved`.
    described: [rt::Program; 3],
}

/// Each argument is its bytes: a value, a buffer's contents, or as many as a local one has
/// (rounded down to whole elements).
/// Images are `IMAGE_SIDE` pixels of 16 bytes along each axis.
pub struct Launch {
    pub arguments: Vec<Vec<u8>>,
    pub global: [usize; 3],
    pub local: Option<[usize; 3]>,
}

pub const IMAGE_SIDE: usize = 8;

/// The least that OpenCL lets a full-profile device align a buffer to.
const BUFFER_ALIGNMENT: u64 = 128;
const MOST_CONSTANTS: usize = 16;

type AnyCall<'a, const N: usize> = Call<'a, N, 2048, MOST_CONSTANTS>;

fn describe(program: &Program, form: Form) -> rt::Program {
    let mut description = program.description.clone();
    for branch in &mut description.branches {
        let refusal = "#if CLK__CAN_FAULT\n#error the proof does not hold\n#endif\n";
        let refusal = branch.code.pieces.push(refusal.to_owned());
        for safe in branch.kernels.iter_mut().flatten().flat_map(|facts| &mut facts.safe) {
            match form {
                Form::Checked => safe.switches.iter_mut().for_each(|switch| switch.claims = None),
                Form::Proved => safe.pieces.insert(0, refusal),
                Form::Safe | Form::Unchecked => {}
            }
        }
    }
    // SAFETY: the front end derived the description from the source. The changes only make launches
    // check more, or fail.
    unsafe { rt::Program::owned(description.encode()) }
}

/// A launch as its proof sees it, with no device.
struct Inputs<'a> {
    description: &'a description::Program,
    kernel: &'a Kernel,
    launch: &'a Launch,
    grid: proof::Grid,
}

impl proof::Launch for Inputs<'_> {
    fn value(&self, parameter: ParameterId) -> Option<&[u8]> {
        self.launch.arguments.get(parameter.index()).map(Vec::as_slice)
    }

    fn constant(&self, constant: ConstantId) -> Option<i128> {
        self.description.constants[constant].default.integer()
    }

    fn bytes(&self, parameter: ParameterId) -> Option<u64> {
        let unit = match self.kernel.parameters[parameter.index()].kind {
            ParameterKind::Local(element) => element,
            _ => 1,
        };
        Some(self.value(parameter)?.len() as u64 / unit * unit)
    }

    fn alignment(&self, _: ParameterId) -> Option<u64> {
        Some(BUFFER_ALIGNMENT)
    }

    fn image_size(&self, parameter: ParameterId) -> Option<[u64; 3]> {
        let side = IMAGE_SIDE as u64;
        match self.kernel.parameters[parameter.index()].kind {
            ParameterKind::Image { shape: ImageShape::Image3d, .. } => Some([side; 3]),
            _ => Some([side, side, 1]),
        }
    }

    fn grid(&self) -> &proof::Grid {
        &self.grid
    }
}

macro_rules! held {
    ($($variant:ident: $image:ident<$channel:ty>, $size:expr, $pattern:pat,)*) => {
        enum Held<'b> {
            Value(Vec<u8>),
            Buffer(Buffer<u8>),
            Slice(SliceMut<'b, u8>),
            Local(usize),
            Sampler(Sampler),
            $($variant($image<[$channel; 4]>),)*
        }

        impl Held<'_> {
            fn new(queue: &Queue, kind: &ParameterKind, bytes: &[u8]) -> Result<Self> {
                Ok(match kind {
                    ParameterKind::Buffer { .. } => Self::Buffer(Buffer::from_slice(queue, bytes)?),
                    ParameterKind::Local(element) => Self::Local(bytes.len() / *element as usize),
                    ParameterKind::Sampler => Self::Sampler(Sampler::new(queue, Coordinates::Pixels, Addressing::ClampToEdge, Filter::Nearest)?),
                    ParameterKind::Image { shape, uses, .. } => match (shape, uses) {
                        $($pattern => Self::$variant($image::from_slice(queue, $size, &bytemuck::pod_collect_to_vec(bytes))?),)*
                        _ => panic!("no test image for {shape:?}"),
                    },
                    _ => Self::Value(bytes.to_vec()),
                })
            }

            fn bind<'a, const N: usize>(&'a mut self, call: AnyCall<'a, N>, at: usize, is_written: bool) -> AnyCall<'a, N> {
                match self {
                    Self::Value(bytes) => by_size!(call, at, bytes; 1 2 4 8 12 16 24 32 64 128),
                    Self::Buffer(buffer) => if is_written { call.buffer_mut(at, buffer) } else { call.buffer(at, buffer) },
                    Self::Slice(slice) => if is_written { call.buffer_mut(at, slice) } else { call.buffer(at, slice) },
                    Self::Local(count) => call.local(at, LocalMem::elements(*count)),
                    Self::Sampler(sampler) => call.sampler(at, sampler),
                    $(Self::$variant(image) => if is_written { call.image_mut(at, image) } else { call.image(at, image) },)*
                }
            }

            fn contents(&self) -> Result<Vec<u8>> {
                match self {
                    Self::Buffer(buffer) => buffer.to_vec(),
                    $(Self::$variant(image) => Ok(bytemuck::cast_slice(&image.to_vec()?).to_vec()),)*
                    _ => Ok(Vec::new()),
                }
            }
        }
    };
}

macro_rules! by_size {
    ($call:ident, $at:ident, $bytes:ident; $($size:literal)*) => {
        match $bytes.len() {
            $($size => $call.value($at, <[u8; $size]>::try_from(&$bytes[..]).unwrap()),)*
            size => panic!("no test value of {size} bytes"),
        }
    };
}

held! {
    Float2d: Image2d<f32>, [IMAGE_SIDE; 2], (ImageShape::Image2d, PixelUses { signed: false, unsigned: false, .. }),
    Signed2d: Image2d<i32>, [IMAGE_SIDE; 2], (ImageShape::Image2d, PixelUses { signed: true, .. }),
    Unsigned2d: Image2d<u32>, [IMAGE_SIDE; 2], (ImageShape::Image2d, _),
    Float3d: Image3d<f32>, [IMAGE_SIDE; 3], (ImageShape::Image3d, _),
}

impl Loaded {
    pub fn new(job: &Job) -> Self {
        let compiled = compile(job);
        assert!(
            !compiled.has_errors(),
            "{}",
            compiled.diagnostics.iter().map(|error| &*error.text).collect::<Vec<_>>().join("\n")
        );
        let described = [Form::Safe, Form::Checked, Form::Proved].map(|form| describe(&compiled.program, form));
        Self { program: compiled.program, described }
    }

    /// The switches that a safe launch needs on the file's first branch. It uses no device.
    pub fn needed(&self, kernel: usize, launch: &Launch) -> Switches {
        let (safe, description) = (self.safe(kernel), &self.program.description);
        let (kernel, widen) = (&self.program.kernels[kernel], |sizes: [usize; 3]| sizes.map(|size| size as u64));
        let local = launch.local.map(widen).or(kernel.required_local_size);
        let grid = proof::Grid { global: widen(launch.global), offset: [0; 3], local };
        Evaluator::new(safe).needed(safe, &Inputs { description, kernel, launch, grid }).clone()
    }

    /// Makes every safe launch of each kernel keep at least the checks that this one needs.
    pub fn keep_checks(&mut self, launch_of: impl Fn(usize) -> Launch) {
        let mut program = self.program.clone();
        for (kernel, facts) in program.description.branches[0].kernels.iter_mut().enumerate() {
            let needed = self.needed(kernel, &launch_of(kernel));
            let switches = facts.iter_mut().flat_map(|facts| &mut facts.safe).flat_map(|safe| &mut safe.switches);
            switches.enumerate().filter(|(index, _)| needed.is_on(*index)).for_each(|(_, switch)| switch.claims = None);
        }
        self.described[0] = describe(&program, Form::Safe);
    }

    /// Whether a safe launch needs no guard. It uses no device.
    pub fn is_proved(&self, kernel: usize, launch: &Launch) -> bool {
        !self.safe(kernel).can_fault(&self.needed(kernel, launch))
    }

    fn safe(&self, kernel: usize) -> &SafeKernel {
        let facts = self.program.description.branches[0].kernels[KernelId::at(kernel)].as_ref();
        facts.ok().and_then(|facts| facts.safe.as_ref()).expect("the kernel has no safe launch")
    }

    /// What the buffers and images hold afterwards.
    ///
    /// # Safety
    ///
    /// In the unchecked form, the launch must stay in bounds.
    pub unsafe fn run(&self, queue: &Queue, kernel: usize, launch: &Launch, form: Form) -> Result<Vec<Vec<u8>>> {
        let kinds = self.program.kernels[kernel].parameters.iter().map(|parameter| &parameter.kind);
        let mut held = kinds
            .zip(&launch.arguments)
            .map(|(kind, bytes)| Held::new(queue, kind, bytes))
            .collect::<Result<Vec<_>>>()?;
        // SAFETY: the caller's promise.
        unsafe { self.launch(queue, kernel, launch, form, &mut held) }?;
        held.iter().map(Held::contents).collect()
    }

    /// Like [`Self::run`], but each buffer is a slice between two copies of `margin`, whose length must suit the
    /// device's alignment. It gives the fault, if any, and the buffers with their margins. Other arguments are empty.
    ///
    /// # Safety
    ///
    /// In the unchecked form, the launch must stay in bounds.
    pub unsafe fn run_between(
        &self,
        queue: &Queue,
        kernel: usize,
        launch: &Launch,
        form: Form,
        margin: &[u8],
    ) -> Result<(Option<Error>, Vec<Vec<u8>>)> {
        let arguments = || self.program.kernels[kernel].parameters.iter().zip(&launch.arguments);
        let wholes = arguments().map(|(parameter, bytes)| {
            let is_buffer = matches!(parameter.kind, ParameterKind::Buffer { .. });
            is_buffer.then(|| Buffer::from_slice(queue, &[margin, bytes, margin].concat())).transpose()
        });
        let mut wholes = wholes.collect::<Result<Vec<_>>>()?;
        let held = arguments().zip(&mut wholes).map(|((parameter, bytes), whole)| match whole {
            Some(whole) => whole.slice_mut(margin.len()..margin.len() + bytes.len()).map(Held::Slice),
            None => Held::new(queue, &parameter.kind, bytes),
        });
        let mut held = held.collect::<Result<Vec<_>>>()?;
        // SAFETY: the caller's promise.
        let fault = match unsafe { self.launch(queue, kernel, launch, form, &mut held) } {
            Err(fault @ Error::Fault { .. }) => Some(fault),
            other => other.map(|()| None)?,
        };
        drop(held);
        let contents = wholes.iter().map(|whole| whole.as_ref().map_or(Ok(Vec::new()), Buffer::to_vec));
        Ok((fault, contents.collect::<Result<_>>()?))
    }

    /// # Safety
    ///
    /// In the unchecked form, the launch must stay in bounds.
    unsafe fn launch(
        &self,
        queue: &Queue,
        kernel: usize,
        launch: &Launch,
        form: Form,
        held: &mut [Held],
    ) -> Result<()> {
        let signature = &self.program.kernels[kernel];
        let program = &self.described[form as usize % 3];
        macro_rules! by_count {
            ($($count:literal)*) => {
                match held.len() {
                    $($count => {
                        let call = bind::<$count>(Call::new(queue, program, kernel), signature, held);
                        let global = Global::new(launch.global)?;
                        let global = launch.local.map_or(Ok(global), |local| Local::new(local).map(|local| global.local(local)))?;
                        // SAFETY: the caller's promise.
                        if form == Form::Unchecked { unsafe { call.launch_unchecked(global) } } else { call.launch(global) }
                    })*
                    count => panic!("no test call with {count} arguments"),
                }
            };
        }
        by_count!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33 34 35 36 37)?;
        queue.finish()
    }
}

fn bind<'a, const N: usize>(call: AnyCall<'a, N>, kernel: &Kernel, held: &'a mut [Held]) -> AnyCall<'a, N> {
    held.iter_mut().zip(&kernel.parameters).enumerate().fold(call, |call, (at, (held, parameter))| {
        let is_written = matches!(
            parameter.kind,
            ParameterKind::Buffer { written: true, .. }
                | ParameterKind::Image { access: Access::WriteOnly | Access::ReadWrite, .. }
        );
        held.bind(call, at, is_written)
    })
}
