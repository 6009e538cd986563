//! Finds the line of a value in a YAML document.
//!
//! `serde_yaml` tells positions only in errors, so this walks to the value and fails there.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};

/// The line of the value at `path`, such as `tests/3/name`, or of as much of the path as exists.
pub fn line(document: &str, path: &str) -> Option<usize> {
    let path: Vec<&str> = path.split('/').collect();
    let error = Walk(&path).deserialize(serde_yaml::Deserializer::from_str(document)).err()?;
    Some(error.location()?.line())
}

struct Walk<'a>(&'a [&'a str]);

impl<'de> DeserializeSeed<'de> for Walk<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Walk<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a collection to walk into")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        if let [wanted, rest @ ..] = self.0 {
            while let Some(key) = map.next_key::<String>()? {
                if key == *wanted {
                    return map.next_value_seed(Walk(rest));
                }
                map.next_value::<IgnoredAny>()?;
            }
        }
        Err(Error::custom("here"))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        if let [index, rest @ ..] = self.0 {
            for _ in 0..index.parse().unwrap_or(0) {
                items.next_element::<IgnoredAny>()?;
            }
            items.next_element_seed(Walk(rest))?;
        }
        Err(Error::custom("here"))
    }
}

#[test]
fn a_nested_value_is_found_on_its_own_line() {
    let document = "a: 1\ntests:\n  - name: x\n  - name: y\n    modes:\n      - p\n      - q\n";
    assert_eq!(line(document, "tests/1/modes/1"), Some(7));
    assert_eq!(line(document, "tests/1/absent"), Some(4));
}
