//! Where everything lies in a launch's shadow memory. `shadow.cl` has the same structs.

use crate::device::{DeviceInfo, DeviceKind};
use crate::error::{Result, unsupported};
use crate::fault::Finding;
use crate::range::Grid;
use cl_kernels_description::sanitized::ProbeId;
use cl_kernels_description::{Id, ObjectId};

const CELL_WORDS: u64 = 5;
const FINDING_WORDS: u64 = 16;
const TALLY_WORDS: u64 = 3;
/// At least the size of a work-item's own state, which the device asserts.
pub(super) const STATE_BYTES: u64 = 256;
/// A page has 256 cells.
const PAGE_BITS: u32 = 8;
/// The bits of a witness that hold a work-item's position in its group. The rest hold a probe.
const MEMBER_BITS: u32 = 14;
pub(super) const MOST_PROBES: usize = 1 << (32 - MEMBER_BITS);
/// What is left of a word beside a stamp and a kind.
const MOST_WORK_ITEMS: u64 = 1 << 29;
/// A launch that needs pages gets at least this many words of them, if the device has room.
const LEAST_PAGED_WORDS: u64 = 64 << 20;

const MAY_RACE: u64 = 1;
const IS_LOCAL: u64 = 2;
const IS_OUTPUT: u64 = 4;
const MUST_BE_FINITE: u64 = 8;
pub(super) const LINEAR: u64 = 1;
pub(super) const NORMALIZED: u64 = 2;

/// The constants above and the findings, for the device.
pub(super) fn definitions() -> String {
    let constants = [
        ("CELL_WORDS", CELL_WORDS),
        ("TALLY_WORDS", TALLY_WORDS),
        ("STATE_BYTES", STATE_BYTES),
        ("PAGE_BITS", PAGE_BITS.into()),
        ("MEMBER_BITS", MEMBER_BITS.into()),
        ("MAY_RACE", MAY_RACE),
        ("IS_LOCAL", IS_LOCAL),
        ("IS_OUTPUT", IS_OUTPUT),
        ("MUST_BE_FINITE", MUST_BE_FINITE),
        ("LINEAR", LINEAR),
        ("NORMALIZED", NORMALIZED),
        ("KINDS", Finding::ALL.len() as u64),
        ("KIND_SHIFT", Finding::SHIFT.into()),
        ("IN_IMAGE", Finding::IN_IMAGE.into()),
    ];
    let findings = Finding::ALL.iter().zip(0..).map(|(finding, position)| (format!("{finding:?}"), position));
    let all = constants.into_iter().map(|(name, value)| (name.to_owned(), value)).chain(findings);
    all.map(|(name, value)| format!("#define CLK__{name} {value}\n")).collect::<String>() + include_str!("shadow.cl")
}

/// Memory that a launch's work-items share.
#[derive(Default)]
pub(super) struct Tracked {
    /// The arguments or the variable that name it, all from its first byte. One that is written comes first.
    pub objects: Vec<ObjectId>,
    pub bytes: u64,
    pub granule: u64,
    pub is_local: bool,
    pub may_race: bool,
    pub must_be_finite: bool,
    /// If it may be an output, all of which should be written: the size of an element, and a place that writes it.
    pub output: Option<(u64, ProbeId)>,
    /// An image's width and height.
    pub pixels: [u64; 2],
}

/// What a launch needs of shadow memory.
pub(super) struct Needs {
    pub object_count: usize,
    pub orders_global: bool,
    pub tracked: Vec<Tracked>,
    pub samplers: Vec<(ObjectId, u64)>,
}

pub(super) struct Layout {
    /// What the memory starts with. The rest starts as zeros.
    pub header: Vec<u64>,
    pub bytes: usize,
    /// Each output, with the number of words that its marks take.
    pub outputs: Vec<(ObjectId, usize)>,
}

#[derive(Clone, Copy, Default)]
struct Object {
    flags: u64,
    bytes: u64,
    shift: u64,
    cells: u64,
    names: [u64; 2],
    marks: u64,
    element_bytes: u64,
    elements: u64,
    first_write: u64,
    pixels: [u64; 2],
    sampler: u64,
}

impl Object {
    fn fields(self) -> [u64; 13] {
        let Self { flags, bytes, shift, cells, names, marks, element_bytes, elements, first_write, pixels, sampler } =
            self;
        [
            flags,
            bytes,
            shift,
            cells,
            names[0],
            names[1],
            marks,
            element_bytes,
            elements,
            first_write,
            pixels[0],
            pixels[1],
            sampler,
        ]
    }
}

const HEADER_FIELDS: usize = 16;

/// Counts the words that have been given out.
struct Words(u64);

impl Words {
    /// Their position, which is aligned for a `uint4`.
    fn take(&mut self, count: u64) -> u64 {
        let start = self.0.next_multiple_of(4);
        self.0 = start + count;
        start
    }
}

impl Layout {
    pub fn new(device: &DeviceInfo, grid: &Grid, needs: &Needs) -> Result<Self> {
        let work_items = grid.global.iter().fold(1_u64, |count, &size| count.saturating_mul(size as u64));
        if work_items > MOST_WORK_ITEMS {
            unsupported!("it has {work_items} work-items, but the sanitizer can tell apart at most {MOST_WORK_ITEMS}");
        }
        let mut objects = vec![Object::default(); needs.object_count];
        let mut words = Words(2 * (HEADER_FIELDS + objects.len() * Object::default().fields().len()) as u64);
        let findings = words.take(Finding::ALL.len() as u64 * FINDING_WORDS);
        let (mut region, mut cell_count, mut outputs) = (Words(0), 0, Vec::new());
        for tracked in &needs.tracked {
            let (mut object, count) = (describe(tracked), tracked.bytes.div_ceil(tracked.granule));
            object.cells = if tracked.is_local { region.take(count * CELL_WORDS) } else { cell_count };
            cell_count += if tracked.may_race && !tracked.is_local { count } else { 0 };
            if object.flags & IS_OUTPUT != 0 {
                object.marks = words.take(TALLY_WORDS + object.elements.div_ceil(32));
                outputs.push((tracked.objects[0], object.elements.div_ceil(32) as usize));
            }
            tracked.objects.iter().for_each(|id| objects[id.index()] = object);
        }
        needs.samplers.iter().for_each(|&(id, flags)| objects[id.index()].sampler = flags);

        let group_size = grid.local.map_or(1, |local| local.iter().product::<usize>() as u64);
        let local_bytes = needs.tracked.iter().filter(|tracked| tracked.is_local).map(|tracked| tracked.bytes).sum();
        let (region_count, region_words) =
            (running_groups(device, local_bytes).min(work_items / group_size).max(1), region.take(0));
        let (leases, regions) = (words.take(2 * region_count), words.take(region_count * region_words));

        let room =
            (device.max_allocation.min(device.memory / 4).min(isize::MAX as u64) / 4).saturating_sub(words.take(0));
        let cell_words = CELL_WORDS << u8::from(needs.orders_global);
        let page_count = pages(cell_count, cell_words, work_items, room);
        let keys = words.take(page_count.unwrap_or(0));
        let cells = words.take(page_count.map_or(cell_count, |count| count << PAGE_BITS) * cell_words);
        if room == 0 || page_count == Some(0) {
            unsupported!(
                "the sanitizer needs more than {} bytes for it, which {} cannot spare",
                4 * words.0,
                device.name
            );
        }
        let ([x, y, z], [i, j, k]) = (grid.global.map(|size| size as u64), grid.offset.map(|first| first as u64));
        let header: [u64; HEADER_FIELDS] = [
            x,
            y,
            z,
            i,
            j,
            k,
            needs.orders_global.into(),
            findings,
            leases,
            regions,
            region_count,
            region_words,
            cells,
            keys,
            page_count.unwrap_or(0),
            objects.len() as u64,
        ];
        let header = header.into_iter().chain(objects.into_iter().flat_map(Object::fields)).collect();
        Ok(Self { header, bytes: 4 * words.take(0) as usize, outputs })
    }
}

/// All of its entry but the positions.
fn describe(tracked: &Tracked) -> Object {
    let (element_bytes, first_write) = tracked.output.map_or((0, 0), |(bytes, probe)| (bytes, probe.0.into()));
    let elements = tracked.bytes.checked_div(element_bytes).unwrap_or(0);
    // A tally has 32 bits. No element may be cut short, since a write to it would have no mark.
    let is_output = (2..u32::MAX.into()).contains(&elements) && elements * element_bytes == tracked.bytes;
    let flags = [
        (tracked.may_race, MAY_RACE),
        (tracked.is_local, IS_LOCAL),
        (is_output, IS_OUTPUT),
        (tracked.must_be_finite, MUST_BE_FINITE),
    ];
    Object {
        flags: flags.into_iter().map(|(is_set, flag)| u64::from(is_set) * flag).sum(),
        bytes: tracked.bytes,
        shift: tracked.granule.ilog2().into(),
        names: [0, 1].map(|position| tracked.objects.get(position).map_or(0, |id| id.0.into())),
        element_bytes,
        elements,
        first_write,
        pixels: tracked.pixels,
        ..Object::default()
    }
}

/// More groups than can run at once, if each has this much `__local` memory. Any others would wait for a region.
fn running_groups(device: &DeviceInfo, local_bytes: u64) -> u64 {
    // A GPU's compute unit has several times the memory that one group may use.
    let on_each_unit = match (device.kind, (8 * device.local_memory).checked_div(local_bytes)) {
        (_, None) => return 0,
        (DeviceKind::Cpu, _) => 2,
        (_, Some(count)) => count.clamp(2, 64),
    };
    on_each_unit * u64::from(device.compute_units)
}

/// How many pages to keep in `room` words, or `None` if every cell fits.
fn pages(cell_count: u64, cell_words: u64, work_items: u64, room: u64) -> Option<u64> {
    // With its key, and the padding after the keys.
    let page_words = (cell_words << PAGE_BITS) + 4;
    let wanted = (2 * work_items * page_words).max(LEAST_PAGED_WORDS);
    (cell_count.saturating_mul(cell_words) > room).then(|| (wanted.min(room) / page_words).min(u32::MAX.into()))
}
