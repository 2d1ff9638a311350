//! Building a file's programs, once for each device and each value of its constants.

mod cache;
mod compile;
mod forms;
mod log;
mod target;

pub(crate) use forms::{Choice, Form, Forms, choose};
pub(crate) use target::Target;
