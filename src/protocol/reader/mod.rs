//! Messages → typed events, through a sink bound to field paths. The main type is [`EventReader`].

mod bindings;
mod build;
mod object_names;

use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;

use self::bindings::{BINDINGS, Binding, Shape, Slot};
pub(crate) use self::object_names::ObjectNameReader;
use super::event::Event;
use super::message::DecodeFault;
use super::{DecodeError, Field, FieldKind, Meaning, Plan, Schema, Sink, Value};
use crate::types::{Action, Appearance, DatId, Direction, Guid, MotionCommand, PaletteSwap, PartSwap, TextureSwap};

/// Reads the messages that a replay acts on. It allocates only for a CreateObject.
pub(crate) struct EventReader {
    schema: Arc<Schema>,
    plan: Plan,
    /// Also wants the looks of an object, which are long and which its event leaves out.
    plan_with_looks: Plan,
    /// By type id.
    bindings: Vec<Option<&'static Binding>>,
    values: Values,
}

/// What came of reading one message. One that means nothing to the world has no event.
pub(crate) type ReadEvent = Result<Option<Event>, Box<DecodeError>>;

impl EventReader {
    pub(crate) fn new(schema: &Arc<Schema>) -> Self {
        let mut bindings = vec![None; schema.types().len()];
        let mut slots = vec![None; schema.fields().len()];
        let mut on_demand = vec![false; schema.fields().len()];
        for binding in BINDINGS {
            let Some(kind) = schema.type_named(binding.direction, binding.name) else { continue };
            bindings[kind.id.index()] = Some(binding);
            for field in schema.fields_of(kind) {
                let is_item = field.is_item && matches!(field.kind, FieldKind::Struct);
                let is_value = !matches!(field.kind, FieldKind::Struct | FieldKind::List);
                let fits = |slot: &Slot| if slot.is_item() { is_item } else { is_value };
                slots[field.id.index()] = binding.slot(&field.path).filter(fits);
                on_demand[field.id.index()] = field.path.starts_with("appearance.");
            }
        }
        Self {
            schema: Arc::clone(schema),
            plan: Plan::new(schema, |field| slots[field.id.index()].is_some() && !on_demand[field.id.index()]),
            plan_with_looks: Plan::new(schema, |field| slots[field.id.index()].is_some()),
            bindings,
            values: Values::new(slots),
        }
    }

    /// What the message means to the world. `None` if it means nothing, or cannot be read.
    #[inline]
    pub(crate) fn read(&mut self, direction: Direction, bytes: &[u8]) -> Option<Event> {
        self.try_read(direction, bytes).ok()?
    }

    /// As [`Self::read`], with the reason why a message that should give an event gives none.
    #[inline]
    pub(crate) fn try_read(&mut self, direction: Direction, bytes: &[u8]) -> ReadEvent {
        let Some(binding) = self.fill(direction, bytes, false)? else { return Ok(None) };
        build::event(binding.shape, &self.values).map_err(|slot| {
            let path = binding.path(slot).unwrap_or_default();
            Box::new(DecodeError { offset: 0, path, cause: DecodeFault::Missing })
        })
    }

    /// Whether a replay uses this field.
    pub(crate) fn reads(&self, field: &Field) -> bool {
        self.values.slots[field.id.index()].is_some()
    }

    /// The looks that a CreateObject, UpdateObject or ObjDescEvent gives.
    pub(crate) fn appearance(&mut self, bytes: &[u8]) -> Option<Appearance> {
        let shape = self.fill(Direction::ToClient, bytes, true).ok()??.shape;
        matches!(shape, Shape::Create | Shape::Rebuild | Shape::Appearance).then(|| self.values.appearance.clone())
    }

    #[inline]
    fn fill(
        &mut self,
        direction: Direction,
        bytes: &[u8],
        with_looks: bool,
    ) -> Result<Option<&'static Binding>, Box<DecodeError>> {
        let message = self.schema.identify(direction, bytes);
        let Some(binding) = message.kind.and_then(|kind| self.bindings[kind.id.index()]) else { return Ok(None) };
        self.values.clear();
        let plan = if with_looks { &self.plan_with_looks } else { &self.plan };
        message.walk(plan, &mut self.values).error.map_or(Ok(Some(binding)), Err)
    }
}

/// The bound fields of one message.
struct Values {
    /// By field id.
    slots: Vec<Option<Slot>>,
    /// A number's bits, or a vector's or rotation's.
    words: [[u32; 4]; Slot::VALUES],
    /// A bit for each slot that this message filled.
    filled: u128,
    name: String,
    actions: SmallVec<[Action; 1]>,
    children: Vec<(Guid, u32)>,
    appearance: Appearance,
}

impl Values {
    fn new(slots: Vec<Option<Slot>>) -> Self {
        Self {
            slots,
            words: [[0; 4]; _],
            filled: 0,
            name: String::new(),
            actions: SmallVec::new(),
            children: Vec::new(),
            appearance: Appearance::default(),
        }
    }

    #[inline]
    fn clear(&mut self) {
        self.filled = 0;
        self.name.clear();
        self.actions.clear();
        self.children.clear();
        self.appearance.base_palette = None;
        self.appearance.palettes.clear();
        self.appearance.textures.clear();
        self.appearance.parts.clear();
    }

    #[inline]
    fn get(&self, slot: Slot) -> Option<[u32; 4]> {
        (self.filled >> slot as u32 & 1 == 1).then(|| self.words[slot as usize])
    }

    #[inline]
    fn word(&self, slot: Slot) -> Option<u32> {
        self.get(slot).map(|words| words[0])
    }
}

impl Sink<'_> for Values {
    #[inline(always)]
    fn value(&mut self, field: &Field, value: Value<'_>, _: Range<usize>) {
        let Some(slot) = self.slots[field.id.index()] else { return };
        self.filled |= 1 << slot as u32;
        let words = &mut self.words[slot as usize];
        match value {
            Value::Number(raw) => {
                words[0] = match field.kind {
                    FieldKind::Number(Meaning::ShortCommand) => MotionCommand::widen(raw as u16).0,
                    FieldKind::Number(Meaning::F64) => (f64::from_bits(raw) as f32).to_bits(),
                    _ => raw as u32,
                };
                if slot == Slot::BasePalette {
                    self.appearance.base_palette = Some(DatId(raw as u32));
                }
            }
            Value::Vector([x, y, z]) => *words = [x, y, z, 0.0].map(f32::to_bits),
            Value::Rotation(rotation) => *words = rotation.map(f32::to_bits),
            Value::Text(text) if slot == Slot::Name => self.name.push_str(&text.decode()),
            Value::Text(_) | Value::Bytes(_) => *words = [0; 4],
        }
    }

    #[inline]
    fn leave(&mut self, field: &Field, _: usize) {
        let [first, second, third] =
            [Slot::ItemFirst, Slot::ItemSecond, Slot::ItemThird].map(|slot| self.word(slot).unwrap_or(0));
        let speed = self.word(Slot::ItemFourth).map_or(1.0, f32::from_bits);
        self.filled &= (1 << Slot::ItemFirst as u32) - 1;
        let Appearance { palettes, textures, parts, .. } = &mut self.appearance;
        match self.slots[field.id.index()] {
            Some(Slot::Action) => {
                let command = MotionCommand(first);
                self.actions.push(Action { command, speed, stamp: second as u16, autonomous: third != 0 });
            }
            Some(Slot::Child) => self.children.push((Guid(first), second)),
            Some(Slot::PaletteSwap) => {
                palettes.push(PaletteSwap { palette: DatId(first), offset: second as u8, length: third as u8 });
            }
            Some(Slot::TextureSwap) => {
                textures.push(TextureSwap { part: first as u8, old: DatId(second), new: DatId(third) });
            }
            Some(Slot::PartSwap) => parts.push(PartSwap { part: first as u8, model: DatId(second) }),
            _ => {}
        }
    }
}
