//! A function's parameters, blocks and control flow.

use inkwell::attributes::AttributeLoc;
use llvm_sys::LLVMOpcode::*;

use super::attributes::Attributes;
use super::builder::Builder;
use super::constants::Lowered;
use super::llvm::Value;
use super::pure::unknown_instruction;
use crate::code::{Access, Body, Instruction, Parameter, Unmodelled};
use crate::listing;
use crate::op::{Edge, Op};
use crate::value::Scalar;

impl<'m> Builder<'_, 'm> {
    /// `text` is the function as LLVM prints it. The opcodes of its blocks are added to `blocks`.
    pub(super) fn build(mut self, text: &str, blocks: &mut Vec<Vec<String>>) -> Lowered<Body> {
        let lines: Vec<&str> = listing::instructions(text).collect();
        let code: Vec<_> = self.function.blocks().into_iter().map(Value::instructions).collect();
        for (instruction, line) in code.iter().flatten().zip(&lines) {
            // These take several lines, so the ones after them would be misread.
            if matches!(instruction.opcode(), LLVMInvoke | LLVMCallBr | LLVMLandingPad) {
                return Err(unknown_instruction(line));
            }
        }
        self.body.frame.push(Scalar::default());
        self.body.first_block = blocks.len() as u32;
        self.blocks = self.function.blocks().into_iter().zip(0..).collect();
        self.enter(text.lines().next().unwrap_or_default().trim_end_matches(" {"))?;
        for (&instruction, line) in code.iter().flatten().zip(&lines) {
            let mut operand = self.fresh_of(instruction.ty())?;
            operand.name = listing::result(line).map(str::to_owned);
            if instruction.opcode() == LLVMPHI {
                let inbox = self.fresh(operand.ty.clone()).slot;
                self.inboxes.insert(instruction, inbox);
            }
            self.values.insert(instruction, operand);
            self.check_size()?;
        }
        let mut lines = lines.into_iter();
        for block in code {
            // The entry block goes on from the checks of the parameters, and nothing jumps to it.
            self.body.starts.push(self.body.ops.len() as u32);
            let mut opcodes = Vec::new();
            for (instruction, line) in block.into_iter().zip(&mut lines) {
                opcodes.push(listing::opcode(line).to_owned());
                self.describe(instruction, line);
                self.lower(instruction, line)?;
                self.check_size()?;
            }
            blocks.push(opcodes);
        }
        Ok(self.body)
    }

    fn enter(&mut self, header: &str) -> Lowered<()> {
        let (parameters, mut unnamed) = (self.function.parameters(), 0..);
        self.body.conduct = Attributes::of(self.function, AttributeLoc::Function)?.conduct();
        self.body.result = self.constants.ty(self.function.value_type().result())?;
        let mut operands = Vec::new();
        for parameter in &parameters {
            let mut operand = self.fresh_of(parameter.ty())?;
            operand.name = Some(match parameter.name() {
                name if name.is_empty() => format!("%{}", unnamed.next().unwrap_or(0)),
                name => format!("%{name}"),
            });
            operands.push(operand);
        }
        self.body
            .instructions
            .push(Instruction { text: header.into(), operands: operands.clone() });
        for (index, (parameter, operand)) in (0..).zip(parameters.into_iter().zip(operands)) {
            let attributes = Attributes::of(self.function, AttributeLoc::Param(index))?;
            let (facts, mut usage) = (attributes.facts()?, attributes.usage());
            let (is_noundef, is_writable) = (facts.is_noundef, attributes.has("writable"));
            let mut inside = operand.clone();
            if attributes.by_value().is_some() {
                inside.slot = self.copy_by_value(&operand, &attributes)?.slot;
                // The copy belongs to the caller.
                if !(usage.access & self.body.conduct.argument_memory).contains(Access::WRITE) {
                    self.emit(Op::Seal { pointer: inside.slot });
                }
                usage = Default::default();
            }
            self.vouch(inside.slot, &inside, facts);
            self.values.insert(parameter, inside);
            self.body.parameters.push(Parameter { operand, is_noundef, is_writable, usage });
        }
        Ok(())
    }

    /// Keeps what an explanation will need. Labels and metadata are not values, and are left out.
    fn describe(&mut self, instruction: Value<'m>, line: &str) {
        let values = match instruction.opcode() {
            LLVMCall => instruction.arguments(),
            _ => instruction.operands(),
        };
        let operands = values.into_iter().filter_map(|value| self.operand(value).ok()).collect();
        self.body.instructions.push(Instruction { text: line.into(), operands });
    }

    fn lower(&mut self, instruction: Value<'m>, line: &str) -> Lowered<()> {
        let to = self.operand(instruction)?;
        let op = match instruction.opcode() {
            LLVMRet => self.leave(instruction)?,
            LLVMUnreachable => Op::Undefined("it is reached"),
            LLVMBr => match self.edges(instruction)?.try_into() {
                Ok(edges) => {
                    Op::Branch { condition: self.operand(instruction.operand(0))?.slot, edges }
                }
                Err(mut edges) => Op::Jump(Vec::remove(&mut edges, 0)),
            },
            LLVMSwitch => self.switch(instruction)?,
            LLVMPHI => {
                self.copy(to.slot, self.inboxes[&instruction], to.count());
                self.apply_fast_math(instruction, &to);
                return Ok(());
            }
            LLVMCall => return self.call(instruction, &to),
            LLVMAlloca | LLVMLoad | LLVMStore | LLVMGetElementPtr => {
                return self.memory(instruction, &to);
            }
            _ => return self.pure(instruction, &to, line),
        };
        self.emit(op);
        Ok(())
    }

    fn leave(&mut self, instruction: Value<'m>) -> Lowered<Op> {
        if self.body.conduct.never_returns {
            return Ok(Op::Undefined("the function is `noreturn`"));
        }
        let Some(&value) = instruction.operands().first() else {
            return Ok(Op::Return { from: 0 });
        };
        let value = self.operand(value)?;
        let facts = Attributes::of(self.function, AttributeLoc::Return)?.facts()?;
        Ok(Op::Return { from: self.vouched(value, facts).slot })
    }

    fn switch(&mut self, instruction: Value<'m>) -> Lowered<Op> {
        let (value, mut edges) = (self.operand(instruction.operand(0))?, self.edges(instruction)?);
        if value.is_wide() {
            return Err(Unmodelled("a `switch` on over 128 bits".into()));
        }
        let mut cases = Vec::new();
        for successor in 1..edges.len() as u32 {
            let slot = self.operand(instruction.case_value(successor))?.slot;
            cases.push(self.body.frame[slot as usize].bits);
        }
        edges.rotate_left(1);
        Ok(Op::Switch { value: value.slot, cases: cases.into(), edges: edges.into() })
    }

    fn edges(&mut self, terminator: Value<'m>) -> Lowered<Vec<Edge>> {
        let mut edges = Vec::new();
        for successor in terminator.successors() {
            let mut copies = Vec::new();
            for phi in successor.phis() {
                let is_ours = |&at: &u32| phi.incoming_block(at) == terminator.block();
                let index = (0..).find(is_ours).expect("the verifier has seen to it");
                let (from, to) = (self.operand(phi.operand(index))?, self.inboxes[&phi]);
                copies.extend((0..from.count()).map(|lane| (to + lane, from.slot + lane)));
            }
            edges.push(Edge { block: self.blocks[&successor], copies: copies.into() });
        }
        Ok(edges)
    }
}
