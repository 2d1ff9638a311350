//! Reads and writes of images.

use super::Lowerer;
use crate::builtins::Effect;
use crate::ir::*;
use crate::model::{ImageShape, Scalar};

/// Far outside any image, and still within an `int`.
const FARTHEST: f64 = (1 << 30) as f64;

impl Lowerer<'_> {
    /// Tests the coordinates, unless a sampler defines what lies outside the image.
    pub(super) fn pixel(&mut self, call: &mut BuiltinCall, values: &[Expr]) {
        let (Some(image), Some(shape)) = (values[0].variable(), values[0].ty.image_shape()) else {
            self.current().hazard.get_or_insert(Hazard::new("chooses an image at run time", call.span));
            return;
        };
        let writes = call.effect == Effect::WriteImage;
        let is_sampled = !writes && values.len() == 3;
        let position = 1 + usize::from(is_sampled);
        let mut given = values[position].clone();
        // OpenCL leaves a read at NaN or infinity undefined.
        if given.ty.is_float() {
            for (name, limit) in [("fmax", -FARTHEST), ("fmin", FARTHEST)] {
                let limit = Expr::new(Scalar::Float.into(), Node::Float(limit));
                given = self.make(given.ty.clone(), Node::Builtin(name.into(), vec![given, limit]));
            }
        }
        let normalized = match *values[1].node {
            Node::Sampler(flags) if flags.addressing.is_none() => flags.normalized,
            _ if !is_sampled => false,
            _ => return call.arguments[position] = Argument::Value(given),
        };
        let given = self.simple(given);
        call.arguments[position] = Argument::Value(given.clone());
        // Every sampler clamps an array's layer.
        let is_array = matches!(shape, ImageShape::Image1dArray | ImageShape::Image2dArray);
        let coordinates = (0..shape.axes() - u8::from(is_sampled && is_array)).map(|axis| {
            let mut coordinate = self.swizzle(given.clone(), &[axis]);
            if !coordinate.ty.is_float() {
                return coordinate;
            }
            if normalized {
                let size =
                    Expr::new(Type::INT, Node::Builtin(shape.size_function(axis).into(), vec![values[0].clone()]));
                coordinate = self.operate(BinaryOp::Multiply, coordinate, size);
            }
            let pixel = self.float_to_integer(coordinate, &Type::INT, "_rtn");
            self.hold(pixel)
        });
        let coordinates = coordinates.collect();
        call.accesses.push(self.add_access(call.span, writes, Target::Pixel { image, coordinates }));
    }
}

impl ImageShape {
    /// The built-in that gives an image's size along an axis.
    pub(crate) fn size_function(self, axis: u8) -> &'static str {
        match (self, axis) {
            (_, 0) => "get_image_width",
            (Self::Image1dArray, 1) | (Self::Image2dArray, 2) => "get_image_array_size",
            (_, 1) => "get_image_height",
            _ => "get_image_depth",
        }
    }
}
