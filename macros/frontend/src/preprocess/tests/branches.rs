//! Conditions on a driver's macros and on run-time constants.

use super::{Project, assert_has, on_device, spell};

/// Checks that the selector names the stream whose tokens the device gets from the embedded text.
#[track_caller]
fn assert_selects(project: &Project, devices: &[&[&str]]) {
    let result = project.run();
    for macros in devices {
        let kernel = on_device(result.selector.as_ref().unwrap(), macros).unwrap();
        let number = kernel.split(' ').find_map(|word| word.strip_prefix("branch_")).unwrap();
        let stream = &result.streams[number.parse::<usize>().unwrap()];
        assert_eq!(on_device(&result.source.text, macros).unwrap(), spell(&stream.tokens), "{macros:?}");
    }
}

#[test]
fn the_first_stream_has_khronos_extensions_and_no_vendor() {
    let project =
        Project::new("#if defined(cl_amd_fp64) || __NV_CL_C_VERSION\namd\n#elif cl_khr_fp64\nkhr\n#else\nnone\n#endif");
    assert_eq!(project.streams(), ["khr", "amd", "none"]);
    assert_selects(&project, &[&[], &["-Dcl_khr_fp64"], &["-Dcl_amd_fp64"], &["-D__NV_CL_C_VERSION=120"]]);
}

#[test]
fn a_driver_may_define_a_keyword_or_a_built_in() {
    assert_eq!(Project::new("#ifdef mad\nmacro\n#endif").streams(), ["", "macro"]);
    let project = Project::new("#ifdef inline\nmacro\n#endif");
    assert_selects(&project, &[&[], &["-Dinline="]]);
}

#[test]
fn outcomes_stay_consistent() {
    let repeated = "#ifdef cl_khr_fp64\na\n#endif\n#if !defined cl_khr_fp64\nb\n#endif\n".repeat(2);
    let result = Project::new(&repeated).run();
    let conditions: Vec<_> = result.streams.iter().map(|stream| &stream.condition).collect();
    assert_eq!(conditions, ["defined(cl_khr_fp64)", "!defined(cl_khr_fp64)"]);

    let versions = Project::new(
        "#if __OPENCL_VERSION__ >= CL_VERSION_2_0\ntwo\n#endif\n#if 300 <= __OPENCL_VERSION__\nthree\n#endif
        #if !defined(__OPENCL_VERSION__) || __OPENCL_VERSION__ < 110\nnever\n#endif",
    );
    assert_eq!(versions.streams(), ["", "two", "two three"]);
    assert_selects(&versions, &[&[], &["-D__OPENCL_VERSION__=210"], &["-D__OPENCL_VERSION__=310"]]);
}

#[test]
fn what_cannot_matter_makes_no_branch() {
    for text in [
        "#if 0 && cl_amd_fp64\nb\n#endif\na",
        "#if defined(__APPLE__) || 1\na\n#endif",
        "#ifdef __APPLE__\n#define UNUSED 1\n#endif\na",
        "#undef cl_amd_fp64\n#define cl_amd_fp64 1\n#if cl_amd_fp64\na\n#endif",
        "#ifndef __MY_H__\n#define __MY_H__\na\n#endif",
        "#ifdef __cplusplus\nb\n#endif\na",
    ] {
        let result = Project::new(text).run();
        assert!(result.streams.len() == 1 && result.selector.is_none(), "{text}");
        assert_eq!(&*result.streams[0].tokens.last().unwrap().text, "a");
    }
}

#[test]
fn pragmas_reach_the_driver() {
    let group = "#ifdef cl_amd_fp64\n#pragma OPENCL EXTENSION cl_amd_fp64 : enable\n#elif ON && defined cl_khr_fp64
        #pragma OPENCL EXTENSION cl_khr_fp64:enable\n#endif";
    assert_eq!(
        Project::new(group).flags(&["-DON", "-Denable=no"]).streams(),
        ["#if defined(cl_amd_fp64)\n#pragma OPENCL EXTENSION cl_amd_fp64 : enable\n#elif defined(cl_khr_fp64)\n\
          #pragma OPENCL EXTENSION cl_khr_fp64:enable\n#endif"]
    );
    let expanded = "#define N 4\n#define DO(x) _Pragma(#x)\n#pragma unroll N\nDO(pack(push, N))\n#undef N\n#undef M_PI";
    assert_eq!(Project::new(expanded).streams(), ["#pragma unroll 4 #pragma pack(push, 4) #undef M_PI"]);
    assert_eq!(Project::new("#ifdef __APPLE__\n#pragma pack(1)\n#endif").streams(), ["", "#pragma pack(1)"]);
}

#[test]
fn an_error_stays_in_its_stream() {
    let result = Project::new("#ifndef cl_khr_fp64\n#error no doubles\n#endif\na").run();
    assert!(result.streams[0].problems.is_empty());
    assert_eq!(result.streams[1].problems[0].message, "#error no doubles");
}

#[test]
fn each_device_gets_its_own_includes() {
    let project = Project::new(
        "#ifdef __AMD__\n#define H \"amd.h\"\n#include \"once.h\"\n#else\n#define H \"any.h\"\n#endif\n#include H
        #include \"once.h\"\n#if __has_include(H) && __has_builtin(__builtin_expect) && __WIDTH__ / 2 > 3\nwide\n#endif",
    )
    .file("amd.h", "amd")
    .file("any.h", "any")
    .file("once.h", "#pragma once\nonce");
    assert_eq!(project.streams(), ["any once", "once amd", "any once wide", "once amd wide"]);
    assert_selects(&project, &[&[], &["-D__AMD__"], &["-D__WIDTH__=8"], &["-D__AMD__", "-D__WIDTH__=8"]]);
}

#[test]
fn outcomes_past_the_limit_select_no_stream() {
    let text: String = (0..8).map(|n| format!("#ifdef __V{n}\nv{n}\n#endif\n")).collect();
    let project = Project::new(text);
    let result = project.run();
    assert!(result.unexplored.is_some());
    assert_selects(&project, &[&["-D__V7"], &["-D__V2", "-D__V6"]]);
    let many = ["-D__V1", "-D__V3", "-D__V5", "-D__V7"];
    assert_has(&on_device(&result.selector.unwrap(), &many).unwrap(), &format!("branch_{} ", result.streams.len()));
}

#[test]
fn constants_stay_names_and_fork() {
    let project = Project::new("#ifndef R\n#define R 9\n#endif\n#if R == 1\none\n#endif\n#if R > 2\nbig\n#endif")
        .constant("UNUSED", 0)
        .constant("R", 4);
    assert_eq!(project.streams(), ["big", "one", ""]);
    let result = project.run();
    let constants: Vec<_> = result.streams.iter().map(|stream| stream.constant.map(|(index, _)| index)).collect();
    assert_eq!((constants, result.constants_used), (vec![None, Some(1), Some(1)], vec![1]));
    assert_selects(&project, &[&["-DR=1"], &["-DR=-3"], &["-DR=7"]]);
    assert_eq!(Project::new("#define W (2 * R)\nW").constant("R", 4).streams(), ["( 2 * R )"]);
}

#[test]
fn a_constant_cannot_be_pasted_or_defined() {
    let problems = |text: &str| Project::new(text).constant("R", 4).problems();
    let paste = "#define CAT(a, b) a ## b\n#define VEC(n) CAT(float, n)\n";
    assert_has(&problems(&format!("{paste}VEC(R)")), "main.cl:3:1: run-time constant `R` is pasted");
    assert_eq!(problems(&format!("{paste}CAT(x, R)")), "");
    assert_has(&problems("#define R 3"), "between `#ifndef R` and `#endif`");
    assert_has(&Project::new("").constant("R", 4).flags(&["-DR=1"]).problems(), "remove either the flag");
}

#[test]
fn each_use_of_a_bool_forks() {
    for (text, expected) in [
        ("#if B\non\n#endif", ["", "on"]),
        ("#ifndef B\n#define B 0\n#endif\nB", ["0", "1"]),
        ("#define C(a, b) a ## b\n#define X(b) C(v, b)\nX(B)", ["vB", "v1"]),
        ("#if defined(B) + 1 == 2\non\n#endif", ["", "on"]),
    ] {
        let project = Project::new(text).bools(&["B"]);
        assert_eq!(project.streams(), expected);
        assert_eq!(project.run().streams[1].constant.map(|(index, _)| index), Some(0));
        assert_selects(&project, &[&[], &["-DB=1"]]);
    }
    assert_eq!(Project::new("#ifdef B\n#pragma unroll\n#endif").bools(&["B"]).streams(), ["", "#pragma unroll"]);
    assert_has(&Project::new("").bools(&["B"]).flags(&["-DB"]).problems(), "remove either the flag");
}

#[test]
fn eight_bools_are_explored_and_more_are_narrowed() {
    let names = ["A", "B", "C", "D", "E", "F", "G", "H", "I"];
    let text = "kernel void all() { A B C D E F G H I }\nkernel void last() { I }";
    let result = Project::new(text).bools(&names[..8]).run();
    assert!(result.unexplored.is_none() && result.streams.len() == 256);

    let result = Project::new(text).bools(&names).run();
    assert_eq!(result.streams.iter().filter(|stream| stream.is_selected).count(), 2);
    assert_eq!(result.unexplored.unwrap().covered, ["last".into()]);
}

#[test]
fn a_test_of_whether_a_number_is_defined_warns() {
    let warns = |text: &str| Project::new(format!("{text}\n#endif")).constant("R", 0).problems().contains("even when");
    assert!(["#ifdef R", "#ifndef R\nx", "#if !defined R", "#if 0\n#elif defined(R)"].into_iter().all(warns));
    let harmless = ["#if R", "#ifndef R\n#error", "#ifdef R\n#define S R", "#if defined(R) && R > 1", "#ifdef S"];
    assert!(!harmless.into_iter().any(warns));
}

#[test]
fn guessed_tokens_are_unchecked() {
    let unchecked = |text: &str| {
        let macros = "#define S(x) #x\n#define XS(x) S(x)\n#define C(a, b) a ## b\n#define XC(a, b) C(a, b)\n";
        Project::new(format!("{macros}{text}")).constant("R", 4).run().streams[0].unchecked.is_some()
    };
    assert!(unchecked("XS(R)") && unchecked("XS(__OPENCL_VERSION__)") && unchecked("XC(v, __OPENCL_VERSION__)"));
    assert!(!unchecked("S(R) _Pragma(XS(unroll R)) C(v, __OPENCL_VERSION__) XC(a, b)"));
}

#[test]
fn defines_are_those_that_never_vary() {
    let result = Project::new(
        "#define B (A + 1)\n#define GONE 1\n#undef GONE\n#define EMPTY\n#define F(x) x\n#define W R\n#define L __LINE__
        #define BAD F(\n#ifdef __AMD__\n#define WAVE 64\n#else\n#define WAVE 32\n#endif\n#define TOP INT_MAX",
    )
    .flags(&["-DA=2"])
    .constant("R", 1)
    .run();
    let defines = result
        .defines
        .iter()
        .map(|(name, span, value)| format!("{name} {} {}", spell(value), result.sources.is_command_line(*span)));
    assert_eq!(defines.collect::<Vec<_>>(), ["A 2 true", "B ( 2 + 1 ) false", "TOP 2147483647 false"]);
}
