//! How to install LLVM on this machine.

use crate::{MAJOR, on_path};

/// The launcher reads the same file, before there is a program to ask.
const COMMANDS: &str = include_str!("../install.txt");

/// The command for this system's package manager, and the one that needs no root.
pub fn install_advice() -> String {
    advice(|manager| on_path(manager).is_some())
}

fn advice(has: impl Fn(&str) -> bool) -> String {
    let table = COMMANDS.replace("{major}", MAJOR);
    let mut commands = table.lines().filter(|line| !line.starts_with('#'));
    let rootless = commands.next_back().unwrap_or_default();
    match commands.find(|command| command.split(' ').next().is_some_and(&has)) {
        Some(native) => {
            let sudo = if native.starts_with("brew ") { "" } else { "sudo " };
            format!("{sudo}{native}\nor, without root or beside another LLVM:\n  {rootless}")
        }
        None => rootless.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_advice_fits_the_system_and_always_has_a_way_without_root() {
        for (manager, start) in [
            ("apt-get", format!("sudo apt-get install llvm-{MAJOR}-dev")),
            ("brew", format!("brew install llvm@{MAJOR}")),
            ("none", "micromamba create".to_owned()),
        ] {
            let advice = advice(|name| name == manager);
            assert!(advice.starts_with(&start) && advice.contains("conda-forge"), "{advice}");
        }
    }
}
