//! What the reference solution makes of each transformation, for those who do not have it.
//!
//! ```text
//! saves/1/result 0f3a9c1d52e7b804: 24 16 ? 0 8
//! ```
//!
//! A line has a case, a digest of all that it is given, and the cost of each function.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::str::FromStr;

use itertools::Itertools;
use support::cache::Key;
use support::{Problem, Result, parallel, text};

use crate::case::Case;
use crate::manifest::Part;
use crate::transformation::Transformation;
use crate::{Artifact, Grader, Purpose};

/// What the file is called among a lab's transcripts. No test can have this name.
pub const NAME: &str = "_costs";

/// The cost of each function, or `None` where the judge could not follow it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Baseline(Vec<Option<u64>>);

impl Baseline {
    pub(crate) fn of(&self, function: usize) -> Option<u64> {
        self.0.get(function).copied().unwrap_or(Some(0))
    }
}

/// By their digests, each with its case's id.
#[derive(Debug, Clone, Default)]
pub struct Costs(BTreeMap<String, (String, Baseline)>);

impl Costs {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// As the snapshot of the lab whose folder has this name.
    pub fn snapshot(&self, lab: &str) -> snapshots::Snapshot {
        let name = format!("labs/{lab}/transcripts/{NAME}");
        let command = text::command(["./course", "snapshots", "show", &name]);
        let about = "What each function costs after the reference solution, for those who lack it.";
        snapshots::Snapshot::new(name, about, command, &self.to_string())
    }
}

impl Grader<'_> {
    /// Those of the cases that it has.
    pub fn costs(&self) -> Costs {
        let known = self.transformations().into_iter().filter_map(|(_, case, it)| {
            Some((it.key(&case.command()), (case.id.clone(), it.baseline.get()?.clone())))
        });
        Costs(known.collect())
    }

    /// Gives each transformation its baseline: from the reference if it is here, or else as recorded.
    pub(crate) fn calibrate(&self) -> Result<()> {
        let (lab, settings, all) = (self.lab, self.settings(), self.transformations());
        let mut references = Vec::new();
        for part in all.iter().map(|it| it.0).dedup().filter(|_| lab.has_solutions()) {
            if let Ok(reference) = self.build(&lab.reference(part)?, &drop)? {
                references.push((part, reference));
            }
        }
        let calibrate = |&(part, case, transformation): &(Part, &Case<'_>, &Transformation)| {
            let baseline = match references.iter().find(|it| it.0 == part) {
                Some((_, reference)) => self.measure(reference, case, transformation)?,
                None => {
                    lab.costs.0.get(&transformation.key(&case.command())).map(|it| it.1.clone())
                }
            };
            let gives_grades =
                settings.hidden && (settings.purpose == Purpose::Grading || !lab.has_solutions());
            match baseline {
                Some(baseline) => drop(transformation.baseline.set(baseline)),
                None if gives_grades && transformation.has_cost() => {
                    return Err(self.uncalibrated(case));
                }
                None => {}
            }
            Ok(())
        };
        parallel::map(settings.jobs, &all, calibrate).into_iter().collect()
    }

    fn transformations(&self) -> Vec<(Part, &Case<'_>, &Transformation)> {
        let of = |part| {
            let cases = self.plan(part).cases();
            cases.filter_map(move |case| Some((part, &**case, case.transformation.as_deref()?)))
        };
        of(Part::Score).chain(of(Part::Bonus)).collect()
    }

    /// `None` if the reference fails the case.
    fn measure(
        &self,
        reference: &Artifact,
        case: &Case<'_>,
        it: &Transformation,
    ) -> Result<Option<Baseline>> {
        let (cache, runner) = (self.workshop.builder.cache(), self.workshop.builder.runner());
        let key = Key::default().with(it.key(&case.command())).with(self.fingerprint());
        let key = key.with(reference.sources.digest());
        if let Some(stored) = cache.text(&key) {
            return Ok(stored.parse().ok());
        }
        let succeeds = |ran: &contain::Outcome| ran.end == contain::End::Exited(0);
        let ran = runner.run_or_retry(&self.lab.format.job(reference, case), &succeeds)?;
        let ran = self.lab.format.observe(case, ran)?;
        if !succeeds(&ran) {
            return Ok(None);
        }
        let Ok(functions) = it.examine(&ran.stdout, runner)? else { return Ok(None) };
        let mut examples = functions.iter().filter(|function| !function.is_variant);
        if examples.all(|example| example.doubt.is_some()) {
            let why = functions.first().and_then(|it| it.doubt.as_deref()).unwrap_or("it has none");
            return Err(Problem::input(format!("no function of {} can be judged: {why}", case.id))
                .help("docs/refine.md lists what is modelled"));
        }
        let baseline =
            Baseline(functions.iter().map(|it| it.is.filter(|_| it.doubt.is_none())).collect());
        cache.put(&key, &baseline.to_string())?;
        Ok(Some(baseline))
    }

    fn uncalibrated(&self, case: &Case<'_>) -> Problem {
        let (id, case, seed) = (&self.lab.manifest.id, &case.id, self.settings().seed);
        let since = format!("the cost of {case} cannot be scored on seed {seed}, since");
        match self.lab.has_solutions() {
            true => Problem::input(format!("{since} the reference solution fails it"))
                .help(format!("`course test {id} --solution --seed {seed}` shows how")),
            false => Problem::input(format!("{since} the reference solution is not here"))
                .help("name the course folder that has it, with `--course DIR`"),
        }
    }
}

impl Display for Baseline {
    /// Zeros at the end are left out.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let length = self.0.iter().rposition(|cost| *cost != Some(0)).map_or(0, |last| last + 1);
        self.0[..length].iter().try_for_each(|cost| match cost {
            Some(cost) => write!(f, " {cost}"),
            None => f.write_str(" ?"),
        })
    }
}

impl FromStr for Baseline {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let cost = |word: &str| if word == "?" { Ok(None) } else { word.parse().map(Some) };
        text.split_whitespace().map(cost).collect::<Result<_, _>>().map(Self)
    }
}

impl Display for Costs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines = self.0.iter().map(|(key, (id, costs))| format!("{id} {key}:{costs}\n"));
        f.write_str(&lines.sorted().join(""))
    }
}

impl FromStr for Costs {
    type Err = String;

    fn from_str(body: &str) -> Result<Self, String> {
        let entry = |line: &str| {
            let (case, costs) = line.rsplit_once(':')?;
            let (id, key) = case.rsplit_once(' ')?;
            Some((key.to_owned(), (id.to_owned(), costs.parse().ok()?)))
        };
        let entry = |line| {
            entry(line).ok_or_else(|| format!("it has the stray line `{}`", text::clip(line)))
        };
        body.lines().map(entry).collect::<Result<_, _>>().map(Self)
    }
}
