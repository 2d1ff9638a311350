//! Compiles a generic file once for each of its types, and widens the first result to cover them all.

use crate::discover::Unit;
use crate::names;
use crate::options::Generics;
use cl_kernels_frontend::Diagnostic;
use cl_kernels_frontend::model::{Compiled, Field, Kernel, Parameter, ParameterKind, Program, Shape, UserType};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::mem::discriminant;

/// Returns each unit's other forms, in order. A unit has none if they do not fit its first, which is an error.
pub(crate) fn compile_others(units: &[Unit], generics: &Generics, firsts: &mut [Compiled]) -> Vec<Vec<Program>> {
    let cases: Vec<Vec<usize>> =
        firsts.iter().map(|first| generics.distinct_cases(&first.program.generics_used).collect()).collect();
    let jobs = units.iter().zip(&cases).flat_map(|(unit, cases)| cases[1..].iter().map(|&case| unit.job(case)));
    let jobs: Vec<_> = jobs.collect();
    if jobs.is_empty() {
        return vec![Vec::new(); units.len()];
    }
    let mut compiled = cl_kernels_frontend::compile_all(&jobs).into_iter();
    let joined = firsts.iter_mut().zip(&cases).map(|(first, cases)| {
        let labels: Vec<_> = cases.iter().map(|&case| label(generics, case, &first.program.generics_used)).collect();
        join(first, compiled.by_ref().take(cases.len() - 1).collect(), &labels)
    });
    joined.collect()
}

/// Such as "`REAL` is `f64`".
fn label(generics: &Generics, case: usize, used: &[usize]) -> String {
    let part = |&it: &usize| format!("`{}` is `{}`", generics.0[it].name, names::primitive(generics.scalar(case, it)));
    used.iter().map(part).collect::<Vec<_>>().join(" and ")
}

fn join(first: &mut Compiled, others: Vec<Compiled>, labels: &[String]) -> Vec<Program> {
    first.diagnostics = diagnostics([&*first].into_iter().chain(&others).collect(), labels);
    first.files_read.extend(others.iter().flat_map(|other| other.files_read.clone()));
    let others: Vec<_> = others.into_iter().map(|other| other.program).collect();
    for (other, label) in others.iter().zip(&labels[1..]) {
        let Some(what) = difference(&first.program, other) else { continue };
        if !first.has_errors() {
            let text = format!(
                "{what} is not the same where {label}\n\
                 note: a generic can change the types of arguments and fields, but not their names or kinds\n\
                 help: bind the file once for each type, with `file(.., module = .., flags = [\"-D..\"])`"
            );
            first.diagnostics.push(Diagnostic { lint: None, text });
        }
        return Vec::new();
    }
    others.iter().for_each(|other| absorb(&mut first.program, other));
    others
}

/// Those of every form, once each. One that only some forms have says which is the first of them.
fn diagnostics(forms: Vec<&Compiled>, labels: &[String]) -> Vec<Diagnostic> {
    let has = |form: &&Compiled, wanted: &Diagnostic| {
        form.diagnostics.iter().any(|own| own.text.lines().next() == wanted.text.lines().next())
    };
    let mut all = Vec::new();
    for (index, (form, label)) in forms.iter().zip(labels).enumerate() {
        for new in form.diagnostics.iter().filter(|own| !forms[..index].iter().any(|form| has(form, own))) {
            let mut new = new.clone();
            if !forms.iter().all(|form| has(form, &new)) {
                new.text += &format!("\nnote: this is where {label}");
            }
            all.push(new);
        }
    }
    all
}

/// The first thing that keeps one set of Rust items from serving both, with its place.
fn difference(ours: &Program, theirs: &Program) -> Option<String> {
    if let Some(kernel) = first_unmatched(&ours.kernels, &theirs.kernels, kernels_match) {
        return Some(format!("{}: the kernel `{}`", kernel.location, kernel.name));
    }
    if let Some(ty) = first_unmatched(&ours.types, &theirs.types, types_match) {
        return Some(format!("{}: the type `{}`", ty.location, ty.name.as_deref().unwrap_or("enum")));
    }
    ((&ours.constants_used, &ours.generics_used) != (&theirs.constants_used, &theirs.generics_used))
        .then(|| format!("{}: the set of constants and generics that the file uses", ours.description.path))
}

fn first_unmatched<'a, T>(ours: &'a [T], theirs: &'a [T], matches: fn(&T, &T) -> bool) -> Option<&'a T> {
    let matched = ours.iter().zip(theirs).take_while(|(ours, theirs)| matches(ours, theirs)).count();
    ours.get(matched).or(theirs.get(matched))
}

fn kernels_match(ours: &Kernel, theirs: &Kernel) -> bool {
    let matches = |ours: &Parameter, theirs: &Parameter| {
        use ParameterKind::{Buffer, Image};
        let is_same_kind = match (&ours.kind, &theirs.kind) {
            (Buffer { element: a, .. }, Buffer { element: b, .. }) => a.is_some() == b.is_some(),
            (Image { shape: a, access: c, .. }, Image { shape: b, access: d, .. }) => (a, c) == (b, d),
            (a, b) => discriminant(a) == discriminant(b),
        };
        is_same_kind && (&ours.name, ours.needs_byte_bool) == (&theirs.name, theirs.needs_byte_bool)
    };
    ours.name == theirs.name && first_unmatched(&ours.parameters, &theirs.parameters, matches).is_none()
}

fn types_match(ours: &UserType, theirs: &UserType) -> bool {
    let is_same_shape = match (&ours.shape, &theirs.shape) {
        (Shape::Struct(a), Shape::Struct(b)) | (Shape::Union(a), Shape::Union(b)) => {
            first_unmatched(a, b, |a: &Field, b| a.name == b.name).is_none()
        }
        (Shape::Enum(..), Shape::Enum(..)) if ours.name.is_none() => true,
        (a, b) => a == b,
    };
    ours.name == theirs.name && is_same_shape
}

/// Widens the kernels of `ours` to cover those of `theirs`, and drops the names that mean something else there.
fn absorb(ours: &mut Program, theirs: &Program) {
    for (kernel, other) in ours.kernels.iter_mut().zip(&theirs.kernels) {
        kernel.include_uses_of(other);
        kernel.dimensions = kernel.dimensions.filter(|_| kernel.dimensions == other.dimensions);
        kernel.required_local_size.take_if(|size| Some(*size) != other.required_local_size);
        let mut hasher = DefaultHasher::new();
        (kernel.fingerprint, other.fingerprint, &ours.generics_used).hash(&mut hasher);
        kernel.fingerprint = hasher.finish();
    }
    ours.defines.retain(|define| theirs.defines.contains(define));
    for (ty, other) in ours.types.iter_mut().zip(&theirs.types) {
        ty.aliases.retain(|alias| other.aliases.contains(alias));
        if let (Shape::Enum(_, constants), Shape::Enum(_, others)) = (&mut ty.shape, &other.shape) {
            constants.retain(|constant| others.contains(constant));
        }
    }
}
