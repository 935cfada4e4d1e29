//! Only the name from a CreateObject or UpdateObject, which is several times quicker to read than its event.

use std::borrow::Cow;
use std::ops::Range;

use super::bindings::{BINDINGS, Shape, Slot};
use crate::protocol::{Field, MessageView, Plan, Schema, Value};
use crate::types::Guid;

pub(crate) struct ObjectNameReader {
    plan: Plan,
    /// By type id.
    gives_a_name: Vec<bool>,
}

impl ObjectNameReader {
    pub(crate) fn new(schema: &Schema) -> Self {
        let mut gives_a_name = vec![false; schema.types().len()];
        let mut wanted = vec![false; schema.fields().len()];
        for binding in BINDINGS.iter().filter(|binding| matches!(binding.shape, Shape::Create | Shape::Rebuild)) {
            let Some(kind) = schema.type_named(binding.direction, binding.name) else { continue };
            gives_a_name[kind.id.index()] = true;
            for field in schema.fields_of(kind) {
                wanted[field.id.index()] = matches!(binding.slot(&field.path), Some(Slot::Guid | Slot::Name));
            }
        }
        Self { plan: Plan::new(schema, |field| wanted[field.id.index()]).ending_early(), gives_a_name }
    }

    /// By type id.
    pub(crate) fn types_read(&self) -> &[bool] {
        &self.gives_a_name
    }

    /// `None` for a message of another type, and for one that cannot be decoded as far as its name.
    #[inline]
    pub(crate) fn read<'a>(&self, message: &MessageView<'a>) -> Option<(Guid, Cow<'a, str>)> {
        message.kind.filter(|kind| self.gives_a_name[kind.id.index()])?;
        let mut guid = None;
        let mut name = Cow::Borrowed("");
        let decoded = message.walk(&self.plan, &mut |_: &Field, value: Value<'a>, _: Range<usize>| match value {
            Value::Number(number) => guid = Some(Guid(number as u32)),
            Value::Text(text) => name = text.decode(),
            _ => {}
        });
        decoded.error.is_none().then_some((guid?, name))
    }
}
