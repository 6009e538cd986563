//! The pages in Chromium, on a phone's screen, on a laptop's and as printed.

use std::process::Command;

use crate::folder::Folder;
use crate::grade::{Class, RIGHT, UNSIGNED};
use crate::harness::{Run, course, root};

fn html(arguments: &str) -> String {
    course(arguments.split(' ')).arg("--format=html").run().exits(0).stdout
}

/// The text of each page.
fn printed(arguments: &str) -> Vec<String> {
    let folder = Folder::with(&[]);
    folder.write("page.html", html(arguments));
    let flags = "--headless --no-sandbox --disable-gpu --disable-background-networking \
        --no-pdf-header-footer --user-data-dir=profile --print-to-pdf=page.pdf";
    let mut chromium = Command::new("chromium");
    chromium.args(flags.split(' ')).arg(folder.path("page.html"));
    chromium.current_dir(folder.top()).run().exits(0);
    let text =
        Command::new("pdftotext").arg(folder.path("page.pdf")).arg("-").run().exits(0).stdout;
    text.split_terminator('\x0c').map(Into::into).collect()
}

/// Runs a script of `tests/pages` on the pages in `folder`.
fn browse(script: &str, folder: &Folder) {
    let mut node = Command::new("node");
    node.arg(root().join("tests/pages").join(script)).env("PAGES", folder.top());
    node.env("CHROMIUM", toolchain::on_path("chromium").unwrap()).run().exits(0);
}

#[test]
fn every_stepper_keeps_its_place() {
    let folder = Folder::with(&[]);
    for drill in ["jit-compile-set", "jit-link-order"] {
        let key = html(&format!("drill {drill} --difficulty hard --seed 1 --solution"));
        folder.write(&format!("{drill}.html"), key);
    }
    let lesson = [1, 2, 3].map(|it| format!("runtime/engines/tests/orc-cases/lesson/m{it}.ll"));
    folder.write("jit.html", html(&format!("jit {} --call entry(5)", lesson.join(" "))));
    browse("steppers.js", &folder);
}

#[test]
fn a_large_class_can_be_read_on_a_screen_and_on_paper() {
    let class = Class::of(&[]);
    let test = |number| {
        format!(
            "  - {{ name: TheSignIsKeptWhenANumberIsDoubled{number}, requirements: [R2], \
             cases: [{{ run: twice -4, expect: {{ stdout: ['-8'] }} }}] }}\n"
        )
    };
    let tests: String = (1..=40).map(test).collect();
    class.edit("labs/double/lab.yaml", "tests:\n", &format!("tests:\n{tests}"));
    class.write("class/álvarezana_1_91_a.cpp", RIGHT.to_owned() + &"// remark\n".repeat(150));
    class.write("class/bakerbo_2_92_a.cpp", UNSIGNED);
    class.write("class/student3_3_93_a.cpp", UNSIGNED);
    let mut export = "Student,ID,Lab 7 (5)\nPoints Possible,,10\n".to_owned();
    export += "\"Álvarez, Ana\",1,\n\"Baker, Bo\",2,\n";
    for id in 3..=122 {
        export += &format!("Student {id},{id},\n");
    }
    class.write("export.csv", export);
    class.grade(&["--gradebook", "export.csv"]).exits(0);
    // Sharing an upload makes a long table without a long run.
    let credits: String = (4..=120).map(|id| format!("3,credit,{id},\n")).collect();
    class.decide(&format!("2,add,2,\n2,hold,,\n{credits}"));
    class.grade(&["--gradebook", "export.csv"]).exits(0);
    browse("class.js", &class);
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

#[test]
fn no_two_students_homework_shares_a_sheet() {
    let folder = Folder::with(&[]);
    folder.write("roster.csv", "id,name\ns1,Ana\ns2,Bertil\ns3,Cyrus\n");
    let roster = folder.path("roster.csv");
    for set in ["drill jit-compile-set", "quiz 10", "quiz 24"] {
        let pages = printed(&format!("{set} --seed tidal-plover-81 --roster {}", roster.display()));
        let owners = |sheet: &[String]| {
            let names = ["Ana (", "Bertil (", "Cyrus ("].into_iter();
            names.filter(|name| sheet.iter().any(|page| page.contains(name))).count()
        };
        assert_eq!(owners(&pages), 3, "{set}");
        assert!(pages.chunks(2).all(|sheet| owners(sheet) <= 1), "{set}");
    }
}
