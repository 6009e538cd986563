//! Ops on values that may be poison, or have loose bits.

use std::sync::Arc;

use super::{Ran, Role, Run, Stop};
use crate::code::{Facts, Slot};
use crate::rules::float::{self, Format};
use crate::rules::int::{self, IntOp, Sign};
use crate::rules::{Answer, Fault, Operation, Operator, loose};
use crate::value::{LANE_BITS, Lane, Scalar, State, Type, Wide, join, mask, split};

/// A first function's `freeze` of up to this many bits is tried with each value.
const FEW_FROZEN_BITS: u32 = 4;

impl Run<'_, '_> {
    /// One of `options` ways to go on. A second function has at most two.
    pub(super) fn choose(&mut self, options: usize) -> usize {
        self.note_choice();
        match &mut self.role {
            Role::First(path) | Role::Alone(path) => path.choose(options),
            Role::Second { whim, .. } => whim.pick(1) as usize,
        }
    }

    fn note_choice(&mut self) {
        self.trace.has_chosen = true;
        // A loop that chooses need not do the same next time.
        self.trace.memory.changes += 1;
    }

    /// One use of `value`. A second function gives its loose bits a value, and a first keeps them.
    pub(super) fn settle(&mut self, value: Scalar) -> Scalar {
        if value.loose == 0 {
            return value;
        }
        self.note_choice();
        match &mut self.role {
            Role::Second { whim, .. } => Scalar::known(value.bits | whim.pick(value.loose)),
            _ => value,
        }
    }

    fn suffer(&mut self, fault: Fault) -> Ran<Scalar> {
        match fault {
            Fault::Poison(because) => Ok(self.poison(because)),
            Fault::Undefined(because) => Err(Stop::undefined(because)),
        }
    }

    /// `is_same_slot` says that the first two operands are one value.
    #[inline(never)]
    pub(super) fn compute(
        &mut self,
        how: &Operation,
        operands: [Scalar; 3],
        is_same_slot: bool,
    ) -> Ran<Scalar> {
        let [a, b, _] = operands;
        if let Some(poison) = operands.into_iter().find(|it| it.is_poison()) {
            let b = self.settle(b);
            let could_be = |bits: u128| bits & !b.loose == b.bits;
            check_division(how, a, b, could_be(0), could_be(mask(how.from)))?;
            return Ok(poison);
        }
        if self.is_second() && could_go_either_way(how, a, b) {
            return Ok(Scalar::undef(1));
        }
        let operands = operands.map(|it| self.settle(it));
        let state = operands.iter().fold(State::Known, |worst, it| worst.max(it.state));
        if let Operator::Float(op) = how.operator
            && let Some(what) = float::leeway(op, how, operands.map(|it| it.bits))
        {
            self.doubt_if_first(what);
        }
        let answer = match state {
            State::Known => how.apply(operands.map(|it| it.bits)),
            _ => loose::apply(how, operands, is_same_slot && a.state == State::Frozen),
        };
        match answer {
            Ok(Answer { bits, mut free }) => {
                if self.is_second() {
                    // Not every mixture of a NaN's free bits is allowed, but either sign is.
                    free &= Format(how.to).sign();
                }
                Ok(self.settle(Scalar::partly(bits, free, state.max(State::Frozen))))
            }
            Err(fault) => self.suffer(fault),
        }
    }

    pub(super) fn compute_wide(
        &mut self,
        how: &Operation,
        operands: [Option<Slot>; 3],
        to: Slot,
        frame: &mut [Scalar],
    ) -> Ran {
        let count = |width: u32| width.div_ceil(LANE_BITS) as usize;
        let lanes = operands
            .map(|it| it.map_or(&[][..], |slot| &frame[slot as usize..][..count(how.from)]));
        let worst =
            lanes.map(|it| it.iter().copied().max_by_key(|it| it.state).unwrap_or_default());
        let numbers = lanes.map(join);
        self.spend(count(Wide::BITS) as u64)?;
        let result = match (how.operator, worst.into_iter().max_by_key(|it| it.state)) {
            (_, Some(poison)) if poison.is_poison() => {
                let is_minus_one = numbers[1].count_ones() == how.from;
                check_division(how, worst[0], worst[1], numbers[1].is_zero(), is_minus_one)?;
                Err(poison)
            }
            (Operator::Int(op), Some(it)) if it.is_known() => match int::apply(op, how, numbers) {
                Ok(number) => Ok(number),
                Err(fault) => Err(self.suffer(fault)?),
            },
            _ => return Err(Stop::Unmodelled("`undef` or `freeze` at over 128 bits".into())),
        };
        let target = &mut frame[to as usize..][..count(how.to)];
        match result {
            Ok(number) => target.copy_from_slice(&split(number, how.to).collect::<Vec<_>>()),
            Err(poison) => target.fill(poison),
        }
        Ok(())
    }

    pub(super) fn select(&mut self, condition: Scalar, [yes, no]: [Scalar; 2]) -> Scalar {
        let condition = self.settle(condition);
        match condition.state {
            State::Known if condition.bits == 1 => yes,
            State::Known => no,
            State::Frozen => self.either([no, yes]),
            State::Undef if yes == no || yes.is_poison() => yes,
            State::Undef if no.is_poison() || yes.object() != 0 || no.object() != 0 => {
                Scalar::poison()
            }
            State::Undef => {
                Scalar::partly(yes.bits, yes.loose | no.loose | yes.bits ^ no.bits, State::Undef)
            }
            State::Poison => condition,
        }
    }

    pub(super) fn either(&mut self, arms: [Scalar; 2]) -> Scalar {
        if arms[0] == arms[1] { arms[0] } else { arms[self.choose(2)] }
    }

    pub(super) fn freeze(&mut self, value: Scalar, width: u32) -> Scalar {
        let frozen = match value.state {
            State::Known | State::Frozen => return value,
            State::Undef => self.settle(Scalar { state: State::Frozen, ..value }),
            State::Poison => self.settle(Scalar::partly(0, mask(width), State::Frozen)),
        };
        match frozen.loose.count_ones() {
            count @ 1..=FEW_FROZEN_BITS => {
                let choice = (1 << count) - 1 - self.choose(1 << count);
                Scalar::known(loose::values(frozen).nth(choice).unwrap_or_default())
            }
            _ => frozen,
        }
    }

    pub(super) fn vouch(&mut self, value: Scalar, lane: Lane, facts: &Facts) -> Ran<Scalar> {
        let may_be_bad = value.is_known() || (!value.is_poison() && !self.is_second());
        let value = match self.broken_fact(value, lane, facts).filter(|_| may_be_bad) {
            Some(because) => self.poison(because),
            None => value,
        };
        let needed = match value.bits {
            0 if value.is_known() => facts.dereferenceable,
            _ => facts.dereferenceable.max(facts.dereferenceable_or_null),
        };
        if value.state > State::Frozen && (facts.is_noundef || needed > 0) {
            definite(value, "a value that must be `noundef` is not defined")?;
        }
        if needed > 0 && !(value.is_known() && self.can_reach(value, needed)) {
            return Err(Stop::undefined("a pointer is not `dereferenceable` as far as it says"));
        }
        Ok(value)
    }

    fn broken_fact(&self, value: Scalar, lane: Lane, facts: &Facts) -> Option<&'static str> {
        let may = |is_bad: &dyn Fn(u128) -> bool| {
            value.loose.count_ones() > 8 || loose::values(value).any(is_bad)
        };
        let is_within = |bits: u128, &(low, high): &(u128, u128)| {
            bits.wrapping_sub(low) & mask(lane.width())
                < high.wrapping_sub(low) & mask(lane.width())
        };
        let leaves = |range: &Vec<_>| may(&|bits| !range.iter().any(|it| is_within(bits, it)));
        let is_barred = |bits| Format(lane.width()).class(bits) & facts.barred_classes != 0;
        if facts.is_nonnull && value.bits == 0 {
            Some("a `nonnull` pointer is null")
        } else if facts.align > 1 && !(value.is_known() && self.is_aligned(value, facts.align)) {
            Some("a pointer is not as aligned as its `align` says")
        } else if facts.ranges.iter().any(leaves) {
            Some("a value is outside its `range`")
        } else if facts.barred_classes != 0 && may(&is_barred) {
            Some("a number is of a class that `nofpclass` rules out")
        } else {
            None
        }
    }
}

/// Poison stands for any number, so a division by it, or of it by -1, is undefined.
fn check_division(how: &Operation, a: Scalar, b: Scalar, by_zero: bool, by_minus_one: bool) -> Ran {
    let Operator::Int(IntOp::Div(sign) | IntOp::Rem(sign)) = how.operator else { return Ok(()) };
    if b.is_poison() {
        Err(Stop::Undefined("it divides by poison", Some(b.into())))
    } else if by_zero {
        Err(Stop::undefined("it divides by zero"))
    } else if by_minus_one && sign == Sign::Signed {
        Err(Stop::Undefined("poison divided by -1 may overflow", Some(a.into())))
    } else {
        Ok(())
    }
}

/// Whether this compares `undef` so that both results are surely possible. It is then `undef` too.
fn could_go_either_way(how: &Operation, a: Scalar, b: Scalar) -> bool {
    let Operator::Int(IntOp::Compare(..)) = how.operator else { return false };
    let with = |ones: u128| how.apply([a.bits | a.loose & ones, b.bits | b.loose & ones, 0]);
    matches!((with(0), with(u128::MAX)), (Ok(one), Ok(other)) if one.bits != other.bits)
}

/// Each lane of the result is poison if any of its bits comes from poison.
pub(super) fn repack(types: &[Arc<Type>; 2], from: Slot, to: Slot, frame: &mut [Scalar]) {
    let mut pieces = (from as usize..).zip(&types[0].lanes).peekable();
    let mut taken = 0;
    for (to, lane) in (to as usize..).zip(&types[1].lanes) {
        let (mut whole, mut filled) = (Scalar::default(), 0);
        while let Some(&(from, source)) = pieces.peek().filter(|_| filled < lane.width()) {
            let (piece, count) = (frame[from], (source.width() - taken).min(lane.width() - filled));
            whole.bits |= (piece.bits >> taken & mask(count)) << filled;
            whole.loose |= (piece.loose >> taken & mask(count)) << filled;
            (whole.state, whole.cause) =
                (whole.state.max(piece.state), whole.cause.max(piece.cause));
            whole.provenance = piece.provenance;
            (filled, taken) = (filled + count, (taken + count) % source.width());
            pieces.next_if(|_| taken == 0);
        }
        frame[to] = match whole.state {
            State::Poison => Scalar { cause: whole.cause, ..Scalar::poison() },
            state => Scalar {
                provenance: whole.provenance,
                ..Scalar::partly(whole.bits, whole.loose, state)
            },
        };
    }
}

/// `value`, for a use that is undefined behaviour unless every bit is known.
pub(super) fn definite(value: Scalar, because: &'static str) -> Ran<Scalar> {
    if value.is_known() { Ok(value) } else { Err(Stop::Undefined(because, Some(value.into()))) }
}
