//! Instructions that only compute.

use llvm_sys::LLVMIntPredicate::*;
use llvm_sys::LLVMOpcode::*;

use super::builder::{Builder, fast_math};
use super::constants::Lowered;
use super::llvm::Value;
use crate::code::{Operand, Unmodelled};
use crate::listing;
use crate::op::Op;
use crate::rules::float::FloatOp;
use crate::rules::int::Sign::{Signed, Unsigned};
use crate::rules::int::{Arithmetic, IntOp};
use crate::rules::{Flags, Operation, Operator, Predicate};
use crate::value::{LANE_BITS, Lane, Scalar};

pub(super) fn unknown_instruction(line: &str) -> Unmodelled {
    Unmodelled(format!("the instruction `{}`", listing::opcode(line)))
}

impl<'m> Builder<'_, 'm> {
    pub(super) fn pure(&mut self, instruction: Value<'m>, to: &Operand, line: &str) -> Lowered<()> {
        if instruction.opcode() == LLVMIndirectBr {
            return Err(unknown_instruction(line));
        }
        let (of, opcode) = (self.operands(&instruction.operands())?, instruction.opcode());
        if let Some(operator) = operator(instruction) {
            if matches!(operator, Operator::Float(_)) && (to.is_wide() || of[0].is_wide()) {
                return Err(Unmodelled("a conversion between floats and over 128 bits".into()));
            }
            if let Operator::Int(IntOp::Compare(predicate, _)) = operator
                && of[0].ty.lanes[0] == Lane::Pointer
            {
                for lane in 0..to.count() {
                    let pointers = [of[0].lane(lane), of[1].lane(lane)];
                    self.emit(Op::Relate { pointers, is_equality: predicate.is_equality() });
                }
            }
            self.compute(to, operator, flags(instruction), &of);
            return Ok(());
        }
        let lanes = (0..).zip(&to.ty.lanes).map(|(index, lane)| (index, to.slot + index, lane));
        match opcode {
            LLVMSelect => {
                for (index, to, _) in lanes {
                    let arms = [of[1].slot + index, of[2].slot + index];
                    self.emit(Op::Select { to, condition: of[0].lane(index), arms });
                }
                self.apply_fast_math(instruction, to);
            }
            LLVMFreeze => {
                for (index, to, lane) in lanes {
                    self.emit(Op::Freeze { to, from: of[0].slot + index, width: lane.width() });
                }
            }
            LLVMBitCast => {
                let types = Box::new([of[0].ty.clone(), to.ty.clone()]);
                self.emit(Op::Repack { to: to.slot, from: of[0].slot, types });
            }
            LLVMPtrToInt | LLVMPtrToAddr => {
                let address = self.fresh(of[0].ty.clone());
                for lane in 0..address.count() {
                    self.emit(Op::Address { to: address.slot + lane, pointer: of[0].slot + lane });
                }
                self.resize(to, address);
            }
            LLVMIntToPtr => {
                self.resize(to, of[0].clone());
                for (_, to, _) in lanes {
                    self.emit(Op::Pointer { to, address: to });
                }
            }
            LLVMExtractValue => {
                let start = self.first_lane(instruction)?;
                self.copy(to.slot, of[0].slot + start, to.count());
            }
            LLVMInsertValue => {
                let start = self.first_lane(instruction)?;
                self.copy(to.slot, of[0].slot, to.count());
                self.copy(to.slot + start, of[1].slot, of[1].count());
            }
            LLVMShuffleVector => {
                for (to, index) in (to.slot..).zip(instruction.shuffle_mask()) {
                    let from = match u32::try_from(index) {
                        Ok(index) => {
                            of[(index / of[0].count()) as usize].slot + index % of[0].count()
                        }
                        Err(_) => self.literal(Scalar::poison()),
                    };
                    self.emit(Op::Copy { to, from });
                }
            }
            LLVMExtractElement if !of[1].is_wide() => self.extract(to, &of[0], &of[1]),
            LLVMInsertElement if !of[2].is_wide() => self.insert(to, &of[0], &of[1], &of[2]),
            _ => return Err(unknown_instruction(line)),
        }
        Ok(())
    }

    /// What fast-math flags do to the result of a `phi`, a `select` or a call.
    pub(super) fn apply_fast_math(&mut self, instruction: Value<'m>, result: &Operand) {
        let flags = fast_math(instruction) - Flags::REWRITABLE;
        if !flags.is_empty() {
            let keep = Operator::Float(FloatOp::Keep);
            self.compute(result, keep, flags, std::slice::from_ref(result));
        }
    }

    /// The first lane of the member that an `extractvalue` or an `insertvalue` names.
    fn first_lane(&mut self, instruction: Value<'m>) -> Lowered<u32> {
        let (mut ty, mut start) = (instruction.operand(0).ty(), 0);
        for index in instruction.indices() {
            for earlier in 0..index {
                start += self.constants.ty(ty.member(earlier.into()))?.lanes.len() as u32;
            }
            ty = ty.member(index.into());
        }
        Ok(start)
    }

    fn extract(&mut self, to: &Operand, vector: &Operand, index: &Operand) {
        let from = self.literal(Scalar::poison());
        self.emit(Op::Copy { to: to.slot, from });
        for lane in 0..vector.count() {
            let condition = self.compare_index(index, Predicate::EQUAL, lane);
            self.emit(Op::Select { to: to.slot, condition, arms: [vector.slot + lane, to.slot] });
        }
    }

    fn insert(&mut self, to: &Operand, vector: &Operand, element: &Operand, index: &Operand) {
        let is_inside = self.compare_index(index, Predicate::LESS, vector.count());
        let poison = self.literal(Scalar::poison());
        for lane in 0..vector.count() {
            let (to, condition) =
                (to.slot + lane, self.compare_index(index, Predicate::EQUAL, lane));
            self.emit(Op::Select { to, condition, arms: [element.slot, vector.slot + lane] });
            self.emit(Op::Select { to, condition: is_inside, arms: [to, poison] });
        }
    }

    fn compare_index(&mut self, index: &Operand, outcomes: u8, lane: u32) -> u32 {
        let operator = Operator::Int(IntOp::Compare(Predicate(outcomes), Unsigned));
        // At full width, since the number of a lane need not fit the index's type.
        let how = Operation { operator, flags: Flags::empty(), from: LANE_BITS, to: 1 };
        let (to, lane) = (self.number(0), self.number(lane.into()));
        self.emit(Op::Compute { to, how, operands: [index.slot, lane, 0] });
        to
    }
}

fn operator(instruction: Value<'_>) -> Option<Operator> {
    use Operator::{Float, Int};
    Some(match instruction.opcode() {
        LLVMAdd => Int(IntOp::Wrapping(Arithmetic::Add)),
        LLVMSub => Int(IntOp::Wrapping(Arithmetic::Sub)),
        LLVMMul => Int(IntOp::Wrapping(Arithmetic::Mul)),
        LLVMShl => Int(IntOp::Wrapping(Arithmetic::Shl)),
        LLVMUDiv => Int(IntOp::Div(Unsigned)),
        LLVMSDiv => Int(IntOp::Div(Signed)),
        LLVMURem => Int(IntOp::Rem(Unsigned)),
        LLVMSRem => Int(IntOp::Rem(Signed)),
        LLVMLShr => Int(IntOp::Shr(Unsigned)),
        LLVMAShr => Int(IntOp::Shr(Signed)),
        LLVMAnd => Int(IntOp::And),
        LLVMOr => Int(IntOp::Or),
        LLVMXor => Int(IntOp::Xor),
        LLVMTrunc => Int(IntOp::Trunc),
        LLVMZExt => Int(IntOp::Extend(Unsigned)),
        LLVMSExt => Int(IntOp::Extend(Signed)),
        LLVMICmp => Int(comparison(instruction)),
        LLVMFAdd => Float(FloatOp::Add),
        LLVMFSub => Float(FloatOp::Sub),
        LLVMFMul => Float(FloatOp::Mul),
        LLVMFDiv => Float(FloatOp::Div),
        LLVMFRem => Float(FloatOp::Rem),
        LLVMFNeg => Float(FloatOp::Neg),
        LLVMFPExt | LLVMFPTrunc => Float(FloatOp::Convert),
        LLVMFPToUI => Float(FloatOp::ToInt(Unsigned)),
        LLVMFPToSI => Float(FloatOp::ToInt(Signed)),
        LLVMUIToFP => Float(FloatOp::FromInt(Unsigned)),
        LLVMSIToFP => Float(FloatOp::FromInt(Signed)),
        LLVMFCmp => Float(FloatOp::Compare(Predicate(instruction.float_predicate() as u8))),
        _ => return None,
    })
}

fn comparison(instruction: Value<'_>) -> IntOp {
    let (equal, greater, less) = (Predicate::EQUAL, Predicate::GREATER, Predicate::LESS);
    let (outcomes, sign) = match instruction.int_predicate() {
        LLVMIntEQ => (equal, Unsigned),
        LLVMIntNE => (less | greater, Unsigned),
        LLVMIntUGT => (greater, Unsigned),
        LLVMIntUGE => (greater | equal, Unsigned),
        LLVMIntULT => (less, Unsigned),
        LLVMIntULE => (less | equal, Unsigned),
        LLVMIntSGT => (greater, Signed),
        LLVMIntSGE => (greater | equal, Signed),
        LLVMIntSLT => (less, Signed),
        LLVMIntSLE => (less | equal, Signed),
    };
    IntOp::Compare(Predicate(outcomes), sign)
}

fn flags(instruction: Value<'_>) -> Flags {
    let mut flags = fast_math(instruction);
    match instruction.opcode() {
        LLVMAdd | LLVMSub | LLVMMul | LLVMShl | LLVMTrunc => {
            flags.set(Flags::NUW, instruction.has_nuw());
            flags.set(Flags::NSW, instruction.has_nsw());
        }
        LLVMUDiv | LLVMSDiv | LLVMLShr | LLVMAShr => {
            flags.set(Flags::EXACT, instruction.is_exact());
        }
        LLVMOr => flags.set(Flags::DISJOINT, instruction.is_disjoint()),
        LLVMZExt | LLVMUIToFP => flags.set(Flags::NNEG, instruction.has_nneg()),
        LLVMICmp => flags.set(Flags::SAMESIGN, instruction.has_samesign()),
        _ => {}
    }
    flags
}
