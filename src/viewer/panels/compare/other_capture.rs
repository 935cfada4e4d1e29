//! The capture that the open one is compared with.

use std::sync::Arc;

use crate::analysis::{Analysis, Case, Interaction};
use crate::assets::Assets;
use crate::capture::{Error, Source};
use crate::ingest::Reader;
use crate::protocol::Schema;
use crate::transport::Keep;
use crate::world::Replay;

pub(super) struct OtherCapture {
    pub(super) source: Source,
    pub(super) replay: Replay,
    /// Of all its sessions, in order of their starts.
    pub(super) interactions: Vec<(Case, Interaction)>,
}

impl OtherCapture {
    /// Stops early, with what it has read, once `is_cancelled` says so.
    pub(super) fn read(source: Source, schema: Arc<Schema>, is_cancelled: impl Fn() -> bool) -> Result<Self, Error> {
        let mut replay = Replay::empty(schema, Assets::stand_ins());
        let batches = Reader::open(&source, Keep::Messages)?.take_while(|_| !is_cancelled());
        let mut interactions = Vec::new();
        let keep = |replay: &Replay, it: Interaction| interactions.push((Case::of(&it, replay), it));
        Analysis::of_interactions(None).read(batches, &mut replay, keep)?;
        interactions.sort_by_key(|(_, interaction)| interaction.start);
        Ok(Self { source, replay, interactions })
    }

    /// The places of the interactions that are most like a case. They are at least of its kind.
    pub(super) fn matches(&self, case: &Case) -> Vec<usize> {
        let likenesses = || self.interactions.iter().map(|(other, _)| case.likeness(other));
        let best = likenesses().max().flatten();
        likenesses().enumerate().filter(|&(_, it)| it.is_some() && it == best).map(|(place, _)| place).collect()
    }
}
