//! What the safe `launch` costs against `launch_unchecked`, on eight ordinary kernels.

mod cases;

use crate::Result;
use crate::measure::{duration, medians, ratio, row, table, verify};
use crate::rig::{CACHE_VARIABLE, Rig};
use cl_kernels::Buffer;
use cl_kernels::bytemuck::Pod;

#[derive(Clone, Copy, Debug)]
enum Way {
    Unchecked,
    Safe,
    /// The safe launch of a twin that no proof covers.
    Unprovable,
}

const WAYS: [Way; 3] = [Way::Unchecked, Way::Safe, Way::Unprovable];

struct Outcome {
    /// The seconds that each way takes.
    times: [f64; 3],
    /// Whether the safe launch ran without device checks, if the cache shows it.
    is_proved: Option<bool>,
}

pub fn run(rig: &Rig) -> Result {
    table("Cost of bounds checks", &["Workload", "`launch_unchecked`", "`launch`", "Made safe by", "If never proved"]);
    let mut logarithms = [0.0; 2];
    for case in cases::ALL {
        let (name, Outcome { times, is_proved }) = case(rig)?;
        let [unchecked, safe, unprovable] = times;
        let by = is_proved.map_or("not known", |is_proved| if is_proved { "host proof" } else { "device checks" });
        row(&name, [duration(unchecked), ratio(safe, unchecked), by.to_owned(), ratio(unprovable, unchecked)]);
        logarithms[0] += (safe / unchecked).ln();
        logarithms[1] += (unprovable / unchecked).ln();
    }
    let [safe, unprovable] = logarithms.map(|sum| ratio((sum / cases::ALL.len() as f64).exp(), 1.0));
    row("Geometric mean", [String::new(), safe, String::new(), unprovable]);
    Ok(())
}

/// Checks what each way writes into a zeroed output of `len` elements, then times them.
fn compare<T: Pod>(
    rig: &Rig,
    kernel: &str,
    len: usize,
    launch: impl Fn(Way, &mut Buffer<T>) -> cl_kernels::Result<()>,
    is_right: impl Fn(&[T]) -> bool,
) -> Result<Outcome> {
    let mut output = Buffer::zeroed(&rig.queue, len)?;
    let mut built = Vec::new();
    for way in WAYS {
        output.fill(T::zeroed())?;
        launch(way, &mut output)?;
        verify((kernel, way), is_right(&output.to_vec()?))?;
        built.push(checked_programs(kernel)?);
    }
    let [_, safe, unprovable] = built[..] else { unreachable!("there are three ways") };
    if unprovable.is_some() && unprovable == safe {
        return Err(format!("the unprovable twin of `{kernel}` ran without device checks").into());
    }
    let times = medians(WAYS, |way, count| {
        (0..count).try_for_each(|_| launch(way, &mut output))?;
        Ok(rig.queue.finish()?)
    })?;
    Ok(Outcome { times, is_proved: safe.map(|count| count == 0) })
}

/// How many programs with device checks have been built for `kernel`. No API tells which form a launch took,
/// but a build leaves its source in this run's own cache. On PoCL only some do, and then this is `None`.
fn checked_programs(kernel: &str) -> Result<Option<usize>> {
    let mut count = None;
    for entry in std::fs::read_dir(std::env::var(CACHE_VARIABLE)?)? {
        let bytes = std::fs::read(entry?.path())?;
        let text = String::from_utf8_lossy(&bytes);
        if text.contains("CLK__CAN_FAULT") && text.contains(kernel) {
            *count.get_or_insert(0) += usize::from(text.contains("#define CLK__CAN_FAULT 1"));
        }
    }
    Ok(count)
}
