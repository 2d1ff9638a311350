//! Pointers in structs, in arrays that helpers take, and behind other pointers.

use crate::escapes::{Case, ITEMS, N, each};
use crate::harness::Form;
use cl_kernels_frontend::model::ParameterKind;

#[test]
fn a_stored_pointer_keeps_its_object() {
    let cases = [
        (
            "typedef struct { global const int *from; global int *to; int *extra; } Cursor;
             void put(Cursor *cursor, int at) { cursor->to += at; *cursor->to = *cursor->from + cursor->extra[1]; }
             Cursor start(global const int *from, global int *to) { Cursor made = { from, to }; return made; }",
            "int extra[2] = {0, item}; Cursor cursor = start(input + 1, output);
             cursor.extra = extra; put(&cursor, item);",
        ),
        (
            "constant int fixed[1] = {1};
             void move(global int **pointer, int by) { *pointer += by; }
             void put(global int **to, local int **from, constant int **more) { *to[1] = *from[0] + **more; }",
            "local int tile[16]; tile[item % 16] = item + 4; local int *from[1] = {tile + item % 16};
             constant int *more = fixed; move(&output, item); global int *to[2] = {0, output}; put(to, from, &more);",
        ),
    ];
    for (helpers, body) in cases {
        let case = Case::new(helpers, body);
        assert!(matches!(case.0.program.kernels[0].parameters[0].kind, ParameterKind::Buffer { written: false, .. }));
        assert_eq!(case.outcome(Form::Safe, ITEMS, N).ok(), each(ITEMS, |item| item + 5), "{body}");
        let fault = case.outcome(Form::Safe, ITEMS - 1, N).unwrap_err();
        assert!(fault.contains("wrote `output[95]`, but `output` has 95 elements"), "{fault}");
    }
}

#[test]
fn a_stored_pointer_cannot_be_forged_or_outlive_its_object() {
    let case = Case::new(
        "typedef union { global int *to; global const int *from; int *own; ulong bits; } Pun;
         void keep(Pun *pun) { int own = 1; pun->own = &own; }",
        "Pun pun; pun.to = output;
         if (n == 1) pun.from = input;
         if (n == 2) pun.bits = (ulong)output ^ 0xabcUL << 52;
         if (n == 3) { keep(&pun); *pun.own = 2; return; }
         if (n == 4) pun.bits += 4096;
         pun.to[item] = 7;",
    );
    assert_eq!(case.outcome(Form::Checked, ITEMS, 0).ok(), each(ITEMS, |_| 7));
    for n in 1..=4 {
        let fault = case.outcome(Form::Checked, ITEMS, n).unwrap_err();
        assert!(fault.contains(if n < 4 { "wrote through a null pointer" } else { "wrote `output[1" }), "{n}: {fault}");
    }
}

#[test]
fn a_loaded_pointer_that_changes_its_object_in_a_loop_is_tested_against_the_new_one() {
    for (statement, access) in [("row[at] = 1;", "wrote `small[4]`"), ("sum += row[input[at] - 4];", "read `small[4]`")]
    {
        let case = Case::new(
            "typedef struct { local int *first, *second; } Rows;",
            &format!(
                "local int large[64], small[4]; Rows rows = {{large, small}};
                 local int *row = rows.first, *next = rows.second; int sum = 1;
                 if (item == 0) for (int at = 0; at < n; at++) {{ row = next; {statement} }}
                 output[item] = sum;"
            ),
        );
        for form in [Form::Safe, Form::Checked] {
            assert_eq!(case.outcome(form, ITEMS, 4).ok(), each(ITEMS, |_| 1));
            let fault = case.outcome(form, ITEMS, 5).unwrap_err();
            assert!(fault.contains(access), "{fault}");
        }
    }
}
