//! Instructions that reach memory, and their metadata.

use llvm_sys::LLVMOpcode::*;
use llvm_sys::{LLVMGEPFlagInBounds, LLVMGEPFlagNUSW, LLVMGEPFlagNUW};

use super::attributes::Attributes;
use super::builder::Builder;
use super::constants::Lowered;
use super::llvm::Value;
use crate::code::{Access, Conduct, Facts, Operand, Unmodelled, Usage};
use crate::op::{Argument, Call, Callee, Index, Op, Place, TypeTag};
use crate::rules::Flags;
use crate::value::{Scalar, Shape};

/// Metadata that lets a rewrite assume something that we do not check.
const UNCHECKED: [(&str, &str); 7] = [
    ("alias.scope", "`!alias.scope` metadata"),
    ("callees", "`!callees` metadata"),
    ("fpmath", "`!fpmath` metadata"),
    ("invariant.group", "`!invariant.group` metadata"),
    ("invariant.load", "`!invariant.load` metadata"),
    ("noalias", "`!noalias` metadata"),
    ("nofpclass", "`!nofpclass` metadata"),
];

impl<'m> Builder<'_, 'm> {
    pub(super) fn memory(&mut self, instruction: Value<'m>, to: &Operand) -> Lowered<()> {
        let of = self.operands(&instruction.operands())?;
        match instruction.opcode() {
            LLVMAlloca => {
                let size = self.constants.size(instruction.allocated_type())?;
                let starts_it = |user: &Value<'_>| {
                    user.opcode() == LLVMCall
                        && user.callee().name().starts_with("llvm.lifetime.start")
                };
                let (is_alive, align) =
                    (!instruction.users().iter().any(starts_it), instruction.align());
                self.emit(Op::Alloca { to: to.slot, count: of[0].slot, size, align, is_alive });
            }
            LLVMLoad => {
                for (to, place) in (to.slot..).zip(self.places(instruction, &of[0], to)?) {
                    self.emit(Op::Load { to, place });
                }
                if to.is_wide() {
                    // Spreads poison from one lane to them all.
                    self.resize(to, to.clone());
                }
                self.apply_metadata(instruction, to)?;
            }
            LLVMStore => {
                let places = self.places(instruction, &of[1], &of[0])?;
                let size = self.constants.layout.stored_size(instruction.operand(0).ty());
                let has_padding = places.iter().map(|it| it.lane.bytes()).sum::<u64>() < size;
                if of[0].ty.shape == Shape::Aggregate && has_padding {
                    let (byte, length) = (self.literal(Scalar::undef(8)), self.number(size));
                    self.emit(Op::Fill { target: of[1].slot, byte, length });
                }
                for (from, place) in (of[0].slot..).zip(places) {
                    self.emit(Op::Store { from, place });
                }
            }
            _ => return self.offset(instruction, to, &of[0]),
        }
        if instruction.opcode() != LLVMAlloca && instruction.is_volatile() {
            let name =
                if instruction.opcode() == LLVMLoad { "volatile load" } else { "volatile store" };
            self.volatile(name, &of);
        }
        Ok(())
    }

    fn offset(&mut self, instruction: Value<'m>, to: &Operand, base: &Operand) -> Lowered<()> {
        let (given, mut flags) = (instruction.offset_flags(), Flags::empty());
        flags.set(Flags::INBOUNDS, given & LLVMGEPFlagInBounds != 0);
        flags.set(Flags::NSW, given & LLVMGEPFlagNUSW != 0);
        flags.set(Flags::NUW, given & LLVMGEPFlagNUW != 0);
        let strides = self.constants.strides(instruction)?;
        for lane in 0..to.count() {
            let mut indices = Vec::new();
            for &(index, scale) in &strides {
                indices.push(match index.map(|index| self.operand(index)).transpose()? {
                    Some(it) if it.is_wide() => {
                        return Err(Unmodelled("an index of over 128 bits".into()));
                    }
                    Some(it) => Index { slot: it.lane(lane), width: it.width(), scale },
                    None => Index { slot: self.number(scale), width: 64, scale: 1 },
                });
            }
            let (to, base) = (to.slot + lane, base.lane(lane));
            self.emit(Op::Offset { to, base, flags, indices: indices.into() });
        }
        Ok(())
    }

    fn places(
        &mut self,
        access: Value<'m>,
        pointer: &Operand,
        value: &Operand,
    ) -> Lowered<Vec<Place>> {
        if access.is_atomic() {
            return Err(Unmodelled("an atomic access".into()));
        }
        let Some(offsets) = &value.ty.offsets else {
            return Err(Unmodelled("a vector in memory whose elements are not whole bytes".into()));
        };
        self.doubt_metadata(access);
        let (pointer, align, tag) = (pointer.slot, access.align(), self.type_tag(access));
        let place = |(&offset, &lane)| Place { pointer, offset, align, lane, tag };
        Ok(offsets.iter().zip(&value.ty.lanes).map(place).collect())
    }

    /// `None` for `char`, which is just below the root and may alias anything.
    fn type_tag(&mut self, access: Value<'m>) -> Option<TypeTag> {
        let tag = access.metadata("tbaa")?;
        let [base, scalar, ..] = tag.node_operands()[..] else { return None };
        if scalar.node_operands().first()?.text().contains("omnipotent char") {
            return None;
        }
        let mut number = |node| {
            let next = self.tags.len() as u32;
            *self.tags.entry(node).or_insert(next)
        };
        Some(TypeTag {
            scalar: number(scalar),
            field: Some(number(tag)).filter(|_| base != scalar),
        })
    }

    pub(super) fn doubt_metadata(&mut self, instruction: Value<'m>) {
        for (name, what) in UNCHECKED {
            if instruction.metadata(name).is_some() {
                self.emit(Op::Doubt(what));
            }
        }
    }

    /// Holds the result of a load or a call to its metadata.
    pub(super) fn apply_metadata(
        &mut self,
        instruction: Value<'m>,
        result: &Operand,
    ) -> Lowered<()> {
        let mut numbers = |name| -> Lowered<Vec<u128>> {
            let operands = instruction.metadata(name).map(Value::node_operands).unwrap_or_default();
            operands.into_iter().map(|it| Ok(self.constants.lanes(it)?[0].bits)).collect()
        };
        let intervals: Vec<_> = numbers("range")?.chunks(2).map(|it| (it[0], it[1])).collect();
        if !intervals.is_empty() && result.is_wide() {
            return Err(Unmodelled("a `!range` of over 128 bits".into()));
        }
        let mut number = |name| Ok(numbers(name)?.first().map_or(0, |&it| it as u64));
        let facts = Facts {
            is_noundef: instruction.metadata("noundef").is_some(),
            is_nonnull: instruction.metadata("nonnull").is_some(),
            align: number("align")?,
            dereferenceable: number("dereferenceable")?,
            dereferenceable_or_null: number("dereferenceable_or_null")?,
            ranges: if intervals.is_empty() { vec![] } else { vec![intervals] },
            barred_classes: 0,
        };
        self.vouch(result.slot, result, facts);
        Ok(())
    }

    /// A volatile access is an effect: like a call that touches no memory of ours.
    pub(super) fn volatile(&mut self, name: &str, operands: &[Operand]) {
        let (none, usage) = (Access::empty(), Usage { is_not_kept: true, ..Usage::default() });
        let conduct = Conduct {
            argument_memory: none,
            other_memory: none,
            will_return: true,
            ..Conduct::default()
        };
        let lanes = operands.iter().flat_map(|it| (it.slot..).zip(&it.ty.lanes));
        let arguments = lanes.map(|(slot, &lane)| Argument { slot, lane, usage }).collect();
        let callee = Callee::Outside(name.into());
        self.emit(Op::Call(Box::new(Call { callee, arguments, to: 0, result: vec![], conduct })));
    }

    /// The copy that a `byval` argument stands for.
    pub(super) fn copy_by_value(
        &mut self,
        pointer: &Operand,
        how: &Attributes<'m>,
    ) -> Lowered<Operand> {
        let Some(ty) = how.by_value() else { return Ok(pointer.clone()) };
        let size = self.constants.size(ty)?;
        let align = how.facts()?.align.max(self.constants.layout.align(ty));
        let (copy, count, length) =
            (self.fresh(pointer.ty.clone()), self.number(1), self.number(size));
        self.emit(Op::Alloca { to: copy.slot, count, size, align, is_alive: true });
        self.emit(Op::Move { target: copy.slot, source: pointer.slot, length, may_overlap: false });
        Ok(copy)
    }
}
