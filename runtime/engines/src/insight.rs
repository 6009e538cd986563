//! A closer look at a run of one of the ORC engines: what to ask for, and what was seen.

use std::collections::{BTreeMap, BTreeSet};

use inkwell::module::Module;
use inkwell::values::{AsValueRef, InstructionOpcode, InstructionValue};
use serde::{Deserialize, Serialize};

use crate::event::{is_llvms_own, name_as_written};

/// How the JIT runs, and what it reports beyond its events.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Setup {
    /// Whether the code runs in another process.
    pub remote: bool,
    /// How many threads compile. With none, whoever needs a function compiles it.
    pub threads: u8,
    pub views: BTreeSet<View>,
    /// Whether each module after the first gets a dylib that links against main. The calls are then
    /// looked up in those, one in each, and the rest in the last.
    pub own_dylibs: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum View {
    Ir,
    Asm,
    Stubs,
    Links,
    /// Which function mentions which.
    References,
}

impl Setup {
    pub(crate) fn inspects_memory(&self) -> bool {
        [View::Asm, View::Stubs, View::Links].iter().any(|view| self.views.contains(view))
    }
}

/// What the JIT's process reports as it goes. Units are numbered from 0 as they are compiled.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Detail {
    Processes {
        jit: u32,
        executor: u32,
    },
    References(Vec<Reference>),
    Compiling {
        thread: String,
        ir: Option<String>,
    },
    Placed {
        unit: usize,
        symbols: Vec<(String, u64)>,
    },
    /// Each link is a symbol, its address, and the library that has that address.
    Linked {
        unit: usize,
        asm: String,
        links: Vec<(String, u64, Option<String>)>,
    },
    Stub {
        function: String,
        address: u64,
        before: Option<u64>,
        target: u64,
    },
}

/// What a [`Setup`] asked for.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Insight {
    /// The JIT's and the executor's, if they differ.
    pub pids: Option<(u32, u32)>,
    /// Whether the JIT was still there to report once the executor had ended.
    pub outlived_executor: bool,
    /// One for each compile event.
    pub units: Vec<UnitView>,
    /// Each with the number of events that came before it.
    pub stubs: Vec<(usize, Stub)>,
    pub references: Vec<Reference>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct UnitView {
    /// From 1, in the order in which the threads first compile.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thread: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ir: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub asm: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub links: Option<Vec<Link>>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Link {
    pub symbol: String,
    pub target: Place,
}

/// A stub as it was made, or with `before` as its first call left it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Stub {
    pub function: String,
    pub address: Address,
    pub before: Option<Place>,
    pub target: Place,
}

/// An address, and what lies there.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Place {
    pub address: Address,
    #[serde(flatten)]
    pub holder: Holder,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
#[non_exhaustive]
pub enum Holder {
    Definition {
        module: String,
        unit: usize,
    },
    Stub,
    Trampoline,
    Library {
        library: String,
    },
    /// What LLJIT itself defines, such as `__dso_handle`.
    Platform,
    /// A weak reference that nothing defines.
    Nothing,
}

/// In JSON it is a string, since not every reader's numbers have 64 bits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Address(u64);

/// A function's mention of another, as the IR has it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reference {
    pub module: String,
    pub from: String,
    pub to: String,
    pub is_call: bool,
}

impl std::fmt::Display for Address {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:#x}", self.0)
    }
}

impl Serialize for Address {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.holder {
            Holder::Definition { module, .. } => write!(f, "its definition in {module}"),
            Holder::Stub => write!(f, "its stub"),
            Holder::Trampoline => write!(f, "a trampoline into the JIT"),
            Holder::Library { library } => write!(f, "{library}"),
            Holder::Platform => write!(f, "the JIT's own definition"),
            Holder::Nothing => write!(f, "nothing"),
        }?;
        write!(f, " ({})", self.address)
    }
}

impl Insight {
    /// `details` each have the number of events before them, and `modules` is each unit's.
    pub(crate) fn gather(setup: &Setup, details: Vec<(usize, Detail)>, modules: &[&str]) -> Self {
        let mut holders = BTreeMap::from([(0, Holder::Nothing)]);
        for (_, detail) in &details {
            match detail {
                Detail::Stub { address, .. } => drop(holders.insert(*address, Holder::Stub)),
                Detail::Placed { unit, symbols } => {
                    let module = modules.get(*unit).copied().unwrap_or_default().to_owned();
                    let holder = Holder::Definition { module, unit: *unit };
                    holders.extend(symbols.iter().map(|(_, address)| (*address, holder.clone())));
                }
                _ => {}
            }
        }
        let place = |address, otherwise| Place {
            address: Address(address),
            holder: holders.get(&address).cloned().unwrap_or(otherwise),
        };
        let link = |(symbol, address, library): (String, u64, Option<String>)| Link {
            symbol: name_as_written(&symbol).into(),
            target: place(
                address,
                library.map_or(Holder::Platform, |it| Holder::Library { library: it }),
            ),
        };
        let shows = |view| setup.views.contains(&view);
        let (mut insight, mut threads) = (Self::default(), Vec::new());
        for (events, detail) in details {
            match detail {
                Detail::Processes { jit, executor } => insight.pids = Some((jit, executor)),
                Detail::References(references) => insight.references.extend(references),
                Detail::Compiling { thread, ir } => {
                    threads.extend((!threads.contains(&thread)).then(|| thread.clone()));
                    let thread = threads.iter().position(|it| *it == thread).map(|at| at + 1);
                    let thread = thread.filter(|_| setup.threads > 0);
                    insight.units.push(UnitView { thread, ir, ..UnitView::default() });
                }
                Detail::Linked { unit, asm, links } => {
                    let Some(unit) = insight.units.get_mut(unit) else { continue };
                    unit.asm = shows(View::Asm).then_some(asm);
                    unit.links = shows(View::Links).then(|| links.into_iter().map(link).collect());
                }
                Detail::Stub { function, address, before, target }
                    if shows(View::Stubs) && !is_llvms_own(&function) =>
                {
                    let before = before.map(|address| place(address, Holder::Trampoline));
                    let (address, target) = (Address(address), place(target, Holder::Trampoline));
                    insight.stubs.push((events, Stub { function, address, before, target }));
                }
                Detail::Stub { .. } | Detail::Placed { .. } => {}
            }
        }
        insight
    }
}

pub(crate) fn references(module: &Module<'_>) -> Vec<Reference> {
    let text = |name: &std::ffi::CStr| name.to_string_lossy().into_owned();
    let functions: BTreeMap<_, _> =
        module.get_functions().map(|it| (it.as_value_ref(), text(it.get_name()))).collect();
    let mentioned = |instruction: InstructionValue<'_>| {
        let calls = [InstructionOpcode::Call, InstructionOpcode::Invoke];
        let (is_call, count) =
            (calls.contains(&instruction.get_opcode()), instruction.get_num_operands());
        // SAFETY: the instruction has this operand. inkwell's own reader panics on some kinds.
        let operand =
            |at| unsafe { llvm_sys::core::LLVMGetOperand(instruction.as_value_ref(), at) };
        let named = |at| Some((functions.get(&operand(at))?.clone(), is_call && at + 1 == count));
        (0..count).filter_map(named).collect::<Vec<_>>()
    };
    let mut found = BTreeSet::new();
    for function in module.get_functions() {
        let instructions = function
            .get_basic_block_iter()
            .flat_map(inkwell::basic_block::BasicBlock::get_instructions);
        found.extend(instructions.flat_map(mentioned).map(|(to, is_call)| Reference {
            module: text(module.get_name()),
            from: text(function.get_name()),
            to,
            is_call,
        }));
    }
    found.into_iter().collect()
}
