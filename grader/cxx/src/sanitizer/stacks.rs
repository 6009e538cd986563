//! Reads the stacks in a report.

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Stack {
    pub role: Role,
    /// The innermost first.
    pub frames: Vec<Frame>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Event,
    Freed,
    Allocated,
    /// The function whose variable it was.
    Scope,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Place {
    pub file: String,
    pub line: u32,
    pub function: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Frame {
    /// As a sanitizer that has a symbolizer gives it.
    Named(Place),
    /// At this offset of the built library.
    Submission(u64),
    Llvm,
    Other,
}

pub(super) fn stacks(report: &str, library: &str) -> Vec<Stack> {
    let mut stacks: Vec<Stack> = Vec::new();
    let mut role = Some(Role::Event);
    for line in report.lines().map(str::trim) {
        if line.starts_with("#0 ") {
            stacks.extend(role.take().map(|role| Stack { role, frames: Vec::new() }));
        }
        match (line, stacks.last_mut()) {
            (_, Some(stack)) if line.starts_with('#') => stack.frames.push(frame(line, library)),
            _ if line.starts_with("Thread T") => break,
            _ if line.starts_with("freed by") => role = Some(Role::Freed),
            _ if line.contains("allocated by") => role = Some(Role::Allocated),
            _ if line.ends_with(" in frame") => role = Some(Role::Scope),
            _ => {}
        }
    }
    stacks
}

/// From a line such as `#1 0x7f3a  (./submission.so+0x1c2f) (BuildId: 77)`.
fn frame(line: &str, library: &str) -> Frame {
    let offset = || {
        let (_, rest) = line.split_once(&format!("{library}+0x"))?;
        u64::from_str_radix(rest.split_once(')')?.0, 16).ok()
    };
    let foreign = if line.contains("/libLLVM") { Frame::Llvm } else { Frame::Other };
    offset().map(Frame::Submission).or_else(|| named(line).map(Frame::Named)).unwrap_or(foreign)
}

/// From a line such as `#1 0x7f3a in run(int) /sources___/src/a.cpp:12:3`.
fn named(line: &str) -> Option<Place> {
    let (function, place) = line.split_once(" in ")?.1.rsplit_once(" /")?;
    // Both a compile's folder and a CMake project's are padded so.
    let mut parts = place.rsplit("__/").next()?.split(':');
    let file = crate::sources::join("", parts.next()?);
    let file = file.trim_start_matches("src/project/").trim_start_matches("project/").to_owned();
    let function =
        function.trim_start_matches("(anonymous namespace)::").split(['(', '<']).next()?;
    Some(Place { file, line: parts.next()?.parse().ok()?, function: function.to_owned() })
}
