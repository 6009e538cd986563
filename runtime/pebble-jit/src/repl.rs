//! The read-evaluate-print loop. Its rules are in [`pebble::repl`].

use std::io::Write;

use engines::inkwell::values::AnyValue;
use pebble::repl::{Entry, Environment, Reader};
use pebble::{Level, Linking, Program};
use support::text::{count, printable};
use support::{Context, Problem};

use crate::input::{Input, Typed};
use crate::{Args, Failure, Ir, Session, run};

const HELP: &str = "\
fn, struct, extern   begins a declaration, which is kept
any other line       runs, and an expression's value is printed
:ir                  the module that the last line ran as
:ir NAME             that function's IR
:stats               how much has been declared, run and compiled
:help                this list
";

pub(crate) fn converse(session: &mut impl Session, args: &Args) -> Result<(), Failure> {
    let (mut input, mut reader) = (Input::open()?, Reader::default());
    // An eager count or trace shows every declaration, so then none may be left out.
    let shows_all = !args.lazy && (args.jit_stats || args.jit_trace);
    let environment = if shows_all { Environment::default() } else { Environment::sparing() };
    let mut repl = Repl { session, level: args.level, environment, last: None, runs: 0 };
    loop {
        let prompt = if reader.is_inside_declaration() { "   ...> " } else { "pebble> " };
        match input.read(prompt)? {
            Typed::Text(text) => {
                for it in text.lines().flat_map(|line| reader.read(line)) {
                    repl.enter(&it);
                }
            }
            Typed::Interrupt => drop(reader.finish()),
            Typed::End => break,
        }
    }
    if let Some(entry) = reader.finish() {
        repl.enter(&entry);
    }
    Ok(())
}

struct Repl<'a, S> {
    session: &'a mut S,
    level: Level,
    environment: Environment,
    last: Option<Program>,
    runs: usize,
}

impl<S: Session> Repl<'_, S> {
    /// An entry that fails is reported and skipped.
    fn enter(&mut self, entry: &Entry) {
        let done = match entry {
            Entry::Line(line) if line.trim_start().starts_with(':') => self.obey(line),
            _ => self.evaluate(entry),
        };
        if let Err(failure) = done {
            failure.report();
        }
    }

    fn evaluate(&mut self, entry: &Entry) -> Result<(), Failure> {
        let Some(line) = self.environment.enter(entry).map_err(Failure::Compile)? else {
            return Ok(());
        };
        self.runs += 1;
        run(self.session, self.last.insert(line), self.level).map(drop)
    }

    fn obey(&self, command: &str) -> Result<(), Failure> {
        let answer = match command.split_whitespace().collect::<Vec<_>>()[..] {
            [":help"] => HELP.to_owned(),
            [":stats"] => format!(
                "{} kept, {} run, {} compiled\n",
                count(self.environment.declarations(), "declaration"),
                count(self.runs, "line"),
                count(self.session.compiled_functions() as usize, "function"),
            ),
            [":ir"] => match &self.last {
                Some(line) => self.compile(line)?.text(),
                None => self.declarations()?.text(),
            },
            [":ir", name] => self.ir_of(name)?,
            _ => {
                let unknown = Problem::input(format!("`{}` is not a command", command.trim()));
                return Err(unknown.help("`:help` lists them").into());
            }
        };
        let mut stdout = std::io::stdout();
        let written = stdout.write_all(printable(&answer).as_bytes()).and_then(|()| stdout.flush());
        Ok(written.or_machine("write the output")?)
    }

    fn ir_of(&self, name: &str) -> Result<String, Failure> {
        let found = self.declarations()?.with(|module| {
            let function =
                module.get_function(&format!("user.{name}")).or(module.get_function(name));
            function.map(|function| function.print_to_string().to_string())
        });
        let none =
            || Problem::input(format!("there is no function `{name}`")).help("declare it first");
        Ok(found.ok_or_else(none)?)
    }

    fn declarations(&self) -> Result<Ir, Failure> {
        self.compile(&self.environment.program().map_err(Failure::Compile)?)
    }

    fn compile(&self, program: &Program) -> Result<Ir, Failure> {
        Ok(pebble::compile(program, Linking::Jit, self.level)?)
    }
}
