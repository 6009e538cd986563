//! The warden, with shell scripts as jobs. They aim only at what the test itself has made.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::Duration;

use contain::{
    Content, End, Input, Isolation, Job, Limit, Limits, Outcome, Output, Program, Signal, Warden,
};

const LIMITS: Limits = Limits {
    cpu: Duration::from_secs(20),
    wall: Duration::from_secs(60),
    memory: 256 << 20,
    processes: 16,
    file_size: 1 << 20,
    output: 1 << 16,
};

fn warden() -> Warden {
    Warden::start(Path::new(env!("CARGO_BIN_EXE_course"))).unwrap()
}

fn script(text: &str) -> Job {
    let args = vec!["-c".into(), text.into()];
    Job { args, ..Job::new(Program::Executable("/bin/bash".into()), LIMITS) }
}

fn run(job: &Job) -> Outcome {
    warden().run(job).unwrap()
}

fn text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap()
}

fn input(name: &str, content: Content) -> Input {
    Input { name: name.into(), content }
}

fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
}

#[test]
fn a_job_has_three_streams_and_an_exit_code() {
    let job = script("cat /dev/stdin; echo err >/dev/stderr; echo seen >&3; exit 101");
    let outcome = run(&Job { stdin: b"in\xff".into(), ..job });
    assert_eq!(outcome.stdout, b"in\xff");
    assert_eq!((text(&outcome.stderr), text(&outcome.report)), ("err\n", "seen\n"));
    assert_eq!(outcome.end, End::Exited(101));
}

#[test]
fn a_signal_is_told_from_an_exit_code() {
    assert_eq!(run(&script("kill -SEGV $$")).end, End::Signalled(Signal::SEGV));
    assert_eq!(run(&script("exit 139")).end, End::Exited(139));
}

#[test]
fn course_itself_runs_as_a_job_again_and_again() {
    let job = Job { args: vec!["--version".into()], ..Job::new(Program::Course, LIMITS) };
    let mut warden = warden();
    for _ in 0..3 {
        let outcome = warden.run(&job).unwrap();
        assert_eq!(text(&outcome.stdout), concat!("course ", env!("CARGO_PKG_VERSION"), "\n"));
    }
}

#[test]
fn a_missing_program_is_our_failure_and_the_warden_goes_on() {
    let mut warden = warden();
    let missing = Job::new(Program::Executable("/usr/bin/no-such-program".into()), LIMITS);
    assert!(warden.run(&missing).unwrap_err().cause.contains("cannot run /usr/bin/no-such"));
    assert_eq!(warden.run(&script("true")).unwrap().end, End::Exited(0));
}

#[test]
fn a_job_inherits_no_variable_and_no_file() {
    let mut warden = warden();
    warden.run(&script("echo x >left")).unwrap();
    let job = script("ls -A; echo \"$GIVEN,$CARGO_MANIFEST_DIR\"");
    let outcome = warden.run(&Job { env: vec![("GIVEN".into(), "yes".into())], ..job }).unwrap();
    assert_eq!(text(&outcome.stdout), "yes,\n");
}

#[test]
fn files_go_in_from_a_private_folder_and_come_out() {
    let private = tempfile::tempdir().unwrap();
    set_mode(private.path(), 0o700);
    let [public, secret, to] = ["public", "secret", "to"].map(|name| private.path().join(name));
    for (path, mode) in [(&public, 0o644), (&secret, 0o600)] {
        fs::write(path, format!("{mode:o} ")).unwrap();
        set_mode(path, mode);
    }
    let inputs = vec![
        input("a/public", Content::File(public)),
        input("a/b/secret", Content::File(secret)),
        input("bytes", Content::Bytes(b"bytes".into())),
    ];
    let outputs = vec![Output { name: "out/all".into(), to: to.clone() }];
    let outcome = run(&Job { inputs, outputs, ..script("cat a/public a/b/secret bytes >out/all") });
    assert_eq!(text(&outcome.stderr), "");
    assert_eq!(fs::read_to_string(to).unwrap(), "644 600 bytes");
}

#[test]
fn an_input_cannot_be_named_outside_the_folder() {
    let inputs = vec![input("../x", Content::Bytes(Vec::new()))];
    let problem = warden().run(&Job { inputs, ..script("true") }).unwrap_err();
    assert!(problem.cause.contains("leaves the job's folder"), "{problem}");
}

#[test]
fn an_output_is_never_taken_through_a_link() {
    let folder = tempfile::tempdir().unwrap();
    let [lent, to] = ["lent", "to"].map(|name| folder.path().join(name));
    fs::write(&lent, "lent").unwrap();
    set_mode(&lent, 0o644);
    let inputs = vec![input("link", Content::File(lent))];
    let outputs = vec![Output { name: "out".into(), to: to.clone() }];
    let outcome = run(&Job { inputs, outputs, ..script("mv link out && test -L out") });
    assert_eq!(outcome.end, End::Exited(0));
    assert!(to.symlink_metadata().is_err());
}

#[test]
fn each_limit_is_named_when_it_is_passed() {
    let short = Duration::from_millis(100);
    let cases = [
        ("while :; do :; done", Limits { cpu: short, ..LIMITS }, Limit::Cpu),
        ("(while :; do :; done) & wait", Limits { cpu: short, ..LIMITS }, Limit::Cpu),
        ("sleep 50", Limits { wall: short, ..LIMITS }, Limit::Wall),
        ("head -c 99M /dev/zero | tail", Limits { memory: 64 << 20, ..LIMITS }, Limit::Memory),
        ("for i in {1..40}; do sleep 50 & done; wait", LIMITS, Limit::Processes),
        ("head -c 2M /dev/zero >big", LIMITS, Limit::FileSize),
        ("for i in {1..400}; do : >$i; done", LIMITS, Limit::FileSize),
        ("yes", LIMITS, Limit::Output),
        ("yes >&3", LIMITS, Limit::Output),
    ];
    let mut warden = warden();
    for (text, limits, limit) in cases {
        let outcome = warden.run(&Job { limits, ..script(text) }).unwrap();
        assert_eq!(outcome.end, End::Exceeded(limit), "{text}");
        assert!(outcome.stdout.len() as u64 <= limits.output);
    }
}

#[test]
fn memory_that_forks_share_counts_once() {
    let job = script("printf -v big %20000000s; for i in {1..8}; do (sleep 0.3; :) & done; wait");
    let limits = Limits { memory: 128 << 20, processes: 32, ..LIMITS };
    assert_eq!(run(&Job { limits, ..job }).end, End::Exited(0));
}

#[test]
fn waiting_for_a_processor_does_not_count_as_wall_time() {
    // Eight spinners on one processor need 1.6 s, of which each runs for an eighth.
    let crowd = "for i in {1..8}; do (while :; do :; done) & done; wait";
    let cpus = fs::read_to_string("/proc/self/status").unwrap();
    let last_cpu = cpus.lines().find(|line| line.starts_with("Cpus_allowed_list")).unwrap();
    let last_cpu = last_cpu.rsplit(['-', ',', '\t']).next().unwrap();
    let (cpu, wall) = (Duration::from_millis(1600), Duration::from_secs(1));
    let job = script(&format!("taskset -c {last_cpu} bash -c '{crowd}'"));
    let limits = Limits { cpu, wall, ..LIMITS };
    let outcome = run(&Job { limits, isolation: Isolation::LimitsOnly, ..job });
    assert!(outcome.wall > wall);
    // On a machine that is crowded already, the excuse runs out first.
    assert!(outcome.end == End::Exceeded(Limit::Cpu) || outcome.wall > 10 * wall, "{outcome:?}");
}

#[test]
fn a_child_that_holds_the_pipe_dies_with_the_job() {
    let outcome = run(&script("sleep 50 & echo $!; setsid sleep 50 & echo $!"));
    assert_eq!(outcome.end, End::Exited(0));
    assert_eq!(text(&outcome.stdout).lines().count(), 2);
    for pid in text(&outcome.stdout).lines() {
        assert!(!Path::new("/proc").join(pid).exists(), "{pid} lives");
    }
}

#[test]
fn a_job_cannot_signal_its_warden() {
    assert_eq!(run(&script("kill -0 $PPID")).end, End::Exited(1));
}

#[test]
fn a_job_cannot_connect_even_to_loopback() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let port = listener.local_addr().unwrap().port();
    assert_eq!(run(&script(&format!("echo hi >/dev/tcp/127.0.0.1/{port}"))).end, End::Exited(1));
    assert!(listener.accept().is_err());
}

/// What holds depends on the machine, so each protection is held to what it claims.
#[test]
fn files_outside_are_as_safe_as_the_protections_say() {
    let folder = tempfile::tempdir().unwrap();
    let mut warden = warden();
    let protections = warden.protections().unwrap();
    set_mode(folder.path(), if protections.isolates_files() { 0o777 } else { 0o700 });
    let [lent, key, new] = ["lent", "key", "new"].map(|name| folder.path().join(name));
    for path in [&lent, &key] {
        fs::write(path, "42").unwrap();
        set_mode(path, 0o644);
    }
    let job = script(&format!("cat {key:?}; echo >{new:?}; chmod 666 lent; echo >lent"));
    let inputs = vec![input("lent", Content::File(lent.clone()))];
    let outcome = warden.run(&Job { inputs, ..job }).unwrap();

    let harm = [!outcome.stdout.is_empty(), new.exists(), fs::read(&lent).unwrap() != b"42"];
    let is_kept_out = protections.isolates_files() || protections.separate_user;
    assert_eq!(harm, [!is_kept_out; 3], "under {protections}");
    assert_eq!(lent.metadata().unwrap().permissions().mode() & 0o777, 0o644);
}

#[test]
fn a_job_with_limits_only_has_the_users_files_and_is_still_stopped() {
    let private = tempfile::tempdir().unwrap();
    set_mode(private.path(), 0o700);
    let made = private.path().join("made");
    let job = script(&format!("mkdir {made:?}; sleep 50 & echo $! >&3; yes"));
    let outcome = run(&Job { isolation: Isolation::LimitsOnly, ..job });
    assert_eq!(outcome.end, End::Exceeded(Limit::Output));
    assert!(made.is_dir());
    assert!(!Path::new("/proc").join(text(&outcome.report).trim()).exists());
}

#[test]
fn a_prefix_opens_its_programs_but_not_a_course_kept_in_it() {
    let prefix = tempfile::tempdir().unwrap();
    set_mode(prefix.path(), 0o755);
    for part in ["bin", "course"] {
        fs::create_dir(prefix.path().join(part)).unwrap();
        fs::write(prefix.path().join(part).join("file"), part).unwrap();
    }
    let job = script(&format!("cd {:?}; cat bin/file course/file", prefix.path()));
    let mut warden = warden();
    let outcome = warden.run(&Job { readable: vec![prefix.path().into()], ..job }).unwrap();
    let is_isolated = warden.protections().unwrap().isolates_files();
    assert_eq!(text(&outcome.stdout), if is_isolated { "bin" } else { "bincourse" });
}

#[test]
fn a_precompiled_header_from_one_job_serves_the_next() {
    let llvm = toolchain::Llvm::find().unwrap();
    let cache = tempfile::tempdir().unwrap();
    let [pch, program] = ["h.pch", "program"].map(|name| cache.path().join(name));
    let clang = |args: &str, inputs: Vec<Input>, to: &Path| Job {
        args: args.split(' ').map(Into::into).collect(),
        inputs: [inputs, vec![input("h.h", Content::Bytes(b"int seven = 7;".into()))]].concat(),
        outputs: vec![Output { name: "out".into(), to: to.into() }],
        readable: vec![llvm.prefix.clone()],
        ..Job::new(Program::Executable(llvm.tool("clang++").unwrap()), LIMITS)
    };
    let sources = vec![
        input("h.pch", Content::File(pch.clone())),
        input("m.cpp", Content::Bytes(b"int main() { return seven; }".into())),
    ];
    let mut warden = warden();
    for job in [
        clang("-x c++-header -Xclang -fno-pch-timestamp h.h -o out", Vec::new(), &pch),
        clang("-include-pch h.pch -fuse-ld=lld m.cpp -o out", sources, &program),
    ] {
        let job = Job { limits: Limits { processes: 256, ..LIMITS }, ..job };
        let outcome = warden.run(&job).unwrap();
        assert_eq!((outcome.end, text(&outcome.stderr)), (End::Exited(0), ""));
    }
    let inputs = vec![input("program", Content::File(program))];
    let job = Job { inputs, ..Job::new(Program::Executable("./program".into()), LIMITS) };
    assert_eq!(warden.run(&job).unwrap().end, End::Exited(7));
}

/// The other tests hold a machine to what the warden claims. This holds the warden to the kernel.
#[test]
#[cfg(target_os = "linux")]
fn every_protection_that_the_kernel_has_is_in_use() {
    const LANDLOCK_VERSION: u32 = 1;
    // SAFETY: with this flag and no attributes, the call only returns a number.
    let landlock = unsafe {
        libc::syscall(libc::SYS_landlock_create_ruleset, 0usize, 0usize, LANDLOCK_VERSION)
    };
    let has_seccomp = fs::read_to_string("/proc/self/status").unwrap().contains("\nSeccomp:");
    let is_switched_off = std::env::var_os(contain::NO_LANDLOCK).is_some();
    let protections = warden().protections().unwrap();
    assert_eq!(
        (protections.landlock, protections.seccomp),
        (landlock > 0 && !is_switched_off, has_seccomp)
    );
}

#[test]
fn a_job_that_builds_a_tree_has_a_tmp_of_its_own() {
    let ours = tempfile::NamedTempFile::new_in("/tmp").unwrap();
    set_mode(ours.path(), 0o666);
    let name = ours.path().display();
    let job = script(&format!(
        "test ! -e {name} && echo own >{name} && mkdir -p /tmp/a/b && mv {name} /tmp/a/b && cat /tmp/a/b/.t*"
    ));
    let (job, mut warden) = (Job { inputs: vec![Input::folder("tree")], ..job }, warden());
    for _ in 0..2 {
        let outcome = warden.run(&job).unwrap();
        assert_eq!((text(&outcome.stdout), text(&outcome.stderr)), ("own\n", ""));
    }
    assert_eq!(fs::read(ours.path()).unwrap(), b"");
}
