//! Build options, as a driver gets them.

use crate::device::parse_version;

/// Warnings about code of ours are of no use to the user, and must not fail a build.
pub(super) fn quiet(options: &str) -> String {
    let words = options.split_whitespace().filter(|word| !word.starts_with("-Werror"));
    words.chain(["-w"]).collect::<Vec<_>>().join(" ")
}

/// The nearest options that every driver takes, if these have any that only some do.
pub(super) fn portable(options: &str) -> Option<String> {
    let words = options.split_whitespace().filter_map(|word| match word {
        "-cl-std=CL1.0" => Some("-cl-std=CL1.1"),
        "-O0" => Some("-cl-opt-disable"),
        _ if word == "-g" || word.starts_with("-O") => None,
        _ => Some(word),
    });
    let words: Vec<_> = words.collect();
    (!words.iter().copied().eq(options.split_whitespace())).then(|| words.join(" "))
}

/// Probes take registers, and with more than 64 a kernel could no longer run NVIDIA's groups of 1,024.
#[cfg(feature = "sanitize")]
pub(super) fn for_probes(options: String, kernel: &cl_kernels_description::SafeKernel, extensions: &str) -> String {
    const LIMIT: &str = "-cl-nv-maxrregcount";
    let has_probes = kernel.added.contains(&cl_kernels_description::AddedParameter::Shadow);
    let can_limit = extensions.split_whitespace().any(|extension| extension == "cl_nv_compiler_options");
    if has_probes && can_limit && !options.contains(LIMIT) { format!("{options} {LIMIT}=64") } else { options }
}

/// The major and minor version of OpenCL C that they ask for.
pub(super) fn standard(options: &str) -> Option<[u32; 2]> {
    options.split_whitespace().find_map(|word| parse_version(word.strip_prefix("-cl-std=CL")?))
}

/// From OpenCL C 2.0 on, a driver may make the last group of a launch smaller than the others.
pub(super) fn allow_uneven_groups(options: &str) -> bool {
    standard(options) >= Some([2, 0])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_options_that_drivers_differ_on_are_replaced() {
        assert_eq!(portable("-cl-std=CL1.2 -cl-mad-enable -DO=1"), None);
        assert_eq!(portable("-cl-std=CL1.0 -g -O0 -O2 -w").unwrap(), "-cl-std=CL1.1 -cl-opt-disable -w");
    }

    #[test]
    fn groups_can_be_uneven_from_version_two() {
        let allowed =
            ["CL1.1", "CL1.2", "CL2.0", "CL3.0"].map(|version| allow_uneven_groups(&format!("-w -cl-std={version}")));
        assert_eq!(allowed, [false, false, true, true]);
    }
}
