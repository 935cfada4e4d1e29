//! The filter language. Start from [`Filter`].
//!
//! Text becomes tokens, and tokens an expression with every name resolved against the schema. What a message's type
//! alone decides is kept in a table, so most messages are never walked.

mod check;
mod complete;
mod error;
mod expression;
mod fields;
mod keys;
mod matcher;
mod names;
mod packets;
mod parser;
#[cfg(test)]
mod tests;
mod tokens;

use std::sync::Arc;

pub(crate) use complete::{Completion, complete, filter_by};
pub use error::FilterError;
pub(crate) use fields::TableKey;
pub use matcher::Matcher;
pub(crate) use matcher::{Follow, StreamMatcher};

use self::expression::Expression;
use self::fields::{NamedFields, PathMatching};
use self::keys::Reach;
use crate::protocol::{Schema, Secrets};
use crate::types::TimeSpec;

/// A compiled filter, in the language of `--filter` and of the window. A clone is cheap.
#[derive(Clone)]
pub struct Filter {
    program: Arc<Program>,
    secrets: Secrets,
}

struct Program {
    text: String,
    schema: Arc<Schema>,
    root: Expression,
    path_matching: PathMatching,
    reach: Reach,
    /// The answer for each type, where the type alone gives one. The last is for unknown types.
    by_type: Vec<Option<bool>>,
    /// The wall-clock times that it names, which each capture places anew.
    clocks: Vec<TimeSpec>,
    needs_entities: bool,
    needs_packets: bool,
}

impl Filter {
    /// Compiles a filter, with the names of a schema such as [`Replay::schema`](crate::Replay::schema) gives.
    ///
    /// Blank text matches everything.
    pub fn parse(text: &str, schema: &Arc<Schema>) -> Result<Self, FilterError> {
        Self::parse_reaching(text, schema, Reach::Messages)
    }

    /// As [`Self::parse`], with the keys of packets too. It is for where the packets are kept.
    pub(crate) fn parse_with_packets(text: &str, schema: &Arc<Schema>) -> Result<Self, FilterError> {
        Self::parse_reaching(text, schema, Reach::Packets)
    }

    /// The same filter, for only what lies between two times as a person wrote them. Both ends are included.
    pub(crate) fn between(&self, from: Option<&str>, to: Option<&str>) -> Result<Self, FilterError> {
        let ends = [(">=", from), ("<=", to)].map(|(sign, time)| Some(format!("time {sign} \"{}\"", time?)));
        let own = (!self.is_blank()).then(|| format!("({})", self.text()));
        let text = Vec::from_iter(ends.into_iter().chain([own]).flatten()).join(" && ");
        Ok(Self::parse_reaching(&text, &self.program.schema, self.program.reach)?.with_secrets(self.secrets))
    }

    fn parse_reaching(text: &str, schema: &Arc<Schema>, reach: Reach) -> Result<Self, FilterError> {
        let strict = Self::compile(text, schema, PathMatching::WholeFirst, reach)?;
        // In `type == CreateObject && fields.name == Door`, the path cannot mean another type's `name`.
        let matches_nothing = strict.program.by_type.iter().all(|answer| *answer == Some(false));
        Ok(matches_nothing
            .then(|| Self::compile(text, schema, PathMatching::WholeOrEnd, reach).ok())
            .flatten()
            .unwrap_or(strict))
    }

    fn compile(
        text: &str,
        schema: &Arc<Schema>,
        path_matching: PathMatching,
        reach: Reach,
    ) -> Result<Self, FilterError> {
        let (root, keys::Needs { clocks, entities, packets }) = parser::parse(text, schema, path_matching, reach)?;
        let by_type = (0..=schema.types().len()).map(|type_index| root.for_type(type_index)).collect();
        let program = Program {
            text: text.to_owned(),
            schema: Arc::clone(schema),
            root,
            path_matching,
            reach,
            by_type,
            clocks,
            needs_entities: entities,
            needs_packets: packets,
        };
        Ok(Self { program: Arc::new(program), secrets: Secrets::Masked })
    }

    /// The fields that `fields.PATH` would name if it were joined to this filter by `&&`. An error is a sentence.
    pub(crate) fn fields(&self, path: &str) -> Result<NamedFields<'_>, String> {
        let Program { schema, path_matching, by_type, .. } = &*self.program;
        let named = fields::find(schema, path, *path_matching)?;
        let selectable = schema.types().iter().filter(|kind| by_type[kind.id.index()] != Some(false));
        let mut present = selectable.flat_map(|kind| schema.fields_of(kind));
        if present.any(|field| named.iter().any(|wanted| wanted.field.id == field.id)) {
            return Ok(named);
        }
        fields::find(schema, path, PathMatching::WholeOrEnd)
    }

    /// A filter sees secrets masked unless this says otherwise, or searching would reveal them.
    pub(crate) fn with_secrets(self, secrets: Secrets) -> Self {
        Self { secrets, ..self }
    }

    /// The text that it was compiled from.
    pub fn text(&self) -> &str {
        &self.program.text
    }

    pub(super) fn schema(&self) -> &Arc<Schema> {
        &self.program.schema
    }

    /// Whether it has a key of packets.
    pub(crate) fn needs_packets(&self) -> bool {
        self.program.needs_packets
    }

    pub(crate) fn is_blank(&self) -> bool {
        self.text().trim().is_empty()
    }
}

impl std::fmt::Debug for Filter {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Filter").field(&self.text()).finish()
    }
}
