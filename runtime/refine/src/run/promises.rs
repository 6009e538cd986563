//! Holds running functions to their attributes: `noalias`, `readonly`, `memory(...)` and the like.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::code::{Access, Body, Conduct, Usage};
use crate::op::TypeTag;
use crate::value::{Lane, ObjectId, Provenance, Scalar, Shape};

/// A pointer, as it was passed to a parameter. Pointers derived from it carry its number.
#[derive(Debug)]
struct Loan {
    parent: u32,
    object: ObjectId,
    usage: Usage,
    is_active: bool,
    /// For `noalias`, what has been done to each byte: any of `THROUGH`, `AROUND` and `WRITTEN`.
    marks: BTreeMap<u64, u8>,
}

const THROUGH: u8 = 1;
const AROUND: u8 = 2;
const WRITTEN: u8 = 4;

/// A running function that promises something about memory.
#[derive(Debug)]
struct Frame {
    conduct: Conduct,
    loans: Range<u32>,
    /// This object and the later ones are its own.
    first_object: ObjectId,
}

#[derive(Debug, Default)]
pub(super) struct Promises {
    loans: Vec<Loan>,
    frames: Vec<Frame>,
    /// The type that each address was last accessed as.
    tags: BTreeMap<u64, TypeTag>,
}

impl Promises {
    pub(super) fn clear(&mut self) {
        self.loans.clear();
        self.frames.clear();
        if !self.tags.is_empty() {
            self.tags.clear();
        }
    }

    pub(super) fn are_any(&self) -> bool {
        !self.frames.is_empty()
    }

    /// Says whether `body` promises anything. If so, `leave` must follow.
    pub(super) fn enter(
        &mut self,
        body: &Body,
        frame: &mut [Scalar],
        first_object: ObjectId,
    ) -> bool {
        let conduct = body.conduct;
        let is_free = (conduct.argument_memory & conduct.other_memory).is_all();
        if is_free && body.parameters.iter().all(|it| it.usage == Usage::default()) {
            return false;
        }
        let first_loan = self.loans.len() as u32 + 1;
        for parameter in
            body.parameters.iter().filter(|it| it.operand.ty.lanes.contains(&Lane::Pointer))
        {
            for pointer in &mut frame[parameter.operand.slots()] {
                let Provenance { object, loan } = pointer.provenance;
                if object != 0 || parameter.operand.ty.shape == Shape::Scalar {
                    let parent = self.chain(loan).find(|&it| self.loan(it).is_active).unwrap_or(0);
                    let (usage, marks) = (parameter.usage, BTreeMap::new());
                    self.loans.push(Loan { parent, object, usage, is_active: true, marks });
                    pointer.provenance.loan = self.loans.len() as u32;
                }
            }
        }
        let loans = first_loan..self.loans.len() as u32 + 1;
        self.frames.push(Frame { conduct, loans, first_object });
        true
    }

    /// Whether the innermost function may return `pointer`, by the `captures` of its parameters.
    pub(super) fn may_return(&self, pointer: Provenance) -> bool {
        let loan = self.frames.last().and_then(|frame| self.basis(pointer, frame));
        pointer.object == 0 || loan.is_none_or(|it| !self.loan(it).usage.is_not_returned)
    }

    /// Whether `pointer` is based on a parameter that promises not to capture it.
    pub(super) fn bars_capture(&self, pointer: Provenance) -> bool {
        self.chain(pointer.loan)
            .map(|it| self.loan(it))
            .any(|it| it.is_active && it.usage.is_not_kept)
    }

    pub(super) fn leave(&mut self) {
        for number in self.frames.pop().into_iter().flat_map(|frame| frame.loans) {
            let loan = &mut self.loans[number as usize - 1];
            (loan.is_active, loan.marks) = (false, BTreeMap::new());
        }
    }

    /// The promise that an access to memory which is not constant would break, `noalias` aside.
    pub(super) fn objection(&self, pointer: Provenance, access: Access) -> Option<&'static str> {
        // What may only be written may still be read back.
        let bars =
            |allowed: Access| allowed.is_empty() || (access - allowed).contains(Access::WRITE);
        for frame in self.frames.iter().filter(|frame| pointer.object < frame.first_object) {
            let (basis, conduct) = (self.basis(pointer, frame), frame.conduct);
            if basis.is_some_and(|it| bars(self.loan(it).usage.access)) {
                return Some("the pointer is based on a `readonly` or `readnone` parameter");
            }
            if bars(if basis.is_some() { conduct.argument_memory } else { conduct.other_memory }) {
                return Some("the function's `memory` attribute forbids it");
            }
        }
        None
    }

    /// Whether a `noalias` parameter has this object to itself, and `pointer` is not based on it.
    pub(super) fn is_reserved(&self, pointer: Provenance) -> bool {
        self.rivals(pointer).any(|(_, is_based)| !is_based)
    }

    /// Notes an access, and says whether `noalias` allows it.
    pub(super) fn keeps_apart(
        &mut self,
        pointer: Provenance,
        bytes: Range<u64>,
        access: Access,
    ) -> bool {
        let written = if access == Access::WRITE { WRITTEN } else { 0 };
        for (number, is_based) in self.rivals(pointer).collect::<Vec<_>>() {
            for byte in bytes.clone() {
                let marks = self.loans[number as usize - 1].marks.entry(byte).or_default();
                *marks |= written | if is_based { THROUGH } else { AROUND };
                if *marks == THROUGH | AROUND | WRITTEN {
                    return false;
                }
            }
        }
        true
    }

    /// Notes an access, and says whether `!tbaa` surely allows it.
    pub(super) fn keeps_type(&mut self, addresses: Range<u64>, tag: TypeTag) -> bool {
        addresses.into_iter().all(|address| {
            let earlier = self.tags.entry(address).or_insert(tag);
            earlier.field = earlier.field.or(tag.field);
            earlier.scalar == tag.scalar && tag.field.is_none_or(|it| earlier.field == Some(it))
        })
    }

    /// The `noalias` loans of the pointer's object, each with whether the pointer is based on it.
    fn rivals(&self, pointer: Provenance) -> impl Iterator<Item = (u32, bool)> {
        let is_rival = move |&number: &u32| {
            self.loan(number).usage.is_noalias && self.loan(number).object == pointer.object
        };
        let active = self.frames.iter().flat_map(|frame| frame.loans.clone());
        active.filter(is_rival).map(move |it| (it, self.chain(pointer.loan).any(|loan| loan == it)))
    }

    /// The parameter of `frame` that `pointer` is based on.
    fn basis(&self, pointer: Provenance, frame: &Frame) -> Option<u32> {
        self.chain(pointer.loan).find(|loan| frame.loans.contains(loan))
    }

    fn chain(&self, loan: u32) -> impl Iterator<Item = u32> {
        let parent =
            |&number: &u32| Some(self.loans.get((number as usize).checked_sub(1)?)?.parent);
        std::iter::successors(Some(loan), parent).filter(|&number| number != 0)
    }

    fn loan(&self, number: u32) -> &Loan {
        &self.loans[number as usize - 1]
    }
}
