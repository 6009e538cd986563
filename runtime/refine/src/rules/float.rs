//! `float` and `double`. A `float` is computed as a `double` and then rounded, which for these
//! operations gives the same bits. No NaN that the processor made is ever kept.

use super::int::Sign;
use super::{Answer, Fault, Flags, Operation, Predicate};
use crate::value::{mask, signed};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum FloatOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Fma,
    Sqrt,
    Floor,
    Ceil,
    Trunc,
    Round,
    RoundEven,
    MinNum,
    MaxNum,
    Minimum,
    Maximum,
    /// `fpext` and `fptrunc`.
    Convert,
    /// The operand itself: what fast-math flags do to a `phi`, a `select` or a call.
    Keep,
    Neg,
    Abs,
    CopySign,
    Compare(Predicate),
    /// Whether the first operand is in one of the classes that the second names.
    IsClass,
    FromInt(Sign),
    ToInt(Sign),
    ToIntSaturating(Sign),
}

pub(crate) fn apply(op: FloatOp, how: &Operation, operands: [u128; 3]) -> Result<Answer, Fault> {
    let (from, to, [a, b, _]) = (Format(how.from), Format(how.to), operands);
    match op {
        FloatOp::IsClass => return Ok(Answer::exactly((from.class(a) & b as u32 != 0).into())),
        FloatOp::FromInt(sign) => return from_int(sign, how, a).map(Answer::exactly),
        _ => {}
    }
    // Operands that are not used are zero, which no flag forbids.
    let [x, y, z] = operands.map(|bits| from.decode(bits));
    check_flags(how.flags, &[x, y, z])?;
    let number = |result: f64| match result.is_nan() {
        true => from.nan_from(operands, to),
        false => Answer::exactly(to.encode(result)),
    };
    let mut answer = match op {
        FloatOp::Add => number(x + y),
        FloatOp::Sub => number(x - y),
        FloatOp::Mul => number(x * y),
        FloatOp::Div => number(x / y),
        FloatOp::Rem => number(x % y),
        FloatOp::Fma if from.0 == 32 => number((x as f32).mul_add(y as f32, z as f32).into()),
        FloatOp::Fma => number(x.mul_add(y, z)),
        FloatOp::Sqrt => number(x.sqrt()),
        FloatOp::Floor => number(x.floor()),
        FloatOp::Ceil => number(x.ceil()),
        FloatOp::Trunc => number(x.trunc()),
        FloatOp::Round => number(x.round()),
        FloatOp::RoundEven => number(x.round_ties_even()),
        FloatOp::MinNum | FloatOp::MaxNum if x.is_nan() => number(y),
        FloatOp::MinNum | FloatOp::MaxNum if y.is_nan() => number(x),
        FloatOp::Minimum | FloatOp::Maximum if x.is_nan() || y.is_nan() => number(f64::NAN),
        FloatOp::MinNum | FloatOp::Minimum => number(std::cmp::min_by(x, y, f64::total_cmp)),
        FloatOp::MaxNum | FloatOp::Maximum => number(std::cmp::max_by(x, y, f64::total_cmp)),
        FloatOp::Convert => number(x),
        FloatOp::Keep => Answer::exactly(a),
        FloatOp::Neg => Answer::exactly(a ^ from.sign()),
        FloatOp::Abs => Answer::exactly(a & !from.sign()),
        FloatOp::CopySign => Answer::exactly(a & !from.sign() | b & from.sign()),
        FloatOp::Compare(it) => return Ok(Answer::exactly(it.holds(x.partial_cmp(&y)).into())),
        FloatOp::ToInt(sign) => {
            let fitted = to_int(sign, how.to, x).map(Answer::exactly);
            return fitted.map_err(|_| Fault::Poison("the number does not fit the integer type"));
        }
        FloatOp::ToIntSaturating(sign) => {
            return Ok(Answer::exactly(to_int(sign, how.to, x).unwrap_or_else(|nearest| nearest)));
        }
        FloatOp::IsClass | FloatOp::FromInt(_) => unreachable!("answered above"),
    };
    let result = to.decode(answer.bits);
    check_flags(how.flags, &[result])?;
    let takes_sign_of_zero = matches!(op, FloatOp::Div | FloatOp::CopySign) && y == 0.0;
    if how.flags.contains(Flags::NSZ) && (result == 0.0 || takes_sign_of_zero) {
        answer.free |= to.sign();
    }
    Ok(answer)
}

/// Names what would let another compiler give quite another result here, if anything would.
pub(crate) fn leeway(op: FloatOp, how: &Operation, [a, b, _]: [u128; 3]) -> Option<&'static str> {
    let format = Format(how.from);
    if how.flags.contains(Flags::REWRITABLE) {
        return Some("the rewrites that `reassoc`, `arcp`, `contract` and `afn` allow");
    }
    let is_lax = matches!(op, FloatOp::MinNum | FloatOp::MaxNum)
        && ((format.class(a) | format.class(b)) & SIGNALLING != 0
            || (a | b == format.sign() && a != b && !how.flags.contains(Flags::NSZ)));
    is_lax.then_some("`llvm.minnum` and `llvm.maxnum` of a signalling NaN, or of both zeros")
}

fn check_flags(flags: Flags, numbers: &[f64]) -> Result<(), Fault> {
    let (nan, infinity) = ("`nnan` meets a NaN", "`ninf` meets an infinity");
    flags.forbid(Flags::NNAN, || numbers.iter().any(|it| it.is_nan()), nan)?;
    flags.forbid(Flags::NINF, || numbers.iter().any(|it| it.is_infinite()), infinity)
}

fn from_int(sign: Sign, how: &Operation, bits: u128) -> Result<u128, Fault> {
    let value = signed(bits, how.from);
    how.flags.forbid(Flags::NNEG, || value < 0, "the operand is negative")?;
    // Going through a `double` would round twice.
    Ok(match (sign, how.to) {
        (Sign::Signed, 32) => (value as f32).to_bits().into(),
        (Sign::Signed, _) => (value as f64).to_bits().into(),
        (Sign::Unsigned, 32) => (bits as f32).to_bits().into(),
        (Sign::Unsigned, _) => (bits as f64).to_bits().into(),
    })
}

/// The whole part of `number`, or else the nearest integer of that type.
fn to_int(sign: Sign, width: u32, number: f64) -> Result<u128, u128> {
    let half = (1u128 << (width - 1)) as f64;
    let (range, least, most) = match sign {
        Sign::Signed => (-half..half, 1 << (width - 1), mask(width) >> 1),
        Sign::Unsigned => (0.0..2.0 * half, 0, mask(width)),
    };
    match number.trunc() {
        whole if whole.is_nan() => Err(0),
        whole if whole < range.start => Err(least),
        whole if whole >= range.end => Err(most),
        whole if whole < 0.0 => Ok((whole as i128).cast_unsigned() & mask(width)),
        whole => Ok(whole as u128),
    }
}

const SIGNALLING: u32 = 1;
const QUIET: u32 = 2;

/// The IEEE format of this many bits.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Format(pub u32);

impl Format {
    pub(crate) fn decode(self, bits: u128) -> f64 {
        if self.0 == 32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits as u64) }
    }

    /// `number` must not be a NaN.
    pub(crate) fn encode(self, number: f64) -> u128 {
        if self.0 == 32 { (number as f32).to_bits().into() } else { number.to_bits().into() }
    }

    pub(crate) fn sign(self) -> u128 {
        1 << (self.0 - 1)
    }

    pub(crate) fn quiet_bit(self) -> u128 {
        1 << if self.0 == 32 { 22 } else { 51 }
    }

    pub(crate) fn infinity(self) -> u128 {
        self.encode(f64::INFINITY)
    }

    /// The bit of `llvm.is.fpclass` and `nofpclass` that stands for this number.
    pub(crate) fn class(self, bits: u128) -> u32 {
        let rank = match bits & !self.sign() {
            0 => 0,
            size if size < 2 * self.quiet_bit() => 1,
            size if size < self.infinity() => 2,
            size if size == self.infinity() => 3,
            size if size & self.quiet_bit() == 0 => return SIGNALLING,
            _ => return QUIET,
        };
        1 << if bits & self.sign() == 0 { 6 + rank } else { 5 - rank }
    }

    /// Any sign, and the payload of no operand or of one that is a NaN, which may stay signalling.
    fn nan_from(self, operands: [u128; 3], to: Self) -> Answer {
        let mut free = to.sign();
        for nan in operands.into_iter().filter(|&bits| self.decode(bits).is_nan()) {
            free |= nan % self.quiet_bit() * to.quiet_bit() / self.quiet_bit();
            if self.class(nan) == SIGNALLING {
                free |= to.quiet_bit();
            }
        }
        Answer { bits: to.infinity() | to.quiet_bit(), free }
    }
}
