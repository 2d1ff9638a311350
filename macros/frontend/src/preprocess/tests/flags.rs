//! Build flags.

use super::{Project, assert_has};
use crate::check_flags;

#[test]
fn the_driver_gets_only_its_own_options() {
    let flags = Project::new("").run().flags;
    assert_eq!((flags.version, &*flags.build_options), (120, "-cl-std=CL1.2"));
    let project = Project::new("__OPENCL_C_VERSION__ A B").flags(&[
        "-cl-mad-enable",
        "-D A=unsigned int",
        "-DB=",
        "-Ia b",
        "-cl-std=CL2.0",
        "-cl-nv-maxrregcount=32",
        "-O2",
    ]);
    assert_eq!(project.run().flags.build_options, "-cl-std=CL2.0 -cl-mad-enable -cl-nv-maxrregcount=32 -O2");
    assert_eq!(project.streams(), ["200 unsigned int"]);
}

#[test]
fn a_bad_flag_is_named() {
    for (flag, expected) in [
        ("-cl-fast-relaxed-maths", "did you mean `-cl-fast-relaxed-math`?"),
        ("-cl-unsafe-math-opts", "did you mean `-cl-unsafe-math-optimizations`?"),
        ("-cl-fast-relax", "did you mean `-cl-fast-relaxed-math`?"),
        ("-cl-denorms", "did you mean `-cl-denorms-are-zero`?"),
        ("-cl-std=CL9", "unknown OpenCL C version"),
        ("-fplugin=x", "unknown flag"),
        ("-cl-nv-x\t-DA", "unknown flag"),
        ("-cl-mad-enable -w", "several flags"),
        ("-DA=1 -DB=2", "several flags"),
        ("-DA=1\nint x;", "line break"),
        ("-DA=\\", "backslash"),
        ("-DA=/*", "comment"),
        ("-D1A", "not a macro name"),
        ("-includea\"b", "cannot be the name"),
        ("-I", "needs a value"),
    ] {
        let (index, why) = check_flags(&["-w".to_owned(), flag.to_owned()]).unwrap_err();
        assert_eq!(index, 1);
        assert_has(&why, expected);
        assert_has(&Project::new("").flags(&[flag]).problems(), expected);
    }
}
