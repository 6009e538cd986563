//! Lab 24.2: the two programs that drive a student's session, and the cases that a seed gives.

mod generate;
mod program;
mod script;
mod session;

use std::path::Path;

use clap::Parser;
use grader::lab::Code;
use support::Result;

use self::session::{Adapter, Lifetime};

pub const CODE: Code = Code {
    name: "pebble-jit",
    programs: &["session"],
    harness: &[("runtime.cpp", pebble_runtime::SOURCE)],
    generators: &[("programs", generate::programs), ("many-runs", generate::many_runs)],
    host,
};

#[derive(Debug, Parser)]
#[command(multicall = true)]
enum Program {
    /// Run a Pebble program, or a REPL, on your session
    PebbleJit(pebble_jit::Args),
    /// Drive your session step by step, from stdin
    Session(script::Args),
}

fn host(library: &Path, command: &[String]) -> Result<u8> {
    let program = Program::parse_from(command);
    let adapter = Adapter::load(library)?;
    match program {
        Program::PebbleJit(args) => {
            Ok(pebble_jit::main(&args, |options| adapter.create(options, Lifetime::Lasting)))
        }
        Program::Session(args) => script::follow(adapter, &args),
    }
}
