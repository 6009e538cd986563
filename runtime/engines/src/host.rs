//! The machine that code is generated for.

use std::sync::{Once, OnceLock};

use inkwell::OptimizationLevel;
use inkwell::module::Module;
use inkwell::targets::{
    CodeModel, InitializationConfig, RelocMode, Target, TargetData, TargetMachine, TargetTriple,
};

pub(crate) fn register_target() {
    static REGISTERED: Once = Once::new();
    REGISTERED.call_once(|| {
        Target::initialize_native(&InitializationConfig::default())
            .expect("LLVM supports the machine that it runs on");
    });
}

/// Leaves out what emits code. A student's session shares a process with the modules built for it,
/// and registering that part here would hide a session that does not.
fn register_target_description() {
    static REGISTERED: Once = Once::new();
    REGISTERED.call_once(|| {
        let parts = InitializationConfig { asm_printer: false, ..InitializationConfig::default() };
        Target::initialize_native(&parts).expect("LLVM supports the machine that it runs on");
    });
}

/// A target machine for position-independent code that any processor of this kind can run.
pub(crate) fn host_machine(level: OptimizationLevel) -> TargetMachine {
    register_target_description();
    let triple = TargetMachine::get_default_triple();
    Target::from_triple(&triple)
        .expect("the native target is registered")
        .create_target_machine(&triple, "", "", level, RelocMode::PIC, CodeModel::Default)
        .expect("LLVM supports the machine that it runs on")
}

fn host_layout() -> &'static str {
    static LAYOUT: OnceLock<String> = OnceLock::new();
    LAYOUT.get_or_init(|| {
        let target = host_machine(OptimizationLevel::None).get_target_data();
        target.get_data_layout().as_str().to_string_lossy().into_owned()
    })
}

/// What `module` was compiled for, if the host cannot run that.
pub(crate) fn foreign_target(module: &Module<'_>) -> Option<String> {
    let text = |triple: TargetTriple| triple.as_str().to_string_lossy().into_owned();
    let (triple, host) = (text(module.get_triple()), text(TargetMachine::get_default_triple()));
    let layout = module.get_data_layout().as_str().to_string_lossy().into_owned();
    if triple.split('-').next() != host.split('-').next() {
        return Some(triple);
    }
    (layout != host_layout()).then(|| format!("{triple} with the data layout `{layout}`"))
}

/// Gives `module` the host's data layout in the place of an older spelling of it. As when LLVM
/// reads older bitcode, that may move an `i128`.
pub(crate) fn upgrade_layout(module: &Module<'_>) {
    let written = module.get_data_layout().as_str().to_string_lossy().into_owned();
    if written.is_empty() || written == host_layout() {
        return;
    }
    let context = module.get_context();
    let essence = |layout: &str| {
        let target = TargetData::create(layout);
        let integers = [context.i16_type(), context.i32_type(), context.i64_type()];
        let alignments = integers.map(|ty| target.get_abi_alignment(&ty));
        let mangling = layout.split('-').find(|part| part.starts_with("m:")).unwrap_or("m:e");
        let pointer = target.get_pointer_byte_size(None);
        (target.get_byte_ordering(), pointer, alignments, mangling.to_owned())
    };
    if essence(&written) == essence(host_layout()) {
        module.set_data_layout(&TargetData::create(host_layout()).get_data_layout());
    }
}

/// Gives `module` the host's triple and data layout, where it names none.
pub fn fill_in_target(module: &Module<'_>) {
    if module.get_triple().as_str().is_empty() {
        module.set_triple(&TargetMachine::get_default_triple());
    }
    if module.get_data_layout().as_str().is_empty() {
        module.set_data_layout(&TargetData::create(host_layout()).get_data_layout());
    }
}
