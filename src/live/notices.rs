//! What a service has to tell its user.

use std::collections::VecDeque;
use std::fmt::Display;

use rustc_hash::FxHashMap;

use crate::types::Severity;

const MOST_WAITING: usize = 1000;
/// A flood of one kind of warning must not hide the others.
const MOST_OF_A_KIND: u64 = 10;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Notice {
    pub(crate) severity: Severity,
    pub(crate) text: String,
}

/// The notices that have yet to be shown.
#[derive(Default)]
pub(crate) struct Notices {
    waiting: VecDeque<Notice>,
    warnings: FxHashMap<&'static str, u64>,
}

impl Notices {
    pub(super) fn note(&mut self, text: impl Display) {
        self.push(Severity::Note, text.to_string());
    }

    /// Of each kind, the first few are told, and then the 100th, the 1,000th and so on.
    pub(super) fn warn(&mut self, kind: &'static str, text: impl Display) {
        let count = self.warnings.entry(kind).or_default();
        *count += 1;
        let text = match *count {
            ..MOST_OF_A_KIND => text.to_string(),
            count if count == 10_u64.pow(count.ilog10()) => {
                format!("{text}\n  that makes {count} like it; the next to be shown is number {count}0")
            }
            _ => return,
        };
        self.push(Severity::Warning, text);
    }

    pub(super) fn error(&mut self, text: impl Display) {
        self.push(Severity::Error, text.to_string());
    }

    fn push(&mut self, severity: Severity, text: String) {
        if self.waiting.len() == MOST_WAITING {
            self.waiting.pop_front();
        }
        self.waiting.push_back(Notice { severity, text });
    }

    pub(crate) fn take(&mut self) -> Vec<Notice> {
        self.waiting.drain(..).collect()
    }
}
