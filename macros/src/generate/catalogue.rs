//! Merges the files' types, so that a struct that is the same in several files is one Rust type.

use crate::names::{self, Case, Scope};
use crate::select::Bound;
use cl_kernels_frontend::Location;
use cl_kernels_frontend::model::{DataType, Field, Layout, Scalar, Shape, UserType};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};
use std::collections::HashMap;

/// Every named type. Within it, [`DataType::User`] is an index into `types`.
pub(super) struct Catalogue {
    pub types: Vec<UserType>,
    pub names: Vec<Ident>,
    /// Further typedef names, each with its type.
    pub aliases: Vec<(Ident, usize)>,
    /// For each file, where each of its own types is. Nameless enums have no place.
    places: Vec<Vec<Option<usize>>>,
}

impl Catalogue {
    pub fn new(files: &[Bound]) -> Self {
        let mut merged = Merged::default();
        let places = files.iter().map(|file| merged.add_file(&file.compiled.program.types)).collect();
        let types = merged.types;

        let (names, aliases) = assign_names(types.iter().enumerate());
        let names = names.into_iter().map(|(name, _)| name).collect();
        Self { types, names, aliases, places }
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
        let mut scope = Scope::default();
        for name in &self.names {
            scope.take(&name.to_string());
        }
        scope
    }

    /// The same with the aliases.
    pub fn type_names(&self) -> Scope {
        let mut scope = self.value_names();
        for (alias, _) in &self.aliases {
            scope.take(&alias.to_string());
        }
        scope
    }

    pub fn rust_type(&self, ty: &DataType) -> TokenStream {
        match ty {
            DataType::Scalar(scalar) => scalar_type(*scalar),
            DataType::Vector(scalar, lanes) => {
                let name = format_ident!("{}{lanes}", Case::Camel.convert(scalar.name()));
                quote!(__cl::#name)
            }
            DataType::Array(element, length) => {
                let (element, length) = (self.rust_type(element), Literal::u64_unsuffixed(*length));
                quote!([#element; #length])
            }
            DataType::User(index) => {
                let name = &self.names[*index];
                quote!(__types::#name)
            }
        }
    }

    pub fn layout(&self, ty: &DataType) -> Layout {
        let natural = |size| Layout { size, align: size };
        match ty {
            DataType::Scalar(scalar) => natural(scalar.size()),
            DataType::Vector(scalar, lanes) => natural(scalar.size() * u64::from(*lanes).next_power_of_two()),
            DataType::Array(element, length) => {
                let element = self.layout(element);
                Layout { size: element.size.saturating_mul(*length), ..element }
            }
            DataType::User(index) => self.types[*index].layout,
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

#[derive(Default)]
struct Merged<'a> {
    types: Vec<UserType>,
    by_name: HashMap<&'a String, Vec<usize>>,
    /// Files may give one struct from a shared header different typedef names.
    by_location: HashMap<&'a Location, Vec<usize>>,
}

impl<'a> Merged<'a> {
    /// The places of a file's types.
    fn add_file(&mut self, own: &'a [UserType]) -> Vec<Option<usize>> {
        let mut places = Vec::new();
        for ty in own {
            let place = ty.name.as_ref().map(|name| self.add(name, ty, own, &places));
            places.push(place);
        }
        places
    }

    fn add(&mut self, name: &'a String, ty: &'a UserType, own: &[UserType], places: &[Option<usize>]) -> usize {
        let shape = import_shape(&ty.shape, own, places);
        let namesakes = self.by_name.entry(name).or_default();
        let neighbours = self.by_location.entry(&ty.location).or_default();
        // What one file tells apart stays apart, even if a macro defines both in one place.
        let same = namesakes.iter().chain(neighbours.iter()).copied().find(|&index| {
            let known = &self.types[index];
            known.layout == ty.layout && known.shape == shape && !places.contains(&Some(index))
        });
        let Some(index) = same else {
            namesakes.push(self.types.len());
            neighbours.push(self.types.len());
            self.types.push(UserType { shape, ..ty.clone() });
            return self.types.len() - 1;
        };
        self.types[index].needs_byte_bool &= ty.needs_byte_bool;
        let aliases = &mut self.types[index].aliases;
        for alias in [name].into_iter().chain(&ty.aliases) {
            if !aliases.contains(alias) {
                aliases.push(alias.clone());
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
