//! The lab's `pebblejit::Session`, as Rust sees it, and our own implementation.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use engines::inkwell::module::Linkage;
use engines::{Error, Ir, Mode, Unit};

use crate::tell;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Options {
    /// Compile each function at its first call.
    pub lazy: bool,
    /// Print `pebble-jit: compiled <function>` on stderr for each body.
    pub trace: bool,
}

pub trait Session {
    /// Adds `module` and calls `entry`, an `int64_t ()` function that it defines.
    fn run(&mut self, module: Ir, entry: &str) -> Result<i64, String>;

    /// The number of function bodies compiled since the session was created.
    fn compiled_functions(&self) -> u32;
}

/// A session on [`engines`]. It runs what it is given in this process.
#[derive(Debug)]
pub struct EngineSession {
    jit: engines::Session,
    compiled: Arc<AtomicU32>,
    runs: usize,
    is_lazy: bool,
}

impl EngineSession {
    pub fn create(Options { lazy, trace }: Options) -> Result<Self, String> {
        let compiled = Arc::new(AtomicU32::new(0));
        let counter = Arc::clone(&compiled);
        let on_compile = move |unit: Unit| {
            for function in unit.functions {
                counter.fetch_add(1, Ordering::Relaxed);
                if trace {
                    tell(format_args!("pebble-jit: compiled {function}\n"));
                }
            }
        };
        let mode = if lazy { Mode::Lazy } else { Mode::Eager };
        let mut jit = engines::Session::new(mode, on_compile).map_err(|error| error.to_string())?;
        jit.define(&pebble_runtime::symbols()).map_err(|error| error.to_string())?;
        Ok(Self { jit, compiled, runs: 0, is_lazy: lazy })
    }

    fn call(&mut self, module: Ir, entry: &str) -> Result<i64, Error> {
        self.runs += 1;
        let dylib = self.jit.create_dylib(&format!("pebble.{}", self.runs))?;
        // Splitting would give a local function a stub, and so change what is compiled.
        let has_local_function = module.with(|module| {
            module
                .get_functions()
                .any(|it| [Linkage::Internal, Linkage::Private].contains(&it.get_linkage()))
        });
        // SAFETY: the driver passes only the user's own program, which this process is there to run.
        let module = unsafe { module.assume_trusted() };
        if self.is_lazy && !has_local_function {
            self.jit.add_in_pieces(dylib, module)?;
        } else {
            self.jit.add(dylib, module)?;
        }
        self.jit.lookup(dylib, entry)?.call(&[])
    }
}

impl Session for EngineSession {
    fn run(&mut self, module: Ir, entry: &str) -> Result<i64, String> {
        self.call(module, entry).map_err(|error| error.to_string())
    }

    fn compiled_functions(&self) -> u32 {
        self.compiled.load(Ordering::Relaxed)
    }
}
