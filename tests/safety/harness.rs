//! Launches kernels that are chosen at run time, in whichever form a test asks for.
//!
//! It stands in for the attribute: the front end, the checked programs and the runtime are real.

use cl_kernels::__private::{self as rt, Call};
use cl_kernels::{
    Addressing, Buffer, Coordinates, Filter, Global, Image2d, Image3d, Local, LocalMem, Queue, Result, Sampler,
};
use cl_kernels_frontend::model::{Access, ImageShape, Kernel, Parameter, ParameterKind, PixelUses, Program};
use cl_kernels_frontend::{Job, compile};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    /// What `launch` does.
    Safe,
    /// With checks on the device, even where a proof holds.
    Checked,
    /// As written if the proof holds, else a build error.
    Proved,
    /// What `launch_unchecked` does.
    Unchecked,
}

pub struct Loaded {
    pub program: Program,
    /// For `Safe` and `Unchecked`, `Checked` and `Proved`.
    described: [&'static rt::Program; 3],
}

/// Each argument is its bytes: a value, a buffer's contents, or as many as a local one has.
/// Images are `IMAGE_SIDE` pixels of 16 bytes along each axis.
pub struct Launch {
    pub arguments: Vec<Vec<u8>>,
    pub global: [usize; 3],
    pub local: Option<[usize; 3]>,
}

pub const IMAGE_SIDE: usize = 8;

fn leak(text: String) -> &'static str {
    text.leak()
}

fn describe(program: &Program, form: Form) -> &'static rt::Program {
    let parameter = |parameter: &Parameter| {
        let kind = match &parameter.kind {
            ParameterKind::Value(_) => format!("value:{}", parameter.metadata.layout.unwrap().size),
            ParameterKind::Buffer { constant: true, .. } => "constant".to_owned(),
            ParameterKind::Buffer { written, .. } => if *written { "write" } else { "read" }.to_owned(),
            ParameterKind::Local(_) => "local:1".to_owned(),
            ParameterKind::Image { access, .. } => {
                format!("{}_image:", if *access == Access::ReadOnly { "read" } else { "write" })
            }
            ParameterKind::Sampler => "sampler".to_owned(),
            ParameterKind::Raw(_) => "raw".to_owned(),
        };
        format!("{}:{kind}", parameter.name)
    };
    let kernels = program.kernels.iter().map(|kernel| rt::Kernel {
        name: leak(kernel.name.clone()),
        parameters: leak(kernel.parameters.iter().map(parameter).collect::<Vec<_>>().join(" ")),
        requires_local_size: kernel.required_local_size.is_some(),
    });
    let branches = program.branches.iter().map(|branch| rt::Branch {
        needs: "",
        checked: branch.checked.as_ref().map(|checked| rt::Checked {
            source: if form == Form::Proved { "#error the proof does not hold\n" } else { leak(checked.text.clone()) },
            sites: leak(
                checked
                    .sites
                    .iter()
                    .map(|site| format!("{} {}\n", if site.writes { 'w' } else { 'r' }, site.location))
                    .collect(),
            ),
            objects: leak(
                checked.objects.iter().map(|object| format!("{} {}\n", object.element_size, object.name)).collect(),
            ),
        }),
        kernels: Vec::leak(Vec::from_iter(branch.kernels.iter().cloned().map(|facts| {
            facts.map_err(leak).map(|facts| rt::Facts {
                needs: "",
                splittable: facts.splittable,
                checked: facts.checked,
                proof: facts.proof.filter(|_| form != Form::Checked).map(leak),
            })
        }))),
    });
    let description = rt::Description {
        path: "test",
        options: leak(program.build_options.clone()),
        source: leak(program.source.text.clone()),
        origins: "",
        selector: program.selector.clone().map(leak),
        constants: &[],
        kernels: Vec::leak(kernels.collect()),
        branches: Vec::leak(branches.collect()),
    };
    // SAFETY: the front end derived all of this from the source. Leaving out a proof, or the
    // checked program, only makes launches check more or fail.
    Box::leak(Box::new(unsafe { rt::Program::new(description) }))
}

macro_rules! held {
    ($($variant:ident: $image:ident<$channel:ty>, $size:expr, $pattern:pat,)*) => {
        enum Held {
            Value(Vec<u8>),
            Buffer(Buffer<u8>),
            Local(usize),
            Sampler(Sampler),
            $($variant($image<[$channel; 4]>),)*
        }

        impl Held {
            fn new(queue: &Queue, kind: &ParameterKind, bytes: &[u8]) -> Result<Self> {
                Ok(match kind {
                    ParameterKind::Buffer { .. } => Self::Buffer(Buffer::from_slice(queue, bytes)?),
                    ParameterKind::Local(_) => Self::Local(bytes.len()),
                    ParameterKind::Sampler => Self::Sampler(Sampler::new(queue, Coordinates::Pixels, Addressing::ClampToEdge, Filter::Nearest)?),
                    ParameterKind::Image { shape, uses, .. } => match (shape, uses) {
                        $($pattern => Self::$variant($image::from_slice(queue, $size, &bytemuck::pod_collect_to_vec(bytes))?),)*
                        _ => panic!("no test image for {shape:?}"),
                    },
                    _ => Self::Value(bytes.to_vec()),
                })
            }

            fn bind<'a, const N: usize>(&'a mut self, call: Call<'a, N, 2048>, at: usize, is_written: bool) -> Call<'a, N, 2048> {
                match self {
                    Self::Value(bytes) => by_size!(call, at, bytes; 1 2 4 8 12 16 24 32 64 128),
                    Self::Buffer(buffer) => if is_written { call.buffer_mut(at, buffer) } else { call.buffer(at, buffer) },
                    Self::Local(bytes) => call.local(at, LocalMem::elements(*bytes)),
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

    /// What the buffers and images hold afterwards.
    ///
    /// # Safety
    ///
    /// In the unchecked form, the launch must stay in bounds.
    pub unsafe fn run(&self, queue: &Queue, kernel: usize, launch: &Launch, form: Form) -> Result<Vec<Vec<u8>>> {
        let signature = &self.program.kernels[kernel];
        let kinds = signature.parameters.iter().map(|parameter| &parameter.kind);
        let mut held = kinds
            .zip(&launch.arguments)
            .map(|(kind, bytes)| Held::new(queue, kind, bytes))
            .collect::<Result<Vec<_>>>()?;
        let program = self.described[form as usize % 3];
        macro_rules! by_count {
            ($($count:literal)*) => {
                match held.len() {
                    $($count => {
                        let call = bind::<$count>(Call::new(queue, program, kernel), signature, &mut held);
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
        queue.finish()?;
        held.iter().map(Held::contents).collect()
    }
}

fn bind<'a, const N: usize>(call: Call<'a, N, 2048>, kernel: &Kernel, held: &'a mut [Held]) -> Call<'a, N, 2048> {
    held.iter_mut().zip(&kernel.parameters).enumerate().fold(call, |call, (at, (held, parameter))| {
        let is_written = matches!(
            parameter.kind,
            ParameterKind::Buffer { written: true, .. }
                | ParameterKind::Image { access: Access::WriteOnly | Access::ReadWrite, .. }
        );
        held.bind(call, at, is_written)
    })
}
