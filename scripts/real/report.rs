//! A Markdown table of ratios, printed as they are measured.

use crate::Result;
use cl_kernels::Device;
use std::fmt::Display;
use std::time::Duration;

#[derive(Default)]
pub struct Table {
    ratios: Vec<(f64, String)>,
    failures: usize,
}

impl Table {
    pub fn start(device: &Device, columns: &[&str]) -> Self {
        println!("{} ({})\n", device.name(), device.platform());
        println!("| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
        Self::default()
    }

    /// `ratio` counts in the summary.
    pub fn row(&mut self, name: &str, ratio: Option<f64>, cells: &[String]) {
        println!("| `{name}` | {} |", cells.join(" | "));
        self.ratios.extend(ratio.map(|ratio| (ratio, name.to_owned())));
    }

    pub fn fail(&mut self, name: &str, error: impl Display) {
        let error = error.to_string();
        println!("| `{name}` | FAILED: {} |", error.lines().next().unwrap_or_default());
        error.lines().skip(1).for_each(|line| eprintln!("{line}"));
        self.failures += 1;
    }

    pub fn finish(self) -> Result {
        if let Some((maximum, name)) = self.ratios.iter().max_by(|a, b| a.0.total_cmp(&b.0)) {
            let (ratios, count) = (self.ratios.iter().map(|(ratio, _)| *ratio), self.ratios.len());
            let geometric = ratio((ratios.clone().map(f64::ln).sum::<f64>() / count as f64).exp());
            let (arithmetic, maximum) = (ratio(ratios.sum::<f64>() / count as f64), ratio(*maximum));
            println!(
                "\nOf {count}: geometric mean {geometric}, arithmetic mean {arithmetic}, maximum {maximum} (`{name}`)."
            );
        }
        if self.failures == 0 { Ok(()) } else { Err(format!("{} failed", self.failures).into()) }
    }
}

pub fn ratio(ratio: f64) -> String {
    format!("{ratio:.2}x")
}

pub fn duration(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds @ 1.0.. => format!("{seconds:.2} s"),
        seconds @ 1e-3.. => format!("{:.2} ms", seconds * 1e3),
        seconds => format!("{:.1} µs", seconds * 1e6),
    }
}
