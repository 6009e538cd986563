//! From an instructor's input to plain IR.

use std::io::{Seek, Write};
use std::process::Command;

use pebble::{Level, Linking};
use refine::{Evaluation, Program, generate};
use support::dice::Dice;
use support::{Context, Problem, Result, text};
use toolchain::Llvm;

/// The name of the input that is a program drawn from the seed.
pub const GENERATED: &str = "generated";

const GENERATED_FUNCTIONS: usize = 12;
const CALLS_OF_EACH: usize = 6;

/// `content` is C, Pebble, IR or bitcode, as `name` says, and goes through `passes` if there are any.
pub fn to_ir(
    name: &str,
    content: Option<&[u8]>,
    passes: Option<&str>,
    seed: u64,
) -> Result<String> {
    let invalid = |why: String| {
        Problem::input(format!("inputs/{name} cannot be made into IR:\n{}", why.trim_end()))
            .help("correct it; it may be .ll, .bc, .c or .pbl")
    };
    let mut ir = match (content, name.rsplit('.').next()) {
        (None, _) => generated(seed),
        (Some(content), Some("c")) => {
            // Whether code is position-independent by default differs from one clang to the next.
            let unoptimized = ["-S", "-emit-llvm", "-w", "-fPIC", "-Xclang", "-disable-O0-optnone"];
            let arguments = [&unoptimized[..], &["-fno-discard-value-names", "-xc", "-", "-o-"]];
            run_tool("clang", &arguments.concat(), content)?.map_err(invalid)?
        }
        (Some(content), Some("pbl")) => {
            let checked = pebble::check(&pebble::Source::new(name, text::decode(content)));
            let program =
                checked.map_err(|why| invalid(support::style::plain(&why.to_string())))?;
            pebble::compile(&program, Linking::Jit, Level::O0)?.text()
        }
        (Some(content), Some("bc")) => run_tool("llvm-dis", &[], content)?.map_err(invalid)?,
        (Some(content), _) => text::decode(content),
    };
    if let Some(passes) = passes {
        ir = run_tool("opt", &["-S", &format!("-passes={passes}")], ir.as_bytes())?
            .map_err(invalid)?;
    }
    // `opt` would keep a pass away from a function that clang has marked so.
    let ir = refine::plain_text(name, &ir).map_err(invalid)?;
    Ok(ir.replace(" optnone ", " "))
}

/// What one of LLVM's tools makes of `input`, or its complaint.
pub fn run_tool(tool: &str, arguments: &[&str], input: &[u8]) -> Result<Result<String, String>> {
    let mut file = tempfile::tempfile().or_machine("make a temporary file")?;
    file.write_all(input).and_then(|()| file.rewind()).or_machine("write a temporary file")?;
    let ran = Command::new(Llvm::find()?.tool(tool)?).args(arguments).stdin(file).output();
    let ran = ran.or_machine(format_args!("run {tool}"))?;
    if !ran.status.success() {
        return Ok(Err(text::decode(&ran.stderr)));
    }
    Ok(Ok(text::decode(&ran.stdout)))
}

/// It prints the results of random functions, on arguments for which they are defined.
fn generated(seed: u64) -> String {
    let mut dice = Dice::new("passes/program", seed);
    let (mut functions, mut calls) = (String::new(), String::new());
    for number in 1..=GENERATED_FUNCTIONS {
        let (name, caller) = (format!("f{number}"), format!("run{number}"));
        let both = generate::function(&name, false, &mut dice) + &generate::caller(&caller, &name);
        let program =
            Program::parse("", &[generate::PRELUDE, &both].concat()).expect("it is valid");
        for call in 0..CALLS_OF_EACH {
            let arguments @ [a, b] = [(); 2].map(|()| dice.word().cast_signed() >> dice.below(64));
            if matches!(program.evaluate(&[(&caller, &arguments)], 1 << 20), Evaluation::Returns(_))
            {
                let result = format!("%{name}.{call}");
                let print =
                    format!("call i32 (ptr, ...) @printf(ptr @line, i32 {number}, i64 {result})");
                calls += &format!("{result} = call i64 @{caller}(i64 {a}, i64 {b})\n{print}\n");
            }
        }
        functions += &both;
    }
    let printing =
        "@line = private constant [11 x i8] c\"f%d: %lld\\0A\\00\"\ndeclare i32 @printf(ptr, ...)";
    let defined = generate::PRELUDE.split_inclusive('\n').filter(|it| !it.starts_with("declare"));
    let prelude: String = defined.collect();
    format!("{prelude}{printing}\n{functions}define i32 @main() {{\n{calls}ret i32 0\n}}\n")
}
