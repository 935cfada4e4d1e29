//! Where an analysis puts its interactions.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::open::OpenInteraction;
use super::{Interaction, Outcome, wording};
use crate::analysis::{Chunks, Summarizer};
use crate::protocol::InteractionKind;
use crate::types::Cursor;
use crate::world::Session;

/// The interactions of an analysis, in as much detail as it wants.
pub(in crate::analysis) struct Listing {
    pub(in crate::analysis) store: InteractionStore,
    /// Words the steps. Without one they have no texts, and no hooks.
    pub(in crate::analysis) summarizer: Option<Summarizer>,
}

pub(in crate::analysis) enum InteractionStore {
    /// Only findings are wanted.
    Nothing,
    /// All are kept for the report, the open ones too.
    Kept(Chunks<Interaction>),
    /// Each is handed on once it is closed, so that a long capture takes no more memory than a short one.
    HandedOn(InteractionQueue),
}

#[derive(Default)]
pub(in crate::analysis) struct InteractionQueue {
    started: usize,
    open: FxHashMap<usize, Interaction>,
    pub(in crate::analysis) closed: Vec<Interaction>,
}

impl InteractionStore {
    pub(super) fn edit(&mut self, open: &OpenInteraction) -> Option<&mut Interaction> {
        match self {
            Self::Nothing => None,
            Self::Kept(all) => Some(all.edit(open.index?)),
            Self::HandedOn(queue) => queue.open.get_mut(&open.index?),
        }
    }

    /// `frame` is that of the request.
    pub(super) fn add(
        &mut self,
        open: &mut OpenInteraction,
        kind: &InteractionKind,
        session: Session<'_>,
        start: Cursor,
        frame: u32,
    ) {
        let template = open.request.map_or("Log in", |(_, rule)| &kind.rules[rule].title);
        let new = || Interaction {
            kind: Arc::clone(&kind.name),
            kind_place: open.kind,
            session: session.id(),
            title: wording::title(template, open.parties, session, start),
            entity: open.parties.target,
            frame,
            start,
            end: start,
            outcome: Outcome::Waiting,
            answer: None,
            target_place: None,
            is_from_pick: false,
            steps: Vec::with_capacity(2),
        };
        open.index = match self {
            Self::Kept(all) if kind.is_listed => Some(all.push(new())),
            Self::HandedOn(queue) if kind.is_listed => {
                queue.started += 1;
                queue.open.insert(queue.started, new());
                Some(queue.started)
            }
            _ => None,
        };
    }

    pub(super) fn close(&mut self, open: &OpenInteraction) {
        if let Self::HandedOn(queue) = self {
            queue.closed.extend(open.index.and_then(|index| queue.open.remove(&index)));
        } else if let Some(interaction) = self.edit(open) {
            interaction.steps.shrink_to_fit();
        }
    }
}
