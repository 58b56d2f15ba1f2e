//! The files that one commit changes, and what they hold before and after.

use std::path::{Path, PathBuf};

use anyhow::Result;
use git2::{Odb, Oid, Repository};

use crate::files;
use crate::git::{ChangedFile, Index};

pub struct Versions<'a> {
    index: &'a Index<'a>,
    objects: Odb<'a>,
}

impl<'a> Versions<'a> {
    pub fn of(index: &'a Index<'a>) -> Result<Self> {
        Ok(Self { index, objects: index.objects()? })
    }

    pub fn repository(&self) -> &Repository {
        self.index.repository
    }

    pub fn on_disk(&self, path: impl AsRef<Path>) -> PathBuf {
        self.index.checkout.join(path)
    }

    pub fn has(&self, blob: Oid) -> bool {
        self.objects.exists(blob)
    }

    pub fn before(&self, file: &ChangedFile) -> Version {
        self.blob(file.old)
    }

    pub fn after(&self, file: &ChangedFile) -> Version {
        if !file.new.is_some_and(|blob| self.index.lacks(&self.objects, blob)) {
            return self.blob(file.new);
        }
        let path = self.on_disk(&file.path);
        match files::read(&path) {
            Ok(bytes) => Version::of(&bytes.unwrap_or_default()),
            Err(_) => Version::unread(path.metadata().map_or(0, |it| it.len())),
        }
    }

    fn blob(&self, id: Option<Oid>) -> Version {
        let Some(id) = id else { return Version::default() };
        if !self.is_small_loose_object(id) {
            let size = self.objects.read_header(id).map_or(0, |(size, _)| size as u64);
            if Version::unread(size).is_too_large_to_read() {
                return Version::unread(size);
            }
        }
        self.objects.read(id).map(|blob| Version::of(blob.data())).unwrap_or_default()
    }

    /// Asking for the size of one costs as much as reading it.
    fn is_small_loose_object(&self, id: Oid) -> bool {
        const BEST_COMPRESSION: u64 = 1032;
        let hex = id.to_string();
        let file =
            self.repository().commondir().join(format!("objects/{}/{}", &hex[..2], &hex[2..]));
        file.metadata().is_ok_and(|it| it.len() <= (files::MAX_FILE_MIB << 20) / BEST_COMPRESSION)
    }
}

#[derive(Default)]
pub struct Version {
    pub size: u64,
    /// With line feeds only. Empty for a file that is absent, binary or too large to read.
    pub text: String,
}

impl Version {
    fn of(bytes: &[u8]) -> Self {
        // A token is ASCII, so it survives in text of another encoding.
        let text = files::decode_loosely(bytes);
        let text = match memchr::memchr2(0, b'\r', text.as_bytes()) {
            None => text.into_owned(),
            Some(_) if text.contains('\0') => String::new(),
            Some(_) => text.replace("\r\n", "\n"),
        };
        Self { size: bytes.len() as u64, text }
    }

    fn unread(size: u64) -> Self {
        Self { size, text: String::new() }
    }

    pub fn is_too_large_to_read(&self) -> bool {
        self.size > files::MAX_FILE_MIB << 20
    }
}
