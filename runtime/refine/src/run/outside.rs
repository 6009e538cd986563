//! What a declared function does when a first function calls it.
//!
//! It may do anything that its attributes allow, and we need only some of that: doing less can
//! hide a fault in a rewrite, but cannot invent one.

use super::memory::{Contents, Fill, Kind, Life};
use super::trace::Event;
use super::{Ran, Role, Run, Stop};
use crate::code::Access;
use crate::input::{Source, Spot};
use crate::op::Call;
use crate::value::{Lane, ObjectId, Provenance, Scalar};

/// What a call of a declared function counts as.
const STEPS_PER_CALL: u64 = 10;

/// An object that a callee can get at, and what it may do to it.
type Reached = (ObjectId, Access);

impl<'p> Run<'_, 'p> {
    /// Takes the arguments from `trace.values`, and leaves the result there.
    pub(super) fn call_outside(&mut self, callee: &'p str, call: &'p Call) -> Ran {
        self.spend(STEPS_PER_CALL)?;
        self.trace.memory.changes += 1;
        let lanes = call.arguments.iter().map(|it| it.lane);
        let mut event = Event {
            callee,
            arguments: lanes.zip(self.trace.values.drain(..)).collect(),
            call,
            seen: Vec::new(),
            overwritten: Vec::new(),
            results: Vec::new(),
            era: self.era,
            may_not_return: !call.conduct.will_return && self.sure_returns == 0,
            is_enclosed: self.trace.promises.are_any() || self.sure_returns > 0,
            step: self.trace.last_step(),
        };
        match self.role {
            Role::Second { first, .. } => return self.follow(first, &event),
            Role::Alone(_) if call.conduct.is_stdio || callee.starts_with("volatile") => {
                self.doubt("what the C library returns");
                self.trace.values.resize(call.result.len(), Scalar::known(1));
                return Ok(());
            }
            Role::Alone(_) => {
                return Err(Stop::Unmodelled(format!("the declared function `{callee}`")));
            }
            Role::First(_) => {}
        }

        for (argument, &(_, value)) in call.arguments.iter().zip(&event.arguments) {
            if !argument.usage.is_not_kept {
                self.note_capture(value);
            }
        }
        let reached = self.reached_by(&event);
        self.spend(reached.len() as u64)?;
        for &(object, access) in &reached {
            if access.contains(Access::READ) {
                event.seen.push((object, self.trace.memory.get(object).contents.clone()));
            }
            if access.contains(Access::WRITE) && self.world.input.calls_write {
                event.overwritten.push(object);
            }
        }
        if !event.is_effect()
            && let Some(results) = self.earlier_answer(&event)?
        {
            self.trace.values = results;
            return Ok(());
        }
        let number = self.trace.events.len() as u32;
        for &object in &event.overwritten {
            self.overwrite(object, object, number);
        }
        event.results = self.results(&event, number);
        self.trace.values.clone_from(&event.results);
        self.era += usize::from(call.conduct.inaccessible_memory.contains(Access::WRITE));
        self.trace.events.push(event);
        if call.conduct.never_returns {
            if call.conduct.will_return || self.sure_returns > 0 {
                return Err(Stop::undefined("it does not return, against `willreturn`"));
            }
            self.trace.last_event = Some(number as usize);
            return Err(Stop::Exited);
        }
        Ok(())
    }

    /// Gives `object` what call `number` of the first function left in its `original`.
    pub(super) fn overwrite(&mut self, object: ObjectId, original: ObjectId, number: u32) {
        let source = Source::Memory { after_call: Some(number), object: original };
        self.trace.memory.change(object).contents = Contents::of(Fill::From(source));
    }

    fn results(&mut self, event: &Event<'p>, number: u32) -> Vec<Scalar> {
        let (call, returned) = (event.call, Vec::from_iter(event.returned()));
        if returned.len() == call.result.len() {
            return returned;
        }
        // A rewrite may settle a loose argument, and then expects the answer for that argument.
        if !event.is_effect() && event.arguments.iter().any(|(_, value)| !value.is_known()) {
            return vec![Scalar::poison(); call.result.len()];
        }
        let source = Source::Result { call: number };
        let draw = |(offset, &lane)| self.world.cell(Spot { source, offset }, lane);
        (0..).zip(&call.result).map(draw).collect()
    }

    /// The result of an earlier call that asked the same of the same memory.
    fn earlier_answer(&mut self, event: &Event<'p>) -> Ran<Option<Vec<Scalar>>> {
        self.spend(self.trace.events.len() as u64 / 8)?;
        let bare = |&(_, it): &(Lane, Scalar)| (it.bits, it.loose, it.state);
        for earlier in self.trace.events.iter().filter(|it| it.asks_like(event)) {
            let is_unchanged = |(object, now): &(ObjectId, Contents)| {
                let then = earlier.seen.iter().find(|it| it.0 == *object);
                then.is_none_or(|(_, then)| now.equals(then, self.world))
            };
            if earlier.arguments.iter().map(bare).eq(event.arguments.iter().map(bare))
                && event.seen.iter().all(is_unchanged)
            {
                return Ok(Some(earlier.results.clone()));
            }
        }
        Ok(None)
    }

    /// Each object comes after the one that holds its address. Notes which of them escape.
    fn reached_by(&mut self, event: &Event<'p>) -> Vec<Reached> {
        let (memory, call, conduct) = (&self.trace.memory, event.call, event.call.conduct);
        let can_keep = conduct.other_memory.is_all();
        let mut pending = Vec::new();
        for (argument, (_, value)) in call.arguments.iter().zip(&event.arguments) {
            let (usage, access) = (argument.usage, conduct.argument_memory & argument.usage.access);
            if argument.lane == Lane::Pointer {
                pending.push((value.provenance, access, can_keep && !usage.is_not_kept));
            }
        }
        if !conduct.other_memory.is_empty() {
            let shared = memory.lasting().filter(|&it| memory.get(it).kind == Kind::Shared);
            for object in shared.chain(self.escaped.iter().copied()) {
                pending.push((Provenance { object, loan: 0 }, conduct.other_memory, false));
            }
        }
        let (mut reached, mut next) = (Vec::<Reached>::new(), 0);
        while let Some(&(pointer, wanted, is_kept)) = pending.get(next) {
            next += 1;
            let access = self.allowed(pointer, wanted, call);
            if is_kept && access.is_all() && memory.get(pointer.object).kind != Kind::Shared {
                self.escaped.insert(pointer.object);
            }
            let index = reached.iter().position(|it| it.0 == pointer.object).unwrap_or_else(|| {
                reached.push((pointer.object, Access::empty()));
                reached.len() - 1
            });
            if (access - reached[index].1).contains(Access::READ) {
                let bytes = memory.get(pointer.object).contents.written().iter().flatten();
                let mut held: Vec<_> =
                    bytes.map(|it| it.provenance).filter(|it| it.object != 0).collect();
                held.dedup();
                pending.extend(held.into_iter().map(|it| (it, conduct.other_memory, can_keep)));
            }
            reached[index].1 |= access;
        }
        reached
    }

    /// As much of `wanted` as a callee may do through `pointer` without being undefined.
    fn allowed(&self, pointer: Provenance, wanted: Access, call: &Call) -> Access {
        let (object, promises) = (self.trace.memory.get(pointer.object), &self.trace.promises);
        let is_barred = matches!(object.kind, Kind::Empty | Kind::Constant)
            || object.life != Life::Alive
            || object.is_opaque
            || object.is_sealed
            || (object.kind == Kind::Stack && call.conduct.is_tail)
            || promises.is_reserved(pointer);
        let is_allowed =
            |access: &Access| !is_barred && promises.objection(pointer, *access).is_none();
        wanted.iter().filter(is_allowed).collect()
    }
}
