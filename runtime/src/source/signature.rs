//! What rustc checks for the attribute's kernels, kept as data.

use super::element::{Element, Given};
use crate::error::{Result, invalid};
use crate::image::shape::sealed::Sealed;
use crate::image::shape::{D1, D1Array, D1Buffer, D2, D2Array, D3};
use cl_kernels_frontend::model::{self, Access, DataType, ImageShape, ParameterKind, Scalar, UserType};

pub(super) struct Signature {
    pub name: String,
    pub parameters: Vec<Parameter>,
    /// `None` if any count fits.
    pub dimensions: Option<usize>,
    /// Completes "it …" if it has no safe launch.
    unsafe_because: Option<String>,
}

pub(super) struct Parameter {
    pub name: String,
    declaration: String,
    takes: Takes,
    pub is_written: bool,
}

enum Takes {
    Value(Element),
    /// `None` for `void`.
    Buffer(Option<Element>),
    Local,
    /// The name of its type in C.
    Image(&'static str),
    Sampler,
    /// The text completes "it is …".
    Raw(String),
}

/// What `arg` was given.
#[derive(Clone, Copy)]
pub(super) enum Offer {
    Value(Given),
    Buffer { element: Given, is_mutable: bool },
    Null,
    Local,
    Image { shape: &'static str, is_mutable: bool },
    Sampler,
    Raw,
}

impl Signature {
    pub fn new(kernel: &model::Kernel, types: &[UserType]) -> Self {
        Self {
            name: kernel.name.clone(),
            parameters: kernel.parameters.iter().map(|parameter| Parameter::new(parameter, types)).collect(),
            dimensions: kernel.dimensions.map(usize::from),
            unsafe_because: kernel.unsafe_because.as_ref().map(ToString::to_string),
        }
    }

    pub fn check_safe(&self) -> Result<()> {
        if let Self { name, unsafe_because: Some(reason), .. } = self {
            invalid!("kernel `{name}` has no safe launch, since it {reason}; mend that, or use `launch_unchecked`");
        }
        Ok(())
    }
}

impl Parameter {
    fn new(parameter: &model::Parameter, types: &[UserType]) -> Self {
        let element = |ty| Element::new(ty, parameter.metadata.layout.map_or(0, |layout| layout.size), types);
        let (takes, is_written) = match &parameter.kind {
            ParameterKind::Value(ty) => (Takes::Value(element(ty)), false),
            ParameterKind::Buffer { element: Some(DataType::Scalar(Scalar::Char)), written, .. } => {
                (Takes::Buffer(Some(Element::byte())), *written)
            }
            ParameterKind::Buffer { element: ty, written, .. } => (Takes::Buffer(ty.as_ref().map(element)), *written),
            ParameterKind::Local(_) => (Takes::Local, false),
            ParameterKind::Image { shape, access, .. } => (Takes::Image(name_of(*shape)), *access != Access::ReadOnly),
            ParameterKind::Sampler => (Takes::Sampler, false),
            ParameterKind::Raw(what) => (Takes::Raw(what.clone()), false),
        };
        Self { name: parameter.name.clone(), declaration: parameter.declaration.clone(), takes, is_written }
    }

    pub fn check(&self, offer: Offer) -> Result<()> {
        let (fits, is_mutable) = match (&self.takes, offer) {
            (Takes::Value(element), Offer::Value(given)) => (element.accepts(given), true),
            (Takes::Buffer(element), Offer::Buffer { element: given, is_mutable }) => {
                (element.as_ref().is_none_or(|element| element.accepts(given)), is_mutable)
            }
            (Takes::Image(wanted), Offer::Image { shape, is_mutable }) => (*wanted == shape, is_mutable),
            (Takes::Buffer(_), Offer::Null)
            | (Takes::Local, Offer::Local)
            | (Takes::Sampler, Offer::Sampler)
            | (Takes::Raw(_), Offer::Raw) => (true, true),
            _ => (false, true),
        };
        if !fits {
            invalid!("`{}` takes {}", self.declaration, self.mismatch(offer));
        }
        if self.is_written && !is_mutable {
            invalid!("the kernel may write it, so pass it as `&mut`, not `&`");
        }
        Ok(())
    }

    /// Completes "it takes …".
    fn mismatch(&self, offer: Offer) -> String {
        let wanted = match &self.takes {
            Takes::Value(element) => element.to_string(),
            Takes::Buffer(Some(element)) => format!("a buffer of {element}"),
            Takes::Buffer(None) => "a buffer".to_owned(),
            Takes::Local => "a `LocalMem`".to_owned(),
            Takes::Image(shape) => format!("an `{shape}`"),
            Takes::Sampler => "a `Sampler`".to_owned(),
            Takes::Raw(what) => return format!("only bytes from `raw_arg`, since it is {what}"),
        };
        let sized = |given: Given| match &self.takes {
            Takes::Value(element) | Takes::Buffer(Some(element)) if element.is_users => {
                format!("{given}, of {} bytes", given.bytes)
            }
            _ => given.to_string(),
        };
        let given = match offer {
            Offer::Value(given) => sized(given),
            Offer::Buffer { element, .. } => format!("a buffer of {}", sized(element)),
            Offer::Null => "`Null`".to_owned(),
            Offer::Local => "a `LocalMem`".to_owned(),
            Offer::Image { shape, .. } => format!("an `{shape}`"),
            Offer::Sampler => "a `Sampler`".to_owned(),
            Offer::Raw => "raw bytes; use `arg`".to_owned(),
        };
        let is_other_buffer = matches!((&self.takes, offer), (Takes::Buffer(_), Offer::Buffer { .. }));
        let advice =
            if is_other_buffer { "; if its bytes are right, pass it through `cast` or `cast_mut`" } else { "" };
        format!("{wanted}, not {given}{advice}")
    }
}

fn name_of(shape: ImageShape) -> &'static str {
    match shape {
        ImageShape::Image1d => D1::NAME,
        ImageShape::Image1dArray => D1Array::NAME,
        ImageShape::Image1dBuffer => D1Buffer::NAME,
        ImageShape::Image2d => D2::NAME,
        ImageShape::Image2dArray => D2Array::NAME,
        ImageShape::Image3d => D3::NAME,
    }
}
