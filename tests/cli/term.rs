//! A term, as an instructor and a student live it: release, change, review, update and regrade.

use std::fs;
use std::ops::Deref;
use std::process::Command;

use grader::Files;

use crate::docs::assert_links_hold;
use crate::folder::Folder;
use crate::harness::{Finished, Run, course, root};

const LAB: &str = "labs/sum/lab.yaml";
const RIGHT: &str = "int add(int A, int B) { return A + B; }\n";
const UNSIGNED: &str = "int add(int A, int B) { return (A < 0 ? -A : A) + B; }\n";
const NARROW: &str = "int add(int A, int B) { return short(A + B); }\n";

/// What only the hidden test and the unused input have.
const SECRETS: [&str; 3] = ["90000", "90210", "31337"];

/// A course folder whose snapshots are accepted.
struct Term(Folder);

impl Deref for Term {
    type Target = Folder;

    fn deref(&self) -> &Folder {
        &self.0
    }
}

impl Term {
    fn begins() -> Self {
        let term = Self(Folder::with(&[("tests/cli/data/term", "")]));
        term.staff("snapshots check sum").exits(1);
        term.staff("snapshots accept --all").exits(0);
        term
    }

    fn staff(&self, line: &str) -> Finished {
        self.course(line.split(' ')).env("COURSE_CHECKOUT", root()).run()
    }

    fn student(&self, line: &str) -> Finished {
        let clone = self.path("clone");
        course(line.split(' ')).env("COURSE_DIR", &clone).current_dir(clone).run()
    }

    fn git(&self, folder: &str, line: &str) -> Finished {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=model", "-c", "user.email=", "-c", "pull.rebase=false"]);
        git.args(line.split(' ')).current_dir(self.path(folder)).run().exits(0)
    }

    fn commit(&self, folder: &str) {
        self.git(folder, "add --all");
        self.git(folder, "commit --message work");
    }

    fn review(&self) -> Finished {
        self.staff("snapshots check sum").exits(1);
        self.staff("snapshots review").exits(0)
    }

    fn move_points(&self) {
        self.edit(LAB, "points: 60", "points: 50");
        self.edit(LAB, "points: 40", "points: 50");
    }

    #[track_caller]
    fn assert_no_secret_in(&self, folder: &str) {
        for (name, content) in Files::read(&self.path(folder)).unwrap() {
            let text = String::from_utf8_lossy(&content);
            assert!(!SECRETS.iter().any(|secret| text.contains(secret)), "{name}:\n{text}");
        }
    }
}

#[test]
fn a_fix_in_week_two_is_reviewed_and_reaches_a_student_and_the_grades() {
    let term = Term::begins();
    term.write(
        "quizzes/ch7.yaml",
        fs::read(root().join("tests/released/6157f69/course/quizzes/ch7.yaml")).unwrap(),
    );
    term.write("labs/sum/starter/build/solution.cpp", RIGHT);
    term.write("labs/sum/lab.yaml.bak", term.read(LAB));
    assert_eq!(term.staff("edition public --lab sum").exits(0).prints("labs: sum.").stderr, "");
    term.assert_no_secret_in("public/labs");
    assert_links_hold(&term.path("public"));
    for (name, ships) in [
        ("labs/sum/inputs/example.txt", true),
        ("quizzes/ch7.yaml", true),
        ("labs/sum/starter/build", false),
        ("labs/ch24", false),
    ] {
        assert_eq!(term.path("public").join(name).exists(), ships, "{name}");
    }
    term.git("public", "init");
    term.commit("public");

    term.git("", "clone public clone");
    term.student("start sum").exits(0);
    term.write("clone/work/sum/src/Add.cpp", UNSIGNED);
    term.write("clone/work/sum/inputs/negative.txt", "my own numbers");
    assert_eq!(term.student("test sum").exits(1).prints("60/100").stderr, "");
    term.commit("clone");
    let tracked = term.git("clone", "ls-files work").prints("work/sum/src/Add.cpp").stdout;
    assert!(!tracked.contains("build/"), "{tracked}");
    for (id, source) in [("a", RIGHT), ("b", UNSIGNED), ("c", NARROW)] {
        term.write(&format!("class/{id}/src/Add.cpp"), source);
    }
    let grade = |flags: &str| term.staff(&format!("grade sum class --out out --unconfined{flags}"));
    grade(" --dry-run").exits(0).prints("c: 80/100");
    assert!(!term.path("out").exists());
    grade("").exits(0);
    term.assert_no_secret_in("out/feedback");

    term.edit("labs/sum/inputs/negative.txt", "-5 3", "-6 3");
    term.move_points();
    term.staff("edition public --update").exits(2).tells("fails negative");
    term.review().prints("the input negative.txt is edited").prints("- stdout: -2\n+ stdout: -3");
    term.staff("snapshots accept --cause sum-input-negative.txt --cause sum-points").exits(0);
    term.staff("snapshots check sum").exits(0);
    term.staff("edition public --update").exits(0).tells("the handout gives R1 60 points");
    term.edit("labs/sum/README.md", "60 |\n| R2 | 40", "50 |\n| R2 | 50");
    term.write("public/work/keep.txt", "kept");
    assert_eq!(term.staff("edition public --update").exits(0).prints("README.md").stderr, "");
    term.git("public", "status --short")
        .prints("M labs/sum/inputs/negative.txt")
        .prints("?? work/");
    term.commit("public");

    term.git("clone", "pull --no-edit");
    term.student("test sum").exits(1).tells("out of date").tells("--update");
    term.student("start sum --update").exits(0).prints("before-update/inputs/negative.txt");
    let own = |name: &str| term.read(&format!("clone/work/sum/{name}"));
    let names = ["src/Add.cpp", "inputs/negative.txt", "before-update/inputs/negative.txt"];
    assert_eq!(names.map(own), [UNSIGNED, "-6 3\n", "my own numbers"]);
    assert_eq!(term.student("test sum").exits(1).prints("50/100").stderr, "");

    let before = (Files::read(&term.path("out")).unwrap(), term.read("out/.state"));
    grade(" --dry-run --seed 9").exits(0).prints("b: 80/100 → 75/100").prints("2 would move");
    grade(" --dry-run").prints("R2 is worth 50");
    assert_eq!((Files::read(&term.path("out")).unwrap(), term.read("out/.state")), before);
    grade("").exits(0).prints("b: 80/100 → 75/100");
}

#[test]
fn each_kind_of_edit_is_one_decision_that_names_it() {
    let new_test = "tests:\n  - { name: twin, requirements: [R1], cases: [{ run: sum, stdin: example.txt }] }\n";
    let edits = [
        (LAB, "points: 60", "points: 65", "the points move, R1 from 60 to 65"),
        (LAB, "tests:\n", new_test, "the test twin is new"),
        (LAB, "    hidden: true\n", "", "the test large is edited"),
        (LAB, "Mind the sign.", "Mind the sign. Really.", "the hint \"a wrong sum\" is reworded"),
        (LAB, "cause: a wrong sum", "cause: a bad sum", "the label of a hint is reworded"),
        (LAB, "Two small", "Two tiny", "the description of small is reworded"),
        (LAB, "title: Sums", "title: Adding", "`title` in lab.yaml is edited"),
        ("labs/sum/inputs/small.txt", "1 2", "2 2", "the input small.txt is edited"),
        (
            "labs/sum/mutants/narrow.patch",
            "short(A",
            "short(1 + A",
            "the submission narrow is edited",
        ),
    ];
    let term = Term::begins();
    for (file, from, to, title) in edits {
        term.edit(file, from, to);
        let review = term.review().prints("cause 1 of 1").prints(title).stdout;
        assert!(!review.contains("Also in"), "{review}");
        term.staff("snapshots accept --all").exits(0);
    }
    term.edit(
        "snapshots/labs/sum/made-from.yaml",
        &toolchain::Llvm::find().unwrap().version,
        "1.2.3",
    );
    term.edit("snapshots/labs/sum/feedback/starter.snap", "Adding", "As LLVM had it");
    term.review().prints("and was 1.2.3");
}

#[test]
fn two_edits_are_two_decisions_and_each_leaves_the_other_pending() {
    let term = Term::begins();
    term.move_points();
    term.edit(LAB, "Mind the sign.", "Mind <the> minus.");
    term.review().prints("for 2 decisions").prints("mutants/narrow  80/100 → 75/100");
    let page = term.staff("snapshots review --format html").exits(0).prints("<dt>Mutant</dt>");
    assert!(!page.stdout.contains("<the>"));
    term.staff("snapshots reject --cause sum-point").exits(2).tells("sum-points");
    term.staff("snapshots reject --cause sum-points").exits(0);
    term.staff("snapshots review").exits(0).prints("cause 1 of 1").prints("+ Mind <the> minus.");
}

#[test]
fn a_right_solution_that_loses_and_a_mutant_that_passes_head_the_scores() {
    let term = Term::begins();
    term.edit("labs/sum/inputs/negative.txt", "-5 3", "2000000 3");
    let review = term.review().stdout;
    let rows: Vec<_> = review.lines().filter(|line| line.contains('→')).collect();
    assert!(
        rows[0].contains("mutants/drops-sign") && rows[0].ends_with("a mutant passes"),
        "{review}"
    );
    assert!(rows[1].contains("solutions/bounded") && rows[1].ends_with("loses points"), "{review}");
    assert!(rows[2].contains("mutants/narrow"), "{review}");
}

#[test]
fn an_update_takes_back_what_is_no_longer_public_even_from_the_first_releases_edition() {
    let term = Term::begins();
    term.staff("edition public --lab sum --lab 10").exits(0);
    fs::remove_file(term.path("public/.course-files")).unwrap();
    term.write("public/labs/sum/inputs/unused.txt", SECRETS[2]);
    term.staff("edition public --update").exits(0).prints("labs: 10.3 and sum");
    term.assert_no_secret_in("public/labs");
    term.staff("edition public --update --lab sum").exits(0).prints("Removed");
    assert!(!term.path("public/labs/ch10").exists());
    term.staff("edition labs --update").exits(2).tells("not a student edition");
    term.staff(&format!("edition {} --update", root().display())).exits(2);
}

#[test]
fn a_working_copy_from_the_first_release_is_found_out_of_date_and_updated() {
    let term = Term::begins();
    term.staff("start sum").exits(0);
    fs::remove_file(term.path("work/sum/.course-files")).unwrap();
    assert_eq!(term.staff("test sum").exits(1).stderr, "");
    term.edit("labs/sum/README.md", "Write", "Define");
    term.staff("test sum").exits(1).tells("README.md");
    term.staff("start sum --update").exits(0);
    assert!(term.read("work/sum/before-update/README.md").contains("Write"));
    term.staff("start sum labs --update").exits(2).tells("not a working copy");
}

#[test]
fn gradescope_is_told_nothing_of_a_hidden_tests_input() {
    let term = Term::begins();
    term.write(
        "upload/src/Add.cpp",
        "#include <cstdio>\nint add(int A, int) { return fprintf(stderr, \"%d\", A); }",
    );
    let results = term.staff("test sum upload --format gradescope").exits(1).prints("large").stdout;
    assert!(!SECRETS.iter().any(|secret| results.contains(secret)), "{results}");
}

#[test]
fn a_new_starter_file_arrives_once_and_a_start_that_was_cut_short_goes_on() {
    let term = Term::begins();
    // No file can be written below a file.
    term.write("work/sum/inputs", "");
    term.staff("start sum").exits(2);
    fs::remove_file(term.path("work/sum/inputs")).unwrap();
    term.staff("start sum").exits(0);

    term.write("labs/sum/starter/src/Helper.cpp", "int helper;");
    fs::rename(term.path("work/sum/src/Add.cpp"), term.path("work/sum/src/Mine.cpp")).unwrap();
    term.staff("test sum").exits(1).tells("src/Helper.cpp");
    term.staff("start sum --update").exits(0).prints("src/Helper.cpp");
    assert!(Files::read(&term.path("work/sum/src")).unwrap().keys().eq(["Helper.cpp", "Mine.cpp"]));
    fs::remove_file(term.path("work/sum/src/Helper.cpp")).unwrap();
    term.staff("start sum --update").exits(0);
    assert!(!term.path("work/sum/src/Helper.cpp").exists());
}
