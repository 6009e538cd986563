//! Each function's signature, and the symbol that it gets.

use std::collections::BTreeMap;

use super::types::Types;
use super::{distinct, repeated};
use crate::ENTRY;
use crate::diagnostic::{Diagnostics, Error, Result};
use crate::pir::{FunctionId, Signature, Type};
use crate::syntax::ast::{self, Item, ItemKind};

pub(crate) const BUILT_IN: [&str; 2] = ["assert", "print"];

pub(crate) struct Declared<'a> {
    pub id: FunctionId,
    pub item: &'a Item,
    pub syntax: &'a ast::Function,
    pub signature: Signature,
}

impl Declared<'_> {
    /// A function keeps its name unless that would capture someone else's calls or definition:
    /// the runtime's, the linker's, or those that LLJIT puts in every dylib.
    pub(crate) fn symbol(&self) -> String {
        let name = self.item.name.text.as_str();
        let taken = matches!(name, "fmod" | "main" | "atexit" | "_GLOBAL_OFFSET_TABLE_")
            || name.starts_with("pebble_")
            || name.starts_with("__");
        if taken && self.syntax.body.is_some() { format!("user.{name}") } else { name.to_owned() }
    }
}

#[derive(Default)]
pub(crate) struct Functions<'a> {
    in_order: Vec<Declared<'a>>,
    by_name: BTreeMap<&'a str, FunctionId>,
}

impl<'a> Functions<'a> {
    pub(crate) fn declare(items: &'a [Item], types: &Types<'_>) -> Result<Self, Diagnostics> {
        let mut functions = Self::default();
        Diagnostics::gather(items.iter().map(|item| match &item.kind {
            ItemKind::Function(syntax) => {
                functions.add(item, syntax, types).map_err(|error| error.within(&item.source))
            }
            ItemKind::Struct(_) => Ok(()),
        }))?;
        Ok(functions)
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Declared<'a>> {
        self.by_name.get(name).map(|id| &self.in_order[id.0])
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Declared<'a>> {
        self.in_order.iter()
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.by_name.keys().copied().chain(BUILT_IN)
    }

    fn add(&mut self, item: &'a Item, syntax: &'a ast::Function, types: &Types<'_>) -> Result<()> {
        let name = item.name.text.as_str();
        if self.by_name.contains_key(name) || BUILT_IN.contains(&name) {
            return Err(repeated("function", &item.name));
        }
        distinct("parameter", syntax.parameters.iter().map(|parameter| &parameter.name))?;
        let parameters = syntax.parameters.iter().map(|parameter| types.resolve(&parameter.ty));
        let signature = Signature {
            parameters: parameters.collect::<Result<_>>()?,
            result: syntax.result.as_ref().map_or(Ok(Type::Unit), |ty| types.resolve(ty))?,
        };
        if syntax.body.is_none() {
            crosses_into_c(syntax, &signature)?;
            agrees_with_the_runtime(&item.name, &signature)?;
        }
        let id = FunctionId(self.in_order.len());
        self.by_name.insert(name, id);
        self.in_order.push(Declared { id, item, syntax, signature });
        Ok(())
    }
}

fn crosses_into_c(syntax: &ast::Function, signature: &Signature) -> Result<()> {
    for (parameter, ty) in syntax.parameters.iter().zip(&signature.parameters) {
        if ty.is_aggregate() {
            let message = format!("an `extern` function cannot take `{ty}`");
            return Err(Error::new(parameter.ty.span(), message)
                .help("it can take `int`, `float`, `bool` and `str`"));
        }
    }
    match (&syntax.result, &signature.result) {
        (Some(written), ty) if ty.is_aggregate() || *ty == Type::Str => {
            let message = format!("an `extern` function cannot return `{ty}`");
            Err(Error::new(written.span(), message).help("it can return `int`, `float` or `bool`"))
        }
        _ => Ok(()),
    }
}

/// An `extern` may name a function that the compiler calls too, but only with its true type.
fn agrees_with_the_runtime(name: &ast::Name, signature: &Signature) -> Result<()> {
    let text = name.text.as_str();
    let (parameters, result, spelled) = match text {
        "fmod" => (vec![Type::Float; 2], Type::Float, "(a: float, b: float) -> float"),
        "pebble_print_int" => (vec![Type::Int], Type::Unit, "(value: int)"),
        "pebble_print_float" => (vec![Type::Float], Type::Unit, "(value: float)"),
        "pebble_print_bool" => (vec![Type::Bool], Type::Unit, "(value: bool)"),
        "pebble_print_newline" => (vec![], Type::Unit, "()"),
        "pebble_print_str" | "pebble_trap" | "main" | ENTRY => {
            return Err(Error::new(name.span, format_args!("`{text}` cannot be `extern`")));
        }
        _ => return Ok(()),
    };
    if *signature == (Signature { parameters, result }) {
        return Ok(());
    }
    Err(Error::new(name.span, format_args!("the runtime's `{text}` has another type"))
        .help(format_args!("write `extern fn {text}{spelled};`")))
}
