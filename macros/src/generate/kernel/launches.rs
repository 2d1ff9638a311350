//! A kernel's launch methods.

use super::Builder;
use crate::names;
use proc_macro2::TokenStream;
use quote::quote;

impl Builder<'_> {
    /// The methods that check where they can, and those that never do.
    pub(super) fn launches(&self) -> [TokenStream; 2] {
        let checks = &self.checks;
        let size = match self.kernel.dimensions {
            Some(_) => quote!(#checks::GlobalSize),
            None => quote!(__rt::AnyDimensions),
        };
        let bounds = self.are_set(&self.states);
        let method = |name: &str, doc: &str, output: TokenStream, unchecked: Option<&str>| {
            let mut doc = format!(
                "{doc}\n\n# Errors\n\nIf the program does not build, or the sizes or arguments do not suit the device."
            );
            let name = names::ident(name);
            let (safety, body) = match unchecked.map(names::ident) {
                None => (None, quote!(self.call.#name(global))),
                Some(unchecked) => {
                    doc += "\n\n# Safety\n\nWith these arguments and sizes, the kernel must have no undefined \
                            behaviour, such as an access out of bounds.";
                    (Some(quote!(unsafe)), quote!(unsafe { self.call.#unchecked(global) }))
                }
            };
            quote! {
                #[doc = #doc]
                #[inline]
                pub #safety fn #name(&self, global: impl #size) -> __cl::Result<#output> #bounds { #body }
            }
        };

        let why_unsafe = self.why_unsafe();
        let doc = match &why_unsafe {
            None => "Enqueues the kernel and returns without waiting for it.\n\nEvery memory access is either \
                     proved to be in bounds or checked on the device. One that is out of bounds is skipped, and the \
                     next wait or read returns it as `Error::Fault`."
                .to_owned(),
            Some(why) => format!("Enqueues the kernel as written: {why}"),
        };
        let (raw, raw_with_event) = (Some("launch_unchecked"), Some("launch_unchecked_with_event"));
        let if_unsafe = |unchecked| why_unsafe.as_ref().and(unchecked);
        let checked = [
            method("launch", &doc, quote!(()), if_unsafe(raw)),
            method(
                "launch_with_event",
                "Like `launch`, but also returns an event to wait on.",
                quote!(__cl::Event),
                if_unsafe(raw_with_event),
            ),
        ];
        let unchecked = [
            method(
                "launch_unchecked",
                "Enqueues the kernel as written, without checking its memory accesses.",
                quote!(()),
                raw,
            ),
            method(
                "launch_unchecked_with_event",
                "Like `launch_unchecked`, but also returns an event to wait on.",
                quote!(__cl::Event),
                raw_with_event,
            ),
        ];
        [checked, unchecked].map(TokenStream::from_iter)
    }
}
