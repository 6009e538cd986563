//! Stack slots, loads, stores and copies. Memory is words, and a `bool` fills its word.

use inkwell::IntPredicate;
use inkwell::types::{BasicType, BasicTypeEnum};
use inkwell::values::{BasicValueEnum, IntValue, PointerValue};

use super::Result;
use super::statement::Emitter;
use crate::pir::Type;

/// A longer copy is a loop.
const UNROLLED_WORDS: u64 = 8;

/// Slots for structs and arrays that have no name. Each statement reuses those of the last, or a
/// function's frame would grow with its length.
#[derive(Default)]
pub(crate) struct Temporaries<'ctx> {
    free: Vec<(u64, PointerValue<'ctx>)>,
    taken: Vec<(u64, PointerValue<'ctx>)>,
}

impl Temporaries<'_> {
    pub(crate) fn release(&mut self) {
        self.free.append(&mut self.taken);
    }
}

impl<'ctx> Emitter<'_, 'ctx> {
    pub(crate) fn word(&self, value: u64) -> IntValue<'ctx> {
        self.unit.context.i64_type().const_int(value, false)
    }

    pub(crate) fn allocate(&self, ty: &Type, name: &str) -> Result<PointerValue<'ctx>> {
        self.frame.build_alloca(self.stored(ty), name)
    }

    pub(crate) fn temporary(&mut self, ty: &Type) -> Result<PointerValue<'ctx>> {
        let words = ty.words();
        let slot = match self.temporaries.free.iter().rposition(|(size, _)| *size == words) {
            Some(index) => self.temporaries.free.swap_remove(index).1,
            None => self.allocate(ty, "temporary")?,
        };
        self.temporaries.taken.push((words, slot));
        Ok(slot)
    }

    /// The address `index` values of type `ty` past `base`.
    #[expect(unsafe_code, reason = "inkwell has no safe way to index")]
    pub(crate) fn element(
        &self,
        base: PointerValue<'ctx>,
        ty: &Type,
        index: IntValue<'ctx>,
    ) -> Result<PointerValue<'ctx>> {
        // SAFETY: one index suits any element type. The result is in bounds because callers pass
        // an offset from the layout, or an index that they have checked.
        unsafe { self.builder.build_in_bounds_gep(self.stored(ty), base, &[index], "") }
    }

    pub(crate) fn offset(
        &self,
        base: PointerValue<'ctx>,
        words: u64,
    ) -> Result<PointerValue<'ctx>> {
        if words == 0 { Ok(base) } else { self.element(base, &Type::Int, self.word(words)) }
    }

    pub(crate) fn load(
        &self,
        address: PointerValue<'ctx>,
        ty: &Type,
    ) -> Result<BasicValueEnum<'ctx>> {
        if ty.is_aggregate() {
            return Ok(address.into());
        }
        let value = self.builder.build_load(self.stored(ty), address, "")?;
        if *ty != Type::Bool {
            return Ok(value);
        }
        let bool = self.unit.context.bool_type();
        Ok(self.builder.build_int_truncate(value.into_int_value(), bool, "")?.into())
    }

    pub(crate) fn store(
        &self,
        to: PointerValue<'ctx>,
        value: BasicValueEnum<'ctx>,
        ty: &Type,
    ) -> Result<()> {
        let value = match ty {
            _ if ty.is_aggregate() => return self.copy(to, value.into_pointer_value(), ty.words()),
            Type::Bool => self.widen(value.into_int_value())?.into(),
            _ => value,
        };
        self.builder.build_store(to, value).map(drop)
    }

    pub(crate) fn widen(&self, truth: IntValue<'ctx>) -> Result<IntValue<'ctx>> {
        self.builder.build_int_z_extend(truth, self.unit.context.i64_type(), "")
    }

    /// Emits `step` for each index below `count`.
    pub(crate) fn repeat(
        &self,
        count: u64,
        step: impl Fn(IntValue<'ctx>) -> Result<()>,
    ) -> Result<()> {
        if count == 0 {
            return Ok(());
        }
        let (before, [inside, done]) = (self.current_block(), self.blocks(["each", "each.done"]));
        self.jump(inside)?;
        self.enter(inside);
        let phi = self.builder.build_phi(self.unit.context.i64_type(), "")?;
        let index = phi.as_basic_value().into_int_value();
        step(index)?;
        let next = self.builder.build_int_nuw_add(index, self.word(1), "")?;
        phi.add_incoming(&[(&self.word(0), before), (&next, self.current_block())]);
        let last = self.builder.build_int_compare(IntPredicate::EQ, next, self.word(count), "")?;
        self.branch(last, done, inside)
    }

    /// Two values of one type are the same memory or apart, so the direction does not matter.
    fn copy(&self, to: PointerValue<'ctx>, from: PointerValue<'ctx>, words: u64) -> Result<()> {
        let copy_word = |index| {
            let word = self.load(self.element(from, &Type::Int, index)?, &Type::Int)?;
            self.store(self.element(to, &Type::Int, index)?, word, &Type::Int)
        };
        if words > UNROLLED_WORDS {
            return self.repeat(words, copy_word);
        }
        (0..words).try_for_each(|index| copy_word(self.word(index)))
    }

    fn stored(&self, ty: &Type) -> BasicTypeEnum<'ctx> {
        let word = self.unit.context.i64_type();
        match ty {
            _ if ty.is_aggregate() => {
                let words = ty.words().try_into().expect("the checker limits sizes");
                word.array_type(words).as_basic_type_enum()
            }
            Type::Bool => word.into(),
            _ => self.unit.register(ty),
        }
    }
}
