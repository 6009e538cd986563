//! Picks the headers that a source may have read first, precompiled, with no change in meaning.

use std::cell::OnceCell;
use std::fs;
use std::path::Path;

use contain::MachineFault;
use memchr::memmem;
use serde_json::json;
use support::cache::Key;
use support::{Context, text};

use crate::header_set::HEADER;
use crate::invoke::{Invocation, Invoker};
use crate::preprocessed::Preprocessed;
use crate::{HeaderSet, Tree, preamble, sources};

/// The sets that one source could be compiled through.
#[derive(Default)]
pub(crate) struct Shortcuts {
    /// The best that is known to be safe.
    pub safe: Option<HeaderSet>,
    /// Better ones, each with the mark that a successful compile without it earns.
    pub unproven: Vec<(HeaderSet, Key)>,
}

/// What must be defined before a set, and the source's lines that might lean on it.
type Terms = (String, Option<Vec<String>>);

pub(crate) fn shortcuts(
    invoker: &Invoker,
    sets: &[HeaderSet],
    source: &str,
    own: &Tree,
) -> Result<Shortcuts, MachineFault> {
    let mut shortcuts = Shortcuts::default();
    if preamble::shadows_llvm(own) {
        return Ok(shortcuts);
    }
    let contract = &invoker.contract;
    let search = invoker.compiler.flags.iter().filter_map(|flag| flag.strip_prefix("-I"));
    let search: Vec<_> = search.filter(|folder| !folder.starts_with('/')).collect();
    let is_plain =
        |set: &&HeaderSet| preamble::plainly_includes(own, contract, &search, source, &set.headers);
    let plain = sets.iter().find(is_plain);

    let mut files = sources::read_by(source, own);
    files.insert(source.into(), up_to_last_include(&text::decode(&own[source])).into());
    let is_named = |header: &String| {
        let mut texts = files.values().chain(contract.values());
        texts.any(|text| memmem::find(text, header.as_bytes()).is_some())
    };
    // Asking is cheap beside a compile with no header, but not beside one with the next best.
    let is_worth_asking = |set: &&HeaderSet| plain.is_none() || set.headers.iter().all(is_named);
    let better = sets.iter().take_while(|set| Some(*set) != plain);
    let trial =
        invoker.compilation(&["-E", "-dD", "-dI", "-w", "-x", "c++", source], files.clone());
    let trial = Trial { invoker, invocation: trial, own, as_written: OnceCell::new() };
    for set in better.filter(is_worth_asking) {
        let Some((macros, lines)) = trial.remembered_terms(set)? else { continue };
        let proof = lines.map(|lines| invoker.compiler.key.clone().files(contract).all(lines));
        match proof.filter(|proof| invoker.cache.get(proof).is_none()) {
            Some(proof) => shortcuts.unproven.push((set.after(macros), proof)),
            None => return Ok(Shortcuts { safe: Some(set.after(macros)), ..shortcuts }),
        }
    }
    Ok(Shortcuts { safe: plain.cloned(), ..shortcuts })
}

/// Has the preprocessor read a source as it is written, and again with a set of headers first.
struct Trial<'a> {
    invoker: &'a Invoker,
    invocation: Invocation,
    own: &'a Tree,
    as_written: OnceCell<String>,
}

impl Trial<'_> {
    fn remembered_terms(&self, set: &HeaderSet) -> Result<Option<Terms>, MachineFault> {
        let key = self.invoker.key(&self.invocation).with(set.text());
        let make = |scratch: &Path| self.terms(set, scratch).map(|terms| json!(terms).to_string());
        let terms = self.invoker.cache.text_or_make(&key, make)?;
        Ok(serde_json::from_str(&terms).or_machine("read the cache")?)
    }

    fn terms(&self, set: &HeaderSet, scratch: &Path) -> Result<Option<Terms>, MachineFault> {
        let text = match self.as_written.get() {
            Some(text) => text,
            None => {
                let text = self.preprocess(&self.invocation, scratch)?;
                self.as_written.get_or_init(|| text)
            }
        };
        let as_written = Preprocessed::read(text, self.own);
        let Some(before) = as_written.lines_before(&set.headers) else { return Ok(None) };
        let mut choices = vec![String::new(), as_written.opening_macros()];
        choices.dedup();
        for macros in choices {
            let mut reordered = self.invocation.clone();
            reordered.arguments.extend(["-include".into(), HEADER.into()]);
            reordered.files.insert(HEADER.into(), set.after(macros.clone()).text().into());
            let reordered = self.preprocess(&reordered, scratch)?;
            if as_written.means_the_same_as(&Preprocessed::read(&reordered, self.own)) {
                return Ok(Some((macros, before.to_prove())));
            }
        }
        Ok(None)
    }

    /// Nothing, if the preprocessor refuses.
    fn preprocess(&self, invocation: &Invocation, scratch: &Path) -> Result<String, MachineFault> {
        if self.invoker.invoke(invocation, scratch)?.is_err() {
            return Ok(String::new());
        }
        Ok(String::from_utf8_lossy(&fs::read(scratch).or_machine("read the cache")?).into())
    }
}

/// With the later conditionals, to close those that are open. An edit below it needs no new trial.
fn up_to_last_include(source: &str) -> String {
    let is_directive = |line: &str, names: &[&str]| {
        let directive = line.trim_start().strip_prefix('#').map(str::trim_start);
        directive.is_some_and(|it| names.iter().any(|name| it.starts_with(name)))
    };
    let lines: Vec<_> = source.split_inclusive('\n').collect();
    let end =
        lines.iter().rposition(|line| is_directive(line, &["include"])).map_or(0, |at| at + 1);
    let conditionals =
        lines[end..].iter().filter(|line| is_directive(line, &["if", "el", "endif"]));
    lines[..end].iter().chain(conditionals).copied().collect()
}
