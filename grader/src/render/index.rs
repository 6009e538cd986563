//! A report in which anything is found at once, however many tests it has.

use std::collections::{BTreeMap, BTreeSet};

use derive_more::Deref;

use crate::manifest::possible_owners;
use crate::report::{CaseResult, Cause, Report, RequirementScore, TestResult};

#[derive(Deref)]
pub(super) struct Index<'a> {
    #[deref(forward)]
    report: &'a Report,
    tests: BTreeSet<&'a str>,
    requirements: BTreeMap<&'a str, &'a RequirementScore>,
    /// These two are by the case's id.
    cases: BTreeMap<&'a str, (&'a TestResult, &'a CaseResult)>,
    causes: BTreeMap<&'a str, &'a Cause>,
}

impl<'a> Index<'a> {
    pub(super) fn of(report: &'a Report) -> Self {
        let cases = |test: &'a TestResult| test.cases.iter().map(move |it| (&*it.id, (test, it)));
        let failed = |cause: &'a Cause| cause.cases.iter().map(move |id| (&**id, cause));
        Self {
            report,
            tests: report.tests.iter().map(|test| &*test.name).collect(),
            requirements: report.requirements.iter().map(|it| (&*it.id, it)).collect(),
            cases: report.tests.iter().flat_map(cases).collect(),
            causes: report.causes.iter().flat_map(failed).collect(),
        }
    }

    /// Whether the requirement `id` only stands for a test's own points.
    pub(super) fn is_a_tests(&self, id: &str) -> bool {
        possible_owners(id).any(|test| self.tests.contains(test))
    }

    pub(super) fn requirement(&self, id: &str) -> Option<&'a RequirementScore> {
        self.requirements.get(id).copied()
    }

    pub(super) fn case(&self, id: &str) -> Option<(&'a TestResult, &'a CaseResult)> {
        self.cases.get(id).copied()
    }

    /// The cause that the failure of the case `id` belongs to.
    pub(super) fn cause_of(&self, id: &str) -> Option<&'a Cause> {
        self.causes.get(id).copied()
    }
}
