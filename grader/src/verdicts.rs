//! From what the cases did to a report. Values in, values out.

use contain::Protections;
use cxx::Rejection;
use support::text::clip;

use crate::judge::Attempt;
use crate::lab::manifest::Test;
use crate::plan::{Case, Plan, Row};
use crate::report::{self, CaseResult, Cause, Milestone, Report, Status, TestResult};
use crate::{Lab, diagnose};

/// Of a long stderr, the first and the last lines that are kept. The cause is usually at its end.
const STDERR_LINES: (usize, usize) = (3, 9);

#[derive(Debug, Clone, Copy)]
pub enum Evidence<'a> {
    /// With the cases that were selected.
    NotBuilt(&'a Rejection, &'a [(&'a Test, &'a Case)]),
    /// One for each case that was selected.
    Attempts(&'a [Attempt<'a>]),
}

#[derive(Debug)]
pub struct Verdicts<'a> {
    pub lab: &'a Lab,
    pub plan: &'a Plan<'a>,
    pub evidence: Evidence<'a>,
}

impl Verdicts<'_> {
    pub fn report(&self, seed: u64, protections: Protections) -> Report {
        let manifest = &self.lab.manifest;
        let tests: Vec<_> = self.plan.rows.iter().map(|row| self.test(row)).collect();
        let mut requirements = self.lab.rubric().score(&tests);
        requirements.retain(|requirement| self.is_at_stake(&requirement.id));
        Report {
            version: report::VERSION,
            lab: manifest.id.clone(),
            title: manifest.title.clone(),
            seed,
            built: matches!(self.evidence, Evidence::Attempts(_)),
            score: requirements.iter().map(|requirement| requirement.score).sum(),
            max_score: requirements.iter().map(|requirement| requirement.max_score).sum(),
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

    /// A test's own points go with it, where it is hidden or its runner skips it.
    fn is_at_stake(&self, id: &str) -> bool {
        let is_skipped = |case| self.attempt(case).is_some_and(Attempt::is_skipped);
        let owner = self.lab.manifest.tests.iter().find(|test| test.owns(id));
        owner.is_none_or(|it| {
            self.plan
                .rows
                .iter()
                .any(|row| row.test.name == it.name && !row.cases.iter().all(is_skipped))
        })
    }

    fn attempt(&self, case: &Case) -> Option<&Attempt<'_>> {
        let Evidence::Attempts(attempts) = self.evidence else { return None };
        attempts.iter().find(|attempt| attempt.case.id == case.id)
    }

    fn status(&self, case: &Case) -> Status {
        match (self.evidence, self.attempt(case)) {
            (_, Some(attempt)) if attempt.is_skipped() => Status::Skipped,
            (_, Some(attempt)) if !attempt.failed() => Status::Passed,
            (_, Some(_)) => Status::Failed,
            (Evidence::NotBuilt(_, cases), _) if cases.iter().any(|(_, it)| it.id == case.id) => {
                Status::Failed
            }
            _ => Status::Skipped,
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
        let failed = self.attempt(case).filter(|attempt| attempt.failed());
        CaseResult {
            id: case.id.clone(),
            mode: case.mode.clone(),
            status: self.status(case),
            requirements: case.requirements.clone(),
            counted: case.is_ready(),
            command: case.command.clone(),
            differences: failed.map(|attempt| attempt.differences.clone()).unwrap_or_default(),
            stderr: failed.map(|attempt| self.excerpt(&attempt.seen.stderr)).unwrap_or_default(),
        }
    }

    fn excerpt(&self, stderr: &str) -> Vec<String> {
        let noise = self.lab.manifest.noise.as_ref();
        let is_noise = |line| noise.is_some_and(|noise| noise.payload(line).is_some());
        let mut lines: Vec<_> = stderr.lines().filter(|line| !is_noise(line)).map(clip).collect();
        let cut = STDERR_LINES.0..lines.len().saturating_sub(STDERR_LINES.1);
        if cut.len() > 1 {
            lines.splice(cut.clone(), [format!("[{} lines are left out here]", cut.len())]);
        }
        lines
    }

    fn milestone(&self, number: usize, title: &str) -> Milestone {
        let cases = self.plan.cases().filter(|case| case.is_ready() && case.milestone == number);
        let statuses: Vec<_> = cases.map(|case| self.status(case)).collect();
        let passed = statuses.iter().filter(|status| **status == Status::Passed).count();
        Milestone { title: title.to_owned(), passed, cases: statuses.len() }
    }

    fn causes(&self) -> Vec<Cause> {
        match self.evidence {
            Evidence::NotBuilt(rejection, cases) => {
                let ids = cases.iter().map(|(_, case)| case.id.clone()).collect();
                vec![diagnose::build(self.lab, rejection, ids)]
            }
            Evidence::Attempts(attempts) => {
                diagnose::causes(self.lab, attempts.iter().filter(|it| it.failed()).collect())
            }
        }
    }
}
