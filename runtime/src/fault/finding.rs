//! What the sanitizer writes in a fault record, in words and as data.

use super::describe::{coordinates, used};
use crate::error::{Error, FaultDetails};
use cl_kernels_description::sanitized::{Action, Probe, ProbeId, Sanitized};
use cl_kernels_description::{FaultRecord, Object, ObjectId};

/// A launch reports the first of these that it has, since each can be the cause of the later ones.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Finding {
    /// `at` holds the index and the length.
    Overrun,
    /// `at[0]` is the factor, and `at[1]` whether it is signed.
    WideFactor,
    /// `at[0]` is 1 for a linear filter, plus 2 for normalized coordinates.
    UnsuitableSampler,
    /// From here on, `at[0]` is an offset in bytes, or a pixel as in any fault record.
    WrappedIndex,
    /// The low half of `at[1]` is the other probe, and `extent` the other work-item. For a buffer, the
    /// high half is another argument with the same memory.
    Race,
    UnsetRead,
    /// The low half of `at[1]` is the stride.
    LostPartialResult,
    /// The low half of `at[1]` is 1 for a NaN.
    NotFinite,
    /// `extent` starts with the number of elements that were written, and then that of all.
    Unwritten,
    OutOfShadow,
}

impl Finding {
    pub const ALL: [Self; 10] = [
        Self::Overrun,
        Self::WideFactor,
        Self::UnsuitableSampler,
        Self::WrappedIndex,
        Self::Race,
        Self::UnsetRead,
        Self::LostPartialResult,
        Self::NotFinite,
        Self::Unwritten,
        Self::OutOfShadow,
    ];
    /// [`FaultRecord::is_filled`] has the finding's position, plus one, from this bit up.
    pub const SHIFT: u32 = 8;
    /// The bit of [`FaultRecord::is_filled`] that says that the object is an image.
    pub const IN_IMAGE: u32 = 4;

    pub(super) fn of(record: &FaultRecord) -> Option<Self> {
        Self::ALL.get(((record.is_filled >> Self::SHIFT) as usize).checked_sub(1)?).copied()
    }

    /// `None` if `form` cannot have written the record.
    pub(super) fn describe(self, kernel: &str, form: &Sanitized, record: &FaultRecord) -> Option<Error> {
        let (probe, object) = (form.probes.get(ProbeId(record.site))?, form.code.objects.get(ObjectId(record.object))?);
        let (index, element) = element(object, record);
        let mut details = FaultDetails {
            kernel: kernel.to_owned(),
            argument: Some(object.name.clone()),
            index,
            ..FaultDetails::default()
        };
        details.place(probe, record.work_item);
        let (name, subject, verb, [first, second]) = (&object.name, &probe.subject, verb(probe), record.at);
        let place = format!("({}, work-item {})", probe.location, coordinates(used(&record.work_item)));
        let what = match self {
            Self::Overrun => {
                (details.argument, details.index) = (Some(subject.clone()), [first, 0, 0]);
                let plural = if second == 1 { "" } else { "s" };
                format!("{verb} `{subject}[{first}]`, but `{subject}` has {second} element{plural} {place}")
            }
            Self::WideFactor => {
                (details.argument, details.index) = (None, [0; 3]);
                let range = if second == 0 { "0 to 16777215" } else { "-8388608 to 8388607" };
                format!("passed {first} to `{subject}`, which is defined only for factors from {range} {place}")
            }
            Self::UnsuitableSampler => {
                details.index = [0; 3];
                let why = match (first & 1, subject.ends_with('i')) {
                    (1, true) => "filters linearly, which is undefined for integer pixels",
                    (1, false) => "filters linearly, which is undefined for integer coordinates",
                    _ => "is normalized, which is undefined for integer coordinates",
                };
                format!("called `{subject}` on `{name}` with a sampler that {why} {place}")
            }
            Self::WrappedIndex => {
                format!("{verb} {element} at an index that wrapped around in 32 bits; compute it in `ulong` {place}")
            }
            Self::Race => race(form, record, probe, &element, &mut details)?,
            Self::UnsetRead => format!("{verb} {element}, which is `__local` memory that nothing has set {place}"),
            Self::LostPartialResult => format!(
                "left a partial result in {element} and never read it: halving the odd stride {} loses it {place}",
                second as u32
            ),
            Self::NotFinite => {
                format!("wrote {} to {element} {place}", if second & 1 == 1 { "NaN" } else { "an infinity" })
            }
            Self::Unwritten => {
                let [written, all, _] = record.extent;
                let location = &probe.location;
                format!(
                    "wrote only {written} of the {all} elements of `{name}` ({location}); the first that it left out is {element}"
                )
            }
            Self::OutOfShadow => {
                let message = format!(
                    "kernel `{kernel}` touched more of `{name}` than the sanitizer has room to track on this \
                     device, so a race may have been missed; launch it on less data"
                );
                return Some(Error::Unsupported { message });
            }
        };
        Some(Error::Fault { message: format!("kernel `{kernel}` {what}"), details: Box::new(details) })
    }
}

impl FaultDetails {
    fn place(&mut self, probe: &Probe, work_item: [u64; 3]) {
        (self.is_write, self.work_item) = (probe.action != Action::Read, work_item);
        (self.file, self.line, self.column) = (probe.location.file.clone(), probe.location.line, probe.location.column);
    }
}

fn verb(probe: &Probe) -> &'static str {
    match probe.action {
        Action::Read => "read",
        Action::Write => "wrote",
        Action::Atomic => "atomically updated",
    }
}

/// Its index, and its name.
fn element(object: &Object, &FaultRecord { is_filled, at, .. }: &FaultRecord) -> ([i64; 3], String) {
    let name = &object.name;
    if is_filled & Finding::IN_IMAGE != 0 {
        let pixel = [(at[0] as i32).into(), at[0] >> 32, at[1] >> 32];
        return (pixel, format!("pixel {} of `{name}`", coordinates(&pixel[..if pixel[2] == 0 { 2 } else { 3 }])));
    }
    let index = at[0] / object.element_bytes.max(1).cast_signed();
    let is_scalar = object.bytes == Some(object.element_bytes);
    ([index, 0, 0], if is_scalar { format!("`{name}`") } else { format!("`{name}[{index}]`") })
}

/// A write comes first, whichever access the device made first.
fn race(
    form: &Sanitized,
    record: &FaultRecord,
    own: &Probe,
    element: &str,
    details: &mut FaultDetails,
) -> Option<String> {
    let mut pair = [(own, record.work_item), (form.probes.get(ProbeId(record.at[1] as u32))?, record.extent)];
    pair.sort_by_key(|&(probe, work_item)| (probe.action != Action::Write, probe.action == Action::Read, work_item));
    let mut other = details.clone();
    details.place(pair[0].0, pair[0].1);
    other.place(pair[1].0, pair[1].1);
    details.races_with = Some(Box::new(other));
    let alias = Some(ObjectId((record.at[1] >> 32) as u32))
        .filter(|&id| id != ObjectId::NULL && record.is_filled & Finding::IN_IMAGE == 0);
    let alias =
        alias.and_then(|id| form.code.objects.get(id)).map(|alias| format!(", whose buffer is also `{}`", alias.name));
    let [first, second] = pair.map(|(_, work_item)| coordinates(used(&work_item)));
    let [(one, _), (another, _)] = pair;
    let second_did = if another.action == Action::Write {
        "wrote another value".to_owned()
    } else {
        format!("{} it", verb(another))
    };
    Some(format!(
        "has a data race on {element}{}: work-item {first} {} it ({}) and work-item {second} {second_did} ({}), \
         with no barrier that orders the two",
        alias.unwrap_or_default(),
        verb(one),
        one.location,
        another.location
    ))
}
