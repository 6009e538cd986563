//! Gives a function's values their slots, and collects its ops.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::constants::{Constants, Lowered};
use super::llvm::{Ty, Value};
use crate::code::{Body, Facts, Operand, Slot, Unmodelled};
use crate::op::Op;
use crate::rules::int::{IntOp, Sign};
use crate::rules::{Flags, Operation, Operator};
use crate::value::{Lane, Scalar, Shape, Type};

const MOST_OPS: usize = 1 << 20;

pub(super) struct Builder<'a, 'm> {
    pub constants: &'a mut Constants<'m>,
    pub library: &'a BTreeSet<String>,
    /// A number for each node of `!tbaa`.
    pub tags: &'a mut BTreeMap<Value<'m>, u32>,
    pub function: Value<'m>,
    pub body: Body,
    pub values: BTreeMap<Value<'m>, Operand>,
    pub blocks: BTreeMap<Value<'m>, u32>,
    /// Where the edges into each `phi` leave its value.
    pub inboxes: BTreeMap<Value<'m>, Slot>,
}

impl Operand {
    pub(super) fn count(&self) -> u32 {
        self.ty.lanes.len() as u32
    }

    /// The slot of lane `index`. A scalar stands for every lane of a vector.
    pub(super) fn lane(&self, index: u32) -> Slot {
        if self.ty.shape == Shape::Scalar { self.slot } else { self.slot + index }
    }

    /// The width of an integer, or of each element of a vector.
    pub(super) fn width(&self) -> u32 {
        match self.ty.shape {
            Shape::Wide(width) => width,
            _ => self.ty.lanes.first().map_or(0, |lane| lane.width()),
        }
    }

    pub(super) fn is_wide(&self) -> bool {
        matches!(self.ty.shape, Shape::Wide(_))
    }
}

impl<'m> Builder<'_, 'm> {
    pub(super) fn emit(&mut self, op: Op) {
        self.body.ops.push(op);
        self.body.sources.push(self.body.instructions.len() as u32 - 1);
    }

    pub(super) fn check_size(&self) -> Lowered<()> {
        match self.body.ops.len().max(self.body.frame.len()) > MOST_OPS {
            true => Err(Unmodelled(format!("a function of over {MOST_OPS} steps or values"))),
            false => Ok(()),
        }
    }

    pub(super) fn literal(&mut self, value: Scalar) -> Slot {
        self.body.frame.push(value);
        self.body.frame.len() as Slot - 1
    }

    pub(super) fn number(&mut self, number: u64) -> Slot {
        self.literal(Scalar::known(number.into()))
    }

    pub(super) fn fresh(&mut self, ty: Arc<Type>) -> Operand {
        let slot = self.body.frame.len();
        self.body.frame.resize(slot + ty.lanes.len(), Scalar::default());
        Operand { name: None, slot: slot as Slot, ty }
    }

    pub(super) fn fresh_of(&mut self, ty: Ty<'m>) -> Lowered<Operand> {
        let ty = self.constants.ty(ty)?;
        Ok(self.fresh(ty))
    }

    pub(super) fn operand(&mut self, value: Value<'m>) -> Lowered<Operand> {
        if let Some(known) = self.values.get(&value) {
            return Ok(known.clone());
        }
        if !value.is_constant() {
            return Err(Unmodelled("inline assembly, or metadata as a value".into()));
        }
        let (operand, lanes) = (self.fresh_of(value.ty())?, self.constants.lanes(value)?);
        self.body.frame[operand.slot as usize..].copy_from_slice(&lanes);
        for (&lane, scalar) in operand.ty.lanes.iter().zip(lanes) {
            match lane {
                Lane::Pointer => self.body.mentions.push(scalar.object()),
                _ => self.body.constants.push((lane, scalar.bits)),
            }
        }
        self.values.insert(value, operand.clone());
        Ok(operand)
    }

    pub(super) fn operands(&mut self, values: &[Value<'m>]) -> Lowered<Vec<Operand>> {
        values.iter().map(|&value| self.operand(value)).collect()
    }

    pub(super) fn copy(&mut self, to: Slot, from: Slot, count: u32) {
        for lane in 0..count {
            self.emit(Op::Copy { to: to + lane, from: from + lane });
        }
    }

    /// Applies `operator` to each lane of the operands.
    pub(super) fn compute(
        &mut self,
        to: &Operand,
        operator: Operator,
        flags: Flags,
        of: &[Operand],
    ) {
        let how = Operation { operator, flags, from: of[0].width(), to: to.width() };
        if to.is_wide() || of[0].is_wide() {
            let operands = [0, 1, 2].map(|at| of.get(at).map(|it| it.slot));
            return self.emit(Op::ComputeWide { to: to.slot, how, operands });
        }
        for lane in 0..to.count() {
            let operands = [0, 1, 2].map(|at| of.get(at).map_or(0, |it| it.lane(lane)));
            self.emit(Op::Compute { to: to.slot + lane, how, operands });
        }
    }

    /// Cuts an integer to the width of `to`, or extends it with zeros.
    pub(super) fn resize(&mut self, to: &Operand, from: Operand) {
        let op =
            if to.width() < from.width() { IntOp::Trunc } else { IntOp::Extend(Sign::Unsigned) };
        self.compute(to, Operator::Int(op), Flags::empty(), &[from]);
    }

    /// `value` as `facts` leave it, which may be poison.
    pub(super) fn vouched(&mut self, value: Operand, facts: Facts) -> Operand {
        if facts == Facts::default() {
            return value;
        }
        let checked = self.fresh(value.ty.clone());
        self.vouch(checked.slot, &value, facts);
        checked
    }

    pub(super) fn vouch(&mut self, to: Slot, value: &Operand, facts: Facts) {
        if facts == Facts::default() {
            return;
        }
        let facts = Arc::new(facts);
        for (index, &lane) in (0..).zip(&value.ty.lanes) {
            let bounds = facts.ranges.iter().flatten().flat_map(|&(low, high)| [low, high]);
            self.body.constants.extend(bounds.map(|bound| (lane, bound)));
            let (to, from, facts) = (to + index, value.slot + index, facts.clone());
            self.emit(Op::Vouch { to, from, lane, facts });
        }
    }
}

/// The fast-math flags of an instruction, if it can have any.
pub(super) fn fast_math(instruction: Value<'_>) -> Flags {
    use llvm_sys::{LLVMFastMathNoInfs, LLVMFastMathNoNaNs, LLVMFastMathNoSignedZeros};
    let (given, mut flags) = (instruction.fast_math(), Flags::empty());
    let of_values = LLVMFastMathNoNaNs | LLVMFastMathNoInfs | LLVMFastMathNoSignedZeros;
    flags.set(Flags::NNAN, given & LLVMFastMathNoNaNs != 0);
    flags.set(Flags::NINF, given & LLVMFastMathNoInfs != 0);
    flags.set(Flags::NSZ, given & LLVMFastMathNoSignedZeros != 0);
    flags.set(Flags::REWRITABLE, given & !of_values != 0);
    flags
}
