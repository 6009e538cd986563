//! Stdout must refine the case's IR, and save as much of its cost as the reference solution does.

use std::sync::Arc;

use contain::{MachineFault, Runner};
use passes::{Followed, Module};

use super::judgement::{Check, Judgement};
use super::refines::Refines;
use crate::costs::Baseline;
use crate::observation::Observation;
use crate::report::{Cost, Difference, Rewrite};
use crate::transformation::Transformation;

#[derive(Debug)]
pub(super) struct Saves(pub Arc<Transformation>);

impl Check for Saves {
    fn judge(&self, seen: &Observation, tools: &dyn Runner) -> Result<Judgement, MachineFault> {
        let (judgement, functions) = Refines(self.0.clone()).follow(seen, tools)?;
        let Some(functions) = functions else { return Ok(judgement) };
        let Some(baseline) = self.0.baseline.get() else {
            let before = functions.iter().map(|it| it.was).sum();
            let after = functions.iter().map(|it| it.is.unwrap_or(it.was)).sum();
            let cost = Some(Cost { before, after, reference: None });
            return Ok(Judgement { credit: None, cost, ..judgement });
        };
        let costs = beside(&functions, baseline);
        let [before, after, reference] =
            [0, 1, 2].map(|side| costs.iter().map(|it| it.1[side]).sum());
        let cost = Some(Cost { before, after, reference: Some(reference) });
        if after <= reference {
            return Ok(Judgement { cost, ..judgement });
        }
        let share =
            before.saturating_sub(after) as f64 / before.saturating_sub(reference).max(1) as f64;
        let rule = format!(
            "In all, the cost goes from {before} to {after}, and with the reference solution to {reference}. That earns {}%.",
            (share * 100.0) as u32
        );
        let rewrite = Rewrite { rule, ..self.shortfall(&costs, seen).unwrap_or_default() };
        Ok(Judgement {
            credit: Some(share),
            differences: vec![Difference::Rewrite(rewrite)],
            symptom: Some("the output costs too much".into()),
            cost,
            ..judgement
        })
    }

    fn describe(&self) -> Vec<String> {
        let weights = self.0.weights.0.iter().map(|(opcode, weight)| format!("{opcode} {weight}"));
        let cost =
            format!("cost: no more than the reference's, with {}", support::text::list(weights));
        [Refines(self.0.clone()).describe(), vec![cost]].concat()
    }
}

/// Each function's name, and its cost before, now and with the reference. One that can be counted
/// only with the reference is given that cost.
fn beside<'f>(functions: &'f [Followed], baseline: &Baseline) -> Vec<(&'f str, [u64; 3])> {
    let known = functions.iter().enumerate().filter_map(|(at, it)| Some((it, baseline.of(at)?)));
    known
        .map(|(it, reference)| (&*it.name, [it.was, it.is.unwrap_or(reference), reference]))
        .collect()
}

impl Saves {
    /// The first function that costs too much, so that an example comes before its variants.
    fn shortfall(&self, costs: &[(&str, [u64; 3])], seen: &Observation) -> Option<Rewrite> {
        let &(name, [_, is, reference]) =
            costs.iter().find(|(_, [_, is, reference])| is > reference)?;
        let texts = [&*self.0.before, &*String::from_utf8_lossy(&seen.stdout)].map(Module::new);
        let [before, after] = texts.map(|module| {
            let is_shown = self.0.is_rewrite && costs.len() > 1;
            let place = module.names().position(|it| it == name).filter(|_| is_shown);
            place.map(|it| module.text_of(it)).unwrap_or_default()
        });
        let (expected, actual) =
            (format!("a cost of {reference} or less"), format!("a cost of {is}"));
        Some(Rewrite { before, after, expected, actual, ..Rewrite::default() })
    }
}
