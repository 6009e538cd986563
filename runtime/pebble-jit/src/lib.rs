//! The pebble-jit driver and its REPL.
