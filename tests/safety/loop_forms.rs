//! Work-arounds that slow a loop down go only in the loops that need them.

use crate::escapes::safe_code;

#[test]
fn only_a_limit_that_a_counter_may_move_away_from_is_hidden() {
    for (clauses, is_hidden) in [
        ("int i = n - 1; i <= n + 1; i++", false),
        ("int i = 0; i + 3 <= p[1]; i += 4", false),
        ("int i = n + 1; n <= i; i--", false),
        ("int i = 0; i < n; i += p[1]", false),
        ("int i = 0; i <= 9; i += n", false),
        ("int i = n; i; i >>= 1, p[0] += i < n", false),
        ("uint i = n; i <= n; i--", true),
        ("uint i = n; i < n + 1; i += -1", true),
        ("int i = n; !(i < n); i++", true),
        ("int i = n; i <= n; i += p[1]", true),
        ("int i = 0; n - i <= n; i++", true),
        ("uint i = n; p[1] && i <= n; i--", true),
        ("uint i = n; i <= n && p[1]; i--", true),
    ] {
        let code = safe_code(&format!("kernel void test(global int *p, int n) {{ for ({clauses}) p[0]++; }}"));
        assert_eq!(code.replace("#define CLK__LIMIT", "").contains("CLK__LIMIT"), is_hidden, "{clauses}");
    }
}

#[test]
fn a_fault_leads_beyond_a_loop_only_if_a_proof_may_need_its_result() {
    for (rest, leaves) in [
        ("for (; i < n; i++) p[p[i]]++; p[i]++;", true),
        ("while (i < n) p[p[i++]]++; if (n) p[i]++;", true),
        ("for (; i < n; i++) p[p[i]]++; p[0]++;", false),
        ("for (; i < n; i++) p[p[i]]++; i = 1; p[i]++;", false),
        ("for (; i < p[0]; i++) p[p[i]]++; p[i]++;", false),
        ("for (; i < n; i++) if (p[p[i]]) break; p[i]++;", false),
        ("for (int j = 0; j < n; j++) i += p[p[j]]; p[i]++;", false),
        ("for (; i < n; i++) p[p[i]]++; atomic_inc(p + i);", false),
    ] {
        let code = safe_code(&format!("kernel void test(global int *p, int n) {{ int i = 0; {rest} }}"));
        assert_eq!(code.contains("if (CLK__FAULTED) goto l0;"), leaves, "{rest}");
    }
}

#[test]
fn only_a_loop_that_may_be_endless_is_given_a_way_out() {
    for (clauses, may_be_endless) in [
        ("int i = 0; i < n; i++", false),
        ("int i = 0; i <= 8; i += 2", false),
        ("int i = n; i >= 0 && n; i--", false),
        ("uint i = 0; n > i; i++, n++", false),
        ("size_t i = n; i < get_local_size(0); i++", false),
        ("int i = 0; i < n; i--", true),
        ("int i = 0; i >= 0; i++", true),
        ("int i = 0; i < (uint)n; i++", true),
        ("int i = 0; i <= n; i++", true),
        ("int i = 0; i < n; i += 2", true),
        ("int i = 0; i < n; i += n", true),
        ("int i = 0; i < n; i++, i--", true),
        ("int i = 0; i < n || n; i++", true),
        ("int i = 0; (uchar)i < 300; i++", true),
        ("uint i = n; i >= 0; i--", true),
        ("uint i = n; i < get_local_size(0); i++", true),
        ("uchar i = 0; i < 256; i++", true),
        ("float i = 0x1p24f; (int)i < 0x1000008; i = (int)i + 1", true),
        ("int i = 0x1000000; i < 0x1000008; i = (int)(float)i + 1", true),
    ] {
        let code = safe_code(&format!("kernel void test(global int *p, int n) {{ for ({clauses}) p[0]++; }}"));
        assert_eq!(code.contains("CLK__WITH_WAY_OUT(past"), may_be_endless, "{clauses}");
    }
}
