//! Types, and their layout: every number, `bool` and `str` takes one 64-bit word.

use std::sync::Arc;

use derive_more::Display;

#[derive(Debug, Clone, PartialEq, Display)]
#[display(rename_all = "lowercase")]
pub(crate) enum Type {
    /// The result of a function that returns nothing. No variable has this type.
    #[display("()")]
    Unit,
    Int,
    Float,
    Bool,
    Str,
    #[display("{}", _0.name)]
    Struct(Arc<Struct>),
    #[display("[{_0}; {_1}]")]
    Array(Arc<Type>, u64),
}

impl Type {
    pub(crate) fn words(&self) -> u64 {
        match self {
            Self::Unit => 0,
            Self::Int | Self::Float | Self::Bool | Self::Str => 1,
            Self::Struct(definition) => definition.words,
            Self::Array(element, length) => element.words().saturating_mul(*length),
        }
    }

    /// How many structs and arrays enclose its innermost part.
    pub(crate) fn depth(&self) -> usize {
        match self {
            Self::Struct(definition) => definition.depth,
            Self::Array(element, _) => 1 + element.depth(),
            _ => 0,
        }
    }

    pub(crate) fn is_aggregate(&self) -> bool {
        matches!(self, Self::Struct(_) | Self::Array(..))
    }
}

#[derive(Debug)]
pub(crate) struct Struct {
    pub name: String,
    pub fields: Vec<Field>,
    words: u64,
    depth: usize,
}

impl Struct {
    pub(crate) fn new(name: &str, members: Vec<(String, Type)>) -> Self {
        let mut laid_out = Self { name: name.to_owned(), fields: Vec::new(), words: 0, depth: 1 };
        for (name, ty) in members {
            let offset = laid_out.words;
            laid_out.words += ty.words();
            laid_out.depth = laid_out.depth.max(1 + ty.depth());
            laid_out.fields.push(Field { name, ty, offset });
        }
        laid_out
    }
}

/// Structs are nominal, and a program has one of each name.
impl PartialEq for Struct {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Field {
    pub name: String,
    pub ty: Type,
    /// In words.
    pub offset: u64,
}
