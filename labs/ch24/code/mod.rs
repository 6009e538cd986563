//! Lab 24.2: the two programs that drive a student's session, and the cases that a seed gives.

mod generate;
mod history;
mod probe;
mod program;
mod script;
mod session;
mod stretch;

use std::path::Path;

use clap::Parser;
use grader::Code;
use support::Result;

use self::history::{COUNTED_SHAPES, FAILING_SHAPES, LINKING, SHAPES, TRACED_SHAPES};
use self::history::{COUNTS, ERRORS, EVERYTHING, LAZINESS, LONG, RESULTS, RUNTIME};
use self::session::{Adapter, Lifetime};
use self::stretch::{Switches, under};

pub(crate) const CODE: Code = Code {
    name: "pebble-jit",
    programs: &["session"],
    harness: &[("runtime.cpp", pebble_runtime::SOURCE)],
    switches: &[
        ("--reopt", "PEBBLE_REOPT"),
        ("--forget", "PEBBLE_FORGET"),
        ("--speculate", "PEBBLE_SPECULATE"),
    ],
    generators: &[
        ("programs", generate::programs),
        ("many-runs", generate::many_runs),
        (RUNTIME.name, |seed| RUNTIME.generate(seed)),
        (RESULTS.name, |seed| RESULTS.generate(seed)),
        (LONG.name, |seed| LONG.generate(seed)),
        (LAZINESS.name, |seed| LAZINESS.generate(seed)),
        (COUNTS.name, |seed| COUNTS.generate(seed)),
        (ERRORS.name, |seed| ERRORS.generate(seed)),
        (EVERYTHING.name, |seed| EVERYTHING.generate(seed)),
        (SHAPES.name, |seed| SHAPES.generate(seed)),
        (LINKING.name, |seed| LINKING.generate(seed)),
        (COUNTED_SHAPES.name, |seed| COUNTED_SHAPES.generate(seed)),
        (TRACED_SHAPES.name, |seed| TRACED_SHAPES.generate(seed)),
        (FAILING_SHAPES.name, |seed| FAILING_SHAPES.generate(seed)),
        ("reused-memory", generate::reused_memory),
        ("errors-under-reopt", |seed| under("--reopt", ERRORS.generate(seed))),
        ("errors-under-speculate", |seed| under("--speculate", ERRORS.generate(seed))),
        ("everything-under-forget", |seed| under("--forget", EVERYTHING.generate(seed))),
        ("many-forgotten", stretch::many_forgotten),
    ],
    model: Some(history::expect),
    host,
};

#[derive(Debug, Parser)]
#[command(multicall = true)]
enum Program {
    /// Run a Pebble program, or a REPL, on your session
    PebbleJit {
        #[command(flatten)]
        args: pebble_jit::Args,
        #[command(flatten)]
        switches: Switches,
    },
    /// Drive your session step by step, from stdin
    Session {
        #[command(flatten)]
        args: script::Args,
        #[command(flatten)]
        switches: Switches,
    },
}

fn host(library: &Path, command: &[String]) -> Result<u8> {
    let program = Program::parse_from(command);
    let adapter = Adapter::load(library)?;
    match program {
        Program::PebbleJit { args, .. } => {
            let mut kept = None;
            let status = pebble_jit::main(&args, |options| {
                Ok(kept.insert(adapter.create(options, Lifetime::Lasting)?))
            });
            adapter.leave(status);
            Ok(status)
        }
        Program::Session { args, .. } => script::follow(adapter, &args),
    }
}
