//! No text makes a reader panic, hang or overflow the stack that Windows gives it.

use std::path::Path;

use hookbelt::shell::{Dialect, parse};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};

const DIALECTS: [Dialect; 3] = [Dialect::Bash, Dialect::PowerShell, Dialect::Cmd];
const PIECES: &str = r#"' " ` \ $ $( $(( ${ $' ( (( ) )) { } [ ] [[ ]] < << <<- <<< > >> >& <( | || & && ; ;; # <# #> , .. = += ~ * ? % ^ @ @' '@ @" "@ @( @{ :: . - -- -c /c 1 2 x E é 值 “ – if then fi for in do done case esac function foreach param switch rm echo printf cat cd eval sh pwsh cmd xargs find -exec git python -e set Remove-Item gci iex sed s/ / e w test -f ! >( else Test-Path psql"#;

pub fn runner(cases: u32) -> TestRunner {
    TestRunner::new(Config {
        // Wine takes a tenth of a second to start a process.
        cases: if cfg!(wine) { cases / 10 } else { cases },
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        ..Config::default()
    })
}

fn on_a_small_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(1 << 20).spawn(test).unwrap().join().unwrap();
}

#[test]
fn any_text_gives_a_consistent_model() {
    on_a_small_stack(|| {
        let pieces: Vec<_> = PIECES.split(' ').chain(["\n"; 6]).chain([" "; 40]).collect();
        let texts = prop::collection::vec(select(pieces), 0..30).prop_map(|pieces| pieces.concat());
        let outcome = runner(4_000).run(&texts, |text| {
            for script in DIALECTS.map(|dialect| parse(&text, dialect, Path::new("/work"), None)) {
                prop_assert!(
                    script.effects.iter().all(|effect| effect.command < script.commands.len())
                );
                prop_assert!(
                    script
                        .only_literal_commands()
                        .is_none_or(|typed| typed.len() <= script.commands.len())
                );
            }
            Ok(())
        });
        outcome.unwrap_or_else(|failure| panic!("{failure}"));
    });
}

#[test]
fn deep_nesting_ends_at_the_limit_and_long_chains_are_read_to_the_end() {
    on_a_small_stack(|| {
        let read = |text: &str, dialect| parse(text, dialect, Path::new("/work"), None);
        for (open, close) in [
            ("echo $(", ")"),
            ("if a; then ", "; fi"),
            ("{ ", "; }"),
            ("eval ", ""),
            (": ${a:-", "}"),
        ] {
            let nest = |depth| format!("{}last{}", open.repeat(depth), close.repeat(depth));
            assert_eq!(read(&nest(12), Dialect::Bash).limit, None, "{open}");
            assert!(read(&nest(2_000), Dialect::Bash).limit.is_some(), "{open}");
        }
        for open in ["(", "& {", "\"$(", "@{a=", "$a = ", "[int]", "a.b("] {
            assert!(read(&open.repeat(2_000), Dialect::PowerShell).limit.is_some(), "{open}");
        }
        for (link, count) in [("a && ", 990), ("a | ", 990), ("a && ", 3_000)] {
            for dialect in DIALECTS {
                let script = read(&format!("{}last", link.repeat(count)), dialect);
                assert_eq!((script.commands[count].program.as_str(), script.limit), ("last", None));
            }
        }
    });
}

#[test]
fn a_long_script_reads_the_same_wherever_it_is_cut_into_pieces() {
    let script = "if a\nthen b; else c; fi\nfor x in 1 2\ndo d $x; done\nfunction f\n{ e; g; }\n\
        case $y in\n1) h;;\n*) i; j\nesac\n(k; l\n) && m |\nn\ncat <<E; o\np; q\nE\nwhile r\ndo s; done";
    let read = |padding: usize| {
        let text = format!("#{}\n{script}", "-".repeat(padding));
        let script = parse(&text, Dialect::Bash, Path::new("/work"), None);
        (script.rejected, script.commands.iter().map(ToString::to_string).collect::<Vec<_>>())
    };
    let whole = read(0);
    assert!(!whole.0);
    for padding in (8 << 10) - script.len() - 2..8 << 10 {
        assert_eq!(read(padding), whole, "{padding}");
    }
}
