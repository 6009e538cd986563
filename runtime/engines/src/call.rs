//! A call from the host, as people write it: `entry(5, -1)`.

use std::str::FromStr;

use derive_more::Display;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Display)]
#[display("{function}({})", args.iter().join(", "))]
pub struct Call {
    pub function: String,
    pub args: Vec<i64>,
}

impl Call {
    pub fn new(function: impl Into<String>, args: impl Into<Vec<i64>>) -> Self {
        Self { function: function.into(), args: args.into() }
    }
}

impl FromStr for Call {
    type Err = String;

    /// Also reads `entry` for `entry()`, and the IR's own `@entry(i64 5)`.
    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim().trim_end_matches(';');
        let (name, list) = match text.rsplit_once('(') {
            Some((name, rest)) => (name, rest.strip_suffix(')').ok_or("the `)` is missing")?),
            None => (text, ""),
        };
        let name = name.trim().trim_start_matches('@').trim_matches('"');
        if name.is_empty() {
            return Err("the function's name is missing; write it as in `entry(5)`".into());
        }
        let args = match list.trim() {
            "" => Vec::new(),
            list => list.split(',').map(integer).collect::<Result<_, _>>()?,
        };
        Ok(Self::new(name, args))
    }
}

fn integer(text: &str) -> Result<i64, String> {
    let text = text.trim();
    let is_type = |word: &str| word.strip_prefix('i').is_some_and(|n| n.parse::<u8>().is_ok());
    let literal = match text.split_once(' ') {
        Some((first, rest)) if is_type(first) => rest.trim(),
        _ => text,
    };
    // U+2212 is the minus sign that a formula pasted from the course text has.
    let digits = literal.replace('\u{2212}', "-").replace('_', "").to_lowercase();
    let value = match digits.as_str() {
        "true" => Ok(1),
        "false" => Ok(0),
        hex if hex.trim_start_matches('-').starts_with("0x") => {
            i64::from_str_radix(&hex.replacen("0x", "", 1), 16)
        }
        decimal => decimal.parse(),
    };
    value.map_err(|_| match text {
        "" => "an argument is empty".to_owned(),
        _ => format!("`{text}` is not a 64-bit integer"),
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_call_may_be_written_in_several_ways() {
        for text in ["f(16,-1)", " @f ( i64 16 , i32 -1 ); ", "f(0x10, \u{2212}1)", "f(1_6, -0x1)"]
        {
            assert_eq!(text.parse(), Ok(Call::new("f", [16, -1])), "{text}");
        }
        assert_eq!("main".parse(), Ok(Call::new("main", [])));
    }

    #[test]
    fn a_malformed_call_is_told_what_is_wrong() {
        let complaint = |text: &str| text.parse::<Call>().unwrap_err();
        assert_eq!(complaint("f(5"), "the `)` is missing");
        assert_eq!(complaint("f(1.5)"), "`1.5` is not a 64-bit integer");
        assert_eq!(complaint("f(1,)"), "an argument is empty");
        assert!(complaint("f(9223372036854775808)").contains("64-bit"));
        assert!(complaint("(5)").contains("name is missing"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_call_reads_back_as_itself(name in "[a-z_.$]{1,8}", args: Vec<i64>) {
            let call = Call::new(name, args);
            prop_assert_eq!(call.to_string().parse(), Ok(call));
        }

        #[test]
        fn no_text_panics(text in "[@f(), ;ix0-9\"\u{2212}é-]{0,20}") {
            let _ = text.parse::<Call>();
        }
    }
}
