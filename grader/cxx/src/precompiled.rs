//! Makes precompiled headers, and compiles through one wherever that cannot change the verdict.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::thread;

use contain::{End, MachineFault};
use regex_lite::Regex;
use support::{Problem, parallel};

use crate::fit::{Shortcuts, shortcuts};
use crate::header_set::{HEADER, HeaderSet};
use crate::invoke::{Invocation, Invoker, Made};
use crate::{Observer, Progress, Rejection, Tree, errors, sources};

const WARM_UP: &str = "warm-up.h";
const TEMPLATES: &str = "templates.cpp";

/// What one of the student's sources compiles to.
#[derive(Debug)]
pub(crate) struct Object {
    pub path: PathBuf,
    pub warnings: Vec<String>,
    /// The object with the templates that this one leaves out.
    pub templates: Option<PathBuf>,
}

/// A precompiled header, which may build on another.
#[derive(Default)]
struct Precompiled {
    sources: Tree,
    /// By their names in a job, each after the one that it builds on.
    layers: Vec<(String, PathBuf)>,
    templates: Option<PathBuf>,
}

#[derive(Debug, Clone, Copy)]
pub struct Manner {
    /// Whether an error through a precompiled header is confirmed by a plain compile.
    pub confirms_errors: bool,
    /// Whether a debugger is to see variables, which slows a quick compile.
    pub is_for_debugging: bool,
}

#[derive(Debug)]
pub(crate) struct Precompiler {
    invoker: Invoker,
    /// The most useful first.
    pub sets: Vec<HeaderSet>,
    pub manner: Manner,
    /// Those that could not be precompiled, so that each is tried once.
    given_up: Mutex<BTreeSet<HeaderSet>>,
}

impl Precompiler {
    pub(crate) fn new(invoker: Invoker, sets: Vec<HeaderSet>, manner: Manner) -> Self {
        Self { invoker, sets, manner, given_up: Mutex::default() }
    }

    /// Only a plain compile may refuse a file.
    pub(crate) fn student_object(
        &self,
        source: &str,
        submission: &Tree,
        observer: &Observer<'_>,
    ) -> Made<Object> {
        let files = sources::read_by(source, submission);
        let language = if self.invoker.compiler.is_for_c { "c" } else { "c++" };
        let plain = self.invoker.compilation(&["-x", language, "-c", source], files);
        let Shortcuts { safe, unproven } = match self.invoker.cache.get(&self.invoker.key(&plain)) {
            Some(_) => Shortcuts::default(),
            None => shortcuts(&self.invoker, &self.sets, source, submission)?,
        };
        thread::scope(|scope| {
            // The next edit will be able to use it.
            let for_next_time =
                unproven.first().map(|(set, _)| scope.spawn(|| self.try_precompile(set, observer)));
            let header = safe.and_then(|set| self.try_precompile(&set, observer));
            let quick = header.map(|header| self.compile_through(header, &plain, observer));
            let made = match quick.transpose()?.flatten() {
                Some(decided) => decided,
                None => self.compile(&plain, observer, |to| self.invoker.invoke(&plain, to))?,
            };
            for_next_time.map(parallel::join);
            if made.is_ok() {
                for (_, proof) in &unproven {
                    self.invoker.cache.put(proof, "")?;
                }
            }
            Ok(made)
        })
    }

    pub(crate) fn precompile_all(&self) -> Result<(), Problem> {
        self.sets.iter().try_for_each(|set| self.precompile(set, &drop).map(drop))
    }

    /// `None` leaves it to a plain compile.
    fn compile_through(
        &self,
        header: Precompiled,
        plain: &Invocation,
        observer: &Observer<'_>,
    ) -> Result<Option<Result<Object, Rejection>>, MachineFault> {
        let mut quick = header.before(plain.clone());
        if !self.manner.is_for_debugging {
            // The second keeps the functions' names, which a crash is told by.
            let flags = ["-gline-tables-only", "-fdebug-info-for-profiling"];
            quick.arguments.extend(flags.map(Into::into));
        }
        let attempt =
            |object: &Path| match self.invoker.runner.run(&self.invoker.job(&quick, object)) {
                Ok(outcome) if outcome.end == End::Exited(0) => Ok(Ok(outcome.stderr)),
                failed => Ok(Err(failed)),
            };
        match self.compile(&quick, observer, attempt)? {
            Ok(object) => return Ok(Some(Ok(Object { templates: header.templates, ..object }))),
            Err(Ok(outcome)) if !self.manner.confirms_errors => {
                return Ok(Some(Err((&outcome).into())));
            }
            Err(Ok(outcome)) => {
                observer(Progress::FirstErrors(Rejection::from(&outcome).to_string()));
            }
            Err(Err(fault)) => observer(Progress::Setback(fault.into())),
        }
        Ok(None)
    }

    /// The cache's entry for `invocation`. `run` makes it, and returns what the compiler said.
    fn compile<Refusal>(
        &self,
        invocation: &Invocation,
        observer: &Observer<'_>,
        run: impl FnOnce(&Path) -> Result<Result<Vec<u8>, Refusal>, MachineFault>,
    ) -> Result<Result<Object, Refusal>, MachineFault> {
        let key = self.invoker.key(invocation);
        let warnings_key = key.clone().with("warnings");
        let made = self.invoker.cache.get_or_make(&key, |object| {
            observer(Progress::Compiling);
            let said = run(object)?;
            if let Ok(said) = &said {
                let warnings = errors::warnings(&String::from_utf8_lossy(said));
                self.invoker.cache.put(&warnings_key, &warnings.join("\n"))?;
            }
            Ok::<_, MachineFault>(said.map(drop))
        })?;
        let warnings = self.invoker.cache.text(&warnings_key).unwrap_or_default();
        let warnings = warnings.lines().map(str::to_owned).collect();
        Ok(made.map(|path| Object { warnings, ..Object::plain(path) }))
    }

    /// A header that cannot be made costs only time. It is tried once, and then without its warm-up.
    fn try_precompile(&self, set: &HeaderSet, observer: &Observer<'_>) -> Option<Precompiled> {
        let given_up = || self.given_up.lock().unwrap_or_else(PoisonError::into_inner);
        if !given_up().contains(set) {
            match self.precompile(set, observer) {
                Ok(header) => return Some(header),
                Err(problem) if given_up().insert(set.clone()) => {
                    observer(Progress::Setback(problem));
                }
                Err(_) => {}
            }
        }
        if set.warm_up.is_empty() { None } else { self.try_precompile(&set.cold(), observer) }
    }

    fn precompile(&self, set: &HeaderSet, observer: &Observer<'_>) -> Result<Precompiled, Problem> {
        let text = set.text() + &extern_templates(&set.warm_up);
        let made = self.layer(Precompiled::default(), (HEADER, &text), &[], observer);
        let made = made.and_then(|headers| match set.warm_up.is_empty() {
            true => Ok(headers),
            false => self.warm_up(headers, &set.warm_up, observer),
        });
        made.map_err(|it| it.within(format!("cannot precompile {}", set.headers.join(", "))))
    }

    /// The templates that `code` uses are compiled once, into an object of their own. It is a layer
    /// apart, or that object would hold every inline function of the headers.
    fn warm_up(
        &self,
        headers: Precompiled,
        code: &str,
        observer: &Observer<'_>,
    ) -> Result<Precompiled, Problem> {
        let header = self.layer(headers, (WARM_UP, code), &["-fpch-codegen"], observer)?;
        let definitions = extern_templates(code).replace("extern template", "template");
        let compilation = self.invoker.compilation(
            &["-Xclang", "-building-pch-with-obj", "-w", "-c", TEMPLATES],
            Tree::from([(TEMPLATES.into(), definitions.into())]),
        );
        let templates = self.invoker.make(&header.before(compilation))?.map_err(Problem::input)?;
        // Otherwise the linker would refuse every submission for it.
        let alone = vec![(WARM_UP.into(), templates.clone())];
        let link = Invocation::link(alone, self.invoker.compiler.library_flags());
        self.invoker.make_ours(WARM_UP, &link)?;
        Ok(Precompiled { templates: Some(templates), ..header })
    }

    fn layer(
        &self,
        mut header: Precompiled,
        (name, text): (&str, &str),
        flags: &[&str],
        observer: &Observer<'_>,
    ) -> Result<Precompiled, Problem> {
        // Every job writes the header anew, so its time must not be recorded.
        let no_time = ["-Xclang", "-fno-pch-timestamp"];
        // Without -c, conda's clang tries to link too, because its configuration names libraries.
        let compile = ["-fpch-instantiate-templates", "-x", "c++-header", "-c", name];
        header.sources.insert(name.into(), text.into());
        let invocation = header
            .before(self.invoker.compilation(&[flags, &no_time, &compile].concat(), Tree::new()));
        let made = self.invoker.cache.get_or_make(&self.invoker.key(&invocation), |output| {
            observer(Progress::Precompiling);
            self.invoker.invoke(&invocation, output).map(|made| made.map(drop))
        });
        header.layers.push((format!("{name}.pch"), made?.map_err(Problem::input)?));
        Ok(header)
    }
}

/// Such declarations count only in the layer that first instantiates their templates.
fn extern_templates(code: &str) -> String {
    let declaration = Regex::new("(?m)^extern template[^;]*;").expect("it is valid");
    declaration.find_iter(code).map(|found| format!("{}\n", found.as_str())).collect()
}

impl Object {
    pub(crate) fn plain(path: PathBuf) -> Self {
        Self { path, warnings: Vec::new(), templates: None }
    }
}

impl Precompiled {
    fn before(&self, mut invocation: Invocation) -> Invocation {
        let top = self.layers.last().map(|(name, _)| ["-include-pch".into(), name.clone()]);
        invocation.arguments.extend(top.into_iter().flatten());
        invocation.files.extend(self.sources.clone());
        invocation.lent.extend_from_slice(&self.layers);
        invocation
    }
}
