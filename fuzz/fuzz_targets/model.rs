//! Bash reaches the whole model: the other readers, the wrappers and inline code.

#![no_main]

use hookbelt::shell::Dialect;

libfuzzer_sys::fuzz_target!(|text: &str| hookbelt_fuzz::check(text, Dialect::Bash));
