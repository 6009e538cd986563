//! Gives each transformation its baseline: from the reference if that is here, or else as recorded.

use contain::{End, Outcome};
use support::cache::Key;
use support::{Problem, Result, parallel};

use crate::case::Case;
use crate::costs::Baseline;
use crate::transformation::Transformation;
use crate::workshop::Workshop;
use crate::{Artifact, Lab, Purpose};

pub(crate) struct Calibration<'a> {
    pub lab: &'a Lab,
    pub workshop: &'a Workshop,
    /// The grader's.
    pub fingerprint: String,
    pub reference: Option<Artifact>,
}

impl Calibration<'_> {
    pub(crate) fn run(&self, all: &[(&Case<'_>, &Transformation)]) -> Result<()> {
        let calibrate = |&(case, transformation): &_| self.calibrate(case, transformation);
        parallel::map(self.workshop.settings.jobs, all, calibrate).into_iter().collect()
    }

    fn calibrate(&self, case: &Case<'_>, it: &Transformation) -> Result<()> {
        let (lab, settings) = (self.lab, &self.workshop.settings);
        let baseline = match &self.reference {
            Some(reference) => self.measure(reference, case, it)?,
            None => lab.costs.0.get(&it.key(&case.command())).map(|(_, known)| known.clone()),
        };
        let gives_grades =
            settings.hidden && (settings.purpose == Purpose::Grading || !lab.has_solutions());
        match baseline {
            Some(baseline) => drop(it.baseline.set(baseline)),
            None if gives_grades && it.has_cost() => return Err(self.uncalibrated(case)),
            None => {}
        }
        Ok(())
    }

    /// `None` if the reference fails the case.
    fn measure(
        &self,
        reference: &Artifact,
        case: &Case<'_>,
        it: &Transformation,
    ) -> Result<Option<Baseline>> {
        let (cache, runner) = (self.workshop.builder.cache(), self.workshop.builder.runner());
        let key = Key::default().with(it.key(&case.command())).with(&self.fingerprint);
        let key = key.with(reference.sources.digest());
        if let Some(stored) = cache.text(&key) {
            return Ok(stored.parse().ok());
        }
        let succeeds = |ran: &Outcome| ran.end == End::Exited(0);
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
        let (id, case, seed) = (&self.lab.manifest.id, &case.id, self.workshop.settings.seed);
        let since = format!("the cost of {case} cannot be scored on seed {seed}, since");
        match self.lab.has_solutions() {
            true => Problem::input(format!("{since} the reference solution fails it"))
                .help(format!("`course test {id} --solution --seed {seed}` shows how")),
            false => Problem::input(format!("{since} the reference solution is not here"))
                .help("name the course folder that has it, with `--course DIR`"),
        }
    }
}
