//! Whether control can reach the end of a block.

use crate::pir::{ExprKind, Statement};

pub(crate) fn can_finish(block: &[Statement]) -> bool {
    block.iter().all(|statement| match statement {
        Statement::Return(_) | Statement::Break | Statement::Continue => false,
        Statement::If { arms, otherwise } => {
            arms.iter().any(|(_, arm)| can_finish(arm)) || can_finish(otherwise)
        }
        Statement::While { condition, body } => {
            !matches!(condition.kind, ExprKind::Bool(true)) || breaks(body)
        }
        _ => true,
    })
}

/// Whether a loop's body has a `break` of that loop's own.
fn breaks(body: &[Statement]) -> bool {
    body.iter().any(|statement| match statement {
        Statement::Break => true,
        Statement::If { arms, otherwise } => {
            arms.iter().any(|(_, arm)| breaks(arm)) || breaks(otherwise)
        }
        _ => false,
    })
}
