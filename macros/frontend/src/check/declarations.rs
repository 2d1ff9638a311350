//! Declarations, sorted into typedefs, prototypes and variables.

use super::Checker;
use super::declarators::Declares;
use super::names::Entity;
use super::specifiers::Storage;
use crate::typed::{Alias, FILE_SCOPE, Kind, Stmt, StmtKind, Varies};
use lang_c::ast;
use lang_c::span::Node;
use std::rc::Rc;

impl Checker<'_> {
    pub(super) fn declaration(&mut self, node: &Node<ast::Declaration>) -> Stmt {
        let specifiers = self.specifiers(&node.node.specifiers);
        let mut variables = Vec::new();
        for declarator in &node.node.declarators {
            let declares = self.declarator(&specifiers, Some(&declarator.node.declarator));
            let Some(name) = declares.name else { continue };
            match &declares.ty.kind {
                _ if specifiers.storage == Storage::Typedef => self.typedef(name, declares),
                Kind::Function(signature) => {
                    let id = self.declare_function(name, signature, &specifiers, &declares.requests);
                    self.keep_attributes(id, self.with_attributes(self.extent(node)));
                }
                _ => {
                    let declared = self.variable(name, declares.ty, specifiers.storage, declarator);
                    self.unit.variables[declared.variable].align = declares.requests.aligned;
                    variables.push(declared);
                }
            }
        }
        let kind = if variables.is_empty() { StmtKind::Empty } else { StmtKind::Declaration(variables) };
        Stmt { kind, extent: self.extent(node) }
    }

    fn typedef(&mut self, token: usize, Declares { mut ty, requests, .. }: Declares) {
        let name = self.name(token);
        if requests.aligned.is_some() {
            let device_sized = ty.is_device_sized() || requests.varies != Varies::No;
            ty.alias = Some(Rc::new(Alias { name: Rc::clone(&name), align: requests.aligned, device_sized }));
        }
        match self.names.find_here(&name) {
            Some(Entity::Type(earlier)) if earlier.same_as(&ty) => return,
            _ => self.declare(token, Entity::Type(ty.clone())),
        }
        if self.names.scope() == FILE_SCOPE {
            match ty.kind {
                Kind::Record(id) => self.unit.records[id].typedef_names.push(name),
                Kind::Enum(id, _) => self.unit.enums[id].typedef_names.push(name),
                _ => {}
            }
        }
    }

    pub(super) fn static_assertion(&mut self, node: &Node<ast::StaticAssert>) {
        let holds = self.integer_constant(&node.node.expression, "a static assertion");
        if holds.is_some_and(|holds| {
            holds.integer() == Some(0) && !matches!(holds.varies, Varies::WithBool | Varies::WithDevice)
        }) {
            let message = format!("static assertion failed: {}", self.unit.text(self.extent(&node.node.message)));
            self.error(self.token(node), message, "mend what it checks");
        }
    }
}
