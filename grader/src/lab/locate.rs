//! Finds the line of a value in a YAML document.

use saphyr::{LoadableYamlNode, MarkedYaml};

/// The line of the value at `path`, such as `tests/3/name`, or of as much of the path as exists.
pub fn line(document: &str, path: &str) -> Option<usize> {
    let documents = MarkedYaml::load_from_str(document).ok()?;
    let mut node = documents.first()?;
    for part in path.split('/') {
        let by_index = || node.data.as_sequence_get(part.parse().ok()?);
        let Some(inner) = node.data.as_mapping_get(part).or_else(by_index) else { break };
        node = inner;
    }
    Some(node.span.start.line())
}

#[test]
fn a_nested_value_is_found_on_its_own_line() {
    let document = "a: 1\ntests:\n  - name: x\n  - name: y\n    modes:\n      - p\n      - q\n";
    assert_eq!(line(document, "tests/1/modes/1"), Some(7));
    assert_eq!(line(document, "tests/1/absent"), Some(4));
}
