//! The findings of many captures, with like ones in one group.

use std::cmp::Reverse;
use std::sync::Arc;

use super::Group;
use super::groups::{FindingGroup, FindingGroups};
use crate::capture::Source;
use crate::types::{Finding, Severity};

type Listed = (Source, Arc<Finding>);

pub(crate) struct MergedFindings(FindingGroups<Listed>);

impl MergedFindings {
    pub(crate) fn keeping(most_kept: usize) -> Self {
        Self(FindingGroups::keeping(most_kept))
    }

    pub(crate) fn add(&mut self, source: &Source, groups: Vec<Group>) {
        for group in groups {
            self.0.merge(group, |finding| (source.clone(), finding));
        }
    }

    /// The worst first, and then in order of their first findings. A group's `merged` counts its captures.
    pub(crate) fn groups(&self) -> Vec<&FindingGroup<Listed>> {
        let mut groups = Vec::from_iter(self.0.iter());
        groups.sort_by_key(|group| Reverse(group.reason.severity));
        groups
    }

    pub(crate) fn count(&self, severity: Severity) -> u64 {
        self.0.iter().filter(|group| group.reason.severity == severity).map(|group| group.count).sum()
    }
}
