//! Built programs on disk, which spare later processes the compiler.
//!
//! An entry is a checksum, the whole key, and the driver's binary. Drivers crash on damaged binaries,
//! so one is used only if the first two match. Every failure here just means a build from source.

use crate::device::Device;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// Past this size, the entries that were used longest ago are removed.
const MOST_BYTES: u64 = 256 << 20;
/// The least that an entry takes on disk.
const BLOCK: u64 = 4096;
/// Files of any other name are not ours to remove.
const EXTENSION: &str = "clbin";
/// Variables through which drivers take more options.
const DRIVER_VARIABLES: [&str; 4] =
    ["POCL_EXTRA_BUILD_FLAGS", "OCLGRIND_BUILD_OPTIONS", "AMD_OCL_BUILD_OPTIONS", "AMD_OCL_BUILD_OPTIONS_APPEND"];

/// The place of one program in the cache.
pub(super) struct Entry {
    folder: PathBuf,
    path: PathBuf,
    key: Vec<u8>,
}

impl Entry {
    /// `None` if the cache is turned off.
    pub fn new(device: &Device, source: &str, options: &str) -> Option<Self> {
        let folder = match std::env::var_os("CL_KERNELS_CACHE").filter(|value| !value.is_empty()) {
            Some(value) if value == "off" || value == "0" => return None,
            Some(folder) => folder.into(),
            None => dirs::cache_dir()?.join("cl-kernels"),
        };
        let info = device.info();
        let variables = format!("{:?}", DRIVER_VARIABLES.map(std::env::var_os));
        // No part holds a NUL, so each ends where its NUL is.
        let parts = [&info.platform, &info.name, &info.versions, &info.extensions, &variables, options, source, ""];
        Some(Self::with_key(folder, parts.join("\0").into_bytes()))
    }

    fn with_key(folder: PathBuf, key: Vec<u8>) -> Self {
        let path = folder.join(format!("{:08x}-{:x}.{EXTENSION}", crc32fast::hash(&key), key.len()));
        Self { folder, path, key }
    }

    pub fn load(&self) -> Option<Vec<u8>> {
        if fs::metadata(&self.path).ok()?.len() > MOST_BYTES {
            return None;
        }
        let contents = fs::read(&self.path).ok()?;
        let (checksum, rest) = contents.split_first_chunk()?;
        let binary = rest.strip_prefix(self.key.as_slice())?;
        if u32::from_le_bytes(*checksum) != crc32fast::hash(binary) {
            return None;
        }
        let _ = fs::File::options().write(true).open(&self.path).and_then(|file| file.set_modified(SystemTime::now()));
        Some(binary.to_vec())
    }

    /// Does not call `binary` unless there is somewhere to put it.
    pub fn store(&self, binary: impl FnOnce() -> Option<Vec<u8>>) {
        let unique = (std::process::id(), crate::sync::unique_id());
        let temporary = self.path.with_extension(format!("{}-{}.{EXTENSION}", unique.0, unique.1));
        let Ok(mut file) = create_folder(&self.folder).and_then(|()| fs::File::create_new(&temporary)) else {
            return;
        };
        let written = binary().ok_or_else(|| io::ErrorKind::NotFound.into()).and_then(|binary| {
            file.write_all(&[&crc32fast::hash(&binary).to_le_bytes()[..], &self.key, &binary].concat())
        });
        drop(file);
        if written.and_then(|()| fs::rename(&temporary, &self.path)).is_err() {
            let _ = fs::remove_file(&temporary);
        }
        let _ = trim(&self.folder, MOST_BYTES);
    }
}

/// A CPU device's binaries are machine code, so the folder is its owner's alone.
fn create_folder(folder: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

fn trim(folder: &Path, most_bytes: u64) -> io::Result<()> {
    let mut entries: Vec<_> = fs::read_dir(folder)?
        .filter_map(|entry| {
            let path = entry.ok()?.path();
            let metadata = fs::metadata(&path).ok().filter(|_| path.extension() == Some(EXTENSION.as_ref()))?;
            Some((metadata.modified().ok()?, metadata.len().max(BLOCK), path))
        })
        .collect();
    entries.sort();
    let mut kept = 0;
    for (_, len, path) in entries.iter().rev() {
        kept += len;
        if kept > most_bytes {
            let _ = fs::remove_file(path);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::time::Duration;

    #[test]
    fn only_an_intact_entry_with_the_same_key_loads() -> io::Result<()> {
        let folder = tempfile::tempdir()?;
        let entry = Entry::with_key(folder.path().into(), b"key".into());
        entry.store(|| Some(b"binary".into()));
        assert_eq!(entry.load().as_deref(), Some(&b"binary"[..]));
        let intact = fs::read(&entry.path)?;
        for index in 0..intact.len() {
            fs::write(&entry.path, &intact[..index])?;
            assert_eq!(entry.load(), None, "cut at {index}");
            let mut changed = intact.clone();
            changed[index] ^= 1;
            fs::write(&entry.path, changed)?;
            assert_eq!(entry.load(), None, "changed at {index}");
        }
        Ok(())
    }

    #[test]
    fn trimming_removes_the_oldest_entries_and_nothing_else() -> io::Result<()> {
        let folder = tempfile::tempdir()?;
        let names = ["notes.txt", "a.clbin", "b.clbin", "c.clbin"];
        for (age, name) in (1..).zip(names) {
            fs::File::create(folder.path().join(name))?
                .set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(age))?;
        }
        trim(folder.path(), 2 * BLOCK)?;
        assert_eq!(names.map(|name| folder.path().join(name).exists()), [true, false, true, true]);
        Ok(())
    }
}
