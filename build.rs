//! Builds the recipe pack into the binary, and links it for a quick start.

use std::path::Path;
use std::{env, fs};

fn main() -> std::io::Result<()> {
    // Relocating a position-independent program of this size takes a fifth of a whole call.
    if env::var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu")) && !is_static() {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    embed_recipes()
}

fn is_static() -> bool {
    env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| features.contains("crt-static"))
}

fn embed_recipes() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=recipes");
    let pack = Path::new(&env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default()).join("recipes");
    let mut rows = Vec::new();
    for entry in fs::read_dir(pack)? {
        let folder = entry?.path();
        let [settings, config] =
            ["settings.json", "hookbelt.toml"].map(|name| fs::read_to_string(folder.join(name)));
        if let (Some(name), Ok(settings)) = (folder.file_name(), settings) {
            let config = config.unwrap_or_default();
            rows.push(format!(
                "Recipe {{ name: {name:?}, settings: {settings:?}, config: {config:?} }}"
            ));
        }
    }
    rows.sort();
    let generated = Path::new(&env::var_os("OUT_DIR").unwrap_or_default()).join("recipes.rs");
    fs::write(generated, format!("&[{}]", rows.join(",\n")))
}
