//! The front end through its public interface: what it accepts, refuses and proves.

mod conformance;
mod diagnostics;
mod limits;
mod model;
mod pattern;
mod safety;
mod samples;
