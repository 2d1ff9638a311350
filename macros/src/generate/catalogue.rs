//! Merges the files' types, so that a struct that is the same in several files is one Rust type.

use super::generics::Traits;
use crate::names::{self, Case, Scope};
use crate::options::Generics;
use crate::select::Bound;
use cl_kernels_frontend::Location;
use cl_kernels_frontend::model::{DataType, Field, Layout, Program, Scalar, Shape, UserType};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};
use std::collections::HashMap;

/// Every named type. Within it, [`DataType::User`] is an index into `types`.
pub(super) struct Catalogue<'a> {
    /// Each type as it is in each case of the generics.
    pub types: Vec<Vec<UserType>>,
    pub names: Vec<Ident>,
    /// Further typedef names, each with its type.
    pub aliases: Vec<(Ident, usize)>,
    /// The generics that each type depends on.
    pub generics: Vec<Vec<usize>>,
    pub traits: Traits<'a>,
    /// For each file, where each of its own types is. Nameless enums have no place.
    places: Vec<Vec<Option<usize>>>,
}

impl<'a> Catalogue<'a> {
    pub fn new(files: &[Bound], generics: &'a Generics) -> Self {
        let mut merged = Merged::default();
        let places = files.iter().map(|file| merged.add_file(&file.cases(generics))).collect();
        let types = merged.types;

        let (names, aliases) = assign_names(types.iter().map(|cases| &cases[0]).enumerate());
        let names: Vec<_> = names.into_iter().map(|(name, _)| name).collect();
        let kernels = files.iter().flat_map(|file| &file.compiled.program.kernels);
        let kernels = kernels.map(|kernel| Case::Camel.convert(&kernel.name));
        let mut taken = Scope::holding(names.iter().map(Ident::to_string).chain(kernels));
        let (traits, generics) = (Traits::new(generics, &mut taken), dependencies(&types, generics));
        Self { types, names, aliases, generics, traits, places }
    }

    /// One of a file's own types, in the catalogue's terms.
    pub fn import(&self, file: usize, own: &[UserType], ty: &DataType) -> DataType {
        import(ty, own, &self.places[file])
    }

    /// A file's types, each as its name in the catalogue and the name that the file gives it.
    pub fn names_in_file(&self, file: usize, own: &[UserType]) -> Vec<(&Ident, Ident)> {
        let named = own.iter().enumerate().filter(|(index, _)| self.places[file][*index].is_some());
        let (names, aliases) = assign_names(named);
        let shared = |(name, index): Named| Some((&self.names[self.places[file][index]?], name));
        names.into_iter().chain(aliases).filter_map(shared).collect()
    }

    /// The names that the types take among constants: enums are tuple structs.
    pub fn value_names(&self) -> Scope {
        Scope::holding(self.names.iter().map(Ident::to_string))
    }

    /// The Rust type that is each of these in its case.
    pub fn rust_type(&self, cases: &[DataType]) -> TokenStream {
        let generics = self.traits.generics;
        let parameter = |lanes: Option<u8>| {
            let of = |scalar| lanes.map_or(DataType::Scalar(scalar), |lanes| DataType::Vector(scalar, lanes));
            let follows = |&generic: &usize| generics.cases().all(|it| cases[it] == of(generics.scalar(it, generic)));
            (0..generics.0.len()).find(follows).map(|generic| &self.traits.parameters[generic])
        };
        let plain = match &cases[0] {
            DataType::Scalar(_) => parameter(None).map(|parameter| quote!(#parameter)),
            DataType::Vector(_, lanes) => parameter(Some(*lanes)).map(|parameter| {
                let vector = format_ident!("Vector{lanes}");
                quote!(#parameter::#vector)
            }),
            DataType::Array(..) => {
                elements(cases).map(|(elements, length)| array_type(&self.rust_type(&elements), length))
            }
            DataType::User(index) => (cases.iter().all(|ty| *ty == cases[0]))
                .then(|| self.user_type(*index, &self.traits.parameters(&self.generics[*index]).used)),
        };
        plain.unwrap_or_else(|| {
            self.traits.choose(&generics.cases().map(|case| self.type_in(&cases[case], case)).collect::<Vec<_>>())
        })
    }

    /// The Rust type in one case, with no type parameter.
    pub fn type_in(&self, ty: &DataType, case: usize) -> TokenStream {
        match ty {
            DataType::Scalar(scalar) => scalar_type(*scalar),
            DataType::Vector(scalar, lanes) => vector_type(*scalar, *lanes),
            DataType::Array(element, length) => array_type(&self.type_in(element, case), *length),
            DataType::User(index) => self.user_type(*index, &self.traits.arguments(&self.generics[*index], case)),
        }
    }

    fn user_type(&self, index: usize, arguments: &TokenStream) -> TokenStream {
        let name = &self.names[index];
        if arguments.is_empty() { quote!(__types::#name) } else { quote!(__types::#name<#arguments>) }
    }

    /// An array of bytes, given its length in each case.
    pub fn bytes(&self, lengths: impl Iterator<Item = u64>) -> TokenStream {
        self.traits.choose(&lengths.map(|length| array_type(&quote!(u8), length)).collect::<Vec<_>>())
    }

    pub fn layout(&self, ty: &DataType, case: usize) -> Layout {
        let natural = |size| Layout { size, align: size };
        match ty {
            DataType::Scalar(scalar) => natural(scalar.size()),
            DataType::Vector(scalar, lanes) => natural(scalar.size() * u64::from(*lanes).next_power_of_two()),
            DataType::Array(element, length) => {
                let element = self.layout(element, case);
                Layout { size: element.size.saturating_mul(*length), ..element }
            }
            DataType::User(index) => self.types[*index][case].layout,
        }
    }
}

pub(super) fn scalar_type(scalar: Scalar) -> TokenStream {
    let name = names::ident(names::primitive(scalar));
    match scalar {
        Scalar::Half => quote!(__rt::half::#name),
        _ => quote!(#name),
    }
}

pub(super) fn vector_type(scalar: Scalar, lanes: u8) -> TokenStream {
    let name = format_ident!("{}{lanes}", Case::Camel.convert(scalar.name()));
    quote!(__cl::#name)
}

fn array_type(element: &TokenStream, length: u64) -> TokenStream {
    let length = Literal::u64_unsuffixed(length);
    quote!([#element; #length])
}

/// The element in each case, and the length, if every case is an array of one length.
pub(super) fn elements(cases: &[DataType]) -> Option<(Vec<DataType>, u64)> {
    let DataType::Array(_, length) = cases[0] else { return None };
    let element = |ty: &DataType| match ty {
        DataType::Array(element, own) if *own == length => Some((**element).clone()),
        _ => None,
    };
    Some((cases.iter().map(element).collect::<Option<_>>()?, length))
}

/// What is left of a type without its arrays.
pub(super) fn innermost(ty: &DataType) -> &DataType {
    if let DataType::Array(element, _) = ty { innermost(element) } else { ty }
}

pub(super) fn fields(ty: &UserType) -> &[Field] {
    match &ty.shape {
        Shape::Struct(fields) | Shape::Union(fields) => fields,
        Shape::Enum(..) => &[],
    }
}

/// The generics that change each type, or one that it holds.
fn dependencies(types: &[Vec<UserType>], generics: &Generics) -> Vec<Vec<usize>> {
    let mut all: Vec<Vec<usize>> = Vec::new();
    for cases in types {
        let contents: Vec<_> = cases.iter().map(|ty| (ty.layout.size, &ty.shape)).collect();
        let depends = |generic: &usize| {
            let mut held = cases.iter().flat_map(fields).map(|field| innermost(&field.ty));
            generics.changes(*generic, &contents)
                || held.any(|ty| matches!(ty, DataType::User(index) if all[*index].contains(generic)))
        };
        all.push((0..generics.0.len()).filter(depends).collect());
    }
    all
}

#[derive(Default)]
struct Merged<'a> {
    types: Vec<Vec<UserType>>,
    by_name: HashMap<&'a String, Vec<usize>>,
    /// Files may give one struct from a shared header different typedef names.
    by_location: HashMap<&'a Location, Vec<usize>>,
}

impl<'a> Merged<'a> {
    /// The places of a file's types, given its form in each case.
    fn add_file(&mut self, forms: &[&'a Program]) -> Vec<Option<usize>> {
        let mut places = Vec::new();
        for (index, ty) in forms[0].types.iter().enumerate() {
            let imported = |form: &&Program| {
                let ty = &form.types[index];
                UserType { shape: import_shape(&ty.shape, &form.types, &places), ..ty.clone() }
            };
            let place = ty.name.as_ref().map(|name| self.add(name, ty, forms.iter().map(imported).collect(), &places));
            places.push(place);
        }
        places
    }

    fn add(&mut self, name: &'a String, ty: &'a UserType, cases: Vec<UserType>, places: &[Option<usize>]) -> usize {
        let namesakes = self.by_name.entry(name).or_default();
        let neighbours = self.by_location.entry(&ty.location).or_default();
        // What one file tells apart stays apart, even if a macro defines both in one place.
        let same = namesakes.iter().chain(neighbours.iter()).copied().find(|&index| {
            let mut pairs = self.types[index].iter().zip(&cases);
            pairs.all(|(known, ty)| known.layout == ty.layout && known.shape == ty.shape)
                && !places.contains(&Some(index))
        });
        let Some(index) = same else {
            namesakes.push(self.types.len());
            neighbours.push(self.types.len());
            self.types.push(cases);
            return self.types.len() - 1;
        };
        let known = &mut self.types[index][0];
        known.needs_byte_bool &= ty.needs_byte_bool;
        for alias in [name].into_iter().chain(&ty.aliases) {
            if !known.aliases.contains(alias) {
                known.aliases.push(alias.clone());
            }
        }
        index
    }
}

/// A name, and the index of its type.
type Named = (Ident, usize);

/// The types' names, in order, and their aliases. Types with a `bool` choose last, so that they rename no other.
fn assign_names<'a>(types: impl Iterator<Item = (usize, &'a UserType)>) -> (Vec<Named>, Vec<Named>) {
    let (with_bool, others): (Vec<_>, Vec<_>) = types.partition(|(_, ty)| ty.needs_byte_bool);
    let (mut scope, mut names, mut aliases) = (Scope::default(), Vec::new(), Vec::new());
    for types in [others, with_bool] {
        let own = types.iter().filter_map(|&(index, ty)| Some((ty.name.as_ref()?, index))).collect();
        let further = types.iter().flat_map(|&(index, ty)| other_names(ty).into_iter().map(move |name| (name, index)));
        for (wanted, assigned) in [(own, &mut names), (further.collect::<Vec<_>>(), &mut aliases)] {
            let (wanted, indices): (Vec<_>, Vec<_>) = wanted.into_iter().unzip();
            assigned.extend(scope.assign(Case::Camel, wanted).into_iter().zip(indices));
        }
    }
    names.sort_by_key(|(_, index)| *index);
    (names, aliases)
}

/// A type's further typedef names, but for those that Rust would spell like an earlier one.
fn other_names(ty: &UserType) -> Vec<&String> {
    let mut scope = Scope::default();
    let names = ty.name.iter().chain(&ty.aliases);
    names.filter(|name| scope.take(&Case::Camel.convert(name))).skip(1).collect()
}

fn import_shape(shape: &Shape, own: &[UserType], places: &[Option<usize>]) -> Shape {
    let field = |field: &Field| Field { ty: import(&field.ty, own, places), ..field.clone() };
    match shape {
        Shape::Struct(fields) => Shape::Struct(fields.iter().map(field).collect()),
        Shape::Union(fields) => Shape::Union(fields.iter().map(field).collect()),
        Shape::Enum(..) => shape.clone(),
    }
}

fn import(ty: &DataType, own: &[UserType], places: &[Option<usize>]) -> DataType {
    match ty {
        DataType::Array(element, length) => DataType::Array(Box::new(import(element, own, places)), *length),
        DataType::User(index) => match (places[*index], &own[*index].shape) {
            (Some(place), _) => DataType::User(place),
            (None, Shape::Enum(scalar, _)) => DataType::Scalar(*scalar),
            (None, _) => DataType::Array(Box::new(DataType::Scalar(Scalar::Uchar)), own[*index].layout.size),
        },
        DataType::Scalar(_) | DataType::Vector(..) => ty.clone(),
    }
}
