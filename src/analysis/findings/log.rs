//! The findings of one analysis, as far as they are asked for.

use std::cmp::Reverse;
use std::sync::Arc;

use super::groups::{FindingGroup, FindingGroups};
use super::losses::{LossIndex, with_events};
use crate::analysis::Filter;
use crate::protocol::MessageView;
use crate::types::reasons::Reason;
use crate::types::{Direction, Finding, Guid, MessageHeader, Severity, Time};
use crate::world::{Replay, Session};

/// Like findings of one capture. Those that it keeps are in time order.
pub(crate) type Group = FindingGroup<Arc<Finding>>;

/// Which findings to count, and how many of each group to keep.
#[derive(Clone, Debug)]
pub(crate) struct Selection {
    pub(crate) least: Severity,
    pub(crate) filter: Option<Filter>,
    pub(crate) most_kept: usize,
}

impl Default for Selection {
    fn default() -> Self {
        Self { least: Severity::Note, filter: None, most_kept: 1000 }
    }
}

/// The message that a finding is about.
#[derive(Clone, Copy)]
pub(in crate::analysis) struct FindingSite<'a> {
    pub(in crate::analysis) replay: &'a Replay,
    pub(in crate::analysis) header: &'a MessageHeader,
    pub(in crate::analysis) entity: Option<Guid>,
}

pub(in crate::analysis) struct FindingLog {
    selection: Selection,
    groups: FindingGroups<Arc<Finding>>,
    /// Whether another has been kept since the last sorting.
    is_unsorted: bool,
    losses: LossIndex,
}

impl FindingLog {
    pub(in crate::analysis) fn new(selection: Selection) -> Self {
        Self {
            groups: FindingGroups::keeping(selection.most_kept),
            selection,
            is_unsorted: false,
            losses: LossIndex::default(),
        }
    }

    /// `text` is called only if the finding is kept or filtered.
    pub(in crate::analysis) fn raise(
        &mut self,
        reason: &'static Reason,
        site: FindingSite<'_>,
        text: impl FnOnce() -> String,
    ) {
        self.raise_after_loss(reason, site, None, text);
    }

    /// Raises a finding that leads to a loss, if there is one.
    pub(in crate::analysis) fn raise_after_loss(
        &mut self,
        reason: &'static Reason,
        site: FindingSite<'_>,
        loss: Option<&Finding>,
        text: impl FnOnce() -> String,
    ) {
        let FindingSite { replay, header, entity } = site;
        let Some((_, bytes)) = replay.raw_message(header.id) else { return };
        let message = replay.schema().identify(header.direction, bytes);
        self.add(replay, reason, Some(&message), || {
            Finding { entity, ..reason.at_message(header, text()) }.leading_to("gap", loss.map(|loss| loss.frame))
        });
    }

    /// A loss of packets that could have held a message in a span of time.
    ///
    /// It is known only [`LATEST_VERDICT`](crate::transport::LATEST_VERDICT) later, or at the capture's end.
    pub(in crate::analysis) fn loss_between<'a>(
        &mut self,
        session: Session<'a>,
        direction: Direction,
        span: [Time; 2],
    ) -> Option<&'a Finding> {
        self.losses.between(session, direction, span)
    }

    /// Takes one of the transport's.
    pub(in crate::analysis) fn adopt(&mut self, replay: &Replay, finding: &Finding) {
        self.add(replay, finding.reason, None, || with_events(replay, finding));
    }

    fn add(
        &mut self,
        replay: &Replay,
        reason: &'static Reason,
        message: Option<&MessageView<'_>>,
        make: impl FnOnce() -> Finding,
    ) {
        let Selection { least, filter, .. } = &self.selection;
        let finding = std::cell::LazyCell::new(|| Arc::new(make()));
        if reason.severity < *least || filter.as_ref().is_some_and(|filter| !filter.on(replay).finding(&finding)) {
            return;
        }
        self.is_unsorted |= self.groups.add(reason, message, || Arc::clone(&finding));
    }
}

/// All that some logs keep, in time order. No two of the logs may have findings of the same reason.
#[derive(Default)]
pub(in crate::analysis) struct SortedFindings(Arc<[Arc<Finding>]>);

impl SortedFindings {
    /// The logs' groups, worst first, and all that they keep.
    pub(in crate::analysis) fn update(&mut self, mut logs: Vec<&mut FindingLog>) -> (Vec<Group>, Arc<[Arc<Finding>]>) {
        let order = |it: &Arc<Finding>| (it.time, it.frame, it.message, Reverse(it.severity), it.kind, it.entity);
        let mut has_changed = false;
        for log in logs.iter_mut().filter(|log| log.is_unsorted) {
            log.groups.sort_kept_by_key(order);
            log.is_unsorted = false;
            has_changed = true;
        }
        let mut groups = Vec::from_iter(logs.iter().flat_map(|log| log.groups.iter()).cloned());
        if has_changed {
            let mut all = Vec::from_iter(groups.iter().flat_map(|group| &group.kept).cloned());
            all.sort_by_key(order);
            self.0 = all.into();
        }
        groups.sort_by_key(|group| (Reverse(group.reason.severity), group.kept.first().map(order)));
        (groups, Arc::clone(&self.0))
    }
}
