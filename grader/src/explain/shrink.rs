//! Shortens a failing history for as long as it fails.

/// A report is not kept waiting for more trials than this, or for more steps in all of them.
const MOST_TRIALS: usize = 40;
const MOST_STEPS: usize = 400;

/// Which of `0..length` to keep, and what `fails` gave for them, if any can be left out.
///
/// `fails` gives `None` for a history that makes no sense, which costs nothing, and otherwise
/// what it saw if the failure is still there. Ever smaller runs of steps are tried, the last first.
pub(super) fn shortest<T>(
    length: usize,
    mut fails: impl FnMut(&[usize]) -> Option<Option<T>>,
) -> Option<(Vec<usize>, T)> {
    let (mut kept, mut last_seen) = (Vec::from_iter(0..length), None);
    let (mut trials, mut steps) = (0, 0);
    let mut size = length.div_ceil(2);
    while size > 0 {
        let before = kept.len();
        let mut end = before;
        while end > 0 && trials < MOST_TRIALS && steps < MOST_STEPS {
            let start = end.saturating_sub(size);
            let fewer = [&kept[..start], &kept[end..]].concat();
            if let Some(failure) = fails(&fewer) {
                (trials, steps) = (trials + 1, steps + fewer.len());
                if failure.is_some() {
                    (kept, last_seen) = (fewer, failure);
                }
            }
            end = start;
        }
        // Leaving out one step can make another needless.
        if size > 1 || kept.len() == before {
            size /= 2;
        }
    }
    Some((kept, last_seen?))
}

#[test]
fn only_the_steps_that_the_failure_needs_are_kept() {
    for (first, second) in (1..20).flat_map(|first| (first + 1..20).map(move |it| (first, it))) {
        let fails = |kept: &[usize]| {
            kept.contains(&0)
                .then(|| (kept.contains(&first) && kept.contains(&second)).then_some(()))
        };
        assert_eq!(shortest(20, fails), Some((vec![0, first, second], ())));
    }
}
