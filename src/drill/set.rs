//! Prints the papers of a set as they come, so that memory does not grow with their number.

use std::ops::ControlFlow;

use drills::Cover;
use drills::render::{Format, Frame};
use support::Result;
use support::progress::{self, ProgressBar};

use crate::output;

pub struct SetPrinter {
    frame: Frame,
    bar: ProgressBar,
}

impl SetPrinter {
    pub fn new(format: Format, cover: &Cover, count: usize) -> Self {
        Self { frame: format.frame(cover), bar: progress::bar("Running the JITs", count) }
    }

    /// Breaks off once nobody is reading.
    pub fn print(&mut self, item: &str) -> Result<ControlFlow<()>> {
        let before =
            if self.bar.position() == 0 { &self.frame.opening } else { self.frame.between };
        self.bar.inc(1);
        output::print_beside(&self.bar, format_args!("{before}{item}"))
    }

    pub fn finish(self) -> Result<()> {
        self.bar.finish_and_clear();
        output::print(self.frame.closing)
    }
}
