//! Drives the `course` binary as its users do. One test binary, so that it is linked once.

mod harness;

mod contain;
mod docs;
mod doctor;
mod drill;
mod evidence;
mod faults;
mod finals;
mod folder;
mod grade;
mod grader;
mod jit;
mod lab10;
mod lab24;
mod launcher;
mod misbehaving;
mod packaging;
mod pebble;
mod quiz;
mod released;
mod snapshots;
mod term;
mod usage;
