//! The functions that compiled Pebble code calls.
