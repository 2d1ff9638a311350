//! Build-time variables at the start of a path, as in `$OUT_DIR/field.cl`.

use proc_macro2::TokenStream;
use quote::quote;
use std::collections::BTreeSet;
use std::env::{self, VarError};
use std::path::{self, Path};
use syn::LitStr;

/// The names that were looked up.
#[derive(Default)]
pub(crate) struct Variables(BTreeSet<String>);

/// A path of the options.
pub(crate) struct PathOption {
    pub literal: LitStr,
    /// With its variable replaced.
    pub value: String,
}

impl PathOption {
    pub fn has_variable(&self) -> bool {
        self.value != self.literal.value()
    }
}

impl Variables {
    pub fn path(&mut self, literal: LitStr) -> syn::Result<PathOption> {
        let value = self.expand(&literal.value()).map_err(|message| syn::Error::new(literal.span(), message))?;
        Ok(PathOption { literal, value })
    }

    /// Replaces the variable in a flag that holds a path, or that is the path for the flag before it.
    pub fn flag(&mut self, flag: &str, previous: Option<&str>) -> Result<String, String> {
        const WITH_PATH: [&str; 2] = ["-I", "-include"];
        if previous.is_some_and(|previous| WITH_PATH.contains(&previous.trim())) {
            return self.expand(flag);
        }
        let parts = WITH_PATH.iter().find_map(|name| Some((name, flag.trim_start().strip_prefix(name)?.trim_start())));
        match parts {
            Some((name, path)) if path.starts_with('$') => Ok(format!("{name}{}", self.expand(path)?)),
            _ => Ok(flag.to_owned()),
        }
    }

    /// Makes cargo rebuild when one of them changes.
    pub fn tracking(&self) -> TokenStream {
        let names = &self.0;
        quote!(#(const _: ::core::option::Option<&::core::primitive::str> = ::core::option_env!(#names);)*)
    }

    fn expand(&mut self, path: &str) -> Result<String, String> {
        let (first, rest) = path.split_at(path.find(path::is_separator).unwrap_or(path.len()));
        let Some(name) = name_in(first) else {
            return Ok(path.to_owned());
        };
        self.0.insert(name.to_owned());
        let is_a_real_name =
            || env::var_os("CARGO_MANIFEST_DIR").is_some_and(|root| Path::new(&root).join(first).exists());
        match env::var(name) {
            Ok(value) if value.is_empty() => Err(format!("the variable `{name}` is empty")),
            Ok(value) => Ok(value + rest),
            Err(VarError::NotUnicode(_)) => Err(format!("the variable `{name}` is not UTF-8")),
            Err(VarError::NotPresent) if is_a_real_name() => Ok(path.to_owned()),
            Err(VarError::NotPresent) => {
                let help = match name {
                    "OUT_DIR" => "cargo sets it only for a package that has a build script".to_owned(),
                    _ => format!("a build script can set it by printing `cargo::rustc-env={name}=..`"),
                };
                Err(format!("the variable `{name}` is not set at build time\nhelp: {help}"))
            }
        }
    }
}

/// The name in `$NAME` or `${NAME}`.
fn name_in(part: &str) -> Option<&str> {
    let name = part.strip_prefix('$')?;
    let name = name.strip_prefix('{').and_then(|name| name.strip_suffix('}')).unwrap_or(name);
    (!name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')).then_some(name)
}
