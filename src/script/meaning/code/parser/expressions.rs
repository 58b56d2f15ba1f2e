//! Parses expressions.

use std::rc::Rc;

use super::Parser;
use crate::script::meaning::code::syntax::{Expression, Function, Statement, Target};
use crate::script::meaning::stop::{Stop, too_intricate, unknown_use};
use crate::script::tokens::{Kind, Token};
use crate::shell::unescape;

/// From the loosest to the tightest.
const OPERATORS: [&[&str]; 4] =
    [&["or", "||", "??"], &["and", "&&"], &["==", "===", "!=", "!==", "in", "is", ">"], &["+"]];
/// Each link of a chain nests the tree one level.
const MAX_CHAIN: usize = 40;

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Result<Expression, Stop> {
        self.deeper(|parser| {
            if let Some(function) = parser.arrow()? {
                return Ok(function);
            }
            if parser.is_ahead(1, "+=") {
                let name = parser.name()?;
                parser.at += 1;
                return Ok(Expression::Append(name, parser.expression()?.into()));
            }
            let first = parser.binary(0)?;
            if parser.is_python() && parser.continues() && parser.takes("if") {
                let condition = parser.binary(0)?;
                parser.expect("else")?;
                return Ok(Expression::Choose([condition, first, parser.expression()?].into()));
            } else if parser.takes("?") {
                let then = parser.expression()?;
                parser.expect(":")?;
                return Ok(Expression::Choose([first, then, parser.expression()?].into()));
            }
            Ok(first)
        })
    }

    fn arrow(&mut self) -> Result<Option<Expression>, Stop> {
        if self.is_python() {
            return Ok(None);
        }
        self.takes("async");
        if self.takes("function") {
            return self.function(0).map(Some);
        }
        let close =
            if self.sees("(") { (1..12).find(|at| self.is_ahead(*at, ")")) } else { Some(0) };
        let is_flat =
            |close: &usize| (1..*close).all(|at| self.ahead(at).is_some_and(|it| !it.is("(")));
        if !close
            .filter(is_flat)
            .and_then(|close| self.ahead(close + 1))
            .is_some_and(|token| token.is("=>"))
        {
            return Ok(None);
        }
        let parameters =
            if self.takes("(") { self.list(")", Self::target)? } else { vec![self.target()?] };
        self.expect("=>")?;
        let body = if self.sees("{") {
            self.body(0)?
        } else {
            vec![Statement::Return(self.expression()?)]
        };
        Ok(Some(Expression::Function(Rc::new(Function { parameters, body }))))
    }

    fn binary(&mut self, level: usize) -> Result<Expression, Stop> {
        let Some(operators) = OPERATORS.get(level) else { return self.postfix() };
        // Python's `not` binds more loosely than a comparison.
        if level == 2 && self.takes("not") {
            return Ok(Expression::Not(self.deeper(|parser| parser.binary(level))?.into()));
        }
        let mut left = self.binary(level + 1)?;
        for _ in 0..MAX_CHAIN {
            let mut is_negated = level == 2 && self.continues() && self.takes("not");
            let Some(operator) = operators.iter().find(|it| self.continues() && self.takes(it))
            else {
                return Ok(left);
            };
            is_negated |= *operator == "is" && self.takes("not");
            left = Expression::Binary(left.into(), operator, self.binary(level + 1)?.into());
            if is_negated {
                left = Expression::Not(left.into());
            }
        }
        too_intricate()
    }

    fn postfix(&mut self) -> Result<Expression, Stop> {
        self.takes("await new");
        if self.takes("!") {
            return Ok(Expression::Not(self.deeper(Self::postfix)?.into()));
        }
        if !self.is_python() && self.takes("typeof") {
            let value = self.deeper(Self::postfix)?;
            return Ok(Expression::Call(Expression::Name("typeof".into()).into(), vec![value]));
        }
        let mut value = self.primary()?;
        for _ in 0..MAX_CHAIN {
            value = if !self.continues() {
                return Ok(value);
            } else if self.takes(". ?.") {
                Expression::Member(value.into(), Expression::Text(self.name()?).into())
            } else if self.takes("[") {
                self.subscript(value)?
            } else if self.takes("(") {
                Expression::Call(value.into(), self.arguments()?)
            } else {
                return Ok(value);
            };
        }
        too_intricate()
    }

    /// From after the `[`. Python's `value[a:b]` becomes JavaScript's `value.slice()`.
    fn subscript(&mut self, value: Expression) -> Result<Expression, Stop> {
        let key = if self.sees(":") { None } else { Some(self.expression()?) };
        let subscript = match key {
            Some(key) if !self.sees(":") => Expression::Member(value.into(), key.into()),
            _ => {
                self.expect(":")?;
                if !self.sees("]") {
                    self.expression()?;
                }
                let slice =
                    Expression::Member(value.into(), Expression::Text("slice".into()).into());
                Expression::Call(slice.into(), Vec::new())
            }
        };
        self.expect("]").and(Ok(subscript))
    }

    fn arguments(&mut self) -> Result<Vec<Expression>, Stop> {
        let mut keywords = Vec::new();
        let arguments = self.list(")", |parser| {
            if !parser.is_ahead(1, "=") {
                return parser.item().map(Some);
            }
            let name = parser.name()?;
            parser.at += 1;
            keywords.push((name, parser.expression()?));
            Ok(None)
        })?;
        let keywords = (!keywords.is_empty()).then_some(Expression::Object(keywords));
        Ok(arguments.into_iter().flatten().chain(keywords).collect())
    }

    /// An expression, or Python's `value for name in items`, which becomes `(items, function)`
    /// for `any` and `all` to work through one item at a time.
    fn item(&mut self) -> Result<Expression, Stop> {
        let value = self.expression()?;
        if !self.is_python() || !self.takes("for") {
            return Ok(value);
        }
        let parameters: Vec<Target> = vec![self.target()?];
        self.expect("in")?;
        let function = Function { parameters, body: vec![Statement::Return(value)] };
        let pair = [
            ("items".into(), self.binary(0)?),
            ("each".into(), Expression::Function(function.into())),
        ];
        Ok(Expression::Object(pair.into()))
    }

    fn primary(&mut self) -> Result<Expression, Stop> {
        let Some(token) = self.ahead(0) else { return self.unexpected() };
        if token.is("-") && self.ahead(1).is_some_and(|it| it.kind == Kind::Number) {
            self.at += 1;
            let Expression::Number(number) = self.primary()? else { return self.unexpected() };
            return Ok(Expression::Number(-number));
        }
        if token.kind == Kind::Mark && !token.is("( [ {") {
            return self.unexpected();
        }
        self.at += 1;
        Ok(match (token.kind, token.text) {
            (Kind::Name, name) => Expression::Name(name.to_owned()),
            (Kind::Number, digits) => {
                Expression::Number(digits.parse().or_else(|_| unknown_use(digits))?)
            }
            (Kind::Regex, literal) => {
                let (body, flags) = literal[1..].rsplit_once('/').unwrap_or_default();
                if flags.contains(|flag| !"gimu".contains(flag)) {
                    return unknown_use(literal);
                }
                Expression::Regex(format!(
                    "{}{}",
                    if flags.contains('i') { "(?i)" } else { "" },
                    body.replace(r"\/", "/")
                ))
            }
            (Kind::Mark, "(") => {
                let mut items = self.list(")", Self::expression)?;
                let is_tuple = items.len() != 1 || self.before(2).is_some_and(|it| it.is(","));
                if is_tuple { Expression::List(items) } else { items.remove(0) }
            }
            (Kind::Mark, "[") => Expression::List(self.list("]", Self::expression)?),
            (Kind::Mark, _) if self.is_python() && self.is_ahead(1, ", }") && !self.sees("}") => {
                Expression::List(self.list("}", Self::expression)?)
            }
            (Kind::Mark, _) => Expression::Object(self.list("}", Self::entry)?),
            _ => self.strings(token)?,
        })
    }

    fn entry(&mut self) -> Result<(String, Expression), Stop> {
        let key = match self.ahead(0) {
            Some(key)
                if key.kind == Kind::Text || (key.kind == Kind::Name && !self.is_python()) =>
            {
                key.text.to_owned()
            }
            _ => return self.unexpected(),
        };
        self.at += 1;
        let value =
            if self.takes(":") { self.expression()? } else { Expression::Name(key.clone()) };
        Ok((key, value))
    }

    /// Python joins strings that follow one another.
    fn strings(&mut self, first: Token) -> Result<Expression, Stop> {
        let mut pieces = self.string(first)?;
        while let Some(next) =
            self.ahead(0).filter(|it| it.is_string() && self.is_python() && self.continues())
        {
            self.at += 1;
            pieces.extend(self.string(next)?);
        }
        Ok(if let [Expression::Text(_)] = pieces[..] {
            pieces.remove(0)
        } else {
            Expression::Join(pieces)
        })
    }

    fn string(&self, token: Token) -> Result<Vec<Expression>, Stop> {
        let text = |text: &str| {
            Expression::Text(match token.kind {
                Kind::RawText | Kind::RawTemplate => text.to_owned(),
                _ if self.is_python() => unescape(text),
                _ => unescape(&without_idle_backslashes(text)),
            })
        };
        if matches!(token.kind, Kind::Text | Kind::RawText) {
            return Ok(vec![text(token.text)]);
        }
        let mut parts = token.text.split(if self.is_python() { "{" } else { "${" });
        let mut pieces: Vec<_> = parts.next().map(text).into_iter().collect();
        for part in parts {
            let Some((code, rest)) = part.split_once('}') else { return unknown_use(token.text) };
            let inner = Parser { depth: self.depth, ..Parser::new(code, self.language) };
            pieces.extend([inner.whole_expression()?, text(rest)]);
        }
        Ok(pieces)
    }
}

/// JavaScript drops a backslash that starts no escape, where Python and the shell keep it.
fn without_idle_backslashes(text: &str) -> String {
    let is_escape = |rest: &&str| rest.starts_with(|c: char| "bfnrtvxu0".contains(c));
    let plain = |part: &str| {
        let mut pieces = part.split('\\');
        let first = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(first, |text, rest| text + if is_escape(&rest) { "\\" } else { "" } + rest)
    };
    text.split(r"\\").map(plain).collect::<Vec<_>>().join(r"\\")
}
