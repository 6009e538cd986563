//! Makes a lab of a working CMake project.

use std::collections::BTreeSet;
use std::path::Path;

use regex_lite::Regex;
use suite::{Cmake, Listed, Listing};
use support::{Context, Problem, Result, text};

use crate::format::{CmakeProject, PROJECT};
use crate::lab::is_leftover;
use crate::report::{Report, Status};
use crate::{Files, Grader, Lab, Part, Selection, Settings, Submission};

/// Worth precompiling, the largest first.
const LARGE_HEADERS: [&str; 5] = [
    "llvm/Passes/PassBuilder.h",
    "llvm/ExecutionEngine/Orc/LLJIT.h",
    "llvm/IR/IRBuilder.h",
    "llvm/IR/PassManager.h",
    "llvm/IR/Module.h",
];

#[derive(Debug)]
pub struct Import {
    id: String,
    cmake: Cmake,
    project: Files,
    reference: Files,
}

/// A lab that is ready to be written, and how its tests went.
#[derive(Debug)]
pub struct Imported {
    pub files: Files,
    pub reference: Report,
    /// The tests that pass when the student's files are empty.
    pub given_away: Vec<String>,
}

impl Import {
    /// `student` are paths in `folder`, and `definitions` are CMake's `NAME=VALUE`.
    pub fn read(
        folder: &Path,
        id: &str,
        student: &[String],
        definitions: &[String],
    ) -> Result<Self> {
        if !id.starts_with(char::is_alphanumeric)
            || !id.chars().all(|c| c.is_alphanumeric() || "._-".contains(c))
        {
            return Err(Problem::input(format!("`{id}` cannot be a lab's id"))
                .help("use letters, digits, `.`, `_` and `-`"));
        }
        if !folder.join("CMakeLists.txt").is_file() {
            return Err(Problem::input(format!("{} has no CMakeLists.txt", folder.display()))
                .help("name the project's top folder"));
        }
        let mut project = Files::read_where(folder, |entry| !is_leftover(entry.path()))?;
        let student =
            student.iter().map(|path| inside(folder, path)).collect::<Result<Vec<_>>>()?;
        let mut reference = Files::default();
        for path in &student {
            let is_own = |name: &String, content: &mut Vec<u8>| {
                let is_a_test =
                    ["RUN:", "gtest/gtest.h"].iter().any(|it| text::decode(content).contains(it));
                name == path
                    || (path.ends_with('/')
                        && name.starts_with(path)
                        && cxx::sources::is_code(name)
                        && !is_a_test)
            };
            let own: Files = project.extract_if(.., is_own).collect();
            if own.keys().any(|name| name.ends_with("CMakeLists.txt"))
                || (own.is_empty() && !reference.keys().any(|it| it.starts_with(path)))
            {
                return Err(Problem::input(format!(
                    "{path} holds nothing that a student could write"
                ))
                .help(
                    "name C or C++ files, or folders of them; build files and tests stay the lab's",
                ));
            }
            reference.extend(own);
        }
        let prefix = toolchain::Llvm::find()?.prefix.to_string_lossy();
        let given = definitions.iter().map(|it| format!("-D{}", it.replace(&*prefix, "{llvm}")));
        let options =
            llvm_variables(&project).into_iter().map(|it| format!("-D{it}={{llvm}}")).chain(given);
        let cmake = Cmake { student, options: options.collect(), lit_parameters: Vec::new() };
        Ok(Self { id: id.into(), cmake, project, reference })
    }

    /// Builds the project, lists its tests, and runs them with the student's files and without.
    pub fn run(mut self, warn: fn(&str), tell: impl Fn(&str)) -> Result<Imported> {
        tell("Building the project");
        let has_lit = self
            .project
            .keys()
            .any(|name| name.contains("lit.cfg") || name.contains("lit.site.cfg"));
        let command =
            [if has_lit { "lit" } else { "ctest" }, "CMakeLists.txt"].map(Into::into).into();
        let lab = self.lab(&[Listed { name: "any".into(), command }])?;
        let grader = Grader::start(&lab, Settings::new(&lab, warn)?)?;
        let format = CmakeProject::of(&lab.manifest, lab.files()).expect("it has `build.cmake`");
        let project = format.project(grader.workshop.builder.compiler())?;
        let Listing { mut tests, lit_parameters } =
            project.list(&grader.workshop.builder, &self.reference)?;
        self.cmake.lit_parameters = lit_parameters;
        let mut names = BTreeSet::new();
        tests.retain(|test| names.insert(test.name.clone()));

        let reference = Submission::new(self.reference.clone(), lab.layout())?;
        if let Err(rejection) = grader.build(&reference, &drop)? {
            return Err(Problem::input(format!("the project does not build:\n{rejection}"))
                .help("it must build with LLVM's own clang"));
        }
        if tests.is_empty() {
            return Err(Problem::input("the project has no test of lit, CTest or gtest")
                .help("its CMake files must write a lit.site.cfg.py, or call add_test"));
        }
        tell("Running its tests");
        let lab = self.lab(&tests)?;
        let grader = Grader::start(&lab, Settings::new(&lab, warn)?)?;
        let (all, builder) = (Selection::default(), &grader.workshop.builder);
        let report = grader.grade(&reference, &all)?;
        let empty = lab.format.launch(builder.compiler(), &project.base(builder)?)?;
        let attempts = grader.rig().attempt(&empty, &grader.plan(Part::Score).selected(&all))?;
        let without = grader.report(Part::Score, &attempts)?;
        let given_away = without
            .tests
            .into_iter()
            .filter(|it| it.status == Status::Passed)
            .map(|it| it.name)
            .collect();

        let handout = self.project.remove("README.md").unwrap_or_else(|| self.handout().into());
        let files =
            self.files(&tests, Some(&report))?.and(self.reference.inside("solutions/reference"));
        Ok(Imported {
            files: files.and(Files::from_iter([("README.md", handout)])),
            reference: report,
            given_away,
        })
    }

    fn lab(&self, tests: &[Listed]) -> Result<Lab> {
        Lab::of_files(&self.id, self.files(tests, None)?)
    }

    /// Once there is a `report`, a test that the reference does not pass is worth nothing.
    fn files(&self, tests: &[Listed], report: Option<&Report>) -> Result<Files> {
        let quoted = |text: &str| serde_json::Value::from(text).to_string();
        let cmake = serde_yaml::to_string(&self.cmake).or_machine("write YAML")?;
        let cmake: String = cmake.lines().map(|line| format!("    {line}\n")).collect();
        let included = cxx::sources::included(&self.project.clone().and(self.reference.clone()));
        let headers = LARGE_HEADERS.iter().filter(|it| included.contains(**it)).take(2);
        let precompile =
            Vec::from_iter(headers.map(|it| format!("{{ headers: [{it}] }}"))).join(", ");
        let test = |(at, Listed { name, command }): (usize, &Listed)| {
            let points = u8::from(report.is_some_and(|it| it.tests[at].status == Status::Passed));
            format!(
                "  - {{ name: {}, points: {points}, run: {} }}\n",
                quoted(name),
                quoted(&text::command(command))
            )
        };
        let (id, tests) =
            (quoted(&self.id), tests.iter().enumerate().map(test).collect::<String>());
        let document = format!(
            "# docs/writing-a-lab.md describes each key.\nversion: 1\nid: {id}\ntitle: {id}\n\n\
             build:\n  precompile: [{precompile}]\n  cmake:\n{cmake}\n\
             limits: {{ cpu_ms: 8000, wall_ms: 12000 }}\n\ntests:\n{tests}"
        );
        let starter: Files = self.reference.keys().map(|name| (name.clone(), "\n")).collect();
        let files = self.project.clone().inside(PROJECT).and(starter.inside("starter"));
        Ok(files.and(Files::from_iter([("lab.yaml", document)])))
    }

    fn handout(&self) -> String {
        let (id, paths) =
            (&self.id, text::list(self.cmake.student.iter().map(|it| format!("`{it}`"))));
        format!(
            "# {id}\n\nWrite {paths}. `course test {id}` builds the project and runs its tests.\n"
        )
    }
}

/// `path` as it is named from `folder`, with `/` after a folder.
fn inside(folder: &Path, path: &str) -> Result<String> {
    let top = folder.canonicalize().or_input(format_args!("read {}", folder.display()))?;
    let real = [top.join(path), path.into()].into_iter().filter_map(|it| it.canonicalize().ok());
    let name = real
        .into_iter()
        .find_map(|it| Some(it.strip_prefix(&top).ok()?.to_string_lossy().into_owned()));
    let name = name.filter(|name| !name.is_empty()).ok_or_else(|| {
        Problem::input(format!("{path} is not a file or a folder inside {}", folder.display()))
            .help("--student takes paths from the project's top folder")
    })?;
    Ok(if top.join(&name).is_dir() { name + "/" } else { name })
}

/// The project's own names for the folder in which LLVM is installed.
fn llvm_variables(project: &Files) -> BTreeSet<String> {
    let cached = r#"(?i)set\(\s*(\w*LLVM\w*(?:INSTALL|ROOT|PREFIX|HOME)\w*)\s+\S+\s+CACHE\s"#;
    let (cached, rules) = (
        Regex::new(cached).expect("it is valid"),
        project.text("CMakeLists.txt").unwrap_or_default(),
    );
    cached.captures_iter(&rules).map(|it| it[1].to_owned()).collect()
}
