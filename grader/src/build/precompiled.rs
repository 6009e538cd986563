//! Compiles through a precompiled header wherever that cannot change the verdict.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use support::Result;

use super::preamble::{self, Terms};
use super::{Builder, Step};
use crate::cache::Key;
use crate::lab::manifest::Precompile;
use crate::{Event, Files, Submission};

const HEADER: &str = "precompiled.h";
const PRECOMPILED: &str = "precompiled.pch";

/// The headers that one source could be compiled through.
#[derive(Default)]
pub(super) struct Shortcuts<'a> {
    /// The best that is known to be safe.
    safe: Option<&'a Precompile>,
    /// Better ones, each with the mark that a successful compile without it earns.
    unproven: Vec<(&'a Precompile, Key)>,
}

impl<'a> Builder<'a> {
    pub(super) fn shortcuts(&self, source: &str, submission: &Submission) -> Result<Shortcuts<'a>> {
        let mut shortcuts = Shortcuts::default();
        let contract = self.contract();
        for entry in self.lab.manifest.build.precompile.iter().filter(|_| self.compiler.is_clang) {
            let licence = preamble::licence(submission.files(), &contract, source, &entry.headers);
            let Some(Terms { macros, to_prove }) = licence else { continue };
            if !self.ignores(entry, &macros)? {
                continue;
            }
            let proof = to_prove.map(|lines| self.compiler.key.clone().files(&contract).all(lines));
            match proof.filter(|proof| self.cache.get(proof).is_none()) {
                Some(proof) => shortcuts.unproven.push((entry, proof)),
                None => return Ok(Shortcuts { safe: Some(entry), ..shortcuts }),
            }
        }
        Ok(shortcuts)
    }

    /// Whether the headers never expand, test, define or undefine any of `macros`, as is so for
    /// `DEBUG_TYPE` and not for `NDEBUG`.
    fn ignores(&self, entry: &Precompile, macros: &BTreeSet<String>) -> Result<bool> {
        let headers = self.key(&self.compile_step(&[], self.header(entry)));
        for name in macros {
            let known = headers.clone().add(name);
            if self.cache.get(&known).is_none() {
                if self.notices(entry, name)? {
                    return Ok(false);
                }
                self.cache.mark(&known)?;
            }
        }
        Ok(true)
    }

    fn notices(&self, entry: &Precompile, name: &str) -> Result<bool> {
        // A string shows wherever it is expanded, and is an error in an `#if`.
        let definition = format!("#define {name} \"noticed\"");
        let texts = (self.preprocess(entry, "")?, self.preprocess(entry, &definition)?);
        let (Some(without), Some(with)) = texts else { return Ok(true) };
        let without = without.lines().filter(|line| !line.is_empty());
        let with = with.lines().filter(|line| !line.is_empty() && *line != definition);
        let sets_it =
            |line: &str| line.starts_with('#') && line.split([' ', '(']).nth(1) == Some(name);
        Ok(without.clone().any(sets_it) || !with.eq(without))
    }

    /// The headers' tokens and macros when `first_line` comes before them, unless that fails.
    fn preprocess(&self, entry: &Precompile, first_line: &str) -> Result<Option<String>> {
        let text = format!("{first_line}\n{}", self.header(entry).text(HEADER).unwrap_or_default());
        let files = Files::from_iter([(HEADER, text)]);
        let step = self.compile_step(&["-E", "-P", "-dD", "-x", "c++", HEADER], files);
        Ok(self.make(&step)?.ok().and_then(|path| std::fs::read_to_string(path).ok()))
    }

    /// Only a plain compile may refuse a file.
    pub(super) fn compile(
        &self,
        plain: &Step,
        shortcuts: &Shortcuts<'_>,
        object: &Path,
    ) -> Result<Result<(), String>> {
        let quick = shortcuts.safe.map(|entry| self.through(entry, plain)).transpose()?.flatten();
        let compiled = match quick.map(|quick| self.run(&quick, object)).transpose()? {
            Some(Ok(())) => Ok(()),
            Some(Err(errors)) => {
                (self.observer)(Event::FirstErrors(errors));
                self.run(plain, object)?
            }
            None => self.run(plain, object)?,
        };
        if compiled.is_ok() {
            shortcuts.unproven.iter().try_for_each(|(_, proof)| self.cache.mark(proof))?;
        }
        Ok(compiled)
    }

    /// Has the header ready that the next edit will be able to use.
    pub(super) fn prepare_unproven(&self, shortcuts: &Shortcuts<'_>) -> Result<()> {
        shortcuts.unproven.first().map_or(Ok(()), |(entry, _)| self.precompile(entry).map(drop))
    }

    /// Makes every header that a submission might use.
    pub fn precompile_all(&self) -> Result<()> {
        let mut entries =
            self.lab.manifest.build.precompile.iter().filter(|_| self.compiler.is_clang);
        entries.try_for_each(|entry| self.precompile(entry).map(drop))
    }

    fn through(&self, entry: &Precompile, plain: &Step) -> Result<Option<Step>> {
        Ok(self.precompile(entry)?.map(|precompiled| Step {
            arguments: [&plain.arguments[..], &["-include-pch".into(), PRECOMPILED.into()]]
                .concat(),
            files: plain.files.clone().and(self.header(entry)),
            lent: vec![(PRECOMPILED.into(), precompiled)],
        }))
    }

    /// A header that cannot be made costs only time.
    fn precompile(&self, entry: &Precompile) -> Result<Option<PathBuf>> {
        // Every job writes the header anew, so its time must not be recorded.
        let no_time = ["-Xclang", "-fno-pch-timestamp"];
        // Without -c, conda's clang tries to link too, because its configuration names libraries.
        let arguments =
            [&no_time[..], &["-fpch-instantiate-templates", "-x", "c++-header", "-c", HEADER]];
        let step = self.compile_step(&arguments.concat(), self.header(entry));
        let made = self.cache.get_or_make(&self.key(&step), |output| {
            (self.observer)(Event::Precompiling);
            self.run(&step, output)
        });
        made.map(Result::ok)
    }

    fn header(&self, entry: &Precompile) -> Files {
        let includes = entry.headers.iter().map(|header| format!("#include <{header}>\n"));
        let warm_up = entry.warm_up.iter().filter_map(|name| self.lab.files().text(name));
        Files::from_iter([(HEADER, includes.chain(warm_up).collect::<String>())])
    }
}
