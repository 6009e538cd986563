//! `--roster`: hands out a worksheet to each student, and later marks their replies.

use std::ops::ControlFlow::Continue;
use std::path::Path;

use drills::class_set::in_parallel;
use drills::homework::{Homework, MarkSheet, Replies, Roster, Student};
use drills::render::{Format, text};
use drills::{Paper, Variant};
use support::text::decode_exactly;
use support::{Problem, Result, file, progress, style, table};

use super::Args;
use super::folder::{self, Folder};
use super::set::SetPrinter;
use crate::output;
use crate::paper::{check_marks_fit, read_input};

const LIMIT_MIB: u64 = 16;

pub fn run(args: &Args, family: Variant, roster: &Path) -> Result<()> {
    let secret = args.seed.clone().filter(|secret| !secret.trim().is_empty()).ok_or_else(|| {
        Problem::input("homework needs a secret, from which each student's question follows")
            .help("add `--seed 'a phrase that students cannot guess'`, and keep it for marking")
    })?;
    let (homework, roster) = (Homework { family, secret }, read_table(roster, Roster::read)?);
    let folder = args.out.as_deref().map(|it| Folder::open(it, family.drill.name)).transpose()?;
    match (&args.options.answers, &folder) {
        (Some(replies), _) => mark(args, &homework, &roster, replies, folder.as_ref()),
        (None, Some(folder)) => write_papers(args, &homework, &roster, folder),
        (None, None) => print_papers(args, &homework, &roster),
    }
}

fn read_table<T>(path: &Path, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    read_input(path, LIMIT_MIB, |bytes, name| decode_exactly(bytes, name), parse)
}

fn print_papers(args: &Args, homework: &Homework, Roster { students }: &Roster) -> Result<()> {
    let mut printer =
        SetPrinter::new(args.format, &homework.family.seedless_cover(), students.len());
    let render =
        |place| args.format.item(&homework.paper(&students[place])?, args.options.solution);
    let _stopped_early = in_parallel(students.len(), render, |item| printer.print(&item))?;
    printer.finish()
}

fn write_papers(
    args: &Args,
    homework: &Homework,
    roster: &Roster,
    folder: &Folder<'_>,
) -> Result<()> {
    let solution = args.options.solution;
    // Keys must never take the place of worksheets that are about to be sent out.
    let (kind, stem) =
        if solution { ("solutions", "solution") } else { ("worksheets", "worksheet") };
    let papers = for_each_paper(homework, roster, |place, paper| {
        let document = style::plain(&args.format.document(&paper, solution)?);
        Ok((
            (&roster.students[place], document),
            paper.exercise.parts.into_iter().map(|part| part.id),
        ))
    })?;
    let (documents, parts): (_, Vec<_>) = papers.into_iter().unzip();
    folder.write_all(kind, &format!("{stem}.{}", args.format.extension()), documents)?;
    let mut header = vec!["id".to_owned(), "name".to_owned()];
    for part in parts.into_iter().flatten() {
        if !header.contains(&part) {
            header.push(part);
        }
    }
    let blanks = vec![String::new(); header.len() - 2];
    let row =
        |Student { id, name, .. }: &Student| [&[id.clone(), name.clone()], &blanks[..]].concat();
    let rows = roster.students.iter().map(row);
    let replies = folder.path.join("replies.csv");
    if !replies.exists() {
        file::write(&replies, table::write([header].into_iter().chain(rows)))?;
    }
    let count = support::text::count(roster.students.len(), "file");
    output::print(format!(
        "Wrote {count} to {}.\nReplies go in {}.\n",
        folder.path.join(kind).display(),
        replies.display()
    ))
}

fn mark(
    args: &Args,
    homework: &Homework,
    roster: &Roster,
    replies: &Path,
    folder: Option<&Folder<'_>>,
) -> Result<()> {
    check_marks_fit(args.format)?;
    let replies = read_table(replies, |text| Replies::read(text, roster))?;
    let (column, drill) = (args.column.as_deref(), homework.family.drill.name);
    let gradebook =
        args.gradebook.as_deref().map(|it| folder::gradebook(it, column, drill, roster));
    let gradebook = gradebook.transpose()?;
    let grade = |place, paper| replies.grade(place, &roster.students[place], paper);
    let grades = for_each_paper(homework, roster, grade)?;
    let report =
        MarkSheet { cover: homework.family.seedless_cover(), grades, strays: replies.strays };
    report.check_questions_match()?;
    let mut filled = None;
    if let Some(folder) = folder {
        file::write(&folder.path.join("grades.csv"), report.csv())?;
        let mut texts = Vec::new();
        for grade in &report.grades {
            let mut feedback = grade.feedback();
            if args.options.solution {
                feedback += &format!("\n{}", text::solution(&grade.paper.exercise)?);
            }
            texts.push((&grade.student, style::plain(&feedback)));
        }
        folder.write_all("feedback", "feedback.txt", texts)?;
        filled = gradebook.map(|it| folder.fill(&it, &report.grades)).transpose()?;
    }
    let filled = filled.map(|it| it.styled()).unwrap_or_default();
    if args.format == Format::Json {
        output::tell(filled);
        return output::print(report.json());
    }
    output::print(report.text() + &filled)
}

fn for_each_paper<T: Send>(
    homework: &Homework,
    Roster { students }: &Roster,
    work: impl Fn(usize, Paper) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let bar = progress::bar("Running the JITs", students.len());
    let mut results = Vec::new();
    let work = |place| work(place, homework.paper(&students[place])?);
    let _never_stopped = in_parallel(students.len(), work, |result| {
        bar.inc(1);
        results.push(result);
        Ok(Continue(()))
    })?;
    Ok(results)
}
