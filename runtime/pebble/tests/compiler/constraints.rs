//! What the lab requires of generated code. `cases/borrowed-names.pbl` runs the third constraint.

use std::fs;
use std::path::Path;
use std::process::Command;

use engines::Ir;
use inkwell::module::Linkage;
use inkwell::{GlobalVisibility, OptimizationLevel};
use pebble::{Level, Linking, Source};

/// Each case's text, with its module at each level.
fn modules(linking: Linking) -> Vec<(String, Ir)> {
    let mut modules = Vec::new();
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("cases")).unwrap() {
        let path = entry.unwrap().path();
        if path.is_file() {
            let source = Source::read(&path).unwrap();
            let program = pebble::check(&source).unwrap();
            let compile = |level| pebble::compile(&program, linking, level).unwrap();
            modules.extend(Level::ALL.map(|level| (source.text().to_owned(), compile(level))));
        }
    }
    assert!(!modules.is_empty());
    modules
}

/// The functions with bodies that another module could find.
fn exported(module: &Ir) -> Vec<String> {
    module.with(|module| {
        let visible = module.get_functions().filter(|function| {
            function.count_basic_blocks() > 0
                && function.get_linkage() == Linkage::External
                && function.as_global_value().get_visibility() == GlobalVisibility::Default
        });
        visible.map(|function| function.get_name().to_string_lossy().into_owned()).collect()
    })
}

#[test]
fn for_a_jit_every_function_is_external_and_visible() {
    for (text, module) in modules(Linking::Jit) {
        let written = text.lines().filter(|line| line.starts_with("fn ")).count();
        assert_eq!(exported(&module).len(), written, "{}", module.text());
    }
}

#[test]
fn a_native_build_exports_only_main() {
    for (_, module) in modules(Linking::Native) {
        assert_eq!(exported(&module), ["main"]);
    }
}

/// Read from the object file, because code generation can add calls that the IR does not have.
#[test]
fn machine_code_needs_only_the_runtime_and_the_declared_externs() {
    let nm = toolchain::Llvm::find().unwrap().tool("llvm-nm").unwrap();
    let object = tempfile::NamedTempFile::new().unwrap();
    for (text, module) in modules(Linking::Jit) {
        fs::write(&object, module.object_file(OptimizationLevel::Default).unwrap()).unwrap();
        let listed = Command::new(&nm).args(["-u", "-j"]).arg(object.path()).output().unwrap();
        let needed = String::from_utf8(listed.stdout).unwrap();
        assert!(needed.contains("pebble_print_newline"), "{needed}");
        for name in needed.lines() {
            let supplied = pebble_runtime::symbols().iter().any(|(own, _)| *own == name);
            let declared = text.contains(&format!("extern fn {name}("));
            assert!(supplied || declared, "{} needs {name}", module.name());
        }
    }
}
