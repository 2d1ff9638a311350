//! Our tokens, and clang's from the embedded text, must both be clang's from the user's file.

use super::{Project, on_device};
use fastrand::Rng;

#[track_caller]
fn assert_agrees(text: &str) {
    let project = Project::new(text);
    let expected = project.clang().unwrap();
    let ours = project.streams().concat();
    for (ours, expected) in ours.split(';').zip(expected.split(';')) {
        assert_eq!(ours, expected, "in:\n{text}");
    }
    assert_eq!(ours, expected);
    assert_eq!(on_device(&project.run().source.text, &[]).unwrap(), expected);
}

#[test]
fn rescanning() {
    assert_agrees(
        "#define self self + 1\n#define ping pong\n#define pong ping\nself ping pong;
        #define id(x) x\nid(self) id(id)(1) id(id(2)) id id (3) id\n(4);
        #define left(a) a * right\n#define right(a) left(a)\nleft(2)(9);
        #define OPEN (\n#define EMPTY\nid(id OPEN 5)) id EMPTY (6) id(id EMPTY (7));
        #define half id(half\nhalf);
        #define second(a, b) b\nsecond((1, 2), (3, 4)) second(,);
        id(\n#ifdef id\n8\n#else\n9\n#endif\n);
        #define twice 1\n#define twice 2\ntwice\n#undef twice\ntwice;",
    );
}

#[test]
fn strings_and_pastes() {
    assert_agrees(
        r#"#define str(x) #x
        #define xstr(x) str(x)
        #define cat(a, b) a ## b
        #define cat3(a, b, c) [a ## b ## c]
        #define N 4
        #define sharp # ## #
        str( a  +/**/b ) str("q\n" '"') str() xstr(N) xstr(-N) xstr(sharp) xstr(str(N));
        cat(N, N) cat(N,) cat(,N) cat(,) cat(<, <=) cat(1e, +) cat(., 5) cat(x y, z w) cat(L, 'a');
        cat3(1, 2, 3) cat3(, 2, 3) cat3(1,, 3) cat3(,, 3) cat3(,,) cat(ca, t)(a, b);"#,
    );
}

#[test]
fn variadics() {
    assert_agrees(
        "#define all(...) [__VA_ARGS__] #__VA_ARGS__\nall() all(1) all(1,2, (3, 4));
        #define log(f, ...) p(f, ## __VA_ARGS__)\nlog(1) log(1,) log(1, 2, 3);
        #define only(...) p(0, ## __VA_ARGS__)\nonly() only(1);
        #define named(a, rest...) a rest\nnamed(1, 2, 3) named(1);
        #define NONE\n#define opt(a, ...) a __VA_OPT__(, (a) __VA_ARGS__) a ## __VA_OPT__(x y) #__VA_OPT__(a)
        opt(1) opt(1, NONE) opt(1, 2, 3);",
    );
}

#[test]
fn lexing() {
    assert_agrees(
        "%:define a$b <: 1 :> <% %>\na$b;\n#def\\\nine SP\\  \nLIT 1\\\n2\nSPLIT;
        #if 0\ndon't /* stop\n#unknown\n#endif\n// more \\\nhidden\n/* a\n b */ # define C /* c\n d */ 3\nC;
        x /* \n */ # y; a+++++b 1.e+3f 0x1p-2 1..2 \"/* s */\" ... .. größe;
        ??=define TRI ??( ??) ??/\n ??-\nTRI;\n#\n#define F/**/(x) x\nF(1);",
    );
}

#[test]
fn positions_and_the_macro_stack() {
    assert_agrees(
        "#define HERE __LINE__ __FILE__\n#define AT(x) x __LINE__\nHERE;\n\nAT(\n1\n) __COUNTER__ __COUNTER__;
        #line 100 \"other.cl\"\nHERE;\n# 7 \"marker.cl\"\n\nHERE;
        #if __LINE__ == 9 && defined(__FILE__)\nnine;\n#endif
        #define V 1\n#pragma push_macro(\"V\")\n#undef V\nV\n#pragma pop_macro(\"V\")\nV;",
    );
}

#[test]
fn conditions() {
    let conditions = [
        "-1 < 0u",
        "-1 >> 1 == -1",
        "0xffffffffffffffff > 0",
        "0xffffffffffffffff == -1",
        "(1 ? -1 : 0u) > 0",
        "0 && 1 / 0",
        "1 || 1 % 0",
        "1 ? 2 : 1 / 0",
        "'a' == 97",
        "'\\377' < 0",
        "'\\n' + '\\x10' == 26",
        "'ab' == 0x6162",
        "010 + 0b11 + 1UL == 12",
        "true",
        "false",
        "UNKNOWN",
        "defined ONE && !defined(TWO)",
        "HAS_ONE",
        "-7 / 2 == -3 && -7 % 2 == -1",
        "(0, 1)",
        "1 << 40 > 1 << 31",
    ];
    let mut text = "#define ONE 1\n#define HAS_ONE defined(ONE)\n".to_owned();
    for (index, condition) in conditions.iter().enumerate() {
        text += &format!("#if {condition}\nyes{index};\n#else\nno{index};\n#endif\n");
    }
    assert_agrees(&(text + "#if 0\n#elifndef ONE\na\n#elifdef ONE\nb\n#elif 1 / 0\nc\n#endif\n"));
}

#[test]
fn includes() {
    let project = Project::new(
        "#include \"sub/a.h\"\n#include \"sub/a.h\"\n#include <b.h>\n#include \"./inc/../inc/b.h\"
        #define NAME(x) <x.h>\n#include NAME(next)\n#define T 1\n#include \"t.h\"\n#undef T\n#include \"t.h\"
        #if __has_include(\"t.h\") && !__has_include(<t.h>)\nfound\n#endif
        #include \"op.h\"\n#include \"op.h\"\nFIRST FLAG F(2) GONE",
    )
    .file("sub/a.h", "#ifndef __A_H__\n#define __A_H__\n#include \"near.h\"\n#endif")
    .file("sub/near.h", "near // no last newline")
    .file("inc/near.h", "far")
    .file("inc/b.h", "#pragma once\nb\n")
    .file("inc/next.h", "one\n#include_next <next.h>\n")
    .file("more/next.h", "two \\\n")
    .file("t.h", "T\n")
    .file("op.h", "_Pragma(\"once\")\n")
    .file("first.h", "#define FIRST FLAG\n")
    .flags(&["-Iinc", "-I", "more", "-include", "first.h", "-D", "FLAG", "-DF(x)=x+x", "-DGONE", "-UGONE"]);
    let expected = "near b one two 1 T found 1 1 2 + 2 GONE";
    assert_eq!(project.clang().unwrap(), expected);
    assert_eq!(project.streams(), [expected]);
    assert_eq!(on_device(&project.run().source.text, &[]).unwrap(), expected);
}

/// Random text that calls the macros `M0` to `M5`, where `Mn` takes `n / 2` arguments if `n` is odd.
fn random_text(rng: &mut Rng, parameters: &[&str], depth: u32) -> String {
    let mut text = String::new();
    for _ in 0..rng.usize(0..4) {
        let parameter = rng.choice(parameters);
        text += &match (rng.u8(0..10), parameter) {
            (0..=2, Some(parameter)) => (*parameter).to_owned(),
            (3, Some(parameter)) => format!("#{parameter}"),
            (4, Some(parameter)) => format!("WORD(M, {}) {parameter}", rng.u8(0..6)),
            (5..=7, _) if depth > 0 => {
                let name = rng.usize(0..3) * 2 + 1;
                let arguments: Vec<_> = (0..name / 2).map(|_| random_text(rng, parameters, depth - 1)).collect();
                format!("M{name}({})", arguments.join(","))
            }
            (8, _) => format!("M{}", rng.u8(0..6)),
            _ => rng.choice(["x", "1", "+", "\"s\"", "[y]"]).unwrap().to_owned(),
        };
        text += " ";
    }
    text
}

#[test]
fn generated_macros() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..4 {
        let mut text = "#define WORD(a, b) a ## b\n".to_owned();
        for _ in 0..50 {
            for name in 0..6 {
                let parameters = if name % 2 == 1 { &["a", "b"][..name / 2] } else { &[] };
                let list = if name % 2 == 1 { format!("({})", parameters.join(",")) } else { String::new() };
                text += &format!("#define M{name}{list} {}\n", random_text(&mut rng, parameters, 1));
            }
            for _ in 0..4 {
                text += &format!("{};\n", random_text(&mut rng, &[], 2));
            }
        }
        assert_agrees(&text);
    }
}

fn random_expression(rng: &mut Rng, depth: u32) -> String {
    if depth == 0 {
        return rng.choice(["0", "1", "2", "7", "3u", "0x80000000", "'a'", "NOTHING"]).unwrap().to_owned();
    }
    let [a, b, c] = [(); 3].map(|()| random_expression(rng, depth - 1));
    let operators = ["+", "-", "*", "&", "|", "^", "<", ">", "<=", ">=", "==", "!=", "&&", "||"];
    match rng.u8(0..8) {
        0 => format!("{} {a}", rng.choice(["-", "~", "!", "+"]).unwrap()),
        1 => format!("({a} ? {b} : {c})"),
        2 => format!("({a} {} 3)", rng.choice(["/", "%", "<<", ">>"]).unwrap()),
        _ => format!("{a} {} {b}", rng.choice(operators).unwrap()),
    }
}

#[test]
fn generated_conditions() {
    let mut rng = Rng::with_seed(2);
    let group = |index| format!("#if {}\nyes{index}\n#endif\n;\n", random_expression(&mut rng, 3));
    assert_agrees(&(0..500).map(group).collect::<String>());
}
