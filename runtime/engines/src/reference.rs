//! Which function mentions which.

use std::collections::{BTreeMap, BTreeSet};

use inkwell::module::Module;
use inkwell::values::{AsValueRef, InstructionOpcode, InstructionValue};
use serde::{Deserialize, Serialize};

/// A function's mention of another, as the IR has it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Reference {
    pub module: String,
    pub from: String,
    pub to: String,
    pub is_call: bool,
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
