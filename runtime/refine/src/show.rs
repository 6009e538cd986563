//! Values as people read them.

use crate::code::{OUTSIDE_OBJECTS, Program};
use crate::rules::float::Format;
use crate::value::{Lane, ObjectId, Scalar, Shape, State, Type, Wide, join, mask, signed};

/// The caller's objects are `A`, `B` and so on.
pub(crate) fn object(program: &Program, object: ObjectId) -> String {
    match (object, program.symbol(object)) {
        (0, _) => "null".into(),
        (1..=OUTSIDE_OBJECTS, _) => char::from(b'A' + object as u8 - 1).into(),
        (_, Some(symbol)) => format!("@{}", symbol.name),
        (_, None) => "local".into(),
    }
}

pub(crate) fn address(program: &Program, of: ObjectId, offset: u64) -> String {
    match offset.cast_signed() {
        0 => object(program, of),
        offset => format!("{}{offset:+}", object(program, of)),
    }
}

pub(crate) fn scalar(program: &Program, lane: Lane, value: Scalar) -> String {
    let is_all_loose = value.loose == mask(lane.width());
    match (value.state, lane) {
        (State::Poison, _) => "poison".into(),
        (State::Undef, _) if is_all_loose => "undef".into(),
        (State::Frozen, _) if is_all_loose => "any value".into(),
        (State::Frozen, Lane::Float(width)) if Format(width).decode(value.bits).is_nan() => {
            "NaN".into()
        }
        (State::Undef, _) => format!("{:#x} with the bits {:#x} undef", value.bits, value.loose),
        (State::Frozen, _) => format!("{:#x} with any of the bits {:#x}", value.bits, value.loose),
        (_, Lane::Int(1)) => (value.bits == 1).to_string(),
        (_, Lane::Int(width)) => signed(value.bits, width).to_string(),
        (_, Lane::Pointer) => address(program, value.object(), value.offset()),
        (_, Lane::Float(width)) => float(Format(width), value.bits),
    }
}

/// Such as "i32 5".
pub(crate) fn typed(program: &Program, lane: Lane, value: Scalar) -> String {
    let value = scalar(program, lane, value);
    match lane {
        Lane::Int(width) => format!("i{width} {value}"),
        Lane::Float(32) => format!("float {value}"),
        Lane::Float(_) => format!("double {value}"),
        Lane::Pointer => format!("ptr {value}"),
    }
}

fn float(format: Format, bits: u128) -> String {
    match format.decode(bits) {
        _ if bits == format.infinity() | format.quiet_bit() => "NaN".into(),
        number if number.is_nan() => format!("NaN({bits:#x})"),
        number if format.0 == 32 => format!("{:?}", number as f32),
        number => format!("{number:?}"),
    }
}

pub(crate) fn value(program: &Program, ty: &Type, lanes: &[Scalar]) -> String {
    let each = ty.lanes.iter().zip(lanes).map(|(&lane, &it)| scalar(program, lane, it));
    let list = each.collect::<Vec<_>>().join(", ");
    match ty.shape {
        Shape::Scalar => list,
        Shape::Wide(_) if lanes.iter().any(|it| it.is_poison()) => "poison".into(),
        Shape::Wide(width) if lanes.iter().all(|it| it.is_known()) => match join(lanes) {
            number if number.bit(width - 1) => {
                format!("-{}", number.wrapping_neg() & Wide::MAX >> (Wide::BITS - width))
            }
            number => number.to_string(),
        },
        Shape::Vector => format!("<{list}>"),
        Shape::Wide(_) | Shape::Aggregate => format!("{{{list}}}"),
    }
}
