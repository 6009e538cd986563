//! `course refine`: looks for an input on which a rewrite of IR is wrong.

use std::path::{Path, PathBuf};

use refine::{Counterexample, Effort, Pair, Program, Verdict};
use serde::Serialize;
use support::style::{ERROR, GOOD, WARNING};
use support::{Problem, Result, parallel, text};

use crate::exit::Exit;
use crate::output::{self, Format};

const LIMIT_MIB: u64 = 4;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The IR before the rewrite, or on its own, IR with @src and @tgt; - for stdin
    file: PathBuf,

    /// The IR after the rewrite, whose functions are matched by name; - for stdin
    after: Option<PathBuf>,

    /// Draws the inputs, where there are too many to try them all
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,

    /// How to print the result
    #[arg(long, default_value = "text")]
    format: Format,
}

impl Args {
    pub(crate) fn run(self) -> Result<Exit> {
        let before = load(&self.file, Program::parse)?;
        let parse_after = |name: &str, text: &str| before.parse_rewritten(name, text);
        let after = self.after.as_deref().map(|path| load(path, parse_after)).transpose()?;
        let pairs = match &after {
            Some(after) => self.namesakes(&before, after)?,
            None => vec![("src", self.source_and_target(&before)?)],
        };
        let threads = std::thread::available_parallelism().map_or(1, usize::from);
        let compare =
            |&(name, pair): &(_, Pair<'_>)| (name, pair.compare(self.seed, Effort::THOROUGH));
        let verdicts: Vec<(&str, Verdict)> = parallel::map(threads, &pairs, compare);
        match self.format {
            Format::Text => output::print(verdicts.iter().map(paragraph).collect::<String>())?,
            Format::Json => {
                let functions = verdicts.iter().map(Entry::of).collect();
                output::print_json(&Document { seed: self.seed, functions })?;
            }
        }
        if verdicts.iter().any(|(_, it)| matches!(it, Verdict::Differs(_))) {
            return Ok(Exit::Wrong);
        }
        let is_settled = verdicts.iter().all(|(_, it)| matches!(it, Verdict::Refines(_)));
        Ok(if is_settled { Exit::Success } else { Exit::BadInput })
    }

    fn source_and_target<'p>(&self, program: &'p Program) -> Result<Pair<'p>> {
        match ["src", "tgt"].into_iter().find(|name| program.text_of(name).is_none()) {
            None => Ok(Pair::within(program, "src", "tgt")),
            Some(missing) => Err(Problem::input(format!("{} does not define @{missing}", self.file.display()))
                .help("name the two functions @src and @tgt, or give the IR after the rewrite as a second file")),
        }
    }

    fn namesakes<'p>(
        &self,
        before: &'p Program,
        after: &'p Program,
    ) -> Result<Vec<(&'p str, Pair<'p>)>> {
        if !before.definitions().any(|name| after.text_of(name).is_some()) {
            return Err(Problem::input("the two files define no function of the same name")
                .help("keep each function's name, or put both in one file as @src and @tgt"));
        }
        let pairs = before.definitions().map(|name| (name, Pair::across(before, after, name)));
        Ok(pairs.filter(|(_, pair)| !pair.is_discarded()).collect())
    }
}

fn load(path: &Path, parse: impl FnOnce(&str, &str) -> Result<Program, String>) -> Result<Program> {
    let (name, bytes) = text::read_argument(path, LIMIT_MIB)?;
    let bytes = if bytes.starts_with(b"BC\xc0\xde") { disassemble(&name, &bytes)? } else { bytes };
    parse(&name, &text::decode(&bytes)).map_err(|complaint| {
        let lines: Vec<_> = complaint.lines().take(12).map(text::clip).collect();
        Problem::input(format!("{name} is not valid LLVM IR:\n{}", lines.join("\n")))
            .help("give what `opt -S` or `clang -S -emit-llvm` writes, or correct the file")
    })
}

/// In another process, because LLVM may abort on damaged bitcode.
fn disassemble(name: &str, bitcode: &[u8]) -> Result<Vec<u8>> {
    let Ok(ir) = passes::run_tool("llvm-dis", &["-o", "-"], bitcode)? else {
        return Err(Problem::input(format!("{name} is damaged bitcode, or from a later LLVM"))
            .help("write it again as text, with `opt -S`"));
    };
    text::read_bytes(ir.as_bytes(), format_args!("the text of {name}"), LIMIT_MIB)
}

fn paragraph((name, verdict): &(&str, Verdict)) -> String {
    let name = text::one_line(name);
    match verdict {
        Verdict::Refines(coverage) => {
            text::wrap(&format!("{GOOD}refines{GOOD:#}  "), &format!("@{name}: {coverage}")) + "\n"
        }
        Verdict::Unknown(why) | Verdict::Untried(why) => {
            let reason = format!("@{name}: {}", text::one_line(why));
            text::wrap(&format!("{WARNING}unknown{WARNING:#}  "), &reason) + "\n"
        }
        Verdict::Differs(counterexample) => {
            let rows: String =
                counterexample.to_string().lines().map(|row| format!("  {row}\n")).collect();
            format!("{ERROR}differs{ERROR:#}  @{name}\n{rows}")
        }
    }
}

#[derive(Serialize)]
struct Document<'a> {
    seed: u64,
    functions: Vec<Entry<'a>>,
}

#[derive(Serialize)]
struct Entry<'a> {
    name: &'a str,
    verdict: &'static str,
    exhaustive: bool,
    counterexample: Option<&'a Counterexample>,
    /// How hard it looked, or why it could not tell.
    detail: Option<String>,
}

impl<'a> Entry<'a> {
    fn of((name, verdict): &'a (&str, Verdict)) -> Self {
        let exhaustive = matches!(verdict, Verdict::Refines(coverage) if coverage.is_exhaustive);
        let (verdict, counterexample, detail) = match verdict {
            Verdict::Refines(coverage) => ("refines", None, Some(coverage.to_string())),
            Verdict::Differs(counterexample) => ("differs", Some(counterexample), None),
            Verdict::Unknown(why) | Verdict::Untried(why) => ("unknown", None, Some(why.clone())),
        };
        Self { name, verdict, exhaustive, counterexample, detail }
    }
}
