use crate::harness::{Run, course};

#[test]
fn help_goes_to_stdout() {
    course(["--help"]).run().exits(0).prints("Usage: course");
}

#[test]
fn an_unknown_command_is_bad_input() {
    course(["frobnicate"]).run().exits(2).tells("frobnicate");
}

#[test]
fn completions_know_the_commands_and_their_flags() {
    for shell in ["bash", "fish", "zsh"] {
        course(["completions", shell]).run().exits(0).prints("doctor").prints("jit-trace");
    }
}

#[test]
fn each_command_has_a_man_page() {
    let folder = tempfile::tempdir().unwrap();
    course(["man"]).arg(folder.path().join("man1")).run().exits(0);
    for page in ["course.1", "course-doctor.1", "course-pebble-jit.1"] {
        let text = std::fs::read_to_string(folder.path().join("man1").join(page)).unwrap();
        assert!(text.contains(".SH SYNOPSIS"), "{page}");
    }
}

#[test]
fn a_suggested_command_names_the_program_as_it_was_called() {
    for (called, typed) in [("", "course"), ("../my course/course", "'../my course/course'")] {
        let run = |line: &str| course(line.split(' ')).env("COURSE_COMMAND", called).run();
        run("drill").prints(&format!(": {typed} drill jit-compile-set\n"));
        run("drill zebra").tells(&format!("`{typed} drill`"));
        run("drill jit-compile-set --seed 2 --ir")
            .prints(&format!("  {typed} drill jit-compile-set --seed 2 \\"))
            .prints(&format!("  {typed} jit drill-ir/"));
    }
}

#[test]
fn what_is_stored_does_not_depend_on_how_the_program_was_called() {
    for line in [
        "drill jit-compile-set --seed 2 --solution --format json",
        "drill jit-compile-set --seed 2 --solution --format html",
        "snapshots show jit-compile-set/v1-easy-seed-1 --format json",
    ] {
        let run = |called| course(line.split(' ')).env("COURSE_COMMAND", called).run().exits(0);
        assert_eq!(run("/somewhere/course"), run(""));
    }
}
