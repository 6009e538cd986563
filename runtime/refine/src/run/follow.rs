//! A second function's calls must be the first's, and get the same answers.

use super::trace::Event;
use super::{Difference, Ran, Run, Stop, Trace};
use crate::code::Access;
use crate::value::{Byte, Provenance, Scalar};

impl<'p> Run<'_, 'p> {
    pub(super) fn follow(&mut self, first: &Trace<'p>, event: &Event<'p>) -> Ran {
        // The first function's attributes say what kind of call it is.
        let is_question = match first.events.iter().find(|it| it.callee == event.callee) {
            Some(namesake) if namesake.is_effect() && !event.is_effect() => {
                first.events.iter().any(|it| it.asks_like(event))
            }
            _ => !event.is_effect(),
        };
        self.spend(first.events.len() as u64 / 64)?;
        if is_question {
            return self.ask(first, event);
        }
        let Some((number, expected)) = self.next_effect(first) else {
            return Err(self.other_calls(first, None, Some(event)));
        };
        if expected.callee != event.callee || expected.results.len() != event.call.result.len() {
            return Err(self.other_calls(first, Some(expected), Some(event)));
        }
        if let Err(stop) = self.compare_calls(first, expected, event) {
            self.excuse([Some(expected), Some(event)]);
            return Err(stop);
        }
        check_promises(expected, event)?;
        if first.last_event == Some(number) {
            self.check_questions(first)?;
            return match event.may_not_return || expected.is_enclosed {
                true => Err(Stop::Exited),
                false => Err(Stop::undefined("the callee need not return, against `willreturn`")),
            };
        }
        if event.call.conduct.never_returns {
            return Err(Stop::undefined("the call is `noreturn`, and the callee may return"));
        }
        for &original in &expected.overwritten {
            match self.counterpart(first, original) {
                Some(object) => self.overwrite(object, original, number as u32),
                None => self.doubt("a local whose address a declared function may know"),
            }
        }
        self.next_event = number + 1;
        self.era += usize::from(expected.call.conduct.inaccessible_memory.contains(Access::WRITE));
        self.take_results(expected, event);
        Ok(())
    }

    /// A call that changes nothing may be any that the first function makes.
    fn ask(&mut self, first: &Trace<'p>, event: &Event<'p>) -> Ran {
        self.spend(first.events.len() as u64 / 8)?;
        let (mut answer, mut nearest, doubt) = (None, None, self.trace.doubt);
        for (number, candidate) in
            first.events.iter().enumerate().filter(|it| it.1.asks_like(event))
        {
            let is_same_type = candidate.results.len() == event.call.result.len();
            match self.compare_calls(first, candidate, event) {
                // The first function may have asked with poison too, and got poison.
                Ok(()) if is_same_type => {
                    self.asked.push(number);
                    answer = answer
                        .filter(|it: &&Event<'_>| !it.results.iter().any(|it| it.is_poison()));
                    answer.get_or_insert(candidate);
                }
                Ok(()) => {}
                Err(stop @ Stop::Differs(_)) => nearest = Some(stop),
                Err(stop) => return Err(stop),
            }
        }
        match answer {
            Some(answer) => {
                self.trace.doubt = doubt;
                check_promises(answer, event)?;
                self.take_results(answer, event);
            }
            None if event.call.conduct.is_speculatable => {
                self.trace.values.resize(event.call.result.len(), Scalar::default());
            }
            None => {
                return Err(nearest.unwrap_or_else(|| self.other_calls(first, None, Some(event))));
            }
        }
        Ok(())
    }

    fn take_results(&mut self, expected: &Event<'p>, event: &Event<'p>) {
        self.trace.values.extend(event.returned());
        if self.trace.values.len() != event.call.result.len() {
            // Loans are numbered in each run on its own, and so are locals.
            let ours = |it: &Scalar| match self.partners.get(&it.object()) {
                _ if it.object() == 0 => Scalar { provenance: Provenance::default(), ..*it },
                Some(&partner) => Scalar::pointer(partner, it.offset()),
                None => Scalar::pointer(it.object(), it.offset()),
            };
            self.trace.values = expected.results.iter().map(ours).collect();
        }
    }

    fn next_effect<'t>(&self, first: &'t Trace<'p>) -> Option<(usize, &'t Event<'p>)> {
        first.events.iter().enumerate().skip(self.next_event).find(|(_, it)| it.is_effect())
    }

    /// At the end, no effect may be left, nor a call that might never have come back.
    pub(super) fn check_all_followed(&mut self, first: &Trace<'p>) -> Ran {
        match self.next_effect(first) {
            Some((_, missing)) => Err(self.other_calls(first, Some(missing), None)),
            None => self.check_questions(first),
        }
    }

    fn check_questions(&mut self, first: &Trace<'p>) -> Ran {
        let made = &first.events[..first.last_event.unwrap_or(first.events.len())];
        self.asked.sort_unstable();
        let is_missing = |(number, it): &(usize, &Event<'_>)| {
            !it.is_effect() && it.may_not_return && self.asked.binary_search(number).is_err()
        };
        match made.iter().enumerate().find(is_missing) {
            Some((_, missing)) => Err(self.other_calls(first, Some(missing), None)),
            None => Ok(()),
        }
    }

    fn other_calls(
        &mut self,
        first: &Trace<'p>,
        expected: Option<&Event<'p>>,
        made: Option<&Event<'p>>,
    ) -> Stop {
        // LLVM drops `printf("")`, and turns other calls into `puts` or `putchar`.
        if let Some(printf) =
            expected.filter(|it| it.call.conduct.is_stdio && !it.callee.ends_with("char"))
        {
            let format = printf.arguments.first().map_or_else(Scalar::default, |it| it.1);
            let start =
                first.memory.get(format.object()).contents.byte(format.offset(), self.world);
            if start == Byte::default() || made.is_some_and(|it| it.call.conduct.is_stdio) {
                self.doubt("what LLVM knows of `printf`");
            }
        }
        self.excuse([expected, made]);
        let deed = |trace: &Trace<'_>, event: Option<&Event<'_>>| match event {
            Some(event) => event.deed(trace.program),
            None => "makes no such call".into(),
        };
        Stop::Differs(Box::new(Difference {
            deeds: [deed(first, expected), deed(self.trace, made)],
            steps: [expected, made].map(|event| event?.step),
            values: None,
        }))
    }

    fn excuse(&mut self, events: [Option<&Event<'p>>; 2]) {
        if events.into_iter().flatten().any(|it| it.is_effect() && it.may_be_moved()) {
            self.doubt("moving or dropping a call that only writes to memory");
        }
    }
}

/// A rewrite may not promise more of a callee than was known.
fn check_promises(expected: &Event<'_>, event: &Event<'_>) -> Ran {
    let (known, claimed) = (expected.call.conduct, event.call.conduct);
    let mut arguments = expected.call.arguments.iter().zip(&event.call.arguments);
    let claims_more = arguments
        .any(|(old, new)| !new.usage.access.contains(old.usage.access & known.argument_memory))
        || !claimed.argument_memory.contains(known.argument_memory)
        || !claimed.other_memory.contains(known.other_memory)
        || !claimed.inaccessible_memory.contains(known.inaccessible_memory)
        || (claimed.will_return && !known.will_return);
    if claims_more && !expected.is_enclosed && !known.is_stdio {
        return Err(Stop::undefined("its attributes promise more than is known of the callee"));
    }
    Ok(())
}
