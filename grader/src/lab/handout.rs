//! Reads the points that a handout promises.

use super::loaded::Lab;
use crate::manifest::Requirement;

/// Each requirement that the handout gives other points than `lab.yaml` does, with those.
pub fn misstated_points(lab: &Lab) -> Vec<(&Requirement, u32)> {
    let handout = lab.files().text("README.md").unwrap_or_default();
    let requirements = lab.manifest.requirements.iter();
    let stated = requirements.filter_map(|it| Some((it, stated_points(&handout, &it.id)?)));
    stated.filter(|(requirement, stated)| u32::from(requirement.points) != *stated).collect()
}

/// From a line that starts with `id`: a table's cell that is a number, or "N points".
fn stated_points(handout: &str, id: &str) -> Option<u32> {
    let own = handout.lines().filter(|line| words(line).find(|it| !is_number(it)) == Some(id));
    own.into_iter().find_map(|line| {
        let cells = line.split('|').skip_while(|cell| !cell.contains(id)).skip(1);
        let in_cell = cells.map(|it| it.trim_matches([' ', '*'])).find(|cell| is_number(cell));
        let is_unit = |word| ["point", "points", "pts", "marks"].contains(&word);
        let mut pairs = words(line).zip(words(line).skip(1));
        let in_prose = pairs.find(|(number, unit)| is_number(number) && is_unit(unit));
        in_cell.or(in_prose.map(|(number, _)| number))?.parse().ok()
    })
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| !c.is_alphanumeric() && !"._-".contains(c))
        .map(|word| word.trim_matches(['.', '_', '-']))
        .filter(|word| !word.is_empty())
}

fn is_number(word: &str) -> bool {
    word.parse::<u32>().is_ok()
}

#[test]
fn points_are_read_from_a_table_or_a_list() {
    let handout =
        "| **R1** six symbols | 15 | Make 7 |\n|R10|3|\n- R2 (20 points): like R3, 4 points";
    let stated = ["R1", "R10", "R2", "R3"].map(|id| stated_points(handout, id));
    assert_eq!(stated, [Some(15), Some(3), Some(20), None]);
}
