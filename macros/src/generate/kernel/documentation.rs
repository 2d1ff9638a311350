//! The rustdoc of a kernel's struct.

use super::{Builder, State};
use crate::generate::docs;
use cl_kernels_frontend::model::{Access, Kernel, ParameterKind};

impl Builder<'_> {
    pub(super) fn doc(&self) -> String {
        let Kernel { name, location, comment, signature, .. } = self.kernel;
        let mut doc = format!("The kernel {} from {}.", docs::code(name), docs::code(&location.to_string()));
        doc.extend(comment.iter().chain([signature]).map(|text| docs::block(text)));
        if !self.context.parameters.used.is_empty() {
            doc += "\n\nThe kernel is generic. The signature above shows it with the first of its types.";
        }
        if let Some(size) = self.kernel.required_local_size.filter(|_| self.required_constants().is_empty()) {
            doc += &format!("\n\nIt requires a local size of `{size:?}`, which a launch uses without being told.");
        }
        if let Some(why) = self.why_unsafe() {
            doc += &format!("\n\n`launch` is `unsafe`: {why}");
        }
        // As text, since a doctest would run in the user's crate, which has none of these variables.
        doc + "\n\n# Example" + &docs::block(&self.example())
    }

    pub(super) fn why_unsafe(&self) -> Option<String> {
        let reason = self.kernel.unsafe_because.as_ref()?;
        let text = format!("this kernel {reason}");
        Some(format!("its memory accesses cannot all be checked.{}", docs::block(&text)))
    }

    /// A launch that calls every required setter, each with a variable of the setter's name.
    fn example(&self) -> String {
        let mut call = format!("{}(&queue)", self.constructor);
        for (index, State { setter, .. }) in self.states.iter().enumerate() {
            let variable = if setter == "queue" { "queue_argument".to_owned() } else { setter.to_string() };
            let value = match self.kernel.parameters.get(index) {
                Some(parameter) => passed(&parameter.kind, variable),
                None => variable,
            };
            call += &format!("\n    .{setter}({value})");
        }
        call += &format!("\n    .launch(global!{:?})", self.example_size());
        if self.kernel.unsafe_because.is_none() {
            return call + "?;";
        }
        let call = call.replace('\n', "\n    ");
        format!("// SAFETY: say why the kernel stays in bounds with these arguments.\nunsafe {{\n    {call}\n}}?;")
    }

    /// A global size with the kernel's dimensions, which its required local size divides.
    fn example_size(&self) -> Vec<u64> {
        let local = self.kernel.required_local_size.unwrap_or([1; 3]);
        let fewest = local.iter().rposition(|&size| size > 1).map_or(1, |axis| axis + 1);
        let count = self.kernel.dimensions.map_or(fewest, usize::from);
        let side: u64 = match count {
            1 => 1024,
            2 => 256,
            _ => 64,
        };
        local.iter().take(count).map(|&size| side.next_multiple_of(size.max(1))).collect()
    }
}

/// The expression that gives `variable` to a parameter of this kind.
fn passed(kind: &ParameterKind, variable: String) -> String {
    use ParameterKind::{Buffer, Image, Local, Raw, Sampler, Value};
    match kind {
        Value(_) => variable,
        Local(_) => format!("LocalMem::elements({}_len)", variable.trim_start_matches("r#")),
        Buffer { written: false, .. } | Image { access: Access::ReadOnly, .. } | Sampler | Raw(_) => {
            format!("&{variable}")
        }
        Buffer { .. } | Image { .. } => format!("&mut {variable}"),
    }
}
