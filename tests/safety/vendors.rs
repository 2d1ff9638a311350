//! Code for other vendors' compilers: attributes, hints, overloads and clang's type macros.

use crate::escapes::{Case, ITEMS, N, each, safe_code};

/// `body` must write `element(item)` for every work-item, and so fault on a buffer that is one too short.
#[track_caller]
fn assert_checked(helpers: &str, body: &str, element: impl Fn(i32) -> i32) {
    let case = Case::new(helpers, body);
    assert_eq!(case.0.program.kernels[0].unsafe_because, None, "{helpers} {body}");
    assert_eq!(case.output(ITEMS), each(ITEMS, element), "{helpers} {body}");
    assert_eq!(case.output(ITEMS - 1), None, "{helpers} {body}");
}

#[test]
fn a_vendors_attribute_leaves_the_launch_safe() {
    let on_adreno = "#ifdef cl_qcom_reqd_sub_group_size\n__attribute__((qcom_reqd_sub_group_size(\"half\")))\n#endif";
    for attribute in [on_adreno, "__attribute__((qcom_wave_pair_mode(1), arm_thread_limit_hint(64)))"] {
        assert_checked(attribute, "output[item] = item;", |item| item);
    }
}

#[test]
fn tuning_reaches_the_driver_and_promises_do_not() {
    let code = safe_code(
        "__attribute__((pure, nonnull)) int first(global int *from __attribute__((align_value(64)))) { return *from; }
         __attribute__((qcom_reqd_sub_group_size(\"full\"), amdgpu_num_vgpr(32), amdgpu_max_num_work_groups(1)))
         kernel void test(global int *out) { __builtin_assume(*out > 0); out[first(out)] = 1; }",
    );
    for kept in ["qcom_reqd_sub_group_size(\"full\")", "amdgpu_num_vgpr("] {
        assert!(code.contains(kept), "{kept}");
    }
    for dropped in ["((pure", "nonnull", "align_value", "amdgpu_max_num_work_groups", "__builtin_assume"] {
        assert!(!code.contains(dropped), "{dropped}");
    }
}

#[test]
fn a_false_hint_removes_no_check() {
    let bodies = [
        "#if __has_builtin(__builtin_assume)\n__builtin_assume(item < n);\n#endif\noutput[item] = item;",
        "__builtin_assume(item++ < n); output[item] = item;",
        "if (item >= n) __builtin_unreachable(); output[item] = item;",
        "global int *at = __builtin_assume_aligned(output + item, 4096); *at = item;",
        "output[__builtin_expect_with_probability(item, 0, 1.0)] = __builtin_unpredictable(item);",
        "int at = item - 1; __builtin_prefetch(input + 1000000 * at++); output[at] = item;",
    ];
    for body in bodies {
        assert_checked("", body, |item| item);
    }
}

#[test]
fn a_helper_that_is_wrongly_called_const_still_writes() {
    let helper = "__attribute__((const, noreturn)) void mark(global int *to, int at) { to[at] = 7; }";
    assert_checked(helper, "mark(output, item);", |_| 7);
}

#[test]
fn clangs_type_macros_are_predefined() {
    let types =
        "typedef __SIZE_TYPE__ size_t; typedef __PTRDIFF_TYPE__ distance; typedef unsigned __INT16_TYPE__ word;";
    let body = "size_t at = item; output[at] = (word)-1 + ((distance)-1 < 0) + (sizeof at == sizeof output);";
    assert_checked(types, body, |_| 65537);
}

#[test]
fn overloads_resolve_through_conversions() {
    let cases = [
        (["long a, long *b", "long a, int *b"], "n, &item"),
        (["long a", "int a"], "(short)n"),
        (["int a", "double a"], "1.0f"),
        (["float4 a", "long a"], "1.0f"),
        (["global void *a", "global const int *a"], "output"),
        (["global int *a", "global const void *a"], "input"),
        (["bool a", "global void *a"], "output"),
        (["int a, float *b", "float a, int *b"], "n, &item"),
    ];
    for ([worse, better], arguments) in cases {
        let overloads = format!(
            "__attribute__((overloadable)) int pick({worse}) {{ return 1; }}
             __attribute__((overloadable)) int pick({better}) {{ return 2; }}"
        );
        assert_checked(&overloads, &format!("output[item] = pick({arguments});"), |_| 2);
    }
}

#[test]
fn a_built_in_is_called_where_no_overload_of_the_users_fits() {
    let overload = "typedef struct { int key; } Entry;
                    __attribute__((overloadable)) int min(Entry entry, long limit) { return entry.key; }";
    let body = "Entry entry = {3}; output[item] = min(item, n) + min(entry, n);";
    assert_checked(overload, body, |item| item.min(N) + 3);
}

#[test]
fn overloads_that_fit_equally_are_not_guessed() {
    let overloads = "__attribute__((overloadable)) int pick(long a) { return 1; }
                     __attribute__((overloadable)) int pick(float a) { return 2; }";
    let reason = Case::new(overloads, "output[0] = pick(n);").0.program.kernels.remove(0).unsafe_because;
    assert!(reason.unwrap().what.contains("no overload is clearly the best"));
}

#[test]
fn a_counter_may_run_on_through_a_nest_of_loops() {
    // Intel's vectoriser crashes on this form. Six groups each write every fourth element.
    let body = "int at = get_group_id(0), m = input[0];
        for (int row = 0; row < n; row++) {
            output[at] = 1;
            if (item & 1) break;
            for (int i = 0; i < min(n, m); i++) at++;
        }";
    let (case, len) = (Case::new("", body), 6 + 4 * (N - 1));
    assert_eq!(case.output(len), Some(vec![1; len as usize]));
    assert_eq!(case.output(len - 1), None);
}
