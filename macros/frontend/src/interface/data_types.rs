//! The types that the host can mirror.

use crate::model::{DataType, Field, Layout, Scalar, Shape, UserType};
use crate::sources::Sources;
use crate::typed::{EnumId, FILE_SCOPE, Kind, RecordId, Type, Unit, Varies};
use rustc_hash::{FxHashMap, FxHasher};
use std::hash::{Hash, Hasher};
use std::rc::Rc;

pub(super) struct DataTypes<'a> {
    sources: &'a Sources,
    unit: &'a Unit,
    types: Vec<UserType>,
    hashes: Vec<u64>,
    /// By the token of the keyword that defines it.
    indices: FxHashMap<usize, usize>,
}

/// A hash of a type's layout and member names, given those of the user's types.
pub(super) fn hash(ty: &DataType, user_hashes: &[u64]) -> u64 {
    let mut hasher = FxHasher::default();
    match ty {
        DataType::User(index) => return user_hashes[*index],
        DataType::Array(element, length) => (hash(element, user_hashes), length).hash(&mut hasher),
        plain => plain.hash(&mut hasher),
    }
    hasher.finish()
}

impl<'a> DataTypes<'a> {
    /// Starts with the file's named structs and unions, and all its enums.
    pub fn new(sources: &'a Sources, unit: &'a Unit) -> Self {
        let mut types = Self { sources, unit, types: Vec::new(), hashes: Vec::new(), indices: FxHashMap::default() };
        for (id, record) in unit.records.entries() {
            if record.scope == FILE_SCOPE && (record.tag.is_some() || !record.typedef_names.is_empty()) {
                types.of(&Kind::Record(id).into(), "");
            }
        }
        for (id, enumeration) in unit.enums.entries() {
            if enumeration.scope == FILE_SCOPE && enumeration.varies == Varies::No {
                types.enumeration(id, None);
            }
        }
        types
    }

    pub fn finish(self) -> (Vec<UserType>, Vec<u64>) {
        (self.types, self.hashes)
    }

    /// `None` if the type's layout is not the same everywhere. A nameless type is given `name`.
    pub fn of(&mut self, ty: &Type, name: &str) -> Option<DataType> {
        (self.unit.contents(ty).varies == Varies::No).then(|| self.mirror(ty, name))?
    }

    /// The same for a type whose layout depends on the size of `bool` and nothing else. A `bool` becomes a `uchar`,
    /// since a kernel can store any byte there.
    pub fn with_bool(&mut self, ty: &Type, name: &str) -> Option<DataType> {
        let known = self.types.len();
        let mirrored = (self.unit.contents(ty).varies == Varies::WithBool).then(|| self.mirror(ty, name))?;
        self.types[known..].iter_mut().for_each(|new| new.needs_byte_bool = true);
        mirrored
    }

    fn mirror(&mut self, ty: &Type, name: &str) -> Option<DataType> {
        Some(match &ty.kind {
            Kind::Bool => DataType::Scalar(Scalar::Uchar),
            Kind::Enum(id, _) if self.unit.enums[*id].varies == Varies::No => {
                DataType::User(self.enumeration(*id, Some(name)))
            }
            Kind::Scalar(scalar) | Kind::Atomic(scalar) | Kind::Enum(_, scalar) => DataType::Scalar(*scalar),
            Kind::Vector(scalar, lanes) => DataType::Vector(*scalar, *lanes),
            Kind::Array(element, length) => {
                DataType::Array(Box::new(self.mirror(element, name)?), length.value.unwrap_or(0))
            }
            Kind::Record(id) => DataType::User(self.record(*id, name)?),
            _ => return None,
        })
    }

    fn record(&mut self, id: RecordId, fallback: &str) -> Option<usize> {
        let record = &self.unit.records[id];
        let layout = record.layout?;
        if let Some(&index) = self.indices.get(&record.token) {
            return Some(index);
        }
        let name = record.typedef_names.first().or(record.tag.as_ref()).map_or(fallback, |name| name).to_owned();
        let (mut fields, mut anonymous) = (Vec::new(), 0);
        for member in &record.members {
            let member_name = member.name.as_deref().map(str::to_owned).unwrap_or_else(|| {
                anonymous += 1;
                format!("anonymous_{anonymous}")
            });
            let ty = match record.contents.varies {
                Varies::No => self.mirror(&member.ty, &format!("{name}_{member_name}"))?,
                _ => self.mirror(&self.without_nameless_enum(&member.ty), &format!("{name}_{member_name}"))?,
            };
            fields.push(Field { name: member_name, ty, offset: member.offset });
        }
        let shape = if record.is_union { Shape::Union(fields) } else { Shape::Struct(fields) };
        Some(self.add(record.token, Some(name), &record.typedef_names, layout, shape))
    }

    /// Naming an enum would move its constants, which programs that use only raw setters have as plain ones.
    fn without_nameless_enum(&self, ty: &Type) -> Type {
        match &ty.kind {
            Kind::Array(element, length) => Kind::Array(Rc::new(self.without_nameless_enum(element)), *length).into(),
            Kind::Enum(id, scalar) => {
                let enumeration = &self.unit.enums[*id];
                let is_named = enumeration.tag.is_some() || !enumeration.typedef_names.is_empty();
                if is_named { ty.clone() } else { (*scalar).into() }
            }
            _ => ty.clone(),
        }
    }

    fn enumeration(&mut self, id: EnumId, fallback: Option<&str>) -> usize {
        let enumeration = &self.unit.enums[id];
        let own = enumeration.typedef_names.first().or(enumeration.tag.as_ref());
        let name = own.map(|name| &**name).or(fallback).map(str::to_owned);
        if let Some(&index) = self.indices.get(&enumeration.token) {
            self.types[index].name = self.types[index].name.take().or(name);
            return index;
        }
        let constants = enumeration.constants.iter().map(|(name, value)| (name.to_string(), *value)).collect();
        let layout = Layout { size: enumeration.scalar.size(), align: enumeration.scalar.size() };
        self.add(
            enumeration.token,
            name,
            &enumeration.typedef_names,
            layout,
            Shape::Enum(enumeration.scalar, constants),
        )
    }

    fn add(
        &mut self,
        keyword: usize,
        name: Option<String>,
        typedef_names: &[Rc<str>],
        layout: Layout,
        shape: Shape,
    ) -> usize {
        let mut hasher = FxHasher::default();
        layout.hash(&mut hasher);
        match &shape {
            Shape::Enum(scalar, constants) => (scalar, constants).hash(&mut hasher),
            Shape::Struct(fields) | Shape::Union(fields) => {
                fields
                    .iter()
                    .for_each(|field| (&field.name, field.offset, hash(&field.ty, &self.hashes)).hash(&mut hasher));
            }
        }
        let is_typedef = keyword > 0 && &*self.unit.tokens[keyword - 1].text == "typedef";
        self.hashes.push(hasher.finish());
        self.types.push(UserType {
            name,
            aliases: typedef_names.iter().skip(1).map(|alias| alias.to_string()).collect(),
            location: self.sources.location(self.unit.span(keyword)),
            comment: self.sources.comment_before(self.unit.span(keyword - usize::from(is_typedef))),
            layout,
            shape,
            needs_byte_bool: false,
        });
        self.indices.insert(keyword, self.types.len() - 1);
        self.types.len() - 1
    }
}
