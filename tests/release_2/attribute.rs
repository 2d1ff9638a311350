//! The attribute's options, and what they generate.

use crate::{implements, queue};
use cl_kernels::*;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::ops::{Add, Div, Mul, Sub};

#[cl_kernels(
    "$CARGO_MANIFEST_DIR/kernels/tests/release_2/chosen",
    flags = ["-I${CARGO_MANIFEST_DIR}/kernels/tests/release_2/include"],
    only = ["scale.cl"],
    file("scale.cl", warn(bare_inline)),
    constants(COUNT: i32, BIASED: bool = false),
    generic(REAL = [f32, i32]),
    warn(double_literal, missing_fp64_pragma),
)]
mod kernels {}

#[cl_kernels(
    source = "typedef struct { uchar tag; int value; } Entry;
              kernel void store(Entry entry, global int *out) { out[get_global_id(0)] = entry.value + STEP; }",
    constants(STEP: i32 = 1),
    derive(serde::Serialize, serde::Deserialize, Eq, Hash, PartialOrd, Ord),
)]
mod inline {}

fn real_implies<T: kernels::Real>() {
    fn check<T>() where
        T: bytemuck::Pod + Default + Debug + Display + PartialOrd + Send + Sync,
        T: Add<Output = T> + Sub<Output = T> + Mul<Output = T> + Div<Output = T> {}
    check::<T>()
}

fn scaled<T: kernels::Real + From<u8>>() -> Result<Vec<T>> {
    let queue = queue();
    let (mut values, mask) = (Buffer::filled(&queue, 4, T::from(1))?, Buffer::from_slice(&queue, &[1, 0, 1, 1])?);
    let mut scaling = kernels::types::Scaling::<T>::default();
    scaling.factor = T::from(2);
    let shift = T::Vector4::from([T::from(3); 4]);
    kernels::Scale::<T>::new(&queue).count(1).scaling(scaling).shift(shift).values(&mut values).mask(&Null).launch(global![4])?;
    let constants = kernels::Constants { biased: true, ..kernels::Constants::new(3) };
    let scale = kernels::Scale::<T>::new(&queue).with_constants(&constants).scaling(scaling).shift(shift);
    scale.values(&mut values).mask(&mask).launch(global![4])?;
    values.to_vec()
}

#[test]
fn a_generic_kernel_takes_required_constants_and_null() -> Result<()> {
    assert_eq!(scaled::<f32>()?, [113.0, 1.0, 105.0, 1.0]);
    assert_eq!(scaled::<i32>()?, [113, 1, 105, 1]);
    Ok(())
}

#[test]
fn an_inline_kernel_is_launched_again() -> Result<()> {
    implements!(inline::types::Entry => Eq + Hash + Ord);
    implements!(inline::Constants => Clone + Debug + Default + Send + Sync + 'static);
    let queue = queue();
    let entry: inline::types::Entry = serde_json::from_str(r#"{"tag":1,"value":40}"#).unwrap();
    assert_eq!(serde_json::to_string(&entry).unwrap(), r#"{"tag":1,"value":40}"#);
    let mut out = Buffer::zeroed(&queue, 2)?;
    let store = inline::source::Store::new(&queue).entry(entry).out(&mut out);
    store.launch(global![2])?;
    store.again().step(2).launch(global![1])?;
    assert_eq!(out.to_vec()?, [42, 41]);
    Ok(())
}

#[test]
fn a_fault_has_its_details() -> Result<()> {
    implements!(FaultDetails => Clone + Debug + Default + Eq + Hash + Send + Sync);
    let queue = queue();
    let mut out = Buffer::zeroed(&queue, 2)?;
    inline::Store::new(&queue).entry(Default::default()).out(&mut out).launch(global![3])?;
    let Err(Error::Fault { details, .. }) = out.to_vec() else { panic!("no fault") };
    assert_eq!((&*details.kernel, details.argument.as_deref(), details.is_write), ("store", Some("out"), true));
    assert_eq!((details.index, details.work_item), ([2_i64, 0, 0], [2_u64, 0, 0]));
    assert!(details.file.ends_with("attribute.rs") && details.line == 22_u32 && details.column > 0_u32);
    assert_eq!(details.races_with, None::<Box<FaultDetails>>);
    Ok(())
}
