//! Questions about a replay: which messages match a [`Filter`], what each says in a line, and what an [`Analysis`]
//! makes of them all: interactions and findings.

mod chunks;
mod filter;
mod findings;
mod interactions;
mod pass;
mod seen;
mod summary;

pub(crate) use chunks::Chunks;
pub(crate) use filter::{Candidate, Completion, Filter, FilterError, Matcher, StreamMatcher, complete, filter_by};
pub(crate) use findings::{Group, Selection};
pub(crate) use interactions::{Interaction, InteractionKind, Outcome, Step, Tone};
pub(crate) use pass::{Analysis, Report};
pub(crate) use summary::{Summarizer, Summary, code_text};
