//! What a student sees while `course test` works.

use std::io::IsTerminal;
use std::sync::{Mutex, PoisonError};

use cxx::Progress;
use grader::{Event, Report};
use support::progress::{self, ProgressBar};
use support::style::{ERROR, FAINT, NOTE};
use support::text::printable;

use crate::output;

pub(crate) struct Screen {
    spinner: ProgressBar,
    is_text: bool,
    /// The compiler's errors that are on the screen already.
    shown: Mutex<Vec<String>>,
}

impl Screen {
    /// `is_text` unless a program is to read the report.
    pub(crate) fn new(is_text: bool) -> Self {
        Self { spinner: progress::spinner("Testing"), is_text, shown: Mutex::default() }
    }

    pub(crate) fn show(&self, event: Event) {
        let spinner = &self.spinner;
        match event {
            Event::Building(Progress::Compiling) if spinner.message() == "Testing" => {
                spinner.set_message("Compiling");
            }
            Event::Building(Progress::Precompiling) => {
                spinner.set_message("Precompiling LLVM's headers, which happens once");
            }
            Event::Building(Progress::FirstErrors(errors)) => {
                // Only where the report will follow on the same screen, and can then leave them out.
                if self.is_text && std::io::stdout().is_terminal() && !spinner.is_hidden() {
                    self.tell(&printable(&errors));
                    self.shown.lock().unwrap_or_else(PoisonError::into_inner).push(errors);
                }
                self.tell(&format!(
                    "{NOTE}note:{NOTE:#} a quick compile failed; confirming that with a full compile\n"
                ));
            }
            Event::Ran { of } => {
                spinner.inc(1);
                spinner.set_message(format!("Running the cases: {}/{of}", spinner.position()));
            }
            Event::FirstFailure { cause, case } if self.is_text => {
                let (cause, case) = (printable(&cause), printable(&case));
                self.tell(&format!(
                    "{ERROR}first failure so far:{ERROR:#} {cause} {FAINT}({case}){FAINT:#}\n"
                ));
            }
            Event::Building(_) | Event::FirstFailure { .. } => {}
        }
    }

    /// Takes out of `report` what has been shown.
    pub(crate) fn close(self, report: &mut Report) {
        let shown = self.shown.into_inner().unwrap_or_else(PoisonError::into_inner);
        for cause in &mut report.causes {
            cause.errors.take_if(|errors| shown.contains(errors));
        }
    }

    fn tell(&self, line: &str) {
        self.spinner.suspend(|| output::tell(format_args!("{line}\n")));
    }
}
