//! Questions about a replay: which messages match a [`Filter`], and what each says in a line.

mod filter;
mod summary;

pub(crate) use filter::{Candidate, Completion, Filter, FilterError, Matcher, StreamMatcher, complete, filter_by};
pub(crate) use summary::{Summarizer, Summary};
