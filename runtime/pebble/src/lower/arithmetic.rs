//! Operators and conversions, with the checks that make them mean the same at every level.

use inkwell::attributes::AttributeLoc;
use inkwell::intrinsics::Intrinsic;
use inkwell::types::BasicTypeEnum;
use inkwell::values::{BasicValueEnum, FloatValue, IntValue};
use inkwell::{FloatPredicate, IntPredicate};

use super::Result;
use super::statement::Emitter;
use crate::pir::BinaryOp::{self, *};
use crate::pir::{Position, Type, UnaryOp};

const OVERFLOW: &str = "integer overflow";

impl<'ctx> Emitter<'_, 'ctx> {
    pub(crate) fn trap_if(&self, failed: IntValue<'ctx>, kind: &str, at: Position) -> Result<()> {
        if failed.get_zero_extended_constant() == Some(0) {
            return Ok(());
        }
        let [trapping, fine] = self.blocks(["trap", "fine"]);
        self.branch(failed, trapping, fine)?;
        let text = |text| self.unit.c_string(text).into();
        let number = |n: u32| self.unit.context.i32_type().const_int(n.into(), false).into();
        let arguments = [text(kind), text(&self.body.file), number(at.line), number(at.column)];
        let call = self.call_runtime("pebble_trap", &arguments)?;
        call.add_attribute(AttributeLoc::Function, self.unit.flag("noreturn"));
        self.builder.build_unreachable()?;
        self.enter(fine);
        Ok(())
    }

    pub(crate) fn unary(
        &self,
        op: UnaryOp,
        operand: BasicValueEnum<'ctx>,
        at: Position,
    ) -> Result<BasicValueEnum<'ctx>> {
        Ok(match (op, operand) {
            (UnaryOp::Not, _) => self.builder.build_not(operand.into_int_value(), "")?.into(),
            (UnaryOp::Negate, BasicValueEnum::FloatValue(value)) => {
                self.builder.build_float_neg(value, "")?.into()
            }
            (UnaryOp::Negate, _) => {
                self.on_integers(Subtract, self.word(0), operand.into_int_value(), at)?.into()
            }
        })
    }

    /// Any operator but `&&` and `||`, on two values of type `ty`.
    pub(crate) fn binary(
        &self,
        op: BinaryOp,
        ty: &Type,
        a: BasicValueEnum<'ctx>,
        b: BasicValueEnum<'ctx>,
        at: Position,
    ) -> Result<BasicValueEnum<'ctx>> {
        if *ty == Type::Float {
            return self.on_floats(op, a.into_float_value(), b.into_float_value());
        }
        let (mut a, mut b) = (a.into_int_value(), b.into_int_value());
        // As one signed bit, `true` would be less than `false`.
        if *ty == Type::Bool && op.compares() {
            (a, b) = (self.widen(a)?, self.widen(b)?);
        }
        self.on_integers(op, a, b, at).map(Into::into)
    }

    pub(crate) fn convert(
        &self,
        value: BasicValueEnum<'ctx>,
        from: &Type,
    ) -> Result<BasicValueEnum<'ctx>> {
        let (int, float) = (self.unit.context.i64_type(), self.unit.context.f64_type());
        match from {
            Type::Float => self.intrinsic("llvm.fptosi.sat", &[int.into(), float.into()], &[value]),
            Type::Bool => self.widen(value.into_int_value()).map(Into::into),
            _ => self
                .builder
                .build_signed_int_to_float(value.into_int_value(), float, "")
                .map(Into::into),
        }
    }

    fn on_integers(
        &self,
        op: BinaryOp,
        a: IntValue<'ctx>,
        b: IntValue<'ctx>,
        at: Position,
    ) -> Result<IntValue<'ctx>> {
        let builder = &self.builder;
        let compare = |predicate| builder.build_int_compare(predicate, a, b, "");
        match op {
            Divide | Remainder => self.check_division(a, b, at)?,
            ShiftLeft | ShiftRight => {
                let too_far = builder.build_int_compare(IntPredicate::UGE, b, self.word(64), "")?;
                self.trap_if(too_far, OVERFLOW, at)?;
            }
            _ => {}
        }
        match op {
            Add => self.checked("llvm.sadd.with.overflow", a, b, at),
            Subtract => self.checked("llvm.ssub.with.overflow", a, b, at),
            Multiply => self.checked("llvm.smul.with.overflow", a, b, at),
            Divide => builder.build_int_signed_div(a, b, ""),
            Remainder => builder.build_int_signed_rem(a, b, ""),
            ShiftLeft => builder.build_left_shift(a, b, ""),
            ShiftRight => builder.build_right_shift(a, b, true, ""),
            BitAnd | And => builder.build_and(a, b, ""),
            BitOr | Or => builder.build_or(a, b, ""),
            BitXor => builder.build_xor(a, b, ""),
            Equal => compare(IntPredicate::EQ),
            NotEqual => compare(IntPredicate::NE),
            Less => compare(IntPredicate::SLT),
            LessOrEqual => compare(IntPredicate::SLE),
            Greater => compare(IntPredicate::SGT),
            GreaterOrEqual => compare(IntPredicate::SGE),
        }
    }

    fn on_floats(
        &self,
        op: BinaryOp,
        a: FloatValue<'ctx>,
        b: FloatValue<'ctx>,
    ) -> Result<BasicValueEnum<'ctx>> {
        let builder = &self.builder;
        let compare = |predicate| builder.build_float_compare(predicate, a, b, "").map(Into::into);
        match op {
            Add => builder.build_float_add(a, b, "").map(Into::into),
            Subtract => builder.build_float_sub(a, b, "").map(Into::into),
            Multiply => builder.build_float_mul(a, b, "").map(Into::into),
            Divide => builder.build_float_div(a, b, "").map(Into::into),
            // Not `frem`, which needs `fmod` or not according to its operands and the level.
            Remainder => {
                let float = a.get_type();
                let fmod = self.unit.runtime("fmod", float.fn_type(&[float.into(); 2], false));
                Ok(self.invoke(fmod, &[a.into(), b.into()])?.expect("`fmod` has a result"))
            }
            Equal => compare(FloatPredicate::OEQ),
            NotEqual => compare(FloatPredicate::UNE),
            Less => compare(FloatPredicate::OLT),
            LessOrEqual => compare(FloatPredicate::OLE),
            Greater => compare(FloatPredicate::OGT),
            GreaterOrEqual => compare(FloatPredicate::OGE),
            ShiftLeft | ShiftRight | BitAnd | BitOr | BitXor | And | Or => {
                unreachable!("the checker refuses `{}` on floats", op.symbol())
            }
        }
    }

    fn check_division(&self, a: IntValue<'ctx>, b: IntValue<'ctx>, at: Position) -> Result<()> {
        let is = |value, constant: i64| {
            let constant = self.word(constant.cast_unsigned());
            self.builder.build_int_compare(IntPredicate::EQ, value, constant, "")
        };
        self.trap_if(is(b, 0)?, "division by zero", at)?;
        if b.get_sign_extended_constant().is_some_and(|divisor| divisor != -1) {
            return Ok(());
        }
        self.trap_if(self.builder.build_and(is(a, i64::MIN)?, is(b, -1)?, "")?, OVERFLOW, at)
    }

    fn checked(
        &self,
        intrinsic: &str,
        a: IntValue<'ctx>,
        b: IntValue<'ctx>,
        at: Position,
    ) -> Result<IntValue<'ctx>> {
        let pair = self.intrinsic(intrinsic, &[a.get_type().into()], &[a.into(), b.into()])?;
        let part = |index| {
            let part = self.builder.build_extract_value(pair.into_struct_value(), index, "");
            part.map(BasicValueEnum::into_int_value)
        };
        self.trap_if(part(1)?, OVERFLOW, at)?;
        part(0)
    }

    fn intrinsic(
        &self,
        name: &str,
        types: &[BasicTypeEnum<'ctx>],
        arguments: &[BasicValueEnum<'ctx>],
    ) -> Result<BasicValueEnum<'ctx>> {
        let function = Intrinsic::find(name)
            .and_then(|intrinsic| intrinsic.get_declaration(&self.unit.module, types))
            .expect("LLVM has this intrinsic");
        Ok(self.invoke(function, arguments)?.expect("these intrinsics have results"))
    }
}
