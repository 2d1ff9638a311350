//! The methods that give a kernel its arguments and constants.

use super::{Builder, State};
use crate::generate::{choices, docs};
use crate::names::{self, Case, Scope};
use cl_kernels_frontend::model::{Access, ImageShape, ParameterKind};
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use std::ops::Range;

impl Builder<'_> {
    /// Every such method. `scope` holds the names that come from C, which ours must leave alone.
    pub(super) fn setters(&self, constant_setters: &[Ident], scope: &mut Scope) -> TokenStream {
        let mut methods: TokenStream = (0..self.kernel.parameters.len()).map(|index| self.setter(index)).collect();
        methods.extend(constant_setters.iter().enumerate().map(|(index, name)| self.constant_setter(index, name)));
        if !constant_setters.is_empty() {
            methods.extend(self.with_constants(&scope.assign(Case::Snake, ["with_constants"])[0]));
        }
        methods.extend(self.again(&scope.assign(Case::Snake, ["again"])[0]));
        methods
    }

    fn setter(&self, index: usize) -> TokenStream {
        let parameter = &self.kernel.parameters[index];
        let (ty, method) = self.passing(index);
        let (setter, method) = (&self.states[index].setter, names::ident(method));
        let generics = match &parameter.kind {
            ParameterKind::Buffer { element: None, .. } => quote!(<__Element: __rt::Pod>),
            ParameterKind::Buffer { .. } if self.context.types[index].is_none() => quote!(<__Element: __rt::Char>),
            _ => TokenStream::new(),
        };

        let mut doc = docs::code(&parameter.declaration);
        let mut call = quote!(self.call.#method(#index, value));
        let mut safety = None;
        if let ParameterKind::Raw(what) = &parameter.kind {
            doc += "\n\n# Safety\n\nThe bytes of `value` go to `clSetKernelArg` as they are, so they must be a \
                    valid value of this parameter, which has no safe Rust type.";
            doc += &docs::block(&format!("it is {what}"));
            call = quote!(unsafe { #call });
            safety = Some(quote!(unsafe));
        }
        self.method(&doc, &quote!(#safety fn #setter #generics(self, value: #ty)), index..index + 1, &call)
    }

    /// One method serves every argument, as a second one for each would slow every crate's build.
    fn again(&self, method: &Ident) -> TokenStream {
        let (name, used, bounds) = (self.name, &self.context.parameters.used, self.are_set(&self.states));
        let kept = self.states.iter().map(|_| quote!(__rt::Kept));
        quote! {
            /// Returns a copy with the same arguments. Call setters on the copy to replace some of them for another launch.
            #[inline]
            pub fn #method(&self) -> #name<'_, #used #(#kept),*> #bounds {
                #name { call: self.call.again(), state: ::core::marker::PhantomData }
            }
        }
    }

    fn constant_setter(&self, index: usize, name: &Ident) -> TokenStream {
        let constant = self.context.constants[index].0;
        let ty = choices::rust_type(constant);
        let doc = format!(
            "Sets the run-time constant {}. The driver compiles the program once for each value.",
            docs::code(&constant.name)
        );
        let states = self.states.iter().position(|state| state.setter == *name).map_or(0..0, |state| state..state + 1);
        self.method(&doc, &quote!(fn #name(self, value: #ty)), states, &quote!(self.call.constant(#index, value)))
    }

    fn with_constants(&self, name: &Ident) -> TokenStream {
        let (indices, fields): (Vec<_>, Vec<_>) = self.context.constants.iter().map(|it| it.1).enumerate().unzip();
        self.method(
            "Sets all the run-time constants of this kernel's file.",
            &quote!(fn #name(self, constants: &__constants)),
            self.kernel.parameters.len()..self.states.len(),
            &quote!(self.call #(.constant(#indices, constants.#fields))*),
        )
    }

    /// A method that takes the states in `set` from unset to set.
    fn method(&self, doc: &str, header: &TokenStream, set: Range<usize>, call: &TokenStream) -> TokenStream {
        let Self { name, checks, states, .. } = self;
        let used = &self.context.parameters.used;
        let before = states[..set.start].iter().map(|state| &state.parameter);
        let after = states[set.end..].iter().map(|state| &state.parameter);
        let now_set = set.clone().map(|_| quote!(__rt::Set));
        let bounds = states[set].iter().map(|State { parameter, is_unset, .. }| quote!(#parameter: #checks::#is_unset));
        quote! {
            #[doc = #doc]
            #[inline]
            pub #header -> #name<'a, #used #(#before,)* #(#now_set,)* #(#after),*>
            where
                #(#bounds,)*
            {
                #name { call: #call, state: ::core::marker::PhantomData }
            }
        }
    }

    /// What a setter takes, and the runtime's method that records it.
    fn passing(&self, index: usize) -> (TokenStream, &'static str) {
        let ty = &self.context.types[index];
        match &self.kernel.parameters[index].kind {
            ParameterKind::Value(_) => (quote!(#ty), "value"),
            ParameterKind::Buffer { written, .. } => {
                let element = ty.clone().unwrap_or_else(|| quote!(__Element));
                let inferred = ty.is_none().then(|| quote!(+ __rt::Holds<__Element>));
                if *written {
                    (quote!(&'a mut (impl __rt::BufferMutOrNull<#element> #inferred)), "buffer_mut")
                } else {
                    (quote!(&'a (impl __rt::BufferOrNull<#element> #inferred)), "buffer")
                }
            }
            ParameterKind::Local(_) => (quote!(__cl::LocalMem), "local"),
            ParameterKind::Image { shape, access, .. } => {
                let image = names::ident(image_type(*shape));
                match access {
                    Access::ReadOnly => (quote!(&'a __cl::#image<impl __cl::Pixel>), "image"),
                    _ => (quote!(&'a mut __cl::#image<impl __cl::Pixel>), "image_mut"),
                }
            }
            ParameterKind::Sampler => (quote!(&'a __cl::Sampler), "sampler"),
            ParameterKind::Raw(_) => (quote!(&'a (impl ?::core::marker::Sized)), "raw"),
        }
    }
}

fn image_type(shape: ImageShape) -> &'static str {
    match shape {
        ImageShape::Image1d => "Image1d",
        ImageShape::Image1dArray => "Image1dArray",
        ImageShape::Image1dBuffer => "Image1dBuffer",
        ImageShape::Image2d => "Image2d",
        ImageShape::Image2dArray => "Image2dArray",
        ImageShape::Image3d => "Image3d",
    }
}
