//! The functions that compiled Pebble code calls. They are written once, in `runtime.cpp`.

use std::ffi::c_char;

/// The C++ source, which includes `pebble/runtime.h`.
pub const SOURCE: &str = include_str!("../runtime.cpp");

/// [`SOURCE`] as a static library, so that a native build has only to link.
pub const LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/libpebble_runtime.a"));

unsafe extern "C" {
    fn pebble_print_int(value: i64);
    fn pebble_print_float(value: f64);
    fn pebble_print_bool(value: bool);
    fn pebble_print_str(bytes: *const c_char, length: i64);
    fn pebble_print_newline();
    fn pebble_trap(kind: *const c_char, file: *const c_char, line: i32, column: i32) -> !;
    fn fmod(dividend: f64, divisor: f64) -> f64;
}

/// The name and address, in this process, of each function that generated code may call.
pub fn symbols() -> [(&'static str, usize); 7] {
    [
        ("pebble_print_int", pebble_print_int as *const ()),
        ("pebble_print_float", pebble_print_float as *const ()),
        ("pebble_print_bool", pebble_print_bool as *const ()),
        ("pebble_print_str", pebble_print_str as *const ()),
        ("pebble_print_newline", pebble_print_newline as *const ()),
        ("pebble_trap", pebble_trap as *const ()),
        ("fmod", fmod as *const ()),
    ]
    .map(|(name, function)| (name, function.expose_provenance()))
}
