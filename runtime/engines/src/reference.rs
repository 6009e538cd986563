//! Which function mentions which.

use std::collections::{BTreeMap, BTreeSet};

use inkwell::basic_block::BasicBlock;
use inkwell::module::Module;
use inkwell::values::{AsValueRef, InstructionOpcode};
use llvm_sys::core::LLVMGetOperand;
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
    let mut found = BTreeSet::new();
    for function in module.get_functions() {
        for instruction in function.get_basic_block_iter().flat_map(BasicBlock::get_instructions) {
            let calls = [InstructionOpcode::Call, InstructionOpcode::Invoke];
            let count = instruction.get_num_operands();
            for at in 0..count {
                // SAFETY: the instruction has this operand. inkwell's own reader panics on some kinds.
                let operand = unsafe { LLVMGetOperand(instruction.as_value_ref(), at) };
                let Some(to) = functions.get(&operand) else { continue };
                found.insert(Reference {
                    module: text(module.get_name()),
                    from: text(function.get_name()),
                    to: to.clone(),
                    is_call: calls.contains(&instruction.get_opcode()) && at + 1 == count,
                });
            }
        }
    }
    found.into_iter().collect()
}
