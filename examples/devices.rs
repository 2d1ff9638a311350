//! Lists the OpenCL devices. It fails, and says what to install, if there is none.

use cl_kernels::Device;

fn main() -> cl_kernels::Result<()> {
    let best = Device::best()?;
    for (index, device) in Device::all()?.iter().enumerate() {
        let mark = if *device == best { " (the default)" } else { "" };
        println!("{index}: {device}{mark}");
    }
    Ok(())
}
