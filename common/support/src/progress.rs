//! Progress on stderr. It is drawn only on a terminal, and leaves nothing behind.

use std::time::Duration;

pub use indicatif::ProgressBar;
use indicatif::{ProgressFinish, ProgressStyle};

/// A bar that counts up to `total`.
pub fn bar(activity: &str, total: usize) -> ProgressBar {
    styled(ProgressBar::new(total as u64), "{msg} [{bar:30}] {pos}/{len}, {eta} left", activity)
}

/// A spinner, for work of unknown length.
pub fn spinner(activity: &str) -> ProgressBar {
    let spinner = styled(ProgressBar::new_spinner(), "{spinner} {msg}", activity);
    if !spinner.is_hidden() {
        spinner.enable_steady_tick(Duration::from_millis(100));
    }
    spinner
}

fn styled(bar: ProgressBar, template: &str, activity: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the template is a valid constant");
    bar.with_style(style.progress_chars("=> "))
        .with_message(activity.to_owned())
        .with_finish(ProgressFinish::AndClear)
}
