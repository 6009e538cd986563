//! Integer instructions and intrinsics, at any width that fits the word.

use std::cmp::Ordering;

use num_traits::{PrimInt, WrappingAdd, WrappingMul, WrappingSub};

use super::{Fault, Flags, Operation, Predicate};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sign {
    Signed,
    Unsigned,
}

/// The operations that can overflow.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Arithmetic {
    Add,
    Sub,
    Mul,
    Shl,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum IntOp {
    Wrapping(Arithmetic),
    Saturating(Arithmetic, Sign),
    Overflows(Arithmetic, Sign),
    Div(Sign),
    Rem(Sign),
    Shr(Sign),
    And,
    Or,
    Xor,
    Compare(Predicate, Sign),
    ThreeWay(Sign),
    Min(Sign),
    Max(Sign),
    Trunc,
    Extend(Sign),
    Abs,
    CountOnes,
    LeadingZeros,
    TrailingZeros,
    SwapBytes,
    ReverseBits,
    FunnelLeft,
    FunnelRight,
}

pub(crate) trait Word:
    PrimInt + WrappingAdd + WrappingSub + WrappingMul + From<u32>
{
}
impl<W: PrimInt + WrappingAdd + WrappingSub + WrappingMul + From<u32>> Word for W {}

#[inline(always)]
pub(crate) fn apply<W: Word>(op: IntOp, how: &Operation, [a, b, c]: [W; 3]) -> Result<W, Fault> {
    use Sign::{Signed, Unsigned};
    let (int, flags, zero) = (Int::<W>::of(how.from), how.flags, W::zero());
    let truth = |holds: bool| number::<W>(holds.into());
    Ok(match op {
        IntOp::Wrapping(op) => {
            let result = int.wrapping(op, a, b)?;
            let (unsigned, signed) = match op {
                Arithmetic::Shl => ("a set bit is shifted out", "the sign changes"),
                _ => ("it overflows as an unsigned number", "it overflows as a signed number"),
            };
            flags.forbid(Flags::NUW, || int.overflows(op, Unsigned, a, b, result), unsigned)?;
            flags.forbid(Flags::NSW, || int.overflows(op, Signed, a, b, result), signed)?;
            result
        }
        IntOp::Overflows(op, sign) => truth(int.overflows(op, sign, a, b, int.wrapping(op, a, b)?)),
        IntOp::Saturating(op, sign) => match (int.wrapping(op, a, b)?, sign) {
            (result, _) if !int.overflows(op, sign, a, b, result) => result,
            (_, Unsigned) if op == Arithmetic::Sub => zero,
            (_, Unsigned) => int.mask,
            (_, Signed) if int.is_negative(a) => int.sign_bit(),
            (_, Signed) => int.mask >> 1,
        },
        IntOp::Div(sign) => {
            let (quotient, remainder) = int.divide(sign, a, b)?;
            flags.forbid(Flags::EXACT, || remainder != zero, "it leaves a remainder")?;
            quotient
        }
        IntOp::Rem(sign) => int.divide(sign, a, b)?.1,
        IntOp::Shr(sign) => {
            let by = int.shift_amount(b)?;
            flags.forbid(Flags::EXACT, || a >> by << by != a, "a set bit is shifted out")?;
            int.shift_right(sign, a, by)
        }
        IntOp::And => a & b,
        IntOp::Or => {
            flags.forbid(Flags::DISJOINT, || a & b != zero, "the operands share a set bit")?;
            a | b
        }
        IntOp::Xor => a ^ b,
        IntOp::Compare(predicate, sign) => {
            flags.forbid(Flags::SAMESIGN, || int.is_negative(a ^ b), "the signs differ")?;
            truth(predicate.holds(Some(int.order(sign, a, b))))
        }
        IntOp::ThreeWay(sign) => match int.order(sign, a, b) {
            Ordering::Less => Int::of(how.to).mask,
            order => truth(order.is_gt()),
        },
        IntOp::Min(sign) => std::cmp::min_by(a, b, |&a, &b| int.order(sign, a, b)),
        IntOp::Max(sign) => std::cmp::max_by(a, b, |&a, &b| int.order(sign, a, b)),
        IntOp::Trunc => {
            let narrow = Int::<W>::of(how.to);
            let result = a & narrow.mask;
            let changes = || narrow.sign_extend(result) & int.mask != a;
            flags.forbid(Flags::NUW, || result != a, "a set bit is cut off")?;
            flags.forbid(Flags::NSW, changes, "the signed value changes")?;
            result
        }
        IntOp::Extend(Signed) => int.sign_extend(a) & Int::of(how.to).mask,
        IntOp::Extend(Unsigned) => {
            flags.forbid(Flags::NNEG, || int.is_negative(a), "the operand is negative")?;
            a
        }
        IntOp::Abs => {
            let because = "the least number has no positive counterpart";
            flags.forbid(Flags::EDGE_IS_POISON, || a == int.sign_bit(), because)?;
            int.magnitude(a)
        }
        IntOp::CountOnes => number(a.count_ones()),
        IntOp::LeadingZeros | IntOp::TrailingZeros => {
            flags.forbid(Flags::EDGE_IS_POISON, || a == zero, "the operand is zero")?;
            number(match op {
                IntOp::LeadingZeros => a.leading_zeros() - int.spare() as u32,
                _ => a.trailing_zeros().min(int.width),
            })
        }
        IntOp::SwapBytes => a.swap_bytes() >> int.spare(),
        IntOp::ReverseBits => a.reverse_bits() >> int.spare(),
        IntOp::FunnelLeft | IntOp::FunnelRight => {
            let (by, width) = (int.shift_amount(c % number(int.width))?, int.width as usize);
            match (op, by) {
                (IntOp::FunnelLeft, 0) => a,
                (IntOp::FunnelLeft, _) => (a << by | b >> (width - by)) & int.mask,
                (_, 0) => b,
                _ => (a << (width - by) | b >> by) & int.mask,
            }
        }
    })
}

fn number<W: Word>(small: u32) -> W {
    small.into()
}

/// Two's complement of one width, in the low bits of a word.
#[derive(Clone, Copy)]
struct Int<W> {
    width: u32,
    mask: W,
}

impl<W: Word> Int<W> {
    fn of(width: u32) -> Self {
        Self { width, mask: W::max_value() >> (8 * size_of::<W>() - width as usize) }
    }

    /// How many of the word's bits are unused.
    fn spare(self) -> usize {
        8 * size_of::<W>() - self.width as usize
    }

    fn sign_bit(self) -> W {
        self.mask ^ self.mask >> 1
    }

    fn is_negative(self, a: W) -> bool {
        a & self.sign_bit() != W::zero()
    }

    fn negate_if(self, is_wanted: bool, a: W) -> W {
        if is_wanted { W::zero().wrapping_sub(&a) & self.mask } else { a }
    }

    fn magnitude(self, a: W) -> W {
        self.negate_if(self.is_negative(a), a)
    }

    fn sign_extend(self, a: W) -> W {
        if self.is_negative(a) { a | !self.mask } else { a }
    }

    fn order(self, sign: Sign, a: W, b: W) -> Ordering {
        let bias = if sign == Sign::Signed { self.sign_bit() } else { W::zero() };
        (a ^ bias).cmp(&(b ^ bias))
    }

    fn shift_amount(self, by: W) -> Result<usize, Fault> {
        let by = by.to_usize().filter(|&by| by < self.width as usize);
        by.ok_or(Fault::Poison("it shifts by the width or more"))
    }

    fn shift_right(self, sign: Sign, a: W, by: usize) -> W {
        let fills = sign == Sign::Signed && self.is_negative(a);
        if fills { a >> by | (self.mask ^ self.mask >> by) } else { a >> by }
    }

    #[inline(always)]
    fn wrapping(self, op: Arithmetic, a: W, b: W) -> Result<W, Fault> {
        let result = match op {
            Arithmetic::Add => a.wrapping_add(&b),
            Arithmetic::Sub => a.wrapping_sub(&b),
            Arithmetic::Mul => a.wrapping_mul(&b),
            Arithmetic::Shl => a << self.shift_amount(b)?,
        };
        Ok(result & self.mask)
    }

    fn overflows(self, op: Arithmetic, sign: Sign, a: W, b: W, wrapped: W) -> bool {
        let exceeds = |a: W, b: W, most: W| a.checked_mul(&b).is_none_or(|product| product > most);
        match (op, sign) {
            (Arithmetic::Add, Sign::Unsigned) => wrapped < a,
            (Arithmetic::Add, Sign::Signed) => self.is_negative((a ^ wrapped) & (b ^ wrapped)),
            (Arithmetic::Sub, Sign::Unsigned) => a < b,
            (Arithmetic::Sub, Sign::Signed) => self.is_negative((a ^ b) & (a ^ wrapped)),
            (Arithmetic::Mul, Sign::Unsigned) => exceeds(a, b, self.mask),
            (Arithmetic::Mul, Sign::Signed) => {
                let most = if self.is_negative(a ^ b) { self.sign_bit() } else { self.mask >> 1 };
                exceeds(self.magnitude(a), self.magnitude(b), most)
            }
            (Arithmetic::Shl, _) => {
                self.shift_amount(b).is_ok_and(|by| self.shift_right(sign, wrapped, by) != a)
            }
        }
    }

    /// The quotient, rounded toward zero, and the remainder.
    fn divide(self, sign: Sign, a: W, b: W) -> Result<(W, W), Fault> {
        if b == W::zero() {
            return Err(Fault::Undefined("it divides by zero"));
        }
        if sign == Sign::Unsigned {
            return Ok((a / b, a % b));
        }
        if a == self.sign_bit() && b == self.mask {
            return Err(Fault::Undefined("the least number divided by -1 overflows"));
        }
        let (dividend, divisor) = (self.magnitude(a), self.magnitude(b));
        let quotient = self.negate_if(self.is_negative(a ^ b), dividend / divisor);
        Ok((quotient, self.negate_if(self.is_negative(a), dividend % divisor)))
    }
}
