//! The profile's totals, as tables for a terminal.

use super::{KernelTotals, Profile};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::time::Duration;

impl Profile {
    /// Two tables for each device that did any work.
    pub fn tables(&self) -> String {
        let devices = self.kernels.keys().map(|kernel| &kernel.device).chain(self.transfers.keys().map(|key| &key.0));
        let mut text = String::new();
        for device in BTreeSet::from_iter(devices) {
            let _ = writeln!(text, "cl-kernels: profile of {}", printable(device));
            text += &self.kernel_table(device);
            text += &self.transfer_table(device);
        }
        if self.untimed > 0 {
            let _ = writeln!(
                text,
                "{} of these have no time: they failed or had not ended, or their queue is from opencl3 and has no profiling",
                self.untimed
            );
        }
        text
    }

    fn kernel_table(&self, device: &str) -> String {
        let mut kernels = Vec::from_iter(self.kernels.iter().filter(|(kernel, _)| kernel.device == device));
        kernels.sort_by_key(|(_, totals)| Reverse(totals.device_time));
        let rows = kernels.into_iter().map(|(kernel, totals)| {
            let mean = totals.device_time.div_f64(totals.launches.max(1) as f64);
            [
                printable(&format!("{} ({})", kernel.name, kernel.file)),
                totals.launches.to_string(),
                time(totals.device_time),
                time(mean),
                time(totals.build_time),
                printable(&checks(totals, &kernel.file)),
            ]
        });
        aligned(["kernel", "launches", "device time", "each", "build time", "checks kept"], rows)
    }

    fn transfer_table(&self, device: &str) -> String {
        let rows = self.transfers.iter().filter(|((own, _), _)| own == device).map(|((_, kind), totals)| {
            let speed = match totals.time.is_zero() {
                true => "-".to_owned(),
                false => format!("{:.2} GB/s", totals.timed_bytes as f64 / totals.time.as_secs_f64() / 1e9),
            };
            [kind.name().to_owned(), totals.count.to_string(), totals.bytes.to_string(), time(totals.time), speed]
        });
        aligned(["transfer", "count", "bytes", "time", "speed"], rows)
    }
}

/// The lines that had guards in any launch. Those of other files than `own` have their file's name.
fn checks(totals: &KernelTotals, own: &str) -> String {
    let mut files = BTreeMap::<_, BTreeSet<u32>>::new();
    for (file, line) in totals.forms.iter().flat_map(|form| form.guarded.iter().flatten()) {
        files.entry((file != own).then_some(file)).or_default().insert(*line);
    }
    let mut parts = Vec::from_iter(files.into_iter().map(|(file, lines)| {
        let noun = if lines.len() == 1 { "line" } else { "lines" };
        let lines = Vec::from_iter(lines.iter().map(u32::to_string)).join(", ");
        file.map_or(format!("{noun} {lines}"), |file| format!("{noun} {lines} of {file}"))
    }));
    if parts.is_empty() && !totals.forms.is_empty() {
        parts.push("none needed".to_owned());
    }
    parts.extend((totals.unchecked_launches > 0).then(|| format!("{} unchecked", totals.unchecked_launches)));
    parts.join("; ")
}

fn time(length: Duration) -> String {
    format!("{length:.2?}")
}

/// A name must not steer the terminal.
fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

/// The outer columns are flush left, and the numbers between them flush right. With no rows, it is empty.
fn aligned<const N: usize>(header: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let rows = Vec::from_iter([header.map(str::to_owned)].into_iter().chain(rows));
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let line = |row: &[String; N]| {
        let cells = row.iter().zip(widths).enumerate().map(|(column, (cell, width))| match column {
            0 => format!("  {cell:<width$}"),
            _ if column == N - 1 => format!("  {cell}"),
            _ => format!("  {cell:>width$}"),
        });
        cells.collect::<String>().trim_end().to_owned() + "\n"
    };
    if rows.len() == 1 { String::new() } else { rows.iter().map(line).collect() }
}

#[cfg(test)]
mod tests {
    use super::super::*;

    #[test]
    fn totals_are_summed_and_the_dearest_kernel_comes_first() {
        let form = |name: &str, guarded: Option<&[(&str, u32)]>| {
            let kernel = Kernel { device: "GPU".into(), name: name.into(), file: "a.cl".into() };
            let guarded = guarded.map(|lines| lines.iter().map(|&(file, line)| (file.to_owned(), line)).collect());
            Arc::new(Form { kernel, guarded })
        };
        let took = |millis| Some(Interval { start: Duration::ZERO, length: Duration::from_millis(millis) });
        let mut profile = Profile::new(false);
        let queue = profile.add_queue("GPU");
        let gather = form("gather", Some(&[("a.cl", 9), ("\x1b.h", 2)]));
        for (work, interval) in [
            (Work::Build(form("add", Some(&[("a.cl", 1)]))), took(200)),
            (Work::Launch(form("add", Some(&[]))), took(1)),
            (Work::Launch(gather.clone()), took(4)),
            (Work::Tail(gather), took(1)),
            (Work::Launch(form("gather", Some(&[("a.cl", 10)]))), took(3)),
            (Work::Launch(form("gather", None)), took(1)),
            (Work::Transfer(Transfer::Upload, 4_000_000), took(2)),
            (Work::Transfer(Transfer::Upload, 500), None),
        ] {
            profile.add(queue, work, interval);
        }
        let expected = "\
cl-kernels: profile of GPU
  kernel         launches  device time    each  build time  checks kept
  gather (a.cl)         3       9.00ms  3.00ms      0.00ns  lines 9, 10; line 2 of \u{fffd}.h; 1 unchecked
  add (a.cl)            1       1.00ms  1.00ms    200.00ms  none needed
  transfer  count    bytes    time  speed
  upload        2  4000500  2.00ms  2.00 GB/s
1 of these have no time: they failed or had not ended, or their queue is from opencl3 and has no profiling
";
        assert_eq!(profile.tables(), expected);
    }
}
