//! How the store spells a path.

use std::ops::Deref;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::paths;

const IGNORES_CASE: bool = cfg!(any(windows, target_os = "macos"));

/// An absolute path, or a link's target. A name that is not UTF-8 is stored as NUL and its base64.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StoredPath(pub PathBuf);

impl StoredPath {
    pub(super) fn from_bytes(bytes: &[u8]) -> Self {
        #[cfg(unix)]
        return Self(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into());
        #[cfg(not(unix))]
        Self(String::from_utf8_lossy(bytes).replace('/', "\\").into())
    }
}

impl<P: Into<PathBuf> + AsRef<std::ffi::OsStr>> From<P> for StoredPath {
    fn from(path: P) -> Self {
        Self(path.into())
    }
}

impl Deref for StoredPath {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.0
    }
}

impl std::borrow::Borrow<Path> for StoredPath {
    fn borrow(&self) -> &Path {
        &self.0
    }
}

impl Serialize for StoredPath {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let encoded =
            || format!("\0{}", BASE64_STANDARD.encode(self.as_os_str().as_encoded_bytes()));
        match self.to_str() {
            Some(text) => serializer.serialize_str(text),
            None => serializer.serialize_str(&encoded()),
        }
    }
}

impl<'de> Deserialize<'de> for StoredPath {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let Some(encoded) = text.strip_prefix('\0') else { return Ok(Self(text.into())) };
        Ok(Self::from_bytes(&BASE64_STANDARD.decode(encoded).map_err(serde::de::Error::custom)?))
    }
}

/// How the store spells `path`: a link at its end is the file itself.
pub fn with_real_parent(path: &Path) -> PathBuf {
    match path.parent().zip(path.file_name()) {
        Some((parent, name)) => {
            let path = paths::real(parent).join(name);
            in_other_case(&path).unwrap_or(path)
        }
        None => path.to_owned(),
    }
}

/// The path as it is on the disk, if it differs from this one in nothing but case.
pub(super) fn in_other_case(path: &Path) -> Option<PathBuf> {
    let real = IGNORES_CASE.then(|| paths::real(path))?;
    (real != path && folded(&real) == folded(path)).then_some(real)
}

/// The same for all spellings of a path that the system takes for one.
pub(super) fn folded(path: &Path) -> PathBuf {
    if IGNORES_CASE { path.to_string_lossy().to_lowercase().into() } else { path.to_owned() }
}
