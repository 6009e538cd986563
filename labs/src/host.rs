//! Loads a built submission into this process.
//!
//! From then on the process is the student's, and Rust's guarantees are void. That is why it is a
//! contained one that holds nothing of value, or else the student's own run of their own program.

use std::ffi::{CString, c_char, c_int};
use std::path::Path;

use support::{Context, Problem, Result};

#[derive(Debug)]
pub struct Loaded(&'static libloading::Library);

impl Loaded {
    /// Never unloaded, so that its static destructors run at exit, as in an executable.
    pub fn open(library: &Path) -> Result<Self> {
        // SAFETY: this runs the student's initializers, which is this process's whole purpose.
        let opened = unsafe { libloading::Library::new(library) }.map_err(|error| {
            let why = std::error::Error::source(&error).map(ToString::to_string);
            Problem::machine(format!("cannot load the submission: {}", why.unwrap_or_default()))
                .help("run `course test` to build it again")
        });
        Ok(Self(Box::leak(Box::new(opened?))))
    }

    /// # Safety
    ///
    /// `F` must be the type of a pointer to the function `name`, as the lab's harness defines it.
    pub unsafe fn function<F: Copy>(&self, name: &str) -> Result<F> {
        // SAFETY: the caller vouches for the type, and the library stays loaded for good.
        let found = unsafe { self.0.get::<F>(name) };
        found.map(|function| *function).or_machine(format_args!("find the harness's `{name}`"))
    }
}

/// Hosts a lab that is only data, whose harness has a `main` of its own.
pub fn call_main(library: &Path, command: &[String]) -> Result<u8> {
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
