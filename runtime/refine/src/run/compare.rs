//! Refinement: whether what a second function gives is among what the first allows.

use super::memory::{Contents, Kind, Life};
use super::trace::Event;
use super::{Difference, Ran, Run, Stop, Trace};
use crate::code::Body;
use crate::show;
use crate::value::{Lane, ObjectId, Scalar, State};

impl<'p> Run<'_, 'p> {
    fn allows(&mut self, first: &Trace<'p>, theirs: Scalar, ours: Scalar) -> bool {
        if theirs.is_poison() || ours.is_poison() {
            return theirs.is_poison();
        }
        if ours.loose & !theirs.loose != 0
            || (ours.state == State::Undef && theirs.state != State::Undef)
        {
            return false;
        }
        let object = first.memory.get(theirs.object());
        if object.is_local() {
            return self.pair_locals(theirs, ours);
        }
        // Constants may be renamed, merged and cut, as long as they hold the same.
        let other = self.trace.memory.get(ours.object());
        if object.kind == Kind::Constant && other.kind == Kind::Constant {
            let left = |size: u64, pointer: Scalar| size.saturating_sub(pointer.offset());
            let length = left(object.size, theirs).min(left(other.size, ours));
            let length = length
                .min(object.contents.written().len().max(other.contents.written().len()) as u64);
            let is_same = |at| {
                let byte = object.contents.byte(theirs.offset() + at, self.world);
                byte.is_like(other.contents.byte(ours.offset() + at, self.world))
            };
            return (0..length).all(is_same) && (length > 0 || theirs.offset() == ours.offset());
        }
        (theirs.bits ^ ours.bits) & !theirs.loose == 0
    }

    /// Nobody outside knows where a local lies, so any one can stand for it, if it always does.
    fn pair_locals(&mut self, theirs: Scalar, ours: Scalar) -> bool {
        let is_pair = self.trace.memory.get(ours.object()).is_local()
            && theirs.offset() == ours.offset()
            && *self.partners.entry(theirs.object()).or_insert(ours.object()) == ours.object();
        if !is_pair && ours.bits != 0 {
            self.doubt("a pointer to a local that has been merged, split or replaced");
        }
        is_pair
    }

    /// The second function's object for one of the first's.
    pub(super) fn counterpart(&self, first: &Trace<'p>, id: ObjectId) -> Option<ObjectId> {
        let theirs = first.memory.get(id);
        if theirs.is_local() {
            return self.partners.get(&id).copied();
        }
        // A pass over the whole module may drop an internal variable, or change its type.
        let ours = self.trace.memory.get(id);
        Some(id).filter(|_| {
            theirs.kind != Kind::Private || (ours.kind, ours.size) == (theirs.kind, theirs.size)
        })
    }

    pub(super) fn compare_calls(
        &mut self,
        first: &Trace<'p>,
        theirs: &Event<'p>,
        ours: &Event<'p>,
    ) -> Ran {
        let is_same_type =
            theirs.arguments.iter().map(|it| it.0).eq(ours.arguments.iter().map(|it| it.0));
        let mut pairs = theirs.arguments.iter().zip(&ours.arguments).map(|(a, b)| [a.1, b.1]);
        let values = pairs.find(|&[a, b]| !self.allows(first, a, b));
        if values.is_some() || !is_same_type {
            let deeds = [theirs.deed(first.program), ours.deed(self.trace.program)];
            let steps = [theirs.step, ours.step];
            return Err(Stop::Differs(Box::new(Difference { deeds, steps, values })));
        }
        for (object, contents) in &theirs.seen {
            self.compare_object(first, *object, contents, Some(theirs))?;
        }
        Ok(())
    }

    pub(super) fn compare_endings(&mut self, first: &Trace<'p>, body: &Body) -> Ran {
        self.check_all_followed(first)?;
        for lane in 0..first.values.len() {
            let (theirs, ours) = (first.values[lane], self.trace.values[lane]);
            if !self.allows(first, theirs, ours) {
                let deeds = [first.deed(&body.result), self.trace.deed(&body.result)];
                let steps = [first.last_step(), self.trace.last_step()];
                let values = Some([theirs, ours]);
                return Err(Stop::Differs(Box::new(Difference { deeds, steps, values })));
            }
        }
        if first.memory.changes == 0 && self.trace.memory.changes == 0 {
            return Ok(());
        }
        for object in first.memory.lasting() {
            self.compare_object(first, object, &first.memory.get(object).contents, None)?;
        }
        // Comparing one block of the heap may pair more.
        let mut compared = std::collections::BTreeSet::new();
        while let Some(&id) = self.partners.keys().find(|id| !compared.contains(*id)) {
            compared.insert(id);
            if first.memory.get(id).life == Life::Alive {
                self.compare_object(first, id, &first.memory.get(id).contents, None)?;
            }
        }
        Ok(())
    }

    /// `theirs` is what the first function had in object `id`, at `call` or else at its end.
    fn compare_object(
        &mut self,
        first: &Trace<'p>,
        id: ObjectId,
        theirs: &Contents,
        call: Option<&Event<'p>>,
    ) -> Ran {
        let Some(partner) = self.counterpart(first, id) else { return Ok(()) };
        let ours = self.trace.memory.get(partner).contents.clone();
        let (size, mut done) = (first.memory.get(id).size, 0);
        self.spend(ours.written().len() as u64 / 64)?;
        for offset in theirs.suspects(&ours).take_while(|&offset| offset < size) {
            if offset < done {
                continue;
            }
            let is_pointer =
                theirs.byte(offset, self.world).provenance.object != 0 && offset + 8 <= size;
            let lane = if is_pointer { Lane::Pointer } else { Lane::Int(8) };
            done = offset + lane.bytes();
            let [a, b] = [theirs, &ours].map(|it| it.read(offset, lane, self.world));
            if self.allows(first, a, b) {
                continue;
            }
            if is_pointer && a.object() == 0 {
                self.doubt("a part of a pointer");
            }
            // The last stores say what type to show the bytes as.
            let stores = [
                last_store(first, id, offset, call.and_then(|it| it.step)),
                last_store(self.trace, partner, offset, None),
            ];
            let (_, offset, lane) = stores[0].or(stores[1]).unwrap_or((0, offset, lane));
            let values = [theirs, &ours].map(|it| it.read(offset, lane, self.world));
            let place = show::address(first.program, id, offset);
            let deed = |(trace, value): (&Trace<'_>, Scalar)| {
                let holding = format!("{} at {place}", show::typed(trace.program, lane, value));
                match call {
                    Some(call) => format!("{} with {holding}", call.deed(first.program)),
                    None => format!("leaves {holding}"),
                }
            };
            let deeds = [(first, values[0]), (&*self.trace, values[1])].map(deed);
            let steps = stores.map(|store| Some(store?.0));
            return Err(Stop::Differs(Box::new(Difference { deeds, steps, values: Some(values) })));
        }
        Ok(())
    }
}

/// The step, the offset and the type of the last store to a byte, up to step `until`.
fn last_store(
    trace: &Trace<'_>,
    object: ObjectId,
    byte: u64,
    until: Option<usize>,
) -> Option<(usize, u64, Lane)> {
    let covers = |(step, pointer, lane): &&(usize, Scalar, Lane)| {
        let is_in_time = until.is_none_or(|until| *step < until);
        is_in_time
            && pointer.object() == object
            && byte.wrapping_sub(pointer.offset()) < lane.bytes()
    };
    let &(step, pointer, lane) = trace.log.as_ref()?.stores.iter().rfind(covers)?;
    Some((step, pointer.offset(), lane))
}
