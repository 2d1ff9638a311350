//! `derive(..)`.

use crate::output;
use cl_kernels::{bytemuck, cl_kernels, global};
use kernels::types::{Body, Key, Level, Tight, Word};
use serde::Deserialize;
use serde_json::json;
use std::collections::HashSet;

#[cl_kernels(
    "kernels/tests/attribute/derives.cl",
    generic(REAL = [f32, f64]),
    derive(serde::Serialize, Deserialize, Debug, Eq, std::hash::Hash, PartialOrd, Ord)
)]
mod kernels {}

const KEY: Key = Key::new(1, 2, Level::HIGH);

#[test]
fn padding_is_not_data() {
    let dirty = output(1, |queue, key| kernels::DirtyPadding::new(queue).key(key).unused(0f32).launch(global![1]))[0];
    assert_ne!(bytemuck::bytes_of(&dirty), bytemuck::bytes_of(&KEY));
    assert_eq!(HashSet::from([dirty, KEY]).len(), 1);
    assert!(dirty.cmp(&KEY).is_eq() && dirty < Key::new(1, 3, Level::LOW));
    assert_eq!(serde_json::to_value(dirty).unwrap(), json!({ "tag": 1, "count": 2, "level": 1 }));
}

#[test]
fn vectors_unions_and_long_arrays_are_sequences() {
    let tight = Tight::new(1, [[1, 2, 3].into(), [4, 5, 6].into()], Word::from_low(9));
    let mut text = serde_json::to_value(tight).unwrap();
    assert_eq!(text, json!({ "tag": 1, "cells": [1, 2, 3, 4, 5, 6], "word": [9, 0, 0, 0] }));
    assert!(HashSet::from([tight]).contains(&Tight::deserialize(&text).unwrap()));

    text["cells"] = json!([1, 2, 3]);
    assert_eq!(Tight::deserialize(&text).unwrap_err().to_string(), "expected 6 elements, found 3");
}

#[test]
fn a_generic_struct_goes_there_and_back() {
    fn round_trip<T: kernels::Real + serde::Serialize + serde::de::DeserializeOwned>(mass: T) -> serde_json::Value {
        let body = Body::new(1, mass, [mass; 3].into(), [7; 33], KEY);
        let text = serde_json::to_value(body).unwrap();
        assert_eq!(Body::deserialize(&text).unwrap(), body);
        text
    }
    assert_eq!(round_trip(0.5f32), round_trip(0.5f64));
    assert_eq!(round_trip(0.5f32)["position"], json!([0.5, 0.5, 0.5]));
}
