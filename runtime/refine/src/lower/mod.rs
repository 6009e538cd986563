//! From LLVM's IR to a [`Program`]. This folder is all that touches LLVM.

mod attributes;
mod builder;
mod calls;
mod constants;
mod function;
mod intrinsics;
mod llvm;
mod memory;
mod parse;
mod pure;

use std::collections::BTreeMap;
use std::sync::Arc;

use inkwell::module::Module;
use llvm_sys::LLVMLinkage::*;
use llvm_sys::LLVMTypeKind::LLVMVoidTypeKind;

use self::builder::Builder;
use self::constants::Constants;
use self::llvm::{Layout, Value};
use crate::code::{Function, Meaning, OUTSIDE_OBJECTS, Program, Symbol, Unmodelled, Variable};
use crate::listing;

/// The size of a variable that is declared without one, as `extern int table[]` is.
const UNKNOWN_SIZE: u64 = 4096;

impl Program {
    /// Reads textual IR. An error is LLVM's own complaint, which calls the text `name`.
    pub fn parse(name: &str, text: &str) -> Result<Self, String> {
        let context = parse::context();
        Ok(lower(&parse::module(&context, name, text)?, &[]))
    }

    /// Reads what a rewrite made of this program, so that the two can be compared.
    pub fn parse_rewritten(&self, name: &str, text: &str) -> Result<Self, String> {
        let context = parse::context();
        Ok(lower(&parse::module(&context, name, text)?, &self.symbols))
    }

    /// Reads several modules as the one program that linking them makes.
    pub fn link<'a>(texts: impl IntoIterator<Item = &'a str>) -> Result<Self, String> {
        let context = parse::context();
        let whole = context.create_module("");
        let modules = texts.into_iter().map(|text| parse::module(&context, "module", text));
        for module in modules.collect::<Result<Vec<_>, _>>()? {
            whole.link_in_module(module).map_err(|why| why.to_string_lossy().into_owned())?;
        }
        Ok(lower(&whole, &[]))
    }
}

/// Whether `text` parses and verifies.
pub fn is_valid(text: &str) -> bool {
    parse::module(&parse::context(), "", text).is_ok()
}

/// `text` as LLVM prints it, with no debug information, and a plain name for each value and block.
pub fn plain_text(name: &str, text: &str) -> Result<String, String> {
    let context = parse::context();
    let module = parse::module(&context, name, text)?;
    module.strip_debug_info();
    for function in
        module.get_functions().map(|it| Value::of(&it)).filter(|it| !it.is_declaration())
    {
        let blocks = function.blocks();
        let values =
            blocks.iter().flat_map(|block| block.instructions()).chain(function.parameters());
        let values = values.filter(|it| it.ty().kind() != LLVMVoidTypeKind).map(|it| (it, "t"));
        let labels = ["entry"].into_iter().chain(std::iter::repeat("block"));
        for (value, stem) in values.chain(blocks.iter().copied().zip(labels)) {
            let name = value.name();
            let is_plain = name.starts_with(|c: char| c.is_ascii_alphabetic())
                && name.chars().all(|c| c.is_ascii_alphanumeric() || "._".contains(c));
            if !is_plain {
                value.rename(stem);
            }
        }
    }
    Ok(module.print_to_string().to_string_lossy().into_owned())
}

/// A symbol that has the name of an `earlier` one gets its object, and so its address.
fn lower(module: &Module<'_>, earlier: &[Symbol]) -> Program {
    let variables: Vec<_> = module.get_globals().map(|it| Value::of(&it)).collect();
    let functions: Vec<_> = module.get_functions().map(|it| Value::of(&it)).collect();
    let mut symbols: Vec<Symbol> = earlier.iter().map(left_behind).collect();
    let mut objects: BTreeMap<_, _> =
        symbols.iter().map(|it| it.name.clone()).zip(OUTSIDE_OBJECTS + 1..).collect();
    let (mut by_value, mut unnamed) = (BTreeMap::new(), 0..);
    for &global in variables.iter().chain(&functions) {
        let name = match global.name() {
            name if name.is_empty() => unnamed.next().unwrap_or(0).to_string(),
            name => name,
        };
        let object = *objects.entry(name.clone()).or_insert_with(|| {
            symbols.push(Symbol { name, meaning: Meaning::Gone });
            OUTSIDE_OBJECTS + symbols.len() as u32
        });
        by_value.insert(global, object);
    }

    let mut constants = Constants::new(Layout::of(module), by_value.clone());
    let mut define = |global, meaning| {
        symbols[(by_value[&global] - OUTSIDE_OBJECTS - 1) as usize].meaning = meaning;
    };
    for global in variables {
        define(global, Meaning::Variable(Arc::new(variable(global, &mut constants))));
    }
    let layout = module.get_data_layout().as_str().to_string_lossy().into_owned();
    let (printed, library) = (module.print_to_string(), parse::library_functions(module));
    let printed = printed.to_string_lossy();
    let (mut texts, mut blocks, mut tags) =
        (listing::definitions(&printed), vec![], BTreeMap::new());
    for function in functions {
        let text = if function.is_declaration() { None } else { texts.next() };
        let body = text.map(|text| {
            if layout.split('-').any(|part| part == "E") {
                return Err(Unmodelled("a big-endian target".into()));
            }
            let builder = Builder {
                constants: &mut constants,
                library: &library,
                tags: &mut tags,
                function,
                body: Default::default(),
                values: BTreeMap::new(),
                blocks: BTreeMap::new(),
                inboxes: BTreeMap::new(),
            };
            builder.build(text, &mut blocks)
        });
        let is_internal = is_internal(function);
        let is_shared = matches!(
            function.linkage(),
            LLVMLinkOnceAnyLinkage | LLVMLinkOnceODRLinkage | LLVMAvailableExternallyLinkage
        );
        let lowered = Function {
            text: text.unwrap_or_default().to_owned(),
            is_helper: is_internal && !function.users().is_empty(),
            is_discardable: is_internal || is_shared,
            body,
        };
        define(function, Meaning::Function(Arc::new(lowered)));
    }
    Program { symbols, objects, layout, blocks }
}

/// Other modules can still reach a variable that this one has stopped declaring.
fn left_behind(symbol: &Symbol) -> Symbol {
    match &symbol.meaning {
        Meaning::Variable(variable) if !variable.is_internal => symbol.clone(),
        _ => Symbol { name: symbol.name.clone(), meaning: Meaning::Gone },
    }
}

fn is_internal(global: Value<'_>) -> bool {
    matches!(global.linkage(), LLVMInternalLinkage | LLVMPrivateLinkage)
}

fn variable<'m>(global: Value<'m>, constants: &mut Constants<'m>) -> Variable {
    let ty = global.value_type();
    let size = constants.size(ty).ok();
    let natural_align = size.map_or(1, |_| constants.layout.align(ty));
    let may_be_replaced = global.is_externally_initialized()
        || matches!(global.linkage(), LLVMWeakAnyLinkage | LLVMLinkOnceAnyLinkage);
    let initializer = global.initializer().filter(|_| !may_be_replaced).map(|constant| {
        let mut bytes = Vec::new();
        constants.write(constant, 0, &mut bytes).map(|()| bytes)
    });
    Variable {
        size: size.filter(|&size| size > 0 || !global.is_declaration()).unwrap_or(UNKNOWN_SIZE),
        align: if global.align() == 0 { natural_align } else { global.align() },
        is_constant: global.is_constant_variable(),
        is_internal: is_internal(global),
        initializer,
    }
}
