//! Building a file's programs, once for each device and each value of its constants.

mod cache;
mod compile;
mod forms;
mod log;
mod options;
mod target;

pub(crate) use forms::{Choice, Form, Forms, added_parameters, choose};
pub(crate) use target::Target;
