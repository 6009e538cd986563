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
