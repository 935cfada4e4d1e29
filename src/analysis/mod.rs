//! Questions about a replay: which messages match a [`Filter`], what each says in a line, and what an [`Analysis`]
//! makes of them all: interactions and findings.

mod chunks;
mod filter;
mod findings;
mod interactions;
mod observed;
mod pass;
mod scan;
mod summary;
mod type_counts;

pub(crate) use chunks::Chunks;
pub(crate) use filter::{Completion, Filter, FilterError, complete, filter_by};
pub(crate) use findings::{Group, MergedFindings, Selection, WarningGroup, Warnings};
pub(crate) use interactions::{Interaction, InteractionKind, InteractionStep, Tone};
pub(crate) use pass::{Analysis, Report};
pub(crate) use scan::{Scan, ScannedCapture};
pub(crate) use summary::{Summarizer, Summary, code_text};
pub(crate) use type_counts::{TypeCount, TypeCounts, TypeRow};

use crate::types::Finding;
use crate::world::Replay;

impl Replay {
    /// What is damaged, lost or surprising in any session, in time order. Of like findings it gives the first 1,000.
    pub fn findings(&self) -> Vec<Finding> {
        Report::of(self).findings.iter().map(|finding| Finding::clone(finding)).collect()
    }
}
