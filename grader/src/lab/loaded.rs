//! A lab that has been read, and found to have no mistake.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use support::cache::Key;
use support::{Context, Problem, Result};

use super::source::Source;
use super::validate::validate;
use crate::costs::Costs;
use crate::format::{self, Format, HIDDEN, PROJECT};
use crate::manifest::{Manifest, Part, Precompile, Test, expand};
use crate::transcript::Transcript;
use crate::{Code, Files, Generated, Layout, Submission};

#[derive(Debug, Clone)]
pub struct Lab {
    pub manifest: Manifest,
    pub(crate) format: Arc<dyn Format>,
    pub code: Option<&'static Code>,
    /// As they were recorded. Where the reference solution is at hand, it is asked instead.
    pub costs: Costs,
    name: String,
    course: Option<PathBuf>,
    files: Files,
    /// By the name of the test.
    transcripts: BTreeMap<String, Transcript>,
}

impl Lab {
    /// `manifest` is `source`'s own, and `codes` is all the code that it might ask for.
    pub fn new(source: Source, mut manifest: Manifest, codes: &[&'static Code]) -> Result<Self> {
        // A project's tests may be about line ends.
        let [project, hidden] = [PROJECT, HIDDEN].map(|it| source.files.below(it).inside(it));
        let files = source.files.clone().text_decoded().and(project).and(hidden);
        let inputs = files.below("inputs");
        let pipeline = manifest.build.plugin.as_deref();
        expand(&mut manifest.tests, &mut manifest.requirements, &inputs, pipeline);
        manifest.bonus = source.bonus()?;
        if let Some(bonus) = &mut manifest.bonus {
            expand(&mut bonus.tests, &mut bonus.requirements, &inputs, pipeline);
            bonus.hints.extend_from_slice(&manifest.hints);
        }

        let code = codes.iter().copied().find(|code| Some(code.name) == manifest.code.as_deref());
        let format = format::choose(&manifest, &files, code);
        format.complete(&mut manifest.build);
        for &part in manifest.parts() {
            validate(&manifest, part, &files, &*format, code)
                .into_result(&source.document(part).unwrap_or_default(), &source.origin(part))?;
        }
        let (transcripts, costs) = (source.accepted(&manifest)?, source.costs()?);
        let Source { name, course, .. } = source;
        Ok(Self { manifest, format, code, costs, name, course, files, transcripts })
    }

    /// A lab that is only `files`, and lies in no course.
    pub fn of_files(name: &str, files: Files) -> Result<Self> {
        let source =
            Source { name: name.into(), course: None, files, transcripts: Files::default() };
        let manifest = source.manifest()?;
        Self::new(source, manifest, &[])
    }

    /// The name of the lab's folder below `labs/` and below `snapshots/labs/`.
    pub fn folder_name(&self) -> &str {
        &self.name
    }

    /// The course folder that the lab was read from, unless it is built in.
    pub fn course(&self) -> Option<&Path> {
        self.course.as_deref()
    }

    pub fn layout(&self) -> &Layout {
        self.format.layout()
    }

    /// The programs that the lab needs besides LLVM's, if it needs any.
    pub fn tools(&self) -> Option<Result<suite::Tools>> {
        self.format.tools()
    }

    pub fn points(&self, part: Part) -> u32 {
        self.manifest.rubric(part).points()
    }

    /// What a grade is out of: the tests' points and those that are marked by hand.
    pub fn maximum(&self) -> u32 {
        self.points(Part::Score) + self.manifest.points_by_hand()
    }

    /// All of the lab's files but its private folders.
    pub fn files(&self) -> &Files {
        &self.files
    }

    /// The contract, named as it is included.
    pub fn headers(&self) -> Files {
        self.files.below("include")
    }

    pub(crate) fn input(&self, name: &str) -> Option<&Vec<u8>> {
        self.files.get(&format!("inputs/{name}"))
    }

    pub(crate) fn compiler(&self) -> Result<cxx::Compiler> {
        cxx::Compiler::find(&self.manifest.build.compiler, &self.manifest.build.flags)
    }

    /// What is built beside every submission, and how.
    pub(crate) fn beside_submissions(&self) -> cxx::Project {
        let header_set = |entry: &Precompile| {
            let warm_up = entry.warm_up.iter().filter_map(|name| self.files.text(name));
            cxx::HeaderSet::new(entry.headers.clone(), warm_up.collect())
        };
        let built_in = self.code.into_iter().flat_map(|code| code.harness).copied();
        let harness = self.files.below("harness").and(built_in.collect());
        cxx::Project {
            contract: self.headers().inside("include").into_iter().collect(),
            harness: harness.inside("harness").into_iter().collect(),
            precompile: self.manifest.build.precompile.iter().map(header_set).collect(),
        }
    }

    pub(crate) fn generate(&self, test: &Test, seed: u64) -> Generated {
        let mut generators = self.code.into_iter().flat_map(|code| code.generators);
        let generator = generators.find(|(name, _)| Some(*name) == test.generate.as_deref());
        generator.map(|(_, generate)| generate(seed)).unwrap_or_default()
    }

    pub fn transcript(&self, test: &str) -> Option<&Transcript> {
        self.transcripts.get(test)
    }

    /// The lab as it would be with these transcripts accepted, and no others.
    pub fn with_transcripts(&self, bodies: &BTreeMap<String, String>) -> Result<Self> {
        let mut transcripts = BTreeMap::new();
        for (test, body) in bodies {
            transcripts.insert(test.clone(), body.parse().or_machine("read a transcript")?);
        }
        Ok(Self { transcripts, ..self.clone() })
    }

    pub fn starter(&self) -> Result<Submission> {
        Submission::new(self.files.below("starter"), self.layout())
    }

    /// Whether the lab came with its solutions, readable or not.
    pub fn has_solutions(&self) -> bool {
        self.folder().is_some_and(|folder| folder.join("solutions").symlink_metadata().is_ok())
    }

    /// The solution that `part` is proved with.
    pub fn reference(&self, part: Part) -> Result<Submission> {
        let folder = self.private_folder("solutions")?.join(reference_name(part));
        Submission::read(&folder, self.layout())
    }

    pub(crate) fn private_folder(&self, name: &str) -> Result<PathBuf> {
        let folder = self.folder().map(|folder| folder.join(name));
        folder.filter(|folder| folder.is_dir()).ok_or_else(|| {
            let lab = &self.manifest.id;
            Problem::input(format!("this needs the course folder, which has lab {lab}'s {name}"))
                .help("instructors name it with `--course DIR`")
        })
    }

    fn folder(&self) -> Option<PathBuf> {
        self.course().map(|course| course.join("labs").join(&self.name))
    }

    /// Changes with anything in the lab that could move a grade, which its handouts cannot.
    pub(crate) fn key(&self) -> Key {
        let mut graded = self.files.clone();
        graded.retain(|name, _| name.contains('/') || !name.ends_with(".md"));
        Key::default().files(&graded).all(self.transcripts.values().map(Transcript::to_string))
    }
}

pub(super) fn reference_name(part: Part) -> &'static str {
    match part {
        Part::Score => "reference",
        Part::Bonus => Part::STRETCH,
    }
}
