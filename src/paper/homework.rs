//! `--roster`: hands out a worksheet to each student, and later marks their replies.

use std::ops::ControlFlow::Continue;
use std::path::Path;

use drills::class_set::in_parallel;
use drills::homework::{MarkSheet, Replies, Roster, Student};
use drills::render::{Format, text};
use drills::{Paper, Series};
use itertools::Itertools;
use support::text::{decode_exactly, read_argument};
use support::{Problem, Result, file, progress, style, table};

use super::folder::{self, Folder};
use super::set::SetPrinter;
use super::{Handout, Options, check_marks_fit};
use crate::output;

const LIMIT_MIB: u64 = 16;

pub(super) struct Homework<'a> {
    pub series: &'a Series<'a>,
    pub secret: &'a str,
    pub format: Format,
    pub handout: &'a Handout,
    pub options: &'a Options,
}

impl Homework<'_> {
    pub(super) fn run(&self, roster: &Path) -> Result<()> {
        if self.secret.trim().is_empty() {
            let cause = "homework needs a secret, from which each student's question follows";
            return Err(Problem::input(cause).help(
                "add `--seed 'a phrase that students cannot guess'`, and keep it for marking",
            ));
        }
        let roster = read_table(roster, Roster::read)?;
        let open = |path| Folder::open(path, &self.series.name);
        let folder = self.handout.out.as_deref().map(open).transpose()?;
        match (&self.options.answers, &folder) {
            (Some(replies), _) => self.mark(&roster, replies, folder.as_ref()),
            (None, Some(folder)) => self.write_papers(&roster, folder),
            (None, None) => self.print_papers(&roster),
        }
    }

    fn print_papers(&self, Roster { students, .. }: &Roster) -> Result<()> {
        let mut printer = SetPrinter::new(self.format, &self.series.cover, students.len());
        let pose = |place| self.series.homework(self.secret, &students[place]);
        let render = |place| self.format.item(&pose(place)?, self.options.solution);
        let _stopped_early = in_parallel(students.len(), render, |item| printer.print(&item))?;
        printer.finish()
    }

    fn write_papers(&self, roster: &Roster, folder: &Folder<'_>) -> Result<()> {
        let solution = self.options.solution;
        // Keys must never take the place of worksheets that are about to be sent out.
        let (kind, stem) =
            if solution { ("solutions", "solution") } else { ("worksheets", "worksheet") };
        let papers = self.for_each_paper(roster, |place, paper| {
            let document = style::plain(&self.format.document(&paper, solution)?);
            let ids = paper.exercise.parts.into_iter().map(|part| part.id);
            Ok(((&roster.students[place], document), ids))
        })?;
        let (documents, ids): (_, Vec<_>) = papers.into_iter().unzip();
        folder.write_all(kind, &format!("{stem}.{}", self.format.extension()), documents)?;
        let columns = ["id".into(), "name".into()].into_iter().chain(ids.into_iter().flatten());
        let header: Vec<String> = columns.unique().collect();
        let blanks = vec![String::new(); header.len() - 2];
        let row = |it: &Student| [&[it.id.clone(), it.name.clone()], &blanks[..]].concat();
        let rows = roster.students.iter().map(row);
        let replies = folder.path.join("replies.csv");
        if !replies.exists() {
            file::write(&replies, table::write([header].into_iter().chain(rows)))?;
        }
        let count = support::text::count(roster.students.len(), "file");
        let written = folder.path.join(kind);
        let (written, replies) = (written.display(), replies.display());
        output::print(format!("Wrote {count} to {written}.\nReplies go in {replies}.\n"))
    }

    fn mark(&self, roster: &Roster, replies: &Path, folder: Option<&Folder<'_>>) -> Result<()> {
        check_marks_fit(self.format)?;
        let replies = read_table(replies, |text| Replies::read(text, roster))?;
        let (column, drill) = (self.handout.column.as_deref(), &self.series.name);
        let open = |path| folder::gradebook(path, column, drill, roster);
        let gradebook = self.handout.gradebook.as_deref().map(open).transpose()?;
        let grade = |place, paper| replies.grade(place, &roster.students[place], paper);
        let grades = self.for_each_paper(roster, grade)?;
        let report = MarkSheet { cover: self.series.cover.clone(), grades, strays: replies.strays };
        report.check_questions_match()?;
        let mut filled = None;
        if let Some(folder) = folder {
            folder.write_grades(report.csv())?;
            let mut texts = Vec::new();
            for grade in &report.grades {
                let mut feedback = grade.feedback();
                if self.options.solution {
                    feedback += &format!("\n{}", text::solution(&grade.paper.exercise)?);
                }
                texts.push((&grade.student, style::plain(&feedback)));
            }
            folder.write_all("feedback", "feedback.txt", texts)?;
            filled = gradebook.map(|it| folder.fill(&it, &report.grades)).transpose()?;
        }
        let filled = filled.map(|it| it.styled()).unwrap_or_default();
        if self.format == Format::Json {
            output::tell(filled);
            return output::print(report.json());
        }
        output::print(report.text() + &filled)
    }

    fn for_each_paper<T: Send>(
        &self,
        Roster { students, .. }: &Roster,
        work: impl Fn(usize, Paper) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let bar = progress::bar("Running the JITs", students.len());
        let mut results = Vec::new();
        let work = |place| work(place, self.series.homework(self.secret, &students[place])?);
        let _never_stopped = in_parallel(students.len(), work, |result| {
            bar.inc(1);
            results.push(result);
            Ok(Continue(()))
        })?;
        Ok(results)
    }
}

fn read_table<T>(path: &Path, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    let (name, bytes) = read_argument(path, LIMIT_MIB)?;
    parse(&decode_exactly(&bytes, &name)?).map_err(|problem| problem.within(name))
}
