//! `course snapshots`: see, and decide on, every change to what students get.

mod catalogue;
mod labs;
mod papers;
mod review;

use std::path::Path;

use snapshots::{Change, Selection, Store, render};
use support::style::{CODE, GOOD};
use support::text::{self, printable};
use support::{Problem, Result};

use self::catalogue::Catalogue;
use crate::exit::Exit;
use crate::output::{self, Format};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Regenerate the snapshots, and propose those that differ
    Check(Names),
    /// Go through the proposals, to accept, reject or skip each
    Review {
        #[command(flatten)]
        names: Names,
        /// `html` prints them as one side-by-side page instead
        #[arg(long, value_enum, default_value_t = ReviewFormat::Text)]
        format: ReviewFormat,
    },
    /// Accept proposals: students get them, and are graded on them
    Accept(Names),
    /// Throw proposals away
    Reject(Names),
    /// Print snapshots as they would be now, and write nothing
    Show {
        #[command(flatten)]
        names: Names,
        #[arg(long, value_enum, default_value_t = Format::Text)]
        format: Format,
    },
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
pub enum ReviewFormat {
    Text,
    Html,
}

#[derive(Debug, clap::Args)]
pub struct Names {
    /// A snapshot or a folder of them, such as `drills`, `ch24` or `transcripts/jit.pbl`
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// Every snapshot
    #[arg(long, conflicts_with = "names")]
    all: bool,
}

impl Names {
    fn selection(&self) -> Selection {
        Selection::new(&self.names)
    }

    /// The pending snapshots among these. One that is named must be pending.
    fn pending(&self, store: &Store) -> Result<Vec<String>> {
        let (selection, all) = (self.selection(), store.pending_names(&Selection::default())?);
        selection.check(all.iter().map(String::as_str), "pending snapshot")?;
        Ok(all.into_iter().filter(|name| selection.takes(name)).collect())
    }
}

impl Command {
    pub fn run(&self, course: Option<&Path>) -> Result<Exit> {
        let course = course.unwrap_or(Path::new("."));
        if !course.join("labs").is_dir() {
            return Err(Problem::input(format!(
                "this needs the course folder, and `{}` has no labs/",
                course.display()
            ))
            .help("name the folder that holds labs/ and snapshots/ with `--course DIR`"));
        }
        let store = Store::new(course.join("snapshots"));
        match self {
            Self::Check(names) => return check(course, &store, &names.selection()),
            Self::Review { names, format } => {
                names.pending(&store)?;
                let changes = store.pending(&names.selection())?;
                match format {
                    ReviewFormat::Html => output::print(render::html(&changes)),
                    ReviewFormat::Text if changes.is_empty() => nothing_pending(course),
                    ReviewFormat::Text => review::run(course, &store, &changes),
                }
            }
            Self::Accept(names) => decide(course, &store, names, "accepted", Store::accept),
            Self::Reject(names) => decide(course, &store, names, "rejected", Store::reject),
            Self::Show { names, format } => show(course, &names.selection(), *format),
        }
        .map(|()| Exit::Success)
    }
}

fn check(course: &Path, store: &Store, selection: &Selection) -> Result<Exit> {
    // Read first, so that a damaged file is reported before the slow part.
    let accepted = store.accepted(selection)?;
    let Catalogue { snapshots, mut warnings } = Catalogue::generate(course, selection)?;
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
    output::print(render::list(&changes) + &styled(&warnings))?;
    output::print(if changes.is_empty() {
        format!("{GOOD}✓{GOOD:#} Checked {total}: nothing changed.\n")
    } else {
        let summary = render::summary(&changes);
        let review = suggest(course, "review");
        format!("Checked {total}. {summary}\nSee them with: {CODE}{review}{CODE:#}\n")
    })?;
    Ok(Exit::success_if(changes.is_empty()))
}

fn decide(
    course: &Path,
    store: &Store,
    names: &Names,
    done: &str,
    act: fn(&Store, &str) -> Result<()>,
) -> Result<()> {
    if names.names.is_empty() && !names.all {
        return Err(Problem::input("no snapshot is named").help("name some, or give `--all`"));
    }
    let pending = names.pending(store)?;
    if pending.is_empty() {
        return nothing_pending(course);
    }
    pending.iter().try_for_each(|name| {
        act(store, name).and_then(|()| output::print(format!("{done} {}\n", printable(name))))
    })
}

fn show(course: &Path, selection: &Selection, format: Format) -> Result<()> {
    let Catalogue { snapshots, warnings } = Catalogue::generate(course, selection)?;
    selection.check(snapshots.iter().map(|snapshot| snapshot.name.as_str()), "snapshot")?;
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
    output::print(format!(
        "Nothing is pending. `{}` looks for changes.\n",
        suggest(course, "check")
    ))
}

fn suggest(course: &Path, step: &str) -> String {
    crate::next_step(Some(course), &format!("snapshots {step}"))
}

fn styled(warnings: &[String]) -> String {
    warnings.iter().map(|warning| text::warning(warning) + "\n").collect()
}
