//! Which tests to run.

use std::collections::BTreeSet;

use support::{Problem, Result, text};

use crate::manifest::{Manifest, Part, Test};

/// The default is all that count toward the score.
#[derive(Debug, Clone, Default)]
pub struct Selection {
    pub part: Part,
    /// A test is taken if its name has one of these in it, in any letter case.
    pub filters: Vec<String>,
    /// A test is taken if it has one of these. A requirement counts as a label.
    pub labels: Vec<String>,
}

impl Selection {
    pub fn all(part: Part) -> Self {
        Self { part, ..Self::default() }
    }

    pub(crate) fn labelled(part: Part, label: &str) -> Self {
        Self { labels: vec![label.to_owned()], ..Self::all(part) }
    }

    /// What this takes of each part. A bonus test must be asked for, and a selection of nothing,
    /// which would otherwise pass, is refused.
    pub fn divide(self, manifest: &Manifest, with_hidden: bool) -> Result<Vec<Self>> {
        let tests =
            |part| manifest.rubric(part).tests.iter().filter(|it| with_hidden || !it.hidden);
        let takes_any = |it: &Self| tests(it.part).any(|test| it.takes(manifest, test));
        let bonus = Self { part: Part::Bonus, ..self.clone() };
        if takes_any(&self) {
            let is_scored = |label: &String| takes_any(&Self::labelled(Part::Score, label));
            let labels = self.labels.iter().filter(|label| !is_scored(label)).cloned().collect();
            let bonus = Self { labels, ..bonus };
            let is_asked_for = !bonus.labels.is_empty() && takes_any(&bonus);
            return Ok(if is_asked_for { vec![self, bonus] } else { vec![self] });
        }
        if takes_any(&bonus) {
            return Ok(vec![bonus]);
        }
        let (kind, choices): (_, BTreeSet<_>) = if self.filters.is_empty() {
            let of_part = |&part| tests(part).flat_map(move |test| labels(manifest, part, test));
            ("labels", manifest.parts().iter().flat_map(of_part).collect())
        } else {
            ("tests", tests(Part::Score).map(|test| test.name.clone()).collect())
        };
        let options = self.filters.iter().flat_map(|filter| ["--filter", filter]);
        let options = options.chain(self.labels.iter().flat_map(|label| ["--label", label]));
        Err(Problem::input(format!("no test matches {}", text::command(options)))
            .help(format!("the {kind} are {}", text::list(choices))))
    }

    pub(crate) fn takes(&self, manifest: &Manifest, test: &Test) -> bool {
        let name = test.name.to_lowercase();
        let is_named = |filter: &String| name.contains(&filter.to_lowercase());
        let is_labelled = |wanted: &String| {
            labels(manifest, self.part, test).iter().any(|own| own.eq_ignore_ascii_case(wanted))
        };
        (self.filters.is_empty() || self.filters.iter().any(is_named))
            && (self.labels.is_empty() || self.labels.iter().any(is_labelled))
    }
}

fn labels(manifest: &Manifest, part: Part, test: &Test) -> Vec<String> {
    [manifest.labels_of(part, test), test.requirements.clone()].concat()
}
