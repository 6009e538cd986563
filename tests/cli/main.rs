//! Drives the `course` binary as its users do. One test binary, so that it is linked once.

mod harness;

mod beginners;
mod by_hand;
mod contain;
mod docs;
mod doctor;
mod doubts;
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
mod loading;
mod misbehaving;
mod model_term;
mod packaging;
mod pages;
mod pebble;
mod practice;
mod program;
mod project;
mod quiz;
mod released;
mod replay;
mod runners;
mod secrecy;
mod snapshots;
mod term;
mod usage;
