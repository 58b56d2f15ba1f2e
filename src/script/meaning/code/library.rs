//! The functions of Python's and Node's libraries that hooks commonly call.

use super::Machine;
use super::data::Data;
use crate::script::launch::Language;
use crate::script::meaning::stop::{Stop, unknown, unknown_use};
use crate::script::meaning::world::{Io, Sink};
use crate::script::meaning::{Test, hole, interpret, programs, regex};
use crate::text::among;

/// Importing anything else may run anything.
const MODULES: &str = "sys os re json pathlib subprocess typing shutil fnmatch __future__ \
    fs path child_process process";

pub fn module(name: &str) -> Result<Data, Stop> {
    let name = name.trim_start_matches("node:");
    if among(MODULES, name.split('.').next().unwrap_or(name)) {
        Ok(Data::Library(name.to_owned()))
    } else {
        unknown(format!("it imports `{}`", hole::excerpt(name)))
    }
}

impl Machine<'_, '_> {
    pub(super) fn library(&mut self, name: &str, arguments: &[Data]) -> Result<Data, Stop> {
        let argument = |at: usize| arguments.get(at).unwrap_or(&Data::Null);
        let (first, second) = (argument(0), argument(1));
        Ok(match &*name.trim_start_matches("os.").replace(".buffer.", ".") {
            "require" => module(&first.text()?)?,
            "sys.stdin.read" => self.input()?,
            "fs.readFileSync" if among("0 /dev/stdin", &first.text()?) => self.input()?,
            "json.load" if matches!(first, Data::Library(it) if it == "sys.stdin") => {
                parse(&self.input()?)?
            }
            "json.loads" | "JSON.parse" => parse(first)?,
            "json.dumps" | "JSON.stringify" => Data::Text(first.json()?.to_string()),
            "Buffer.concat" => Data::join(&self.items(first.clone())?, "")?,
            "sys.stdin.reconfigure"
            | "sys.stdout.reconfigure"
            | "sys.stderr.reconfigure"
            | "sys.stdout.flush"
            | "sys.stderr.flush" => Data::Null,
            "process.stdin.setEncoding" | "process.stdin.resume" => {
                Data::Library("process.stdin".into())
            }
            // The event arrives in one piece, and then the input ends.
            "process.stdin.on" => {
                let given = match &*first.text()? {
                    "data" => Some(vec![self.input()?]),
                    "end" => Some(Vec::new()),
                    "error" => None,
                    _ => return unknown_use(name),
                };
                if let (Data::Function(listener), Some(given)) = (second, given) {
                    self.apply(listener, given)?;
                }
                Data::Library("process.stdin".into())
            }
            "sys.exit" | "exit" | "SystemExit" | "process.exit" => match first {
                Data::Number(code) => return Err(Stop::Exit(*code as i32)),
                Data::Null => return Err(Stop::Exit(0)),
                _ => return unknown_use(name),
            },
            "print"
            | "console.log"
            | "console.error"
            | "console.warn"
            | "sys.stdout.write"
            | "sys.stderr.write"
            | "process.stdout.write"
            | "process.stderr.write" => self.print(name, arguments)?,
            "str" | "String" | "pathlib.Path" | "path.normpath" | "path.normalize"
            | "path.abspath" => Data::Text(first.text()?),
            "getcwd" | "process.cwd" => Data::Text(hole::PROJECT.into()),
            "Set" | "set" | "frozenset" | "tuple" => Data::list(self.items(first.clone())?)?,
            "typeof" if !matches!(first, Data::Library(_)) => Data::Text(first.kind().into()),
            "isinstance" => Data::Switch(match second {
                Data::Library(kind) if kind == "str" => matches!(first, Data::Text(_)),
                Data::Library(kind) if kind == "dict" => {
                    matches!(first, Data::Event(_) | Data::Object(_))
                }
                _ => return unknown_use(name),
            }),
            "path.basename" if arguments.len() == 1 => self.part_of_path(first, "name")?,
            "path.extname" => self.part_of_path(first, "suffix")?,
            "path.splitext" => {
                let unknown_stem = Data::Library(name.into());
                Data::list(vec![unknown_stem, self.part_of_path(first, "suffix")?])?
            }
            "path.exists" | "path.isfile" | "fs.existsSync" => {
                Data::Switch(self.world.exists(&first.text()?))
            }
            "shutil.which" => Data::Switch(self.world.decide(Test::Installed(first.text()?))),
            "getenv" | "environ.get" => {
                self.world.environment(&first.text()?)?.map_or(second.clone(), Data::Text)
            }
            "re.compile" => Data::Regex([flags(second)?, &first.text()?].concat()),
            "re.escape" => Data::Text(regex::escape(&first.text()?)),
            "RegExp" if second.text()? == "i" => Data::Regex(format!("(?i){}", first.text()?)),
            "RegExp" if arguments.len() == 1 => Data::Regex(first.text()?),
            "re.search" => self.search(first, &second.text()?, flags(argument(2))?)?,
            "re.match" => self.search(
                &Data::Text(format!("^(?:{})", first.text()?)),
                &second.text()?,
                flags(argument(2))?,
            )?,
            "fnmatch.fnmatch" => {
                let Some(expression) = regex::from_wildcards(&second.text()?) else {
                    return unknown_use(name);
                };
                Data::Switch(self.world.matches(
                    &first.text()?,
                    &format!("^{expression}$"),
                    &second.text()?,
                )?)
            }
            "any" => match (first.get("items"), first.get("each")) {
                (Some(items), Some(test)) => {
                    let items = self.items(items.clone())?;
                    Data::Switch(self.first_true(&items, test)?.is_some())
                }
                _ => return unknown_use(name),
            },
            "subprocess.run" | "subprocess.call" | "system" | "child_process.execSync" => {
                self.start(name, first, second)?
            }
            "child_process.spawnSync" | "child_process.execFileSync" => {
                let words = [vec![first.clone()], self.items(second.clone())?].concat();
                self.start(name, &Data::List(words.into()), argument(2))?
            }
            _ => return unknown_use(name),
        })
    }

    fn input(&mut self) -> Result<Data, Stop> {
        self.world.read(self.io).map(Data::Text)
    }

    fn part_of_path(&mut self, path: &Data, part: &str) -> Result<Data, Stop> {
        self.member(&Data::Text(path.text()?), &Data::Text(part.into()))
    }

    fn print(&mut self, name: &str, arguments: &[Data]) -> Result<Data, Stop> {
        let (keywords, values) = match arguments.split_last() {
            Some((last @ Data::Object(_), values)) if self.is_python => (last, values),
            _ => (&Data::Null, arguments),
        };
        let is_error = match keywords.get("file") {
            Some(Data::Library(stream)) => stream == "sys.stderr",
            Some(_) => return unknown_use("file="),
            None => name.contains("err") || name.contains("warn"),
        };
        let line =
            Data::join(values, " ")?.text()? + if name.ends_with("write") { "" } else { "\n" };
        self.world.write(if is_error { &self.io.errors } else { &self.io.output }, &line)?;
        Ok(Data::Null)
    }

    fn start(&mut self, name: &str, command: &Data, options: &Data) -> Result<Data, Stop> {
        let elsewhere = options
            .get("cwd")
            .is_some_and(|folder| !folder.text().is_ok_and(|it| it == hole::PROJECT));
        if elsewhere || options.get("env").is_some() || options.get("input").is_some() {
            return unknown("it starts a program in another folder or environment");
        }
        let io =
            Io { input: Some(String::new()), output: self.world.capture(), errors: Sink::Nowhere };
        let status = match command {
            Data::List(words) => programs::run(
                self.world,
                &words.iter().map(Data::text).collect::<Result<Vec<_>, _>>()?,
                &io,
            )?,
            line => interpret(self.world, &line.text()?, Language::Shell, &[], &io)?,
        };
        let (output, code) =
            (Data::Text(self.world.captured(&io.output)), Data::Number(status.into()));
        let throws = name.contains("exec") || options.get("check").is_some_and(Data::is_true);
        if throws && status != 0 {
            return Err(Stop::Thrown);
        }
        let result =
            [("returncode", &code), ("status", &code), ("stdout", &output), ("stderr", &output)];
        Ok(match name {
            "subprocess.run" | "child_process.spawnSync" => {
                Data::Object(result.map(|(key, it)| (key.to_owned(), it.clone())).into())
            }
            _ if name.contains("exec") => output,
            _ => code,
        })
    }
}

fn parse(json: &Data) -> Result<Data, Stop> {
    match json.text()?.trim() {
        hole::EVENT => Ok(Data::Event("")),
        hole::INPUT => Ok(Data::Event("tool_input")),
        _ => unknown("it reads JSON other than the event"),
    }
}

fn flags(flags: &Data) -> Result<&'static str, Stop> {
    match flags.get("flags").unwrap_or(flags) {
        Data::Null => Ok(""),
        Data::Library(flag) if flag == "re.I" || flag == "re.IGNORECASE" => Ok("(?i)"),
        _ => unknown("it gives a regular expression flags"),
    }
}
