//! Findings in groups of like ones. A group counts all of its findings, and keeps the first so many.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::kinds::Reason;
use crate::analysis::{Filter, code_text};
use crate::protocol::Code;
use crate::types::{Finding, FindingKind, Guid, MessageHeader, Severity};
use crate::world::Replay;

/// Noise taken for messages would otherwise make a group of each code.
const MOST_GROUPS: usize = 500;

/// Like findings.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Group {
    pub(crate) kind: FindingKind,
    pub(crate) severity: Severity,
    /// With the kind and severity, it identifies the group, also across captures.
    pub(crate) title: String,
    pub(crate) count: u64,
    /// The first so many, in time order.
    pub(crate) findings: Vec<Arc<Finding>>,
}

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
pub(in crate::analysis) struct Site<'a> {
    pub(in crate::analysis) replay: &'a Replay,
    pub(in crate::analysis) header: &'a MessageHeader,
    pub(in crate::analysis) entity: Option<Guid>,
}

type Key = (FindingKind, Severity, &'static str, Option<Code>);

pub(in crate::analysis) struct Log {
    selection: Selection,
    groups: FxHashMap<Key, Group>,
    /// All that are kept, in time order; `None` after another was kept.
    sorted: Option<Arc<[Arc<Finding>]>>,
}

impl Log {
    pub(in crate::analysis) fn new(selection: Selection) -> Self {
        Self { selection, groups: FxHashMap::default(), sorted: None }
    }

    /// `text` is called only if the finding is kept or filtered.
    pub(in crate::analysis) fn raise(&mut self, reason: &Reason, site: Site<'_>, text: impl FnOnce() -> String) {
        let (Reason { kind, severity, title }, Site { replay, header, entity }) = (reason, site);
        let Some((_, bytes)) = replay.raw_message(header.id) else { return };
        let message = replay.schema().identify(header.direction, bytes);
        let mut key = (*kind, *severity, *title, Some(message.code));
        if self.groups.len() >= MOST_GROUPS && !self.groups.contains_key(&key) {
            key.3 = None;
        }
        let title = || match (key.3, message.kind) {
            (None, _) => format!("Another message {title}"),
            (Some(_), Some(kind)) => format!("{} {title}", kind.name),
            (Some(code), None) => format!("{} message {} {title}", header.direction, code_text(code)),
        };
        self.add(replay, key, title, || Finding { entity, ..Finding::at_message(*kind, *severity, header, text()) });
    }

    /// Takes one of the transport's.
    pub(in crate::analysis) fn adopt(&mut self, replay: &Replay, finding: &Finding) {
        let words = finding.kind.as_str();
        let title = || words[..1].to_uppercase() + &words[1..].replace('-', " ");
        self.add(replay, (finding.kind, finding.severity, "", None), title, || finding.clone());
    }

    fn add(&mut self, replay: &Replay, key: Key, title: impl FnOnce() -> String, make: impl FnOnce() -> Finding) {
        let (Selection { least, filter, most_kept }, (kind, severity, ..)) = (&self.selection, key);
        let finding = std::cell::LazyCell::new(|| Arc::new(make()));
        if severity < *least || filter.as_ref().is_some_and(|filter| !filter.on(replay).finding(&finding)) {
            return;
        }
        let new = || Group { kind, severity, title: title(), count: 0, findings: Vec::new() };
        let group = self.groups.entry(key).or_insert_with(new);
        group.count += 1;
        if group.findings.len() < *most_kept {
            group.findings.push(Arc::clone(&finding));
            self.sorted = None;
        }
    }

    /// The groups, worst first, and all that they keep in time order.
    pub(in crate::analysis) fn sorted(&mut self) -> (Vec<Group>, Arc<[Arc<Finding>]>) {
        let order = |it: &Arc<Finding>| (it.time, it.frame, it.message, Reverse(it.severity), it.kind, it.entity);
        let findings = self.sorted.get_or_insert_with(|| {
            self.groups.values_mut().for_each(|group| group.findings.sort_by_key(order));
            let mut all: Vec<_> = self.groups.values().flat_map(|group| &group.findings).cloned().collect();
            all.sort_by_key(order);
            all.into()
        });
        let mut groups: Vec<_> = self.groups.values().cloned().collect();
        groups.sort_by_key(|group| (Reverse(group.severity), group.findings.first().map(order)));
        (groups, Arc::clone(findings))
    }
}
