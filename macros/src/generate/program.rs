//! The module of one file.

use super::catalogue::Catalogue;
use super::choices::Choices;
use super::constants::NamedConstant;
use super::kernel::{self, Context};
use super::tree::Tree;
use super::{description, docs};
use crate::names::{Case, Scope};
use crate::options::Constant;
use crate::select::Bound;
use cl_kernels_frontend::model::{DataType, Kernel, Number, ParameterKind, Program, Scalar};
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use std::collections::HashMap;

/// A kernel, as the index of its file and its index there.
type KernelId = (usize, usize);

/// Every file, with the names of what it declares.
pub(super) struct Programs<'a> {
    files: &'a [Bound<'a>],
    pub choices: Choices<'a>,
    catalogue: &'a Catalogue<'a>,
    tree: &'a Tree,
    imports: &'a TokenStream,
    kernel_names: Vec<Vec<Ident>>,
    /// For each kernel, the one whose struct stands for it.
    owners: Vec<Vec<KernelId>>,
    constants: Vec<Vec<NamedConstant>>,
}

impl<'a> Programs<'a> {
    pub fn new(
        files: &'a [Bound<'a>],
        runtime_constants: &'a [Constant],
        catalogue: &'a Catalogue<'a>,
        tree: &'a Tree,
        imports: &'a TokenStream,
    ) -> Self {
        let programs = || files.iter().map(|file| &file.compiled.program);
        let kernel_names: Vec<_> = programs()
            .map(|program| Scope::default().assign(Case::Camel, program.kernels.iter().map(|kernel| &kernel.name)))
            .collect();
        let constants = programs()
            .map(|program| NamedConstant::all_in(program, &mut Scope::reserving(&[description::STATIC_NAME])))
            .collect();
        let types = catalogue.names.iter().chain(catalogue.aliases.iter().map(|(alias, _)| alias));
        let taken = types.chain(kernel_names.iter().flatten()).chain(&catalogue.traits.names);
        let choices = Choices::new(runtime_constants, &mut Scope::holding(taken.map(Ident::to_string)));
        Self { files, choices, catalogue, tree, imports, kernel_names, owners: owners(files), constants }
    }

    /// Each kernel's name, its path from the user's module, and its owner.
    pub fn kernels(&self) -> impl Iterator<Item = (Ident, TokenStream, KernelId)> {
        (0..self.files.len()).flat_map(move |file| {
            let kernels = self.kernel_names[file].iter().zip(&self.owners[file]);
            kernels.map(move |(name, owner)| (name.clone(), self.path(file, name), *owner))
        })
    }

    /// Each constant's name, its path from the user's module, and its value.
    pub fn defines(&self) -> impl Iterator<Item = (Ident, TokenStream, Number)> {
        self.all_constants()
            .map(|(file, constant)| (constant.name.clone(), self.path(file, &constant.name), constant.define.value))
    }

    /// The same for the constants of nameless enums, with paths from the module of types.
    pub fn enum_constants(&self) -> impl Iterator<Item = (Ident, TokenStream, Number)> {
        let from_enums = self.all_constants().filter(|(_, constant)| constant.is_from_enum);
        from_enums.map(|(file, constant)| {
            let path = self.path(file, &constant.name);
            (constant.name.clone(), quote!(super::#path), constant.define.value)
        })
    }

    pub fn module(&self, file: usize) -> TokenStream {
        let Bound { unit, compiled, .. } = self.files[file];
        let program = &compiled.program;
        let used = program.constants_used.iter().map(|&index| &self.choices.fields[index]);
        let constants: Vec<_> = used.map(|(constant, field)| (*constant, field)).collect();
        let (traits, generics) = (&self.catalogue.traits, &program.generics_used);
        let (parameters, form) = (traits.parameters(generics), traits.form(generics));
        let module_path = self.tree.path(file);
        let supers = module_path.iter().map(|_| quote!(super));
        let top = quote!(#(#supers)::*);
        let kernels = (program.kernels.iter().enumerate()).map(|(index, kernel)| {
            let name = &self.kernel_names[file][index];
            let (owner_file, owner_index) = self.owners[file][index];
            if owner_file == file {
                let (types, bytes) = self.argument_types(file, index);
                let context = Context { constants: &constants, parameters: &parameters, form: &form, types, bytes };
                let earlier = program.kernels[..index].iter().filter_map(Kernel::raw_form);
                match kernel.raw_form() {
                    None => kernel::items(kernel, name, index, &context),
                    Some(raw) => {
                        let raw_index = program.kernels.len() + earlier.count();
                        kernel::items_of_both_forms([(&raw, raw_index), (kernel, index)], name, &context)
                    }
                }
            } else {
                let owner = self.path(owner_file, &self.kernel_names[owner_file][owner_index]);
                quote!(pub use #top::#owner as #name;)
            }
        });
        let owns_a_kernel = self.owners[file].iter().any(|(owner, _)| *owner == file);
        let description = owns_a_kernel.then(|| description::item(&self.files[file]));
        let choices = &self.choices.name;
        let choices = (!constants.is_empty()).then(|| quote!(use #top::__choices::#choices as __constants;));
        let traits = traits.import(&top);
        let defines = self.constants[file].iter().map(NamedConstant::item);
        let types = self.types(file, &top);

        let flags = unit.flags().join(" ");
        let flags = if flags.is_empty() { flags } else { format!(", with {}", docs::code(&flags)) };
        let doc = format!("The program in {}{flags}.", docs::code(&program.description.path));
        let (name, imports) = (module_path.last(), self.imports);
        quote! {
            #[doc = #doc]
            pub mod #name { #imports #traits #choices #types #description #(#defines)* #(#kernels)* }
        }
    }

    /// [`Context::types`] and [`Context::bytes`] for a kernel.
    fn argument_types(&self, file: usize, kernel: usize) -> (Vec<Option<TokenStream>>, u64) {
        let forms = self.files[file].cases(self.catalogue.traits.generics);
        let (mut types, mut bytes) = (Vec::new(), 0u64);
        for (position, parameter) in forms[0].kernels[kernel].parameters.iter().enumerate() {
            let data = |form: &&Program| match &form.kernels[kernel].parameters[position].kind {
                ParameterKind::Value(ty) | ParameterKind::Buffer { element: Some(ty), .. } => {
                    Some(self.catalogue.import(file, &form.types, ty))
                }
                _ => None,
            };
            let mut cases: Option<Vec<_>> = forms.iter().map(data).collect();
            if let ParameterKind::Value(_) = parameter.kind {
                let sizes = cases.iter().flatten().enumerate().map(|(case, ty)| self.catalogue.layout(ty, case).size);
                bytes = bytes.saturating_add(sizes.max().unwrap_or(0));
            } else {
                cases.take_if(|cases| cases.iter().all(|ty| *ty == DataType::Scalar(Scalar::Char)));
            }
            types.push(cases.map(|cases| self.catalogue.rust_type(&cases)));
        }
        (types, bytes)
    }

    /// The file's own view of the types, in which no other file's can cause a suffix.
    fn types(&self, file: usize, top: &TokenStream) -> Option<TokenStream> {
        let own = &self.files[file].compiled.program.types;
        let (shared, local): (Vec<_>, Vec<_>) = self.catalogue.names_in_file(file, own).into_iter().unzip();
        (!shared.is_empty()).then(|| {
            quote! {
                use #top::types as __types;
                /// This file's structs, unions and enums.
                pub mod types { pub use super::#top::types::{#(#shared as #local),*}; }
            }
        })
    }

    fn all_constants(&self) -> impl Iterator<Item = (usize, &NamedConstant)> {
        let files = self.constants.iter().enumerate();
        files.flat_map(|(file, constants)| constants.iter().map(move |constant| (file, constant)))
    }

    fn path(&self, file: usize, name: &Ident) -> TokenStream {
        let module = self.tree.path(file);
        quote!(#(#module::)* #name)
    }
}

/// An included kernel that comes out the same in several files is bound once: in the file that
/// defines it if that is bound, else in the first.
fn owners(files: &[Bound]) -> Vec<Vec<KernelId>> {
    let kernel = |(file, index): KernelId| &files[file].compiled.program.kernels[index];
    let is_included = |id: &KernelId| files[id.0].compiled.files_read.first() != Some(&kernel(*id).file);
    let mut owners: Vec<Vec<KernelId>> = (files.iter().enumerate())
        .map(|(file, bound)| (0..bound.compiled.program.kernels.len()).map(|index| (file, index)).collect())
        .collect();
    let mut ids = owners.concat();
    ids.sort_by_key(is_included);

    let mut first = HashMap::new();
    for id in ids {
        let (kernel, options) = (kernel(id), &files[id.0].compiled.program.description.options);
        let is_safe = kernel.unsafe_because.is_none();
        let identity = (&kernel.file, &kernel.name, kernel.fingerprint, is_safe, options);
        let owner = *first.entry(identity).or_insert(id);
        if is_included(&id) {
            owners[id.0][id.1] = owner;
        }
    }
    owners
}
