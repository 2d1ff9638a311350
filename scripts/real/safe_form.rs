//! The form of a kernel that a safe launch needs. The runtime does not tell, so this asks the proof as it does.

use crate::Result;
use crate::argument::Argument;
use crate::binaries::build;
use crate::launcher::Launcher;
use crate::launches::Launch;
use cl_kernels::Device;
use cl_kernels_frontend::description::proof::{self, Evaluator};
use cl_kernels_frontend::description::{
    ConstantId, Dialect, Id, KernelId, ParameterId, Program, SafeCode, SafeKernel, Switches,
};
use cl_kernels_frontend::model::{Kernel, ParameterKind};

pub struct SafeForm<'a> {
    code: &'a SafeCode,
    kernel: &'a SafeKernel,
    on: Switches,
    dialect: Dialect,
}

impl<'a> SafeForm<'a> {
    pub fn new(device: &Device, launcher: &'a Launcher, launch: &Launch) -> Result<Self> {
        let description = &launcher.program.description;
        let branch = &description.branches[branch_index(device, description)?];
        let facts = branch.kernels[KernelId::at(launcher.index)].as_ref().map_err(String::clone)?;
        let kernel = facts.safe.as_ref().ok_or("the kernel has no safe launch")?;
        let widen = |sizes: [usize; 3]| sizes.map(|size| size as u64);
        let local = launch.local.map(widen).or(launcher.kernel().required_local_size);
        let inputs = Inputs {
            kernel: launcher.kernel(),
            arguments: &launch.arguments,
            alignment: device.slice_alignment() as u64,
            grid: proof::Grid { global: widen(launch.global), offset: [0; 3], local },
        };
        let dialect = cl_kernels::__private::dialect(device);
        Ok(Self { code: &branch.code, kernel, on: Evaluator::new(kernel).needed(kernel, &inputs).clone(), dialect })
    }

    /// Lets a GPU's source be read on a machine that has none.
    pub fn suit_gpu(&mut self) {
        self.dialect = Dialect { avoids_branches: true, ..Dialect::default() };
    }

    pub fn source(&self) -> String {
        self.kernel.source(self.code, &self.on, &[], self.dialect)
    }

    /// How many guards stay, as in `2 of 7`.
    pub fn guards(&self) -> String {
        let always = if self.kernel.always_guards { ", always guards" } else { "" };
        format!("{}{always}", self.switches_on(true))
    }

    /// How many checks stay that cannot fault, such as those that make arithmetic defined.
    pub fn other_checks(&self) -> String {
        self.switches_on(false)
    }

    fn switches_on(&self, can_fault: bool) -> String {
        let switches = self.kernel.switches.iter().enumerate().filter(|(_, switch)| switch.can_fault == can_fault);
        format!("{} of {}", switches.clone().filter(|&(index, _)| self.on.is_on(index)).count(), switches.count())
    }
}

fn branch_index(device: &Device, description: &Program) -> Result<usize> {
    let Some(selector) = &description.selector else { return Ok(0) };
    let names = build(device, selector, &description.options)?.get_kernel_names()?;
    Ok(names.trim_start_matches("branch_").parse()?)
}

struct Inputs<'a> {
    kernel: &'a Kernel,
    arguments: &'a [Argument],
    alignment: u64,
    grid: proof::Grid,
}

impl proof::Launch for Inputs<'_> {
    fn value(&self, parameter: ParameterId) -> Option<&[u8]> {
        match self.arguments.get(parameter.index())? {
            Argument::Value(bytes) => Some(bytes),
            _ => None,
        }
    }

    fn constant(&self, _: ConstantId) -> Option<i128> {
        None
    }

    fn bytes(&self, parameter: ParameterId) -> Option<u64> {
        match (self.arguments.get(parameter.index())?, &self.kernel.parameters[parameter.index()].kind) {
            (Argument::Buffer(contents), _) => Some(contents.len_in_bytes() as u64),
            (Argument::Local(elements), ParameterKind::Local(element_bytes)) => Some(*elements as u64 * element_bytes),
            _ => None,
        }
    }

    fn alignment(&self, _: ParameterId) -> Option<u64> {
        Some(self.alignment)
    }

    fn image_size(&self, parameter: ParameterId) -> Option<[u64; 3]> {
        match self.arguments.get(parameter.index())? {
            Argument::Image(size, _) => Some(size.map(|side| side as u64)),
            _ => None,
        }
    }

    fn grid(&self) -> &proof::Grid {
        &self.grid
    }
}
