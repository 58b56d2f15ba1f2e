//! Bash's groups, branches and loops.

use shuck_ast as ast;

use super::{Reader, loose, words};
use crate::shell::Word;
use crate::shell::machine::Machine;

impl Reader<'_> {
    pub(super) fn compound(
        self,
        machine: &mut Machine,
        compound: &ast::CompoundCommand,
        span: ast::Span,
        stdin: Option<&Word>,
    ) -> Word {
        use ast::CompoundCommand as Compound;
        let mut branches = Vec::new();
        match compound {
            Compound::Subshell(body) => {
                return machine.isolated(|machine| self.sequence(machine, body, stdin));
            }
            Compound::BraceGroup(body) => return self.sequence(machine, body, stdin),
            Compound::Coproc(coproc) => return self.forked(machine, &coproc.body, None),
            Compound::Time(time) => {
                return time
                    .command
                    .as_ref()
                    .map(|timed| self.statement(machine, timed, stdin))
                    .unwrap_or_default();
            }
            Compound::For(each) => {
                let name = each.targets.first().map_or("", |target| self.text(target.span));
                return self.each(machine, name, each.words.as_deref(), &each.body, stdin);
            }
            Compound::Select(select) => {
                return self.each(
                    machine,
                    &select.variable,
                    Some(&select.words),
                    &select.body,
                    stdin,
                );
            }
            Compound::If(branch) => return self.choose(machine, branch, stdin),
            Compound::While(repeat) => {
                self.sequence(machine, &repeat.condition, stdin);
                branches.push(&repeat.body);
            }
            Compound::Until(repeat) => {
                self.sequence(machine, &repeat.condition, stdin);
                branches.push(&repeat.body);
            }
            Compound::ArithmeticFor(repeat) => {
                words::text(
                    machine,
                    self.text(repeat.left_paren_span.merge(repeat.right_paren_span)),
                );
                branches.push(&repeat.body);
            }
            Compound::Case(case) => {
                let patterns =
                    case.cases.iter().flat_map(|item| &item.patterns).map(|pattern| pattern.span);
                for span in patterns.chain([case.word.span]) {
                    words::single(machine, self.text(span));
                }
                branches.extend(case.cases.iter().map(|item| &item.body));
            }
            Compound::Conditional(test) => {
                machine.checks_folders = true;
                words::single(machine, self.text(test.span));
            }
            Compound::Arithmetic(sum) => drop(words::text(machine, self.text(sum.span))),
            Compound::Repeat(_) | Compound::Foreach(_) | Compound::Always(_) => {
                return loose::read(machine, self.text(span), stdin);
            }
        }
        let mut output = Word::default();
        for branch in branches {
            output.append(machine.perhaps(|machine| self.sequence(machine, branch, stdin)));
        }
        output
    }

    fn choose(self, machine: &mut Machine, choice: &ast::IfCommand, stdin: Option<&Word>) -> Word {
        self.sequence(machine, &choice.condition, stdin);
        let absent = self.absent_after(machine, &choice.condition);
        let branch = |machine: &mut Machine, body| {
            machine.perhaps(|machine| self.sequence(machine, body, stdin))
        };
        let mut output = machine.without(absent.on_success, |it| branch(it, &choice.then_branch));
        let others = choice.elif_branches.iter().flat_map(|(condition, body)| [condition, body]);
        for other in others.chain(&choice.else_branch) {
            output.append(machine.without(absent.on_failure.clone(), |it| branch(it, other)));
        }
        output
    }

    fn each(
        self,
        machine: &mut Machine,
        name: &str,
        list: Option<&[ast::Word]>,
        body: &ast::StmtSeq,
        stdin: Option<&Word>,
    ) -> Word {
        let mut items = Vec::new();
        match list {
            Some(list) => list
                .iter()
                .for_each(|word| words::fields(machine, self.text(word.span), &mut items)),
            None => words::fields(machine, "\"$@\"", &mut items),
        }
        // A body that enters each folder can be followed only with the folders' names.
        if let [only] = items.as_slice() {
            items = machine.folders(only.clone());
        }
        let mut output = Word::default();
        for item in machine.turns(items, &format!("${name}")) {
            machine.spend(self.text(body.span).len());
            machine.variables.set(name, item);
            output.append(self.sequence(machine, body, stdin));
        }
        output
    }
}
