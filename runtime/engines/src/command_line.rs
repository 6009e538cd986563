//! The `argv` of a C program.

use std::ffi::{CString, c_char};

use crate::Error;

pub(crate) struct CommandLine {
    _words: Vec<CString>,
    pointers: Vec<*const c_char>,
}

impl CommandLine {
    pub(crate) fn new(words: &[String]) -> Result<Self, Error> {
        let words = words.iter().map(|word| CString::new(word.as_str()).map_err(Error::other));
        let words: Vec<CString> = words.collect::<Result<_, _>>()?;
        let pointers = words.iter().map(|word| word.as_ptr()).chain([std::ptr::null()]).collect();
        Ok(Self { _words: words, pointers })
    }

    /// `argc`, `argv` and `envp`.
    pub(crate) fn arguments(&self) -> Vec<i64> {
        unsafe extern "C" {
            static mut environ: *const *const c_char;
        }
        // SAFETY: the C library defines it so, and only its value is read.
        let envp = unsafe { environ };
        vec![self.pointers.len() as i64 - 1, self.pointers.as_ptr() as i64, envp as i64]
    }
}
