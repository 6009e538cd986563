//! What the compiler refuses, so that no program can exhaust its stack or memory.

/// The size of a source file, or of one entry in the REPL.
pub const SOURCE_MIB: u64 = 1;

/// The length of a name.
pub(crate) const NAME_LENGTH: usize = 255;

/// The depth of blocks, expressions and types. Each operator of `a + b + c` is a level.
pub const NESTING: usize = 256;

/// The numbers, `bool`s and `str`s in one struct or array: 1 MiB.
pub(crate) const VALUE_WORDS: u64 = 1 << 17;

/// The same over all the variables of a function: 4 MiB, half of the usual stack.
pub(crate) const FRAME_WORDS: u64 = 1 << 19;
