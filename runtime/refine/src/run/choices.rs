//! Where the LangRef leaves a choice.
//!
//! To show a rewrite wrong, *one* behaviour of the second function must be beyond *every*
//! behaviour of the first. So the first walks all its choices, and the second samples them.

use support::dice::Dice;

/// One way through the first function's choices.
#[derive(Debug, Clone, Default)]
pub(crate) struct Path {
    /// Each is the option taken, and how many there are.
    turns: Vec<(usize, usize)>,
    next: usize,
}

impl Path {
    pub(super) fn choose(&mut self, options: usize) -> usize {
        if self.next == self.turns.len() {
            self.turns.push((0, options));
        }
        self.next += 1;
        self.turns[self.next - 1].0
    }

    /// Moves on to the next way, if one is left.
    pub(crate) fn advance(&mut self) -> bool {
        self.next = 0;
        while let Some((taken, options)) = self.turns.pop() {
            if taken + 1 < options {
                self.turns.push((taken + 1, options));
                return true;
            }
        }
        false
    }
}

/// How the second function chooses. Whim 0 takes zeros, whim 1 takes ones, and the others draw.
#[derive(Debug)]
pub(crate) struct Whim {
    number: u64,
    dice: Option<Box<Dice>>,
}

impl Whim {
    pub(crate) fn new(number: u64) -> Self {
        Self { number, dice: None }
    }

    /// Some of the `loose` bits.
    pub(super) fn pick(&mut self, loose: u128) -> u128 {
        if self.number < 2 {
            return loose * u128::from(self.number);
        }
        let dice = self.dice.get_or_insert_with(|| Dice::new("refine/whim", self.number).into());
        let (lowest, highest) = (1 << loose.trailing_zeros(), 1 << loose.ilog2());
        let any = u128::from(dice.word()) << 64 | u128::from(dice.word());
        loose & dice.pick(&[0, loose, lowest, highest, !highest, any, any, any])
    }
}
