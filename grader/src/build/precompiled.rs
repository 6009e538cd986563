//! Compiles through a precompiled header wherever that cannot change the verdict.

use std::path::{Path, PathBuf};

use support::Result;

use super::preamble::{self, Licence};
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
    pub(super) fn shortcuts(&self, source: &str, submission: &Submission) -> Shortcuts<'a> {
        let mut shortcuts = Shortcuts::default();
        let contract = self.contract();
        for entry in self.lab.manifest.build.precompile.iter().filter(|_| self.compiler.is_clang) {
            match preamble::licence(submission.files(), &contract, source, &entry.headers) {
                Licence::Refused => continue,
                Licence::Granted => {}
                Licence::OnceProven(lines) => {
                    let proof = self.compiler.key.clone().files(&contract).all(lines);
                    if self.cache.get(&proof).is_none() {
                        shortcuts.unproven.push((entry, proof));
                        continue;
                    }
                }
            }
            shortcuts.safe = Some(entry);
            break;
        }
        shortcuts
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
