//! The one grouping of like findings: within a capture, across captures, and for warnings on standard error.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use crate::analysis::code_text;
use crate::protocol::{Code, MessageView};
use crate::types::reasons::Reason;

/// Noise taken for messages would otherwise make a group of each code. Past this many, types share a group.
const MOST_GROUPS: usize = 500;

/// Like findings have one reason, and concern one type of message or none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Key {
    reason: &'static Reason,
    code: Option<Code>,
}

/// Like findings. `T` is what is kept of one.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct FindingGroup<T> {
    pub(crate) reason: &'static Reason,
    code: Option<Code>,
    pub(crate) title: String,
    /// Kept or not.
    pub(crate) count: u64,
    /// How many groups were merged into this one.
    pub(crate) merged: usize,
    /// The first so many.
    pub(crate) kept: Vec<T>,
}

/// Groups in the order of their first findings.
#[derive(Clone, Debug)]
pub(crate) struct FindingGroups<T> {
    groups: Vec<FindingGroup<T>>,
    places: FxHashMap<Key, usize>,
    most_kept: usize,
}

impl<T> FindingGroups<T> {
    pub(crate) fn keeping(most_kept: usize) -> Self {
        Self { groups: Vec::new(), places: FxHashMap::default(), most_kept }
    }

    /// Counts a finding about `message`, or about none. Calls `make` if it is kept, and returns whether it was.
    pub(crate) fn add(
        &mut self,
        reason: &'static Reason,
        message: Option<&MessageView<'_>>,
        make: impl FnOnce() -> T,
    ) -> bool {
        let title = || match message.map(|message| (message.kind, message.code)) {
            None => reason.title.to_owned(),
            Some((Some(kind), _)) => format!("{} {}", kind.name, reason.title),
            Some((None, code)) => format!("{} message {} {}", code.direction(), code_text(code), reason.title),
        };
        let most_kept = self.most_kept;
        let group = self.group(Key { reason, code: message.map(|message| message.code) }, title);
        group.count += 1;
        let is_kept = group.kept.len() < most_kept;
        if is_kept {
            group.kept.push(make());
        }
        is_kept
    }

    /// Adds a group of later findings.
    pub(crate) fn merge<U>(&mut self, later: FindingGroup<U>, convert: impl FnMut(U) -> T) {
        let most_kept = self.most_kept;
        let group = self.group(Key { reason: later.reason, code: later.code }, || later.title);
        group.count += later.count;
        group.merged += 1;
        let room = most_kept - group.kept.len();
        group.kept.extend(later.kept.into_iter().take(room).map(convert));
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &FindingGroup<T>> {
        self.groups.iter()
    }

    /// Puts what each group keeps in order.
    pub(crate) fn sort_kept_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.groups.iter_mut().for_each(|group| group.kept.sort_by_key(&key));
    }

    fn group(&mut self, key: Key, title: impl FnOnce() -> String) -> &mut FindingGroup<T> {
        let overflows = key.code.is_some() && self.groups.len() >= MOST_GROUPS && !self.places.contains_key(&key);
        let Key { reason, code } = if overflows { Key { code: None, ..key } } else { key };
        let place = match self.places.entry(Key { reason, code }) {
            Entry::Occupied(place) => *place.get(),
            Entry::Vacant(place) => {
                let title = if overflows { format!("Another message {}", reason.title) } else { title() };
                self.groups.push(FindingGroup { reason, code, title, count: 0, merged: 0, kept: Vec::new() });
                *place.insert(self.groups.len() - 1)
            }
        };
        &mut self.groups[place]
    }
}

impl<T> IntoIterator for FindingGroups<T> {
    type Item = FindingGroup<T>;
    type IntoIter = std::vec::IntoIter<Self::Item>;

    fn into_iter(self) -> Self::IntoIter {
        self.groups.into_iter()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::Schema;
    use crate::types::{Direction, reasons};

    fn noise(opcodes: std::ops::Range<u32>) -> FindingGroups<u32> {
        let schema = Schema::builtin();
        let mut groups = FindingGroups::keeping(2);
        for opcode in opcodes {
            let bytes = opcode.to_le_bytes();
            groups.add(reasons::UNKNOWN_MESSAGE, Some(&schema.identify(Direction::ToClient, &bytes)), || opcode);
        }
        groups
    }

    #[test]
    fn past_the_limit_types_share_a_group_and_every_finding_is_still_counted() {
        let mut groups = noise(0x10_0000..0x10_0000 + 600);

        noise(0x20_0000..0x20_0000 + 600).into_iter().for_each(|group| groups.merge(group, |opcode| opcode));

        let groups = Vec::from_iter(groups);
        assert_eq!(groups.len(), MOST_GROUPS + 1);
        let last = &groups[MOST_GROUPS];
        assert_eq!((&*last.title, last.count, last.kept.len()), ("Another message is not in the schema", 700, 2));
    }
}
