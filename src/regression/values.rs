//! The forms in which a value can be written, and whether two forms mean the same.

use serde_json::Value;

use crate::protocol::{FieldKind, Meaning};
use crate::types::{MotionCommand, parse_number};

/// A motion command by its name or its whole number.
#[derive(Clone, Copy, serde::Deserialize)]
#[serde(try_from = "String")]
pub(super) struct NamedCommand(pub(super) MotionCommand);

impl TryFrom<String> for NamedCommand {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let whole = parse_number(&text).filter(|_| text.len() == "0x00000000".len()).map(MotionCommand);
        let command = whole.or_else(|| MotionCommand::parse(&text));
        command.map(Self).ok_or_else(|| format!("there is no stance or motion command \"{text}\""))
    }
}

/// Compares two single values of a field of this kind; `None` is a field that the schema does not have.
pub(super) fn mean_the_same(old: &Value, new: &Value, kind: Option<&FieldKind>) -> bool {
    fn agree<T: PartialEq>([old, new]: [Option<T>; 2]) -> bool {
        old.is_some() && old == new
    }
    let both = [old, new];
    let narrow = || agree(both.map(|value| Some(float(value)? as f32)));
    match kind {
        Some(FieldKind::Number(Meaning::F32) | FieldKind::Vector | FieldKind::Rotation) => narrow(),
        Some(FieldKind::Number(Meaning::F64)) => agree(both.map(float)),
        Some(FieldKind::Number(meaning)) => agree(both.map(|value| bits(value, meaning))),
        Some(FieldKind::Bytes) => agree(both.map(|value| value.as_str().map(str::to_lowercase))),
        Some(_) => false,
        None => match both.map(|value| bits(value, &Meaning::Hex)) {
            [Some(old), Some(new)] => old == new,
            _ => narrow(),
        },
    }
}

/// A number, or a string that holds one in hex or decimal.
pub(super) fn integer(value: &Value) -> Option<u64> {
    if value.is_boolean() { None } else { bits(value, &Meaning::Hex) }
}

/// A 32-bit word, also as the signed number that some languages print for it.
pub(super) fn word(value: &Value) -> Option<u32> {
    let bits = integer(value)?;
    u32::try_from(bits).ok().or(i32::try_from(bits.cast_signed()).ok().map(i32::cast_unsigned))
}

/// A stance or motion command by its name, or as a number of 16 or 32 bits.
///
/// A number counts by its low 16 bits, which are all that the wire has.
pub(super) fn command(value: &Value) -> Option<MotionCommand> {
    word(value).map(|word| MotionCommand::widen(word as u16)).or_else(|| MotionCommand::parse(value.as_str()?.trim()))
}

pub(super) fn truth(value: &Value) -> Option<bool> {
    bits(value, &Meaning::Bool).map(|bits| bits != 0)
}

pub(super) fn float(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.parse().ok())
}

fn bits(value: &Value, meaning: &Meaning) -> Option<u64> {
    /// Above this a float no longer tells whole numbers apart.
    const EXACT: f64 = (1_u64 << 53) as f64;
    match value {
        Value::Bool(set) => Some(u64::from(*set)),
        Value::Number(number) => {
            let whole = number.as_f64().filter(|float| float.fract() == 0.0 && float.abs() < EXACT);
            let bits = number.as_u64().or(number.as_i64().or(whole.map(|it| it as i64)).map(i64::cast_unsigned))?;
            match meaning {
                Meaning::Bool => Some(u64::from(bits != 0)),
                // The wire's short form and the whole command are the same command.
                Meaning::ShortCommand => meaning.bits_of(&bits.to_string()),
                _ => Some(bits),
            }
        }
        Value::String(word) => match (meaning, meaning.bits_of(word)) {
            (&Meaning::Signed(width), Some(bits)) if u64::BITS - bits.leading_zeros() <= width.into() => {
                Some(Meaning::sign_extend(bits, width).cast_unsigned())
            }
            (_, bits) => bits.or_else(|| word.parse().ok().map(i64::cast_unsigned)),
        },
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn same(old: Value, new: Value, meaning: Meaning) -> bool {
        mean_the_same(&old, &new, Some(&FieldKind::Number(meaning)))
    }

    #[test]
    fn floats_compare_at_the_width_of_the_wire() {
        assert!(same(json!(0.1), json!(0.10000000149011612), Meaning::F32));
        assert!(!same(json!(0.1), json!(0.10000001), Meaning::F32));
        assert!(!same(json!(0.1), json!(0.10000000149011612), Meaning::F64));
        assert!(same(json!(1.0), json!(1), Meaning::F64));
    }

    #[test]
    fn integers_may_be_numbers_hex_or_names() {
        assert!(same(json!("0x7A9B4015"), json!(2_056_994_837), Meaning::Guid));
        assert!(same(json!("0x7A9B4015"), json!("0x7a9b4015"), Meaning::Guid));
        assert!(same(json!(-1), json!("0xFFFFFFFF"), Meaning::Signed(32)));
        assert!(same(json!("On"), json!(11), Meaning::ShortCommand));
        assert!(same(json!("On"), json!(0x4000_000B), Meaning::ShortCommand));
        assert!(!same(json!("On"), json!("Off"), Meaning::ShortCommand));
    }

    #[test]
    fn neighbouring_ids_never_round_together() {
        assert!(!same(json!("0x7A9B4015"), json!(2_056_994_838), Meaning::Guid));
        assert!(!mean_the_same(&json!(2_056_994_837), &json!(2_056_994_838.0), None));
        assert!(!mean_the_same(&json!("16"), &json!("0x10"), Some(&FieldKind::Text)));
    }
}
