//! The warnings and errors about reading one capture, which every subcommand tells whatever else it does.

use super::decoding::DecodingProblem;
use super::groups::{FindingGroup, FindingGroups};
use crate::protocol::{Decoded, MessageView};
use crate::types::{Finding, FindingKind, MessageHeader, Severity};

/// How many frames of a group are named.
const FRAMES_NAMED: usize = 6;
/// More than are named, as one frame can have several.
const MOST_KEPT: usize = 32;

pub(crate) struct Warnings(FindingGroups<Finding>);

/// A group of like warnings. The field names are keys of `info --json`.
#[derive(serde::Serialize)]
pub(crate) struct WarningGroup<'a> {
    pub(crate) kind: FindingKind,
    pub(crate) count: u64,
    /// The first few.
    pub(crate) frames: Vec<u32>,
    /// Whether other frames may have some too.
    #[serde(skip)]
    pub(crate) has_more_frames: bool,
    /// About the first frame.
    pub(crate) text: &'a str,
}

impl Default for Warnings {
    fn default() -> Self {
        Self(FindingGroups::keeping(MOST_KEPT))
    }
}

impl Warnings {
    /// Leaves out the notes, which only `findings` lists.
    pub(crate) fn of<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Self {
        let mut warnings = Self::default();
        for finding in findings.into_iter().filter(|finding| finding.severity > Severity::Note) {
            warnings.0.add(finding.reason, None, || finding.clone());
        }
        warnings
    }

    /// Adds a warning if the message could not be read to its end.
    #[inline]
    pub(crate) fn check_decoding(&mut self, header: &MessageHeader, message: &MessageView<'_>, decoded: &Decoded) {
        if let Some(problem) = DecodingProblem::of(message, decoded) {
            self.add_problem(header, message, &problem);
        }
    }

    #[cold]
    fn add_problem(&mut self, header: &MessageHeader, message: &MessageView<'_>, problem: &DecodingProblem<'_>) {
        self.0.add(problem.reason(), Some(message), || problem.reason().at_message(header, problem.text(message)));
    }

    pub(crate) fn merge(&mut self, later: Self) {
        later.0.into_iter().for_each(|group| self.0.merge(group, |finding| finding));
    }

    /// In order of their first frames.
    pub(crate) fn groups(&self) -> Vec<WarningGroup<'_>> {
        let mut groups = Vec::from_iter(self.0.iter().filter_map(summarize));
        groups.sort_by_key(|group| (group.frames[0], group.kind));
        groups
    }
}

fn summarize(group: &FindingGroup<Finding>) -> Option<WarningGroup<'_>> {
    let first = group.kept.iter().min_by_key(|finding| finding.frame)?;
    let mut frames = Vec::from_iter(group.kept.iter().map(|finding| finding.frame));
    frames.sort_unstable();
    frames.dedup();
    let has_more_frames = frames.len() > FRAMES_NAMED || group.count > group.kept.len() as u64;
    frames.truncate(FRAMES_NAMED);
    Some(WarningGroup { kind: first.kind, count: group.count, frames, has_more_frames, text: &first.text })
}
