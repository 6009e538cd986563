//! `course snapshots`: see, and decide on, every change to what students get.

mod catalogue;
mod causes;
mod facts;
mod grade;
mod labs;
mod papers;
mod review;

use std::path::Path;

use grader::Recall;
use snapshots::{Change, Group, Selection, Store, render};
use support::style::{CODE, GOOD};
use support::text::{self, printable};
use support::{Problem, Result};

use self::catalogue::Catalogue;
use self::facts::Area;
use crate::exit::Exit;
use crate::output::{self, Format};

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    /// Regenerate the snapshots, and propose those that differ
    Check(Generation),
    /// Go through the proposals, with one decision for each cause
    Review {
        #[command(flatten)]
        choice: Choice,
        /// Show every single diff
        #[arg(long)]
        diffs: bool,
        /// `html` prints them as one side-by-side page instead
        #[arg(long, value_enum, default_value_t = ReviewFormat::Text)]
        format: ReviewFormat,
    },
    /// Accept proposals: students get them, and are graded on them
    Accept(Choice),
    /// Throw proposals away
    Reject(Choice),
    /// Print snapshots as they would be now, and write nothing
    Show {
        #[command(flatten)]
        generation: Generation,
        #[arg(long, value_enum, default_value_t = Format::Text)]
        format: Format,
    },
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
pub(crate) enum ReviewFormat {
    Text,
    Html,
}

#[derive(Debug, clap::Args)]
pub(crate) struct Names {
    /// A snapshot or a folder of them, such as `drills`, `ch24` or `transcripts/jit.pbl`
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// Every snapshot
    #[arg(long, conflicts_with = "names")]
    all: bool,
}

#[derive(Debug, clap::Args)]
pub(crate) struct Generation {
    #[command(flatten)]
    names: Names,
    /// Run every case, also those that nothing can have changed
    #[arg(long)]
    fresh: bool,
}

#[derive(Debug, clap::Args)]
pub(crate) struct Choice {
    #[command(flatten)]
    names: Names,
    /// The changes that have this cause, as `review` names it
    #[arg(long, value_name = "ID", conflicts_with_all = ["names", "all"])]
    cause: Vec<String>,
}

impl Generation {
    fn selection(&self) -> Selection {
        Selection::new(&self.names.names)
    }

    fn run(&self, course: &Path) -> Result<Catalogue> {
        let recall = if self.fresh { Recall::Renew } else { Recall::Reuse };
        Catalogue::generate(course, &self.selection(), recall)
    }
}

impl Choice {
    /// The pending snapshots that the names take. One that is named must be pending.
    fn named(&self, store: &Store) -> Result<Vec<String>> {
        let selection = Selection::new(&self.names.names);
        let all = store.pending_names(&Selection::default())?;
        selection.check(all.iter().map(String::as_str), "pending snapshot")?;
        Ok(all.into_iter().filter(|name| selection.takes(name)).collect())
    }

    fn groups(&self, course: &Path, store: &Store) -> Result<Vec<Group>> {
        self.named(store)?;
        let changes = store.pending(&Selection::new(&self.names.names))?;
        let mut groups = causes::group(changes, &Area::all(course)?, store)?;
        let ids: Vec<_> = groups.iter().map(|it| &it.cause.id).collect();
        if let Some(id) = self.cause.iter().find(|id| !ids.contains(id)) {
            let problem = Problem::input(format!("no pending change has the cause `{id}`"));
            return Err(match ids[..] {
                [] => problem.help("nothing is pending"),
                _ => problem.help(format!("the causes are {}", text::list(ids))),
            });
        }
        groups.retain(|it| self.cause.is_empty() || self.cause.contains(&it.cause.id));
        Ok(groups)
    }
}

impl Command {
    pub(crate) fn run(&self, course: Option<&Path>) -> Result<Exit> {
        let course = course.unwrap_or(Path::new("."));
        if !course.join("labs").is_dir() {
            let folder = course.display();
            let cause = format!("this needs the course folder, and `{folder}` has no labs/");
            return Err(Problem::input(cause)
                .help("name the folder that holds labs/ and snapshots/ with `--course DIR`"));
        }
        let store = Store::new(course.join("snapshots"));
        match self {
            Self::Check(generation) => return check(course, &store, generation),
            Self::Review { choice, diffs, format } => {
                let groups = choice.groups(course, &store)?;
                match format {
                    ReviewFormat::Html => output::print(render::page(&groups)),
                    ReviewFormat::Text if groups.is_empty() => nothing_pending(course),
                    ReviewFormat::Text => review::run(course, &store, &groups, *diffs),
                }
            }
            Self::Accept(choice) => decide(course, &store, choice, "accepted", Store::accept_all),
            Self::Reject(choice) => decide(course, &store, choice, "rejected", Store::reject_all),
            Self::Show { generation, format } => show(course, generation, *format),
        }
        .map(|()| Exit::Success)
    }
}

fn check(course: &Path, store: &Store, generation: &Generation) -> Result<Exit> {
    let selection = &generation.selection();
    // Read first, so that a damaged file is reported before the slow part.
    let accepted = store.accepted(selection)?;
    let areas = Area::all(course)?;
    areas.iter().try_for_each(|area| store.facts(&area.folder).map(drop))?;
    let Catalogue { snapshots, mut warnings } = generation.run(course)?;
    let names = accepted.iter().chain(&snapshots).map(|snapshot| snapshot.name.as_str());
    selection.check(names, "snapshot")?;
    let total = text::count(snapshots.len(), "snapshot");
    let changes = store.propose(snapshots, selection)?;
    let is_stale = |change: &&Change| {
        matches!(change, Change::Changed { .. })
            && change.is_transcript()
            && !change.alters().is_empty()
    };
    warnings.extend(changes.iter().filter(is_stale).map(|change| {
        format!(
            "the reference no longer does what {} says. Right solutions may fail that test until \
             you accept the change or undo its cause",
            change.name()
        )
    }));
    let summary = render::summary(&changes);
    let groups = causes::group(changes, &areas, store)?;
    for Area { folder, facts, .. } in areas.into_iter().filter(|it| selection.takes(&it.folder)) {
        // A course folder that cannot be written to can still be found in order.
        warnings.extend(store.propose_facts(&folder, facts).err().map(|problem| problem.cause));
    }
    output::print(render::overview(&groups) + &styled(&warnings))?;
    output::print(if groups.is_empty() {
        format!("{GOOD}✓{GOOD:#} Checked {total}: nothing changed.\n")
    } else {
        let (decisions, review) =
            (text::count(groups.len(), "decision"), suggest(course, "review"));
        format!("Checked {total}. {summary}\nTake {decisions} with: {CODE}{review}{CODE:#}\n")
    })?;
    Ok(Exit::success_if(groups.is_empty()))
}

fn decide(
    course: &Path,
    store: &Store,
    choice: &Choice,
    done: &str,
    act: fn(&Store, &[&str]) -> Result<()>,
) -> Result<()> {
    if choice.names.names.is_empty() && choice.cause.is_empty() && !choice.names.all {
        return Err(Problem::input("no snapshot is named")
            .help("name some, or give `--cause ID` or `--all`"));
    }
    let pending = if choice.cause.is_empty() {
        choice.named(store)?
    } else {
        let groups = choice.groups(course, store)?;
        groups.iter().flat_map(|it| &it.changes).map(|it| it.name().into()).collect()
    };
    if pending.is_empty() {
        return nothing_pending(course);
    }
    act(store, &pending.iter().map(String::as_str).collect::<Vec<_>>())?;
    pending.iter().try_for_each(|name| output::print(format!("{done} {}\n", printable(name))))
}

fn show(course: &Path, generation: &Generation, format: Format) -> Result<()> {
    let Catalogue { snapshots, warnings } = generation.run(course)?;
    generation.selection().check(snapshots.iter().map(|it| it.name.as_str()), "snapshot")?;
    if format == Format::Json {
        let all = serde_json::json!({"version": 1, "snapshots": snapshots, "warnings": warnings});
        return output::print_json(&all);
    }
    output::tell(styled(&warnings));
    let bodies = snapshots.iter().map(|snapshot| match snapshots.len() {
        1 => format!("{}\n", snapshot.body),
        _ => format!("==> {} <==\n{}\n\n", snapshot.name, snapshot.body),
    });
    output::print(printable(&bodies.collect::<String>()))
}

fn nothing_pending(course: &Path) -> Result<()> {
    let check = suggest(course, "check");
    output::print(format!("Nothing is pending. `{check}` looks for changes.\n"))
}

fn suggest(course: &Path, step: &str) -> String {
    crate::next_step(Some(course), &format!("snapshots {step}"))
}

fn styled(warnings: &[String]) -> String {
    warnings.iter().map(|warning| text::warning(warning) + "\n").collect()
}
