//! LLVM's `LLJIT` and `LLLazyJIT`.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::sync::Arc;
use std::time::Duration;

use crate::host::register_target;
use crate::shim::{self, Listener, Settings, Structors, c_name};
use crate::{Error, Trusted, Unit};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// `LLJIT`.
    Eager,
    /// `LLLazyJIT`, a function at a time.
    Lazy,
}

/// A `JITDylib` of the session that made it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Dylib(usize);

/// A `ResourceTracker` of the session that made it.
#[derive(Debug, PartialEq, Eq)]
pub struct Tracker(usize);

/// One JIT, which runs [`Trusted`] code in this process.
#[derive(derive_more::Debug)]
pub struct Session {
    // Every `unsafe` block below relies on these pointers being live until `drop`. The handles
    // that callers hold are indices, so that one from another session cannot dangle.
    raw: *mut shim::Session,
    dylibs: Vec<*mut shim::JitDylib>,
    trackers: Vec<*mut shim::ResourceTracker>,
    #[debug(skip)]
    listener: Arc<Listener>,
}

impl Session {
    /// `on_compile` hears of each unit just before its code is generated.
    pub fn new(
        mode: Mode,
        mut on_compile: impl FnMut(Unit) + Send + 'static,
    ) -> Result<Self, Error> {
        let settings = Settings { lazy: mode == Mode::Lazy, ..Settings::default() };
        Self::listening(settings, Listener::new(move |unit, _| on_compile(unit), drop))
    }

    pub(crate) fn listening(settings: Settings, listener: Arc<Listener>) -> Result<Self, Error> {
        register_target();
        // SAFETY: the session keeps the listener until the JIT is destroyed.
        let raw = unsafe { shim::engines_orc_create(listener.raw(), settings) };
        if raw.is_null() {
            return Err(listener.take_error());
        }
        // SAFETY: the JIT was just created.
        let dylibs = vec![unsafe { shim::engines_orc_main(raw) }];
        Ok(Self { raw, dylibs, trackers: Vec::new(), listener })
    }

    pub fn main(&self) -> Dylib {
        Dylib(0)
    }

    /// The id of the process that runs the code, if that is not this one.
    pub(crate) fn executor(&self) -> Option<u32> {
        // SAFETY: the JIT is live.
        Some(unsafe { shim::engines_orc_executor(self.raw) }.cast_unsigned())
            .filter(|pid| *pid != 0)
    }

    pub(crate) fn has_lost_executor(&self) -> bool {
        // SAFETY: the JIT is live.
        unsafe { shim::engines_orc_has_lost_executor(self.raw) }
    }

    /// Has that process exit, unless it has ended already, and waits for it.
    pub(crate) fn end_executor(&self) -> Option<ExitStatus> {
        self.executor()?;
        // SAFETY: the JIT is live, and has an executor.
        Some(ExitStatus::from_raw(unsafe { shim::engines_orc_end_executor(self.raw) }))
    }

    /// A dylib whose code sees its own symbols and then the process's, but not those of `main`.
    pub fn create_dylib(&mut self, name: &str) -> Result<Dylib, Error> {
        // SAFETY: the JIT is live, and the shim copies the name.
        let dylib = unsafe { shim::engines_orc_create_dylib(self.raw, c_name(name)?.as_ptr()) };
        self.check(!dylib.is_null())?;
        self.dylibs.push(dylib);
        Ok(Dylib(self.dylibs.len() - 1))
    }

    /// Lets the code in `dylib` see what `next` exports, after all that it already sees.
    pub(crate) fn add_to_link_order(&mut self, dylib: Dylib, next: Dylib) {
        // SAFETY: both dylibs are live.
        unsafe { shim::engines_orc_add_to_link_order(self.dylibs[dylib.0], self.dylibs[next.0]) }
    }

    /// Lets the code in `dylib` see its own symbols, then what `rest` export, and nothing else.
    pub fn set_link_order(&mut self, dylib: Dylib, rest: &[Dylib]) {
        // SAFETY: the dylib is live.
        unsafe { shim::engines_orc_clear_link_order(self.dylibs[dylib.0]) };
        for &next in rest {
            self.add_to_link_order(dylib, next);
        }
    }

    /// Adds functions, by name and address, to the symbols of this process that a dylib sees.
    pub fn define(&mut self, symbols: &[(&str, usize)]) -> Result<(), Error> {
        for &(name, address) in symbols {
            let name = c_name(name)?;
            // SAFETY: the JIT is live and copies the name. Only trusted code follows the address.
            self.check(unsafe {
                shim::engines_orc_define(self.raw, name.as_ptr(), address as u64)
            })?;
        }
        Ok(())
    }

    /// Adds a module, eagerly or lazily as the session's [`Mode`] says. Nothing is compiled yet.
    pub fn add(&mut self, dylib: Dylib, module: Trusted) -> Result<(), Error> {
        let dylib = self.dylibs[dylib.0];
        // SAFETY: the JIT and the dylib are live, and the module and its context are given up.
        self.check(unsafe { shim::engines_orc_add(self.raw, dylib, module.0.into_raw().0) })
    }

    /// The same, for a lazy JIT, which copies what is left of a module at each first call. A large
    /// module is split, which makes its local symbols hidden ones.
    pub fn add_in_pieces(&mut self, dylib: Dylib, module: Trusted) -> Result<(), Error> {
        let (dylib, (module, _)) = (self.dylibs[dylib.0], module.0.into_raw());
        // SAFETY: the JIT and the dylib are live, and the module and its context are given up.
        self.check(unsafe { shim::engines_orc_add_in_pieces(self.raw, dylib, module) })
    }

    pub fn create_tracker(&mut self, dylib: Dylib) -> Tracker {
        // SAFETY: the JIT and the dylib are live.
        let tracker = unsafe { shim::engines_orc_create_tracker(self.raw, self.dylibs[dylib.0]) };
        self.trackers.push(tracker);
        Tracker(self.trackers.len() - 1)
    }

    /// Adds a module that can be removed, to the tracker's dylib. It is compiled whole in either
    /// [`Mode`], because the lazy JIT cannot take back the bodies that it has compiled.
    pub fn add_tracked(&mut self, tracker: &Tracker, module: Trusted) -> Result<(), Error> {
        let (tracker, (module, _)) = (self.trackers[tracker.0], module.0.into_raw());
        // SAFETY: the JIT and the tracker are live, and the module and its context are given up.
        self.check(unsafe { shim::engines_orc_add_tracked(self.raw, tracker, module) })
    }

    /// Removes a tracker's symbols and frees their code. Trusting the modules that were linked
    /// against them includes trusting that they never call them again.
    #[expect(clippy::needless_pass_by_value, reason = "a tracker is removed once")]
    pub fn remove(&mut self, tracker: Tracker) -> Result<(), Error> {
        // SAFETY: the JIT and the tracker are live, and no `Function` borrows the session.
        self.check(unsafe { shim::engines_orc_remove(self.raw, self.trackers[tracker.0]) })
    }

    /// Finds `name` in `dylib` alone, compiling whatever that takes.
    pub fn lookup(&self, dylib: Dylib, name: &str) -> Result<Function<'_>, Error> {
        let (dylib, name) = (self.dylibs[dylib.0], c_name(name)?);
        // SAFETY: the JIT and the dylib are live, and the shim only reads the name.
        let address = unsafe { shim::engines_orc_lookup(self.raw, dylib, name.as_ptr()) };
        self.check(address != 0)?;
        Ok(Function { session: self, address })
    }

    /// Runs those of `main`, if the session's [`Settings`] asked for them.
    pub(crate) fn run_structors(&self, which: Structors) -> Result<(), Error> {
        // SAFETY: the JIT is live, and its code is trusted.
        self.check(unsafe { shim::engines_orc_run_structors(self.raw, which) })
    }

    /// The time spent so far on partitioning, compiling and linking, within lookups or calls.
    pub(crate) fn compile_time(&self) -> Duration {
        // SAFETY: the JIT is live.
        Duration::from_nanos(unsafe { shim::engines_orc_compile_nanos(self.raw) })
    }

    fn check(&self, succeeded: bool) -> Result<(), Error> {
        if succeeded { Ok(()) } else { Err(self.listener.take_error()) }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // SAFETY: the JIT is live, and no `Function` borrows the session.
        unsafe { shim::engines_orc_destroy(self.raw) }
    }
}

/// A function that takes up to eight `i64`s and returns one.
#[derive(Debug, Clone, Copy)]
pub struct Function<'s> {
    session: &'s Session,
    address: u64,
}

impl Function<'_> {
    /// Fails if the lazy JIT cannot compile or link a function that the call reaches.
    pub fn call(self, arguments: &[i64]) -> Result<i64, Error> {
        // SAFETY: the code is trusted, and borrowing the session keeps it from being removed.
        unsafe { shim::call(self.session.raw, self.address, arguments) }
            .ok_or_else(|| self.session.listener.take_error())
    }
}
