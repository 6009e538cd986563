//! A class's bulk download, split into each student's upload.

mod canvas;
mod gradescope;
mod label;
mod moodle;

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::sync::Arc;

use grader::{Lab, Layout};
use support::{Context, Problem, Result, text};

use self::canvas::Canvas;
use self::gradescope::Submitters;
use self::label::Label;
pub(crate) use self::label::{is_within, letters, may_be_one_person};
use self::moodle::Worksheet;
use crate::Gradebook;
use crate::intake::{Likeness, Upload, git};
use crate::tree::{Entry, archive_stem};

const MOST_WRAPPERS: usize = 3;

#[derive(Debug)]
pub struct Download {
    /// In the order of their ids.
    pub uploads: Vec<Upload>,
    /// Files that are nobody's upload.
    pub ignored: Vec<String>,
}

impl Download {
    /// Lists the folder or the zip at `path`, leaving out the folder `except`. A `gradebook` settles
    /// whose work is whose where the names alone cannot.
    pub fn read(
        path: &Path,
        except: &Path,
        layout: &Layout,
        gradebook: Option<&Gradebook>,
    ) -> Result<Self> {
        let shown = path.display();
        let root = if path.is_file() { Entry::zip(path) } else { Entry::at(path) };
        let mut entries = root
            .and_then(|root| unwrapped(&root, 0))
            .or_input(format_args!("read {shown}"))
            .map_err(|problem| {
                problem.help("name the LMS's zip as it came, or a folder of uploads")
            })?;
        let except = except.canonicalize().ok();
        entries.retain(|entry| entry.is_zipped() || entry.path() != except.as_deref());
        if entries.iter().any(|entry| entry.name == "src" && entry.is_folder()) {
            return Err(Problem::input(format_args!("{shown} is one submission, not a class"))
                .help("name the folder above it, or use `course test`"));
        }
        let download = Self::sort(&entries, layout, gradebook)?;
        if download.uploads.is_empty() {
            return Err(Problem::input(format_args!("{shown} holds no uploads")).help(
                "it should have a folder or an archive for each student, or be an LMS's download",
            ));
        }
        Ok(download)
    }

    fn sort(entries: &[Entry], layout: &Layout, gradebook: Option<&Gradebook>) -> Result<Self> {
        let submitters = Submitters::among(entries)?;
        let (in_canvas, in_moodle) = gradebook.map(Gradebook::people_by_lms).unwrap_or_default();
        let files = entries.iter().filter(|entry| !entry.is_folder());
        let files = files.map(|entry| entry.name.as_str());
        let canvas = Canvas::of_class(files.clone(), &in_canvas);
        let false_ids = canvas.false_ids(files);
        let worksheet = Worksheet::new(&in_moodle, entries.iter().map(|entry| &*entry.name));
        let labels_of = |entry: &Entry| {
            let name = entry.name.as_str();
            // A student's own file name comes last, so the platform whose mark comes first wrote it.
            let may_be_canvas = !entry.is_folder()
                && (moodle::label(name).is_none()
                    || canvas.label(moodle::owner_part(name)).is_some());
            let of_canvas = canvas.label(name).filter(|it| !false_ids.contains(&it.student.id));
            match (submitters.labels(name), of_canvas, moodle::label(name)) {
                (labels, ..) if !labels.is_empty() => labels,
                (_, Some(label), _) if may_be_canvas => vec![label],
                (_, _, Some(label)) if !may_be_canvas => worksheet.owners(label),
                _ => Vec::from_iter(plain(entry, layout)),
            }
        };
        let (mut uploads, mut ignored) = (BTreeMap::<String, Upload>::new(), Vec::new());
        for Label { student, origin, .. } in submitters.everyone() {
            uploads.insert(student.id.clone(), Upload { student, origin, ..Upload::default() });
        }
        for entry in entries.iter().filter(|entry| entry.name != gradescope::METADATA) {
            let labels = labels_of(entry);
            if labels.is_empty() {
                ignored.push(entry.name.clone());
            }
            for label in labels {
                uploads.entry(label.student.id.clone()).or_default().add(entry.clone(), label);
            }
        }
        for upload in uploads.values_mut() {
            upload.drop_lone_folder_name();
        }
        Ok(Self { uploads: uploads.into_values().collect(), ignored })
    }

    /// Lets each upload tell work for `labs` from work for the lab that is graded.
    pub fn know_of(&mut self, labs: &[Lab]) {
        let known: Arc<[_]> = labs.iter().map(Likeness::of).collect();
        for upload in &mut self.uploads {
            upload.other_labs = known.clone();
        }
    }

    /// Has each git clone give this tag or branch.
    pub fn take_ref(&mut self, name: &str) -> Result<()> {
        if !self.uploads.iter().flat_map(|upload| &upload.entries).any(git::holds_a_clone) {
            let cause = format!("no upload is a git clone, to be graded at {name}");
            return Err(Problem::input(cause).help(
                "name an unzipped folder that holds a clone for each student, or pass --ref ''",
            ));
        }
        for upload in &mut self.uploads {
            upload.git_ref = Some(name.to_owned());
        }
        Ok(())
    }

    /// The upload of the student with this id, or else with this name.
    pub fn find(&self, wanted: &str) -> Result<&Upload> {
        if let Some(upload) = self.uploads.iter().find(|upload| upload.student.id == wanted) {
            return Ok(upload);
        }
        let named = |upload: &&Upload| {
            !wanted.is_empty() && upload.student.name.to_lowercase() == wanted.to_lowercase()
        };
        let namesakes: Vec<_> = self.uploads.iter().filter(named).collect();
        if let [upload] = namesakes[..] {
            return Ok(upload);
        }
        let known = self.uploads.iter().flat_map(|it| [&*it.student.id, &*it.student.name]);
        let help = if !namesakes.is_empty() {
            format!("{} have that name", text::list(namesakes.iter().map(|it| &it.student.id)))
        } else if let Some(closest) = text::closest(wanted, known) {
            format!("the closest is `{closest}`")
        } else {
            "the ids are in the first column of grades.csv".to_owned()
        };
        Err(Problem::input(format_args!("no upload has the id `{wanted}`")).help(help))
    }
}

impl Upload {
    fn add(&mut self, entry: Entry, Label { student, file, origin, note }: Label) {
        self.student.id = student.id;
        self.student.late |= student.late;
        if !student.name.is_empty() {
            self.student.name = student.name;
        }
        self.origin.merge(origin);
        self.notes.extend(note.filter(|note| !self.notes.contains(note)));
        self.entries.push(if file.is_empty() { entry } else { entry.named(&file) });
    }

    /// A folder that is the whole upload needs no name in messages. Beside others it keeps them apart.
    fn drop_lone_folder_name(&mut self) {
        if let [lone] = &mut self.entries[..]
            && lone.is_folder()
            && lone.name != "src"
        {
            lone.name.clear();
        }
    }
}

/// A folder, an archive or a source file that is named after its student.
fn plain(entry: &Entry, layout: &Layout) -> Option<Label> {
    let name = entry.name.as_str();
    if entry.is_folder() {
        return Some(Label::new(name, "", ""));
    }
    let source = || name.rsplit_once('.').filter(|_| layout.is_source(name)).map(|(stem, _)| stem);
    Some(Label::new(archive_stem(name).or_else(source)?, "", name))
}

/// What `folder` holds, looking through a lone folder that only wraps the class.
fn unwrapped(folder: &Entry, depth: usize) -> io::Result<Vec<Entry>> {
    // Links at the top are the instructor's own.
    let follow = |entry: Entry| if depth == 0 { entry.followed() } else { entry };
    let entries: Vec<_> = folder.children()?.into_iter().map(follow).collect();
    if let [lone] = &entries[..]
        && lone.is_folder()
        && depth < MOST_WRAPPERS
        && !is_from_an_lms(&entries)
    {
        // Zipping a folder wraps it. Otherwise a lone folder may well be a class of one.
        let was_zipped = folder.is_zipped() && depth == 0;
        let deeper = unwrapped(lone, depth + 1)?;
        let is_a_submission = deeper.iter().any(|entry| entry.name == "src");
        if is_from_an_lms(&deeper) || (was_zipped && !is_a_submission) {
            return Ok(deeper);
        }
    }
    Ok(entries)
}

fn is_from_an_lms(entries: &[Entry]) -> bool {
    entries.iter().any(|entry| {
        let name = entry.name.as_str();
        gradescope::number(name).is_some()
            || moodle::label(name).is_some()
            || (!entry.is_folder() && Canvas::default().label(name).is_some())
    })
}
