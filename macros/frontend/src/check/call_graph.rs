//! The calls between a file's functions: recursion, missing bodies, and the order to visit them in.

use super::Checker;
use crate::Lint;
use std::rc::Rc;

impl Checker<'_> {
    /// Reports recursion, and calls that cannot be linked. Orders the functions callees first.
    pub(super) fn check_call_graph(&mut self) {
        #[derive(Clone, Copy, PartialEq)]
        enum Mark {
            New,
            Open,
            Done,
        }
        let mut marks = self.unit.functions.map(|_| Mark::New);
        for root in marks.ids() {
            let mut stack = if marks[root] == Mark::New { vec![(root, 0)] } else { Vec::new() };
            while let Some((caller, next)) = stack.pop() {
                marks[caller] = Mark::Open;
                let Some(&(callee, token)) = self.unit.functions[caller].calls().get(next) else {
                    marks[caller] = Mark::Done;
                    self.unit.callees_first.push(caller);
                    continue;
                };
                stack.push((caller, next + 1));
                let name = Rc::clone(&self.unit.functions[callee].name);
                match marks[callee] {
                    Mark::New => stack.push((callee, 0)),
                    Mark::Open => {
                        let cycle = stack.iter().skip_while(|entry| entry.0 != callee).take(8);
                        let names: Vec<&str> = cycle.map(|entry| &*self.unit.functions[entry.0].name).collect();
                        let message = format!(
                            "OpenCL C has no recursion, but `{name}` calls itself: {} -> {name}",
                            names.join(" -> ")
                        );
                        self.error(token, message, "use a loop, with an array as the stack if need be");
                    }
                    Mark::Done => {}
                }
                if self.unit.functions[callee].definition.is_none()
                    && !crate::builtins::may_be_vendors(&name)
                    && !self.lost_names.contains(&name)
                {
                    let message = format!("`{name}` is declared but has no body, so the program is unlikely to link");
                    self.warn(Lint::UndefinedFunction, token, message, "define it, or include the file that does");
                }
            }
        }
    }
}
