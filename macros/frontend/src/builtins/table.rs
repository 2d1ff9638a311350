//! The built-in functions, as data.
//!
//! A signature is its result and then its parameters. It stands for one overload for each element
//! type and width of its row, and these words vary with them:
//!
//! | Word | Type |
//! |---|---|
//! | `T`, `S` | the element type at that width, and as a scalar |
//! | `I`, `U` | the signed and unsigned integers of `T`'s size |
//! | `B` | a comparison's result: `int` for a scalar, else `I` |
//! | `W` | the integer twice as wide as `T` |
//! | `A` | the atomic type that holds `S` |
//! | `intn`, … | that element type at the row's width |
//! | `S*g`, … | a pointer into `g`lobal, `l`ocal, `p`rivate or `c`onstant memory; `k` if it is only read |
//! | `?` | anything |

use super::{Effect, Family, Query, Transfer};
use crate::model::Scalar::{self, *};
use rustc_hash::FxHashMap;

pub(super) const ROUNDINGS: [&str; 4] = ["_rte", "_rtz", "_rtp", "_rtn"];

const ALL: &[Scalar] = &Scalar::ALL;
const FLOATS: &[Scalar] = &[Half, Float, Double];
const INTEGERS: &[Scalar] = &[Char, Uchar, Short, Ushort, Int, Uint, Long, Ulong];
const WORDS: &[Scalar] = &[Int, Uint, Long, Ulong];
const GROUP_VALUES: &[Scalar] = &[Int, Uint, Long, Ulong, Half, Float, Double];
const ANY_WIDTH: &[u8] = &[1, 2, 3, 4, 8, 16];
const VECTORS: &[u8] = &[2, 3, 4, 8, 16];
const SCALAR: &[u8] = &[1];

/// Names, signatures separated by `|`, element types and widths.
type Row = (&'static str, &'static str, &'static [Scalar], &'static [u8]);

const PURE: &[Row] = &[
    (
        "acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos cosh cospi erfc erf exp \
         exp2 exp10 expm1 fabs floor lgamma log log2 log10 log1p logb rint round rsqrt sin sinh sinpi \
         sqrt tan tanh tanpi tgamma trunc degrees radians sign",
        "T T",
        FLOATS,
        ANY_WIDTH,
    ),
    ("atan2 atan2pi copysign fdim fmod hypot maxmag minmag nextafter pow powr remainder", "T T T", FLOATS, ANY_WIDTH),
    ("fmax fmin", "T T T|T T S", FLOATS, ANY_WIDTH),
    ("fma mad", "T T T T", FLOATS, ANY_WIDTH),
    ("ilogb", "intn T", FLOATS, ANY_WIDTH),
    ("ldexp", "T T intn|T T int", FLOATS, ANY_WIDTH),
    ("pown rootn", "T T intn", FLOATS, ANY_WIDTH),
    ("nan", "T U", &[Float, Double], ANY_WIDTH),
    ("nan", "T U", &[Half], ANY_WIDTH),
    (
        "half_cos half_exp half_exp2 half_exp10 half_log half_log2 half_log10 half_recip half_rsqrt \
         half_sin half_sqrt half_tan native_cos native_exp native_exp2 native_exp10 native_log \
         native_log2 native_log10 native_recip native_rsqrt native_sin native_sqrt native_tan",
        "T T",
        &[Float],
        ANY_WIDTH,
    ),
    ("half_divide half_powr native_divide native_powr", "T T T", &[Float], ANY_WIDTH),
    ("mix", "T T T T|T T T S", FLOATS, ANY_WIDTH),
    ("step", "T T T|T S T", FLOATS, ANY_WIDTH),
    ("smoothstep", "T T T T|T S S T", FLOATS, ANY_WIDTH),
    ("min max", "T T T|T T S", ALL, ANY_WIDTH),
    ("clamp", "T T T T|T T S S", ALL, ANY_WIDTH),
    ("abs", "U T", INTEGERS, ANY_WIDTH),
    ("abs_diff", "U T T", INTEGERS, ANY_WIDTH),
    ("add_sat hadd rhadd mul_hi rotate sub_sat", "T T T", INTEGERS, ANY_WIDTH),
    ("clz popcount bit_reverse", "T T", INTEGERS, ANY_WIDTH),
    ("mad_hi mad_sat", "T T T T", INTEGERS, ANY_WIDTH),
    ("upsample", "W T U", &[Char, Uchar, Short, Ushort, Int, Uint], ANY_WIDTH),
    ("mad24", "T T T T", &[Int, Uint], ANY_WIDTH),
    ("mul24", "T T T", &[Int, Uint], ANY_WIDTH),
    ("cross", "T T T", FLOATS, &[3, 4]),
    ("dot distance", "S T T", FLOATS, &[1, 2, 3, 4]),
    ("dot", "int char4 char4|int char4 uchar4|int uchar4 char4|uint uchar4 uchar4", &[Int], SCALAR),
    ("length", "S T", FLOATS, &[1, 2, 3, 4]),
    ("normalize", "T T", FLOATS, &[1, 2, 3, 4]),
    ("fast_distance", "S T T", &[Half, Float], &[1, 2, 3, 4]),
    ("fast_length", "S T", &[Half, Float], &[1, 2, 3, 4]),
    ("fast_normalize", "T T", &[Half, Float], &[1, 2, 3, 4]),
    (
        "isequal isnotequal isgreater isgreaterequal isless islessequal islessgreater isordered isunordered",
        "B T T",
        FLOATS,
        ANY_WIDTH,
    ),
    ("isfinite isinf isnan isnormal signbit", "B T", FLOATS, ANY_WIDTH),
    ("any all", "int T", &[Char, Short, Int, Long], ANY_WIDTH),
    ("bitselect", "T T T T", ALL, ANY_WIDTH),
    ("select", "T T T I|T T T U", ALL, ANY_WIDTH),
    // The mask gives the result's width, so these are finished in `overload`.
    ("shuffle", "T T ?", ALL, &[2, 4, 8, 16]),
    ("shuffle2", "T T T ?", ALL, &[2, 4, 8, 16]),
    (
        "get_image_width get_image_height get_image_depth get_image_channel_data_type \
         get_image_channel_order get_image_num_samples get_image_num_mip_levels",
        "int image",
        &[Int],
        SCALAR,
    ),
    ("get_image_array_size", "size_t image", &[Int], SCALAR),
    ("get_image_dim", "int2 image", &[Int], SCALAR),
];

const OUT_POINTER: &[Row] = &[
    ("fract modf sincos", "T T T*glp", FLOATS, ANY_WIDTH),
    ("frexp lgamma_r", "T T intn*glp", FLOATS, ANY_WIDTH),
    ("remquo", "T T T intn*glp", FLOATS, ANY_WIDTH),
];

const ATOMICS: &[Row] = &[
    ("atomic_add atomic_sub atomic_min atomic_max atomic_and atomic_or atomic_xor", "S S*gl S", &[Int, Uint], SCALAR),
    ("atomic_xchg", "S S*gl S", &[Int, Uint, Float], SCALAR),
    ("atomic_inc atomic_dec", "S S*gl", &[Int, Uint], SCALAR),
    ("atomic_cmpxchg", "S S*gl S S", &[Int, Uint], SCALAR),
    ("atom_add atom_sub atom_min atom_max atom_and atom_or atom_xor atom_xchg", "S S*gl S", WORDS, SCALAR),
    ("atom_inc atom_dec", "S S*gl", WORDS, SCALAR),
    ("atom_cmpxchg", "S S*gl S S", WORDS, SCALAR),
];

const ATOMICS_2_0: &[Row] = &[
    ("atomic_init atomic_store", "void A*gl S", GROUP_VALUES, SCALAR),
    ("atomic_store_explicit", "void A*gl S ?|void A*gl S ? ?", GROUP_VALUES, SCALAR),
    (
        "atomic_exchange atomic_fetch_add atomic_fetch_sub atomic_fetch_or atomic_fetch_xor \
         atomic_fetch_and atomic_fetch_min atomic_fetch_max",
        "S A*gl S",
        GROUP_VALUES,
        SCALAR,
    ),
    (
        "atomic_exchange_explicit atomic_fetch_add_explicit atomic_fetch_sub_explicit \
         atomic_fetch_or_explicit atomic_fetch_xor_explicit atomic_fetch_and_explicit \
         atomic_fetch_min_explicit atomic_fetch_max_explicit",
        "S A*gl S ?|S A*gl S ? ?",
        GROUP_VALUES,
        SCALAR,
    ),
    ("atomic_compare_exchange_strong atomic_compare_exchange_weak", "bool A*gl S*glp S", GROUP_VALUES, SCALAR),
    (
        "atomic_compare_exchange_strong_explicit atomic_compare_exchange_weak_explicit",
        "bool A*gl S*glp S ? ?|bool A*gl S*glp S ? ? ?",
        GROUP_VALUES,
        SCALAR,
    ),
    ("atomic_flag_test_and_set", "bool A*gl", &[Int], SCALAR),
    ("atomic_flag_test_and_set_explicit", "bool A*gl ?|bool A*gl ? ?", &[Int], SCALAR),
    ("atomic_flag_clear", "void A*gl", &[Int], SCALAR),
    ("atomic_flag_clear_explicit", "void A*gl ?|void A*gl ? ?", &[Int], SCALAR),
];

/// Functions whose arguments are not checked, and whose effects are unknown.
const UNMODELLED_2_0: &str = "to_global to_local to_private get_fence read_pipe write_pipe \
    reserve_read_pipe reserve_write_pipe commit_read_pipe commit_write_pipe is_valid_reserve_id \
    get_pipe_num_packets get_pipe_max_packets enqueue_kernel enqueue_marker get_default_queue \
    ndrange_1D ndrange_2D ndrange_3D retain_event release_event create_user_event is_valid_event \
    set_user_event_status capture_event_profiling_info";

#[derive(Default)]
struct Table(FxHashMap<String, Vec<Family>>);

impl Table {
    fn add(
        &mut self,
        (names, signatures, elements, widths): (&str, &'static str, &'static [Scalar], &'static [u8]),
        effect: Effect,
        since: u32,
    ) {
        for name in names.split(' ') {
            let families = signatures.split('|').map(|signature| Family { signature, elements, widths, effect, since });
            self.0.entry(name.to_owned()).or_default().extend(families);
        }
    }

    /// Adds functions that have no overloads by type.
    fn plain(&mut self, names: &str, signatures: &'static str, effect: Effect, since: u32) {
        self.add((names, signatures, &[Int], SCALAR), effect, since);
    }
}

pub(super) fn build() -> FxHashMap<String, Vec<Family>> {
    let mut table = Table::default();
    let groups = [
        (PURE, Effect::Pure, 100),
        (OUT_POINTER, Effect::OutPointer, 100),
        (ATOMICS, Effect::Atomic { writes: true }, 100),
        (ATOMICS_2_0, Effect::Atomic { writes: true }, 200),
    ];
    for (rows, effect, since) in groups {
        rows.iter().for_each(|&row| table.add(row, effect, since));
    }
    let loads = Effect::Atomic { writes: false };
    table.add(("atomic_load", "S A*gl", GROUP_VALUES, SCALAR), loads, 200);
    table.add(("atomic_load_explicit", "S A*gl ?|S A*gl ? ?", GROUP_VALUES, SCALAR), loads, 200);
    table.add(("ctz", "T T", INTEGERS, ANY_WIDTH), Effect::Pure, 200);
    table.plain("ATOMIC_VAR_INIT", "? ?", Effect::Pure, 200);
    table.plain("__builtin_expect", "long long long", Effect::Pure, 100);
    table.plain("printf", "int ...", Effect::Printf, 100);
    table.plain(UNMODELLED_2_0, "? ...", Effect::Unknown, 200);
    work_items(&mut table);
    synchronisation(&mut table);
    transfers(&mut table);
    images(&mut table);
    table.0
}

fn work_items(table: &mut Table) {
    let by_dimension = [
        ("get_global_id", Query::GlobalId, 100),
        ("get_local_id", Query::LocalId, 100),
        ("get_group_id", Query::GroupId, 100),
        ("get_global_size", Query::GlobalSize, 100),
        ("get_local_size", Query::LocalSize, 100),
        ("get_enqueued_local_size", Query::LocalSize, 200),
        ("get_num_groups", Query::GroupCount, 100),
        ("get_global_offset", Query::GlobalOffset, 100),
    ];
    for (name, query, since) in by_dimension {
        table.plain(name, "size_t uint", Effect::WorkItem(query), since);
    }
    table.plain("get_work_dim", "uint", Effect::Dimensions, 100);
    table.plain("get_global_linear_id get_local_linear_id", "size_t", Effect::LinearId, 200);
    table.plain("get_sub_group_size get_sub_group_id get_sub_group_local_id", "uint", Effect::LinearId, 100);
    let shape = "get_max_sub_group_size get_num_sub_groups get_enqueued_num_sub_groups";
    table.plain(shape, "uint", Effect::SubGroupShape, 100);
}

fn synchronisation(table: &mut Table) {
    table.plain("barrier", "void uint", Effect::Barrier, 100);
    table.plain("work_group_barrier", "void uint|void uint ?", Effect::Barrier, 200);
    table.plain("mem_fence read_mem_fence write_mem_fence", "void uint", Effect::Ordering, 100);
    table.plain("atomic_work_item_fence", "void uint ? ?", Effect::Ordering, 200);
    table.plain("work_group_all work_group_any", "int int", Effect::GroupValue, 200);
    let broadcast = "T T size_t|T T size_t size_t|T T size_t size_t size_t";
    table.add(("work_group_broadcast", broadcast, GROUP_VALUES, SCALAR), Effect::GroupValue, 200);
    for operation in ["add", "min", "max"] {
        let reduce = format!("work_group_reduce_{operation}");
        table.add((&reduce, "T T", GROUP_VALUES, SCALAR), Effect::GroupValue, 200);
        let scans = format!("work_group_scan_exclusive_{operation} work_group_scan_inclusive_{operation}");
        table.add((&scans, "T T", GROUP_VALUES, SCALAR), Effect::Barrier, 200);
    }
    let copy = "event T*l T*gk size_t event|event T*g T*lk size_t event";
    table.add(("async_work_group_copy", copy, ALL, ANY_WIDTH), Effect::AsyncCopy, 100);
    let strided = "event T*l T*gk size_t size_t event|event T*g T*lk size_t size_t event";
    table.add(("async_work_group_strided_copy", strided, ALL, ANY_WIDTH), Effect::AsyncCopy, 100);
    table.plain("wait_group_events", "void int event*p", Effect::WaitEvents, 100);
    table.add(("prefetch", "void T*gk size_t", ALL, ANY_WIDTH), Effect::Prefetch, 100);
}

fn transfers(table: &mut Table) {
    for width in ANY_WIDTH.chunks(1) {
        let count = width[0];
        let n = if count == 1 { String::new() } else { count.to_string() };
        let packed = Transfer { count, stride: count, align: 1 };
        let aligned = Transfer { count, stride: count.next_power_of_two(), align: count.next_power_of_two() };
        if VECTORS.contains(&count) {
            table.add((&format!("vload{n}"), "T size_t S*glpck", ALL, width), Effect::Load(packed), 100);
            table.add((&format!("vstore{n}"), "void T size_t S*glp", ALL, width), Effect::Store(packed), 100);
        }
        for (a, transfer) in [("", packed), ("a", aligned)] {
            let load = format!("vload{a}_half{n}");
            table.add((&load, "T size_t half*glpck", &[Float], width), Effect::Load(transfer), 100);
            for rounding in ROUNDINGS.into_iter().chain([""]) {
                let store = format!("vstore{a}_half{n}{rounding}");
                table.add((&store, "void T size_t half*glp", &[Float, Double], width), Effect::Store(transfer), 100);
            }
        }
    }
}

/// `coordinate` is the image's integer coordinate, and `position` its floating-point one.
fn images(table: &mut Table) {
    let families: [(&str, &'static [Scalar]); 4] = [("f", &[Float]), ("i", &[Int]), ("ui", &[Uint]), ("h", &[Half])];
    for (suffix, pixel) in families {
        let reads = "T image coordinate|T image sampler coordinate|T image sampler position";
        table.add((&format!("read_image{suffix}"), reads, pixel, &[4]), Effect::ReadImage, 100);
        table.add((&format!("write_image{suffix}"), "void image coordinate T", pixel, &[4]), Effect::WriteImage, 100);
        // Mipmapped images.
        let levels = "T image sampler position float|T image sampler position ? ?";
        table.add((&format!("read_image{suffix}"), levels, pixel, &[4]), Effect::Unknown, 200);
        table.add((&format!("write_image{suffix}"), "void image coordinate int T", pixel, &[4]), Effect::Unknown, 200);
    }
}
