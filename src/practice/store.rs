//! The one file in which practice is remembered.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::time::SystemTime;

use drills::practice::{State, Time, VERSION};
use support::{Context, Problem, Result, file};

use crate::output;

const FILE: &str = "practice.json";
const ELSEWHERE: &str = "set COURSE_STATE to a folder that you can write";

#[derive(Debug)]
pub(super) struct Store {
    folder: PathBuf,
}

impl Store {
    pub(super) fn find() -> Result<Self> {
        let set = |name| std::env::var_os(name).filter(|it| !it.is_empty()).map(PathBuf::from);
        let data = set("XDG_DATA_HOME").or_else(|| Some(set("HOME")?.join(".local/share")));
        let folder = set("COURSE_STATE").or_else(|| Some(data?.join("course")));
        let homeless =
            || Problem::machine("there is no home folder to keep your practice in").help(ELSEWHERE);
        Ok(Self { folder: folder.ok_or_else(homeless)? })
    }

    /// Reads, changes and replaces the state under a lock, so that two terminals lose nothing.
    pub(super) fn update<T>(
        &self,
        change: impl FnOnce(&mut State, Time) -> Result<T>,
    ) -> Result<T> {
        let action = format!("keep your practice in {}", self.folder.display());
        let lock = fs::create_dir_all(&self.folder).and_then(|()| File::open(&self.folder));
        let lock = lock.and_then(|it| it.lock().map(|()| it));
        let _lock = lock.or_machine(&action).map_err(|problem| problem.help(ELSEWHERE))?;
        let before = self.read()?;
        let mut state = before.clone();
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let result = change(&mut state, now)?;
        if state != before {
            let write = |file: &mut File| {
                file.write_all(&serde_json::to_vec(&state)?).and_then(|()| file.sync_all())
            };
            file::replace(&self.folder.join(FILE), write)
                .or_machine(action)
                .map_err(|it| it.help(ELSEWHERE))?;
        }
        Ok(result)
    }

    fn read(&self) -> Result<State> {
        let path = self.folder.join(FILE);
        let text = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(State::default()),
            read => {
                support::text::decode(&read.or_machine(format_args!("read {}", path.display()))?)
            }
        };
        support::version::check(&text, VERSION, path.display())
            .map_err(|it| it.help("upgrade `course`, or set COURSE_STATE to another folder"))?;
        serde_json::from_str(&text).or_else(|error| {
            let names = (1..).map(|number| self.folder.join(format!("{FILE}.damaged-{number}")));
            let kept = names.into_iter().find(|it| !it.exists()).expect("the names do not end");
            fs::rename(&path, &kept).or_machine(format_args!("rename {}", path.display()))?;
            let (path, kept) = (path.display(), kept.display());
            output::warn(&format!(
                "{path} is damaged ({error}). It is kept as {kept}, and practice starts afresh"
            ));
            Ok(State::default())
        })
    }
}
