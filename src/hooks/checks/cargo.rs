//! A crate is checked with the features that it has when its whole workspace is built.

use std::collections::BTreeSet;
use std::rc::Rc;

use anyhow::Result;
use serde_json::Value;

use super::call::{Call, call};
use crate::toolchain::{Folder, Trail, texts};

const MANIFEST: &str = "Cargo.toml";

pub fn calls(trail: &Trail, package: &Folder, arguments: &[&str]) -> Result<Vec<Call>> {
    let mut call = call(package, arguments);
    let features = features_in_workspace(trail, package).unwrap_or_default();
    call.arguments.extend(features.iter().map(|feature| format!("--features={feature}")));
    Ok(vec![call])
}

/// The features of `package` that other members turn on.
fn features_in_workspace(trail: &Trail, package: &Folder) -> Option<BTreeSet<String>> {
    let own = package.document(MANIFEST);
    let (name, declared) = (own["package"]["name"].as_str()?, own["features"].as_object()?);
    let root = trail.folders().find(|it| it.document(MANIFEST)["workspace"].is_object())?;
    let shared = &root.document(MANIFEST)["workspace"]["dependencies"];
    let mut features = BTreeSet::new();
    for member in members(root) {
        let lists = ["dependencies", "dev-dependencies"].map(|list| member[list].as_object());
        for (key, entry) in lists.into_iter().flatten().flatten() {
            let whole = if entry["workspace"] == true { &shared[key] } else { entry };
            let is_ours =
                whole["package"].as_str().unwrap_or(key) == name && whole["path"].is_string();
            if is_ours && entry["optional"] != true {
                let prefix = format!("{key}/");
                let by_default = texts(&member["features"]["default"]);
                let named = texts(&entry["features"]).chain(texts(&whole["features"]));
                let all = named.chain(by_default.filter_map(|it| it.strip_prefix(&prefix)));
                features.extend(all.filter(|it| declared.contains_key(*it)).map(str::to_owned));
            }
        }
    }
    Some(features)
}

/// The manifests of the members that are built together.
fn members(root: &Folder) -> Vec<Rc<Value>> {
    let mut patterns = root.list(MANIFEST, "/workspace/default-members");
    if patterns.is_empty() {
        patterns = [root.list(MANIFEST, "/workspace/members"), vec![".".into()]].concat();
    }
    let top = glob::Pattern::escape(&root.path.to_string_lossy());
    let found = patterns.iter().flat_map(|it| glob::glob(&format!("{top}/{it}/{MANIFEST}")));
    found.flatten().flatten().map(|path| root.document(&path.to_string_lossy())).collect()
}
