//! The values of Python and JavaScript.

use std::rc::Rc;

use serde_json::Value;

use super::syntax::Function;
use crate::script::meaning::hole;
use crate::script::meaning::stop::{Stop, too_intricate, unknown, unknown_use};
use crate::script::meaning::world::World;

const MAX_ITEMS: usize = 1000;

#[derive(Clone, Debug)]
pub enum Data {
    Null,
    Switch(bool),
    Number(i64),
    Text(String),
    Regex(String),
    List(Rc<[Data]>),
    /// The edited file's path, split at its slashes.
    PathNames,
    Object(Rc<[(String, Data)]>),
    /// An object of the event: the whole, or the one under this key.
    Event(&'static str),
    Function(Rc<Function>),
    /// A library, or something in one, by its dotted name.
    Library(String),
}

impl Data {
    pub fn list(items: Vec<Self>) -> Result<Self, Stop> {
        if items.len() > MAX_ITEMS { too_intricate() } else { Ok(Self::List(items.into())) }
    }

    /// As JavaScript's `typeof` names it.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Null => "undefined",
            Self::Switch(_) => "boolean",
            Self::Number(_) => "number",
            Self::Text(_) => "string",
            Self::Function(_) => "function",
            _ => "object",
        }
    }

    pub fn is_true(&self) -> bool {
        match self {
            Self::Null | Self::Switch(false) | Self::Number(0) => false,
            Self::Text(text) => !text.is_empty(),
            Self::List(items) => !items.is_empty(),
            _ => true,
        }
    }

    pub fn text(&self) -> Result<String, Stop> {
        match self {
            Self::Text(text) | Self::Regex(text) => Ok(text.clone()),
            Self::Number(number) => Ok(number.to_string()),
            Self::Switch(on) => Ok(on.to_string()),
            Self::Null => Ok(String::new()),
            Self::Library(name) => unknown_use(name),
            _ => unknown("it uses an object as text"),
        }
    }

    pub fn join(pieces: &[Self], separator: &str) -> Result<Self, Stop> {
        let texts = pieces.iter().map(Self::text).collect::<Result<Vec<_>, _>>()?;
        World::bounded(texts.join(separator)).map(Self::Text)
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        let Self::Object(entries) = self else { return None };
        entries.iter().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    /// Only as deep as a reply is.
    pub fn json(&self) -> Result<Value, Stop> {
        self.json_within(3)
    }

    fn json_within(&self, depth: usize) -> Result<Value, Stop> {
        Ok(match self {
            Self::Null => Value::Null,
            Self::Switch(on) => (*on).into(),
            Self::Event("") => hole::EVENT.into(),
            Self::Event(_) => hole::INPUT.into(),
            Self::Object(entries) if depth > 0 && entries.len() < 10 => {
                let entry = |(key, value): &(String, Self)| {
                    Ok((key.clone(), value.json_within(depth - 1)?))
                };
                Value::Object(entries.iter().map(entry).collect::<Result<_, Stop>>()?)
            }
            other => other.text()?.into(),
        })
    }
}
