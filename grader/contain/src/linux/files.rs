//! Which files a job may open, enforced by Landlock.

use std::path::{Path, PathBuf};

use landlock::{
    ABI, Access, AccessFs, BitFlags, Ruleset, RulesetAttr, RulesetCreated, RulesetCreatedAttr,
    RulesetStatus, path_beneath_rules,
};
use support::{Context, Problem, Result};

use crate::Program;
use crate::wire::Order;

/// An older kernel enforces the rights that it knows, and seccomp covers the rest.
const RIGHTS_OF: ABI = ABI::V5;

/// Not all of `/usr`: courses and homes are kept in `/usr/src`, `/usr/share` and `/usr/local`.
const SYSTEM: [&str; 19] = [
    "/bin",
    "/dev/random",
    "/dev/urandom",
    "/dev/zero",
    "/etc/clang",
    "/etc/ld.so.cache",
    "/etc/os-release",
    "/lib",
    "/lib64",
    "/proc/cpuinfo",
    "/sys/devices/system/cpu",
    "/usr/bin",
    "/usr/include",
    "/usr/lib",
    "/usr/lib64",
    "/usr/libexec",
    "/usr/local/include",
    "/usr/local/lib",
    "/usr/local/lib64",
];

pub(super) struct Rules(RulesetCreated);

impl Rules {
    pub(super) fn of_system() -> Result<Self> {
        let ruleset = Ruleset::default().handle_access(AccessFs::from_all(RIGHTS_OF));
        Self(ruleset.and_then(Ruleset::create).or_machine("use Landlock")?)
            .allow(SYSTEM, AccessFs::from_read(RIGHTS_OF))?
            .allow(["/dev/null"], AccessFs::ReadFile | AccessFs::WriteFile)
    }

    pub(super) fn of_job(order: &Order) -> Result<Self> {
        let read = AccessFs::from_read(RIGHTS_OF);
        let program = match &order.program {
            Program::Executable(path) => Some(path),
            Program::Course => None,
        };
        Self::of_system()?
            .allow(order.readable.iter().flat_map(|path| toolchain_parts(path)), read)?
            .allow(order.lent.iter().chain([&order.stdin]).chain(program), read)?
            // So that a harness can tell whether the job's other threads are at work.
            .allow(["/proc/self/task"], read)?
            .allow([&order.folder], AccessFs::from_all(RIGHTS_OF))
    }

    pub(super) fn enforce(self) -> Result<()> {
        match self.0.restrict_self().or_machine("use Landlock")?.ruleset {
            RulesetStatus::NotEnforced => Err(Problem::machine("this kernel has no Landlock")),
            RulesetStatus::PartiallyEnforced | RulesetStatus::FullyEnforced => Ok(()),
        }
    }

    /// A path that does not exist is passed over.
    fn allow(
        self,
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
        rights: BitFlags<AccessFs>,
    ) -> Result<Self> {
        self.0.add_rules(path_beneath_rules(paths, rights)).map(Self).or_machine("use Landlock")
    }
}

/// A prefix may be `/usr` or a home, so only what a toolchain keeps there is taken from it.
fn toolchain_parts(path: &Path) -> Vec<PathBuf> {
    if !path.join("bin").is_dir() {
        return vec![path.to_owned()];
    }
    let conda_sysroot = format!("{}-conda-linux-gnu", std::env::consts::ARCH);
    let parts = ["bin", "include", "lib", "lib64", "libexec", &conda_sysroot];
    parts.map(|part| path.join(part)).into()
}
