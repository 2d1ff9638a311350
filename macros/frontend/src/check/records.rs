//! Structs, unions and enums.

use super::Checker;
use super::attributes::Requests;
use super::declarators::{MAX_TYPE_BYTES, MAX_TYPE_DEPTH};
use super::names::{Entity, Role, tag_key};
use crate::model::{AddressSpace, Scalar};
use crate::syntax::Extent;
use crate::typed::{
    Constant, Contents, Derivation, Enum, Kind, Member, MemberRules, Record, RecordId, Type, Value, Varies,
    integer_range, lay_out,
};
use lang_c::ast::{EnumType, StructDeclaration, StructField, StructKind, StructType};
use lang_c::span::Node;
use rustc_hash::FxHashSet;
use std::rc::Rc;

impl Checker<'_> {
    pub(super) fn record(&mut self, node: &Node<StructType>) -> Type {
        let extent = self.extent(node);
        let id = self.record_id(node, extent.start);
        let early = self.attributes.early.remove(&id).unwrap_or_default();
        let Some(declarations) = &node.node.declarations else {
            let requests = self.claim_between(extent.start + 1, extent.end - 1, early);
            self.attributes.early.insert(id, requests);
            return Kind::Record(id).into();
        };

        let mut fields = Vec::new();
        for declaration in declarations {
            match &declaration.node {
                StructDeclaration::Field(field) => self.field(&field.node, &mut fields),
                StructDeclaration::StaticAssert(assertion) => self.static_assertion(assertion),
            }
        }
        let requests = self.claim_attributes(Extent { start: extent.start + 1, ..extent }, early);
        let max_align = self.pragmas.packing_at(extent.start);
        let (mut members, mut seen, mut varies) = (Vec::new(), FxHashSet::default(), requests.varies);
        let count = fields.len();
        for (index, (mut member, own, token)) in fields.into_iter().enumerate() {
            let may_be_flexible = member.ty.is_array() && index + 1 == count;
            if !may_be_flexible && !self.require_size(&member.ty, token) {
                member.ty = Type::unknown();
            }
            if member.name.clone().is_some_and(|name| !seen.insert(name)) {
                self.defined_twice(token);
            }
            varies = varies.max(own.varies);
            members
                .push((member, MemberRules { packed: requests.packed || own.packed, aligned: own.aligned, max_align }));
        }
        let depth = 1 + members.iter().map(|(member, _)| self.depth(&member.ty)).max().unwrap_or(0);
        if depth > MAX_TYPE_DEPTH {
            self.too_deep(extent.start);
            return Type::unknown();
        }
        let laid_out = lay_out(&self.unit, self.unit.records[id].is_union, &mut members, requests.aligned);
        let Some((layout, contents)) = laid_out.filter(|(layout, _)| layout.size <= MAX_TYPE_BYTES) else {
            self.too_large(extent.start);
            return Type::unknown();
        };
        let initialised = if self.unit.records[id].is_union { 1 } else { count };
        let scalar_count = self.scalars_in(members.iter().take(initialised).map(|(member, _)| &member.ty));
        let record = &mut self.unit.records[id];
        record.scalar_count = scalar_count;
        record.members = members.into_iter().map(|(member, _)| member).collect();
        (record.token, record.layout, record.depth) = (extent.start, Some(layout), depth);
        record.contents = Contents { varies: contents.varies.max(varies), ..contents };
        Kind::Record(id).into()
    }

    /// The record that `node` refers to or is about to define.
    fn record_id(&mut self, node: &Node<StructType>, keyword: usize) -> RecordId {
        let is_union = node.node.kind.node == StructKind::Union;
        let defines = node.node.declarations.is_some();
        let tag = node.node.identifier.as_ref().map(|tag| self.token(tag));
        if let Some(tag) = tag {
            let key = tag_key(self.word(tag));
            match if defines { self.names.find_here(&key) } else { self.names.find(&key) } {
                Some(&Entity::Tag(Kind::Record(id))) => {
                    let record = &mut self.unit.records[id];
                    // Its depth is set from the start of its definition, which may hold another.
                    if record.is_union == is_union && !(defines && record.depth > 0) {
                        record.depth = record.depth.max(usize::from(defines));
                        return id;
                    }
                    self.defined_twice(tag);
                }
                Some(_) => self.defined_twice(tag),
                None => {}
            }
            self.names.declare(key, Entity::Tag(Kind::Record(self.unit.records.next_id())));
        }
        self.unit.records.push(Record {
            is_union,
            tag: tag.map(|tag| self.name(tag)),
            token: keyword,
            scope: self.names.scope(),
            typedef_names: Vec::new(),
            members: Vec::new(),
            layout: None,
            contents: Contents::default(),
            depth: usize::from(defines),
            scalar_count: 0,
        })
    }

    fn field(&mut self, field: &StructField, into: &mut Vec<(Member, Requests, usize)>) {
        let specifiers = self.type_specifiers(&field.specifiers);
        let start = specifiers.extent.start;
        if field.declarators.is_empty()
            && let Kind::Record(id) = specifiers.ty.kind
            && self.unit.records[id].tag.is_none()
            && self.unit.records[id].token >= start
        {
            into.push((
                Member { name: None, ty: specifiers.ty.clone(), offset: 0, align: 1 },
                specifiers.requests,
                start,
            ));
        }
        for declarator in &field.declarators {
            let mut declares = self.declarator(&specifiers, declarator.node.declarator.as_ref());
            let token = declares.name.unwrap_or(start);
            if declarator.node.bit_width.is_some() {
                self.error(token, "OpenCL C has no bit-fields", "use a whole integer, with shifts and masks");
            }
            if matches!(declares.ty.kind, Kind::Image(_) | Kind::Sampler | Kind::Event) {
                self.not_data(token, &declares.ty, "members of type");
            }
            if declares.ty.space() != AddressSpace::Private {
                let message =
                    format!("a member cannot be `{}`: it lives where its struct does", declares.ty.space().name());
                self.error(token, message, "remove the address space");
            }
            if self.require_fp16(&declares.ty, token) {
                declares.ty = Type::unknown();
            }
            if let Some(name) = declares.name {
                into.push((
                    Member { name: Some(self.name(name)), ty: declares.ty, offset: 0, align: 1 },
                    declares.requests,
                    name,
                ));
            }
        }
    }

    pub(super) fn enumeration(&mut self, node: &Node<EnumType>) -> Type {
        let extent = self.extent(node);
        let tag = node.node.identifier.as_ref().map(|tag| self.token(tag));
        let key = tag.map(|tag| tag_key(self.word(tag)));
        if node.node.enumerators.is_empty() {
            return match key.and_then(|key| self.names.find(&key)) {
                Some(Entity::Tag(kind)) => kind.clone().into(),
                _ => {
                    let is_announced =
                        self.word(extent.end) == ";" || self.word(extent.start.wrapping_sub(1)) == "typedef";
                    if let Some(tag) = tag.filter(|_| !is_announced && self.word(extent.end) != "*") {
                        self.undeclared(tag, Role::Type);
                    }
                    Type::unknown()
                }
            };
        }
        let fixed = self.fixed_enum_type(extent);
        let (mut constants, mut next, mut varies) = (Vec::new(), Constant::fixed(0), Varies::No);
        let (mut origin, mut distance) = (None, 0);
        for enumerator in &node.node.enumerators {
            if let Some(expression) = &enumerator.node.expression {
                let unknown = Constant { varies: Varies::WithDevice, ..next };
                let (value, constant) = self.integer_expression(expression, "an enum constant's value");
                (next, origin, distance) = (constant.unwrap_or(unknown), Some(Rc::new(value)), 0);
            }
            let (token, value) = (self.token(&enumerator.node.identifier), next.integer().unwrap_or(0));
            let scalar = fixed.unwrap_or_else(|| smallest([Scalar::Int, Scalar::Uint, Scalar::Long], value, value));
            let varying = origin.clone().filter(|_| next.varies != Varies::No);
            let derivation = varying.map(|origin| Rc::new(Derivation::After(origin, distance)));
            self.declare(token, Entity::Enumerator(next, scalar, derivation));
            distance += 1;
            constants.push((self.name(token), value));
            varies = varies.max(next.varies);
            next.value = Value::Integer(value + 1);
        }
        let packed = self.claim_attributes(Extent { start: extent.start + 1, ..extent }, Requests::default()).packed;
        let values = || constants.iter().map(|constant| constant.1);
        let (least, greatest) = (values().min().unwrap_or(0), values().max().unwrap_or(0));
        let widths = [1, 2, 4, 8].into_iter().filter(|&size| packed || size >= 4);
        let candidates = fixed.into_iter().chain(widths.map(|size| Scalar::integer_of(size, least >= 0)));
        let scalar = smallest(candidates, least, greatest);
        let kind = Kind::Enum(self.unit.enums.next_id(), scalar);
        self.unit.enums.push(Enum {
            tag: tag.map(|tag| self.name(tag)),
            token: extent.start,
            scope: self.names.scope(),
            typedef_names: Vec::new(),
            scalar,
            constants,
            varies,
        });
        if let (Some(key), Some(tag)) = (key, tag) {
            if self.names.find_here(&key).is_some() {
                self.defined_twice(tag);
            }
            self.names.declare(key, Entity::Tag(kind.clone()));
        }
        kind.into()
    }

    /// The type in `enum name : type { .. }`.
    fn fixed_enum_type(&mut self, extent: Extent) -> Option<Scalar> {
        let brace = extent.indices().find(|&token| self.word(token) == "{")?;
        let start = (extent.start..brace).rfind(|&token| self.word(token) == ":")? + 1;
        self.side_specifiers(Extent { start, end: brace }, "x;")?.ty.integer()
    }
}

/// The first of `scalars` that holds both values.
fn smallest(scalars: impl IntoIterator<Item = Scalar>, least: i128, greatest: i128) -> Scalar {
    let holds = |scalar: &Scalar| {
        let (low, high) = integer_range(*scalar);
        low <= least && greatest <= high
    };
    scalars.into_iter().find(holds).unwrap_or(Scalar::Ulong)
}
