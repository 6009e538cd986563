//! The Pebble compiler.
