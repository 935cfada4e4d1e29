//! Writes to a path as a shell's `>` does, except that a regular file is replaced whole or not at all.

use std::collections::BTreeSet;
use std::fs::{self, File, Metadata};
use std::io::{self, IsTerminal, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use super::FileError;

/// The name of a file that is about to be renamed into place starts and ends so.
const TEMPORARY_PREFIX: &str = ".acreplay-";
const TEMPORARY_SUFFIX: &str = ".tmp";
/// As many symbolic links in a row as Linux follows.
const MOST_LINKS: usize = 40;

/// Writes to standard output for `-`, and otherwise to the file, FIFO or device that `path` leads to.
pub(crate) fn write(path: &Path, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    if is_standard_output(path) {
        return write_buffered(io::stdout().lock(), content);
    }
    // Opening it first lets the system refuse a folder, a read-only file or a loop of links.
    let existing = match File::options().write(true).open(path) {
        Ok(file) => match file.metadata() {
            Ok(about) if about.is_file() => Some(about),
            _ => return write_buffered(file, content),
        },
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    match name_behind_links(path) {
        Some(name) => replace(&name, existing.as_ref(), content),
        None => write_buffered(File::create(path)?, content),
    }
}

/// Whether `path` is `-`, or the pipe or file that standard output goes to. Nothing else may then be printed there.
pub(crate) fn is_standard_output(path: &Path) -> bool {
    path == Path::new("-") || is_open_as_standard_output(path).unwrap_or(false)
}

#[cfg(unix)]
fn is_open_as_standard_output(path: &Path) -> io::Result<bool> {
    use std::os::fd::AsFd;
    use std::os::unix::fs::{FileTypeExt, MetadataExt};
    let named = path.metadata()?;
    let open = File::from(io::stdout().as_fd().try_clone_to_owned()?).metadata()?;
    // A terminal or the null device can take any number of outputs.
    Ok((named.dev(), named.ino()) == (open.dev(), open.ino()) && !open.file_type().is_char_device())
}

#[cfg(not(unix))]
fn is_open_as_standard_output(_: &Path) -> io::Result<bool> {
    Ok(false)
}

/// Whether `path` is standard output, a FIFO or a device, which has no earlier content to read or to lose.
pub(crate) fn is_stream(path: &Path) -> bool {
    is_standard_output(path) || path.metadata().is_ok_and(|about| !about.is_file() && !about.is_dir())
}

/// Refuses to send binary output, such as `a pcap`, to a terminal.
pub(crate) fn refuse_terminal(path: &Path, kind: &str) -> io::Result<()> {
    if is_standard_output(path) && io::stdout().is_terminal() {
        return Err(io::Error::other(format!("{kind} cannot go to a terminal; name a file, or redirect it")));
    }
    Ok(())
}

/// Whether `output` is the capture under any name, or the archive that holds it.
pub(crate) fn is_input(output: &Path, capture: &Path) -> bool {
    if output == Path::new("-") {
        return false;
    }
    let capture = if cfg!(unix) && capture == Path::new("-") { Path::new("/dev/stdin") } else { capture };
    let Ok(output) = output.canonicalize() else { return false };
    let Some(input) = capture.ancestors().find_map(|above| above.canonicalize().ok()) else { return false };
    // The capture can be named by the folder that holds it.
    input == output || capture.is_dir() && output.starts_with(input)
}

/// Refuses to replace a file of another kind, as `--junit *.pcap` would when the report's name is forgotten.
pub(crate) fn check_replaceable(output: &Path, magic: &[u8], kind: &str) -> Result<(), FileError> {
    let mut head = Vec::new();
    if output.is_file() && !is_standard_output(output) {
        let read = File::open(output).and_then(|file| file.take(magic.len() as u64).read_to_end(&mut head));
        read.map_err(|cause| FileError::io(output, cause))?;
    }
    let refusal = || FileError::io(output, format!("it is not {kind}, so it is left as it is; name another file"));
    if head.is_empty() || head == magic { Ok(()) } else { Err(refusal()) }
}

fn write_buffered(out: impl Write, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = io::BufWriter::new(out);
    content(&mut out)?;
    out.flush()
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The name at the end of a chain of symbolic links, which need not exist.
///
/// There is none for an open descriptor such as `/dev/fd/3`: whoever holds it would not see a replacement.
fn name_behind_links(path: &Path) -> Option<PathBuf> {
    let mut name = path.to_owned();
    for _ in 0..=MOST_LINKS {
        let folder = folder_of(&name);
        if folder.canonicalize().is_ok_and(|folder| folder.starts_with("/proc") || folder == Path::new("/dev/fd")) {
            return None;
        }
        match name.read_link() {
            Ok(target) => name = folder.join(target),
            Err(_) => return Some(name),
        }
    }
    None
}

/// The content is made in a file with no name, which the system removes however the program ends. A named file exists
/// only while the finished content is copied into it.
fn replace(
    path: &Path,
    existing: Option<&Metadata>,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let folder = folder_of(path);
    remove_leftovers_once(folder);
    let mut draft = tempfile::tempfile_in(folder).map_err(folder_error)?;
    write_buffered(&mut draft, content)?;
    draft.rewind()?;

    let mut builder = tempfile::Builder::new();
    // A temporary file is private by default; a new output follows the umask like any other file.
    #[cfg(unix)]
    if existing.is_none() {
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    }
    let mut named =
        builder.prefix(TEMPORARY_PREFIX).suffix(TEMPORARY_SUFFIX).tempfile_in(folder).map_err(folder_error)?;
    // Another run removes only the leftovers that it can lock. On a file system without locks it removes none.
    let _ = named.as_file().try_lock();
    io::copy(&mut draft, named.as_file_mut())?;
    if let Some(existing) = existing {
        inherit_access(named.as_file(), existing);
    }
    named.as_file().sync_all()?;
    put_in_place(named, path)
}

/// Windows refuses to replace a file while it is open, as it briefly is to a virus scanner, an editor or a watcher.
fn put_in_place(mut file: tempfile::NamedTempFile, path: &Path) -> io::Result<()> {
    const PAUSE: Duration = Duration::from_millis(20);
    let retries = if cfg!(windows) { 100 } else { 0 };
    for _ in 0..retries {
        match file.persist(path) {
            Err(refused) if refused.error.kind() == io::ErrorKind::PermissionDenied => file = refused.file,
            done => return Ok(done.map(drop)?),
        }
        std::thread::sleep(PAUSE);
    }
    Ok(file.persist(path).map(drop)?)
}

/// Leaves out the temporary file's name, which means nothing to the user.
fn folder_error(error: io::Error) -> io::Error {
    match error.kind() {
        io::ErrorKind::NotFound => io::Error::new(error.kind(), "its folder does not exist"),
        kind => io::Error::new(kind, format!("no file can be made in its folder: {kind}")),
    }
}

/// Failures are ignored: only root can give a file away, and some file systems have no modes.
fn inherit_access(file: &File, from: &Metadata) {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        let _ = fchown(file, None, Some(from.gid()));
        let _ = fchown(file, Some(from.uid()), None);
    }
    let _ = file.set_permissions(from.permissions());
}

/// Removes what a killed run left in a folder. Once is enough, as `bless` can write thousands of files there.
fn remove_leftovers_once(folder: &Path) {
    static CLEANED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    let mut cleaned = CLEANED.lock().unwrap_or_else(PoisonError::into_inner);
    if !cleaned.insert(folder.canonicalize().unwrap_or_else(|_| folder.to_owned())) {
        return;
    }
    let is_unfinished = |name: &str| name.starts_with(TEMPORARY_PREFIX) && name.ends_with(TEMPORARY_SUFFIX);
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let is_left = entry.file_type().is_ok_and(|kind| kind.is_file())
            && entry.file_name().to_str().is_some_and(is_unfinished)
            && File::open(entry.path()).is_ok_and(|file| file.try_lock().is_ok());
        if is_left {
            let _ = fs::remove_file(entry.path());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leftovers_go_and_another_runs_file_stays() {
        let folder = tempfile::tempdir().unwrap();
        let [left, busy] = [".acreplay-AAAAAA.tmp", ".acreplay-BBBBBB.tmp"].map(|name| folder.path().join(name));
        fs::write(&left, "half").unwrap();
        let held = File::create(&busy).unwrap();
        held.lock().unwrap();

        write(&folder.path().join("out"), |out| out.write_all(b"whole")).unwrap();

        assert!(busy.exists() && !left.exists());
    }

    #[test]
    #[cfg(unix)] // Only Unix has files with no name.
    fn unfinished_content_has_no_name_and_a_failure_keeps_the_old_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out");
        fs::write(&path, "old").unwrap();

        let outcome = write(&path, |out| {
            out.write_all(&vec![0; 1 << 20])?;
            assert_eq!(fs::read_dir(folder.path())?.count(), 1, "a kill now would leave a file");
            Err(io::ErrorKind::StorageFull.into())
        });

        assert_eq!(outcome.unwrap_err().kind(), io::ErrorKind::StorageFull);
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
    }
}
