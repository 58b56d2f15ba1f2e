//! A quick look at git's attributes, which saves starting git where they are the usual ones.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use git2::Repository;

use crate::files;

/// Where git may have been told what a whitespace error is, or how a file is encoded.
pub struct TextSettings<'a> {
    checkout: &'a Path,
    are_global: bool,
    by_folder: RefCell<HashMap<PathBuf, bool>>,
}

impl<'a> TextSettings<'a> {
    pub fn of(repository: &'a Repository) -> Result<Self> {
        let config = repository.config()?;
        let xdg = std::env::var_os("XDG_CONFIG_HOME").filter(|it| !it.is_empty());
        let xdg = xdg.map(PathBuf::from).or_else(|| Some(std::env::home_dir()?.join(".config")));
        let users = config.get_path("core.attributesFile").ok();
        let users = users.or_else(|| Some(xdg?.join("git/attributes")));
        let mut lists = users.into_iter().chain([repository.commondir().join("info/attributes")]);
        let are_global =
            config.get_string("core.whitespace").is_ok() || lists.any(|list| has_setting(&list));
        Ok(Self {
            checkout: super::work_tree(repository)?,
            are_global,
            by_folder: RefCell::default(),
        })
    }

    pub fn may_cover(&self, path: &str) -> bool {
        let mut by_folder = self.by_folder.borrow_mut();
        let has_own = |folder: &Path| {
            let read = || has_setting(&self.checkout.join(folder).join(".gitattributes"));
            *by_folder.entry(folder.to_owned()).or_insert_with(read)
        };
        self.are_global || Path::new(path).ancestors().skip(1).any(has_own)
    }
}

fn has_setting(list: &Path) -> bool {
    let Ok(Some(bytes)) = files::read(list) else { return false };
    let text = String::from_utf8_lossy(&bytes);
    let lines = text.lines().filter(|line| !line.starts_with('#'));
    let mut names = lines.flat_map(str::split_whitespace).filter_map(|it| it.split('=').next());
    names.any(|name| matches!(name, "whitespace" | "working-tree-encoding"))
}
