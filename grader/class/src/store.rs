//! The output folder. Every file in it appears whole or not at all, so runs can be killed, and
//! can share it.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use grader::{Files, Lab};
use serde::{Deserialize, Serialize};
use support::{Context, Problem, Result, file, text};

use crate::reckoning::{Deadline, Mark};
use crate::record::{Record, Standing, VERSION};
use crate::{Gradebook, decisions};

pub const GRADES: &str = "grades.csv";
pub const PAGE: &str = "index.html";
pub const GRADEBOOK: &str = "gradebook.csv";
pub const FEEDBACK: &str = "feedback/";
pub const FEEDBACK_ZIP: &str = "feedback.zip";
pub const DECISIONS: &str = "decisions.csv";
pub const SOURCES: &str = "sources/";
const STARTER: &str = "sources-starter/";
const RESULTS: &str = "results/";
const STATE: &str = ".state";
/// The last gradebook that was given, which may say who is in which team and when work came in.
const EXPORT: &str = ".export.csv";
const DECISIONS_MIB: u64 = 8;

#[derive(Debug)]
pub struct Store {
    folder: PathBuf,
    state: State,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
struct State {
    version: u32,
    lab: String,
    /// The instructor's own, so that a regrade which forgets `--seed` has the class's cases.
    seed: Option<u64>,
    /// What the last summary said. Moved scores are counted from here, not from the results, so a
    /// killed run or a shard hides none.
    reported: BTreeMap<String, Standing>,
    /// Likewise, where it was not what the tests gave.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    finals: BTreeMap<String, Mark>,
    #[serde(flatten)]
    deadline: Deadline,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pins: BTreeMap<String, Pin>,
    /// The column to fill in the export.
    #[serde(skip_serializing_if = "Option::is_none")]
    column: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    git_ref: Option<String>,
}

/// A score that was set by hand, and the upload that it was set for.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Pin {
    pub decision: String,
    pub upload: String,
}

impl Store {
    /// Looks at `folder`, and writes nothing yet.
    pub fn open(folder: &Path, lab: &Lab) -> Result<Self> {
        let (lab, shown) = (&lab.manifest.id, folder.display());
        let unfit = |why: String| Problem::input(why).help("name another folder with --out");
        // Looked for before the state, which another shard may be about to write.
        let ours = [GRADES, PAGE, GRADEBOOK, FEEDBACK_ZIP, SOURCES];
        let foreign = ours.into_iter().find(|name| folder.join(name).exists());
        let state = match (fs::read(folder.join(STATE)), foreign) {
            (Ok(bytes), _) => serde_json::from_slice::<State>(&bytes).map_err(|error| {
                unfit(format!("{shown}/{STATE} is damaged, or from a later release: {error}"))
            })?,
            (Err(error), _) if error.kind() != ErrorKind::NotFound => {
                return Err(unfit(format!("cannot use {shown}: {error}")));
            }
            (Err(_), Some(name)) if !folder.join(RESULTS).is_dir() => {
                return Err(unfit(format!(
                    "{shown} has a {name} that `course grade` did not write"
                )));
            }
            (Err(_), _) => State { version: VERSION, lab: lab.clone(), ..State::default() },
        };
        support::version::require(state.version, VERSION, &shown)?;
        if state.lab != *lab {
            return Err(unfit(format!("{shown} holds the grades of lab {}", state.lab)));
        }

        Ok(Self { folder: folder.to_owned(), state })
    }

    /// Makes the folder, which from now on remembers `seed` if there is one.
    pub fn create(&mut self, seed: Option<u64>) -> Result<()> {
        self.state.seed = seed.or(self.state.seed);
        for part in [RESULTS, FEEDBACK] {
            let folder = self.folder.join(part);
            fs::create_dir_all(&folder).or_input(format_args!("make {}", folder.display()))?;
        }
        let path = self.folder.join(DECISIONS);
        let made =
            File::create_new(&path).and_then(|mut it| it.write_all(decisions::empty().as_bytes()));
        if !made.as_ref().is_err_and(|error| error.kind() == ErrorKind::AlreadyExists) {
            made.or_machine(format_args!("write {}", path.display()))?;
        }
        self.write_json(STATE, &self.state)
    }

    pub(crate) fn decisions(&self) -> Result<String> {
        let path = self.folder.join(DECISIONS);
        let (file, name) = (File::open(&path), path.display());
        if file.as_ref().is_err_and(|error| error.kind() == ErrorKind::NotFound) {
            return Ok(String::new());
        }
        let bytes =
            text::read_bytes(file.or_input(format_args!("read {name}"))?, &name, DECISIONS_MIB)?;
        text::decode_exactly(&bytes, name)
    }

    pub(crate) fn remember(
        &mut self,
        deadline: &Deadline,
        pins: &BTreeMap<String, Pin>,
    ) -> Result<()> {
        (self.state.deadline, self.state.pins) = (deadline.clone(), pins.clone());
        self.write_json(STATE, &self.state)
    }

    pub fn remember_gradebook(&mut self, gradebook: &Gradebook) -> Result<()> {
        self.write(EXPORT, &gradebook.bytes)?;
        self.state.column = Some(gradebook.column().to_owned());
        self.write_json(STATE, &self.state)
    }

    pub fn gradebook(&self, lab: &Lab) -> Result<Option<Gradebook>> {
        let path = self.folder.join(EXPORT);
        let column = self.state.column.as_deref().filter(|_| path.exists());
        column.map(|column| Gradebook::of_lab(&path, Some(column), lab)).transpose()
    }

    /// Returns the one that the run before had. It is kept with the next change of state.
    pub fn swap_git_ref(&mut self, name: Option<String>) -> Option<String> {
        std::mem::replace(&mut self.state.git_ref, name)
    }

    pub(crate) fn deadline(&self) -> &Deadline {
        &self.state.deadline
    }

    pub(crate) fn pins(&self) -> &BTreeMap<String, Pin> {
        &self.state.pins
    }

    /// The final score that the last summary gave.
    pub(crate) fn reported_mark(&self, id: &str) -> Option<Mark> {
        self.state.finals.get(id).copied().or(self.reported().get(id).map(|it| (*it).into()))
    }

    pub(crate) fn has(&self, id: &str) -> bool {
        self.folder.join(result_path(id)).exists()
    }

    pub(crate) fn sources(&self, id: &str) -> Result<Files> {
        let folder = self.folder.join(SOURCES).join(file_stem(id));
        if folder.is_dir() { Files::read(&folder) } else { Ok(Files::default()) }
    }

    pub(crate) fn save_sources(&self, id: &str, files: &Files) -> Result<()> {
        Self::mirror(&self.folder.join(SOURCES).join(file_stem(id)), files)
    }

    pub(crate) fn save_starter(&self, files: &Files) -> Result<()> {
        Self::mirror(&self.folder.join(STARTER), files)
    }

    fn mirror(folder: &Path, files: &Files) -> Result<()> {
        if folder.exists() {
            if Files::read(folder).is_ok_and(|present| present == *files) {
                return Ok(());
            }
            fs::remove_dir_all(folder).or_machine(format_args!("clear {}", folder.display()))?;
        }
        files.write(folder)
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn seed(&self) -> Option<u64> {
        self.state.seed
    }

    pub(crate) fn reported(&self) -> &BTreeMap<String, Standing> {
        &self.state.reported
    }

    pub(crate) fn report(
        &self,
        reported: BTreeMap<String, Standing>,
        finals: BTreeMap<String, Mark>,
    ) -> Result<()> {
        self.write_json(STATE, &State { reported, finals, ..self.state.clone() })
    }

    /// A damaged result counts as none, and so is made again.
    pub fn load(&self, id: &str) -> Result<Option<Record>> {
        let path = self.folder.join(result_path(id));
        match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            read => {
                let bytes = read.or_machine(format_args!("read {}", path.display()))?;
                Ok(serde_json::from_slice(&bytes).ok())
            }
        }
    }

    pub(crate) fn save(&self, record: &Record) -> Result<()> {
        let (name, content) = (result_path(&record.student.id), json(record)?);
        // Feedback that is there may already have the final score, which the summary adds.
        if !self.holds(&name, &content) {
            let feedback = record.feedback(&record.student, "");
            self.write(&feedback_path(&record.student.id), feedback.as_bytes())?;
        }
        self.write(&name, &content)
    }

    fn holds(&self, name: &str, content: &[u8]) -> bool {
        fs::read(self.folder.join(name)).is_ok_and(|present| present == content)
    }

    fn write_json(&self, name: &str, value: &impl Serialize) -> Result<()> {
        self.write(name, &json(value)?)
    }

    pub(crate) fn write(&self, name: &str, content: &[u8]) -> Result<()> {
        if self.holds(name, content) {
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

fn json(value: &impl Serialize) -> Result<Vec<u8>> {
    Ok((serde_json::to_string_pretty(value).or_machine("write JSON")? + "\n").into())
}

pub fn feedback_path(id: &str) -> String {
    format!("{FEEDBACK}{}.txt", file_stem(id))
}

fn result_path(id: &str) -> String {
    format!("{RESULTS}{}.json", file_stem(id))
}

/// The id itself if it is a plain file name. Otherwise a digest keeps it apart from its likes.
pub fn file_stem(id: &str) -> String {
    const LONGEST: usize = 48;
    let plain = |c: char| if c.is_alphanumeric() || "-_. ".contains(c) { c } else { '_' };
    let stem: String = id.chars().map(plain).take(LONGEST).collect();
    let stem = stem.trim_start_matches(['.', '-', ' ']);
    if stem == id {
        return id.to_owned();
    }
    format!("{stem}_{:.8}", Files::from_iter([(id, "")]).digest())
}
