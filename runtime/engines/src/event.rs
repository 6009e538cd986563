//! What an engine was seen to do.

use std::collections::BTreeMap;

use inkwell::module::Module;
use inkwell::values::{FunctionValue, GlobalValue};
use serde::{Deserialize, Serialize};

use crate::place::{Link, Stub};
use crate::{Call, Error};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    /// The engine is asked for a function's address.
    Lookup { function: String },
    #[serde(rename = "compile")]
    Compiled(Unit),
    /// The host calls a function.
    Call(Call),
    /// The call returned. A `void` function has no value.
    Result { value: Option<i64> },
    /// MCJIT could not link these symbols, and handed out the address all the same.
    Unresolved { symbols: Vec<String> },
    /// Static constructors start.
    Constructors,
    /// Static destructors and `atexit` handlers start.
    Destructors,
    /// The program wrote to stdout. Only an [isolated](crate::isolated) run can see that.
    Output { text: String },
    /// A stub was made or changed. The parent of a worker works that out from its details.
    #[serde(skip_deserializing)]
    Stub(Stub),
}

/// What went to the code generator in one piece: a module, or the lazy JIT's part of one.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unit {
    pub module: String,
    /// In the module's order, and under the names that the module gave them.
    pub functions: Vec<String>,
    /// Global variables, named likewise.
    pub data: Vec<String>,
    /// The names that the lazy JIT gave to local functions, such as `__orc_lcl.used.0` for `used`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub renamed: BTreeMap<String, String>,
    /// From 1, in the order in which the threads first compile.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thread: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ir: Option<String>,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub asm: Option<String>,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub links: Option<Vec<Link>>,
}

impl Unit {
    /// `None` for the modules that LLJIT writes for itself.
    pub(crate) fn of(module: &Module<'_>) -> Option<Self> {
        let identifier = module.get_name().to_string_lossy();
        if identifier == "__standard_lib" {
            return None;
        }
        let written = |name: &String| name_as_written(name).to_owned();
        let functions = definitions(module.get_functions().map(FunctionValue::as_global_value));
        let renamed = functions.iter().filter(|name| name_as_written(name) != *name);
        Some(Self {
            module: whole_module(&identifier).to_owned(),
            renamed: renamed.map(|name| (written(name), name.clone())).collect(),
            functions: functions.iter().map(written).collect(),
            data: definitions(module.get_globals()).iter().map(written).collect(),
            ..Self::default()
        })
    }
}

/// The names of the `globals` that get code or storage, leaving out LLVM's own.
pub(crate) fn definitions<'c>(globals: impl Iterator<Item = GlobalValue<'c>>) -> Vec<String> {
    let emitted = |global: &GlobalValue<'_>| {
        !global.is_declaration()
            && global.get_linkage() != inkwell::module::Linkage::AvailableExternally
    };
    globals
        .filter(emitted)
        .map(|global| global.get_name().to_string_lossy().into_owned())
        .filter(|name| !is_llvms_own(name))
        .collect()
}

pub(crate) fn is_llvms_own(name: &str) -> bool {
    ["llvm.", "__orc_init_func.", "__orc_deinit_func."].iter().any(|it| name.starts_with(it))
}

/// The lazy JIT calls a part of `m1.ll` `m1.ll.submodule.0x1f….ll`.
fn whole_module(identifier: &str) -> &str {
    identifier.rsplit_once(".submodule.0x").map_or(identifier, |(whole, _)| whole)
}

pub(crate) fn name_as_written(name: &str) -> &str {
    let promoted = name.strip_prefix("__orc_lcl.").and_then(|rest| rest.rsplit_once('.'));
    promoted.map_or(name, |(written, _serial)| written)
}

/// Everything that one engine did with one program.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Trace {
    pub events: Vec<Event>,
    /// Why the engine did not make every call.
    pub error: Option<Error>,
}

impl Trace {
    /// The functions that were compiled, in order. LLJIT's order of modules varies between runs.
    pub fn compiled(&self) -> Vec<&str> {
        compiled(&self.events)
    }

    pub fn results(&self) -> Vec<i64> {
        results(&self.events)
    }
}

pub(crate) fn units(events: &[Event]) -> impl Iterator<Item = &Unit> {
    events.iter().filter_map(|event| match event {
        Event::Compiled(unit) => Some(unit),
        _ => None,
    })
}

pub(crate) fn compiled(events: &[Event]) -> Vec<&str> {
    units(events).flat_map(|unit| &unit.functions).map(String::as_str).collect()
}

pub(crate) fn results(events: &[Event]) -> Vec<i64> {
    let value = |event: &Event| match event {
        Event::Result { value } => *value,
        _ => None,
    };
    events.iter().filter_map(value).collect()
}
