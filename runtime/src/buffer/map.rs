//! A buffer's elements as a Rust slice.

use super::{Buffer, View, reserve};
use crate::error::Result;
use crate::memory::{Access, HostAccess};
use bytemuck::Pod;
use std::fmt;
use std::ops::{Deref, DerefMut};

/// A buffer's elements as a `&[T]`, from [`Buffer::map`]. Dropping it unmaps them.
pub struct Mapped<'a, T> {
    /// The driver's mapping, or null if there is none.
    start: *mut u8,
    len: usize,
    /// Stands in for a mapping that is missing, or is not aligned for `T`.
    copy: Option<Vec<T>>,
    view: &'a View,
    _host: Option<HostAccess<'a>>,
}

/// A buffer's elements as a `&mut [T]`, from [`Buffer::map_mut`]. Dropping it hands them back to
/// the device.
pub struct MappedMut<'a, T>(Mapped<'a, T>);

// SAFETY: it acts as a slice does, and may be unmapped from any thread.
unsafe impl<T: Send + Sync> Send for Mapped<'_, T> {}
// SAFETY: as for `Send`.
unsafe impl<T: Sync> Sync for Mapped<'_, T> {}

impl<T: Pod> Buffer<T> {
    /// Waits for the work that writes the buffer, and shows its elements. On a device that shares
    /// the host's memory, nothing is copied.
    ///
    /// If the guard is forgotten, the buffer stays mapped, and writing to it is an error.
    ///
    /// # Errors
    ///
    /// As for [`to_vec`](Self::to_vec).
    pub fn map(&self) -> Result<Mapped<'_, T>> {
        self.mapped(self.view.memory.reading())
    }

    /// Like [`map`](Self::map), and lets the host change the elements.
    ///
    /// If the guard is forgotten, the buffer stays mapped, and any use of it is an error.
    pub fn map_mut(&mut self) -> Result<MappedMut<'_, T>> {
        self.mapped(self.view.memory.writing()).map(MappedMut)
    }

    fn mapped<'a>(&'a self, access: Access<'a>) -> Result<Mapped<'a, T>> {
        crate::trace::span!("map", bytes = self.view.len);
        let (len, view) = (self.len(), &self.view);
        // No kernel may use a buffer while the driver has mapped any of it, and the other parts must stay usable.
        if len == 0 || view.is_split {
            return Ok(Mapped { start: std::ptr::null_mut(), len, copy: Some(self.to_vec()?), view, _host: None });
        }
        let mut host = HostAccess::after_faults(self.queue(), access)?;
        let start = host.map(self.view.offset, self.view.len)?;
        let mut copy = None;
        if !start.cast::<T>().is_aligned() {
            let copy = copy.insert(reserve::<T>(len)?);
            // SAFETY: the mapping and the vector both hold `len` elements, and any bytes are valid.
            unsafe {
                start.copy_to_nonoverlapping(copy.as_mut_ptr().cast(), self.view.len);
                copy.set_len(len);
            }
        }
        Ok(Mapped { start, len, copy, view, _host: Some(host) })
    }
}

impl<T> Deref for Mapped<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        match &self.copy {
            Some(copy) => copy,
            // SAFETY: the mapping is aligned and initialised, and `_host` keeps writers away.
            None => unsafe { std::slice::from_raw_parts(self.start.cast(), self.len) },
        }
    }
}

impl<T> Deref for MappedMut<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T> DerefMut for MappedMut<'_, T> {
    fn deref_mut(&mut self) -> &mut [T] {
        match &mut self.0.copy {
            Some(copy) => copy,
            // SAFETY: the mapping is aligned and initialised, and `_host` keeps everyone away.
            None => unsafe { std::slice::from_raw_parts_mut(self.0.start.cast(), self.0.len) },
        }
    }
}

impl<T> Drop for MappedMut<'_, T> {
    fn drop(&mut self) {
        let Some(copy) = self.0.copy.as_deref().filter(|copy| !copy.is_empty()) else { return };
        // SAFETY: only a buffer of a `Pod` type is mapped, so every byte is initialised.
        let bytes = unsafe { std::slice::from_raw_parts(copy.as_ptr().cast::<u8>(), size_of_val(copy)) };
        if self.0.start.is_null() {
            // As with an unmap, nothing can be done about a failure.
            let _ = self.0.view.upload(bytes);
        } else {
            // SAFETY: the mapping is still ours to write, and is as long as its copy.
            unsafe { self.0.start.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        }
    }
}

impl<T: fmt::Debug> fmt::Debug for Mapped<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

impl<T: fmt::Debug> fmt::Debug for MappedMut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
