#![forbid(unsafe_code)]

use std::io::Write;

fn main() -> std::process::ExitCode {
    let arguments: Vec<_> = std::env::args_os().collect();
    let is_drill = arguments.get(1).is_some_and(|command| command == "drill");
    if is_drill {
        contain::prepare_heap();
    }
    let status = course::run(arguments);
    if is_drill && std::io::stdout().flush().is_ok() {
        contain::exit_at_once(status);
    }
    status.into()
}
