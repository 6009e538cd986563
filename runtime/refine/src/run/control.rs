//! The loop that runs a function's ops.

use super::memory::{Contents, Fill, Kind, Life};
use super::values::{definite, repack};
use super::{Bound, MOST_DEPTH, Ran, Run, Step, Stop};
use crate::code::{Body, Slot};
use crate::op::{Call, Callee, Edge, Op};
use crate::rules::{Operator, int};
use crate::value::{Byte, Lane, ObjectId, Scalar, State};

/// The state of a function as it enters a block, to see whether it ever comes back to it.
struct Landmark {
    block: u32,
    changes: u64,
    frame: Vec<Scalar>,
}

impl<'p> Run<'_, 'p> {
    /// Takes its arguments from `trace.values`, and leaves its result there.
    pub(super) fn enter(&mut self, body: &'p Body) -> Ran {
        if self.depth == MOST_DEPTH {
            return Err(Stop::Overran(Bound::Depth));
        }
        let room = body.frame.len() as u64;
        self.reserve(room)?;
        let mut frame = self.trace.spare_frames.pop().unwrap_or_default();
        frame.clone_from(&body.frame);
        let count = body.parameter_lanes().count();
        frame[1..=count].copy_from_slice(&self.trace.values[..count]);
        let (stack_height, first_object) = (self.stack.len(), self.trace.memory.objects.len());
        let promises = self.trace.promises.enter(body, &mut frame, first_object as ObjectId);
        self.depth += 1;
        self.sure_returns += u32::from(body.conduct.will_return);

        let mut ran = self.execute(body, &mut frame);

        if promises && ran.is_ok() {
            ran = self.keep_last_promises(body, &frame);
        }
        self.sure_returns -= u32::from(body.conduct.will_return);
        self.depth -= 1;
        for object in self.stack.drain(stack_height..) {
            self.trace.memory.end_life(object, Life::Freed);
        }
        self.trace.memory.used = self.trace.memory.used.saturating_sub(room);
        self.trace.spare_frames.push(frame);
        ran
    }

    fn execute(&mut self, body: &'p Body, frame: &mut [Scalar]) -> Ran {
        let (mut next, mut block_start, mut landmark) = (0, 0, None);
        let is_logged = self.trace.log.is_some();
        self.trace.visits[body.first_block as usize] += 1;
        loop {
            if is_logged {
                self.log_step(body, next, frame);
            }
            let op = &body.ops[next];
            next += 1;
            let at = |slot: &Slot| &frame[*slot as usize];
            let edge = match op {
                Op::Compute { to, how, operands: slots @ [a, b, c] } => {
                    let (a, b, c) = (at(a), at(b), at(c));
                    // Nearly every step is of this kind, so it skips the general way.
                    frame[*to as usize] = if let Operator::Int(op) = how.operator
                        && a.is_known() & b.is_known() & c.is_known()
                        && let Ok(bits) = int::apply(op, how, [a.bits, b.bits, c.bits])
                    {
                        Scalar::known(bits)
                    } else {
                        self.compute(how, [*a, *b, *c], slots[0] == slots[1])?
                    };
                    continue;
                }
                Op::Copy { to, from } => {
                    frame[*to as usize] = *at(from);
                    continue;
                }
                Op::Jump(edge) => edge,
                Op::Branch { condition, edges } if at(condition).is_known() => {
                    &edges[usize::from(at(condition).bits == 0)]
                }
                Op::Branch { condition, edges } => &edges[self.case_of(*at(condition), &[1])?],
                Op::Switch { value, cases, edges } => &edges[self.case_of(*at(value), cases)?],
                Op::Return { from } => {
                    self.trace.values.clear();
                    self.trace.values.extend(&frame[*from as usize..][..body.result.lanes.len()]);
                    return self.spend((next - block_start) as u64);
                }
                _ => {
                    self.perform(op, frame)?;
                    continue;
                }
            };
            self.spend((next - block_start) as u64)?;
            for &(to, from) in &edge.copies {
                frame[to as usize] = frame[from as usize];
            }
            self.trace.visits[(body.first_block + edge.block) as usize] += 1;
            block_start = body.starts[edge.block as usize] as usize;
            if block_start < next && self.trace.steps > self.most_steps / 2 {
                self.watch(&mut landmark, edge, frame)?;
            }
            next = block_start;
        }
    }

    /// The ops that neither jump nor are common enough to need a short cut.
    fn perform(&mut self, op: &'p Op, frame: &mut [Scalar]) -> Ran {
        let at = |slot: Slot| frame[slot as usize];
        let (to, value) = match *op {
            Op::Select { to, condition, arms } => (to, self.select(at(condition), arms.map(at))),
            Op::Either { to, arms } => (to, self.either(arms.map(at))),
            Op::Freeze { to, from, width } => (to, self.freeze(at(from), width)),
            Op::Vouch { to, from, lane, ref facts } => (to, self.vouch(at(from), lane, facts)?),
            Op::Alloca { to, count, size, align, is_alive } => {
                (to, self.alloca(at(count), size, align, is_alive)?)
            }
            Op::Malloc { to, factors, is_zeroed } => (to, self.malloc(factors.map(at), is_zeroed)?),
            Op::Offset { to, base, flags, ref indices } => {
                (to, self.offset(at(base), flags, indices, frame))
            }
            Op::Load { to, ref place } => (to, self.load(at(place.pointer), place)?),
            Op::Address { to, pointer } => (to, self.address_of(at(pointer))),
            Op::Pointer { to, address } => (to, self.pointer_at(at(address))),
            _ => return self.act(op, frame),
        };
        frame[to as usize] = value;
        Ok(())
    }

    /// Those of them that do not give exactly one scalar.
    fn act(&mut self, op: &'p Op, frame: &mut [Scalar]) -> Ran {
        let at = |slot: Slot| frame[slot as usize];
        match *op {
            Op::Store { from, ref place } => self.store(at(from), at(place.pointer), place)?,
            Op::Move { target, source, length, may_overlap } => {
                self.move_bytes(at(target), at(source), at(length), may_overlap)?;
            }
            Op::Fill { target, byte, length } => self.fill(at(target), at(byte), at(length))?,
            Op::Free { pointer } => self.free(at(pointer))?,
            Op::Lifetime { pointer, starts } => self.mark_lifetime(at(pointer), starts),
            Op::Relate { pointers, is_equality } => self.relate(pointers.map(at), is_equality),
            Op::ComputeWide { to, ref how, operands } => {
                self.compute_wide(how, operands, to, frame)?;
            }
            Op::Repack { to, from, ref types } => repack(types, from, to, frame),
            Op::Call(ref call) => self.call(call, frame)?,
            Op::Assume { condition } => {
                if definite(at(condition), "its condition is not defined")?.bits == 0 {
                    return Err(Stop::undefined("its condition is false"));
                }
            }
            Op::Doubt(what) => self.doubt_if_first(what),
            Op::Library => self.doubt("what LLVM knows of the C library's functions"),
            Op::Seal { pointer } => self.trace.memory.change(at(pointer).object()).is_sealed = true,
            Op::Tail { pointers } => {
                let is_local = |slot| self.trace.memory.get(at(slot).object()).kind == Kind::Stack;
                if pointers.into_iter().any(is_local) {
                    self.doubt_if_first("a `tail` call that uses a local");
                }
            }
            Op::Undefined(because) => return Err(Stop::undefined(because)),
            _ => unreachable!("`execute` and `perform` run the others"),
        }
        Ok(())
    }

    fn call(&mut self, call: &'p Call, frame: &mut [Scalar]) -> Ran {
        self.trace.values.clear();
        self.trace.values.extend(call.arguments.iter().map(|it| frame[it.slot as usize]));
        match &call.callee {
            Callee::Outside(name) => self.call_outside(name, call)?,
            Callee::Pointer(slot) => self.call_through(frame[*slot as usize], call)?,
        }
        frame[call.to as usize..][..call.result.len()].copy_from_slice(&self.trace.values);
        Ok(())
    }

    fn call_through(&mut self, pointer: Scalar, call: &'p Call) -> Ran {
        let unmodelled = |what: &str| Err(Stop::Unmodelled(what.into()));
        let pointer = definite(pointer, "the callee is not defined")?;
        if pointer.bits == 0 {
            return Err(Stop::undefined("the callee is null"));
        }
        let symbol = self.trace.program.symbol(pointer.object()).filter(|_| pointer.offset() == 0);
        let body = match symbol.and_then(|it| it.function()?.body.as_ref()) {
            Some(Ok(body)) => body,
            Some(Err(what)) => return unmodelled(&what.0),
            None => return unmodelled("a call through a pointer to code outside the module"),
        };
        let given = call.arguments.iter().map(|it| it.lane).take(body.parameter_lanes().count());
        if body.result.lanes != call.result || !body.parameter_lanes().eq(given) {
            return unmodelled("a call whose type is not its callee's");
        }
        self.enter(body)?;
        match call.conduct.never_returns {
            true => Err(Stop::undefined("the call is `noreturn`")),
            false => Ok(()),
        }
    }

    fn keep_last_promises(&mut self, body: &Body, frame: &[Scalar]) -> Ran {
        for parameter in &body.parameters {
            let lanes = &frame[parameter.operand.slots()];
            let differ =
                |(a, b): (&Scalar, &Scalar)| a.is_known() && b.is_known() && a.bits != b.bits;
            if parameter.usage.is_returned && lanes.iter().zip(&self.trace.values).any(differ) {
                return Err(Stop::undefined("another value is marked `returned`"));
            }
            if parameter.usage.is_dead_on_return && !self.is_second() {
                let poison = Fill::With(Byte::of(Scalar::poison(), Lane::Int(8), 0));
                if lanes[0].object() != 0 {
                    self.trace.memory.change(lanes[0].object()).contents = Contents::of(poison);
                }
            }
        }
        for lane in 0..self.trace.values.len() {
            if !self.trace.promises.may_return(self.trace.values[lane].provenance) {
                self.trace.values[lane] = self.poison("the `captures` of a parameter forbids it");
            }
        }
        self.trace.promises.leave();
        Ok(())
    }

    /// The index of the case that `value` takes, which for the default is past them all.
    fn case_of(&mut self, value: Scalar, cases: &[u128]) -> Ran<usize> {
        if value.state == State::Frozen {
            let is_possible =
                |&index: &usize| cases.get(index).is_none_or(|it| it & !value.loose == value.bits);
            let possible: Vec<_> = (0..=cases.len()).filter(is_possible).collect();
            // The default cannot be taken if the cases name every value.
            let is_covered =
                1usize.checked_shl(value.loose.count_ones()) == Some(possible.len() - 1);
            return Ok(possible[self.choose(possible.len() - usize::from(is_covered))]);
        }
        let value = definite(value, "it branches on a value that is not defined")?;
        Ok(cases.iter().position(|&case| case == value.bits).unwrap_or(cases.len()))
    }

    #[cold]
    fn watch(&self, landmark: &mut Option<Landmark>, edge: &Edge, frame: &[Scalar]) -> Ran {
        let (block, changes) = (edge.block, self.trace.memory.changes);
        match landmark {
            Some(it) if it.block == block && it.changes == changes && it.frame == frame => {
                return Err(Stop::Spins);
            }
            Some(_) => {}
            None => *landmark = Some(Landmark { block, changes, frame: frame.to_vec() }),
        }
        Ok(())
    }

    #[cold]
    fn log_step(&mut self, body: &'p Body, op: usize, frame: &[Scalar]) {
        let Some(log) = &mut self.trace.log else { return };
        let (instruction, depth) = (&body.instructions[body.sources[op] as usize], self.depth);
        let goes_on = op > 0 && body.sources[op - 1] == body.sources[op];
        if !goes_on || log.steps.last().is_none_or(|last| last.depth != depth) {
            let operands =
                instruction.operands.iter().map(|it| frame[it.slots()].to_vec()).collect();
            log.steps.push(Step { instruction, depth, operands });
        }
    }
}
