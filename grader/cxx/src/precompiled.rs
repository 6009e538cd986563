//! Compiles through a precompiled header wherever that cannot change the verdict.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::PoisonError;
use std::{fs, thread};

use contain::{End, MachineFault};
use support::cache::Key;
use support::{Problem, parallel};

use crate::builder::Observer;
use crate::invoke::{Invocation, Made};
use crate::preamble::{self, Terms};
use crate::{Builder, Progress, Rejection, Tree, errors, sources};

const HEADER: &str = "precompiled.h";
const PRECOMPILED: &str = "precompiled.pch";

/// Headers that are precompiled together.
#[derive(Debug, Clone)]
pub struct HeaderSet {
    /// A source must include all of these to use the set.
    pub headers: Vec<String>,
    /// Code that uses their templates, and includes nothing else.
    pub warm_up: String,
}

/// The sets that one source could be compiled through.
#[derive(Default)]
struct Shortcuts<'a> {
    /// The best that is known to be safe.
    safe: Option<&'a HeaderSet>,
    /// Better ones, each with the mark that a successful compile without it earns.
    unproven: Vec<(&'a HeaderSet, Key)>,
}

impl Builder {
    /// The object, and the warnings that came with it.
    pub(crate) fn student_object(
        &self,
        source: &str,
        submission: &Tree,
        observer: &Observer<'_>,
    ) -> Made<(PathBuf, Vec<String>)> {
        let files = sources::read_by(source, submission);
        let language = if self.compiler.is_for_c { "c" } else { "c++" };
        let plain = self.compilation(&["-x", language, "-c", source], files);
        let (key, warnings_key) = (self.key(&plain), self.key(&plain).with("warnings"));
        let object = self.cache.get_or_make(&key, |object| -> Made<()> {
            observer(Progress::Compiling);
            let Shortcuts { safe, unproven } = self.shortcuts(source, submission)?;
            let compiled = thread::scope(|scope| {
                // The next edit will be able to use it.
                let for_next_time = unproven
                    .first()
                    .map(|(set, _)| scope.spawn(|| self.try_precompile(set, observer)));
                let compiled = self.compile(&plain, safe, object, observer);
                for_next_time.map(parallel::join);
                compiled
            })?;
            if let Ok(said) = &compiled {
                let warnings = errors::warnings(&String::from_utf8_lossy(said));
                self.cache.put(&warnings_key, &warnings.join("\n"))?;
                unproven.iter().try_for_each(|(_, proof)| self.cache.mark(proof))?;
            }
            Ok(compiled.map(drop))
        })?;
        let warnings = self.cache.get(&warnings_key).and_then(|path| fs::read_to_string(path).ok());
        let warnings = warnings.unwrap_or_default();
        Ok(object.map(|object| (object, warnings.lines().map(str::to_owned).collect())))
    }

    /// Makes every header that a submission might use.
    pub fn precompile_all(&self) -> Result<(), Problem> {
        self.header_sets().try_for_each(|set| self.precompile(set, &drop).map(drop))
    }

    fn header_sets(&self) -> impl Iterator<Item = &HeaderSet> {
        self.project.precompile.iter().filter(|_| self.compiler.is_clang && !self.compiler.is_for_c)
    }

    fn shortcuts(&self, source: &str, submission: &Tree) -> Result<Shortcuts<'_>, MachineFault> {
        let mut shortcuts = Shortcuts::default();
        let contract = &self.project.contract;
        let search = self.compiler.flags.iter().filter_map(|flag| flag.strip_prefix("-I"));
        let search: Vec<_> = search.filter(|folder| !folder.starts_with('/')).collect();
        for set in self.header_sets() {
            let terms = preamble::terms(submission, contract, &search, source, &set.headers);
            let Some(Terms { macros, to_prove }) = terms else { continue };
            if !self.ignores(set, &macros)? {
                continue;
            }
            let proof = to_prove.map(|lines| self.compiler.key.clone().files(contract).all(lines));
            match proof.filter(|proof| self.cache.get(proof).is_none()) {
                Some(proof) => shortcuts.unproven.push((set, proof)),
                None => return Ok(Shortcuts { safe: Some(set), ..shortcuts }),
            }
        }
        Ok(shortcuts)
    }

    /// Whether the headers never expand, test, define or undefine any of `macros`, as is so for
    /// `DEBUG_TYPE` and not for `NDEBUG`.
    fn ignores(&self, set: &HeaderSet, macros: &BTreeSet<String>) -> Result<bool, MachineFault> {
        let headers = self.key(&self.compilation(&[], set.file("")));
        for name in macros {
            let known = headers.clone().with(name);
            if self.cache.get(&known).is_none() {
                if self.notices(set, name)? {
                    return Ok(false);
                }
                self.cache.mark(&known)?;
            }
        }
        Ok(true)
    }

    fn notices(&self, set: &HeaderSet, name: &str) -> Result<bool, MachineFault> {
        // A string shows wherever it is expanded, and is an error in an `#if`.
        let definition = format!("#define {name} \"noticed\"");
        let texts = (self.preprocess(set, "")?, self.preprocess(set, &definition)?);
        let (Some(without), Some(with)) = texts else { return Ok(true) };
        let without = without.lines().filter(|line| !line.is_empty());
        let with = with.lines().filter(|line| !line.is_empty() && *line != definition);
        let sets_it =
            |line: &str| line.starts_with('#') && line.split([' ', '(']).nth(1) == Some(name);
        Ok(without.clone().any(sets_it) || !with.eq(without))
    }

    /// The headers' tokens and macros when `first_line` comes before them, unless that fails.
    fn preprocess(
        &self,
        set: &HeaderSet,
        first_line: &str,
    ) -> Result<Option<String>, MachineFault> {
        let arguments = ["-E", "-P", "-dD", "-x", "c++", HEADER];
        let made =
            self.make(&self.compilation(&arguments, set.file(&format!("{first_line}\n"))))?;
        Ok(made.ok().and_then(|path| std::fs::read_to_string(path).ok()))
    }

    /// Only a plain compile may refuse a file.
    fn compile(
        &self,
        plain: &Invocation,
        through: Option<&HeaderSet>,
        object: &Path,
        observer: &Observer<'_>,
    ) -> Made<Vec<u8>> {
        if let Some(set) = through
            && let Some(precompiled) = self.try_precompile(set, observer)
        {
            let mut quick = plain.clone();
            quick.arguments.extend(["-include-pch".into(), PRECOMPILED.into()]);
            quick.files.extend(set.file(""));
            quick.lent.push((PRECOMPILED.into(), precompiled));
            match self.runner.run(&self.job(&quick, object)) {
                Ok(outcome) if outcome.end == End::Exited(0) => return Ok(Ok(outcome.stderr)),
                Ok(outcome) if !self.confirms_errors => return Ok(Err((&outcome).into())),
                Ok(outcome) => {
                    observer(Progress::FirstErrors(Rejection::from(&outcome).to_string()));
                }
                Err(fault) => observer(Progress::Setback(fault.into())),
            }
        }
        self.invoke(plain, object)
    }

    /// A header that cannot be made costs only time.
    fn try_precompile(&self, set: &HeaderSet, observer: &Observer<'_>) -> Option<PathBuf> {
        let given_up = || self.given_up.lock().unwrap_or_else(PoisonError::into_inner);
        if given_up().contains(&set.headers) {
            return None;
        }
        let tell_once = |problem: &Problem| {
            if given_up().insert(set.headers.clone()) {
                observer(Progress::Setback(problem.clone()));
            }
        };
        self.precompile(set, observer).inspect_err(tell_once).ok()
    }

    fn precompile(&self, set: &HeaderSet, observer: &Observer<'_>) -> Result<PathBuf, Problem> {
        // Every job writes the header anew, so its time must not be recorded.
        let no_time = ["-Xclang", "-fno-pch-timestamp"];
        // Without -c, conda's clang tries to link too, because its configuration names libraries.
        let arguments =
            [&no_time[..], &["-fpch-instantiate-templates", "-x", "c++-header", "-c", HEADER]];
        let invocation = self.compilation(&arguments.concat(), set.file(""));
        let made = self.cache.get_or_make(&self.key(&invocation), |output| {
            observer(Progress::Precompiling);
            self.invoke(&invocation, output).map(|made| made.map(drop))
        });
        let made = made.map_err(Problem::from).and_then(|made| made.map_err(Problem::input));
        made.map_err(|problem| Problem {
            cause: format!("cannot precompile {}: {}", set.headers.join(", "), problem.cause),
            ..problem
        })
    }
}

impl HeaderSet {
    fn file(&self, start: &str) -> Tree {
        let includes: String = self.headers.iter().map(|h| format!("#include <{h}>\n")).collect();
        Tree::from([(HEADER.into(), [start, &includes, &self.warm_up].concat().into())])
    }
}
