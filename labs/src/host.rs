//! Loads a built submission into this process.
//!
//! From then on the process is the student's, and Rust's guarantees are void. That is why it is a
//! contained one that holds nothing of value, or else the student's own run of their own program.

use std::env;
use std::ffi::{CStr, CString, OsString, c_char, c_int, c_void};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use grader::Code;
use grader::hosting::{CANNOT_LOAD, PROBE, RESTART, host_arguments};
use support::{Context, Problem, Result};

/// What a program may replace, for LLVM too. A library that is loaded late cannot.
const ALLOCATORS: [&str; 15] = [
    "malloc",
    "calloc",
    "realloc",
    "free",
    "_Znwm",
    "_Znam",
    "_ZdlPv",
    "_ZdaPv",
    "_ZdlPvm",
    "_ZdaPvm",
    "_ZnwmRKSt9nothrow_t",
    "_ZnwmSt11align_val_t",
    "_ZnwmSt11align_val_tRKSt9nothrow_t",
    "_ZdlPvSt11align_val_t",
    "_ZdlPvmSt11align_val_t",
];

/// Runs `command` on `library`, through a lab's `code` if it has any.
pub(crate) fn run(code: Option<&Code>, library: &Path, command: &[String]) -> Result<u8> {
    let switches = code.iter().flat_map(|code| code.switches);
    for (_, variable) in switches.filter(|(flag, _)| command.iter().any(|word| word == flag)) {
        if env::var_os(variable).is_none_or(|value| value != "1") {
            // SAFETY: the submission is not loaded yet, so there is no other thread.
            unsafe { env::set_var(variable, "1") };
        }
    }
    if let Some(course) = env::var_os(RESTART) {
        let mut restart = preloading(Command::new(course), library)?;
        restart.args(host_arguments(code.map(|code| code.name))).arg(library).args(command);
        return Err(Problem::machine(format!("{CANNOT_LOAD}: {}", restart.exec())));
    }
    if command == [PROBE] {
        let replaces_an_allocator = Loaded::open(library)?.defines_any(library, &ALLOCATORS);
        // SAFETY: `_exit` has no preconditions. It spares the probe every destructor.
        unsafe { libc::_exit(replaces_an_allocator.into()) }
    }
    let host = code.map_or(call_main as fn(&Path, &[String]) -> _, |code| code.host);
    let mut status = Ok(0);
    at_bottom(&mut || status = host(library, command));
    status
}

/// Runs `body` where no exception of the submission's can reach the Rust code that called this.
fn at_bottom(mut body: &mut dyn FnMut()) {
    unsafe extern "C" {
        fn course_at_bottom(call: unsafe extern "C-unwind" fn(*mut c_void), body: *mut c_void);
    }
    unsafe extern "C-unwind" fn call(body: *mut c_void) {
        // SAFETY: this is the pointer that is passed below, to a reference that outlives the call.
        unsafe { (*body.cast::<&mut dyn FnMut()>())() }
    }
    // SAFETY: `bottom.c` defines the function so, and it only makes that call.
    unsafe { course_at_bottom(call, (&raw mut body).cast()) }
}

/// Puts `library` where an executable would be: first in every search, and set up before `main`.
fn preloading(mut command: Command, library: &Path) -> Result<Command> {
    let before = |first: OsString, variable| {
        [first].into_iter().chain(env::var_os(variable)).collect::<Vec<_>>().join(":".as_ref())
    };
    // LD_PRELOAD cannot hold a path with a space in it.
    let (folder, name) =
        library.parent().zip(library.file_name()).ok_or_else(|| Problem::machine(CANNOT_LOAD))?;
    let mut preloaded = name.to_owned();
    // The forms of `new` that it leaves alone must call those that it replaces, as these do.
    preloaded.push(":libstdc++.so.6");
    command.env("LD_LIBRARY_PATH", before(folder.into(), "LD_LIBRARY_PATH"));
    command.env("LD_PRELOAD", before(preloaded, "LD_PRELOAD")).env_remove(RESTART);
    Ok(command)
}

#[derive(Debug)]
pub(crate) struct Loaded(&'static libloading::Library);

impl Loaded {
    /// Never unloaded, so that its static destructors run at exit, as in an executable.
    pub(crate) fn open(library: &Path) -> Result<Self> {
        // SAFETY: this runs the student's initializers, which is this process's whole purpose.
        let opened = unsafe { libloading::Library::new(library) }.map_err(|error| {
            let why = std::error::Error::source(&error).map(ToString::to_string);
            Problem::machine(format!("{CANNOT_LOAD}: {}", why.unwrap_or_default()))
                .help("run `course test` to build it again")
        });
        Ok(Self(Box::leak(Box::new(opened?))))
    }

    /// Whether any of `names` is defined by this library, which is at `path`, and by none below it.
    fn defines_any(&self, path: &Path, names: &[&str]) -> bool {
        // SAFETY: the address is only looked up, and `dladdr` fills `found` if it succeeds.
        names.iter().any(|name| unsafe {
            let mut found: libc::Dl_info = std::mem::zeroed();
            self.function::<*const c_void>(name)
                .is_ok_and(|it| libc::dladdr(it, &raw mut found) != 0)
                && CStr::from_ptr(found.dli_fname).to_bytes() == path.as_os_str().as_encoded_bytes()
        })
    }

    /// # Safety
    ///
    /// `F` must be the type of a pointer to the function `name`, as the lab's harness defines it.
    pub(crate) unsafe fn function<F: Copy>(&self, name: &str) -> Result<F> {
        // SAFETY: the caller vouches for the type, and the library stays loaded for good.
        let found = unsafe { self.0.get::<F>(name) };
        found.map(|function| *function).or_machine(format_args!("find the harness's `{name}`"))
    }
}

/// Hosts a lab that is only data, whose harness has a `main` of its own.
pub(crate) fn call_main(library: &Path, command: &[String]) -> Result<u8> {
    type Main = unsafe extern "C" fn(c_int, *mut *mut c_char) -> c_int;
    let words = command.iter().map(|word| CString::new(word.as_str()).map(CString::into_raw));
    let mut words = words.collect::<Result<Vec<_>, _>>().or_input("pass on the arguments")?;
    let count = words.len() as c_int;
    words.push(std::ptr::null_mut());
    // SAFETY: every harness of this kind defines the function so, and gets a C `argv`.
    unsafe {
        let main: Main = Loaded::open(library)?.function("course_lab_main")?;
        Ok(main(count, words.as_mut_ptr()) as u8)
    }
}
