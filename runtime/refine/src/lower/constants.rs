//! Types as lanes, and constants as scalars.

use std::collections::BTreeMap;
use std::sync::Arc;

use llvm_sys::LLVMTypeKind::*;
use llvm_sys::LLVMValueKind::*;
use llvm_sys::{LLVMGEPFlagInBounds, LLVMOpcode};

use super::llvm::{Layout, Ty, Value};
use crate::code::Unmodelled;
use crate::value::{Byte, LANE_BITS, Lane, ObjectId, Scalar, Shape, Type, Wide, signed, split};

const MOST_LANES: usize = 1024;
const MOST_INITIALIZED_BYTES: u64 = 1 << 20;
/// Types may nest by name, which the parser's limit on brackets does not see.
const MOST_NESTING: u32 = 64;

pub(super) type Lowered<T> = Result<T, Unmodelled>;

/// What all of a module's functions share.
#[derive(Debug)]
pub(super) struct Constants<'m> {
    pub layout: Layout<'m>,
    pub objects: BTreeMap<Value<'m>, ObjectId>,
    types: BTreeMap<Ty<'m>, Arc<Type>>,
    sized: BTreeMap<Ty<'m>, bool>,
}

fn unknown_type(ty: Ty<'_>) -> Unmodelled {
    Unmodelled(format!("the type `{}`", support::text::clip(&ty.text())))
}

impl<'m> Constants<'m> {
    pub(super) fn new(layout: Layout<'m>, objects: BTreeMap<Value<'m>, ObjectId>) -> Self {
        Self { layout, objects, types: BTreeMap::new(), sized: BTreeMap::new() }
    }

    /// How far apart values of `ty` lie in an array.
    pub(super) fn size(&mut self, ty: Ty<'m>) -> Lowered<u64> {
        if self.has_fixed_size(ty, 0) { Ok(self.layout.size(ty)) } else { Err(unknown_type(ty)) }
    }

    fn has_fixed_size(&mut self, ty: Ty<'m>, depth: u32) -> bool {
        if let Some(&known) = self.sized.get(&ty) {
            return known;
        }
        let kinds_of_member = match ty.kind() {
            LLVMScalableVectorTypeKind | LLVMTargetExtTypeKind => return false,
            _ if depth > MOST_NESTING => return false,
            LLVMStructTypeKind => ty.member_count(),
            LLVMArrayTypeKind => 1,
            _ => 0,
        };
        let is_fixed = (0..kinds_of_member).all(|at| self.has_fixed_size(ty.member(at), depth + 1))
            && ty.is_sized();
        self.sized.insert(ty, is_fixed);
        is_fixed
    }

    pub(super) fn ty(&mut self, ty: Ty<'m>) -> Lowered<Arc<Type>> {
        if let Some(known) = self.types.get(&ty) {
            return Ok(known.clone());
        }
        let scalar =
            |lane| Type { shape: Shape::Scalar, lanes: vec![lane], offsets: Some(vec![0]) };
        let lowered = Arc::new(match ty.kind() {
            LLVMIntegerTypeKind if ty.width() <= LANE_BITS => scalar(Lane::Int(ty.width())),
            LLVMIntegerTypeKind if ty.width() <= Wide::BITS => {
                let starts = (0..ty.width()).step_by(LANE_BITS as usize);
                let lane = |start| (Lane::Int(LANE_BITS.min(ty.width() - start)), start as u64 / 8);
                let (lanes, offsets) = starts.map(lane).unzip();
                Type { shape: Shape::Wide(ty.width()), lanes, offsets: Some(offsets) }
            }
            LLVMFloatTypeKind => scalar(Lane::Float(32)),
            LLVMDoubleTypeKind => scalar(Lane::Float(64)),
            LLVMPointerTypeKind if ty.address_space() == 0 && self.layout.size(ty) == 8 => {
                scalar(Lane::Pointer)
            }
            LLVMVoidTypeKind => Type::default(),
            LLVMStructTypeKind | LLVMArrayTypeKind | LLVMVectorTypeKind => self.compound(ty)?,
            _ => return Err(unknown_type(ty)),
        });
        self.types.insert(ty, lowered.clone());
        Ok(lowered)
    }

    fn compound(&mut self, ty: Ty<'m>) -> Lowered<Type> {
        self.size(ty)?;
        let is_vector = ty.kind() == LLVMVectorTypeKind;
        let (mut lanes, mut offsets, mut is_packed) = (Vec::<Lane>::new(), Vec::new(), false);
        for index in 0..ty.member_count() {
            let (member, start) = (self.ty(ty.member(index))?, self.layout.offset(ty, index));
            lanes.extend(&member.lanes);
            let is_too_long = lanes.len().max(index as usize) > MOST_LANES;
            if is_too_long || (is_vector && member.shape != Shape::Scalar) {
                return Err(unknown_type(ty));
            }
            is_packed |= member.offsets.is_none() || (is_vector && lanes[0].width() % 8 != 0);
            offsets.extend(member.offsets.iter().flatten().map(|offset| start + offset));
        }
        let shape = if is_vector { Shape::Vector } else { Shape::Aggregate };
        Ok(Type { shape, lanes, offsets: Some(offsets).filter(|_| !is_packed) })
    }

    pub(super) fn lanes(&mut self, constant: Value<'m>) -> Lowered<Vec<Scalar>> {
        let ty = self.ty(constant.ty())?;
        let each = |make: fn(Lane) -> Scalar| ty.lanes.iter().copied().map(make).collect();
        let unknown =
            || Unmodelled(format!("the constant `{}`", support::text::clip(&constant.text())));
        Ok(match constant.kind() {
            LLVMPoisonValueKind => each(|_| Scalar::poison()),
            LLVMUndefValueValueKind => each(|lane| Scalar::undef(lane.width())),
            LLVMFunctionValueKind | LLVMGlobalVariableValueKind => {
                vec![Scalar::pointer(self.objects[&constant], 0)]
            }
            LLVMConstantExprValueKind => vec![self.expression(constant)?.ok_or_else(unknown)?],
            _ if constant.is_null() => each(|_| Scalar::default()),
            _ if matches!(ty.shape, Shape::Vector | Shape::Aggregate) => {
                let mut lanes = Vec::new();
                for index in 0..constant.ty().member_count() as u32 {
                    lanes.extend(self.lanes(constant.element(index).ok_or_else(unknown)?)?);
                }
                lanes
            }
            LLVMConstantFPValueKind => self.lanes(constant.as_integer(ty.lanes[0].width()))?,
            LLVMConstantIntValueKind => integer(constant).ok_or_else(unknown)?,
            _ => return Err(unknown()),
        })
    }

    /// The only expression that we know is an address in a variable.
    fn expression(&mut self, constant: Value<'m>) -> Lowered<Option<Scalar>> {
        let operands = constant.operands();
        if constant.constant_opcode() != LLVMOpcode::LLVMGetElementPtr
            || constant.ty().kind() != LLVMPointerTypeKind
            || operands[0].kind() != LLVMGlobalVariableValueKind
        {
            return Ok(None);
        }
        let mut offset = 0u64;
        for (index, scale) in self.strides(constant)? {
            let count = match index {
                Some(index) if index.kind() != LLVMConstantIntValueKind => return Ok(None),
                Some(index) => signed(self.lanes(index)?[0].bits, index.ty().width().min(64)),
                None => 1,
            };
            offset = offset.wrapping_add((count as u64).wrapping_mul(scale));
        }
        let is_outside = !operands[0].is_declaration()
            && constant.offset_flags() & LLVMGEPFlagInBounds != 0
            && offset > self.size(operands[0].value_type())?;
        let address = Scalar::pointer(self.objects[&operands[0]], offset);
        Ok(Some(if is_outside { Scalar::poison() } else { address }))
    }

    /// Each index of a `getelementptr`, and the bytes that it counts in. A field is just its bytes.
    pub(super) fn strides(&mut self, gep: Value<'m>) -> Lowered<Vec<(Option<Value<'m>>, u64)>> {
        let (mut ty, mut strides) = (gep.indexed_type(), Vec::new());
        self.size(ty)?;
        for (position, index) in gep.operands().into_iter().skip(1).enumerate() {
            if position > 0 && ty.is_structure() {
                let field = self.lanes(index)?[0].bits as u64;
                strides.push((None, self.layout.offset(ty, field)));
                ty = ty.member(field);
                continue;
            }
            if position == 0 {
                strides.push((Some(index), self.size(ty)?));
            } else {
                strides.push((Some(index), self.layout.offset(ty, 1)));
                ty = ty.member(0);
            }
        }
        Ok(strides)
    }

    /// Writes `constant` into `bytes`, which are taken to go on as zeros.
    pub(super) fn write(
        &mut self,
        constant: Value<'m>,
        at: u64,
        bytes: &mut Vec<Byte>,
    ) -> Lowered<()> {
        let ty = constant.ty();
        if constant.is_null() {
            return Ok(());
        }
        if at.saturating_add(self.size(ty)?) > MOST_INITIALIZED_BYTES {
            return Err(Unmodelled("an initializer of over 1 MiB".into()));
        }
        if matches!(ty.kind(), LLVMStructTypeKind | LLVMArrayTypeKind) {
            for index in 0..ty.member_count().min(MOST_INITIALIZED_BYTES) {
                let member = constant.element(index as u32).ok_or_else(|| unknown_type(ty))?;
                self.write(member, at + self.layout.offset(ty, index), bytes)?;
            }
            return Ok(());
        }
        let lowered = self.ty(ty)?;
        let offsets = lowered.offsets.as_ref().ok_or_else(|| unknown_type(ty))?;
        for ((value, &lane), offset) in
            self.lanes(constant)?.iter().zip(&lowered.lanes).zip(offsets)
        {
            bytes.resize((at + offset) as usize, Byte::default());
            bytes.extend((0..lane.bytes()).map(|index| Byte::of(*value, lane, index)));
        }
        Ok(())
    }
}

fn integer(constant: Value<'_>) -> Option<Vec<Scalar>> {
    let width = constant.ty().width();
    if width <= 64 {
        return Some(vec![Scalar::known(constant.small_integer().into())]);
    }
    // The C API gives no more than 64 bits, except as text.
    let text = constant.text();
    let digits = text.rsplit(' ').next()?;
    let size: Wide = digits.trim_start_matches('-').parse().ok()?;
    let number = if digits.starts_with('-') { size.wrapping_neg() } else { size };
    Some(split(number & Wide::MAX >> (Wide::BITS - width), width).collect())
}
