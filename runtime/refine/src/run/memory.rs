//! Objects and their bytes. An object costs nothing until it is written to.

use std::rc::Rc;

use crate::code::{Meaning, OUTSIDE_OBJECTS, Program};
use crate::input::{Input, Source};
use crate::value::{Byte, Lane, ObjectId, Scalar};
use crate::world::World;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Null, or a function: it has an address and no bytes.
    Empty,
    /// Memory that other modules can reach.
    Shared,
    /// An internal variable.
    Private,
    Constant,
    Stack,
    Heap,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Life {
    Alive,
    /// On the stack, but outside its `llvm.lifetime` markers.
    Dormant,
    Freed,
}

/// What the bytes that were never written hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Fill {
    With(Byte),
    From(Source),
}

/// Cheap to clone, so that each call can keep the memory that it saw.
#[derive(Debug, Clone)]
pub(super) struct Contents {
    written: Option<Rc<Vec<Option<Byte>>>>,
    fill: Fill,
}

impl Contents {
    pub(super) fn of(fill: Fill) -> Self {
        Self { written: None, fill }
    }

    pub(super) fn written(&self) -> &[Option<Byte>] {
        self.written.as_deref().map_or(&[], Vec::as_slice)
    }

    pub(super) fn byte(&self, offset: u64, world: &mut World) -> Byte {
        match (self.written().get(offset as usize), self.fill) {
            (Some(&Some(byte)), _) | (_, Fill::With(byte)) => byte,
            (_, Fill::From(source)) => world.byte(source, offset),
        }
    }

    /// The offsets at which the two might differ: where either was written, or else the first.
    pub(super) fn suspects<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = u64> + 'a {
        let (ours, theirs, is_fill_same) =
            (self.written(), other.written(), self.fill == other.fill);
        let is_shared = is_fill_same && std::ptr::eq(ours, theirs);
        let end =
            if is_shared { 0 } else { ours.len().max(theirs.len()) + usize::from(!is_fill_same) };
        let at = |bytes: &[Option<Byte>], offset| bytes.get(offset).copied().flatten();
        let is_suspect = move |&offset: &usize| match (at(ours, offset), at(theirs, offset)) {
            (None, None) => !is_fill_same,
            (a, b) => a != b || a.is_some_and(|it| it.provenance.object != 0),
        };
        (0..end).filter(is_suspect).map(|offset| offset as u64)
    }

    pub(super) fn equals(&self, other: &Self, world: &mut World) -> bool {
        let is_same = |at| self.byte(at, world).is_like(other.byte(at, world));
        self.fill == other.fill && self.suspects(other).all(is_same)
    }

    pub(super) fn read(&self, offset: u64, lane: Lane, world: &mut World) -> Scalar {
        let offsets = offset..offset + lane.bytes();
        let is_untouched = |at| !matches!(self.written().get(at as usize), Some(Some(_)));
        if let Fill::From(source) = self.fill
            && offsets.clone().all(is_untouched)
            && let Some(value) = world.whole(source, offset, lane)
        {
            return value;
        }
        Byte::assemble(offsets.map(|at| self.byte(at, world)), lane)
    }
}

#[derive(Debug, Clone)]
pub(super) struct Object {
    pub kind: Kind,
    pub size: u64,
    /// It is taken to be no better aligned than this, though its address is.
    pub align: u64,
    pub life: Life,
    /// Whether we failed to read its initializer.
    pub is_opaque: bool,
    /// Whether it may only be read, though it is no constant of the module.
    pub is_sealed: bool,
    pub contents: Contents,
}

impl Object {
    pub(super) fn new(kind: Kind, size: u64, align: u64, fill: Fill) -> Self {
        let (life, contents) = (Life::Alive, Contents::of(fill));
        Self { kind, size, align, life, is_opaque: false, is_sealed: false, contents }
    }

    pub(super) fn is_local(&self) -> bool {
        matches!(self.kind, Kind::Stack | Kind::Heap)
    }
}

#[derive(Debug)]
pub(super) struct Memory {
    pub objects: Vec<Object>,
    /// The objects that outlive a run and can change, as they are before it.
    initial: Vec<(ObjectId, Object)>,
    first_local: usize,
    /// How many bytes this run has taken room for.
    pub used: u64,
    /// Counts every change, so that a loop which makes none can be told.
    pub changes: u64,
}

impl Memory {
    /// With `is_program_start`, every variable holds its initializer, and not only internal ones.
    pub(super) fn new(program: &Program, is_program_start: bool) -> Self {
        let drawn = |object| Fill::From(Source::Memory { after_call: None, object });
        let empty = Object::new(Kind::Empty, 0, u64::MAX, Fill::With(Byte::default()));
        let mut objects = vec![empty.clone()];
        objects.extend(
            (1..=OUTSIDE_OBJECTS).map(|id| Object::new(Kind::Shared, 0, u64::MAX, drawn(id))),
        );
        for (symbol, id) in program.symbols.iter().zip(OUTSIDE_OBJECTS + 1..) {
            let Meaning::Variable(variable) = &symbol.meaning else {
                objects.push(empty.clone());
                continue;
            };
            let kind = match (variable.is_constant, variable.is_internal) {
                (true, _) => Kind::Constant,
                (false, true) => Kind::Private,
                (false, false) => Kind::Shared,
            };
            let mut object = Object::new(kind, variable.size, variable.align, drawn(id));
            match &variable.initializer {
                _ if kind == Kind::Shared && !is_program_start => {}
                Some(Ok(bytes)) => {
                    let written = Some(Rc::new(bytes.iter().copied().map(Some).collect()));
                    object.contents = Contents { written, fill: Fill::With(Byte::default()) };
                }
                Some(Err(_)) => object.is_opaque = true,
                None => object.is_opaque = is_program_start,
            }
            objects.push(object);
        }
        let can_change = |(_, it): &(_, Object)| matches!(it.kind, Kind::Shared | Kind::Private);
        let initial = (0..).zip(objects.iter().cloned()).filter(can_change).collect();
        Self { first_local: objects.len(), objects, initial, used: 0, changes: 0 }
    }

    pub(super) fn reset(&mut self, input: &Input) {
        if self.changes > 0 {
            self.objects.truncate(self.first_local);
            for (id, object) in &self.initial {
                self.objects[*id as usize].clone_from(object);
            }
        }
        (self.used, self.changes) = (0, 0);
        for ((object, &size), id) in self.objects[1..].iter_mut().zip(&input.sizes).zip(1..) {
            (object.size, object.is_sealed) = (size, input.constant == Some(id));
        }
    }

    /// The variables and the caller's objects that a function can change.
    pub(super) fn lasting(&self) -> impl Iterator<Item = ObjectId> {
        self.initial.iter().map(|(id, _)| *id)
    }

    pub(super) fn get(&self, id: ObjectId) -> &Object {
        &self.objects[id as usize]
    }

    pub(super) fn change(&mut self, id: ObjectId) -> &mut Object {
        self.changes += 1;
        &mut self.objects[id as usize]
    }

    pub(super) fn add(&mut self, object: Object) -> ObjectId {
        self.changes += 1;
        self.objects.push(object);
        self.objects.len() as ObjectId - 1
    }

    pub(super) fn end_life(&mut self, id: ObjectId, life: Life) {
        let object = self.change(id);
        object.life = life;
        let old = std::mem::replace(&mut object.contents, Contents::of(Fill::With(Byte::undef())));
        if let Some(freed) = old.written.and_then(Rc::into_inner) {
            self.used = self.used.saturating_sub(freed.len() as u64);
        }
    }

    /// How many more bytes of room it would take to write to an object up to `end`.
    pub(super) fn growth(&self, id: ObjectId, end: u64) -> u64 {
        match &self.get(id).contents.written {
            Some(shared) if Rc::strong_count(shared) > 1 => end.max(shared.len() as u64),
            Some(own) => end.saturating_sub(own.len() as u64),
            None => end,
        }
    }

    pub(super) fn write(
        &mut self,
        id: ObjectId,
        offset: u64,
        bytes: impl ExactSizeIterator<Item = Byte>,
    ) {
        let written = self.objects[id as usize].contents.written.get_or_insert_default();
        let (written, end) = (Rc::make_mut(written), offset as usize + bytes.len());
        if written.len() < end {
            written.resize(end, None);
        }
        for (old, new) in written[offset as usize..].iter_mut().zip(bytes) {
            self.changes += u64::from(old.replace(new) != Some(new));
        }
    }
}
