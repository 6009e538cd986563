//! Values. A vector, an aggregate or a very wide integer is a row of scalars, one for each lane.

/// The widest integer that fits one lane.
pub(crate) const LANE_BITS: u32 = 128;

/// What an integer of several lanes is computed in.
pub(crate) type Wide = bnum::types::U1024;

/// How much is settled about a scalar. Each state allows all that the ones before it allow.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum State {
    #[default]
    Known,
    /// The loose bits were chosen once, and we do not say how.
    Frozen,
    /// The loose bits may be different at each use.
    Undef,
    Poison,
}

/// An index into a run's objects. Null points to object 0, which has no bytes.
pub(crate) type ObjectId = u32;

/// What a pointer is based on.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Provenance {
    pub object: ObjectId,
    /// The last parameter with attributes that it came through, counted from 1.
    pub loan: u32,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Scalar {
    /// Zero wherever `loose` is set.
    pub bits: u128,
    pub loose: u128,
    pub state: State,
    pub provenance: Provenance,
    /// For poison, which of the log's causes made it, counted from 1.
    pub cause: u32,
}

impl Scalar {
    pub(crate) fn known(bits: u128) -> Self {
        Self { bits, ..Self::default() }
    }

    pub(crate) fn poison() -> Self {
        Self { state: State::Poison, ..Self::default() }
    }

    pub(crate) fn undef(width: u32) -> Self {
        Self::partly(0, mask(width), State::Undef)
    }

    pub(crate) fn partly(bits: u128, loose: u128, state: State) -> Self {
        let state = if loose == 0 { State::Known } else { state };
        Self { bits: bits & !loose, loose, state, ..Self::default() }
    }

    pub(crate) fn pointer(object: ObjectId, offset: u64) -> Self {
        let provenance = Provenance { object, loan: 0 };
        Self { provenance, ..Self::known(base_of(object).wrapping_add(offset).into()) }
    }

    pub(crate) fn is_known(self) -> bool {
        self.state == State::Known
    }

    pub(crate) fn is_poison(self) -> bool {
        self.state == State::Poison
    }

    pub(crate) fn object(self) -> ObjectId {
        self.provenance.object
    }

    /// How far a pointer is from the start of its object.
    pub(crate) fn offset(self) -> u64 {
        (self.bits as u64).wrapping_sub(base_of(self.object()))
    }
}

/// Objects lie this far apart. It is irregular, so that no likely index leads from one to another.
pub(crate) const OBJECT_SPACING: u64 = 0x13_9e37_0000;

fn base_of(object: ObjectId) -> u64 {
    u64::from(object) * OBJECT_SPACING
}

pub(crate) fn mask(width: u32) -> u128 {
    u128::MAX >> (LANE_BITS - width)
}

pub(crate) fn signed(bits: u128, width: u32) -> i128 {
    (bits << (LANE_BITS - width)).cast_signed() >> (LANE_BITS - width)
}

/// The integer whose lanes these are, the lowest first.
pub(crate) fn join(lanes: &[Scalar]) -> Wide {
    lanes.iter().rev().fold(Wide::ZERO, |high, lane| high << LANE_BITS | Wide::from(lane.bits))
}

pub(crate) fn split(number: Wide, width: u32) -> impl Iterator<Item = Scalar> {
    let lane = move |index| bnum::cast::As::as_::<u128>(number >> (index * LANE_BITS));
    (0..width.div_ceil(LANE_BITS)).map(lane).map(Scalar::known)
}

/// The type of one scalar.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Lane {
    Int(u32),
    /// Of 32 or 64 bits.
    Float(u32),
    Pointer,
}

impl Lane {
    pub(crate) fn width(self) -> u32 {
        match self {
            Self::Int(width) | Self::Float(width) => width,
            Self::Pointer => 64,
        }
    }

    pub(crate) fn bytes(self) -> u64 {
        self.width().div_ceil(8).into()
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Shape {
    Scalar,
    /// An integer of this many bits, in several lanes.
    Wide(u32),
    Vector,
    /// A structure, an array or `void`.
    #[default]
    Aggregate,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Type {
    pub shape: Shape,
    pub lanes: Vec<Lane>,
    /// Where each lane is in memory. A vector whose lanes share bytes has none.
    pub offsets: Option<Vec<u64>>,
}

/// One byte of memory, which keeps all that is known of the scalar that it came from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Byte {
    bits: u8,
    loose: u8,
    state: State,
    pub provenance: Provenance,
    cause: u32,
}

impl Byte {
    pub(crate) fn undef() -> Self {
        Self { loose: u8::MAX, state: State::Undef, ..Self::default() }
    }

    pub(crate) fn is_like(self, other: Self) -> bool {
        (self.bits, self.loose, self.state) == (other.bits, other.loose, other.state)
    }

    /// Byte `index` of `value`, the lowest first. Bits past the lane's width are `undef`.
    pub(crate) fn of(value: Scalar, lane: Lane, index: u64) -> Self {
        let Scalar { bits, loose, state, provenance, cause } = value;
        let byte = |word: u128| (word >> (8 * index)) as u8;
        let padding = byte(!mask(lane.width()));
        let state = match state {
            State::Poison => state,
            _ if padding != 0 && state != State::Frozen => State::Undef,
            _ if byte(loose) == 0 => State::Known,
            _ => state,
        };
        Self { bits: byte(bits), loose: byte(loose) | padding, state, provenance, cause }
    }

    /// The scalar that `bytes` spell. One byte of poison spoils it all.
    pub(crate) fn assemble(bytes: impl Iterator<Item = Self>, lane: Lane) -> Scalar {
        let (mut bits, mut loose, mut state) = (0, 0, State::Known);
        let mut provenance = Provenance::default();
        for (index, byte) in bytes.enumerate() {
            if byte.state == State::Poison {
                return Scalar { cause: byte.cause, ..Scalar::poison() };
            }
            bits |= u128::from(byte.bits) << (8 * index);
            loose |= u128::from(byte.loose) << (8 * index);
            state = state.max(byte.state);
            let agrees = index == 0 || byte.provenance == provenance;
            provenance = if agrees { byte.provenance } else { Provenance::default() };
        }
        let kept = mask(lane.width());
        Scalar { provenance, ..Scalar::partly(bits & kept, loose & kept, state) }
    }
}
