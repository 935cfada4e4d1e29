//! Questions about a [`Replay`]: which messages match a [`Filter`], what came of each request
//! ([`Replay::interactions`]), and what is wrong ([`Replay::findings`]).
//!
//! ```
//! use acreplay::Replay;
//! use acreplay::analysis::{Filter, Outcome};
//!
//! let replay = Replay::open("captures/inn-door.pcap")?;
//! let filter = Filter::parse("type == Use && entity.flags has Door", replay.schema())?;
//! let matcher = filter.on(&replay);
//! assert_eq!(matcher.messages().count(), 1);
//!
//! let door_use = replay.interactions().into_iter().find(|interaction| matcher.interaction(interaction));
//! assert_eq!(door_use.map(|interaction| interaction.outcome), Some(Outcome::Opened));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod chunks;
mod compare;
mod field_series;
mod filter;
mod findings;
mod game_log;
mod interactions;
mod mentions;
mod observed;
mod pass;
mod scan;
mod summary;
mod type_counts;

pub(crate) use chunks::Chunks;
pub(crate) use compare::{Behaviour, BehaviourBuilder, Case, CaseStats, Comparison, Delays, Difference, Ladders, Rung};
pub(crate) use field_series::FieldSeries;
#[cfg(any(test, fuzzing))]
pub(crate) use filter::Follow;
pub(crate) use filter::{Completion, TableKey, complete, filter_by};
pub use filter::{Filter, FilterError, Matcher};
pub(crate) use findings::{Group, MergedFindings, Selection, WarningGroup, Warnings, dismissal_reason};
pub(crate) use game_log::{EntryKind, LogEntry, LogReader, LogTopic};
pub use interactions::{Interaction, InteractionStep, Outcome};
pub(crate) use interactions::{ItemPlace, Party, Tone};
pub(crate) use mentions::Mentions;
pub(crate) use pass::{Analysis, Report};
pub(crate) use scan::{Scan, ScanDetail, ScannedCapture};
pub(crate) use summary::{Summarizer, Summary, code_text};
pub(crate) use type_counts::{TypeCount, TypeCounts, TypeRow};

use crate::types::Finding;
use crate::world::Replay;

impl Replay {
    /// What is damaged, lost or surprising in any session, in time order. Of like findings it gives the first 1,000.
    pub fn findings(&self) -> Vec<Finding> {
        Report::of(self).findings.iter().map(|finding| Finding::clone(finding)).collect()
    }

    /// Each request of any session with all that came of it, in order of their starts.
    pub fn interactions(&self) -> Vec<Interaction> {
        Report::of(self).interactions_in_order().into_iter().cloned().collect()
    }
}
