//! Kernels and their parameters, as the host sees them.

use super::data_types::DataTypes;
use crate::Job;
use crate::analysis::Summary;
use crate::ir::Hazard;
use crate::model::{AddressSpace, Kernel, Metadata, Parameter, ParameterKind, Reason};
use crate::problem::Problem;
use crate::sources::Sources;
use crate::typed::{FunctionId, Kind, Type, Unit, Varies};

pub(super) struct Reader<'a, 'b> {
    pub job: &'a Job,
    pub sources: &'a Sources,
    pub unit: &'a Unit,
    pub types: &'b mut DataTypes<'a>,
    pub problems: &'b mut Vec<Problem>,
}

impl Reader<'_, '_> {
    pub fn kernel(&mut self, id: FunctionId, summary: &Summary, fingerprint: u64) -> Kernel {
        let function = &self.unit.functions[id];
        let mut obstacle = summary.hazard.clone();
        let mut parameters = Vec::new();
        for (position, parameter) in function.signature.parameters.iter().enumerate() {
            let token = parameter.name.unwrap_or(parameter.extent.start);
            let name = self.unit.tokens[token].text.to_string();
            let kind = self.kind(&parameter.ty, &format!("{}_{name}", function.name), summary, position, token);
            if let ParameterKind::Raw(what) = &kind {
                obstacle.get_or_insert(Hazard::new(format!("takes `{name}`, which is {what}"), self.unit.span(token)));
            }
            let varies = parameter.ty.pointee().map(|element| self.unit.contents(element).varies);
            parameters.push(Parameter {
                needs_byte_bool: matches!(kind, ParameterKind::Buffer { .. }) && varies == Some(Varies::WithBool),
                name,
                declaration: self.unit.text(parameter.extent),
                kind,
                metadata: self.metadata(&parameter.ty),
            });
        }
        let header = function.definition.as_ref().map(|definition| definition.header);
        let span = self.unit.span(function.token);
        Kernel {
            name: function.name.to_string(),
            location: self.sources.location(span),
            file: self.sources.canonical_path(span),
            signature: header.map(|header| self.unit.text(header)).unwrap_or_default(),
            comment: header.and_then(|header| self.sources.comment_before(self.unit.span(header.start))),
            parameters,
            required_local_size: function
                .required_local_size
                .map(|sizes| sizes.map(|size| size.integer().unwrap_or(1) as u64)),
            dimensions: summary.dimensions(),
            unsafe_because: obstacle.map(|Hazard { what, span }| Reason::new(what, self.sources.location(span))),
            fingerprint,
        }
    }

    fn kind(&mut self, ty: &Type, type_name: &str, summary: &Summary, position: usize, token: usize) -> ParameterKind {
        let data = ty.pointee().unwrap_or(ty);
        if let Varies::WithConstant(index) = self.unit.contents(data).varies {
            let constant = &self.job.constants[index].name;
            let message = format!(
                "the run-time constant `{constant}` would change the type of `{}`",
                self.unit.tokens[token].text
            );
            let help = format!(
                "bind the file once for each value, with `file(.., module = .., flags = [\"-D{constant}=..\"])`"
            );
            self.problems.push(Problem::error(self.unit.span(token), message).help(help));
        }
        let mirrored = match (&ty.kind, data.space()) {
            (Kind::Sampler, _) => Some(ParameterKind::Sampler),
            (Kind::Image(image), _) => image.shape.map(|shape| ParameterKind::Image {
                shape,
                access: image.access,
                uses: summary.pixel_uses[position],
            }),
            (Kind::Pointer(_), AddressSpace::Local) if data.is_void() => Some(ParameterKind::Local(1)),
            // The host never reads local memory, so the largest size that a device could use will do.
            (Kind::Pointer(_), AddressSpace::Local) if !self.unit.contents(data).opaque => {
                self.unit.layout(data).map(|layout| ParameterKind::Local(layout.size.max(1)))
            }
            (Kind::Pointer(_), space) => {
                let mirrored = self.types.of(data, type_name).or_else(|| self.types.with_bool(data, type_name));
                let element = if data.is_void() { Some(None) } else { mirrored.map(Some) };
                let constant = space == AddressSpace::Constant;
                element.map(|element| ParameterKind::Buffer {
                    element,
                    constant,
                    written: !constant && summary.writes_parameter(position),
                })
            }
            _ => self.types.of(ty, type_name).map(ParameterKind::Value),
        };
        mirrored.unwrap_or_else(|| ParameterKind::Raw(self.why_raw(ty)))
    }

    fn why_raw(&self, ty: &Type) -> String {
        let data = ty.pointee().unwrap_or(ty);
        let (name, prefix) = (self.unit.describe(data), if ty.is_pointer() { "a pointer to" } else { "a" });
        match &data.kind {
            Kind::Pipe(..) => "a pipe".to_owned(),
            Kind::Opaque("queue_t") => "a device queue".to_owned(),
            Kind::Unknown => "of a type that is not known".to_owned(),
            Kind::Image(image) => format!("an `{}`", image.name),
            Kind::Record(_) if self.unit.contents(data).pointer => format!("{prefix} `{name}`, which holds pointers"),
            _ => format!("{prefix} `{name}`, whose layout depends on the device"),
        }
    }

    fn metadata(&self, ty: &Type) -> Metadata {
        let (data, access) = match &ty.kind {
            Kind::Pointer(pointee) => (&**pointee, None),
            Kind::Pipe(element, access) => (&**element, Some(*access)),
            Kind::Image(image) => (ty, Some(image.access)),
            _ => (ty, None),
        };
        let base_type = match &data.kind {
            Kind::Record(id) if self.unit.records[*id].is_union => "union".to_owned(),
            Kind::Record(_) => "struct".to_owned(),
            Kind::Array(..) => "array".to_owned(),
            Kind::Enum(..) => "enum".to_owned(),
            Kind::Pointer(_) => "pointer".to_owned(),
            Kind::Image(image) => image.name.to_owned(),
            plain => self.unit.describe(&plain.clone().into()),
        };
        Metadata {
            address_space: if access.is_some() { AddressSpace::Global } else { data.space() },
            is_pointer: ty.is_pointer(),
            pointee_const: ty.is_pointer() && data.is_read_only(),
            is_restrict: ty.qualifiers.is_restrict,
            base_type,
            access,
            layout: self.unit.layout(data),
        }
    }
}
