//! The one error type.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::{Mutex, PoisonError};

/// The result of anything that can fail in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong. `Display` and `Debug` both give a sentence with the names and numbers.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// There is no driver, or no device that fits `CL_KERNELS_DEVICE`.
    #[non_exhaustive]
    NoDevice {
        /// What to install or choose.
        message: String,
    },
    /// The device lacks a feature, an image format, or room for what was asked.
    #[non_exhaustive]
    Unsupported {
        /// What is lacking, with the numbers.
        message: String,
    },
    /// A size, range or argument is wrong on any device.
    #[non_exhaustive]
    Invalid {
        /// What is wrong, with the numbers.
        message: String,
    },
    /// The driver refused a program, or text that was compiled at run time has errors.
    #[non_exhaustive]
    Build {
        /// Which file, on which device, and why if that is known; or the errors in the text.
        message: String,
        /// The driver's log, with its places turned into the files and lines that you wrote.
        log: String,
    },
    /// A kernel tried an access out of bounds, or the sanitizer found a mistake in it. What it
    /// wrote to its arguments is unspecified.
    #[non_exhaustive]
    Fault {
        /// The access, its place and its work-item.
        message: String,
        /// The same, as data.
        details: Box<FaultDetails>,
    },
    /// A call into the driver failed.
    #[non_exhaustive]
    Driver {
        /// The OpenCL function.
        function: &'static str,
        /// Its status, such as -5 for `CL_OUT_OF_RESOURCES`.
        code: i32,
        /// The kernel that was being launched, if any.
        kernel: Option<&'static str>,
    },
}

/// The access or barrier behind an [`Error::Fault`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct FaultDetails {
    /// The kernel's name in C.
    pub kernel: String,
    /// The argument, array or variable that the access was meant for; `None` for a barrier, or a null pointer that is
    /// no argument.
    pub argument: Option<String>,
    /// The first element that it touched, then two zeros; or the pixel, with 0 for unused coordinates.
    pub index: [i64; 3],
    /// Whether it was a write.
    pub is_write: bool,
    /// The file that holds it.
    pub file: String,
    /// Its line, from 1.
    pub line: u32,
    /// Its column, from 1.
    pub column: u32,
    /// The global id of the work-item that made it.
    pub work_item: [u64; 3],
    /// For a data race that the sanitizer found, the other access.
    pub races_with: Option<Box<FaultDetails>>,
}

impl Error {
    /// Names the kernel in an error from the driver.
    pub(crate) fn in_kernel(mut self, name: &str) -> Self {
        // The field is `'static`, so each name that has ever failed is kept once.
        static NAMES: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
        if let Self::Driver { kernel, .. } = &mut self {
            let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
            let kept = names.get(name).copied().unwrap_or_else(|| name.to_owned().leak());
            names.insert(kept);
            *kernel = Some(kept);
        }
        self
    }

    /// Puts what was being done before the explanation.
    #[cold]
    pub(crate) fn within(mut self, subject: impl fmt::Display) -> Self {
        if let Self::Invalid { message } | Self::Unsupported { message } | Self::Build { message, .. } = &mut self {
            *message = format!("{subject}: {message}");
        }
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoDevice { message }
            | Self::Unsupported { message }
            | Self::Invalid { message }
            | Self::Fault { message, .. } => f.write_str(message),
            Self::Build { message, log } if log.is_empty() => f.write_str(message),
            Self::Build { message, log } => write!(f, "{message}; the driver's log says:\n{log}"),
            Self::Driver { function, code, kernel } => {
                if let Some(kernel) = kernel {
                    write!(f, "kernel `{kernel}`: ")?;
                }
                let name = cl3::error_codes::error_text(*code);
                write!(f, "{function} failed with {name} ({code}){}", advice(*code))
            }
        }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

fn advice(code: i32) -> &'static str {
    use cl3::error_codes::*;
    match code {
        CL_MEM_OBJECT_ALLOCATION_FAILURE => "; the device's memory is full, so drop some buffers",
        CL_OUT_OF_HOST_MEMORY => "; the host's memory is full",
        CL_OUT_OF_RESOURCES => {
            "; the device is out of memory or registers, an unchecked kernel went out of bounds, or a kernel ran past \
             the time limit of a GPU that drives a display"
        }
        CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST | CL_INVALID_COMMAND_QUEUE => {
            "; an earlier command failed: an unchecked kernel went out of bounds, a kernel ran past the time limit of \
             a GPU that drives a display, or the device was lost"
        }
        CL_DEVICE_NOT_AVAILABLE => "; choose another device with CL_KERNELS_DEVICE",
        DLOPEN_FUNCTION_NOT_AVAILABLE => {
            "; the OpenCL library lacks this function, so install one for OpenCL 1.2 or later"
        }
        _ => "",
    }
}

/// Being cold, this keeps the wording of errors out of the way of code that succeeds.
#[cold]
#[inline(never)]
pub(crate) fn message(text: fmt::Arguments<'_>) -> String {
    text.to_string()
}

/// Returns an [`Error::Invalid`] with a formatted message.
macro_rules! invalid {
    ($($message:tt)*) => { return Err($crate::Error::Invalid { message: $crate::error::message(format_args!($($message)*)) }) };
}

/// Returns an [`Error::Unsupported`] with a formatted message.
macro_rules! unsupported {
    ($($message:tt)*) => { return Err($crate::Error::Unsupported { message: $crate::error::message(format_args!($($message)*)) }) };
}

pub(crate) use {invalid, unsupported};

#[cfg(test)]
mod tests {
    #[test]
    fn the_codes_of_a_reset_gpu_mention_its_time_limit() {
        for code in [-5, -14, -36] {
            let message = super::Error::Driver { function: "clFinish", code, kernel: None }.to_string();
            assert!(message.contains(&format!("({code})")) && message.contains("time limit"), "{message}");
        }
    }
}
