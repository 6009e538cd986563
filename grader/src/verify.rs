//! Proves a lab's tests against submissions whose verdicts are known.

use serde::Serialize;
use support::style::{BAD, ERROR, FAINT, GOOD, HEADING};
use support::{Result, parallel, text};

use crate::lab::{Role, Specimen};
use crate::manifest::{Part, possible_owners};
use crate::report::{Report, Status, TestResult};
use crate::{Grader, Selection};

/// Grades each of the lab's specimens, and calls `graded` after each.
pub fn grade_all(
    grader: &Grader<'_>,
    part: Part,
    specimens: &[Specimen],
    graded: impl Fn() + Sync,
) -> Result<Proof> {
    // One more than can run, so that a core is never idle while a specimen links or waits.
    let trials = parallel::map(grader.settings().jobs + 1, specimens, |specimen| {
        let selection = match (&specimen.role, part) {
            // The goals have nothing to do with one another.
            (Role::Mutant { requirement, .. }, Part::Bonus) => {
                Selection::labelled(part, requirement)
            }
            _ => Selection::all(part),
        };
        let report = grader.grade(&specimen.submission, &selection)?;
        graded();
        Ok(Trial { name: specimen.name.clone(), role: specimen.role.clone(), report })
    });
    Ok(Proof { trials: trials.into_iter().collect::<Result<_>>()? })
}

#[derive(Debug, Clone)]
pub struct Proof {
    pub trials: Vec<Trial>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Trial {
    pub name: String,
    #[serde(flatten)]
    pub role: Role,
    pub report: Report,
}

impl Trial {
    /// How the specimen was graded wrongly, if it was.
    pub fn flaw(&self) -> Option<String> {
        let (name, report) = (&self.name, &self.report);
        match &self.role {
            _ if !report.built => {
                let errors = report.causes.iter().filter_map(|cause| cause.errors.as_deref());
                Some(format!("{name} does not build:\n{}", errors.collect::<String>()))
            }
            Role::Starter => report.passed().then(|| "the starter passes".to_owned()),
            Role::Solution if report.doubts().next().is_some() => {
                let doubts = text::list(report.doubts().map(|(_, doubt)| doubt));
                Some(format!("the right solution {name} cannot be judged: {doubts}"))
            }
            Role::Solution => (report.score < report.max_score || !report.passed()).then(|| {
                let tests = text::list(report.failed_tests().map(|test| &test.name));
                format!("the right solution {name} gets {}, and fails {tests}", report.score)
            }),
            Role::Mutant { requirement, .. } => {
                (!report.failed_tests().any(|test| test.fails(requirement)))
                    .then(|| format!("no test of {requirement} catches {name}"))
            }
        }
    }
}

impl Proof {
    pub fn flaws(&self) -> Vec<String> {
        self.trials.iter().filter_map(Trial::flaw).collect()
    }

    /// The tests that no mutant fails.
    pub fn idle_tests(&self) -> Vec<&str> {
        let catches =
            |index: usize| self.mutants().any(|m| m.report.tests[index].status == Status::Failed);
        let tests = self.tests().iter().enumerate();
        tests.filter(|(index, _)| !catches(*index)).map(|(_, test)| test.name.as_str()).collect()
    }

    pub fn report_on_starter(&self) -> Option<&Report> {
        self.trials.iter().find(|trial| trial.role == Role::Starter).map(|trial| &trial.report)
    }

    /// The kill matrix and the conclusion.
    pub fn styled(&self) -> String {
        let width = self.trials.iter().map(|trial| trial.name.len()).max().unwrap_or(0);
        let numbered = || self.tests().iter().zip(1..);
        let legend = numbered().map(|(test, number): (_, usize)| {
            let shared =
                test.requirements.iter().filter(|id| possible_owners(id).all(|it| it != test.name));
            let ids: String = shared.map(|id| format!(" {id}")).collect();
            format!("{number:2}  {}{FAINT}{ids}{FAINT:#}\n", test.name)
        });
        let digits =
            |digit: fn(usize) -> String| numbered().map(|(_, n)| digit(n)).collect::<String>();
        let tens = digits(|n| if n < 10 { "  ".into() } else { format!(" {}", n / 10) });
        let units = digits(|n| format!(" {}", n % 10));
        let ids =
            self.tests().iter().flat_map(|it| &it.requirements).fold(3, |n, id| id.len().max(n));
        let margin = " ".repeat(width + 1 + ids);
        let mut out =
            format!("{}\n{margin}{tens}\n{margin}{units}  score\n", legend.collect::<String>());
        out.extend(self.trials.iter().map(|trial| row(trial, width, ids)));
        out += &format!(
            "\n{FAINT}X caught by a test of its own requirement, x failed, . passed{FAINT:#}\n\n"
        );
        out + &self.conclusion()
    }

    fn conclusion(&self) -> String {
        let mut out = String::new();
        let reference = self.trials.iter().find(|trial| trial.role == Role::Solution);
        for test in reference.iter().flat_map(|trial| &trial.report.tests) {
            if test.status == Status::Passed && test.cases.iter().any(|case| case.is_waived) {
                let name = &test.name;
                out += &text::warning(&format!(
                    "the reference passes {name}, which counts for nobody while it is `waived`"
                ));
            }
        }
        let idle = self.idle_tests();
        if !idle.is_empty() {
            let note = format!("no mutant is caught by {}", text::list(idle));
            out += &text::warning(&note);
        }
        if let Some(Report { score, max_score, part: Part::Score, .. }) = self.report_on_starter() {
            out += &format!("The starter earns {score}/{max_score}.\n");
        }
        let flaws = self.flaws();
        for flaw in &flaws {
            out += &format!("{ERROR}✗{ERROR:#} {}\n", text::printable(flaw));
        }
        if flaws.is_empty() {
            let right = self.trials.iter().filter(|trial| trial.role == Role::Solution).count();
            let (right, mutants) = (text::count(right, "right solution"), self.mutants().count());
            out += &format!(
                "{GOOD}✓{GOOD:#} {HEADING}The starter fails.{HEADING:#} Passed: {right}. Caught: {}.\n",
                text::count(mutants, "mutant")
            );
        }
        out
    }

    fn tests(&self) -> &[TestResult] {
        self.trials.first().map_or(&[], |trial| &trial.report.tests)
    }

    fn mutants(&self) -> impl Iterator<Item = &Trial> {
        self.trials.iter().filter(|trial| matches!(trial.role, Role::Mutant { .. }))
    }
}

fn row(trial: &Trial, width: usize, ids: usize) -> String {
    let requirement = match &trial.role {
        Role::Mutant { requirement, .. } => requirement.as_str(),
        Role::Starter | Role::Solution => "",
    };
    let cells = trial.report.tests.iter().map(|test| match test.status {
        Status::Failed if test.fails(requirement) => format!(" {HEADING}X{HEADING:#}"),
        Status::Failed => " x".to_owned(),
        Status::Passed => format!(" {FAINT}.{FAINT:#}"),
        Status::Skipped => "  ".to_owned(),
    });
    let style = if trial.flaw().is_some() { BAD } else { Default::default() };
    let (name, cells, score) = (&trial.name, cells.collect::<String>(), trial.report.score);
    format!("{style}{name:width$}{style:#} {requirement:ids$}{cells}  {score:5}\n")
}
