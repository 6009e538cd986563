//! The snapshots of a lab: the reference's transcripts, and what each specimen is told.

use grader::lab::{Role, Specimen, specimens};
use grader::manifest::Test;
use grader::render::{self, Audience};
use grader::verify::{self, Trial};
use grader::{Lab, Part, Purpose, Recall, Report, Settings, costs, record};
use snapshots::{Selection, Snapshot, section};
use support::style::plain;
use support::{Result, progress, text};

use super::catalogue::Catalogue;
use super::grade;
use crate::grading;

impl Catalogue {
    pub(super) fn add_lab(
        &mut self,
        lab: &Lab,
        part: Part,
        selection: &Selection,
        recall: Recall,
    ) -> Result<()> {
        let transcript_name = |test: &str| format!("labs/{}/transcripts/{test}", lab.folder_name());
        let tests = lab.manifest.rubric(part).tests.iter().filter(|test| test.needs_transcript());
        let tests: Vec<_> =
            tests.filter(|test| selection.takes(&transcript_name(&test.name))).collect();
        let wanted = |name: &str, role: &Role| {
            Some(feedback_name(lab, part, name, role)).filter(|name| selection.takes(name))
        };
        // No transcript is proposed without having been tried on every right solution.
        let is_needed = |Specimen { name, role, .. }: &Specimen| {
            wanted(name, role).is_some() || (*role == Role::Solution && !tests.is_empty())
        };
        if part == Part::Score && selection.takes(&transcript_name(costs::NAME)) {
            self.add_costs(lab, recall)?;
        }
        let specimens: Vec<Specimen> =
            specimens(lab, part)?.into_iter().filter(is_needed).collect();
        if specimens.is_empty() {
            return Ok(());
        }

        let bar = progress::bar(&format!("Grading lab {}", lab.manifest.id), specimens.len());
        bar.tick();
        let settings =
            Settings { hidden: true, purpose: Purpose::Proof(recall), ..grading::settings(lab)? };
        let transcripts = record::transcripts(&grading::start(lab, settings.clone())?, part)?;
        for test in tests {
            let about =
                format!("What the reference solution does in {}. {}", test.name, test.about);
            self.add_reproducible(transcript_name(&test.name), &about, &transcripts[&test.name]);
        }

        let proposed = lab.with_transcripts(&transcripts)?;
        let grader = grading::start(&proposed, settings)?;
        let proof = verify::grade_all(&grader, part, &specimens, || bar.inc(1))?;
        let flaws = proof.flaws().into_iter();
        self.warnings.extend(flaws.map(|flaw| format!("lab {}: {flaw}", lab.manifest.id)));
        for Trial { name, role, report } in &proof.trials {
            // The reference stands for every right solution that passes.
            let is_alike = *role == Role::Solution && name != "reference" && report.passed();
            // It must be caught, but how it fails may depend on which thread comes first.
            let is_unsteady = part == Part::Bonus && matches!(role, Role::Mutant { .. });
            if let Some(snapshot) = wanted(name, role).filter(|_| !is_alike && !is_unsteady) {
                // The compiler's warnings change with its release.
                let report = &Report { notes: Vec::new(), ..report.clone() };
                let told = render::terminal(report, &Audience::Feedback);
                let body = section("grade", &grade::write(report, role))
                    + &section("feedback", &plain(&told));
                self.add_reproducible(snapshot, &about(role), &body);
            }
        }
        Ok(())
    }

    /// Of the visible tests, since this is built into what students get.
    fn add_costs(&mut self, lab: &Lab, recall: Recall) -> Result<()> {
        if lab.manifest.all_tests().any(Test::judges_ir) {
            let settings = Settings { purpose: Purpose::Proof(recall), ..grading::settings(lab)? };
            let costs = Some(grading::start(lab, settings)?.costs()).filter(|it| !it.is_empty());
            self.snapshots.extend(costs.map(|it| it.snapshot(lab.folder_name())));
        }
        Ok(())
    }

    fn add_reproducible(&mut self, name: String, about: &str, body: &str) {
        let command = text::command(["./course", "snapshots", "show", &name]);
        self.snapshots.push(Snapshot::new(name, about, command, body));
    }
}

fn feedback_name(lab: &Lab, part: Part, specimen: &str, role: &Role) -> String {
    let folder = match role {
        Role::Solution if specimen != "reference" => "solutions/",
        Role::Starter | Role::Solution => "",
        Role::Mutant { .. } => "mutants/",
    };
    let part = if part == Part::Bonus { "stretch/" } else { "" };
    format!("labs/{}/feedback/{part}{folder}{specimen}", lab.folder_name())
}

fn about(role: &Role) -> String {
    match role {
        Role::Starter => "The grade and the feedback for the untouched starter.".into(),
        Role::Solution => "The grade and the feedback for a right solution.".into(),
        Role::Mutant { requirement, mistake } => {
            format!("The grade and the feedback for a mistake in {requirement}: {mistake}")
        }
    }
}
