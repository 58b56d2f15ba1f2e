//! Reading people's files with limits, and replacing them without losing anything.

use std::borrow::Cow;
use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::project::paths;
use crate::state;

/// The largest file that is read whole.
pub const MAX_FILE_MIB: u64 = 16;
const DRAFT_PREFIX: &str = ".hookbelt-draft-";

/// The bytes of a regular file, or `None` if there is none at `path`.
pub fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    let mut options = OpenOptions::new();
    // Opening a FIFO would wait for a writer.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NONBLOCK);
    match options.read(true).open(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        opened => read_regular(opened)
            .map(Some)
            .with_context(|| format!("cannot read {}", path.display())),
    }
}

fn read_regular(opened: io::Result<File>) -> Result<Vec<u8>> {
    let file = opened?;
    let metadata = file.metadata()?;
    ensure!(metadata.is_file(), "it is not a regular file");
    ensure!(metadata.len() <= MAX_FILE_MIB << 20, "it is larger than {MAX_FILE_MIB} MiB");
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    file.take(MAX_FILE_MIB << 20).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// When a file was last written or, where the system tells, moved or replaced.
pub fn last_change(metadata: &Metadata) -> SystemTime {
    // Copying and unpacking may keep the old modification time, but cannot keep this one.
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        let since_epoch =
            Duration::new(metadata.ctime().max(0) as u64, metadata.ctime_nsec() as u32);
        SystemTime::UNIX_EPOCH + since_epoch
    }
    #[cfg(not(unix))]
    metadata.modified().ok().max(metadata.created().ok()).unwrap_or(SystemTime::UNIX_EPOCH)
}

/// The text of a file saved as UTF-8, or as UTF-16 with a BOM. `None` if there is no file.
pub fn read_text(path: &Path) -> Result<Option<String>> {
    read(path)?.map(|bytes| decode(&bytes, path)).transpose()
}

/// `bytes` as text; `path` only names them in the error.
pub fn decode(bytes: &[u8], path: &Path) -> Result<String> {
    let (text, _, malformed) = UTF_8.decode(bytes);
    ensure!(
        !malformed && !text.contains('\0'),
        "cannot read {}: its encoding is not UTF-8 (GBK or another code page?). Save it as UTF-8",
        path.display()
    );
    Ok(text.into_owned())
}

/// `bytes` as text that is only looked at, so that stray bytes of another encoding do no harm.
pub fn decode_loosely(bytes: &[u8]) -> Cow<'_, str> {
    UTF_8.decode(bytes).0
}

/// A regular file, locked until it is dropped. A new one is private, and gets its folders.
pub fn open_to_append(path: &Path) -> Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    {
        use std::os::unix::fs::OpenOptionsExt;
        options.mode(0o600).custom_flags(libc::O_NONBLOCK);
    }
    // Windows locks no file that is open for appending alone.
    options.read(true).append(true).create(true);
    let open = || -> Result<File> {
        let file = options.open(path).or_else(|_| {
            fs::create_dir_all(path.parent().unwrap_or(path))?;
            options.open(path)
        })?;
        ensure!(file.metadata()?.is_file(), "it is not a regular file");
        file.lock()?;
        Ok(file)
    };
    open().with_context(|| format!("cannot write {}", path.display()))
}

/// Adds all of `bytes` to the end of a file or, as on a full disk, none.
pub fn append(file: &mut File, bytes: &[u8]) -> io::Result<()> {
    let old_length = file.seek(SeekFrom::End(0))?;
    file.write_all(bytes).inspect_err(|_| drop(file.set_len(old_length)))
}

/// Adds whole `lines` in UTF-8 to a text file, whose last line may lack its end.
pub fn append_lines(file: &mut File, lines: &str) -> Result<()> {
    let (mut start, mut last) = ([0; 2], [b'\n']);
    if file.seek(SeekFrom::End(-1)).is_ok() {
        file.read_exact(&mut last)?;
        file.rewind()?;
        let _ = file.read_exact(&mut start);
    }
    ensure!(Encoding::for_bom(&start).is_none(), "it is saved as UTF-16. Save it as UTF-8");
    let separator = if last == *b"\n" { "" } else { "\n" };
    Ok(append(file, [separator, lines].concat().as_bytes())?)
}

/// Takes up `bytes` of the disk that holds `folder` until the result is dropped. Only a full disk is
/// an error: whatever else stands in the way, the writer that follows will name.
pub fn reserve_room(folder: &Path, bytes: u64) -> Result<Option<File>> {
    let nameless = tempfile::tempfile_in(folder).and_then(|mut file| {
        io::copy(&mut io::repeat(0).take(bytes.min(MAX_FILE_MIB << 20)), &mut file).and(Ok(file))
    });
    let full = [ErrorKind::StorageFull, ErrorKind::QuotaExceeded];
    ensure!(!nameless.as_ref().is_err_and(|it| full.contains(&it.kind())), "the disk is full");
    Ok(nameless.ok())
}

/// A text file that is written back in the encoding that it was saved in.
pub struct TextFile {
    pub path: PathBuf,
    /// `None` if the file does not exist yet.
    pub text: Option<String>,
    bom: Option<&'static Encoding>,
}

impl TextFile {
    pub fn open(path: &Path) -> Result<Self> {
        let bytes = read(path)?;
        Ok(Self {
            path: path.to_owned(),
            text: bytes.as_deref().map(|bytes| decode(bytes, path)).transpose()?,
            bom: bytes.as_deref().and_then(Encoding::for_bom).map(|(encoding, _)| encoding),
        })
    }

    pub fn save(&self, text: &str) -> Result<()> {
        let marked = || "\u{feff}".encode_utf16().chain(text.encode_utf16());
        let bytes: Cow<[u8]> = match self.bom {
            None => text.as_bytes().into(),
            Some(bom) if bom == UTF_16LE => marked().flat_map(u16::to_le_bytes).collect(),
            Some(bom) if bom == UTF_16BE => marked().flat_map(u16::to_be_bytes).collect(),
            Some(_) => format!("\u{feff}{text}").into_bytes().into(),
        };
        replace(&self.path, &bytes)
    }
}

/// Gives `path` this content in one step, keeping its mode, owner and links. Creates what is missing.
pub fn replace(path: &Path, content: &[u8]) -> Result<()> {
    replace_real(&paths::real(path), content, None)
        .with_context(|| format!("cannot write {}", path.display()))
}

/// Copies `path` to a new file beside it that is no more readable than itself, and returns that.
pub fn back_up(path: &Path) -> Result<PathBuf> {
    let content = read(path)?.with_context(|| format!("{} is gone", path.display()))?;
    for number in 1.. {
        let suffix = if number == 1 { "bak".to_owned() } else { format!("bak{number}") };
        let copy = path.with_added_extension(suffix);
        if fs::symlink_metadata(&copy).is_err() {
            replace_real(&copy, &content, fs::metadata(path).ok())
                .with_context(|| format!("cannot write {}", copy.display()))?;
        }
        if !copy.is_symlink() && read(&copy).is_ok_and(|kept| kept.as_ref() == Some(&content)) {
            return Ok(copy);
        }
    }
    anyhow::bail!("{} has too many backups", path.display())
}

/// A new file gets the mode and owner of `model`.
fn replace_real(target: &Path, content: &[u8], model: Option<Metadata>) -> Result<()> {
    let folder = target.parent().context("it is not a file")?;
    let existing = fs::symlink_metadata(target).ok();
    match &existing {
        Some(existing) => ensure!(existing.is_file(), "it is not a regular file"),
        None => fs::create_dir_all(folder)?,
    }
    // Renaming over a file would part it from its other hard links.
    #[cfg(unix)]
    if existing.as_ref().is_some_and(|file| std::os::unix::fs::MetadataExt::nlink(file) > 1) {
        return Ok(overwrite_in_place(target, content)?);
    }
    let swap_from =
        |drafts: &Path| swap(drafts, target, content, existing.as_ref().or(model.as_ref()));
    if cfg!(windows) {
        ensure!(
            existing.as_ref().is_none_or(|file| !file.permissions().readonly()),
            "it is read-only"
        );
        // A file takes its access rights from the folder that it was made in. An editor that
        // keeps one open often lets others write to it, but not replace it.
        return match swap_from(folder) {
            Err(_) if existing.is_some() => Ok(overwrite_in_place(target, content)?),
            swapped => Ok(swapped?),
        };
    }
    // A draft elsewhere is seen by no watcher, and litters no project if we are killed. It has to
    // be on the same file system, which only the attempt shows.
    let git_folder = folder.ancestors().map(|above| above.join(".git")).find(|git| git.is_dir());
    let cache = || state::cache_folder().ok().filter(|cache| state::create_private(cache).is_ok());
    if git_folder.or_else(cache).is_none_or(|drafts| swap_from(&drafts).is_err()) {
        swap_from(folder)?;
    }
    Ok(())
}

fn swap(drafts: &Path, target: &Path, content: &[u8], like: Option<&Metadata>) -> io::Result<()> {
    remove_stale_drafts(drafts);
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    if like.is_none() {
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    }
    let mut draft = builder.prefix(DRAFT_PREFIX).tempfile_in(drafts)?;
    draft.as_file_mut().write_all(content)?;
    if let Some(like) = like {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away; everyone else ends up owning it, as with an editor.
            let _ = fchown(draft.as_file(), Some(like.uid()), Some(like.gid()));
        }
        draft.as_file().set_permissions(like.permissions())?;
    }
    // On Windows a virus scanner or an editor may hold the target for a moment.
    let mut pauses = [10, 40, 150, 400].into_iter().filter(|_| cfg!(windows));
    while let Err(refusal) = draft.persist(target) {
        std::thread::sleep(Duration::from_millis(pauses.next().ok_or(refusal.error)?));
        draft = refusal.file;
    }
    Ok(())
}

/// A killed run cannot remove its draft, so a later one does.
fn remove_stale_drafts(folder: &Path) {
    const STALE_AFTER: Duration = Duration::from_secs(60);
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    for draft in entries.filter(|it| it.file_name().to_string_lossy().starts_with(DRAFT_PREFIX)) {
        let age = draft.metadata().ok().and_then(|it| it.modified().ok()?.elapsed().ok());
        if age.is_some_and(|age| age > STALE_AFTER) {
            let _ = fs::remove_file(draft.path());
        }
    }
}

/// Needs no room for a draft, but is not one step. Prefer [`replace`].
pub fn overwrite_in_place(target: &Path, content: &[u8]) -> io::Result<()> {
    let mut file = OpenOptions::new().write(true).open(target)?;
    let old_length = file.metadata()?.len();
    // Growing first makes a full disk fail before any old byte is gone.
    append(&mut file, content.get(old_length as usize..).unwrap_or_default())?;
    file.rewind()?;
    file.write_all(content)?;
    file.set_len(content.len() as u64)
}
