//! From text to a verified module, and the one question that we put to LLVM's passes.

use std::collections::BTreeSet;
use std::ffi::c_void;
use std::ptr::null_mut;

use inkwell::attributes::AttributeLoc;
use inkwell::context::Context;
use inkwell::memory_buffer::MemoryBuffer;
use inkwell::module::Module;
use inkwell::targets::{InitializationConfig, Target, TargetMachineOptions, TargetTriple};
use llvm_sys::core::LLVMContextSetDiagnosticHandler;
use llvm_sys::ir_reader::LLVMParseIRInContext2;
use llvm_sys::prelude::LLVMDiagnosticInfoRef;
use llvm_sys::transforms::pass_builder::{
    LLVMCreatePassBuilderOptions, LLVMDisposePassBuilderOptions, LLVMRunPasses,
};

use super::llvm::take_message;

/// LLVM's parser recurses on brackets, and would overflow its stack on many more.
const MOST_NESTING: usize = 100;

pub(super) fn context() -> Context {
    extern "C" fn ignore(_: LLVMDiagnosticInfoRef, _: *mut c_void) {}
    let context = Context::create();
    // SAFETY: the handler touches nothing. LLVM's own would print, and exit on an error.
    unsafe { LLVMContextSetDiagnosticHandler(context.raw(), Some(ignore), null_mut()) };
    context
}

pub(super) fn module<'c>(
    context: &'c Context,
    name: &str,
    text: &str,
) -> Result<Module<'c>, String> {
    if nesting(text) > MOST_NESTING {
        return Err(format!("its brackets are nested over the limit of {MOST_NESTING} deep"));
    }
    // With this flag LLVM aborts on a module that does not verify. Without, it drops debug info.
    let text = text.replace("!\"Debug Info Version\"", "!\"debug info version\"");
    // An empty first line keeps text from being taken for bitcode, on which LLVM may abort too.
    let guard = if text.starts_with("BC") { "\n" } else { "" };
    let text = format!("{guard}{}{text}", implied_layout(&text).unwrap_or_default());
    let buffer = MemoryBuffer::create_from_memory_range_copy(text.as_bytes(), name);
    let (mut module, mut message) = (null_mut(), null_mut());
    // SAFETY: LLVM only reads the buffer, and gives either a module in `context` or a message.
    let module = unsafe {
        match LLVMParseIRInContext2(context.raw(), buffer.as_mut_ptr(), &mut module, &mut message) {
            0 => Module::new(module),
            _ => return Err(take_message(message)),
        }
    };
    module.verify().map_err(|why| why.to_string_lossy().into_owned())?;
    Ok(module)
}

fn nesting(text: &str) -> usize {
    let (mut depth, mut deepest, mut closer) = (0usize, 0, None);
    for byte in text.bytes() {
        match (closer, byte) {
            (Some(end), _) if byte == end => closer = None,
            (Some(_), _) => {}
            (None, b'"') => closer = Some(b'"'),
            (None, b';') => closer = Some(b'\n'),
            (None, b'(' | b'[' | b'{' | b'<') => depth += 1,
            (None, b')' | b']' | b'}' | b'>') => depth = depth.saturating_sub(1),
            (None, _) => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}

/// The layout that `opt` would give a module that names only its triple.
fn implied_layout(text: &str) -> Option<String> {
    let line = |start: &str| text.lines().find(|line| line.trim_start().starts_with(start));
    if line("target datalayout").is_some() {
        return None;
    }
    let triple = TargetTriple::create(line("target triple")?.split('"').nth(1)?);
    let parts = InitializationConfig { asm_printer: false, ..InitializationConfig::default() };
    Target::initialize_native(&parts).ok()?;
    let target = Target::from_triple(&triple).ok()?;
    let machine =
        target.create_target_machine_from_options(&triple, TargetMachineOptions::new())?;
    let layout = machine.get_target_data().get_data_layout();
    Some(format!("target datalayout = \"{}\" ", layout.as_str().to_string_lossy()))
}

/// The declared functions that LLVM knows by name, and so may rewrite by what they mean.
pub(super) fn library_functions(module: &Module<'_>) -> BTreeSet<String> {
    let bare = module.get_context().create_module("");
    bare.set_triple(&module.get_triple());
    for function in module.get_functions() {
        if function.count_basic_blocks() == 0 && function.get_intrinsic_id() == 0 {
            bare.add_function(&function.get_name().to_string_lossy(), function.get_type(), None);
        }
    }
    if bare.get_first_function().is_some() {
        // SAFETY: the module is alive, the pass exists and needs no target, and the options are ours.
        unsafe {
            let options = LLVMCreatePassBuilderOptions();
            LLVMRunPasses(bare.as_mut_ptr(), c"inferattrs".as_ptr(), null_mut(), options);
            LLVMDisposePassBuilderOptions(options);
        }
    }
    let known = bare.get_functions().filter_map(|function| {
        let name = function.get_name().to_string_lossy().into_owned();
        let is_new_or_delete = name.starts_with("_Zn") || name.starts_with("_Zd");
        (is_new_or_delete || function.count_attributes(AttributeLoc::Function) > 0).then_some(name)
    });
    known.collect()
}
