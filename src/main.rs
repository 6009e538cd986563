#![forbid(unsafe_code)]

fn main() -> std::process::ExitCode {
    course::run(std::env::args_os().collect()).into()
}
