//! One comparison of one value: how a written word is read for each kind of value, and how it is tested.

use std::cmp::Ordering;

use crate::protocol::{FieldKind, Meaning, Value};
use crate::types::{MotionCommand, suggestion};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operator {
    Equal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Has,
    Contains,
}

impl Operator {
    #[inline]
    pub(super) fn accepts(self, ordering: Ordering) -> bool {
        match self {
            Self::Equal => ordering.is_eq(),
            Self::Less => ordering.is_lt(),
            Self::AtMost => ordering.is_le(),
            Self::Greater => ordering.is_gt(),
            Self::AtLeast => ordering.is_ge(),
            Self::Has | Self::Contains => false,
        }
    }

    /// Refuses the operators that are not about order.
    pub(super) fn for_numbers(self) -> Result<Self, String> {
        match self {
            Self::Has => Err("has is for flags; compare this with ==, <, > or in".into()),
            Self::Contains => Err("contains is for text; compare this with ==, <, > or in".into()),
            _ => Ok(self),
        }
    }

    /// NaN equals NaN, so that it can be searched for.
    fn accepts_floats(self, value: f64, wanted: f64) -> bool {
        let both_nan = (value.is_nan() && wanted.is_nan()).then_some(Ordering::Equal);
        value.partial_cmp(&wanted).or(both_nan).is_some_and(|ordering| self.accepts(ordering))
    }
}

/// Text to find, whatever its letter case.
#[derive(Clone, Debug)]
pub(super) struct Needle {
    lower: String,
    whole: bool,
}

impl Needle {
    pub(super) fn new(operator: Operator, text: &str) -> Result<Self, String> {
        match operator {
            Operator::Equal | Operator::Contains => {
                Ok(Self { whole: operator == Operator::Equal, ..Self::anywhere(text) })
            }
            _ => Err("this is text; compare it with ==, !=, in or contains".into()),
        }
    }

    pub(super) fn anywhere(text: &str) -> Self {
        Self { lower: text.to_lowercase(), whole: false }
    }

    pub(super) fn is_in(&self, text: &str) -> bool {
        let needle = self.lower.as_bytes();
        match (text.is_ascii(), self.whole) {
            (true, true) => text.eq_ignore_ascii_case(&self.lower),
            (true, false) => {
                needle.is_empty() || text.as_bytes().windows(needle.len()).any(|part| part.eq_ignore_ascii_case(needle))
            }
            (false, true) => text.to_lowercase() == self.lower,
            (false, false) => text.to_lowercase().contains(&self.lower),
        }
    }
}

/// A test of one value.
#[derive(Clone, Debug)]
pub(super) enum Check {
    Present,
    Unsigned(Operator, i128),
    /// Of so many bits.
    Signed(Operator, i128, u8),
    Bool(bool),
    Has(u64),
    F32(Operator, f32),
    F64(Operator, f64),
    /// One component of a vector or rotation.
    Component(Operator, f32, usize),
    Floats(Vec<f32>),
    Text(Needle),
    Bytes(Operator, Vec<u8>),
}

impl Check {
    /// Reads `word` as a value of a field's kind. An error is a sentence.
    pub(super) fn new(kind: &FieldKind, operator: Operator, word: &str) -> Result<Self, String> {
        match kind {
            FieldKind::Number(meaning) => Self::number(meaning, operator, word),
            FieldKind::Text => Needle::new(operator, word).map(Self::Text),
            FieldKind::Vector => Self::floats(operator, word, 3),
            FieldKind::Rotation => Self::floats(operator, word, 4),
            FieldKind::Bytes => Self::bytes(operator, word),
            FieldKind::Struct | FieldKind::List => {
                Err("this field holds other fields; compare one of those, or name it alone".into())
            }
        }
    }

    pub(super) fn number(meaning: &Meaning, operator: Operator, word: &str) -> Result<Self, String> {
        if operator == Operator::Has && matches!(meaning, Meaning::Flags(_) | Meaning::Hex) {
            return meaning.bits_of(word).map(Self::Has).ok_or_else(|| no_such(meaning, word));
        }
        let operator = operator.for_numbers()?;
        let check = match meaning {
            Meaning::F32 => word.parse().ok().map(|wanted| Self::F32(operator, wanted)),
            Meaning::F64 => word.parse().ok().map(|wanted| Self::F64(operator, wanted)),
            Meaning::Bool if operator != Operator::Equal => return Err("compare true or false with == or !=".into()),
            Meaning::Bool => boolean(word).map(Self::Bool),
            Meaning::Signed(bits) => integer(word).map(|wanted| Self::Signed(operator, wanted, *bits)),
            Meaning::Unsigned => integer(word).map(|wanted| Self::Unsigned(operator, wanted)),
            _ => meaning.bits_of(word).or(id(word).map(u64::from)).map(|bits| Self::Unsigned(operator, bits.into())),
        };
        check.ok_or_else(|| no_such(meaning, word))
    }

    pub(super) fn component(index: usize, operator: Operator, word: &str) -> Result<Self, String> {
        let wanted = word.parse().map_err(|_| no_such(&Meaning::F32, word))?;
        Ok(Self::Component(operator.for_numbers()?, wanted, index))
    }

    fn floats(operator: Operator, word: &str, count: usize) -> Result<Self, String> {
        let parts = word.trim_matches(['[', ']']).split([',', ' ']).filter(|part| !part.is_empty());
        match parts.map(str::parse).collect::<Result<Vec<f32>, _>>() {
            Ok(floats) if floats.len() == count && operator == Operator::Equal => Ok(Self::Floats(floats)),
            _ => Err(format!("compare this with == and {count} numbers in [ ], or add .x, .y or .z to its path")),
        }
    }

    fn bytes(operator: Operator, word: &str) -> Result<Self, String> {
        let digits: Option<Vec<_>> = word.chars().filter(|c| !" :".contains(*c)).map(|c| c.to_digit(16)).collect();
        match (digits, operator) {
            (Some(digits), Operator::Equal | Operator::Contains) if digits.len() % 2 == 0 => {
                Ok(Self::Bytes(operator, digits.chunks(2).map(|pair| (pair[0] << 4 | pair[1]) as u8).collect()))
            }
            _ => Err("these are bytes; compare them by == or contains with pairs of hex digits".into()),
        }
    }

    #[inline]
    pub(super) fn passes_number(&self, raw: u64) -> bool {
        match *self {
            Self::Present => true,
            Self::Unsigned(operator, wanted) => operator.accepts(i128::from(raw).cmp(&wanted)),
            Self::Signed(operator, wanted, bits) => {
                operator.accepts(i128::from(Meaning::sign_extend(raw, bits)).cmp(&wanted))
            }
            Self::Bool(wanted) => (raw != 0) == wanted,
            Self::Has(bits) => raw & bits == bits,
            Self::F32(operator, wanted) => operator.accepts_floats(f32::from_bits(raw as u32).into(), wanted.into()),
            Self::F64(operator, wanted) => operator.accepts_floats(f64::from_bits(raw), wanted),
            _ => false,
        }
    }

    pub(super) fn passes(&self, value: Value<'_>) -> bool {
        match (self, value) {
            (Self::Present, _) => true,
            (_, Value::Number(raw)) => self.passes_number(raw),
            (_, Value::Vector(floats)) => self.passes_floats(&floats),
            (_, Value::Rotation(floats)) => self.passes_floats(&floats),
            (Self::Text(needle), Value::Text(text)) => needle.is_in(&text.decode()),
            (Self::Bytes(Operator::Equal, wanted), Value::Bytes(bytes)) => bytes == wanted,
            (Self::Bytes(_, wanted), Value::Bytes(bytes)) => memchr::memmem::find(bytes, wanted).is_some(),
            _ => false,
        }
    }

    fn passes_floats(&self, floats: &[f32]) -> bool {
        match self {
            Self::Component(operator, wanted, index) => {
                operator.accepts_floats(floats[*index].into(), (*wanted).into())
            }
            Self::Floats(wanted) => {
                floats.iter().zip(wanted).all(|(&a, &b)| Operator::Equal.accepts_floats(a.into(), b.into()))
            }
            _ => false,
        }
    }
}

/// The names that a number of this meaning can be written by.
pub(super) fn names_of(meaning: &Meaning) -> Vec<&str> {
    match meaning {
        Meaning::Enum(names) | Meaning::Flags(names) => names.iter().map(|(_, name)| name).collect(),
        Meaning::Command | Meaning::ShortCommand => MotionCommand::all().filter_map(MotionCommand::name).collect(),
        Meaning::Bool => vec!["true", "false"],
        _ => Vec::new(),
    }
}

fn no_such(meaning: &Meaning, word: &str) -> String {
    let guess = suggestion(word, names_of(meaning));
    match meaning {
        Meaning::Enum(names) => format!("{} has no value {word}{guess}", names.title),
        Meaning::Flags(names) => format!("{} has no flag {word}{guess}", names.title),
        Meaning::Command | Meaning::ShortCommand => format!("there is no stance or motion command {word}{guess}"),
        Meaning::Bool => format!("{word} is neither true nor false"),
        Meaning::F32 | Meaning::F64 => format!("{word} is not a number"),
        _ => format!("{word} is not a whole number; write it in decimal, or in hex with 0x"),
    }
}

pub(super) fn boolean(word: &str) -> Option<bool> {
    match word.to_ascii_lowercase().as_str() {
        "true" | "1" => Some(true),
        "false" | "0" => Some(false),
        _ => None,
    }
}

fn integer(word: &str) -> Option<i128> {
    let (sign, digits) = word.strip_prefix('-').map_or((1, word), |digits| (-1, digits));
    Some(sign * i128::from(Meaning::Unsigned.bits_of(digits)?))
}

/// A 32-bit id. Databases and logs often show those from 0x80000000 as negative.
pub(super) fn id(word: &str) -> Option<u32> {
    let number = integer(word)?;
    u32::try_from(number).ok().or(i32::try_from(number).ok().map(i32::cast_unsigned))
}
