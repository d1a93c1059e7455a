//! An object that Python may reach from a callback or another thread while a call is using it.

use crate::convert::exception;
use pyo3::prelude::*;
use std::sync::{RwLock, RwLockReadGuard, RwLockWriteGuard, TryLockError};

/// It refuses instead of waiting, since a callback that waited for its own call would never end.
pub struct Shared<T> {
    name: &'static str,
    value: RwLock<T>,
}

impl<T> Shared<T> {
    pub fn new(name: &'static str, value: T) -> Self {
        Self { name, value: RwLock::new(value) }
    }

    pub fn read(&self) -> PyResult<RwLockReadGuard<'_, T>> {
        self.value.try_read().or_else(|cause| self.refusal(cause))
    }

    pub fn write(&self) -> PyResult<RwLockWriteGuard<'_, T>> {
        self.value.try_write().or_else(|cause| self.refusal(cause))
    }

    fn refusal<Guard>(&self, cause: TryLockError<Guard>) -> PyResult<Guard> {
        let name = self.name;
        let message = match cause {
            TryLockError::Poisoned(guard) => return Ok(guard.into_inner()),
            TryLockError::WouldBlock => format!(
                "this {name} is busy with another call; a callback or a second thread needs a {name} of its own"
            ),
        };
        Err(exception("BusyError", (message,)))
    }
}
