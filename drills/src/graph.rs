//! The one search that the models need.

/// Everything that `next` leads to from `roots`, depth first, the roots included.
pub(crate) fn reachable<I: IntoIterator<Item = usize>>(
    roots: impl IntoIterator<Item = usize>,
    next: impl Fn(usize) -> I,
) -> Vec<usize> {
    let mut pending: Vec<usize> = roots.into_iter().collect();
    pending.reverse();
    let mut seen = Vec::new();
    while let Some(node) = pending.pop() {
        if !seen.contains(&node) {
            seen.push(node);
            let older = pending.len();
            pending.extend(next(node));
            pending[older..].reverse();
        }
    }
    seen
}
