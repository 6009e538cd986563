//! Names that say nothing of what a function does. Released generators draw on this very list.

use support::dice::Dice;

/// A row for each initial. No two functions of a program share one, so a slip of the finger never
/// spells another function. None is a symbol of the C library.
const WORDS: [[&str; 4]; 21] = [
    ["acorn", "alder", "amber", "aspen"],
    ["basil", "birch", "bison", "brook"],
    ["cedar", "clove", "coral", "crane"],
    ["daisy", "delta", "dingo", "dune"],
    ["egret", "elm", "ember", "emu"],
    ["fern", "finch", "fjord", "flint"],
    ["gecko", "glade", "goose", "grove"],
    ["hazel", "heath", "heron", "holly"],
    ["ibis", "inlet", "iris", "ivy"],
    ["jade", "jay", "jetty", "jute"],
    ["kelp", "kiwi", "koala", "krill"],
    ["larch", "lemur", "lilac", "lotus"],
    ["mango", "maple", "mint", "moss"],
    ["oak", "olive", "onyx", "otter"],
    ["panda", "pearl", "pine", "plum"],
    ["raven", "reed", "robin", "rowan"],
    ["sage", "shale", "sloth", "swan"],
    ["tapir", "thyme", "topaz", "tulip"],
    ["vale", "vine", "viper", "vole"],
    ["wasp", "wheat", "wolf", "wren"],
    ["yak", "yam", "yew", "yucca"],
];

/// Up to 21 words, each with an initial of its own.
pub(crate) fn distinct(dice: &mut Dice) -> impl Iterator<Item = &'static str> {
    let mut rows = WORDS;
    dice.shuffle(&mut rows);
    rows.into_iter().map(|row| dice.pick(&row))
}
