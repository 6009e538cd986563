//! Lays out the structs, and resolves written types.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{distinct, repeated};
use crate::diagnostic::{Diagnostics, Error, Result};
use crate::limits;
use crate::pir::{Struct, Type};
use crate::source::Span;
use crate::syntax::ast::{self, Binding, Item, ItemKind, Name};

const BUILT_IN: [(&str, Type); 4] =
    [("int", Type::Int), ("float", Type::Float), ("bool", Type::Bool), ("str", Type::Str)];

pub(crate) struct Types<'a> {
    written: BTreeMap<&'a str, (&'a Item, &'a [Binding])>,
    known: BTreeMap<&'a str, Type>,
}

impl<'a> Types<'a> {
    pub(crate) fn declare(items: &'a [Item]) -> Result<Self, Diagnostics> {
        let mut types = Self { written: BTreeMap::new(), known: BUILT_IN.into() };
        for item in items {
            let ItemKind::Struct(fields) = &item.kind else { continue };
            let name = item.name.text.as_str();
            if types.known.contains_key(name)
                || types.written.insert(name, (item, fields)).is_some()
            {
                return Err(repeated("type", &item.name).within(&item.source));
            }
        }
        for item in items.iter().filter(|item| matches!(item.kind, ItemKind::Struct(_))) {
            types.lay_out(&item.name.text, &mut Vec::new())?;
        }
        Ok(types)
    }

    pub(crate) fn structs(&self) -> Vec<Arc<Struct>> {
        let definition = |ty: &Type| match ty {
            Type::Struct(definition) => Some(Arc::clone(definition)),
            _ => None,
        };
        self.known.values().filter_map(definition).collect()
    }

    pub(crate) fn resolve(&self, written: &ast::Type) -> Result<Type> {
        match written {
            ast::Type::Named(name) => self.named(name),
            ast::Type::Array { element, length, span } => {
                array(self.resolve(element)?, *length, *span)
            }
        }
    }

    pub(crate) fn named(&self, name: &Name) -> Result<Type> {
        self.known.get(name.text.as_str()).cloned().ok_or_else(|| {
            Error::new(name.span, format_args!("there is no type `{}`", name.text))
                .help("the types are `int`, `float`, `bool`, `str`, structs and arrays")
                .suggest(&name.text, self.known.keys().chain(self.written.keys()).copied())
        })
    }

    /// Lays out the struct called `name`, if there is one, after the structs that it contains.
    fn lay_out(&mut self, name: &'a str, enclosing: &mut Vec<&'a str>) -> Result<(), Diagnostics> {
        let Some(&(item, fields)) = self.written.get(name) else { return Ok(()) };
        let here = |error: Error| error.within(&item.source);
        if self.known.contains_key(name) {
            return Ok(());
        }
        if enclosing.contains(&name) {
            let message = format!("`{name}` contains itself, so it has no size");
            return Err(here(Error::new(item.name.span, message)));
        }
        if enclosing.len() == limits::NESTING {
            return Err(here(Error::too_deep(item.name.span)));
        }
        enclosing.push(name);
        fields.iter().try_for_each(|field| self.lay_out(innermost(&field.ty), enclosing))?;
        enclosing.pop();
        let ty = self.struct_type(&item.name, fields).map_err(here)?;
        self.known.insert(name, ty);
        Ok(())
    }

    fn struct_type(&self, name: &Name, fields: &[Binding]) -> Result<Type> {
        distinct("field", fields.iter().map(|field| &field.name))?;
        let member = |field: &Binding| Ok((field.name.text.clone(), self.resolve(&field.ty)?));
        let members = fields.iter().map(member).collect::<Result<_>>()?;
        within_limits(Type::Struct(Struct::new(&name.text, members).into()), name.span)
    }
}

pub(crate) fn array(element: Type, length: u64, span: Span) -> Result<Type> {
    // Elements of no size would otherwise allow any length.
    if length > limits::VALUE_WORDS {
        return Err(too_large(span));
    }
    within_limits(Type::Array(element.into(), length), span)
}

fn within_limits(ty: Type, span: Span) -> Result<Type> {
    if ty.depth() > limits::NESTING {
        return Err(Error::too_deep(span));
    }
    if ty.words() > limits::VALUE_WORDS { Err(too_large(span)) } else { Ok(ty) }
}

fn too_large(span: Span) -> Error {
    let limit = limits::VALUE_WORDS;
    Error::new(span, "this is too large")
        .help(format_args!("a struct or an array holds at most {limit} values in all"))
}

fn innermost(written: &ast::Type) -> &str {
    match written {
        ast::Type::Named(name) => &name.text,
        ast::Type::Array { element, .. } => innermost(element),
    }
}
