//! The functions of `shim/shim.cpp`, and the listener through which they report.

use std::ffi::{CStr, CString, c_char, c_void};
use std::mem::{ManuallyDrop, take};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use inkwell::module::Module;
use llvm_sys::core::LLVMDisposeMessage;
use llvm_sys::execution_engine::LLVMExecutionEngineRef;
use llvm_sys::prelude::LLVMModuleRef;
use serde::{Deserialize, Serialize};

use crate::{Error, Unit};

/// The most arguments that [`call`] can pass.
pub(crate) const MAX_ARGUMENTS: usize = 8;

pub(crate) enum Session {}
pub(crate) enum JitDylib {}
pub(crate) enum ResourceTracker {}
pub(crate) enum ObjectCache {}

#[derive(Default)]
#[repr(C)]
pub(crate) struct Settings {
    pub lazy: bool,
    pub whole_modules: bool,
    /// Supports static constructors, `atexit` and exceptions, at some cost for each dylib.
    pub initializers: bool,
    pub codegen_level: u8,
    /// Runs the code in a fork, so only a process with one thread may ask for it.
    pub remote: bool,
    pub inspects: bool,
    pub threads: u8,
}

/// To the shim this is a `bool`.
#[derive(Clone, Copy)]
#[repr(u8)]
pub(crate) enum Structors {
    Constructors,
    /// With the `atexit` handlers, under ORC.
    Destructors,
}

#[repr(C)]
pub(crate) struct RawListener {
    state: *const c_void,
    compiled: unsafe extern "C" fn(*const c_void, LLVMModuleRef) -> i64,
    noted: unsafe extern "C" fn(*const c_void, *const c_char),
}

unsafe extern "C" {
    pub(crate) fn engines_orc_create(listener: RawListener, settings: Settings) -> *mut Session;
    pub(crate) fn engines_orc_destroy(session: *mut Session);
    pub(crate) fn engines_orc_compile_nanos(session: *mut Session) -> u64;
    /// Its process id, or 0 if the code runs here.
    pub(crate) fn engines_orc_executor(session: *mut Session) -> i32;
    pub(crate) fn engines_orc_has_lost_executor(session: *mut Session) -> bool;
    /// Returns its wait status. The session must have one.
    pub(crate) fn engines_orc_end_executor(session: *mut Session) -> i32;
    pub(crate) fn engines_orc_main(session: *mut Session) -> *mut JitDylib;
    pub(crate) fn engines_orc_create_dylib(
        session: *mut Session,
        name: *const c_char,
    ) -> *mut JitDylib;
    pub(crate) fn engines_orc_clear_link_order(dylib: *mut JitDylib);
    pub(crate) fn engines_orc_add_to_link_order(dylib: *mut JitDylib, next: *mut JitDylib);
    pub(crate) fn engines_orc_define(session: *mut Session, name: *const c_char, at: u64) -> bool;
    /// Takes the module and its context.
    pub(crate) fn engines_orc_add(
        session: *mut Session,
        dylib: *mut JitDylib,
        module: LLVMModuleRef,
    ) -> bool;
    /// Likewise.
    pub(crate) fn engines_orc_add_in_pieces(
        session: *mut Session,
        dylib: *mut JitDylib,
        module: LLVMModuleRef,
    ) -> bool;
    pub(crate) fn engines_orc_create_tracker(
        session: *mut Session,
        dylib: *mut JitDylib,
    ) -> *mut ResourceTracker;
    /// Takes the module and its context.
    pub(crate) fn engines_orc_add_tracked(
        session: *mut Session,
        tracker: *mut ResourceTracker,
        module: LLVMModuleRef,
    ) -> bool;
    pub(crate) fn engines_orc_remove(session: *mut Session, tracker: *mut ResourceTracker) -> bool;
    pub(crate) fn engines_orc_lookup(
        session: *mut Session,
        dylib: *mut JitDylib,
        name: *const c_char,
    ) -> u64;
    pub(crate) fn engines_orc_run_structors(session: *mut Session, which: Structors) -> bool;
    fn engines_orc_call(
        session: *mut Session,
        address: u64,
        arguments: &[i64; MAX_ARGUMENTS],
        result: &mut i64,
    ) -> bool;
    pub(crate) fn engines_run_structors(engine: LLVMExecutionEngineRef, which: Structors);
    pub(crate) fn engines_mcjit_finalize(engine: LLVMExecutionEngineRef);
    pub(crate) fn engines_mcjit_watch(
        engine: LLVMExecutionEngineRef,
        listener: RawListener,
    ) -> *mut ObjectCache;
    pub(crate) fn engines_mcjit_destroy_watcher(watcher: *mut ObjectCache);
    pub(crate) safe fn engines_unbuffer_stdout();
}

/// Calls compiled code. `None` means that a function it called could not be compiled lazily.
///
/// # Safety
///
/// `address` must be a live function that is sound to call with these integer arguments, in the
/// executor of `session`, which is live or null.
pub(crate) unsafe fn call(session: *mut Session, address: u64, arguments: &[i64]) -> Option<i64> {
    let mut registers = [0; MAX_ARGUMENTS];
    registers[..arguments.len()].copy_from_slice(arguments);
    let mut result = 0;
    // SAFETY: the caller vouches for the function.
    unsafe { engines_orc_call(session, address, &registers, &mut result) }.then_some(result)
}

pub(crate) fn c_name(name: &str) -> Result<CString, Error> {
    CString::new(name).map_err(|_| Error::NotFound(vec![name.to_owned()]))
}

/// Copies and frees a message.
///
/// # Safety
///
/// `message` must be one that LLVM allocated for its caller.
pub(crate) unsafe fn take_message(message: *mut c_char) -> String {
    // SAFETY: the message is a C string, and it is not used after it is freed.
    unsafe {
        let text = CStr::from_ptr(message).to_string_lossy().into_owned();
        LLVMDisposeMessage(message);
        text
    }
}

/// What the shim reports, as JSON.
#[derive(Deserialize)]
#[serde(untagged)]
enum Note {
    Error(Error),
    Detail(Detail),
}

/// What the shim sees in the JIT's memory. Units are numbered from 0 as they are compiled.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Detail {
    Placed { unit: usize, addresses: Vec<u64> },
    Linked { unit: usize, asm: String, links: Vec<Binding> },
    Stub { function: String, address: u64, before: Option<u64>, target: u64 },
}

/// A symbol, its address, and the library that has that address.
pub(crate) type Binding = (String, u64, Option<String>);

/// Hears from an engine, on whichever thread the compiled program is running.
pub(crate) struct Listener {
    /// With the number of units so far.
    on_compile: Mutex<(Box<OnCompile>, i64)>,
    on_detail: fn(Detail),
    errors: Mutex<Vec<Error>>,
}

type OnCompile = dyn FnMut(Unit, &Module<'_>) + Send;

impl Listener {
    pub(crate) fn new(
        on_compile: impl FnMut(Unit, &Module<'_>) + Send + 'static,
        on_detail: fn(Detail),
    ) -> Arc<Self> {
        let on_compile = Mutex::new((Box::new(on_compile) as Box<OnCompile>, 0));
        Arc::new(Self { on_compile, on_detail, errors: Mutex::default() })
    }

    /// The engine that is given this must be destroyed before the listener.
    pub(crate) fn raw(self: &Arc<Self>) -> RawListener {
        RawListener { state: Arc::as_ptr(self).cast(), compiled, noted }
    }

    /// The cause of everything that was reported since the last call.
    pub(crate) fn take_error(&self) -> Error {
        Error::root_cause(take(&mut lock(&self.errors)))
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

unsafe extern "C" fn compiled(state: *const c_void, module: LLVMModuleRef) -> i64 {
    // SAFETY: `state` is from `Listener::raw`, and the shim lends a module that is not dropped here.
    let (listener, module) =
        unsafe { (&*state.cast::<Listener>(), ManuallyDrop::new(Module::new(module))) };
    let Some(unit) = Unit::of(&module) else { return -1 };
    let (on_compile, units) = &mut *lock(&listener.on_compile);
    on_compile(unit, &module);
    *units += 1;
    *units - 1
}

unsafe extern "C" fn noted(state: *const c_void, json: *const c_char) {
    // SAFETY: `state` is from `Listener::raw`, and the shim lends a C string.
    let (listener, json) = unsafe { (&*state.cast::<Listener>(), CStr::from_ptr(json)) };
    match serde_json::from_slice(json.to_bytes()).expect("the shim writes a `Note`") {
        Note::Error(error) => lock(&listener.errors).push(error),
        Note::Detail(detail) => (listener.on_detail)(detail),
    }
}
