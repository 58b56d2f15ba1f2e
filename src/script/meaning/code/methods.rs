//! The members and methods of text, lists, expressions and the event.

use super::Machine;
use super::data::Data;
use crate::script::meaning::hole;
use crate::script::meaning::regex::escape;
use crate::script::meaning::stop::{Stop, unknown, unknown_use};

impl Machine<'_, '_> {
    pub(super) fn member(&mut self, owner: &Data, key: &Data) -> Result<Data, Stop> {
        let name = key.text()?;
        Ok(match (owner, &*name) {
            (Data::Null, _) => Data::Null,
            (Data::Event(""), "tool_input") if !self.world.tool.is_empty() => {
                Data::Event("tool_input")
            }
            (Data::Event(""), "tool_response") => Data::Event("tool_response"),
            (Data::Event(above), _) => {
                match self.world.field(format!("{above}.{name}").trim_start_matches('.'))? {
                    Some(value) if name == "stop_hook_active" => Data::Switch(value == "true"),
                    value => value.map_or(Data::Null, Data::Text),
                }
            }
            (Data::Library(library), _) if library == "os.environ" || library == "process.env" => {
                self.world.environment(&name)?.map_or(Data::Null, Data::Text)
            }
            (Data::Library(library), "platform") if library == "sys" || library == "process" => {
                Data::Text(hole::SYSTEM.into())
            }
            (Data::Library(library), "executable") if library == "sys" => {
                Data::Text("python3".into())
            }
            (Data::Library(library), "main") if library == "require" => {
                Data::Text("__main__".into())
            }
            (Data::Library(library), _) => Data::Library(format!("{library}.{name}")),
            (Data::Object(_), _) => owner.get(&name).cloned().unwrap_or(Data::Null),
            (Data::PathNames, "-1") if self.is_python => Data::Text(hole::NAME.into()),
            (Data::List(items), "-1") if self.is_python && !items.is_empty() => {
                items[items.len() - 1].clone()
            }
            (Data::List(items), "length") => Data::Number(items.len() as i64),
            (Data::List(items), _) => match name.parse::<usize>().ok().and_then(|at| items.get(at))
            {
                Some(item) => item.clone(),
                None => return unknown_use(&name),
            },
            (Data::Text(path), "name" | "suffix") if path.is_empty() => owner.clone(),
            (Data::Text(path), "name") if path == hole::PATH => Data::Text(hole::NAME.into()),
            (Data::Text(path), "suffix") if path == hole::PATH => {
                Data::Text(hole::EXTENSION.into())
            }
            _ => return unknown_use(&format!(".{name}")),
        })
    }

    pub(super) fn equals(&mut self, left: &Data, right: &Data) -> Result<bool, Stop> {
        match (left, right) {
            (Data::Null, other) | (other, Data::Null) => Ok(matches!(other, Data::Null)),
            _ => self.world.equals(&left.text()?, &right.text()?),
        }
    }

    pub(super) fn contains(&mut self, whole: &Data, part: &Data) -> Result<bool, Stop> {
        match (whole, part) {
            (Data::List(items), Data::Text(text)) => self.finds(text, items, "^", "$"),
            (Data::Text(text), Data::Text(_)) => {
                self.finds(text, std::slice::from_ref(part), "", "")
            }
            (Data::Event(_), _) => Ok(self.member(whole, part)?.is_true()),
            (Data::Null, _) | (_, Data::Null) => Ok(false),
            _ => unknown_use("in"),
        }
    }

    /// Whether any of the literal `choices` is in `text`, between these two anchors.
    fn finds(
        &mut self,
        text: &str,
        choices: &[Data],
        before: &str,
        after: &str,
    ) -> Result<bool, Stop> {
        let literals = choices.iter().map(Data::text).collect::<Result<Vec<_>, _>>()?;
        let expressions: Vec<_> =
            literals.iter().map(|it| [before, &escape(it), after].concat()).collect();
        Ok(!literals.is_empty()
            && self.world.matches(text, &expressions.join("|"), &literals.join("|"))?)
    }

    pub(super) fn method(
        &mut self,
        owner: Data,
        name: &str,
        arguments: &[Data],
    ) -> Result<Data, Stop> {
        let first = arguments.first().unwrap_or(&Data::Null);
        let is_separator = |it: &Data| it.text().is_ok_and(|text| text == "\\" || text == r"\\");
        let is_slash = |it: &Data| it.text().is_ok_and(|text| text == "/");
        let is_output =
            |text: &str| !text.is_empty() && text.split(hole::OUTPUT).all(str::is_empty);
        Ok(match (&owner, name) {
            (Data::Event(_) | Data::Object(_), "get") => match self.member(&owner, first)? {
                Data::Null => arguments.get(1).cloned().unwrap_or(Data::Null),
                value => value,
            },
            (Data::Object(entries), "items") => {
                let pair = |(key, value): &(String, Data)| {
                    Data::List([Data::Text(key.clone()), value.clone()].into())
                };
                Data::List(entries.iter().map(pair).collect())
            }
            // Such as `main().catch(…)`: the event is valid, so there is nothing to catch.
            (Data::Null, _) if !matches!(name, "then" | "finally") => Data::Null,
            (Data::Text(text), "split" | "rsplit") if is_slash(first) && text.is_empty() => {
                Data::list(vec![owner])?
            }
            (Data::Text(text), "split" | "rsplit")
                if text == hole::PATH
                    && is_slash(first)
                    && (name == "rsplit" || arguments.len() == 1) =>
            {
                Data::PathNames
            }
            (Data::PathNames, "pop") if arguments.is_empty() => Data::Text(hole::NAME.into()),
            (Data::List(items), "pop") if items.len() == 1 && !items[0].is_true() => {
                items[0].clone()
            }
            // How much of a tool's output is shown is ours to decide.
            (Data::Text(text), "split" | "splitlines") if is_output(text) => {
                Data::list(vec![owner])?
            }
            (Data::Text(text), "slice" | "substring") if is_output(text) => owner,
            (Data::List(items), "slice") if matches!(&items[..], [Data::Text(it)] if is_output(it)) => {
                owner
            }
            (Data::Text(_), "encode" | "decode") => owner,
            (Data::Text(_) | Data::List(_), "includes" | "has") => {
                Data::Switch(self.contains(&owner, first)?)
            }
            (Data::Text(text), "endswith" | "endsWith" | "startswith" | "startsWith") => {
                let choices =
                    if let Data::List(items) = first { items } else { std::slice::from_ref(first) };
                let (before, after) = if name.starts_with("ends") { ("", "$") } else { ("^", "") };
                Data::Switch(self.finds(text, choices, before, after)?)
            }
            (Data::Text(text), "lower" | "toLowerCase") => Data::Text(hole::lower_case(text)),
            (Data::Text(text), "strip" | "trim" | "toString" | "as_posix")
                if name != "strip" || arguments.is_empty() =>
            {
                Data::Text(text.trim().to_owned())
            }
            // Our patterns take either slash.
            (Data::Text(text), "replace" | "replaceAll")
                if is_separator(first)
                    && arguments.get(1).is_some_and(is_slash)
                    && (text == hole::PATH || text.is_empty()) =>
            {
                owner
            }
            (Data::Text(text), "exists" | "is_file") => Data::Switch(self.world.exists(text)),
            (Data::Text(separator), "join") => Data::join(&self.items(first.clone())?, separator)?,
            (Data::List(items), "join") if !arguments.is_empty() => {
                Data::join(items, &first.text()?)?
            }
            (Data::Text(text), "match") => self.search(first, text, "")?,
            (Data::Regex(_), "test" | "search") => self.search(&owner, &first.text()?, "")?,
            (Data::List(items), "some" | "find") => match self.first_true(items, first)? {
                Some(item) if name == "find" => item,
                found => Data::Switch(found.is_some()),
            },
            _ => return unknown_use(&format!(".{name}()")),
        })
    }

    pub(super) fn search(
        &mut self,
        pattern: &Data,
        text: &str,
        prefix: &str,
    ) -> Result<Data, Stop> {
        let pattern = pattern.text()?;
        Ok(Data::Switch(self.world.matches(text, &[prefix, &pattern].concat(), &pattern)?))
    }

    pub(super) fn first_true(&mut self, items: &[Data], test: &Data) -> Result<Option<Data>, Stop> {
        let Data::Function(test) = test else {
            return unknown("it calls something that is not a function");
        };
        for item in items {
            if self.apply(test, vec![item.clone()])?.is_true() {
                return Ok(Some(item.clone()));
            }
        }
        Ok(None)
    }
}
