//! From a syntax tree to PIR. Each declaration reports its first error only, so that one mistake
//! gives one message.

mod expression;
mod flow;
mod functions;
mod statement;
mod types;

use self::functions::Functions;
use self::statement::Checker;
use self::types::Types;
use crate::diagnostic::{Diagnostics, Error, Result};
use crate::source::{Source, Span};
use crate::syntax::ast::{Item, Line, Name};
use crate::{ENTRY, pir};

/// A program that starts at its `main`.
pub(crate) fn program(source: &Source, items: &[Item]) -> Result<pir::Program, Diagnostics> {
    let globals = Globals::declare(items)?;
    let mut program = globals.define(source)?;
    let Some(main) = globals.functions.get("main") else {
        let error = Error::new(Span::START, "this program has no `main` function");
        return Err(error.help("add `fn main() -> int { return 0; }`").within(source));
    };
    let pir::Signature { parameters, result } = &main.signature;
    if !parameters.is_empty() || !matches!(result, pir::Type::Int | pir::Type::Unit) {
        let message = "`main` takes no parameters, and returns `int` or nothing";
        return Err(Error::new(main.item.name.span, message).within(source));
    }
    program.functions[main.id.0].symbol = ENTRY.to_owned();
    Ok(program)
}

/// A program that evaluates one line of a REPL. A declared `main` is a function like any other.
pub(crate) fn line(
    source: &Source,
    items: &[Item],
    line: &Line,
) -> Result<pir::Program, Diagnostics> {
    let globals = Globals::declare(items)?;
    let mut program = globals.define(source)?;
    let signature = pir::Signature { parameters: Vec::new(), result: pir::Type::Int };
    let body = Checker::new(&globals, source, &signature).line(line);
    let body = Some(body.map_err(|error| error.within(source))?);
    program.functions.push(pir::Function { symbol: ENTRY.to_owned(), signature, body });
    Ok(program)
}

/// What every function can see.
struct Globals<'a> {
    types: Types<'a>,
    functions: Functions<'a>,
}

impl<'a> Globals<'a> {
    fn declare(items: &'a [Item]) -> Result<Self, Diagnostics> {
        let types = Types::declare(items)?;
        Ok(Self { functions: Functions::declare(items, &types)?, types })
    }

    fn define(&self, source: &Source) -> Result<pir::Program, Diagnostics> {
        let functions = Diagnostics::gather(self.functions.iter().map(|declared| {
            let source = &declared.item.source;
            let checker = Checker::new(self, source, &declared.signature);
            let body = checker.function(declared.syntax).map_err(|error| error.within(source))?;
            let signature = declared.signature.clone();
            Ok(pir::Function { symbol: declared.symbol(), signature, body })
        }))?;
        let name = source.name().to_owned();
        Ok(pir::Program { name, structs: self.types.structs(), functions })
    }
}

/// Refuses the second use of any name. `what` says what the names are of.
fn distinct<'a>(what: &str, names: impl IntoIterator<Item = &'a Name>) -> Result<()> {
    let mut seen = std::collections::BTreeSet::new();
    match names.into_iter().find(|name| !seen.insert(&name.text)) {
        Some(name) => Err(repeated(what, name)),
        None => Ok(()),
    }
}

fn repeated(what: &str, name: &Name) -> Error {
    Error::new(name.span, format_args!("there is already a {what} called `{}`", name.text))
}
