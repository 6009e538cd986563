//! From what the cases did to a report. Values in, values out.

use std::collections::{BTreeMap, BTreeSet};

use contain::Protections;
use support::text::clip;

use crate::case::{Attempt, Case};
use crate::manifest::Part;
use crate::plan::{Plan, Row};
use crate::report::{self, CaseResult, Cause, Goal, Milestone, Report, Status, TestResult};
use crate::score::{Stake, scores};

/// Of a long stderr, the first and the last lines that are kept. The cause is usually at its end.
const STDERR_LINES: (usize, usize) = (3, 9);

/// `attempts` is `None` if the code did not build. Each of the `causes` lists its failed cases.
pub(crate) fn report(
    plan: &Plan<'_>,
    attempts: Option<&[Attempt<'_>]>,
    causes: Vec<Cause>,
    protections: Protections,
) -> Report {
    let verdicts = Verdicts {
        plan,
        attempts: attempts.into_iter().flatten().map(|it| (&*it.case.id, it)).collect(),
        failed: causes.iter().flat_map(|cause| &cause.cases).map(String::as_str).collect(),
    };
    let (manifest, part) = (&plan.lab.manifest, plan.rubric.part);
    let rows = plan.rows.iter().map(|row| row.cases.iter());
    let stakes = rows.map(|cases| cases.map(|it| (it.requirements(), verdicts.stake(it))));
    let requirements = scores(plan.rubric, stakes);
    let cost = verdicts.cost();
    let milestones = manifest.milestones.iter().zip(1..);
    let mut report = Report {
        version: report::VERSION,
        lab: manifest.id.clone(),
        title: manifest.title.clone(),
        seed: plan.seed,
        built: attempts.is_some(),
        score: requirements.iter().map(|requirement| requirement.score).sum(),
        max_score: requirements.iter().map(|requirement| requirement.max_score).sum(),
        protections,
        modes: manifest.modes.iter().map(|mode| mode.name.clone()).collect(),
        requirements,
        milestones: milestones.map(|(title, number)| verdicts.milestone(number, title)).collect(),
        tests: plan.rows.iter().map(|row| verdicts.test(row)).collect(),
        causes,
        cost,
        part,
        notes: Vec::new(),
        goals: Vec::new(),
        by_hand: manifest.by_hand.clone(),
    };
    if part == Part::Bonus {
        report.title += ": stretch goals";
        report.modes.retain(|mode| plan.cases().any(|case| case.mode.name == *mode));
        report.goals = goals(&report);
    }
    report
}

/// Those of which any case has run.
fn goals(report: &Report) -> Vec<Goal> {
    let mut goals = Vec::new();
    for requirement in &report.requirements {
        let cases = report.tests.iter().flat_map(|test| &test.cases);
        let own: Vec<_> = cases.filter(|it| it.requirements.contains(&requirement.id)).collect();
        if own.iter().all(|case| case.status == Status::Skipped) {
            continue;
        }
        let failure = own.iter().find(|case| case.status == Status::Failed);
        let cause =
            failure.and_then(|case| report.causes.iter().find(|it| it.cases.contains(&case.id)));
        goals.push(Goal {
            id: requirement.id.clone(),
            met: own.iter().all(|case| case.status == Status::Passed),
            bonus: requirement.score,
            cause: cause.map(|cause| cause.label.clone()),
        });
    }
    goals
}

struct Verdicts<'a> {
    plan: &'a Plan<'a>,
    /// By their cases' ids.
    attempts: BTreeMap<&'a str, &'a Attempt<'a>>,
    failed: BTreeSet<&'a str>,
}

impl Verdicts<'_> {
    fn stake(&self, case: &Case<'_>) -> Stake {
        match self.attempts.get(&*case.id) {
            _ if case.test.waived => Stake::Waived,
            Some(attempt) => attempt.judgement.credit.map_or(Stake::Waived, Stake::Credit),
            None if case.awaits_transcript => Stake::Pending,
            None => Stake::Credit(0.0),
        }
    }

    fn status(&self, case: &Case<'_>) -> Status {
        match self.attempts.get(&*case.id) {
            Some(attempt) => attempt.status(),
            None if self.failed.contains(&*case.id) => Status::Failed,
            None => Status::Skipped,
        }
    }

    fn test(&self, Row { test, cases }: &Row<'_>) -> TestResult {
        TestResult {
            name: test.name.clone(),
            status: Status::of(cases.iter().map(|case| self.status(case))),
            about: test.about.clone(),
            requirements: test.requirements.clone(),
            labels: self.plan.lab.manifest.labels_of(self.plan.rubric.part, test),
            hidden: test.hidden,
            cases: cases.iter().map(|case| self.case(case)).collect(),
        }
    }

    fn case(&self, case: &Case<'_>) -> CaseResult {
        let attempt = self.attempts.get(&*case.id);
        let failed = attempt.filter(|attempt| attempt.failed());
        CaseResult {
            id: case.id.clone(),
            mode: case.mode.name.clone(),
            status: self.status(case),
            requirements: case.requirements().to_vec(),
            counted: !case.awaits_transcript,
            is_waived: matches!(self.stake(case), Stake::Waived),
            command: case.command(),
            cost: attempt.and_then(|it| it.judgement.cost),
            doubt: attempt.and_then(|it| it.judgement.doubt.clone()),
            differences: failed.map(|attempt| attempt.differences().to_vec()).unwrap_or_default(),
            stderr: failed.map(|attempt| self.excerpt(&attempt.seen.stderr)).unwrap_or_default(),
        }
    }

    fn cost(&self) -> Option<u64> {
        let mut total = None;
        for case in self.plan.cases().filter(|it| it.transformation.is_some() && !it.test.hidden) {
            let attempt = self.attempts.get(&*case.id).filter(|it| it.judgement.doubt.is_none())?;
            match attempt.judgement.cost {
                Some(cost) => *total.get_or_insert(0) += cost.after,
                None if attempt.failed() => return None,
                None => {}
            }
        }
        total
    }

    fn excerpt(&self, stderr: &str) -> Vec<String> {
        let noise = self.plan.lab.manifest.noise.as_ref();
        let is_noise = |line| noise.is_some_and(|noise| noise.payload(line).is_some());
        let mut lines: Vec<_> = stderr.lines().filter(|line| !is_noise(line)).map(clip).collect();
        let cut = STDERR_LINES.0..lines.len().saturating_sub(STDERR_LINES.1);
        if cut.len() > 1 {
            lines.splice(cut.clone(), [format!("[{} lines are left out here]", cut.len())]);
        }
        lines
    }

    fn milestone(&self, number: usize, title: &str) -> Milestone {
        let cases =
            self.plan.cases().filter(|it| !it.awaits_transcript && it.milestone() == number);
        let passed = cases.clone().filter(|case| self.status(case) == Status::Passed).count();
        Milestone { title: title.to_owned(), passed, cases: cases.count() }
    }
}
