//! The folder that one drill's or quiz's homework is written to, with what an LMS takes in bulk.

use std::path::Path;

use class::{Address, Filled, Gradebook, Standing};
use drills::homework::{Grade, Roster, Status, Student};
use grader::delivery::{Delivery, Record};
use serde::{Deserialize, Serialize};
use support::{Context, Problem, Result, file, text};

const STATE: &str = ".homework";
const GRADEBOOK: &str = "gradebook.csv";
const VERSION: u32 = 1;

#[derive(Debug)]
pub(super) struct Folder<'a> {
    pub path: &'a Path,
    drill: &'a str,
}

#[derive(Serialize, Deserialize)]
struct State {
    version: u32,
    drill: String,
}

impl<'a> Folder<'a> {
    /// Writes nothing yet.
    pub(super) fn open(path: &'a Path, drill: &'a str) -> Result<Self> {
        let (state, shown) = (path.join(STATE), path.display());
        if state.exists() {
            let document = text::read(&state, 1)?;
            support::version::check(&document, VERSION, &shown)?;
            let read = serde_json::from_str::<State>(&document);
            let other = read.or_input(format_args!("read {}", state.display()))?.drill;
            if other != drill {
                return Err(Problem::input(format!("{shown} holds homework of {other}"))
                    .help("name another folder with --out"));
            }
        }
        Ok(Self { path, drill })
    }

    /// Writes each student's text below `kind/`, and all of them as `kind.zip`.
    pub(super) fn write_all(
        &self,
        kind: &str,
        file: &str,
        texts: Vec<(&Student, String)>,
    ) -> Result<()> {
        let state = serde_json::to_string(&State { version: VERSION, drill: self.drill.into() });
        file::write(&self.path.join(STATE), state.or_machine("write JSON")? + "\n")?;
        let extension = file.rsplit('.').next().unwrap_or(file);
        let named = |(student, text): &(&Student, String)| {
            (format!("{}.{extension}", student.file_stem()), text.clone())
        };
        let files = texts.iter().map(named).collect();
        // Files of another format stay, so each has a record of its own.
        let record = self.path.join(format!(".written/{kind}.{extension}.json"));
        Delivery { record, ..Delivery::within(self.path, kind, &files) }
            .make(|| Ok(Record::default()))?;
        let zip =
            Address::zip(file, texts.into_iter().map(|(it, text)| (address(it), text.into())))?;
        file::write(&self.path.join(format!("{kind}.zip")), zip)
    }

    /// Writes `grades.csv`, after which a gradebook that was filled before is out of date.
    pub(super) fn write_grades(&self, csv: String) -> Result<()> {
        file::remove(&self.path.join(GRADEBOOK))?;
        file::write(&self.path.join("grades.csv"), csv)
    }

    pub(super) fn fill(&self, gradebook: &Gradebook, grades: &[Grade]) -> Result<Filled> {
        let replied = grades.iter().filter(|grade| grade.status() != Status::Missing);
        let standing = |grade: &Grade| match grade.status() {
            Status::Marked => {
                Standing::Graded { score: grade.marks.score(), max_score: grade.marks.max_score() }
            }
            _ => Standing::Flagged,
        };
        let student = |it: &Student| class::Student::new(lms_id(it), &it.name);
        let standings: Vec<_> = replied.map(|it| (student(&it.student), standing(it))).collect();
        let (content, filled) = gradebook
            .filled(&Vec::from_iter(standings.iter().map(|(a, b)| (a, Some((*b).into())))))?;
        file::write(&self.path.join(GRADEBOOK), content).map(|()| filled)
    }
}

pub(super) fn gradebook(
    path: &Path,
    column: Option<&str>,
    drill: &str,
    roster: &Roster,
) -> Result<Gradebook> {
    let mut gradebook = Gradebook::open(path, column, &[drill.to_owned()])?;
    gradebook.match_ids(&Vec::from_iter(roster.students.iter().map(lms_id)))?;
    Ok(gradebook)
}

/// Moodle's worksheet, used as the roster, gives ids such as `Participant 12`.
fn participant(student: &Student) -> Option<&str> {
    student.id.strip_prefix("Participant ")
}

fn lms_id(student: &Student) -> &str {
    participant(student).unwrap_or(&student.id)
}

/// Canvas takes files back only for a student's own upload, which homework has not.
fn address(student: &Student) -> Address {
    match participant(student) {
        Some(it) => Address::Moodle { name: student.name.clone(), participant: it.into() },
        None => Address::Named(student.file_stem()),
    }
}
