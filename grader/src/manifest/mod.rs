//! What a lab's documents say.

mod expand;
mod hint;
mod mistakes;
mod model;
mod syntax;
mod test;

pub(crate) use self::expand::{each_match, expand, with_stem};
pub use self::hint::{Clue, Hint};
pub(crate) use self::mistakes::{Mistakes, Names, parse};
pub(crate) use self::model::Bonus;
pub use self::model::{
    Build, Channel, Item, Limits, Manifest, Mode, Part, Precompile, Requirement, Rubric, Wording,
};
pub use self::syntax::{Command, Pattern, Step};
pub(crate) use self::test::possible_owners;
pub use self::test::{Expect, Recipe, Refines, Test};
