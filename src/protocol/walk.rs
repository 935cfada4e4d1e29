//! The one walker: it runs a plan over a message's bytes and feeds a sink.

use std::ops::Range;

use super::layout::{Count, REGISTERS, ROTATION_FLAG_SHIFT, Word, run_length};
use super::plan::{PlanStep, Target};
use super::{Field, FieldId, Text, Value};

/// Receives the fields that a [`Plan`](super::Plan) wants, in wire order.
///
/// A walk that fails just stops: it does not leave the structs and lists that it has entered.
pub(crate) trait Sink<'a> {
    /// `range` is the field's bytes, with a text's length and padding.
    fn value(&mut self, field: &Field, value: Value<'a>, range: Range<usize>);

    /// A struct or list starts at this offset.
    #[inline]
    fn enter(&mut self, _field: &Field, _offset: usize) {}

    /// A struct or list ends before this offset.
    #[inline]
    fn leave(&mut self, _field: &Field, _offset: usize) {}
}

impl<'a, F: FnMut(&Field, Value<'a>, Range<usize>)> Sink<'a> for F {
    #[inline]
    fn value(&mut self, field: &Field, value: Value<'a>, range: Range<usize>) {
        self(field, value, range);
    }
}

/// Where the bytes ran out. Only a plan that wants every field always knows the field.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stop {
    pub(super) field: Option<FieldId>,
    pub(super) offset: usize,
    /// The end of the message, or of the sized part around the field.
    pub(super) end: usize,
}

/// Walks one message, and returns how many of its bytes no field took.
#[inline]
pub(super) fn walk<'a>(
    fields: &[Field],
    steps: &[PlanStep],
    bytes: &'a [u8],
    sink: &mut impl Sink<'a>,
) -> Result<usize, Stop> {
    // To a plan that wants none of their fields, most types are a single skip.
    if let [PlanStep::Skip(size)] = *steps
        && let Some(unread) = bytes.len().checked_sub(size as usize)
    {
        return Ok(unread);
    }
    let mut walker = Walker { fields, sink, registers: [0; REGISTERS], passed_over: 0, stop: None };
    let end = walker.run(steps, Input { bytes, at: 0 }, 1);
    match (end, walker.stop) {
        (_, Some(stop)) => Err(stop),
        (end, None) => Ok(bytes.len() - end.unwrap_or(0) + walker.passed_over),
    }
}

/// Bytes from the start of the message, and a place in them that is never past their end.
#[derive(Clone, Copy)]
struct Input<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl<'a> Input<'a> {
    #[inline(always)]
    fn take(&mut self, size: usize) -> Option<&'a [u8]> {
        let taken = self.bytes.get(self.at..self.at.checked_add(size)?)?;
        self.at += size;
        Some(taken)
    }

    #[inline(always)]
    fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.take(N)?.try_into().ok()
    }

    /// Padding that the end of the message cuts off holds nothing, so it is not missed.
    #[inline(always)]
    fn align(&mut self) {
        self.at = ((self.at + 3) & !3).min(self.bytes.len());
    }

    #[inline(always)]
    fn word(&mut self, word: Word) -> Option<u64> {
        let mut ahead = *self;
        let whole = match word.width {
            4 => u32::from_le_bytes(ahead.array()?).into(),
            2 => u16::from_le_bytes(ahead.array()?).into(),
            1 => u8::from_le_bytes(ahead.array()?).into(),
            _ => u64::from_le_bytes(ahead.array()?),
        };
        self.at += usize::from(word.advance);
        Some((whole >> word.shift) & word.mask())
    }

    #[inline(always)]
    fn packed(&mut self, base: u32) -> Option<u64> {
        let first = u32::from(u16::from_le_bytes(self.array()?));
        let value = match first {
            0..0x8000 => first,
            _ => (first & if base == 0 { 0x7FFF } else { 0x3FFF }) << 16 | u32::from(u16::from_le_bytes(self.array()?)),
        };
        Some(value.wrapping_add(base).into())
    }

    /// Reads floats, leaving zero those whose bit is set in `absent`.
    #[inline(always)]
    fn floats<const N: usize>(&mut self, absent: u32) -> Option<[f32; N]> {
        let mut floats = [0.0; N];
        for (index, float) in floats.iter_mut().enumerate() {
            if absent >> index & 1 == 0 {
                *float = f32::from_le_bytes(self.array()?);
            }
        }
        Some(floats)
    }

    #[inline(always)]
    fn text(&mut self, wide: bool) -> Option<Text<'a>> {
        let size = if wide {
            2 * match self.array()? {
                [short @ 0..0x80] => usize::from(short),
                [high] => usize::from(high & 0x7F) << 8 | usize::from(self.array::<1>()?[0]),
            }
        } else {
            match u16::from_le_bytes(self.array()?) {
                0xFFFF => u32::from_le_bytes(self.array()?) as usize,
                short => short.into(),
            }
        };
        let text = Text { offset: self.at, bytes: self.take(size)?, wide };
        if !wide {
            self.align();
        }
        Some(text)
    }

    /// How many values from here on cover a run set's `total`. If the bytes end first, it counts one more, so that
    /// reading the list fails.
    fn runs(mut self, total: u32) -> usize {
        let (mut covered, mut count) = (0, 0);
        while covered < u64::from(total) {
            count += 1;
            let Some(value) = self.array() else { break };
            covered += run_length(i32::from_le_bytes(value));
        }
        count
    }
}

struct Walker<'w, S> {
    fields: &'w [Field],
    sink: &'w mut S,
    registers: [u32; REGISTERS],
    /// Bytes left at the end of sized parts.
    passed_over: usize,
    stop: Option<Stop>,
}

impl<'a, S: Sink<'a>> Walker<'_, S> {
    /// Runs the steps `times` times, and returns the offset after them.
    fn run(&mut self, steps: &[PlanStep], mut input: Input<'a>, times: usize) -> Option<usize> {
        for _ in 0..times {
            let mut next = 0;
            while let Some(step) = steps.get(next) {
                let start = input.at;
                next += 1;
                let Some(over) = self.step(step, &steps[next..], &mut input) else {
                    self.fail(step, start, input.bytes.len());
                    return None;
                };
                next += over as usize;
            }
        }
        Some(input.at)
    }

    /// Takes one step, and returns how many of the `following` ones to pass over.
    #[inline(always)]
    fn step(&mut self, step: &PlanStep, following: &[PlanStep], input: &mut Input<'a>) -> Option<u32> {
        let start = input.at;
        match *step {
            PlanStep::Skip(size) => _ = input.take(size as usize)?,
            PlanStep::SkipFlagged { register, mask, size } => {
                let count = (*self.register(register) & mask).count_ones();
                input.take((size as usize).checked_mul(count as usize)?)?;
            }
            PlanStep::SkipItems { count, size } => {
                let size = self.count(count, input)?.checked_mul(size as usize)?;
                input.take(size)?;
            }
            PlanStep::SkipPackedItems { count, before, numbers, after } => {
                for _ in 0..self.count(count, input)? {
                    input.take(before.into())?;
                    for _ in 0..numbers {
                        input.packed(0)?;
                    }
                    input.take(after.into())?;
                }
            }
            PlanStep::Align => input.align(),
            PlanStep::Clear { register } => *self.register(register) = 0,
            PlanStep::Word { word, register, target } => {
                let number = input.word(word)?;
                *self.register(register) = number as u32;
                self.report(target, Value::Number(number), start..start + usize::from(word.width));
            }
            PlanStep::Packed { register, overlong_wanted, base, target } => {
                let number = input.packed(base)?;
                *self.register(register) = number as u32;
                self.report(target, Value::Number(number), start..input.at);
                if overlong_wanted && input.at - start == 4 && (number as u32).wrapping_sub(base) < 0x8000 {
                    self.report(Target { field: target.field.next(), wanted: true }, Value::Number(1), start..input.at);
                }
            }
            PlanStep::Vector(target) => self.report(target, Value::Vector(input.floats(0)?), start..input.at),
            PlanStep::Rotation { absent, target } => {
                let absent = absent.map_or(0, |flags| *self.register(flags) >> ROTATION_FLAG_SHIFT);
                self.report(target, Value::Rotation(input.floats(absent)?), start..input.at);
            }
            PlanStep::Text { wide, target } => self.report(target, Value::Text(input.text(wide)?), start..input.at),
            PlanStep::Bytes { count, target } => {
                let size = self.count(count, input)?;
                self.report(target, Value::Bytes(input.take(size)?), start..input.at);
            }
            PlanStep::Enter(field) => self.sink.enter(&self.fields[field.index()], start),
            PlanStep::Leave(field) => self.sink.leave(&self.fields[field.index()], start),
            PlanStep::List { count, body, target } => {
                self.list(count, &following[..body as usize], target, input)?;
                return Some(body);
            }
            PlanStep::If { register, set, mask, over } => {
                return Some(if (*self.register(register) & mask != 0) == set { 0 } else { over });
            }
            PlanStep::JumpIfEqual { register, value, over } => {
                return Some(if *self.register(register) == value { over } else { 0 });
            }
            PlanStep::Jump { over } => return Some(over),
            PlanStep::Optional { over } => return Some(if start < input.bytes.len() { 0 } else { over }),
            PlanStep::Within { register, body, .. } => {
                input.take(*self.register(register) as usize)?;
                let part = Input { bytes: &input.bytes[..input.at], at: start };
                let end = self.run(&following[..body as usize], part, 1)?;
                self.passed_over += input.at - end;
                return Some(body);
            }
        }
        Some(0)
    }

    /// A false count needs no check: each item takes at least one byte, so the bytes soon run out.
    #[inline(always)]
    fn list(&mut self, count: Count<u8>, item: &[PlanStep], target: Target, input: &mut Input<'a>) -> Option<()> {
        let start = input.at;
        let count = self.count(count, input)?;
        if target.wanted {
            self.sink.enter(&self.fields[target.field.index()], start);
        }
        if count > 0 {
            input.at = self.run(item, *input, count)?;
        }
        if target.wanted {
            self.sink.leave(&self.fields[target.field.index()], input.at);
        }
        Some(())
    }

    #[inline(always)]
    fn count(&mut self, count: Count<u8>, input: &mut Input<'a>) -> Option<usize> {
        Some(match count {
            Count::Prefixed { bits } => input.word(Word { bits, ..Word::whole(4) })? as usize,
            Count::Fixed(count) => count as usize,
            Count::Field { of, less } => self.register(of).saturating_sub(less) as usize,
            Count::Runs(total) => input.runs(*self.register(total)),
            Count::Rest => input.bytes.len() - input.at,
        })
    }

    #[inline(always)]
    fn register(&mut self, register: u8) -> &mut u32 {
        &mut self.registers[usize::from(register) % REGISTERS]
    }

    #[inline(always)]
    fn report(&mut self, target: Target, value: Value<'a>, range: Range<usize>) {
        if let (true, Some(field)) = (target.wanted, self.fields.get(target.field.index())) {
            self.sink.value(field, value, range);
        }
    }

    /// Keeps the innermost failure.
    #[cold]
    fn fail(&mut self, step: &PlanStep, offset: usize, end: usize) {
        let field = match *step {
            PlanStep::Within { size, .. } => Some(size),
            _ => step.target().map(|target| target.field),
        };
        self.stop.get_or_insert(Stop { field, offset, end });
    }
}
