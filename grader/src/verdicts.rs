//! From what the cases did to a report. Values in, values out.

use std::collections::BTreeMap;

use contain::Protections;
use cxx::Rejection;
use support::text::clip;

use crate::Lab;
use crate::diagnose::{self, Failure};
use crate::judge::{Difference, judge};
use crate::observation::Observation;
use crate::plan::{Case, Plan, Row};
use crate::report::{self, CaseResult, Cause, Milestone, Report, Status, TestResult};

const STDERR_LINES: usize = 12;

#[derive(Debug, Clone, Copy)]
pub enum Evidence<'a> {
    NotBuilt(&'a Rejection),
    /// One for each case that was selected.
    Observed(&'a [Observation]),
}

#[derive(Debug)]
pub struct Verdicts<'a> {
    lab: &'a Lab,
    plan: &'a Plan<'a>,
    evidence: Evidence<'a>,
    /// By the id of the case. One that was not selected has none.
    verdicts: BTreeMap<&'a str, Verdict<'a>>,
}

#[derive(Debug)]
enum Verdict<'a> {
    Passed,
    Failed(&'a Observation, Vec<Difference>),
    NotBuilt,
}

impl<'a> Verdicts<'a> {
    pub fn new(
        lab: &'a Lab,
        plan: &'a Plan<'a>,
        cases: Vec<&'a Case>,
        evidence: &Evidence<'a>,
    ) -> Self {
        let verdict = |index: usize, case: &Case| {
            let Evidence::Observed(observations) = *evidence else { return Verdict::NotBuilt };
            let (seen, expected) = (&observations[index], case.expected.as_deref());
            let differences = judge(case, expected.expect("only ready cases are selected"), seen);
            if differences.is_empty() {
                Verdict::Passed
            } else {
                Verdict::Failed(seen, differences)
            }
        };
        let verdicts = cases.into_iter().enumerate().map(|(n, case)| (&*case.id, verdict(n, case)));
        Self { lab, plan, evidence: *evidence, verdicts: verdicts.collect() }
    }

    pub fn report(&self, seed: u64, protections: Protections) -> Report {
        let manifest = &self.lab.manifest;
        let tests: Vec<_> = self.plan.rows.iter().map(|row| self.test(row)).collect();
        let requirements = self.lab.rubric().score(&tests);
        Report {
            version: report::VERSION,
            lab: manifest.id.clone(),
            title: manifest.title.clone(),
            seed,
            built: matches!(self.evidence, Evidence::Observed(_)),
            score: requirements.iter().map(|requirement| requirement.score).sum(),
            max_score: self.lab.rubric().max_score(),
            protections,
            modes: manifest.modes.iter().map(|mode| mode.name.clone()).collect(),
            requirements,
            milestones: manifest
                .milestones
                .iter()
                .zip(1..)
                .map(|(t, n)| self.milestone(n, t))
                .collect(),
            tests,
            causes: self.causes(),
        }
    }

    fn status(&self, case: &Case) -> Status {
        match self.verdicts.get(&*case.id) {
            Some(Verdict::Passed) => Status::Passed,
            Some(Verdict::Failed(..) | Verdict::NotBuilt) => Status::Failed,
            None => Status::Skipped,
        }
    }

    fn test(&self, row: &Row<'_>) -> TestResult {
        let test = row.test;
        TestResult {
            name: test.name.clone(),
            status: Status::of(row.cases.iter().map(|case| self.status(case))),
            about: test.about.clone(),
            requirements: test.requirements.clone(),
            labels: [&self.lab.manifest.labels[..], &test.labels].concat(),
            hidden: test.hidden,
            cases: row.cases.iter().map(|case| self.case(case)).collect(),
        }
    }

    fn case(&self, case: &Case) -> CaseResult {
        let (differences, stderr) = match self.verdicts.get(&*case.id) {
            Some(Verdict::Failed(seen, differences)) => (differences.clone(), &*seen.stderr),
            _ => (Vec::new(), ""),
        };
        let noise = self.lab.manifest.noise.as_ref();
        let is_noise = |line| noise.is_some_and(|noise| noise.payload(line).is_some());
        CaseResult {
            id: case.id.clone(),
            mode: case.mode.clone(),
            status: self.status(case),
            requirements: case.requirements.clone(),
            counted: case.is_ready(),
            command: case.command.clone(),
            differences,
            stderr: stderr
                .lines()
                .filter(|line| !is_noise(line))
                .take(STDERR_LINES)
                .map(clip)
                .collect(),
        }
    }

    fn milestone(&self, number: usize, title: &str) -> Milestone {
        let cases = self.plan.cases().filter(|case| case.is_ready() && case.milestone == number);
        let statuses: Vec<_> = cases.map(|case| self.status(case)).collect();
        let passed = statuses.iter().filter(|status| **status == Status::Passed).count();
        Milestone { title: title.to_owned(), passed, cases: statuses.len() }
    }

    fn causes(&self) -> Vec<Cause> {
        if let Evidence::NotBuilt(rejection) = self.evidence {
            let failed = self.plan.cases().filter(|case| self.status(case) == Status::Failed);
            let ids = failed.map(|case| case.id.clone()).collect();
            return vec![diagnose::build(self.lab, rejection.to_string(), ids)];
        }
        let cases =
            self.plan.rows.iter().flat_map(|row| row.cases.iter().map(|case| (row.test, case)));
        let failures = cases.filter_map(|(test, case)| match self.verdicts.get(&*case.id)? {
            Verdict::Failed(seen, differences) => Some(Failure { test, case, seen, differences }),
            Verdict::Passed | Verdict::NotBuilt => None,
        });
        diagnose::causes(self.lab, failures.collect())
    }
}
