//! The two engines behind LLVM's older `ExecutionEngine`: the interpreter and MCJIT.

use std::ffi::c_char;
use std::ptr::null_mut;
use std::sync::Arc;

use inkwell::context::Context;
use inkwell::module::Module;
use inkwell::values::AsValueRef;
use llvm_sys::core::{LLVMCountParams, LLVMGetParam, LLVMGetTypeKind, LLVMTypeOf};
use llvm_sys::execution_engine::*;
use llvm_sys::prelude::{LLVMBool, LLVMModuleRef, LLVMValueRef};

use crate::host::register_target;
use crate::shim::{self, Listener, Structors, c_name, take_message};
use crate::{Error, Trusted};

/// An `ExecutionEngine` takes its modules but not their contexts, which must outlive it.
pub(crate) struct ExecutionEngine {
    raw: LLVMExecutionEngineRef,
    contexts: Vec<Context>,
}

impl ExecutionEngine {
    /// `create` is one of LLVM's `LLVMCreate…ForModule` functions.
    fn new(
        module: Trusted,
        create: impl FnOnce(&mut LLVMExecutionEngineRef, LLVMModuleRef, &mut *mut c_char) -> LLVMBool,
    ) -> Result<Self, Error> {
        register_target();
        let (module, context) = release(module);
        let (mut raw, mut message) = (null_mut(), null_mut());
        if create(&mut raw, module, &mut message) != 0 {
            // SAFETY: on failure LLVM destroys the module and gives a message.
            return Err(Error::other(unsafe { take_message(message) }));
        }
        Ok(Self { raw, contexts: vec![context] })
    }

    pub(crate) fn run_structors(&self, which: Structors) {
        // SAFETY: the engine is live, and its code is trusted.
        unsafe { shim::engines_run_structors(self.raw, which) }
    }
}

impl Drop for ExecutionEngine {
    fn drop(&mut self) {
        // SAFETY: the engine is live, and the contexts are dropped after it.
        unsafe { LLVMDisposeExecutionEngine(self.raw) }
    }
}

fn release(module: Trusted) -> (LLVMModuleRef, Context) {
    let (module, context) = module.0.into_raw();
    // SAFETY: `into_raw` gave up the context.
    (module, unsafe { Context::new(context) })
}

fn first_of(modules: &mut impl Iterator<Item = Trusted>) -> Result<Trusted, Error> {
    modules.next().ok_or_else(|| Error::other("there is no module to run"))
}

pub(crate) struct Interpreter {
    pub engine: ExecutionEngine,
    /// A declaration of C's `exit`, unless the program has its own.
    exit: Option<LLVMValueRef>,
}

impl Interpreter {
    /// The interpreter cannot call from one module into another, so they are linked into one.
    pub(crate) fn new(modules: Vec<Trusted>) -> Result<Self, Error> {
        let mut modules = modules.into_iter();
        let mut whole = first_of(&mut modules)?;
        for other in modules {
            whole.0.link(&other.0)?;
        }
        let exit = whole.0.with(declare_exit);
        // SAFETY: the module is given up to the engine.
        let engine = ExecutionEngine::new(whole, |engine, module, message| unsafe {
            LLVMCreateInterpreterForModule(engine, module, message)
        });
        Ok(Self { engine: engine?, exit })
    }

    /// Ends the process as the program would, which alone runs an interpreted `atexit` handler.
    pub(crate) fn exit(&self) {
        if let Some(exit) = self.exit {
            // SAFETY: `exit` is in the engine's module, and takes one integer.
            unsafe { self.call(exit, &[0]) };
        }
    }

    pub(crate) fn find(&self, name: &str) -> Result<LLVMValueRef, Error> {
        let mut function = null_mut();
        // SAFETY: the engine is live, and the name is a C string.
        match unsafe { LLVMFindFunction(self.engine.raw, c_name(name)?.as_ptr(), &mut function) } {
            0 => Ok(function),
            _ => Err(Error::NotFound(vec![name.to_owned()])),
        }
    }

    /// # Safety
    ///
    /// `function` must be in the engine's module, and `arguments` must have a value for each of its
    /// parameters, which must be integers or pointers.
    pub(crate) unsafe fn call(&self, function: LLVMValueRef, arguments: &[i64]) -> i64 {
        use llvm_sys::LLVMTypeKind::LLVMPointerTypeKind;
        // SAFETY: the caller vouches for the parameters, the code is trusted, and each generic
        // value is freed once, after its last use.
        unsafe {
            let generic = |(index, &argument): (u32, &i64)| {
                let ty = LLVMTypeOf(LLVMGetParam(function, index));
                if LLVMGetTypeKind(ty) == LLVMPointerTypeKind {
                    LLVMCreateGenericValueOfPointer(argument as *mut _)
                } else {
                    LLVMCreateGenericValueOfInt(ty, argument.cast_unsigned(), (argument < 0).into())
                }
            };
            let parameters = 0..LLVMCountParams(function);
            let mut values: Vec<_> = parameters.zip(arguments).map(generic).collect();
            let count = values.len() as u32;
            let returned = LLVMRunFunction(self.engine.raw, function, count, values.as_mut_ptr());
            let result = LLVMGenericValueToInt(returned, 0).cast_signed();
            for value in values.into_iter().chain([returned]) {
                LLVMDisposeGenericValue(value);
            }
            result
        }
    }
}

fn declare_exit(module: &Module<'_>) -> Option<LLVMValueRef> {
    let context = module.get_context();
    let ty = context.void_type().fn_type(&[context.i32_type().into()], false);
    let exit = module.get_function("exit").unwrap_or_else(|| module.add_function("exit", ty, None));
    (exit.as_global_value().is_declaration() && exit.get_type() == ty).then(|| exit.as_value_ref())
}

pub(crate) struct Mcjit {
    // Dropped in this order, because each refers to the next.
    pub engine: ExecutionEngine,
    _watcher: Watcher,
    _listener: Arc<Listener>,
}

struct Watcher(*mut shim::ObjectCache);

impl Drop for Watcher {
    fn drop(&mut self) {
        // SAFETY: the engine that used it is gone.
        unsafe { shim::engines_mcjit_destroy_watcher(self.0) }
    }
}

impl Mcjit {
    pub(crate) fn new(
        modules: Vec<Trusted>,
        codegen: u8,
        listener: Arc<Listener>,
    ) -> Result<Self, Error> {
        let mut modules = modules.into_iter();
        // SAFETY: the module is given up to the engine.
        let mut engine =
            ExecutionEngine::new(first_of(&mut modules)?, |out, module, why| unsafe {
                LLVMCreateJITCompilerForModule(out, module, codegen.into(), why)
            })?;
        for (module, context) in modules.map(release) {
            // SAFETY: the engine is live, and takes the module.
            unsafe { LLVMAddModule(engine.raw, module) };
            engine.contexts.push(context);
        }
        // SAFETY: the engine is live, and is dropped before the watcher and the listener.
        let watcher = Watcher(unsafe { shim::engines_mcjit_watch(engine.raw, listener.raw()) });
        Ok(Self { engine, _watcher: watcher, _listener: listener })
    }

    /// Compiles and links every module.
    pub(crate) fn finalize(&self) {
        // SAFETY: the engine is live.
        unsafe { shim::engines_mcjit_finalize(self.engine.raw) }
    }

    /// Gives an address even when linking fails: ask [`Self::take_link_error`].
    pub(crate) fn address(&self, name: &str) -> Result<u64, Error> {
        // SAFETY: the engine is live, and the name is a C string.
        match unsafe { LLVMGetFunctionAddress(self.engine.raw, c_name(name)?.as_ptr()) } {
            0 => Err(Error::NotFound(vec![name.to_owned()])),
            address => Ok(address),
        }
    }

    pub(crate) fn take_link_error(&self) -> Option<Error> {
        let mut message = null_mut();
        // SAFETY: the engine is live.
        if unsafe { LLVMExecutionEngineGetErrMsg(self.engine.raw, &mut message) } == 0 {
            return None;
        }
        // SAFETY: having returned true, LLVM has given a message.
        let message = unsafe { take_message(message) };
        let mach_o = if cfg!(target_vendor = "apple") { "_" } else { "" };
        Some(match message.strip_prefix(&format!("Symbol not found: {mach_o}")) {
            Some(name) => Error::NotFound(vec![name.trim_end().to_owned()]),
            None => Error::other(message),
        })
    }
}
