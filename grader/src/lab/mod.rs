//! A lab: its `lab.yaml`, its files and its accepted transcripts.

mod check;
pub(crate) mod document;
mod handout;
mod kind;
mod leftover;
mod locate;
pub mod manifest;
mod shipped;
mod specimen;
pub(crate) mod stretch;
mod syntax;
pub(crate) mod transcript;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use support::cache::Key;
use support::{Context, Problem, Result};

use self::document::{Details, Document};
pub(crate) use self::kind::{Kind, PROJECT};
pub use self::leftover::is_leftover;
use self::manifest::{Manifest, Precompile, Recipe, Test};
pub use self::specimen::{Role, Specimen};
pub use self::syntax::{Command, Pattern, Step};
use self::transcript::Transcript;
use crate::{Files, Rubric};

/// The folders of a lab that students never get.
pub const PRIVATE_FOLDERS: [&str; 2] = ["solutions", "mutants"];

/// What a lab needs that data cannot say.
#[derive(Debug)]
pub struct Code {
    pub name: &'static str,
    /// Programs that tests may run, besides those that a build leaves for the student.
    pub programs: &'static [&'static str],
    /// Sources and their names, to build beside those in the lab's `harness/`.
    pub harness: &'static [(&'static str, &'static str)],
    pub generators: &'static [(&'static str, Generator)],
    /// Runs a program, whose name is the first argument, on a built submission.
    pub host: fn(library: &Path, arguments: &[String]) -> Result<u8>,
}

pub type Generator = fn(seed: u64) -> Generated;

/// What some of the actions of a generated case must do in a mode, if they make sense together.
pub type Model = fn(generator: &str, seed: u64, mode: &str, actions: &[&str]) -> Option<Recipe>;

#[derive(Debug, Default)]
pub struct Generated {
    pub inputs: Files,
    pub cases: Vec<Recipe>,
}

/// A lab's files, before they are understood.
#[derive(Debug)]
pub struct Source {
    /// The name of its folder below `labs/`.
    pub name: String,
    /// The course folder, unless the lab is built into the program.
    pub course: Option<PathBuf>,
    /// All but the private folders.
    pub files: Files,
    /// The files in `snapshots/labs/NAME/transcripts/`.
    pub transcripts: Files,
}

impl Source {
    /// Where the transcripts of the lab `name` are, from the course folder.
    pub fn transcripts_path(name: &str) -> String {
        format!("snapshots/labs/{name}/transcripts")
    }

    pub fn manifest(&self) -> Result<Manifest> {
        Ok(self.read()?.0)
    }

    fn read(&self) -> Result<(Manifest, Details)> {
        let origin = self.origin();
        let missing = || Problem::input(format!("{origin} is missing"));
        let document: Document =
            check::parse(&self.files.text("lab.yaml").ok_or_else(missing)?, &origin)?;
        Ok(document.expand(&self.files))
    }

    fn origin(&self) -> String {
        self.path(&format!("labs/{}/lab.yaml", self.name))
    }

    fn path(&self, relative: &str) -> String {
        self.course.as_deref().unwrap_or(Path::new("")).join(relative).display().to_string()
    }
}

#[derive(Debug, Clone)]
pub struct Lab {
    pub manifest: Manifest,
    pub(crate) details: Details,
    name: String,
    course: Option<PathBuf>,
    files: Files,
    code: Option<&'static Code>,
    model: Option<Model>,
    /// By the name of the test.
    transcripts: BTreeMap<String, Transcript>,
    stretch: Option<Box<Self>>,
    is_stretch: bool,
}

impl Lab {
    /// `manifest` is `source`'s own, and `codes` is all the code that it might ask for.
    pub fn new(source: Source, manifest: Manifest, codes: &[&'static Code]) -> Result<Self> {
        let code = codes.iter().copied().find(|code| Some(code.name) == manifest.code.as_deref());
        let document = source.files.text("lab.yaml").unwrap_or_default();
        let details = source.read().map(|(_, details)| details).unwrap_or_default();
        check::references(&manifest, &details, &source.files, code, (&source.origin(), &document))?;

        let mut transcripts = BTreeMap::new();
        for test in manifest.tests.iter().filter(|test| test.needs_transcript()) {
            let file = format!("{}.snap", test.name);
            let Some(snapshot) = source.transcripts.text(&file) else { continue };
            let path = source.path(&format!("{}/{file}", Source::transcripts_path(&source.name)));
            let transcript = Transcript::from_snapshot(&snapshot).map_err(|damage| {
                Problem::input(format!("{path} is damaged: {damage}"))
                    .help("restore it, or delete it and run `course snapshots check`")
            })?;
            transcripts.insert(test.name.clone(), transcript);
        }
        let stretch_origin = source.path(&format!("labs/{}/{}", source.name, stretch::FILE));
        let Source { name, course, files, .. } = source;
        let lab = Self {
            manifest,
            details,
            name,
            course,
            // A project's tests may be about line ends.
            files: files.clone().text_decoded().and(files.below(PROJECT).inside(PROJECT)),
            code,
            model: None,
            transcripts,
            stretch: None,
            is_stretch: false,
        };
        Ok(Self { stretch: lab.read_stretch(&stretch_origin)?, ..lab })
    }

    /// With a model, a generated case that fails is cut to the steps that matter.
    #[must_use]
    pub fn with_model(self, model: Model) -> Self {
        Self { model: Some(model), ..self }
    }

    pub(crate) fn model(&self) -> Option<Model> {
        self.model
    }

    /// The name of the lab's folder below `labs/` and below `snapshots/labs/`.
    pub fn folder_name(&self) -> &str {
        &self.name
    }

    /// The course folder that the lab was read from, unless it is built in.
    pub fn course(&self) -> Option<&Path> {
        self.course.as_deref()
    }

    pub fn code(&self) -> Option<&'static Code> {
        self.code
    }

    pub fn rubric(&self) -> Rubric<'_> {
        Rubric { requirements: &self.manifest.requirements, is_all_or_nothing: self.is_stretch }
    }

    /// What is built beside every submission, and how.
    pub(crate) fn project(&self) -> cxx::Project {
        let header_set = |entry: &Precompile| {
            let warm_up = entry.warm_up.iter().filter_map(|name| self.files.text(name));
            cxx::HeaderSet::new(entry.headers.clone(), warm_up.collect())
        };
        cxx::Project {
            contract: self.headers().inside("include").into_iter().collect(),
            harness: self.harness().inside("harness").into_iter().collect(),
            precompile: self.manifest.build.precompile.iter().map(header_set).collect(),
        }
    }

    pub fn compiler(&self) -> Result<cxx::Compiler> {
        cxx::Compiler::find(&self.manifest.build.compiler, &self.manifest.build.flags)
    }

    /// All of the lab's files but its private folders.
    pub fn files(&self) -> &Files {
        &self.files
    }

    /// The contract, named as it is included.
    pub fn headers(&self) -> Files {
        self.files.below("include")
    }

    pub fn inputs(&self) -> Files {
        self.files.below("inputs")
    }

    /// The sources that are linked with every submission.
    pub fn harness(&self) -> Files {
        let from_code = self.code.into_iter().flat_map(|code| code.harness).copied();
        self.files.below("harness").and(from_code.collect())
    }

    pub fn generate(&self, test: &Test, seed: u64) -> Generated {
        let mut generators = self.code.into_iter().flat_map(|code| code.generators);
        let generator = generators.find(|(name, _)| Some(*name) == test.generate.as_deref());
        generator.map(|(_, generate)| generate(seed)).unwrap_or_default()
    }

    pub fn transcript(&self, test: &str) -> Option<&Transcript> {
        self.transcripts.get(test)
    }

    /// The lab as it would be with these transcripts accepted.
    pub fn with_transcripts(&self, bodies: &BTreeMap<String, String>) -> Result<Self> {
        let mut lab = self.clone();
        for (test, body) in bodies {
            lab.transcripts.insert(test.clone(), body.parse().or_machine("read a transcript")?);
        }
        Ok(lab)
    }

    /// Changes with anything in the lab that could move a grade.
    pub(crate) fn key(&self) -> Key {
        let transcripts = self.transcripts.values().map(Transcript::to_string);
        let mut graded = self.files.clone();
        // A project's starter stands in for a file that is not handed in.
        let is_idle = |name: &str| name.starts_with("starter/") && self.details.cmake.is_none();
        graded.retain(|name, _| !name.ends_with(".md") && !is_idle(name));
        Key::default().files(&graded).all(transcripts)
    }
}
