use crate::harness::{Run, course};

#[test]
fn help_goes_to_stdout() {
    course(["--help"]).run().exits(0).prints("Usage: course");
}

#[test]
fn an_unknown_command_is_bad_input() {
    course(["frobnicate"]).run().exits(2).tells("frobnicate");
}
