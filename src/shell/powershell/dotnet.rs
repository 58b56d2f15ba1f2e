//! The .NET members that touch files, fetch text or run it.

use crate::shell::machine::{Depth, Machine, Transfer, WriteMode};
use crate::shell::model::{Access, Dialect, Origin, Word};

/// The value of `[class]::member` or `value.member`, with `arguments` if it is a call.
pub(super) fn member(
    machine: &mut Machine,
    class: Option<&str>,
    value: &Word,
    member: &str,
    arguments: Option<&[Word]>,
) -> Word {
    let known = match (class, arguments) {
        (Some(class), Some(arguments)) => call(machine, class, member, arguments),
        _ if matches!(member, "fullname" | "path" | "providerpath" | "tostring" | "trim") => {
            Some(value.clone())
        }
        (_, Some(_)) if matches!(member, "downloadstring" | "downloaddata" | "getstringasync") => {
            Some(Word::opaque_from(Origin::Download))
        }
        (_, Some(arguments))
            if member == "delete" && (value.glob || matches!(value.origin, Origin::List(_))) =>
        {
            for item in value.items() {
                let arguments = [std::slice::from_ref(item), arguments].concat();
                call(machine, "io.directory", member, &arguments);
            }
            None
        }
        _ => None,
    };
    known.unwrap_or_else(|| Word::derived([value].into_iter().chain(arguments.unwrap_or_default())))
}

pub(super) fn call(
    machine: &mut Machine,
    class: &str,
    method: &str,
    arguments: &[Word],
) -> Option<Word> {
    let (first, rest) = arguments.split_first()?;
    match (class, method) {
        ("io.path", "gettemppath") => {
            return Some(machine.variable("TEMP")?.child(&Word::default()));
        }
        ("io.path", "combine" | "join" | "getfullpath") => {
            return Some(rest.iter().fold(first.clone(), |path, name| path.child(name)));
        }
        ("environment", "getfolderpath") if first.text.eq_ignore_ascii_case("userprofile") => {
            return machine.variable("HOME");
        }
        ("io.directoryinfo" | "io.fileinfo", "new") => {
            return Some(Word::list(vec![first.clone()]));
        }
        ("io.file" | "io.directory" | "io.streamreader" | "io.streamwriter" | "scriptblock", _) => {
        }
        _ => return None,
    }
    let (first_command, name) = (machine.script.commands.len(), format!("[{class}]::{method}"));
    machine.call_as(name.clone(), Word::literal(name), arguments.to_vec(), None);
    if machine.stopped() {
        return None;
    }
    machine.attribute_to(first_command);
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| method.starts_with(prefix));
    if class == "scriptblock" {
        machine.execute(first, Dialect::PowerShell, None);
    } else if class == "io.streamreader" || starts(&["read", "openread", "opentext"]) {
        machine.touch(Access::Read, first);
        return Some(machine.content(first));
    } else if class == "io.streamwriter"
        || (class == "io.file" && starts(&["write", "append", "create", "open"]))
    {
        let content = if starts(&["write", "append"]) {
            Word::join(rest.first(), "")
        } else {
            Word::opaque()
        };
        let mode = if starts(&["append"]) { WriteMode::Append } else { WriteMode::Replace };
        machine.write(first, content, mode);
    } else if method == "delete" {
        let recursive = rest.first().is_some_and(|recursive| recursive.text != "$false");
        machine.touch(Access::Delete, first)?.recursive = recursive;
    } else if starts(&["copy", "move", "replace"]) {
        let how = if method == "copy" { Transfer::Copy(Depth::Itself) } else { Transfer::Move };
        machine.transfer(&[first], rest.first()?, how);
    }
    None
}
