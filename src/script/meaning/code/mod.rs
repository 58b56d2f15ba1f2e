//! Interprets Python and JavaScript.

mod data;
mod library;
mod methods;
mod parser;
mod syntax;

use std::collections::HashMap;

use data::Data;
use syntax::{Expression, Function, Statement, Target};

use super::stop::{Stop, unknown, unknown_use};
use super::world::{Io, World};
use crate::script::launch::Language;

pub fn run(
    world: &mut World,
    code: &str,
    language: Language,
    arguments: &[String],
    io: &Io,
) -> Result<i32, Stop> {
    let program = parser::program(code, language)?;
    if !arguments.is_empty() {
        return unknown("its script takes arguments");
    }
    match Machine::new(world, io, language).block(&program) {
        Err(Stop::Thrown) => Ok(1),
        other => other.and(Ok(0)),
    }
}

/// The JSON that an object in jq's syntax, which is also JavaScript's, stands for.
pub fn json_of(
    world: &mut World,
    object: &str,
    variables: Vec<(String, String)>,
) -> Result<String, Stop> {
    let object = parser::expression(object, Language::JavaScript)?;
    let io = Io::of_hook();
    let mut machine = Machine::new(world, &io, Language::JavaScript);
    machine.frames[0].extend(variables.into_iter().map(|(name, value)| (name, Data::Text(value))));
    Ok(machine.evaluate(&object)?.json()?.to_string())
}

struct Machine<'w, 'a> {
    world: &'w mut World<'a>,
    io: &'w Io,
    is_python: bool,
    /// The names of each function that is running, the script's own first.
    frames: Vec<HashMap<String, Data>>,
    returned: Data,
}

impl<'w, 'a> Machine<'w, 'a> {
    fn new(world: &'w mut World<'a>, io: &'w Io, language: Language) -> Self {
        Self {
            world,
            io,
            is_python: language == Language::Python,
            frames: vec![HashMap::new()],
            returned: Data::Null,
        }
    }

    fn block(&mut self, block: &[Statement]) -> Result<(), Stop> {
        self.world.enter()?;
        let outcome = block.iter().try_for_each(|statement| self.statement(statement));
        self.world.leave();
        outcome
    }

    fn statement(&mut self, statement: &Statement) -> Result<(), Stop> {
        match statement {
            Statement::Assign { target, value, is_new } => {
                let value = self.evaluate(value)?;
                self.bind(target, value, *is_new)
            }
            Statement::Evaluate(expression) => self.evaluate(expression).map(drop),
            Statement::If { condition, then, otherwise } => {
                let holds = self.evaluate(condition)?.is_true();
                self.block(if holds { then } else { otherwise })
            }
            Statement::For { target, items, body } => {
                let items = self.evaluate(items)?;
                for item in self.items(items)? {
                    self.bind(target, item, true)?;
                    match self.block(body) {
                        Err(Stop::Break) => break,
                        Err(Stop::Continue) => {}
                        other => other?,
                    }
                }
                Ok(())
            }
            // The event is always valid JSON, so only a failed program throws.
            Statement::Try { body, handlers } => match (self.block(body), handlers.first()) {
                (Err(Stop::Thrown), Some(handler)) => self.block(handler),
                (outcome, _) => outcome,
            },
            Statement::Return(value) => {
                self.returned = self.evaluate(value)?;
                Err(Stop::Return(0))
            }
            Statement::Break => Err(Stop::Break),
            Statement::Continue => Err(Stop::Continue),
        }
    }

    fn items(&mut self, list: Data) -> Result<Vec<Data>, Stop> {
        match list {
            Data::List(items) => Ok(items.to_vec()),
            Data::Library(name) if name.ends_with(".stdin") => {
                Ok(vec![Data::Text(self.world.read(self.io)?)])
            }
            _ => unknown("it loops over something other than a list"),
        }
    }

    fn bind(&mut self, target: &Target, value: Data, is_new: bool) -> Result<(), Stop> {
        let pairs = match target {
            Target::Name(name) => vec![(name, value)],
            Target::Items(names) => names.iter().zip(self.items(value)?).collect(),
            Target::Members(names) => {
                let member =
                    |name| Ok((name, self.member(&value, &Data::Text(String::clone(name)))?));
                names.iter().map(member).collect::<Result<_, Stop>>()?
            }
        };
        for (name, value) in pairs {
            let holder = self.frames.iter().rposition(|frame| is_new || frame.contains_key(name));
            self.frames[holder.unwrap_or(0)].insert(name.clone(), value);
        }
        Ok(())
    }

    fn look_up(&self, name: &str) -> Data {
        let own = self.frames.iter().rev().find_map(|frame| frame.get(name));
        own.cloned().unwrap_or_else(|| match name {
            "true" | "True" => Data::Switch(true),
            "false" | "False" => Data::Switch(false),
            "null" | "undefined" | "None" => Data::Null,
            "__name__" | "module" => Data::Text("__main__".into()),
            _ => Data::Library(name.to_owned()),
        })
    }

    fn evaluate(&mut self, expression: &Expression) -> Result<Data, Stop> {
        self.world.enter()?;
        let value = self.value(expression);
        self.world.leave();
        value
    }

    fn all(&mut self, expressions: &[Expression]) -> Result<Vec<Data>, Stop> {
        expressions.iter().map(|expression| self.evaluate(expression)).collect()
    }

    fn value(&mut self, expression: &Expression) -> Result<Data, Stop> {
        Ok(match expression {
            Expression::Text(text) => Data::Text(text.clone()),
            Expression::Number(number) => Data::Number(*number),
            Expression::Regex(regex) => Data::Regex(regex.clone()),
            Expression::Name(name) => self.look_up(name),
            Expression::Module(name) => library::module(name)?,
            Expression::Join(pieces) => Data::join(&self.all(pieces)?, "")?,
            Expression::List(items) => Data::List(self.all(items)?.into()),
            Expression::Object(entries) => {
                let entry = |(key, value): &(String, _)| Ok((key.clone(), self.evaluate(value)?));
                Data::Object(entries.iter().map(entry).collect::<Result<_, Stop>>()?)
            }
            Expression::Member(owner, key) => {
                let (owner, key) = (self.evaluate(owner)?, self.evaluate(key)?);
                self.member(&owner, &key)?
            }
            Expression::Call(callee, arguments) => self.call(callee, arguments)?,
            Expression::Not(inner) => Data::Switch(!self.evaluate(inner)?.is_true()),
            Expression::Binary(left, operator, right) => self.binary(left, operator, right)?,
            Expression::Choose(parts) => {
                let holds = self.evaluate(&parts[0])?.is_true();
                self.evaluate(&parts[if holds { 1 } else { 2 }])?
            }
            Expression::Function(function) => Data::Function(function.clone()),
            Expression::Append(name, more) => {
                let joined = Data::join(&[self.look_up(name), self.evaluate(more)?], "")?;
                self.bind(&Target::Name(name.clone()), joined, false).and(Ok(Data::Null))?
            }
        })
    }

    fn binary(
        &mut self,
        left: &Expression,
        operator: &str,
        right: &Expression,
    ) -> Result<Data, Stop> {
        let left = self.evaluate(left)?;
        match operator {
            "or" | "||" if left.is_true() => return Ok(left),
            "??" if !matches!(left, Data::Null) => return Ok(left),
            "and" | "&&" if !left.is_true() => return Ok(left),
            "or" | "||" | "??" | "and" | "&&" => return self.evaluate(right),
            _ => {}
        }
        let right = self.evaluate(right)?;
        Ok(Data::Switch(match (operator, &left, &right) {
            ("+", Data::Text(_), _) | ("+", _, Data::Text(_)) => {
                return Data::join(&[left, right], "");
            }
            ("+", Data::List(first), Data::List(second)) if self.is_python => {
                return Data::list([&first[..], &second[..]].concat());
            }
            ("in", ..) => self.contains(&right, &left)?,
            ("==" | "===" | "is", ..) => self.equals(&left, &right)?,
            ("!=" | "!==", ..) => !self.equals(&left, &right)?,
            (">", Data::Number(left), Data::Number(right)) => left > right,
            _ => return unknown_use(operator),
        }))
    }

    fn call(&mut self, callee: &Expression, arguments: &[Expression]) -> Result<Data, Stop> {
        let callee = match callee {
            Expression::Member(owner, key) => match (self.evaluate(owner)?, self.evaluate(key)?) {
                (Data::Library(owner), Data::Text(name)) => {
                    Data::Library(format!("{owner}.{name}"))
                }
                (owner, name) => {
                    let arguments = self.all(arguments)?;
                    if let (Expression::Member(list, _), "append" | "push") =
                        (callee, &*name.text()?)
                    {
                        return self.push(list, owner, arguments);
                    }
                    return self.method(owner, &name.text()?, &arguments);
                }
            },
            _ => self.evaluate(callee)?,
        };
        let arguments = self.all(arguments)?;
        match callee {
            Data::Function(function) => self.apply(&function, arguments),
            Data::Library(name) => self.library(&name, &arguments),
            _ => unknown("it calls something that is not a function"),
        }
    }

    fn push(&mut self, list: &Expression, items: Data, more: Vec<Data>) -> Result<Data, Stop> {
        let Expression::Name(name) = list else { return unknown_use("append") };
        let grown = Data::list([self.items(items)?, more].concat())?;
        self.bind(&Target::Name(name.clone()), grown, false).and(Ok(Data::Null))
    }

    fn apply(&mut self, function: &Function, arguments: Vec<Data>) -> Result<Data, Stop> {
        self.frames.push(HashMap::new());
        let mut given = function
            .parameters
            .iter()
            .zip(arguments.into_iter().chain(std::iter::repeat(Data::Null)));
        let outcome = given
            .try_for_each(|(name, value)| self.bind(name, value, true))
            .and_then(|()| self.block(&function.body));
        self.frames.pop();
        match outcome {
            Err(Stop::Return(_)) => Ok(std::mem::replace(&mut self.returned, Data::Null)),
            other => other.and(Ok(Data::Null)),
        }
    }
}
