//! Pointers, and reading and writing through them.

use super::memory::{Fill, Kind, Life, Object};
use super::values::definite;
use super::{Bound, MOST_MEMORY_MIB, Ran, Role, Run, Stop};
use crate::code::{Access, OUTSIDE_OBJECTS};
use crate::op::{Index, Place};
use crate::rules::{Fault, Flags};
use crate::value::{Byte, Lane, OBJECT_SPACING, ObjectId, Provenance, Scalar, signed};

/// Copying or making room for this many bytes counts as a step.
const BYTES_PER_STEP: u64 = 16;
const MALLOC_ALIGN: u64 = 16;

impl Run<'_, '_> {
    pub(super) fn reserve(&mut self, bytes: u64) -> Ran {
        self.trace.memory.used = self.trace.memory.used.saturating_add(bytes);
        if self.trace.memory.used > MOST_MEMORY_MIB << 20 {
            return Err(Stop::Overran(Bound::Memory));
        }
        self.spend(bytes / BYTES_PER_STEP)
    }

    fn allocate(
        &mut self,
        kind: Kind,
        factors: [Scalar; 2],
        align: u64,
        fill: Byte,
    ) -> Ran<ObjectId> {
        let [count, each] = factors.map(|it| definite(it, "its size is not defined"));
        let size = count?.bits.saturating_mul(each?.bits);
        if size > (OBJECT_SPACING / 4).into() {
            return Err(Stop::Overran(Bound::Memory));
        }
        self.reserve(4)?;
        Ok(self.trace.memory.add(Object::new(kind, size as u64, align, Fill::With(fill))))
    }

    pub(super) fn alloca(
        &mut self,
        count: Scalar,
        size: u64,
        align: u64,
        is_alive: bool,
    ) -> Ran<Scalar> {
        let factors = [self.settle(count), Scalar::known(size.into())];
        let object = self.allocate(Kind::Stack, factors, align, Byte::undef())?;
        self.stack.push(object);
        if !is_alive {
            self.trace.memory.end_life(object, Life::Dormant);
        }
        Ok(Scalar::pointer(object, 0))
    }

    /// It never fails, which is one of the things that it may do.
    pub(super) fn malloc(&mut self, factors: [Scalar; 2], is_zeroed: bool) -> Ran<Scalar> {
        let fill = if is_zeroed { Byte::default() } else { Byte::undef() };
        Ok(Scalar::pointer(self.allocate(Kind::Heap, factors, MALLOC_ALIGN, fill)?, 0))
    }

    pub(super) fn free(&mut self, pointer: Scalar) -> Ran {
        let pointer = definite(pointer, "the pointer is not defined")?;
        let object = self.trace.memory.get(pointer.object());
        match (object.kind, object.life, pointer.offset()) {
            _ if pointer.bits == 0 => {}
            (Kind::Heap, Life::Alive, 0) => {
                self.trace.memory.end_life(pointer.object(), Life::Freed);
            }
            _ if (1..=OUTSIDE_OBJECTS).contains(&pointer.object()) => {
                return Err(Stop::Unmodelled("`free` of the caller's memory".into()));
            }
            _ => return Err(Stop::undefined("the pointer is not one that `malloc` has out")),
        }
        Ok(())
    }

    pub(super) fn mark_lifetime(&mut self, pointer: Scalar, starts: bool) {
        if self.trace.memory.get(pointer.object()).kind == Kind::Stack {
            let life = if starts { Life::Alive } else { Life::Dormant };
            self.trace.memory.end_life(pointer.object(), life);
        }
    }

    /// `getelementptr`.
    pub(super) fn offset(
        &mut self,
        base: Scalar,
        flags: Flags,
        indices: &[Index],
        frame: &[Scalar],
    ) -> Scalar {
        let mut pointer = self.settle(base);
        let (size, mut total) = (self.trace.memory.get(base.object()).size, 0i128);
        for &Index { slot, width, scale } in indices {
            let index = self.settle(frame[slot as usize]);
            if let Some(unknown) = [pointer, index].into_iter().find(|it| !it.is_known()) {
                return Scalar { cause: unknown.cause, ..Scalar::poison() };
            }
            let count = signed(index.bits, width);
            let (address, step) =
                (pointer.bits as u64, i128::from(count as i64) * i128::from(scale));
            let was_inside = pointer.offset() <= size;
            pointer.bits = address.wrapping_add(step as u64).into();
            total = total.saturating_add(step);
            let leaves = || count != 0 && !(was_inside && pointer.offset() <= size);
            let wraps_signed = || {
                [count, step, total].iter().any(|&it| i64::try_from(it).is_err())
                    || address.checked_add_signed(step as i64).is_none()
            };
            let wraps_unsigned = || {
                let step =
                    (count as u64).checked_mul(scale).filter(|_| width <= 64 || count >> 64 == 0);
                step.and_then(|step| address.checked_add(step)).is_none()
            };
            let checked = flags
                .forbid(Flags::INBOUNDS, leaves, "the address is out of the object's bounds")
                .and(flags.forbid(Flags::NSW, wraps_signed, "the offset wraps as a signed number"))
                .and(flags.forbid(
                    Flags::NUW,
                    wraps_unsigned,
                    "the offset wraps as an unsigned number",
                ));
            if let Err(Fault::Poison(because)) = checked {
                return self.poison(because);
            }
        }
        pointer
    }

    /// Shows a pointer's address, which a compiler may choose unless the object is the caller's.
    pub(super) fn address_of(&mut self, pointer: Scalar) -> Scalar {
        self.note_capture(pointer);
        if pointer.object() > OUTSIDE_OBJECTS {
            self.doubt_if_first("the address of a variable as a number");
            self.trace.memory.change(pointer.object()).align = u64::MAX;
        }
        Scalar { provenance: Provenance::default(), ..pointer }
    }

    pub(super) fn note_capture(&mut self, pointer: Scalar) {
        if self.trace.promises.bars_capture(pointer.provenance) {
            self.doubt_if_first("a pointer that is captured against its `captures`");
        }
    }

    /// A pointer into whatever object lies at `address`.
    pub(super) fn pointer_at(&mut self, address: Scalar) -> Scalar {
        if address.object() != 0 || address.bits == 0 || !address.is_known() {
            return address;
        }
        self.doubt("a pointer that is made from an integer");
        let nearest = (address.bits as u64).saturating_add(OBJECT_SPACING / 2) / OBJECT_SPACING;
        let object =
            if nearest < self.trace.memory.objects.len() as u64 { nearest as ObjectId } else { 0 };
        Scalar { provenance: Provenance { object, loan: 0 }, ..address }
    }

    pub(super) fn relate(&mut self, pointers: [Scalar; 2], is_equality: bool) {
        let [a, b] = pointers.map(Scalar::object);
        let are_constants =
            [a, b].iter().all(|&it| self.trace.memory.get(it).kind == Kind::Constant);
        if a != b && a.min(b) != 0 && a.max(b) > OUTSIDE_OBJECTS && (!is_equality || are_constants)
        {
            self.doubt_if_first("the order of variables in memory");
        }
    }

    pub(super) fn is_aligned(&self, pointer: Scalar, align: u64) -> bool {
        pointer.bits as u64 & (align - 1) == 0
            && align <= self.trace.memory.get(pointer.object()).align
    }

    pub(super) fn can_reach(&self, pointer: Scalar, length: u64) -> bool {
        let object = self.trace.memory.get(pointer.object());
        object.life != Life::Freed
            && pointer.offset().checked_add(length).is_some_and(|end| end <= object.size)
    }

    /// Checks an access to `length` bytes, of which there must be some.
    fn reach(&mut self, pointer: Scalar, length: u64, access: Access) -> Ran {
        let (object, offset) = (self.trace.memory.get(pointer.object()), pointer.offset());
        let promises = &mut self.trace.promises;
        let because = if !pointer.is_known() {
            return Err(Stop::Undefined("the pointer is not defined", Some(pointer.into())));
        } else if pointer.object() == 0 {
            "the pointer is null, or points to no object"
        } else if object.life == Life::Freed
            || (object.life == Life::Dormant && access == Access::WRITE)
        {
            "the object is not alive"
        } else if offset.checked_add(length).is_none_or(|end| end > object.size) {
            "it is out of the object's bounds"
        } else if object.is_opaque {
            let name = crate::show::object(self.trace.program, pointer.object());
            return Err(Stop::Unmodelled(format!("the contents of `{name}`")));
        } else if (object.kind == Kind::Constant || object.is_sealed) && access == Access::WRITE {
            "the object is constant"
        } else if object.kind == Kind::Constant || !promises.are_any() {
            return Ok(());
        } else if let Some(objection) = promises.objection(pointer.provenance, access) {
            objection
        } else if length > MOST_MEMORY_MIB << 20 {
            return Err(Stop::Overran(Bound::Memory));
        } else if promises.keeps_apart(pointer.provenance, offset..offset + length, access) {
            return Ok(());
        } else {
            "memory that changes is reached both through a `noalias` parameter and around it"
        };
        Err(Stop::undefined(because))
    }

    /// The address of one lane of a load or a store, once it is checked.
    fn locate(&mut self, base: Scalar, place: &Place, access: Access) -> Ran<Scalar> {
        let (address, length) = ((base.bits as u64).wrapping_add(place.offset), place.lane.bytes());
        let pointer = Scalar { bits: address.into(), ..base };
        self.reach(pointer, length, access)?;
        if !self.is_aligned(base, place.align) {
            return Err(Stop::undefined("the pointer is not as aligned as it says"));
        }
        // This check is stricter than `!tbaa`, which is safe only in a first function.
        if let (Some(tag), Role::First(_)) = (place.tag, &self.role)
            && !self.trace.promises.keeps_type(address..address + length, tag)
        {
            return Err(Stop::undefined("`!tbaa` gives this memory another type"));
        }
        Ok(pointer)
    }

    pub(super) fn load(&mut self, base: Scalar, place: &Place) -> Ran<Scalar> {
        let pointer = self.locate(base, place, Access::READ)?;
        let object = self.trace.memory.get(pointer.object());
        if object.life == Life::Dormant {
            return Ok(self.poison("the object is not alive"));
        }
        let value = object.contents.read(pointer.offset(), place.lane, self.world);
        Ok(match place.lane {
            Lane::Pointer => self.pointer_at(value),
            // LLVM copies pointers as integers, so this one keeps its provenance while it is moved.
            _ => Scalar { provenance: value.provenance, ..self.address_of(value) },
        })
    }

    pub(super) fn store(&mut self, value: Scalar, base: Scalar, place: &Place) -> Ran {
        let (pointer, lane) = (self.locate(base, place, Access::WRITE)?, place.lane);
        if let Some(log) = &mut self.trace.log {
            log.stores.push((log.steps.len() - 1, pointer, lane));
        }
        self.write(pointer, (0..lane.bytes() as u32).map(|at| Byte::of(value, lane, at.into())))
    }

    fn write(&mut self, pointer: Scalar, bytes: impl ExactSizeIterator<Item = Byte>) -> Ran {
        let (object, offset) = (pointer.object(), pointer.offset());
        self.reserve(self.trace.memory.growth(object, offset + bytes.len() as u64))?;
        self.trace.memory.write(object, offset, bytes);
        Ok(())
    }

    /// The length of a `memcpy` or a `memset`, once `target` is checked. `None` if it is zero.
    fn bulk(&mut self, target: Scalar, length: Scalar) -> Ran<Option<u64>> {
        let length = self.settle(length);
        let length = definite(length, "its length is not defined")?.bits as u64;
        if length == 0 {
            return Ok(None);
        }
        self.reach(target, length, Access::WRITE)?;
        self.spend(length / BYTES_PER_STEP)?;
        Ok(Some(length))
    }

    pub(super) fn fill(&mut self, target: Scalar, byte: Scalar, length: Scalar) -> Ran {
        let Some(length) = self.bulk(target, length)? else { return Ok(()) };
        self.write(target, std::iter::repeat_n(Byte::of(byte, Lane::Int(8), 0), length as usize))
    }

    pub(super) fn move_bytes(
        &mut self,
        target: Scalar,
        source: Scalar,
        length: Scalar,
        may_overlap: bool,
    ) -> Ran {
        let Some(length) = self.bulk(target, length)? else { return Ok(()) };
        self.reach(source, length, Access::READ)?;
        if !may_overlap && (1..length.into()).contains(&target.bits.abs_diff(source.bits)) {
            return Err(Stop::undefined("the two ranges overlap"));
        }
        if length > MOST_MEMORY_MIB << 20 {
            return Err(Stop::Overran(Bound::Memory));
        }
        let (object, start) = (self.trace.memory.get(source.object()), source.offset());
        if object.life == Life::Dormant {
            return self.fill(target, Scalar::poison(), Scalar::known(length.into()));
        }
        let bytes: Vec<_> =
            (start..start + length).map(|at| object.contents.byte(at, self.world)).collect();
        self.write(target, bytes.into_iter())
    }
}
