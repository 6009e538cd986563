//! Draws inputs from the seed, favouring the values at which rewrites go wrong.

use std::collections::BTreeSet;

use support::dice::Dice;

use crate::code::{Body, Meaning, OUTSIDE_OBJECTS, Program};
use crate::input::{Cell, Input, ROOMY, Source, Spot};
use crate::op::{Index, Op};
use crate::rules::float::Format;
use crate::value::{Byte, Lane, ObjectId, Scalar, mask, signed};

const ROUND_FLOATS: [f64; 12] = [0.0, -0.0, 1.0, -1.0, 2.0, 0.5, 3.0, 0.1, -2.5, 10.0, 1e10, 1e-10];

/// The input of the moment, and what is needed to draw more of it.
#[derive(Debug)]
pub(crate) struct World {
    pub input: Input,
    dice: Dice,
    /// For what only the rewritten code reads, so that it cannot change the inputs that follow.
    spare_dice: Dice,
    integers: Vec<i128>,
    floats: Vec<f64>,
    /// How far from a pointer the code looks, which is where another may alias it.
    offsets: Vec<i64>,
    /// The objects that a pointer from outside may lead to.
    targets: Vec<ObjectId>,
    pointers: Vec<Scalar>,
    numbers: Vec<(Lane, u128)>,
    /// How many numbers in a hundred are small, as the bounds of loops must be.
    smallness: usize,
    has_poison: bool,
}

impl World {
    /// For the first of `functions`. The others only lend their constants.
    pub(crate) fn new(functions: &[(&Program, &str)], seed: u64) -> Self {
        let (mut integers, mut floats, mut globals) = (BTreeSet::new(), BTreeSet::new(), vec![]);
        let mut offsets = BTreeSet::from([0]);
        for (index, &(program, function)) in functions.iter().enumerate() {
            let mut pending = Vec::from_iter(program.objects.get(function).copied());
            let mut seen = BTreeSet::new();
            while let Some(object) = pending.pop() {
                match program.symbol(object).filter(|_| seen.insert(object)).map(|it| &it.meaning) {
                    Some(Meaning::Function(function)) => {
                        let Some(Ok(body)) = &function.body else { continue };
                        pending.extend(&body.mentions);
                        offsets.extend(fixed_offsets(body));
                        for &(lane, bits) in &body.constants {
                            match lane {
                                Lane::Float(width) => {
                                    floats.insert(Format(width).decode(bits).to_bits())
                                }
                                _ => integers.insert(signed(bits, lane.width())),
                            };
                        }
                    }
                    Some(Meaning::Variable(it))
                        if index == 0 && !it.is_constant && !it.is_internal =>
                    {
                        globals.push(object);
                    }
                    _ => {}
                }
            }
        }
        let floats = floats.into_iter().map(f64::from_bits).filter(|it| !it.is_nan());
        Self {
            input: Input { sizes: [ROOMY; _], ..Input::default() },
            dice: Dice::new("refine/inputs", seed),
            spare_dice: Dice::new("refine/spare", seed),
            integers: integers.into_iter().chain([1]).collect(),
            floats: floats.chain([1.0]).collect(),
            offsets: offsets.into_iter().filter(|it| it.unsigned_abs() < ROOMY).collect(),
            targets: [OUTSIDE_OBJECTS - 1, OUTSIDE_OBJECTS].into_iter().chain(globals).collect(),
            pointers: Vec::new(),
            numbers: Vec::new(),
            smallness: 20,
            has_poison: false,
        }
    }

    /// Draws from the other dice until it is called again.
    pub(crate) fn swap_dice(&mut self) {
        std::mem::swap(&mut self.dice, &mut self.spare_dice);
    }

    /// Forgets the last input, and draws all of the next but its arguments.
    pub(crate) fn begin(&mut self, has_poison: bool) {
        self.input.arguments.clear();
        self.input.cells.clear();
        self.input.constant = None;
        self.pointers.clear();
        self.numbers.clear();
        self.has_poison = has_poison;
        self.input.calls_write = self.dice.chance(60);
        self.smallness = self.dice.pick(&[0, 10, 10, 20, 20, 50, 90, 100]);
    }

    pub(crate) fn draw_arguments(&mut self, body: &Body) {
        let mut own_objects = (1..OUTSIDE_OBJECTS - 1).cycle();
        for parameter in &body.parameters {
            for &lane in &parameter.operand.ty.lanes {
                let value = match lane {
                    _ if !parameter.is_noundef && self.is_poison_due() => Scalar::poison(),
                    Lane::Pointer => {
                        let object = own_objects.next().unwrap_or(1);
                        self.pointer_argument(object, parameter.usage.is_noalias)
                    }
                    _ => self.number(lane),
                };
                self.input.arguments.push(value);
            }
        }
        let may_be_constant =
            !self.pointers.is_empty() && !body.parameters.iter().any(|it| it.is_writable);
        if may_be_constant && self.dice.chance(8) {
            self.input.constant = Some(self.dice.pick(&self.pointers).object())
                .filter(|it| (1..=OUTSIDE_OBJECTS).contains(it));
        }
    }

    /// What stands at `spot`, which is drawn now if it has not been.
    pub(crate) fn cell(&mut self, spot: Spot, lane: Lane) -> Scalar {
        if let Some(cell) = self.input.cells.get_mut(&spot).filter(|cell| cell.lane == lane) {
            cell.was_read = true;
            return cell.value;
        }
        let value = match lane {
            // A lone byte is mostly one that is being copied, and LLVM widens such copies.
            _ if lane != Lane::Int(8) && self.is_poison_due() => Scalar::poison(),
            Lane::Pointer => self.pointer(),
            _ => self.number(lane),
        };
        self.input.cells.insert(spot, Cell { lane, value, was_read: true });
        value
    }

    /// The same for memory, unless a cell of another type is in the way.
    pub(crate) fn whole(&mut self, source: Source, offset: u64, lane: Lane) -> Option<Scalar> {
        let is_clear = match self.last_before(source, offset + lane.bytes()) {
            Some((start, cell)) if start == offset => cell.lane == lane,
            Some((start, cell)) => start + cell.lane.bytes() <= offset,
            None => true,
        };
        if is_clear { Some(self.cell(Spot { source, offset }, lane)) } else { None }
    }

    pub(crate) fn byte(&mut self, source: Source, offset: u64) -> Byte {
        let (start, lane) = match self.last_before(source, offset + 1) {
            Some((start, cell)) if offset < start + cell.lane.bytes() => (start, cell.lane),
            _ => (offset, Lane::Int(8)),
        };
        Byte::of(self.cell(Spot { source, offset: start }, lane), lane, offset - start)
    }

    fn last_before(&self, source: Source, offset: u64) -> Option<(u64, Cell)> {
        let (spot, cell) = self.input.cells.range(..Spot { source, offset }).next_back()?;
        Some((spot.offset, *cell)).filter(|_| spot.source == source)
    }

    fn is_poison_due(&mut self) -> bool {
        self.has_poison && self.dice.chance(25)
    }

    fn pointer_argument(&mut self, object: ObjectId, is_noalias: bool) -> Scalar {
        let is_tight = self.dice.chance(20);
        let size =
            if is_tight { self.dice.pick(&[0, 1, 2, 3, 4, 7, 8, 12, 16, 32]) } else { ROOMY };
        self.input.sizes[object as usize - 1] = size;
        let offset = match self.dice.below(20) {
            0 => self.dice.pick(&[1, 2, 4, 8, 16]),
            1..8 if !is_tight => 256,
            _ => 0,
        };
        let own = Scalar::pointer(object, offset);
        let pointer = match self.dice.below(100) {
            0..6 => return Scalar::default(),
            _ if is_noalias => return own,
            6..40 if !self.pointers.is_empty() => self.near_a_pointer(),
            40..55 => self.inside_a_target(),
            _ => own,
        };
        self.pointers.push(pointer);
        pointer
    }

    fn pointer(&mut self) -> Scalar {
        match self.dice.below(100) {
            0..25 => Scalar::default(),
            25..50 if !self.pointers.is_empty() => self.near_a_pointer(),
            50..70 => self.inside_a_target(),
            _ => Scalar::pointer(
                OUTSIDE_OBJECTS,
                self.dice.pick(&[0, 1, 4, 8, 32, 64, 96, 128, 256]),
            ),
        }
    }

    fn inside_a_target(&mut self) -> Scalar {
        let is_inside = self.offsets.len() > 1 && self.dice.chance(50);
        let offset = if is_inside { self.dice.pick(&self.offsets).unsigned_abs() } else { 0 };
        Scalar::pointer(self.dice.pick(&self.targets), offset)
    }

    fn near_a_pointer(&mut self) -> Scalar {
        let other = self.dice.pick(&self.pointers);
        let step = match self.offsets.len() > 1 && self.dice.chance(30) {
            true => self.dice.pick(&self.offsets) - self.dice.pick(&self.offsets),
            false => self.dice.pick(&[0, 0, 0, 0, 0, 0, 0, 1, 2, 4, 4, -4, 8, -8, 12, 16]),
        };
        Scalar::pointer(other.object(), other.offset().saturating_add_signed(step))
    }

    fn number(&mut self, lane: Lane) -> Scalar {
        let bits = match lane {
            Lane::Float(width) => self.float(Format(width)),
            _ => self.integer(lane.width()).cast_unsigned(),
        };
        let bits = bits & mask(lane.width());
        self.numbers.push((lane, bits));
        Scalar::known(bits)
    }

    fn integer(&mut self, width: u32) -> i128 {
        if self.dice.chance(self.smallness) {
            let most = self.dice.pick(&[2, 4, 9, 20, 70]);
            return self.dice.between(-most / 3..=most).into();
        }
        let (least, constant) = (i128::MIN >> (128 - width), self.dice.pick(&self.integers));
        let nudge = self.dice.pick(&[0, 0, 0, 1, -1]);
        let centre = match self.dice.below(21) {
            0..4 => self.dice.pick(&[0, -1, least, !least]),
            4..8 => constant,
            8 => self.dice.pick(&[constant.wrapping_neg(), !constant, constant ^ least]),
            9 => {
                let other = self.dice.pick(&self.integers);
                self.combine(constant, other)
            }
            // Where adding the constant, or multiplying by it, starts to overflow.
            10 => {
                let edge = self.dice.pick(&[least, !least, mask(width.min(127)).cast_signed()]);
                self.combine(edge, constant)
            }
            11..13 => self.dice.pick(&[1i128, 1, -1]) << self.dice.below(width as usize),
            13..16 if !self.numbers.is_empty() => {
                let (lane, other) = self.dice.pick(&self.numbers);
                let other = signed(other, lane.width());
                let related = self.combine(constant, other);
                self.dice.pick(&[other, other, other.wrapping_neg(), !other, related])
            }
            16 => self.dice.below(width as usize + 2) as i128,
            17 => signed(self.bits(), 1 + self.dice.below(width as usize) as u32),
            // What a right shift by another constant, or a product with it, turns into this one.
            18 => {
                let other = self.dice.pick(&self.integers);
                self.dice.pick(&[constant << (other & 127), constant.wrapping_mul(inverse(other))])
            }
            _ => self.bits().cast_signed(),
        };
        centre.wrapping_add(nudge)
    }

    fn combine(&mut self, a: i128, b: i128) -> i128 {
        match self.dice.below(7) {
            0 => a.wrapping_add(b),
            1 | 2 => a.wrapping_sub(b),
            3 => a ^ b,
            4 => a.wrapping_mul(b),
            5 => a.checked_div(b).unwrap_or(a),
            _ => a >> (b & 127),
        }
    }

    fn float(&mut self, format: Format) -> u128 {
        if self.dice.chance(self.smallness) {
            return format.encode(self.dice.pick(&ROUND_FLOATS));
        }
        let (infinity, quiet) = (format.infinity(), format.quiet_bit());
        let sign = if self.dice.chance(40) { format.sign() } else { 0 };
        let nudge = self.dice.pick(&[0, 0, 0, 1, -1]);
        let size = match self.dice.below(20) {
            0..3 => 0,
            3..5 => infinity,
            5..7 => infinity | self.dice.pick(&[quiet, quiet, quiet, quiet | 1, quiet >> 1]),
            7 => self.dice.pick(&[1, 2 * quiet - 1, 2 * quiet, infinity - 1]),
            8..11 => format.encode(self.dice.pick(&self.floats)).wrapping_add_signed(nudge),
            11 => format.encode((1u128 << self.dice.below(66)) as f64).wrapping_add_signed(nudge),
            12..14 if !self.numbers.is_empty() => self.dice.pick(&self.numbers).1,
            14..18 => format.encode(self.dice.between(0..=100_000) as f64 / 1000.0),
            _ => self.bits() % infinity,
        };
        size ^ sign
    }

    fn bits(&mut self) -> u128 {
        u128::from(self.dice.word()) << 64 | u128::from(self.dice.word())
    }
}

/// The constant part of each address. A slot that is not a constant is zero on entry.
fn fixed_offsets(body: &Body) -> impl Iterator<Item = i64> {
    let bytes = |index: &Index| {
        let count = signed(body.frame[index.slot as usize].bits, index.width) as i64;
        count.wrapping_mul(index.scale.cast_signed())
    };
    let computed = body.ops.iter().filter_map(move |op| match op {
        Op::Offset { indices, .. } => Some(indices.iter().map(bytes).fold(0, i64::wrapping_add)),
        _ => None,
    });
    let into_globals = body.frame.iter().filter(|it| it.object() != 0);
    computed.chain(into_globals.map(|it| it.offset().cast_signed()))
}

/// The number whose wrapping product with an odd `factor` is 1. Each round doubles the right bits.
fn inverse(factor: i128) -> i128 {
    (0..6).fold(factor, |it, _| it.wrapping_mul(2i128.wrapping_sub(it.wrapping_mul(factor))))
}
