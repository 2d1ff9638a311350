//! Chooses among a built-in's overloads, by the rules that clang-based drivers use.

use super::{Effect, Family, type_names};
use crate::model::{AddressSpace, ImageShape, Scalar};
use crate::typed::{Expr, Image, Kind, Qualifiers, Type};

pub(crate) struct Resolved {
    pub result: Type,
    pub parameters: Vec<Type>,
    pub effect: Effect,
}

pub(crate) enum Mismatch {
    /// The argument counts that would do.
    Count(Vec<usize>),
    NoOverload,
    Ambiguous,
}

/// How well an argument fits a parameter, best first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Rank {
    Exact,
    Promotion,
    Conversion,
    Splat,
    /// What C allows with a warning, such as a pointer to another type.
    Dubious,
}

pub(crate) fn resolve(name: &str, families: &[Family], arguments: &[Expr], version: u32) -> Result<Resolved, Mismatch> {
    let (mut counts, mut fitting) = (Vec::new(), Vec::new());
    for family in families.iter().filter(|family| family.since <= version) {
        let words: Vec<&str> = family.signature.split(' ').collect();
        if words.last() == Some(&"...") {
            let result = Instance { element: Scalar::Int, width: 1, image: None }.word(words[0]);
            return Ok(Resolved { result, parameters: Vec::new(), effect: family.effect });
        }
        counts.push(words.len() - 1);
        if words.len() - 1 == arguments.len() {
            fitting.push((family, words));
        }
    }
    let Some((first, _)) = fitting.first() else {
        counts.sort_unstable();
        counts.dedup();
        return Err(Mismatch::Count(counts));
    };
    let image = arguments.first().and_then(|first| match first.ty.kind {
        Kind::Image(image) => Some(image),
        _ => None,
    });
    if arguments.iter().any(|argument| argument.ty.pointee().unwrap_or(&argument.ty).is_unknown())
        || image.is_some_and(|image| image.shape.is_none())
    {
        let touches_memory =
            arguments.iter().any(|argument| argument.ty.lanes().is_none() && !argument.ty.is_unknown());
        let effect = if touches_memory || first.effect != Effect::Pure { Effect::Unknown } else { first.effect };
        return Ok(Resolved { result: Type::unknown(), parameters: Vec::new(), effect });
    }

    let mut viable = candidates(&fitting, arguments, image);
    let has_proper = viable.iter().any(|(ranks, _)| !ranks.contains(&Rank::Dubious));
    let undecided = if has_proper { Mismatch::Ambiguous } else { Mismatch::NoOverload };
    if has_proper {
        viable.retain(|(ranks, _)| !ranks.contains(&Rank::Dubious));
    }
    let beats = |a: &[Rank], b: &[Rank]| a.iter().zip(b).all(|(a, b)| a <= b);
    let best = viable.iter().position(|(ranks, _)| viable.iter().all(|(other, _)| beats(ranks, other)));
    let Some(best) = best else { return Err(undecided) };
    let (ranks, mut chosen) = viable.swap_remove(best);
    // A scalar `T T S` is the same overload as `T T T`, not a rival.
    let differs = |other: &Resolved| other.parameters.iter().zip(&chosen.parameters).any(|(a, b)| !a.same_as(b));
    if viable.iter().any(|(other_ranks, other)| *other_ranks == ranks && differs(other)) {
        return Err(undecided);
    }
    if image.and_then(|image| image.shape).is_some_and(|shape| !shape.offers(name, arguments.len())) {
        return Err(Mismatch::NoOverload);
    }
    match (name, chosen.result.lanes(), arguments.last().map(|last| &last.ty.kind)) {
        ("shuffle" | "shuffle2", Some((element, _)), mask) => match mask {
            Some(&Kind::Vector(mask, lanes)) if mask == Scalar::integer_of(element.size(), true) && lanes != 3 => {
                chosen.result = Type::with_lanes(element, lanes);
            }
            _ => return Err(Mismatch::NoOverload),
        },
        ("get_image_dim", _, Some(Kind::Image(Image { shape: Some(ImageShape::Image3d), .. }))) => {
            chosen.result = Type::with_lanes(Scalar::Int, 4);
        }
        _ => {}
    }
    Ok(chosen)
}

fn candidates(
    fitting: &[(&Family, Vec<&str>)],
    arguments: &[Expr],
    image: Option<Image>,
) -> Vec<(Vec<Rank>, Resolved)> {
    let shape = |ty: &Type| if let Kind::Atomic(scalar) = ty.kind { Some((scalar, 1)) } else { ty.lanes() };
    let typed = arguments.iter().zip(&fitting[0].1[1..]).filter(|(_, word)| **word != "?");
    let shapes: Vec<(Scalar, u8)> =
        typed.filter_map(|(argument, _)| shape(argument.ty.pointee().unwrap_or(&argument.ty))).collect();
    let widest = shapes.iter().map(|shape| shape.1).max().unwrap_or(1);
    // Devices without fp16 have no `half` overloads, so those make no call ambiguous for certain.
    let has_half = shapes.iter().any(|shape| shape.0 == Scalar::Half);
    let mut viable = Vec::new();
    for (family, words) in fitting {
        let likeliest = shapes.iter().map(|shape| shape.0).filter(|element| family.elements.contains(element));
        let others = family
            .elements
            .iter()
            .copied()
            .filter(|&element| element != Scalar::Half || has_half || family.elements.len() == 1);
        let widths = if family.widths.contains(&widest) { std::slice::from_ref(&widest) } else { family.widths };
        for element in likeliest.take(1).chain(others) {
            for &width in widths {
                let instance = Instance { element, width, image };
                let Some((ranks, parameters)) = instance.fit(&words[1..], arguments) else { continue };
                let exact = ranks.iter().all(|rank| *rank == Rank::Exact);
                let resolved = Resolved { result: instance.word(words[0]), parameters, effect: family.effect };
                if exact {
                    return vec![(ranks, resolved)];
                }
                viable.push((ranks, resolved));
            }
        }
    }
    viable
}

/// One overload of a family.
struct Instance {
    element: Scalar,
    width: u8,
    image: Option<Image>,
}

impl Instance {
    fn word(&self, word: &str) -> Type {
        let (element, width) = (self.element, self.width);
        let integer = |unsigned| Type::with_lanes(Scalar::integer_of(element.size(), unsigned), width);
        let axes = || self.image.and_then(|image| image.shape).map_or(1, ImageShape::coordinate_lanes);
        match word {
            "T" => Type::with_lanes(element, width),
            "S" => element.into(),
            "size_t" => Type::device_sized(word, Scalar::Ulong),
            "uint" => Scalar::Uint.into(),
            "B" if width == 1 => Scalar::Int.into(),
            "I" | "B" => integer(false),
            "U" => integer(true),
            "W" => Type::with_lanes(Scalar::integer_of(element.size() * 2, element.is_unsigned()), width),
            "A" => Kind::Atomic(element).into(),
            "intn" => Type::with_lanes(Scalar::Int, width),
            "void" => Kind::Void.into(),
            "bool" => Kind::Bool.into(),
            "event" => Kind::Event.into(),
            "sampler" => Kind::Sampler.into(),
            "image" => self.image.map_or(Kind::Void, Kind::Image).into(),
            "coordinate" => Type::with_lanes(Scalar::Int, axes()),
            "position" => Type::with_lanes(Scalar::Float, axes()),
            _ => {
                type_names::numeric(word).map_or_else(Type::unknown, |(scalar, lanes)| Type::with_lanes(scalar, lanes))
            }
        }
    }

    fn fit(&self, words: &[&str], arguments: &[Expr]) -> Option<(Vec<Rank>, Vec<Type>)> {
        let (mut ranks, mut parameters) = (Vec::new(), Vec::new());
        for (word, argument) in words.iter().zip(arguments) {
            let (rank, parameter) = match word.bytes().position(|byte| byte == b'*') {
                Some(star) => fit_pointer(self.word(&word[..star]), &word[star + 1..], argument.ty.pointee()?)?,
                None => {
                    let parameter = self.word(word);
                    (fit_value(&parameter, &argument.ty)?, parameter)
                }
            };
            ranks.push(rank);
            parameters.push(parameter);
        }
        Some((ranks, parameters))
    }
}

fn fit_pointer(wanted: Type, letters: &str, given: &Type) -> Option<(Rank, Type)> {
    let allowed = match given.space() {
        AddressSpace::Global => letters.contains('g'),
        AddressSpace::Local => letters.contains('l'),
        AddressSpace::Constant => letters.contains('c'),
        AddressSpace::Private | AddressSpace::Generic => {
            letters.contains('p') || matches!(wanted.kind, Kind::Atomic(_))
        }
    };
    let is_const = letters.contains('k');
    let rank = if wanted.same_as(given) { Rank::Exact } else { Rank::Dubious };
    let qualifiers = Qualifiers { is_const, space: given.qualifiers.space, ..Qualifiers::default() };
    allowed.then(|| (rank, Type::pointer_to(wanted.qualified(qualifiers))))
}

fn fit_value(wanted: &Type, given: &Type) -> Option<Rank> {
    match (&wanted.kind, given.scalar()) {
        (Kind::Scalar(to), Some(from)) => Some(match (&given.kind, from, *to) {
            (Kind::Scalar(_), from, to) if from == to => Rank::Exact,
            (Kind::Scalar(_) | Kind::Bool, from, Scalar::Int) if from < Scalar::Int => Rank::Promotion,
            (Kind::Enum(..), from, to) if from.promoted() == to => Rank::Promotion,
            (_, Scalar::Float, Scalar::Double) | (_, Scalar::Half, Scalar::Float) => Rank::Promotion,
            _ => Rank::Conversion,
        }),
        (Kind::Vector(..), Some(_)) => Some(Rank::Splat),
        (Kind::Sampler | Kind::Event, Some(from)) if !from.is_float() => Some(Rank::Conversion),
        (Kind::Event, None) if given.is_pointer() => Some(Rank::Dubious),
        _ => wanted.same_as(given).then_some(Rank::Exact),
    }
}

impl ImageShape {
    /// Whether the built-in `name`, with this many arguments, takes an image of this shape.
    fn offers(self, name: &str, arguments: usize) -> bool {
        match name {
            "get_image_height" | "get_image_dim" => matches!(self, Self::Image2d | Self::Image2dArray | Self::Image3d),
            "get_image_depth" => self == Self::Image3d,
            "get_image_array_size" => matches!(self, Self::Image1dArray | Self::Image2dArray),
            _ => !(self == Self::Image1dBuffer && name.starts_with("read_") && arguments > 2),
        }
    }

    /// How many coordinates pick a pixel, counting an array's layer.
    pub(crate) fn axes(self) -> u8 {
        match self {
            Self::Image1d | Self::Image1dBuffer => 1,
            Self::Image1dArray | Self::Image2d => 2,
            Self::Image2dArray | Self::Image3d => 3,
        }
    }

    /// The width of the vector that holds them.
    pub(crate) fn coordinate_lanes(self) -> u8 {
        self.axes().next_power_of_two()
    }
}
