//! Modules on their way to an engine.

use std::mem::ManuallyDrop;
use std::ptr::null_mut;

use inkwell::OptimizationLevel;
use inkwell::context::Context;
use inkwell::memory_buffer::MemoryBuffer;
use inkwell::module::Module;
use inkwell::passes::PassBuilderOptions;
use inkwell::targets::FileType;
use llvm_sys::core::LLVMContextSetDiagnosticHandler;
use llvm_sys::ir_reader::LLVMParseIRInContext2;
use llvm_sys::prelude::{LLVMContextRef, LLVMModuleRef};

use crate::Error;
use crate::host::{fill_in_target, host_machine, register_target, upgrade_layout};
use crate::shim::take_message;

/// A verified module together with the context that only it uses, which is what ORC takes.
#[derive(Debug)]
pub struct Ir {
    // Declared first, so that it is dropped before the context that it really borrows from.
    module: Module<'static>,
    context: Context,
}

// SAFETY: a context may move between threads, and everything that refers to this one moves with it.
unsafe impl Send for Ir {}

impl Ir {
    /// The module that `build` makes in a new context. One that names no target gets the host's.
    pub fn build(build: impl FnOnce(&Context) -> Module<'_>) -> Result<Self, Error> {
        Self::try_build(|context| Ok(build(context)))
    }

    /// Reads textual IR or bitcode. LLVM may abort on damaged bitcode: see [`crate::isolated`].
    pub fn parse(name: &str, source: &[u8]) -> Result<Self, Error> {
        Self::try_build(|context| parse_in(context, name, source).inspect(upgrade_layout))
    }

    fn try_build(build: impl FnOnce(&Context) -> Result<Module<'_>, Error>) -> Result<Self, Error> {
        let context = Context::create();
        let module = build(&context)?;
        assert!(module.get_context() == context, "the module belongs to another context");
        fill_in_target(&module);
        module.verify().map_err(|why| Error::other(why.to_string_lossy()))?;
        // SAFETY: only the lifetime changes. `Ir` keeps the context for as long as the module, and
        // lends the module only for as long as itself.
        let module = unsafe { std::mem::transmute::<Module<'_>, Module<'static>>(module) };
        Ok(Self { module, context })
    }

    pub fn name(&self) -> String {
        self.module.get_name().to_string_lossy().into_owned()
    }

    pub fn text(&self) -> String {
        self.module.print_to_string().to_string_lossy().into_owned()
    }

    /// Lends the module. Nothing in it can outlive the loan.
    pub fn with<T>(&self, read: impl FnOnce(&Module<'_>) -> T) -> T {
        read(&self.module)
    }

    /// Runs a pipeline as `opt -passes` spells it, such as `default<O2>` or `mem2reg,instcombine`.
    pub fn optimize(&mut self, pipeline: &str) -> Result<(), Error> {
        let machine = host_machine(OptimizationLevel::Default);
        let outcome = self.module.run_passes(pipeline, &machine, PassBuilderOptions::create());
        outcome.map_err(|why| Error::other(why.to_string_lossy()))
    }

    /// The module as an object file for this machine.
    pub fn object_file(&self, level: OptimizationLevel) -> Result<Vec<u8>, Error> {
        register_target();
        let code = host_machine(level).write_to_memory_buffer(&self.module, FileType::Object);
        code.map(|code| code.as_slice().to_vec()).map_err(|why| Error::other(why.to_string_lossy()))
    }

    /// Moves the contents of `other` into this module, as `llvm-link` does.
    pub(crate) fn link(&mut self, other: &Self) -> Result<(), Error> {
        let bitcode = other.module.write_bitcode_to_memory();
        let copy = parse_in(&self.context, &other.name(), bitcode.as_slice())?;
        // SAFETY: only the lifetime changes, and the linker consumes the copy at once.
        let copy = unsafe { std::mem::transmute::<Module<'_>, Module<'static>>(copy) };
        let linked = self.module.link_in_module(copy);
        // SAFETY: this removes the handler that inkwell left pointing into its own stack frame.
        unsafe { LLVMContextSetDiagnosticHandler(self.context.raw(), None, null_mut()) };
        linked.map_err(|why| {
            let why = why.to_string_lossy();
            let named = why.strip_prefix("Linking globals named '");
            match named.and_then(|rest| rest.strip_suffix("': symbol multiply defined!")) {
                Some(name) => Error::Duplicate(name.to_owned()),
                None => Error::other(why),
            }
        })
    }

    /// Gives up the module and its context. The module must be destroyed first.
    pub fn into_raw(self) -> (LLVMModuleRef, LLVMContextRef) {
        let this = ManuallyDrop::new(self);
        (this.module.as_mut_ptr(), this.context.raw())
    }

    /// Vouches that this module may run in this process.
    ///
    /// # Safety
    ///
    /// Its code must touch only memory of its own, and keep to the signatures that it is called with.
    pub unsafe fn assume_trusted(self) -> Trusted {
        Trusted(self)
    }
}

fn parse_in<'c>(context: &'c Context, name: &str, source: &[u8]) -> Result<Module<'c>, Error> {
    let buffer = MemoryBuffer::create_from_memory_range_copy(source, name);
    let (mut module, mut message) = (null_mut(), null_mut());
    // SAFETY: LLVM only reads the buffer, and gives either a module in `context` or a message.
    // (inkwell's own wrapper of this function leaks the buffer.)
    unsafe {
        match LLVMParseIRInContext2(context.raw(), buffer.as_mut_ptr(), &mut module, &mut message) {
            0 => Ok(Module::new(module)),
            _ => Err(Error::other(take_message(message))),
        }
    }
}

/// A module that may run in this process.
///
/// This is the one place where the crate's safety rests on its caller. Running IR is running
/// machine code: it can write any memory, and neither Rust nor LLVM's verifier can show that it
/// does not. Trust only what a generator or compiler of this project made, and what keeps to the
/// signatures that it is called with. Anything else belongs in [`crate::isolated`].
#[derive(Debug)]
pub struct Trusted(pub(crate) Ir);
