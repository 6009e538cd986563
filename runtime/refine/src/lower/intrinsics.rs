//! The intrinsics that clang and `-O2` usually emit.

use std::sync::Arc;

use llvm_sys::LLVMValueKind::LLVMConstantIntValueKind;

use super::builder::{Builder, fast_math};
use super::constants::Lowered;
use super::llvm::Value;
use crate::code::{Facts, Operand, Unmodelled};
use crate::op::Op;
use crate::rules::Flags;
use crate::rules::Operator::{self, Float, Int};
use crate::rules::float::FloatOp;
use crate::rules::int::Arithmetic::{self, Add, Mul, Shl, Sub};
use crate::rules::int::IntOp;
use crate::rules::int::Sign::{self, Signed, Unsigned};

impl<'m> Builder<'_, 'm> {
    /// `name` is without its `llvm.`.
    pub(super) fn intrinsic(
        &mut self,
        name: &str,
        call: Value<'m>,
        to: &Operand,
        of: &[Operand],
    ) -> Lowered<()> {
        let unknown = || Unmodelled(format!("the intrinsic `llvm.{name}`"));
        let (name, mut flags) = (without_types(name), fast_math(call));
        let is_set = |index| !call.operand(index).is_null();
        if let Some(operator) = operator(&name) {
            let has_flag = matches!(name.as_str(), "abs" | "ctlz" | "cttz");
            if matches!(operator, Float(_)) && to.is_wide() {
                return Err(unknown());
            }
            flags.set(Flags::EDGE_IS_POISON, has_flag && is_set(1));
            self.compute(to, operator, flags, if has_flag { &of[..1] } else { of });
            return Ok(());
        }
        if let Some(name) = name.strip_prefix("vector.reduce.") {
            return self.reduce(reduction(name).ok_or_else(unknown)?, flags, to, of);
        }
        if let Some((op, sign)) = name.strip_suffix(".with.overflow").and_then(arithmetic) {
            let result = Operand { name: None, slot: to.slot, ty: of[0].ty.clone() };
            let ty = self.constants.ty(call.ty().member(1))?;
            let overflow = Operand { name: None, slot: to.slot + result.count(), ty };
            self.compute(&result, Int(IntOp::Wrapping(op)), flags, of);
            self.compute(&overflow, Int(IntOp::Overflows(op, sign)), flags, of);
            return Ok(());
        }
        match name.as_str() {
            "fmuladd" => {
                let [fused, apart] = [(); 2].map(|()| self.fresh(Arc::clone(&to.ty)));
                self.compute(&fused, Float(FloatOp::Fma), flags, of);
                self.compute(&apart, Float(FloatOp::Mul), flags, &of[..2]);
                self.compute(&apart, Float(FloatOp::Add), flags, &[apart.clone(), of[2].clone()]);
                for lane in 0..to.count() {
                    let arms = [apart.slot + lane, fused.slot + lane];
                    self.emit(Op::Either { to: to.slot + lane, arms });
                }
            }
            "memcpy" | "memcpy.inline" | "memmove" | "memset" | "memset.inline" => {
                let [target, source, length] = [0, 1, 2].map(|at| of[at].slot);
                if call.is_tail_call() {
                    self.emit(Op::Tail { pointers: [target, source] });
                }
                if is_set(3) {
                    self.emit(Op::Doubt("a volatile `memcpy`, `memmove` or `memset`"));
                    self.volatile(&format!("volatile {name}"), &of[..3]);
                }
                self.emit(match name.starts_with("memset") {
                    true => Op::Fill { target, byte: source, length },
                    false => Op::Move { target, source, length, may_overlap: name == "memmove" },
                });
            }
            "lifetime.start" | "lifetime.end" => {
                self.emit(Op::Lifetime { pointer: of[0].slot, starts: name == "lifetime.start" });
            }
            "assume" => {
                self.emit(Op::Assume { condition: of[0].slot });
                for (tag, operands) in call.bundles() {
                    self.assume(&tag, &operands)?;
                }
            }
            "expect" | "expect.with.probability" | "threadlocal.address" => {
                self.copy(to.slot, of[0].slot, to.count());
            }
            "donothing" | "sideeffect" | "stacksave" | "stackrestore" => {}
            _ => return Err(unknown()),
        }
        Ok(())
    }

    /// Folds the lanes of the last operand, starting from the first operand if there are two.
    fn reduce(
        &mut self,
        operator: Operator,
        flags: Flags,
        to: &Operand,
        of: &[Operand],
    ) -> Lowered<()> {
        let mut slots = of.iter().flat_map(|it| it.slot..it.slot + it.count());
        self.copy(to.slot, slots.next().unwrap_or_default(), 1);
        for slot in slots {
            self.compute(to, operator, flags, &[to.clone(), Operand { slot, ..to.clone() }]);
        }
        self.check_size()
    }

    fn assume(&mut self, tag: &str, operands: &[Value<'m>]) -> Lowered<()> {
        let is_number = |value: &Value<'_>| {
            value.kind() == LLVMConstantIntValueKind && value.ty().width() <= 64
        };
        let mut facts = Facts { is_noundef: true, ..Facts::default() };
        match (tag, operands) {
            ("ignore" | "cold", _) => return Ok(()),
            ("noundef", [_]) => {}
            ("nonnull", [_]) => facts.is_nonnull = true,
            ("align", [_, align])
                if is_number(align) && align.small_integer().is_power_of_two() =>
            {
                facts.align = align.small_integer();
            }
            ("dereferenceable", [_, size]) if is_number(size) && size.small_integer() > 0 => {
                facts.dereferenceable = size.small_integer();
            }
            _ => return Err(Unmodelled(format!("this form of the operand bundle `{tag}`"))),
        }
        let value = self.operand(operands[0])?;
        self.vouched(value, facts);
        Ok(())
    }
}

/// `umul.with.overflow` for `umul.with.overflow.v2i32`.
fn without_types(name: &str) -> String {
    let parts = name.split('.').take_while(|part| !part.contains(|c: char| c.is_ascii_digit()));
    parts.collect::<Vec<_>>().join(".")
}

fn arithmetic(name: &str) -> Option<(Arithmetic, Sign)> {
    let (sign, op) = name.split_at_checked(1)?;
    let sign = [("s", Signed), ("u", Unsigned)].into_iter().find(|it| it.0 == sign)?.1;
    let ops = [("add", Add), ("sub", Sub), ("mul", Mul), ("shl", Shl)];
    Some((ops.into_iter().find(|it| it.0 == op)?.1, sign))
}

fn operator(name: &str) -> Option<Operator> {
    Some(match name {
        "abs" => Int(IntOp::Abs),
        "smin" => Int(IntOp::Min(Signed)),
        "umin" => Int(IntOp::Min(Unsigned)),
        "smax" => Int(IntOp::Max(Signed)),
        "umax" => Int(IntOp::Max(Unsigned)),
        "scmp" => Int(IntOp::ThreeWay(Signed)),
        "ucmp" => Int(IntOp::ThreeWay(Unsigned)),
        "ctpop" => Int(IntOp::CountOnes),
        "ctlz" => Int(IntOp::LeadingZeros),
        "cttz" => Int(IntOp::TrailingZeros),
        "bswap" => Int(IntOp::SwapBytes),
        "bitreverse" => Int(IntOp::ReverseBits),
        "fshl" => Int(IntOp::FunnelLeft),
        "fshr" => Int(IntOp::FunnelRight),
        "fabs" => Float(FloatOp::Abs),
        "copysign" => Float(FloatOp::CopySign),
        "sqrt" => Float(FloatOp::Sqrt),
        "fma" => Float(FloatOp::Fma),
        "floor" => Float(FloatOp::Floor),
        "ceil" => Float(FloatOp::Ceil),
        "trunc" => Float(FloatOp::Trunc),
        "round" => Float(FloatOp::Round),
        "roundeven" | "rint" | "nearbyint" => Float(FloatOp::RoundEven),
        "minnum" | "minimumnum" => Float(FloatOp::MinNum),
        "maxnum" | "maximumnum" => Float(FloatOp::MaxNum),
        "minimum" => Float(FloatOp::Minimum),
        "maximum" => Float(FloatOp::Maximum),
        "is.fpclass" => Float(FloatOp::IsClass),
        "fptosi.sat" => Float(FloatOp::ToIntSaturating(Signed)),
        "fptoui.sat" => Float(FloatOp::ToIntSaturating(Unsigned)),
        _ => {
            let (op, sign) = arithmetic(name.strip_suffix(".sat")?)?;
            Int(IntOp::Saturating(op, sign))
        }
    })
}

fn reduction(name: &str) -> Option<Operator> {
    Some(match name {
        "add" => Int(IntOp::Wrapping(Add)),
        "mul" => Int(IntOp::Wrapping(Mul)),
        "and" => Int(IntOp::And),
        "or" => Int(IntOp::Or),
        "xor" => Int(IntOp::Xor),
        "fadd" => Float(FloatOp::Add),
        "fmul" => Float(FloatOp::Mul),
        "fmin" => Float(FloatOp::MinNum),
        "fmax" => Float(FloatOp::MaxNum),
        _ => operator(name.trim_start_matches('f'))?,
    })
}
