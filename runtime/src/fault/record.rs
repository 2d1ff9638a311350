//! The record that a checked kernel fills in, and its wording.

use crate::driver::lock;
use crate::private::Checked;
use crate::private::description::rows;
use std::sync::Mutex;

/// Every checked kernel that has been built. A record names its launch by an index into this.
static KERNELS: Mutex<Vec<(&str, &Checked)>> = Mutex::new(Vec::new());

/// The number that stands for a kernel in fault records.
pub(crate) fn launch_name(kernel: &'static str, checked: &'static Checked) -> u32 {
    let mut kernels = lock(&KERNELS);
    let known = kernels.iter().position(|&(name, source)| name == kernel && std::ptr::eq(source, checked));
    let index = known.unwrap_or_else(|| {
        kernels.push((kernel, checked));
        kernels.len() - 1
    });
    index as u32
}

#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Record {
    kind: u32,
    launch: u32,
    site: u32,
    object: u32,
    /// The byte offset, the bytes accessed and the alignment needed; or a pixel's coordinates.
    at: [i64; 3],
    /// The object's bytes; or the image's size, 0 in unused dimensions.
    extent: [u64; 3],
    work_item: [u64; 3],
}

// SAFETY: the fields are integers, with no padding between them.
unsafe impl bytemuck::Zeroable for Record {}
// SAFETY: as for `Zeroable`.
unsafe impl bytemuck::Pod for Record {}

const MISALIGNED: u32 = 2;
const OUTSIDE_IMAGE: u32 = 3;

impl Record {
    pub fn is_empty(&self) -> bool {
        self.kind == 0
    }

    pub fn describe(&self) -> String {
        match lock(&KERNELS).get(self.launch as usize) {
            Some((kernel, checked)) => self.describe_in(kernel, checked),
            None => "a kernel overwrote the fault record; look for an unchecked launch".to_owned(),
        }
    }

    fn describe_in(&self, kernel: &str, checked: &Checked) -> String {
        let (access, place) = rows(checked.sites).nth(self.site as usize).unwrap_or(("r", "unknown place"));
        let (element, name) = rows(checked.objects).nth(self.object as usize).unwrap_or(("1", "?"));
        let verb = if access == "w" { "wrote" } else { "read" };
        let [offset, _, alignment] = self.at;
        let what = match self.kind {
            OUTSIDE_IMAGE => self.outside_image(name),
            _ if self.object == 0 => "through a null pointer".to_owned(),
            MISALIGNED => format!("`{name}` at byte {offset}, but that access must be aligned to {alignment} bytes"),
            _ => self.out_of_bounds(name, element.parse().unwrap_or(1).max(1)),
        };
        let used = self.work_item.iter().rposition(|&id| id != 0).unwrap_or(0);
        let work_item = coordinates(&self.work_item[..=used]);
        format!("kernel `{kernel}` {verb} {what} ({place}, work-item {work_item})")
    }

    fn out_of_bounds(&self, name: &str, element: i128) -> String {
        let [offset, len, _] = self.at.map(i128::from);
        let count = i128::from(self.extent[0]) / element;
        let first = offset.div_euclid(element);
        let end = (offset + len - 1).div_euclid(element) + 1;
        // A wide access can start inside the object and end outside it.
        let index = if end > first + 1 { format!("{first}..{end}") } else { first.to_string() };
        let plural = if count == 1 { "" } else { "s" };
        format!("`{name}[{index}]`, but `{name}` has {count} element{plural}")
    }

    fn outside_image(&self, name: &str) -> String {
        let used = self.extent.iter().rposition(|&size| size != 0).unwrap_or(0);
        let size: Vec<_> = self.extent[..=used].iter().map(u64::to_string).collect();
        let pixel = coordinates(&self.at[..=used]);
        format!("pixel {pixel} of `{name}`, but `{name}` has {} pixels", size.join(" x "))
    }
}

fn coordinates(values: &[impl ToString]) -> String {
    let values: Vec<_> = values.iter().map(ToString::to_string).collect();
    match values.as_slice() {
        [only] => only.clone(),
        _ => format!("({})", values.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_fault_reads_as_a_sentence() {
        let checked = Checked { source: "", sites: "w my dir/a.cl:5:5\nr a.cl:6:1\n", objects: "1 null\n4 y\n" };
        let say = |kind, site, object, at, extent, work_item| {
            Record { kind, launch: 0, site, object, at, extent, work_item }.describe_in("k", &checked)
        };
        assert_eq!(
            say(1, 0, 1, [4096, 4, 4], [4096, 0, 0], [1024, 0, 0]),
            "kernel `k` wrote `y[1024]`, but `y` has 1024 elements (my dir/a.cl:5:5, work-item 1024)"
        );
        assert_eq!(
            say(1, 1, 1, [-4, 4, 4], [4, 0, 0], [0, 2, 0]),
            "kernel `k` read `y[-1]`, but `y` has 1 element (a.cl:6:1, work-item (0, 2))"
        );
        assert_eq!(
            say(1, 1, 1, [8, 16, 4], [16, 0, 0], [0; 3]),
            "kernel `k` read `y[2..6]`, but `y` has 4 elements (a.cl:6:1, work-item 0)"
        );
        assert_eq!(
            say(2, 1, 1, [2, 4, 4], [16, 0, 0], [0; 3]),
            "kernel `k` read `y` at byte 2, but that access must be aligned to 4 bytes (a.cl:6:1, work-item 0)"
        );
        assert_eq!(
            say(1, 1, 0, [0, 4, 4], [0; 3], [0; 3]),
            "kernel `k` read through a null pointer (a.cl:6:1, work-item 0)"
        );
        assert_eq!(
            say(3, 1, 1, [8, -1, 0], [8, 4, 0], [1, 2, 3]),
            "kernel `k` read pixel (8, -1) of `y`, but `y` has 8 x 4 pixels (a.cl:6:1, work-item (1, 2, 3))"
        );
    }
}
