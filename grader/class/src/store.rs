//! The output folder. Every file in it appears whole or not at all, so runs can be killed, and
//! can share it.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use grader::{Files, Lab};
use serde::{Deserialize, Serialize};
use support::{Context, Problem, Result, file};

use crate::record::{Record, Standing, Stored, VERSION};

pub const GRADES: &str = "grades.csv";
pub const PAGE: &str = "index.html";
pub const GRADEBOOK: &str = "gradebook.csv";
pub const FEEDBACK: &str = "feedback/";
const RESULTS: &str = "results/";
const STATE: &str = ".state";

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
}

impl Store {
    /// Looks at `folder`, and writes nothing yet.
    pub fn open(folder: &Path, lab: &Lab) -> Result<Self> {
        let (lab, shown) = (&lab.manifest.id, folder.display());
        let unfit = |why: String| Problem::input(why).help("name another folder with --out");
        // Looked for before the state, which another shard may be about to write.
        let foreign = [GRADES, PAGE, GRADEBOOK].into_iter().find(|name| folder.join(name).exists());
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
        if state.version > VERSION {
            return Err(unfit(format!("{shown} was written by a later release of `course`")));
        }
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
        self.write_json(STATE, &self.state)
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

    pub(crate) fn report(&self, reported: BTreeMap<String, Standing>) -> Result<()> {
        self.write_json(STATE, &State { reported, ..self.state.clone() })
    }

    /// A damaged result counts as none, and so is made again.
    pub fn load(&self, id: &str) -> Result<Option<Record>> {
        Ok(self.load_whole(id)?.map(|stored| stored.record))
    }

    pub(crate) fn load_whole(&self, id: &str) -> Result<Option<Stored>> {
        let path = self.folder.join(result_path(id));
        match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            read => {
                let bytes = read.or_machine(format_args!("read {}", path.display()))?;
                Ok(serde_json::from_slice(&bytes).ok())
            }
        }
    }

    pub fn save(&self, record: &Record) -> Result<()> {
        self.save_whole(&record.clone().into())
    }

    pub(crate) fn save_whole(&self, stored: &Stored) -> Result<()> {
        let id = &stored.record.student.id;
        self.write(&feedback_path(id), stored.feedback().as_bytes())?;
        self.write_json(&result_path(id), stored)
    }

    fn write_json(&self, name: &str, value: &impl Serialize) -> Result<()> {
        let json = serde_json::to_string_pretty(value).or_machine("write JSON")? + "\n";
        self.write(name, json.as_bytes())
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

pub fn feedback_path(id: &str) -> String {
    format!("{FEEDBACK}{}.txt", file_stem(id))
}

fn result_path(id: &str) -> String {
    format!("{RESULTS}{}.json", file_stem(id))
}

/// The id itself if it is a plain file name. Otherwise a digest keeps it apart from its likes.
fn file_stem(id: &str) -> String {
    const LONGEST: usize = 48;
    let plain = |c: char| if c.is_alphanumeric() || "-_. ".contains(c) { c } else { '_' };
    let stem: String = id.chars().map(plain).take(LONGEST).collect();
    let stem = stem.trim_start_matches(['.', '-', ' ']);
    if stem == id {
        return id.to_owned();
    }
    format!("{stem}_{:.8}", Files::from_iter([(id, "")]).digest())
}
