//! The student's `pebblejit::Session`, through `harness/Adapter.cpp`.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::path::Path;
use std::ptr::NonNull;

use inkwell::llvm_sys::prelude::{LLVMContextRef, LLVMModuleRef};
use pebble_jit::{Ir, Options, Session};
use support::Result;

use crate::host::Loaded;

type Handle = NonNull<c_void>;

#[derive(Debug, Clone, Copy)]
pub(super) struct Adapter {
    error: unsafe extern "C" fn() -> *const c_char,
    create: unsafe extern "C" fn(lazy: bool, trace: bool, transient: bool) -> Option<Handle>,
    run: unsafe extern "C" fn(
        Handle,
        LLVMModuleRef,
        LLVMContextRef,
        *const u8,
        usize,
        &mut i64,
    ) -> bool,
    count: unsafe extern "C" fn(Handle) -> u32,
    destroy: unsafe extern "C" fn(Handle),
    /// The harness in a course folder of version 1 may have none.
    leave: Option<unsafe extern "C" fn(c_int) -> !>,
}

/// How long the `Options` that a session is created from stay as they are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Lifetime {
    Lasting,
    Temporary,
}

#[derive(Debug)]
pub(super) struct StudentSession {
    adapter: Adapter,
    handle: Handle,
}

impl Adapter {
    pub(super) fn load(library: &Path) -> Result<Self> {
        let library = Loaded::open(library)?;
        // SAFETY: each field's type is that of the function in Adapter.cpp.
        unsafe {
            Ok(Self {
                error: library.function("course_lab_error")?,
                create: library.function("course_lab_create")?,
                run: library.function("course_lab_run")?,
                count: library.function("course_lab_count")?,
                destroy: library.function("course_lab_destroy")?,
                leave: library.function("course_lab_leave").ok(),
            })
        }
    }

    pub(super) fn create(
        self,
        options: Options,
        lifetime: Lifetime,
    ) -> Result<StudentSession, String> {
        // SAFETY: the function takes only values.
        let handle =
            unsafe { (self.create)(options.lazy, options.trace, lifetime == Lifetime::Temporary) };
        handle
            .map(|handle| StudentSession { adapter: self, handle })
            .ok_or_else(|| self.last_error())
    }

    /// Ends the process with its sessions alive, so that only a step `destroy` tests destruction.
    pub(super) fn leave(self, status: u8) {
        if let Some(leave) = self.leave {
            // SAFETY: the function takes only a value.
            unsafe { leave(status.into()) }
        }
    }

    fn last_error(self) -> String {
        // SAFETY: it is a C string, which lasts until the next call.
        unsafe { CStr::from_ptr((self.error)()) }.to_string_lossy().into_owned()
    }
}

impl StudentSession {
    /// Passes `entry` as the start of a longer text, of which `beyond` is the rest.
    pub(super) fn run_within(
        &mut self,
        module: Ir,
        entry: &str,
        beyond: &str,
    ) -> Result<i64, String> {
        let text = format!("{entry}{beyond}\0");
        let (module, context) = module.into_raw();
        let (run, mut result) = (self.adapter.run, 0);
        // SAFETY: the handle is live, the module and its context are given up for good, and the
        // text outlasts the call.
        let ran =
            unsafe { run(self.handle, module, context, text.as_ptr(), entry.len(), &mut result) };
        if ran { Ok(result) } else { Err(self.adapter.last_error()) }
    }
}

impl Session for &mut StudentSession {
    fn run(&mut self, module: Ir, entry: &str) -> Result<i64, String> {
        self.run_within(module, entry, "")
    }

    fn compiled_functions(&self) -> u32 {
        // SAFETY: the handle is live.
        unsafe { (self.adapter.count)(self.handle) }
    }
}

impl Drop for StudentSession {
    fn drop(&mut self) {
        // SAFETY: the handle is live, and is not used again.
        unsafe { (self.adapter.destroy)(self.handle) }
    }
}
