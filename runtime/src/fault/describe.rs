//! What a fault record says, in words and as data.

use crate::error::{Error, FaultDetails};
use cl_kernels_description::{Fault, FaultKind, FaultRecord, KernelId, Program};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

/// The kernel that a record's sites and objects belong to.
pub(crate) struct Origin {
    /// What its launches write in a record.
    pub number: u32,
    program: Arc<Program>,
    branch: usize,
    kernel: KernelId,
}

impl Origin {
    pub fn new(program: Arc<Program>, branch: usize, kernel: KernelId) -> Self {
        static NEXT: AtomicU32 = AtomicU32::new(0);
        Self { number: NEXT.fetch_add(1, Ordering::Relaxed), program, branch, kernel }
    }
}

pub(super) fn describe(record: &FaultRecord, origins: &[Arc<Origin>]) -> Error {
    let described = origins.iter().find(|origin| origin.number == record.launch).and_then(|origin| {
        let (branch, kernel) = (&origin.program.branches[origin.branch], &origin.program.kernels[origin.kernel].name);
        #[cfg(feature = "sanitize")]
        if let Some(finding) = super::Finding::of(record) {
            let form = cl_kernels_description::sanitized::Sanitized::decode(&branch.sanitized)?;
            return finding.describe(kernel, &form, record);
        }
        let fault = record.fault(&branch.code)?;
        Some(Error::Fault { message: sentence(kernel, &fault), details: Box::new(details(kernel, &fault)) })
    });
    described.unwrap_or_else(|| Error::Fault {
        message: "a kernel overwrote the fault record; look for an unchecked launch".to_owned(),
        details: Box::default(),
    })
}

fn details(kernel: &str, &Fault { site, object, kind, work_item }: &Fault<'_>) -> FaultDetails {
    let element = |index: i128| [index.clamp(i64::MIN.into(), i64::MAX.into()) as i64, 0, 0];
    FaultDetails {
        kernel: kernel.to_owned(),
        argument: (!matches!(kind, FaultKind::Null | FaultKind::Parted { .. })).then(|| object.name.clone()),
        index: match kind {
            FaultKind::Null | FaultKind::NullArgument | FaultKind::Parted { .. } => [0; 3],
            FaultKind::OutOfBounds { first, .. } => element(first),
            FaultKind::Misaligned { offset, .. } => element(offset / i128::from(object.element_bytes.max(1))),
            FaultKind::OutsideImage { pixel, .. } => pixel,
        },
        is_write: site.writes,
        file: site.location.file.clone(),
        line: site.location.line,
        column: site.location.column,
        work_item,
        races_with: None,
    }
}

fn sentence(kernel: &str, fault: &Fault<'_>) -> String {
    let (name, place, work_item) = (&fault.object.name, &fault.site.location, coordinates(used(&fault.work_item)));
    let what = match fault.kind {
        FaultKind::Parted { is_sub_group } => {
            let (call, group) = if is_sub_group { ("sub-group function", "sub-group") } else { ("barrier", "group") };
            return format!(
                "kernel `{kernel}` has a {call} that only part of a {group} reached ({place}, missed by work-item {work_item})"
            );
        }
        FaultKind::Null => "through a null pointer".to_owned(),
        FaultKind::NullArgument => format!("through `{name}`, which is null"),
        FaultKind::Misaligned { offset, align } => {
            format!("`{name}` at byte {offset}, but that access must be aligned to {align} bytes")
        }
        FaultKind::OutOfBounds { first, end, count } => {
            // A wide access can start inside the object and end outside it.
            let index = if end > first + 1 { format!("{first}..{end}") } else { first.to_string() };
            let plural = if count == 1 { "" } else { "s" };
            format!("`{name}[{index}]`, but `{name}` has {count} element{plural}")
        }
        FaultKind::OutsideImage { pixel, size } => {
            let size: Vec<_> = used(&size).iter().map(u64::to_string).collect();
            let pixel = coordinates(&pixel[..size.len()]);
            format!("pixel {pixel} of `{name}`, but `{name}` has {} pixels", size.join(" x "))
        }
    };
    let verb = if fault.site.writes { "wrote" } else { "read" };
    format!("kernel `{kernel}` {verb} {what} ({place}, work-item {work_item})")
}

/// Leaves out the zeros at the end, but for the first axis.
pub(super) fn used(values: &[u64; 3]) -> &[u64] {
    &values[..=values.iter().rposition(|&value| value != 0).unwrap_or(0)]
}

pub(super) fn coordinates(values: &[impl ToString]) -> String {
    let values: Vec<_> = values.iter().map(ToString::to_string).collect();
    match values.as_slice() {
        [only] => only.clone(),
        _ => format!("({})", values.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use cl_kernels_description::{Location, Object, Site, SiteKind};

    #[test]
    fn each_kind_of_fault_reads_as_a_sentence() {
        let object = Object { name: "y".into(), element_bytes: 4, bytes: None };
        let say = |writes, kind, work_item| {
            let location = Location { file: "a.cl".into(), line: 6, column: 1 };
            let site = Site { location, writes, kind: SiteKind::Pixel };
            sentence("k", &Fault { site: &site, object: &object, kind, work_item })
        };
        assert_eq!(
            say(true, FaultKind::OutOfBounds { first: 1024, end: 1025, count: 1024 }, [1024, 0, 0]),
            "kernel `k` wrote `y[1024]`, but `y` has 1024 elements (a.cl:6:1, work-item 1024)"
        );
        assert_eq!(
            say(false, FaultKind::OutOfBounds { first: -1, end: 0, count: 1 }, [0, 2, 0]),
            "kernel `k` read `y[-1]`, but `y` has 1 element (a.cl:6:1, work-item (0, 2))"
        );
        assert_eq!(
            say(false, FaultKind::OutOfBounds { first: 2, end: 6, count: 4 }, [0; 3]),
            "kernel `k` read `y[2..6]`, but `y` has 4 elements (a.cl:6:1, work-item 0)"
        );
        assert_eq!(
            say(false, FaultKind::Misaligned { offset: 2, align: 4 }, [0; 3]),
            "kernel `k` read `y` at byte 2, but that access must be aligned to 4 bytes (a.cl:6:1, work-item 0)"
        );
        assert_eq!(
            say(false, FaultKind::Null, [0; 3]),
            "kernel `k` read through a null pointer (a.cl:6:1, work-item 0)"
        );
        assert_eq!(
            say(false, FaultKind::OutsideImage { pixel: [8, -1, 0], size: [8, 4, 0] }, [1, 2, 3]),
            "kernel `k` read pixel (8, -1) of `y`, but `y` has 8 x 4 pixels (a.cl:6:1, work-item (1, 2, 3))"
        );
    }
}
