//! The functions of `shim/shim.cpp`, and the listener through which they report.

use std::ffi::{CStr, c_char, c_void};
use std::mem::{ManuallyDrop, take};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use inkwell::module::Module;
use llvm_sys::core::LLVMDisposeMessage;
use llvm_sys::execution_engine::LLVMExecutionEngineRef;
use llvm_sys::prelude::LLVMModuleRef;

use crate::{Error, Unit};

/// The most arguments that [`engines_call`] can pass.
pub const MAX_ARGUMENTS: usize = 8;

pub enum Session {}
pub enum JitDylib {}
pub enum ResourceTracker {}
pub enum ObjectCache {}

#[repr(C)]
pub struct Settings {
    pub lazy: bool,
    pub whole_modules: bool,
    pub initializers: bool,
    pub codegen_level: u8,
}

#[repr(C)]
pub struct RawListener {
    state: *const c_void,
    compiled: unsafe extern "C" fn(*const c_void, LLVMModuleRef),
    failed: unsafe extern "C" fn(*const c_void, Fault, *const u8, usize),
}

#[repr(u8)]
#[expect(dead_code, reason = "only the shim makes these")]
enum Fault {
    NotFound,
    Duplicate,
    Other,
}

unsafe extern "C" {
    pub fn engines_orc_create(listener: RawListener, settings: Settings) -> *mut Session;
    pub fn engines_orc_destroy(session: *mut Session);
    pub fn engines_orc_compile_nanos(session: *const Session) -> u64;
    pub fn engines_orc_main(session: *mut Session) -> *mut JitDylib;
    pub fn engines_orc_create_dylib(
        session: *mut Session,
        name: *const u8,
        length: usize,
    ) -> *mut JitDylib;
    pub fn engines_orc_clear_link_order(dylib: *mut JitDylib);
    pub fn engines_orc_add_to_link_order(dylib: *mut JitDylib, next: *mut JitDylib);
    pub fn engines_orc_define(
        session: *mut Session,
        dylib: *mut JitDylib,
        name: *const u8,
        length: usize,
        address: *const c_void,
    ) -> bool;
    /// Takes the module and its context.
    pub fn engines_orc_add(
        session: *mut Session,
        dylib: *mut JitDylib,
        module: LLVMModuleRef,
    ) -> bool;
    pub fn engines_orc_create_tracker(
        session: *mut Session,
        dylib: *mut JitDylib,
    ) -> *mut ResourceTracker;
    /// Takes the module and its context.
    pub fn engines_orc_add_tracked(
        session: *mut Session,
        tracker: *mut ResourceTracker,
        module: LLVMModuleRef,
    ) -> bool;
    pub fn engines_orc_remove(session: *mut Session, tracker: *mut ResourceTracker) -> bool;
    pub fn engines_orc_lookup(
        session: *mut Session,
        dylib: *mut JitDylib,
        name: *const u8,
        length: usize,
        address: &mut u64,
    ) -> bool;
    pub fn engines_orc_initialize(session: *mut Session, dylib: *mut JitDylib) -> bool;
    pub fn engines_orc_deinitialize(session: *mut Session, dylib: *mut JitDylib) -> bool;
    fn engines_call(address: u64, arguments: &[i64; MAX_ARGUMENTS], result: &mut i64) -> bool;
    pub fn engines_run_structors(engine: LLVMExecutionEngineRef, destructors: bool);
    pub fn engines_mcjit_finalize(engine: LLVMExecutionEngineRef);
    pub fn engines_mcjit_watch(
        engine: LLVMExecutionEngineRef,
        listener: RawListener,
    ) -> *mut ObjectCache;
    pub fn engines_mcjit_destroy_watcher(watcher: *mut ObjectCache);
    pub safe fn engines_unbuffer_stdout();
}

/// Calls compiled code. `None` means that a function it called could not be compiled lazily.
///
/// # Safety
///
/// `address` must be a live function that is sound to call with these integer arguments.
pub unsafe fn call(address: u64, arguments: &[i64]) -> Option<i64> {
    let mut registers = [0; MAX_ARGUMENTS];
    registers[..arguments.len()].copy_from_slice(arguments);
    let mut result = 0;
    // SAFETY: the caller vouches for the function.
    unsafe { engines_call(address, &registers, &mut result) }.then_some(result)
}

/// Copies and frees a message.
///
/// # Safety
///
/// `message` must be one that LLVM allocated for its caller.
pub unsafe fn take_message(message: *mut c_char) -> String {
    // SAFETY: the message is a C string, and it is not used after it is freed.
    unsafe {
        let text = CStr::from_ptr(message).to_string_lossy().into_owned();
        LLVMDisposeMessage(message);
        text
    }
}

/// Hears from an engine, on whichever thread the compiled program is running.
pub struct Listener {
    on_compile: Mutex<Box<dyn FnMut(Unit) + Send>>,
    errors: Mutex<Vec<Error>>,
}

impl Listener {
    pub fn new(on_compile: impl FnMut(Unit) + Send + 'static) -> Arc<Self> {
        Arc::new(Self { on_compile: Mutex::new(Box::new(on_compile)), errors: Mutex::default() })
    }

    /// The engine that is given this must be destroyed before the listener.
    pub fn raw(self: &Arc<Self>) -> RawListener {
        RawListener { state: Arc::as_ptr(self).cast(), compiled, failed }
    }

    /// The cause of everything that was reported since the last call.
    pub fn take_error(&self) -> Error {
        Error::root_cause(take(&mut lock(&self.errors)))
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

unsafe extern "C" fn compiled(state: *const c_void, module: LLVMModuleRef) {
    // SAFETY: `state` is from `Listener::raw`, and the shim lends a module that is not dropped here.
    let (listener, module) =
        unsafe { (&*state.cast::<Listener>(), ManuallyDrop::new(Module::new(module))) };
    if let Some(unit) = Unit::of(&module) {
        lock(&listener.on_compile)(unit);
    }
}

unsafe extern "C" fn failed(state: *const c_void, fault: Fault, text: *const u8, length: usize) {
    // SAFETY: `state` is from `Listener::raw`, and the shim lends `length` bytes at `text`.
    let (listener, text) =
        unsafe { (&*state.cast::<Listener>(), std::slice::from_raw_parts(text, length)) };
    let text = String::from_utf8_lossy(text).into_owned();
    lock(&listener.errors).push(match fault {
        Fault::NotFound => Error::NotFound(vec![text]),
        Fault::Duplicate => Error::Duplicate(text),
        Fault::Other => Error::Other(text),
    });
}
