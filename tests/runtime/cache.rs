use crate::kernels::Triple;
use crate::support::{child, is_child, pass, queue};
use cl_kernels::{Buffer, Result, global};
use std::path::{Path, PathBuf};
use std::{fs, thread};

fn run(cache: &Path) {
    pass(child("cache::nothing_on_disk_changes_a_result").env("CL_KERNELS_CACHE", cache));
}

/// The one entry, and its contents.
fn entry(cache: &Path) -> (PathBuf, Vec<u8>) {
    let paths: Vec<_> = fs::read_dir(cache).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert_eq!(paths.len(), 1, "{paths:?}");
    (paths[0].clone(), fs::read(&paths[0]).unwrap())
}

/// An entry that is written again is a new file.
#[cfg(unix)]
fn identity(path: &Path) -> u64 {
    std::os::unix::fs::MetadataExt::ino(&fs::metadata(path).unwrap())
}

#[test]
fn nothing_on_disk_changes_a_result() -> Result<()> {
    if is_child() {
        let queue = queue();
        let mut values = Buffer::filled(&queue, 4, 2)?;
        // SAFETY: the buffer has an element for each work-item.
        unsafe { Triple::new(&queue).values(&mut values).launch_unchecked(global![4]) }?;
        assert_eq!(values.to_vec()?, [6; 4]);
        return Ok(());
    }
    let folder = tempfile::tempdir().unwrap();
    let cache = &folder.path().join("new folder");
    thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| run(cache));
        }
    });
    let (path, intact) = entry(cache);
    #[cfg(unix)]
    {
        let before = identity(&path);
        run(cache);
        assert_eq!(identity(&path), before, "the program was built again");
    }

    let mut changed = intact.clone();
    changed[intact.len() - 100] ^= 0xFF;
    for damaged in [&intact[..intact.len() - 100], &changed] {
        fs::write(&path, damaged).unwrap();
        run(cache);
        assert!(entry(cache).1 != damaged, "the damaged entry was kept");
    }

    // Not even root can make a folder inside a file, or rename a file over a folder.
    run(&path.join("cache"));
    fs::remove_file(&path).unwrap();
    fs::create_dir(&path).unwrap();
    run(cache);
    assert_eq!(fs::read_dir(cache).unwrap().count(), 1);

    pass(
        child("cache::nothing_on_disk_changes_a_result")
            .env("CL_KERNELS_CACHE", "off")
            .current_dir(&path)
            .env("XDG_CACHE_HOME", folder.path()),
    );
    assert!(!path.join("off").exists() && !folder.path().join("cl-kernels").exists());
    Ok(())
}

#[cfg(unix)]
#[test]
fn a_second_process_loads_what_the_first_built() {
    let cache = tempfile::tempdir().unwrap();
    let [first, second] = [(); 2].map(|()| {
        run(cache.path());
        identity(&entry(cache.path()).0)
    });
    assert_eq!(first, second, "the program was built again");
}

/// PoCL 3 aborts if it is asked for the binary of this test's checked program.
#[test]
fn a_kernel_that_the_driver_cannot_load_does_not_spoil_later_runs() {
    let cache = tempfile::tempdir().unwrap();
    for _ in 0..3 {
        pass(child("image_kernels::kernels_read_every_shape").env("CL_KERNELS_CACHE", cache.path()));
    }
}
