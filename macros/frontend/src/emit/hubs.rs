//! Loops that are made with jumps, or entered by them, in a form with only one way in.
//!
//! NVIDIA, PoCL and rusticl go wrong on a loop with two entries. So there every way round such a loop goes through a *hub*:
//! a `switch` ahead of it, on a number that the optimiser cannot follow. That also seems to be a way out of the loop.

use super::Emitter;
use crate::ir::*;

/// A place that is reached through a hub.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Spoke {
    Label(LabelId),
    /// The start of a loop's body.
    Round(BranchId),
}

impl Spoke {
    fn label(self) -> String {
        match self {
            Self::Label(id) => format!("l{id}"),
            Self::Round(id) => format!("round{id}"),
        }
    }
}

impl Emitter<'_> {
    /// Prints the hub of a run, if it needs one. `past` is the number of the label that ends the run.
    pub(super) fn hub(&mut self, block: &[Stmt], past: usize) {
        let mut spokes = Vec::new();
        walk(block, &mut |stmt| match stmt {
            &Stmt::Label(label) if self.module.labels[label].is_irregular => spokes.push(Spoke::Label(label)),
            Stmt::Loop(looped) if self.module.has_irregular_label(&looped.body) => spokes.push(Spoke::Round(looped.id)),
            _ => {}
        });
        if spokes.is_empty() {
            return;
        }
        self.frame.marks += 1;
        let hub = self.frame.marks;
        self.line(format_args!("#if CLK__SINGLE_ENTRY_LOOPS\nvolatile uint spoke{hub} = 0;"));
        self.line(format_args!("hub{hub}: switch (spoke{hub}) {{"));
        for (number, spoke) in (1..).zip(spokes) {
            self.line(format_args!("case {number}: goto {};", spoke.label()));
            self.frame.spokes.insert(spoke, (hub, number));
        }
        self.line(format_args!("case ~0u: goto past{past};\n}}\n#endif"));
    }

    /// The statement that goes to a place, if a hub leads there.
    pub(super) fn through_hub(&self, spoke: Spoke) -> Option<String> {
        let (hub, number) = self.frame.spokes.get(&spoke)?;
        Some(format!("CLK__THROUGH_HUB({hub}, {number}, {})", spoke.label()))
    }
}
