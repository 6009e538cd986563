//! Operations on values with loose bits.
//!
//! Each answer allows at least all that the LangRef allows, and may allow more. That is right for
//! the code before a rewrite, where too much freedom can hide a fault but cannot invent one.

use super::int::{Arithmetic, IntOp, Sign};
use super::{Answer, Fault, Flags, Operation, Operator};
use crate::value::{Scalar, mask};

/// Up to this many loose bits are tried in every combination.
const FEW: u32 = 8;

const MAY_BE_POISON: Fault = Fault::Poison("an operand was never set, and may break its flags");

/// `are_twins` says that the first two operands are one frozen value.
pub(crate) fn apply(
    how: &Operation,
    mut operands: [Scalar; 3],
    are_twins: bool,
) -> Result<Answer, Fault> {
    if are_twins {
        operands[1].loose = 0;
    }
    if operands.iter().map(|it| it.loose.count_ones()).sum::<u32>() <= FEW {
        return try_all(how, operands, are_twins);
    }
    let [a, b, _] = operands;
    let anything = Answer { bits: 0, free: mask(how.to) };
    match how.operator {
        Operator::Int(op) => {
            let answer = match are_twins {
                true => of_twins(op, how, a)?,
                false => by_known_bits(op, how, a, b)?,
            };
            if how.flags.is_empty() { Ok(answer.unwrap_or(anything)) } else { Err(MAY_BE_POISON) }
        }
        Operator::Float(super::FloatOp::ToInt(_)) => Err(MAY_BE_POISON),
        Operator::Float(_) if how.flags.intersects(Flags::NNAN | Flags::NINF | Flags::NNEG) => {
            Err(MAY_BE_POISON)
        }
        Operator::Float(_) => Ok(anything),
    }
}

/// Every value that `scalar` may have.
pub(crate) fn values(scalar: Scalar) -> impl Iterator<Item = u128> {
    let next = move |&subset: &u128| subset.checked_sub(1).map(|less| less & scalar.loose);
    std::iter::successors(Some(scalar.loose), next).map(move |subset| scalar.bits | subset)
}

fn try_all(how: &Operation, [a, b, c]: [Scalar; 3], are_twins: bool) -> Result<Answer, Fault> {
    let (mut ones, mut zeros, mut poison) = (0, 0, None);
    for (a, b) in values(a).flat_map(|a| values(b).map(move |b| (a, b))) {
        for c in values(c) {
            match how.apply([a, if are_twins { a } else { b }, c]) {
                Ok(Answer { bits, free }) => {
                    ones |= bits | free;
                    zeros |= !bits | free;
                }
                Err(fault @ Fault::Poison(_)) => poison = Some(fault),
                Err(fault @ Fault::Undefined(_)) => return Err(fault),
            }
        }
    }
    poison.map_or(Ok(Answer { bits: ones, free: ones & zeros }), Err)
}

fn of_twins(op: IntOp, how: &Operation, a: Scalar) -> Result<Option<Answer>, Fault> {
    Ok(match op {
        IntOp::Xor | IntOp::Wrapping(Arithmetic::Sub) | IntOp::Compare(..) => {
            Some(how.apply([0; 3])?)
        }
        IntOp::Wrapping(Arithmetic::Add) => {
            Some(Answer { bits: a.bits << 1 & mask(how.to), free: a.loose << 1 & mask(how.to) })
        }
        _ => by_known_bits(op, how, a, a)?,
    })
}

fn by_known_bits(
    op: IntOp,
    how: &Operation,
    a: Scalar,
    b: Scalar,
) -> Result<Option<Answer>, Fault> {
    let plain = Operation { flags: Flags::empty(), ..*how };
    let of = |a: u128, b: u128| plain.apply([a, b, 0]).map(|answer| answer.bits);
    let (most_a, most_b) = (a.bits | a.loose, b.bits | b.loose);
    let between = |one: u128, other: u128| Some(Answer { bits: one, free: one ^ other });
    Ok(match op {
        IntOp::And | IntOp::Or | IntOp::Trunc | IntOp::Extend(_) => {
            between(of(a.bits, b.bits)?, of(most_a, most_b)?)
        }
        IntOp::Xor => Some(Answer { bits: a.bits ^ b.bits, free: a.loose | b.loose }),
        IntOp::Shr(_)
        | IntOp::Wrapping(Arithmetic::Shl)
        | IntOp::Saturating(Arithmetic::Shl, _) => {
            let most = of(most_a, most_b)?;
            let moves_bits = b.is_known() && !matches!(op, IntOp::Saturating(..));
            between(of(a.bits, b.bits)?, most).filter(|_| moves_bits)
        }
        IntOp::Wrapping(arithmetic) => {
            // A carry only moves up.
            let settled = match arithmetic {
                Arithmetic::Mul => (a.loose.trailing_zeros() + most_b.trailing_zeros())
                    .min(b.loose.trailing_zeros() + most_a.trailing_zeros()),
                _ => (a.loose | b.loose).trailing_zeros(),
            };
            let free = u128::MAX.unbounded_shl(settled) & mask(how.to);
            Some(Answer { bits: of(a.bits, b.bits)?, free })
        }
        IntOp::Div(sign) | IntOp::Rem(sign) => {
            // These are the two ways to be undefined: the least divisor, and the least by -1.
            of(a.bits, b.bits)?;
            of(a.bits | a.loose & 1 << (how.from - 1), most_b)?;
            let most = if op == IntOp::Rem(sign) { most_b - 1 } else { most_a / b.bits };
            let free = u128::MAX.unbounded_shr(most.leading_zeros());
            Some(Answer { bits: 0, free }).filter(|_| sign == Sign::Unsigned)
        }
        IntOp::Compare(predicate, _) if predicate.is_equality() => {
            let surely_differ = (a.bits ^ b.bits) & !(a.loose | b.loose) != 0;
            Some(Answer::exactly(of(0, 1)?)).filter(|_| surely_differ)
        }
        IntOp::Compare(_, sign) => {
            let sign_bit = if sign == Sign::Signed { 1 << (how.from - 1) } else { 0 };
            let least = |it: Scalar| it.bits | it.loose & sign_bit;
            let most = |it: Scalar| it.bits | it.loose & !sign_bit;
            between(of(least(a), most(b))?, of(most(a), least(b))?)
        }
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use support::dice::Dice;

    use super::*;
    use crate::rules::Predicate;
    use crate::value::State;

    #[test]
    fn known_bits_allow_all_that_trying_every_value_finds() {
        let mut operators = vec![IntOp::And, IntOp::Or, IntOp::Xor];
        operators.extend(
            [Arithmetic::Add, Arithmetic::Sub, Arithmetic::Mul, Arithmetic::Shl]
                .map(IntOp::Wrapping),
        );
        for sign in [Sign::Signed, Sign::Unsigned] {
            operators.extend([IntOp::Div(sign), IntOp::Rem(sign), IntOp::Shr(sign)]);
            operators.extend((1..7).map(|it| IntOp::Compare(Predicate(it), sign)));
        }
        let mut dice = Dice::new("known bits", 1);
        for _ in 0..20_000 {
            let op = dice.pick(&operators);
            let to = if matches!(op, IntOp::Compare(..)) { 1 } else { 4 };
            let how = Operation { operator: Operator::Int(op), flags: Flags::empty(), from: 4, to };
            let mut bits = || dice.below(16) as u128;
            let [a, b] = [(); 2].map(|()| Scalar::partly(bits(), bits() & bits(), State::Undef));
            let exact = try_all(&how, [a, b, Scalar::default()], false);
            let allows = match (by_known_bits(op, &how, a, b), exact) {
                (Err(_), _) | (Ok(None), Ok(_)) => true,
                (Ok(Some(it)), Ok(exact)) => (exact.free | it.bits ^ exact.bits) & !it.free == 0,
                (Ok(_), Err(_)) => false,
            };
            assert!(allows, "{op:?} of {a:?} and {b:?}");
        }
    }
}
