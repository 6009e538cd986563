//! The read-evaluate-print loop. Its rules are in [`pebble::repl`].

use pebble::Level;
use pebble::repl::{Entry, Environment, Reader};

use crate::input::{Input, Typed};
use crate::{Failure, Session, run};

pub fn converse(session: &mut impl Session, level: Level) -> Result<(), Failure> {
    let mut input = Input::open()?;
    let mut reader = Reader::default();
    let mut environment = Environment::default();
    let mut enter = |entry: Entry| {
        let program = environment.enter(&entry).map_err(Failure::Compile);
        let ran = program.and_then(|line| line.map(|line| run(session, &line, level)).transpose());
        // An entry that fails is reported and skipped.
        if let Err(failure) = ran {
            failure.report();
        }
    };
    loop {
        let prompt = if reader.is_inside_declaration() { "   ...> " } else { "pebble> " };
        match input.read(prompt)? {
            Typed::Text(text) => {
                text.lines().flat_map(|line| reader.read(line)).for_each(&mut enter);
            }
            Typed::Interrupt => drop(reader.finish()),
            Typed::End => break,
        }
    }
    reader.finish().into_iter().for_each(enter);
    Ok(())
}
