//! Parses statements.

use std::rc::Rc;

use super::Parser;
use crate::script::meaning::code::syntax::{Expression, Function, Statement, Target};
use crate::script::meaning::stop::Stop;
use crate::script::tokens::Token;

impl Parser<'_> {
    pub(super) fn statements(
        &mut self,
        belongs: impl Fn(Token) -> bool,
    ) -> Result<Vec<Statement>, Stop> {
        let mut statements = Vec::new();
        while self.ahead(0).is_some_and(&belongs) {
            if !self.takes(";") {
                statements.extend(self.deeper(Self::statement)?);
            }
        }
        Ok(statements)
    }

    /// `indent` is that of the Python statement that owns the body.
    pub(super) fn body(&mut self, indent: usize) -> Result<Vec<Statement>, Stop> {
        if self.is_python() {
            self.expect(":")?;
            return self.statements(|token| token.indent.is_none_or(|own| own > indent));
        }
        if !self.takes("{") {
            let only = self.deeper(Self::statement)?;
            self.takes(";");
            return Ok(only);
        }
        let body = self.statements(|token| !token.is("}"))?;
        self.expect("}").and(Ok(body))
    }

    /// Takes a keyword that goes on with the compound statement at `indent`.
    fn goes_on(&mut self, keyword: &str, indent: usize) -> bool {
        (!self.is_python() || self.ahead(0).is_some_and(|it| it.indent == Some(indent)))
            && self.takes(keyword)
    }

    fn statement(&mut self) -> Result<Vec<Statement>, Stop> {
        let indent = self.ahead(0).and_then(|token| token.indent).unwrap_or(0);
        self.takes("async");
        Ok(vec![if self.sees("import from") {
            return self.import();
        } else if self.takes("pass") {
            return Ok(Vec::new());
        } else if self.takes("if") {
            self.branch(indent)?
        } else if self.takes("for") {
            self.takes("await");
            let is_bracketed = !self.is_python() && self.takes("(");
            self.takes("const let var");
            let target = self.target()?;
            self.expect(if self.is_python() { "in" } else { "of" })?;
            let items = self.expression()?;
            if is_bracketed {
                self.expect(")")?;
            }
            Statement::For { target, items, body: self.body(indent)? }
        } else if self.takes("try") {
            self.attempt(indent)?
        } else if self.takes("def function") {
            let target = Target::Name(self.name()?);
            Statement::Assign { target, value: self.function(indent)?, is_new: true }
        } else if self.takes("return") {
            let is_bare =
                self.sees("; }") || self.ahead(0).is_none_or(|token| token.indent.is_some());
            Statement::Return(if is_bare {
                Expression::Name("null".into())
            } else {
                self.expression()?
            })
        } else if self.is_python() && self.sees("raise") && self.is_ahead(1, "SystemExit") {
            self.at += 1;
            self.plain()?
        } else if self.is_ahead(2, "exports") && self.sees("module") && self.is_ahead(3, "=") {
            // What a script offers to its tests does not matter to the hook.
            self.at += 4;
            self.plain()?
        } else if self.takes("break") {
            Statement::Break
        } else if self.takes("continue") {
            Statement::Continue
        } else {
            self.plain()?
        }])
    }

    fn plain(&mut self) -> Result<Statement, Stop> {
        let is_declared = !self.is_python() && self.takes("const let var");
        let marks = if self.is_python() { "= :" } else { "=" };
        let statement = if is_declared || self.is_ahead(1, marks) {
            let target = self.target()?;
            if self.takes(":") {
                self.expression()?;
            }
            let value =
                if self.takes("=") { self.expression()? } else { Expression::Name("null".into()) };
            Statement::Assign { target, value, is_new: is_declared || self.is_python() }
        } else {
            Statement::Evaluate(self.expression()?)
        };
        let is_over = self.sees("; }") || self.ahead(0).is_none_or(|token| token.indent.is_some());
        if is_over { Ok(statement) } else { self.unexpected() }
    }

    fn branch(&mut self, indent: usize) -> Result<Statement, Stop> {
        let condition = if self.is_python() { self.expression()? } else { self.bracketed()? };
        let then = self.body(indent)?;
        let otherwise = if self.goes_on("elif", indent) {
            vec![self.deeper(|parser| parser.branch(indent))?]
        } else if self.goes_on("else", indent) {
            self.body(indent)?
        } else {
            Vec::new()
        };
        Ok(Statement::If { condition, then, otherwise })
    }

    fn bracketed(&mut self) -> Result<Expression, Stop> {
        self.expect("(")?;
        let inside = self.expression()?;
        self.expect(")").and(Ok(inside))
    }

    fn attempt(&mut self, indent: usize) -> Result<Statement, Stop> {
        let (body, mut handlers) = (self.body(indent)?, Vec::new());
        while self.goes_on("except catch", indent) {
            while self.ahead(0).is_some_and(|token| !token.is(": {")) {
                self.at += 1;
            }
            handlers.push(self.body(indent)?);
        }
        Ok(Statement::Try { body, handlers })
    }

    /// From the parameters on.
    pub(super) fn function(&mut self, indent: usize) -> Result<Expression, Stop> {
        self.expect("(")?;
        let parameters = self.list(")", |parser| {
            let name = parser.name()?;
            if parser.takes(":") {
                parser.expression()?;
            }
            Ok(Target::Name(name))
        })?;
        if self.takes("->") {
            self.expression()?;
        }
        Ok(Expression::Function(Rc::new(Function { parameters, body: self.body(indent)? })))
    }

    pub(super) fn target(&mut self) -> Result<Target, Stop> {
        if self.takes("{") {
            return self.list("}", Self::name).map(Target::Members);
        } else if self.takes("[") {
            return self.list("]", Self::name).map(Target::Items);
        }
        let mut names = vec![self.name()?];
        while self.is_python() && self.takes(",") {
            names.push(self.name()?);
        }
        Ok(if names.len() == 1 { Target::Name(names.remove(0)) } else { Target::Items(names) })
    }

    fn import(&mut self) -> Result<Vec<Statement>, Stop> {
        let bind = |target, module| Statement::Assign {
            target,
            value: Expression::Module(module),
            is_new: true,
        };
        let dotted = |parser: &mut Self| {
            let mut name = parser.name()?;
            while parser.takes(".") {
                name = format!("{name}.{}", parser.name()?);
            }
            Ok::<_, Stop>(name)
        };
        let from = if self.takes("from") { Some(dotted(self)?) } else { None };
        self.expect("import")?;
        if !self.is_python() {
            let target = self.target()?;
            self.expect("from")?;
            let Expression::Text(module) = self.expression()? else { return self.unexpected() };
            return Ok(vec![bind(target, module)]);
        }
        let mut statements = Vec::new();
        while statements.is_empty() || self.takes(",") {
            let name = dotted(self)?.split('.').next().unwrap_or_default().to_owned();
            let module =
                from.as_ref().map_or_else(|| name.clone(), |from| format!("{from}.{name}"));
            statements.push(bind(Target::Name(name), module));
        }
        Ok(statements)
    }
}
