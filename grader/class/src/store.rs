//! The output folder. Every file in it appears whole or not at all, so runs can be killed, and
//! can share it.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use grader::delivery::{self, Delivery};
use grader::{Files, Lab};
use serde::Serialize;
use support::{Context, Problem, Result, file, text};

use crate::paths::{
    DECISIONS, EXPORT, FEEDBACK_ZIP, GRADEBOOK, GRADES, MARKS, PAGE, RESULTS, SOURCES, STATE,
    dated_path, result_path, sources_path,
};
use crate::reckoning::Mark;
use crate::record::{Dated, Record, Standing, VERSION};
use crate::state::{Kept, State, unfit};
use crate::{Gradebook, decisions};

const STAFF_FILE_MIB: u64 = 8;
/// No larger file is code.
const LARGEST_SOURCE: u64 = 8 << 20;

#[derive(Debug)]
pub struct Store {
    pub(crate) folder: PathBuf,
    pub(crate) state: State,
}

impl Store {
    /// Looks at `folder`, and writes nothing yet.
    pub fn open(folder: &Path, lab: &Lab) -> Result<Self> {
        let (id, shown) = (&lab.manifest.id, folder.display());
        // Looked for before the state, which another shard writes before any of them.
        let ours = [GRADES, PAGE, GRADEBOOK, FEEDBACK_ZIP, SOURCES];
        let present = ours.into_iter().find(|name| folder.join(name).exists());
        let has_results = folder.join(RESULTS).is_dir();
        let state = match (State::read(folder)?, present) {
            // A folder that has no seed was graded with the lab's.
            (Some(state), _) => State { seed: state.seed.or(Some(lab.manifest.seed)), ..state },
            (None, Some(_)) if has_results => {
                let cause =
                    format!("{shown} has lost {STATE}, which holds its seed and its deadline");
                let help =
                    format!("restore it, or grade into a new folder with a copy of {DECISIONS}");
                return Err(Problem::input(cause).help(help));
            }
            (None, Some(name)) => {
                let cause = format!("{shown} has a {name} that `course grade` did not write");
                return Err(unfit(cause));
            }
            (None, None) => State { version: VERSION, lab: id.clone(), ..State::default() },
        };
        if state.lab != *id {
            return Err(unfit(format!("{shown} holds the grades of lab {}", state.lab)));
        }
        Ok(Self { folder: folder.to_owned(), state })
    }

    /// Makes the folder, with `seed` unless it has one. Of shards that start together, the first wins.
    pub fn create(&mut self, seed: u64) -> Result<()> {
        let first = State { seed: Some(seed), ..self.state.clone() };
        self.write_once(STATE, &json(&first)?)?;
        if self.state.seed.is_none() {
            self.state.seed = State::read(&self.folder)?.and_then(|state| state.seed);
        }
        let results = self.folder.join(RESULTS);
        fs::create_dir_all(&results).or_input(format_args!("make {}", results.display()))?;
        self.write_once(DECISIONS, decisions::empty().as_bytes())?;
        // Whatever becomes of this run, they must not outlast a grade that it moves.
        file::remove(&self.folder.join(GRADEBOOK))?;
        file::remove(&self.folder.join(FEEDBACK_ZIP))
    }

    /// Makes these the class's, from the next [`Rules::keep`](crate::Rules::keep) on.
    pub fn define(&mut self, seed: u64, git_ref: Option<&str>) {
        (self.state.seed, self.state.git_ref) = (Some(seed), git_ref.map(str::to_owned));
    }

    pub fn keep_gradebook(&mut self, gradebook: &Gradebook) -> Result<()> {
        self.state.column = Some(gradebook.column().to_owned());
        self.write(EXPORT, &gradebook.bytes)
    }

    pub(crate) fn keep(&mut self, kept: &mut Kept) -> Result<()> {
        // A shard that started sooner pinned these before it replaced the uploads that they are for.
        for (key, sooner) in State::read(&self.folder)?.unwrap_or_default().kept.pins {
            if let Some(pin) = kept.pins.get_mut(&key).filter(|pin| pin.fact == sooner.fact) {
                *pin = sooner;
            }
        }
        self.state.kept = kept.clone();
        self.write(STATE, &json(&self.state)?)
    }

    pub(crate) fn report(
        &self,
        reported: BTreeMap<String, Standing>,
        finals: BTreeMap<String, Mark>,
    ) -> Result<()> {
        self.write(STATE, &json(&State { reported, finals, ..self.state.clone() })?)
    }

    /// Whether no run has summed up the class yet.
    pub fn is_new(&self) -> bool {
        self.state.reported.is_empty()
    }

    pub fn seed(&self) -> Option<u64> {
        self.state.seed
    }

    pub fn git_ref(&self) -> Option<&str> {
        self.state.git_ref.as_deref()
    }

    /// The final score that the last summary gave.
    pub(crate) fn reported_mark(&self, id: &str) -> Option<Mark> {
        self.state.finals.get(id).copied().or(self.state.reported.get(id).map(|it| (*it).into()))
    }

    pub fn gradebook(&self, lab: &Lab) -> Result<Option<Gradebook>> {
        let Some(column) = &self.state.column else { return Ok(None) };
        Gradebook::of_lab(&self.folder.join(EXPORT), Some(column), lab)
            .map(Some)
            .map_err(|problem| problem.help("give the export again, with --gradebook"))
    }

    pub(crate) fn decisions(&self) -> Result<String> {
        let path = self.folder.join(DECISIONS);
        text::decode_exactly(&staff_file(&path, self.state.kept.has_decisions)?, path.display())
    }

    /// Its names are only for the marker, so they may be in any encoding.
    pub(crate) fn marks(&self) -> Result<String> {
        Ok(text::decode(&staff_file(&self.folder.join(MARKS), self.state.kept.has_marks)?))
    }

    pub(crate) fn has(&self, id: &str) -> bool {
        self.folder.join(result_path(id)).exists()
    }

    /// A damaged result counts as none, and so is made again.
    pub fn load(&self, id: &str) -> Result<Option<Record>> {
        let path = self.folder.join(result_path(id));
        match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            read => {
                let bytes = read.or_machine(format_args!("read {}", path.display()))?;
                let dated = self.dated(id)?.unwrap_or_default();
                Ok(serde_json::from_slice(&bytes).ok().map(|record| Record { dated, ..record }))
            }
        }
    }

    pub(crate) fn dated(&self, id: &str) -> Result<Option<Dated>> {
        let path = self.folder.join(dated_path(id));
        if !path.exists() {
            return Ok(None);
        }
        serde_json::from_str(&text::read(&path, STAFF_FILE_MIB)?)
            .or_input(format_args!("read {}", path.display()))
            .map_err(|it| {
                it.help("delete it, and check that the times given for this student still hold")
            })
    }

    pub(crate) fn save(&self, record: &Record) -> Result<()> {
        self.write(&dated_path(&record.student.id), &json(&record.dated)?)?;
        self.write(&result_path(&record.student.id), &json(record)?)
    }

    pub(crate) fn sources(&self, id: &str) -> Result<Files> {
        let folder = self.folder.join(sources_path(id));
        if !folder.is_dir() {
            return Ok(Files::default());
        }
        Files::read_where(&folder, |it| it.metadata().is_ok_and(|it| it.len() <= LARGEST_SOURCE))
    }

    pub(crate) fn save_sources(&self, id: &str, files: &Files) -> Result<()> {
        let present =
            || Ok(delivery::Record::presumed(Vec::new(), self.sources(id)?.keys().cloned()));
        Delivery::within(&self.folder, &sources_path(id), files).make(present).map(drop)
    }

    /// Brings the folder `name` up to date. What the staff wrote in it stays, or is set aside.
    pub(crate) fn refresh(&self, name: &str, files: &Files) -> Result<()> {
        Delivery::within(&self.folder, name, files).make(|| Ok(Default::default())).map(drop)
    }

    /// Leaves a file that is already there as it is.
    pub(crate) fn write_once(&self, name: &str, content: &[u8]) -> Result<()> {
        let path = self.folder.join(name);
        file::create(&path, content).or_input(format_args!("write {}", path.display()))
    }

    pub(crate) fn write(&self, name: &str, content: &[u8]) -> Result<()> {
        if fs::read(self.folder.join(name)).is_ok_and(|present| present == content) {
            return Ok(());
        }
        self.stream(name, |file| file.write_all(content))
    }

    pub(crate) fn stream(
        &self,
        name: &str,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        let path = self.folder.join(name);
        let durably = |draft: &mut File| {
            let mut buffered = BufWriter::new(draft);
            fill(&mut buffered)?;
            buffered.into_inner()?.sync_data()
        };
        file::replace(&path, durably).or_machine(format_args!("write {}", path.display()))
    }
}

/// Nothing if there is no such file, unless it `had_rows`.
fn staff_file(path: &Path, had_rows: bool) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    // A link that leads nowhere is a file that cannot be read.
    if !path.symlink_metadata().is_err_and(|error| error.kind() == ErrorKind::NotFound) {
        bytes = text::read_file(path, STAFF_FILE_MIB)?;
    }
    if had_rows && text::decode(&bytes).trim().is_empty() {
        let cause = format!("{} is gone or empty, and the last run had rows in it", path.display());
        return Err(Problem::input(cause)
            .help("restore it, or to take them all back leave only its header"));
    }
    Ok(bytes)
}

fn json(value: &impl Serialize) -> Result<Vec<u8>> {
    Ok((serde_json::to_string_pretty(value).or_machine("write JSON")? + "\n").into())
}
