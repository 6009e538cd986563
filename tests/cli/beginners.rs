//! A beginner checks no error, and is still told LLVM's message, their line and the right hint.

use crate::folder::Folder;
use crate::harness::{Run, course};

const STYLES: [&str; 4] = ["star", "arrow", "cantFail", "ExitOnError"];

const TARGET: (&str, &str) =
    ("  InitializeNativeTarget();", "  if (Slip != \"target\") InitializeNativeTarget();");
const PRINTER: (&str, &str) = (
    "  InitializeNativeTargetAsmPrinter();",
    "  if (Slip != \"printer\") InitializeNativeTargetAsmPrinter();",
);

/// A slip, a test that meets it, the cause, and what LLVM says.
type Lesson<'a> = [&'a str; 4];

fn prove(lab: &str, file: &str, edits: &[(&str, &str)], lessons: &[Lesson<'_>]) {
    let reference = format!("labs/ch{lab}/solutions/reference");
    let folder = Folder::with(&[(&reference, "."), ("tests/cli/data/beginner", "src")]);
    folder.edit(file, "using namespace llvm;", "#include \"Take.h\"\nusing namespace llvm;");
    for (from, to) in edits {
        folder.edit(file, from, to);
    }
    for ([slip, test, label, message], style) in
        lessons.iter().flat_map(|it| STYLES.map(|style| (it, style)))
    {
        let choice = format!("extern const std::string_view Slip = {slip:?}, Style = {style:?};");
        folder.write("src/Choice.cpp", format!("#include <string_view>\n{choice}\n"));
        let mut command = course(["test", lab, "--format=json", "--filter", test]);
        let cause = &command.arg(folder.top()).run().exits(1).json()["causes"][0];
        let (lead, rest) =
            cause["errors"].as_str().and_then(|it| it.split_once('\n')).unwrap_or_default();
        assert_eq!(cause["label"], *label, "{slip}, {style}: {cause:#}");
        assert!(lead.contains(message) && rest.contains("| TAKE("), "{slip}, {style}: {cause:#}");
        assert_eq!(
            cause["help"].as_str().unwrap().contains("must fail"),
            *slip == "none" && lab == "24"
        );
    }
}

#[test]
fn each_slip_of_lab_24_is_named_in_each_style() {
    let edits = [
        TARGET,
        PRINTER,
        (
            "  return LLJITBuilder().create();",
            "  TAKE(JIT, LLJITBuilder().create());\n  return JIT;",
        ),
        (
            "  return JIT.getMain",
            "  if (Slip == \"runtime\") return Error::success();\n  return JIT.getMain",
        ),
        ("    Dylib->addTo", "    if (Slip != \"order\") Dylib->addTo"),
        (
            "Expected<ExecutorAddr> Address = JIT->lookup(*Dylib, Entry);",
            "TAKE(Found, Slip == \"dylib\" ? JIT->lookup(Entry) : JIT->lookup(*Dylib, Entry));\n    Expected<ExecutorAddr> Address = Found;",
        ),
    ];
    let unreachable = "the runtime is out of the module's reach";
    let lessons = [
        ["target", "EagerRuns", "no target is initialized", "no targets are registered"],
        ["printer", "EagerRuns", "the asm printer is not initialized", "Failed to materialize"],
        ["dylib", "EagerRuns", "the entry is not found", "Symbols not found: [ pebble_main ]"],
        ["order", "EveryRuntime", unreachable, "Failed to materialize"],
        ["runtime", "EveryRuntime", unreachable, "Failed to materialize"],
        ["none", "MissingEntry", "an error ends the process", "no_such_function"],
    ];
    prove("24", "src/Session.cpp", &edits, &lessons);
}

#[test]
fn each_slip_of_lab_10_is_named_in_each_style() {
    let edits = [
        TARGET,
        PRINTER,
        (
            "Expected<std::unique_ptr<LLJIT>> JIT = LLJITBuilder().create();",
            "TAKE(Made, LLJITBuilder().create());\n  Expected<std::unique_ptr<LLJIT>> JIT = std::move(Made);",
        ),
        (
            "Expected<ExecutorAddr> Address = JIT.lookup(Name);",
            "TAKE(Found, JIT.lookup(Name));\n  Expected<ExecutorAddr> Address = Found;",
        ),
    ];
    let lessons = [
        ["target", "LLJIT.RunsTheInputs", "no target is registered", "no targets are registered"],
        ["printer", "LLJIT.RunsTheInputs", "no target is registered", "Failed to materialize"],
        ["none", "ReturnsLinkErrors", "a link error ended the process", "Failed to materialize"],
    ];
    prove("10", "src/Run.cpp", &edits, &lessons);
}
