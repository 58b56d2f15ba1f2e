#![no_main]

use hookbelt::shell::Dialect;

libfuzzer_sys::fuzz_target!(|text: &str| hookbelt_fuzz::check(text, Dialect::Cmd));
