//! The launches that are timed. They were chosen before any tuning, so keep them as they are.

mod corpus;
mod shapes;

use crate::Result;
use crate::argument::Argument;

/// The width and height of a picture.
pub const GPU_PICTURE: [usize; 2] = [4096, 2048];
pub const CPU_PICTURE: [usize; 2] = [512, 512];

pub struct Launch {
    /// A file of the corpus, or one of [`crate::sources::OWN`].
    pub file: String,
    pub kernel: String,
    /// Added to the corpus's flags for the file. A `-D` replaces one of the same name.
    pub flags: Vec<String>,
    pub global: [usize; 3],
    pub local: Option<[usize; 3]>,
    pub arguments: Vec<Argument>,
}

impl Launch {
    pub fn name(&self) -> String {
        name(&self.file, &self.kernel)
    }
}

/// The project and the kernel, as in `gegl/snn_mean`.
pub fn name(file: &str, kernel: &str) -> String {
    format!("{}/{kernel}", file.split('/').next().unwrap_or_default())
}

pub fn all([width, height]: [usize; 2]) -> Vec<Launch> {
    let tables = [corpus::gegl, corpus::opencv, corpus::darktable, corpus::scientific, shapes::shapes];
    tables.iter().flat_map(|table| table(width, height)).collect()
}

/// `name` may leave out the project.
pub fn find<'a>(launches: &'a [Launch], name: &str) -> Result<&'a Launch> {
    let launch = launches.iter().find(|launch| launch.kernel == name || launch.name() == name);
    launch.ok_or_else(|| format!("no launch is named `{name}`").into())
}

fn three_axes(sizes: &[usize]) -> [usize; 3] {
    std::array::from_fn(|axis| sizes.get(axis).copied().unwrap_or(1))
}

/// Each row is `FILE KERNEL [GLOBAL SIZE] by [LOCAL SIZE] with (FLAGS) : ARGUMENTS;`.
/// `by` and `with` are optional.
macro_rules! launches {
    ($($file:literal $kernel:ident $global:tt $(by $local:tt)? $(with ($flags:literal))? : $($argument:expr),*;)*) => {
        vec![$($crate::launches::Launch {
            file: $file.to_owned(),
            kernel: stringify!($kernel).to_owned(),
            flags: [String::new() $(, format!($flags))?].concat().split_whitespace().map(str::to_owned).collect(),
            global: $crate::launches::three_axes(&$global),
            local: None$(.or(Some($crate::launches::three_axes(&$local))))?,
            arguments: vec![$($argument.into()),*],
        }),*]
    };
}
use launches;
