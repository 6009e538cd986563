//! The drills' pages in Chromium, on a phone's screen and as printed.

use std::process::Command;

use crate::folder::Folder;
use crate::harness::{Run, course};

fn page(arguments: &str) -> Folder {
    let folder = Folder::with(&[]);
    folder.write(
        "page.html",
        course(arguments.split(' ')).arg("--format=html").run().exits(0).stdout,
    );
    folder
}

fn chromium(folder: &Folder, action: &str, file: &str) -> String {
    let mut chromium = Command::new("chromium");
    chromium.args([
        "--headless",
        "--no-sandbox",
        "--disable-gpu",
        "--disable-background-networking",
    ]);
    chromium.args([
        "--allow-file-access-from-files",
        "--no-pdf-header-footer",
        "--user-data-dir=profile",
        action,
    ]);
    chromium.arg(folder.path(file)).current_dir(folder.top()).run().exits(0).stdout
}

/// The text of each page.
fn printed(arguments: &str) -> Vec<String> {
    let folder = page(arguments);
    chromium(&folder, "--print-to-pdf=page.pdf", "page.html");
    let text =
        Command::new("pdftotext").arg(folder.path("page.pdf")).arg("-").run().exits(0).stdout;
    text.split_terminator('\x0c').map(Into::into).collect()
}

#[test]
fn at_360_px_nothing_is_cut_off_the_picture_stays_in_sight_and_play_can_be_steered() {
    for drill in ["jit-compile-set", "jit-link-order"] {
        let folder = page(&format!("drill {drill} --difficulty hard --seed 1 --solution"));
        folder.write("phone.html", include_str!("data/phone.html"));
        let report = chromium(&folder, "--dump-dom", "phone.html");
        assert!(report.contains("<output>no fault</output>"), "{drill}: {report}");
    }
}

#[test]
fn a_hard_worksheet_takes_one_page_and_each_page_of_a_quiz_asks_for_a_name() {
    for drill in drills::DRILLS {
        assert_eq!(
            printed(&format!("drill {} --difficulty hard --seed 1 --count 40", drill.name)).len(),
            40
        );
    }
    let quiz = printed("quiz 24 --seed 1");
    assert!(quiz.len() > 1 && quiz.iter().all(|page| page.contains("Name")));
}

#[test]
fn no_key_is_printed_on_the_back_of_a_worksheet() {
    for set in ["drill jit-compile-set", "drill jit-link-order --difficulty hard", "quiz 10"] {
        let pages = printed(&format!("{set} --seed 1 --count 3 --solution"));
        let has = |sheet: &[String], word| sheet.iter().any(|page| page.contains(word));
        assert!(has(&pages, "Solution") && has(&pages, "Name"));
        assert!(
            pages.chunks(2).all(|sheet| !has(sheet, "Solution") || !has(sheet, "Name")),
            "{set}"
        );
    }
}
