//! How one capture came out, and the text that tells a person.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use serde_json::Value;

use super::comparison::{Comparison, DecoderCoverage, DifferenceExample, DifferenceGroup, DifferenceKind};
use super::expect::{ExpectationReport, ExpectationResult};
use super::results::{CaptureResult, TestCase, TestOutcome};
use crate::types::{counted, grouped, printable};

/// The text shows at most this many, and counts the rest. The JSON has them all.
const MOST_GROUPS: usize = 40;
const MOST_EFFECTS: usize = 20;
const MOST_NAMES: usize = 6;
const MOST_TOTALS: usize = 10;
/// In characters.
const LONGEST_VALUE: usize = 100;

#[derive(serde::Serialize)]
pub(crate) struct CheckReport {
    #[serde(skip)]
    pub(crate) file: String,
    #[serde(flatten)]
    pub(crate) comparison: Comparison,
    pub(crate) expectations: Vec<ExpectationResult>,
}

impl CheckReport {
    fn expectation_report(&self) -> ExpectationReport<'_> {
        ExpectationReport { results: &self.expectations, role: "decoder" }
    }
}

impl CaptureResult for CheckReport {
    fn file(&self) -> &str {
        &self.file
    }

    fn has_passed(&self) -> bool {
        self.comparison.is_same() && self.expectations.iter().all(|result| result.failure.is_none())
    }

    fn test_cases(&self) -> Vec<TestCase> {
        let comparison = &self.comparison;
        let outcome = if comparison.is_same() {
            TestOutcome::Passed
        } else {
            let message = comparison.mismatches.first().cloned().unwrap_or_else(|| comparison.summary());
            let lines: Vec<_> = comparison.details().iter().map(|line| printable(line).into_owned()).collect();
            TestOutcome::Failed { message, details: lines.join("\n") }
        };
        [TestCase::comparison(outcome)].into_iter().chain(self.expectation_report().test_cases()).collect()
    }
}

/// Lists the commonest differences of a run. It is empty unless several captures share one.
pub(crate) fn commonest_differences(reports: &[CheckReport]) -> String {
    #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
    struct Total {
        messages: u64,
        captures: u64,
    }
    let mut totals = BTreeMap::<String, Total>::new();
    for group in reports.iter().flat_map(|report| &report.comparison.groups) {
        let total = totals.entry(group.heading()).or_default();
        total.messages += group.count;
        total.captures += 1;
    }
    if totals.values().all(|total| total.captures == 1) {
        return String::new();
    }
    let mut totals = Vec::from_iter(totals);
    totals.sort_by_key(|&(_, total)| Reverse(total));
    let mut text = "most common:\n".to_owned();
    for (heading, total) in totals.into_iter().take(MOST_TOTALS) {
        let messages = counted(total.messages, "message");
        text += &format!("  {}, {messages} in {}\n", printable(&heading), counted(total.captures, "capture"));
    }
    text
}

impl fmt::Display for CheckReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mark = if self.has_passed() { "ok  " } else { "FAIL" };
        let expectations = self.expectation_report();
        writeln!(f, "{mark} {}: {}{}", printable(&self.file), self.comparison.summary(), expectations.summary())?;
        let lines = [self.comparison.details(), expectations.lines()].concat();
        lines.iter().try_for_each(|line| writeln!(f, "  {}", printable(line)))
    }
}

impl Comparison {
    pub(crate) fn summary(&self) -> String {
        let mut text = match self.compared == self.total {
            true => format!("{} compared", counted(self.total, "message")),
            false => format!("{} of {} compared", grouped(self.compared), counted(self.total, "message")),
        };
        if let Some(DecoderCoverage { values, types, types_left_out, .. }) = &self.partial {
            let all = counted(types.union(types_left_out).count(), "type");
            text += &format!(" ({} of {all}, {})", types.len(), counted(*values, "value"));
        }
        match self.differing {
            0 => text,
            1 => text + ", 1 differs",
            count => format!("{text}, {} differ", grouped(count)),
        }
    }

    /// The lines below the summary. They can hold a capture's text, unescaped.
    pub(crate) fn details(&self) -> Vec<String> {
        let mut lines = self.mismatches.clone();
        for group in self.groups.iter().take(MOST_GROUPS) {
            lines.extend([group.to_string(), format!("    {}", group.example())]);
        }
        lines.extend(more(self.groups.len(), MOST_GROUPS).map(|more| format!("{more} groups; --json has them all")));
        lines.extend((!self.effects.is_empty()).then(|| "in the replay:".to_owned()));
        for effect in self.effects.iter().take(MOST_EFFECTS) {
            let session = (effect.session.0 > 1).then(|| format!(" in session {}", effect.session));
            let like = (effect.count > 1).then(|| format!(" (and {} more like it)", effect.count - 1));
            lines.push(format!("    {}{}{}", effect.text, session.unwrap_or_default(), like.unwrap_or_default()));
        }
        lines.extend(more(self.effects.len(), MOST_EFFECTS).map(|more| format!("    {more}; --json has them all")));
        lines.extend(self.partial.iter().flat_map(DecoderCoverage::left_out));
        lines
    }
}

impl DecoderCoverage {
    /// A line for the types and one for the fields, each starting with those that the replay needs.
    fn left_out(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for (what, names) in [("types", &self.types_left_out), ("fields", &self.fields_left_out)] {
            let (needed, others): (Vec<_>, Vec<_>) =
                names.iter().partition(|name| self.needed_by_replay.contains(*name));
            let text = match (needed.is_empty(), others.is_empty()) {
                (true, true) => continue,
                (true, false) => listed(&others),
                (false, true) => format!("{}, which the replay needs", listed(&needed)),
                (false, false) => format!("{}, which the replay needs; also {}", listed(&needed), listed(&others)),
            };
            lines.push(format!("{what} not compared: {text}"));
        }
        lines
    }
}

/// The first few names, and a count of the rest.
pub(super) fn listed(names: &[impl ToString]) -> String {
    let first = names.iter().take(MOST_NAMES).map(|name| name.to_string());
    Vec::from_iter(first.chain(more(names.len(), MOST_NAMES))).join(", ")
}

fn more(count: usize, shown: usize) -> Option<String> {
    (count > shown).then(|| format!("and {} more", count - shown))
}

impl DifferenceGroup {
    /// `changed: SetState fields.state`.
    pub(crate) fn heading(&self) -> String {
        format!("{}: {} {}", self.kind, self.message_type, self.path).trim_end().to_owned()
    }

    /// The first example as a line.
    pub(crate) fn example(&self) -> String {
        let DifferenceExample { old, new, path, .. } = &self.first;
        let is_prose = !matches!(
            self.kind,
            DifferenceKind::Changed
                | DifferenceKind::Added
                | DifferenceKind::Removed
                | DifferenceKind::Missing
                | DifferenceKind::Extra
        );
        let [old, new] = [old, new].map(|value| shown(value, is_prose));
        let change = match self.kind {
            DifferenceKind::Moved => format!("{new} now stands in the place of {old}"),
            _ => format!("{old} → {new}"),
        };
        let item = if *path == self.path { String::new() } else { format!(", {path}") };
        format!("first at {}{item}: {change}", self.first)
    }
}

impl fmt::Display for DifferenceGroup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {}", self.heading(), counted(self.count, "message"))
    }
}

/// Where the example is.
impl fmt::Display for DifferenceExample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} s, frame {}", self.time, self.frame)?;
        self.slot.map_or(Ok(()), |slot| write!(f, ", slot {slot}"))?;
        self.offset.map_or(Ok(()), |offset| write!(f, ", byte offset {offset}"))
    }
}

fn shown(value: &Value, is_prose: bool) -> String {
    let text = match value {
        Value::Null => "nothing".to_owned(),
        Value::String(text) if is_prose || text.starts_with("0x") => text.clone(),
        other => other.to_string(),
    };
    match text.char_indices().nth(LONGEST_VALUE) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}
