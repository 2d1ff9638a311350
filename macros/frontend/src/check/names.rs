//! Scopes, and what to say about a name that is in none.

use super::Checker;
use crate::builtins;
use crate::model::Scalar;
use crate::typed::{Constant, Derivation, FILE_SCOPE, FunctionId, Kind, ScopeId, Type, VariableId};
use crate::typos::did_you_mean;
use rustc_hash::FxHashMap;
use std::rc::Rc;

#[derive(Clone)]
pub(super) enum Entity {
    Variable(VariableId),
    /// Several if they are `overloadable`.
    Functions(Vec<FunctionId>),
    Type(Type),
    /// With how to work it out, if it varies.
    Enumerator(Constant, Scalar, Option<Rc<Derivation>>),
    /// A struct, union or enum tag, filed under [`tag_key`].
    Tag(Kind),
}

pub(super) fn tag_key(tag: &str) -> Rc<str> {
    format!("tag {tag}").into()
}

pub(super) struct Names {
    /// Each name's meanings, innermost last.
    meanings: FxHashMap<Rc<str>, Vec<(ScopeId, Entity)>>,
    /// The open scopes, and the names declared in each.
    open: Vec<(ScopeId, Vec<Rc<str>>)>,
}

/// Built-in type names lie outside the file, which may declare them again.
const BUILT_IN: ScopeId = ScopeId(u32::MAX);

impl Names {
    pub fn new(version: u32) -> Self {
        let types = builtins::type_names().into_iter().filter(|(_, _, since)| *since <= version);
        let meanings = types.map(|(name, ty, _)| (name.into(), vec![(BUILT_IN, Entity::Type(ty))])).collect();
        Self { meanings, open: vec![(FILE_SCOPE, Vec::new())] }
    }

    pub fn scope(&self) -> ScopeId {
        self.open.last().map_or(FILE_SCOPE, |scope| scope.0)
    }

    pub fn find(&self, name: &str) -> Option<&Entity> {
        Some(&self.meanings.get(name)?.last()?.1)
    }

    pub fn find_here(&self, name: &str) -> Option<&Entity> {
        let (scope, entity) = self.meanings.get(name)?.last()?;
        (*scope == self.scope()).then_some(entity)
    }

    pub fn declare(&mut self, name: Rc<str>, entity: Entity) {
        if let Some((scope, declared)) = self.open.last_mut() {
            self.meanings.entry(Rc::clone(&name)).or_default().push((*scope, entity));
            declared.push(name);
        }
    }
}

/// What a missing name was used as.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Variable,
    Function,
    Type,
}

impl Checker<'_> {
    pub(super) fn scoped<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let scope = self.unit.scopes.push(self.names.scope());
        self.names.open.push((scope, Vec::new()));
        let result = inside(self);
        for name in self.names.open.pop().map(|scope| scope.1).unwrap_or_default() {
            self.names.meanings.get_mut(&name).and_then(Vec::pop);
        }
        result
    }

    /// Declares the name at `token`, which must be new to this scope.
    pub(super) fn declare(&mut self, token: usize, entity: Entity) {
        let name = self.name(token);
        if self.names.find_here(&name).is_some() {
            self.defined_twice(token);
        }
        self.names.declare(name, entity);
    }

    pub(super) fn defined_twice(&mut self, token: usize) {
        let message = format!("`{}` is defined twice in this scope", self.word(token));
        self.error(token, message, "rename or remove one of them");
    }

    /// Reports the undeclared name at `token`, unless a driver may declare it.
    pub(super) fn undeclared(&mut self, token: usize, role: Role) {
        let name = self.name(token);
        let may_be_vendors = match role {
            Role::Variable => builtins::may_be_vendors_constant(&name),
            Role::Function => builtins::may_be_vendors(&name),
            Role::Type => builtins::may_be_vendors_type(&name),
        };
        let from_cuda = cuda_counterpart(&name).map(|ours| format!("that is CUDA's name: use `{ours}`"));
        if (may_be_vendors && from_cuda.is_none()) || self.lost_names.contains(&name) || self.is_overwhelmed() {
            return;
        }
        // Once is enough for a function, as every use has the same cure.
        if self.function.is_some() && role == Role::Variable && !self.jumps.undeclared.insert(Rc::clone(&name)) {
            return;
        }
        if let Some(since) = builtins::type_named(&name).filter(|since| *since > self.unit.version) {
            return self.too_new(token, &format!("`{name}`"), since);
        }
        if &*name == "pipe" && role == Role::Type {
            return self.too_new(token, "`pipe`", 200);
        }
        let (noun, advice) = match role {
            Role::Variable => ("variable", format!("declare it, or if it is a macro add `-D{name}=..` to `flags`")),
            Role::Function => ("function", "declare it before this call".to_owned()),
            Role::Type => ("type", format!("declare it, or if it is a macro add `-D{name}=..` to `flags`")),
        };
        let mut known: Vec<&str> = match role {
            Role::Variable => builtins::constant_names().collect(),
            Role::Function => builtins::function_names().collect(),
            Role::Type => vec!["char", "short", "int", "long", "float", "double", "void", "unsigned"],
        };
        known.extend(self.names.meanings.iter().filter_map(|(known, meanings)| {
            let fits = matches!(
                (role, &meanings.last()?.1),
                (Role::Variable, Entity::Variable(_) | Entity::Enumerator(..))
                    | (Role::Function, Entity::Functions(_))
                    | (Role::Type, Entity::Type(_))
            );
            fits.then_some(&**known)
        }));
        let is_bool = self.job.constants.iter().any(|constant| constant.is_bool && *constant.name == *name);
        let help = from_cuda
            .or_else(|| {
                is_bool.then(|| format!("a `bool` constant is undefined when false: test it with `#ifdef {name}`"))
            })
            .or_else(|| self.other_meaning(&name, role))
            .or_else(|| did_you_mean(&name, known))
            .unwrap_or(advice);
        self.error(token, format!("cannot find {noun} `{name}`"), help);
    }

    /// Advice for a name that exists, though not in this role.
    fn other_meaning(&self, name: &str, role: Role) -> Option<String> {
        match (role, self.names.find(name), self.names.find(&tag_key(name))) {
            (Role::Type, _, Some(Entity::Tag(kind))) => {
                let keyword = match kind {
                    Kind::Record(id) if self.unit.records[*id].is_union => "union",
                    Kind::Record(_) => "struct",
                    _ => "enum",
                };
                Some(format!("write `{keyword} {name}`, or add a `typedef`"))
            }
            (Role::Type, ..) => {
                let device_name = name.strip_prefix("cl_").filter(|rest| builtins::is_numeric_type(rest))?;
                Some(format!("that is the host's name for it: write `{device_name}`"))
            }
            (_, Some(Entity::Type(_)), _) => Some(format!("`{name}` is a type; a cast is written `({name})(..)`")),
            (Role::Variable, ..) if builtins::is_function(name) => {
                Some(format!("it is a function: write `{name}(..)`"))
            }
            _ => None,
        }
    }
}

fn cuda_counterpart(name: &str) -> Option<&'static str> {
    Some(match name {
        "threadIdx" => "get_local_id",
        "blockIdx" => "get_group_id",
        "blockDim" => "get_local_size",
        "gridDim" => "get_num_groups",
        "__syncthreads" => "barrier(CLK_LOCAL_MEM_FENCE)",
        _ => return None,
    })
}
