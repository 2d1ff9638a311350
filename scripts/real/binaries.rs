//! What the driver makes of a kernel, asked through plain opencl3.

use crate::Result;
use crate::launcher::Launcher;
use crate::launches::Launch;
use crate::safe_form::SafeForm;
use cl_kernels::Device;
use opencl3::program::Program;
use std::fs;
use std::path::Path;

pub fn build(device: &Device, source: &str, options: &str) -> Result<Program> {
    Ok(Program::create_and_build_from_source(&device.opencl3_context()?, source, &format!("{options} -w"))?)
}

/// Writes the source and the binary of both forms. As written, they hold every kernel of the file.
pub fn dump(device: &Device, launcher: &Launcher, launch: &Launch, folder: &Path) -> Result {
    let (description, safe) = (&launcher.program.description, SafeForm::new(device, launcher, launch)?.source());
    let forms =
        [("written", &description.source.text, &description.options), ("safe", &safe, &description.safe_options)];
    let extension = if device.platform().contains("NVIDIA") { "ptx" } else { "bin" };
    fs::create_dir_all(folder)?;
    for (form, source, options) in forms {
        let stem = format!("{}.{form}", launch.kernel);
        fs::write(folder.join(format!("{stem}.cl")), source)?;
        let binary = build(device, source, options)?.get_binaries()?.concat();
        // PTX ends in a NUL, which makes text tools take it for a binary file.
        let end = if extension == "ptx" { binary.strip_suffix(&[0]) } else { None };
        fs::write(folder.join(format!("{stem}.{extension}")), end.unwrap_or(&binary))?;
    }
    Ok(())
}
