//! How a client came out on one capture, and the text that tells a person.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use super::divergence::{Divergence, name_mistakes};
use super::keys::{Key, KeySet};
use super::terms::Terms;
use crate::regression::expect::{ExpectationReport, ExpectationResult};
use crate::regression::report::listed;
use crate::regression::results::{CaptureResult, TestCase, TestOutcome};
use crate::types::{counted, grouped, printable};

/// The text shows at most this many, and counts the rest. The JSON has them all.
const MOST_GROUPS: usize = 20;
const MOST_SHOWN_IN_A_GROUP: usize = 3;

/// The field names are keys of `--json`.
#[derive(Serialize)]
pub(crate) struct VerifyReport {
    #[serde(skip)]
    pub(crate) file: String,
    /// What a built-in scenario tests.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) rule: Option<&'static str>,
    /// How many of the client's values were compared. Whether it has an object is not counted as one.
    pub(crate) compared: u64,
    /// How many objects the client was asked for, over all probes. For a log it is 0.
    pub(super) asked: u64,
    /// How many answers had neither a stance nor a cycle, though one would have been compared.
    pub(super) without_motion: u64,
    /// How many objects had anything compared.
    pub(super) objects: usize,
    /// The count of comparisons for each key that had any.
    pub(super) keys: BTreeMap<&'static str, u64>,
    pub(super) never_given: Vec<&'static str>,
    /// The keys that were given, but never at a moment when they could be compared.
    pub(super) not_compared: Vec<&'static str>,
    /// Failures other than differences, as sentences.
    pub(crate) problems: Vec<String>,
    pub(super) notes: Vec<String>,
    /// In order of session and time.
    pub(crate) differences: Vec<Divergence>,
    pub(super) expectations: Vec<ExpectationResult>,
}

impl CaptureResult for VerifyReport {
    fn file(&self) -> &str {
        &self.file
    }

    fn has_passed(&self) -> bool {
        self.is_same() && self.expectations.iter().all(|result| result.failure.is_none())
    }

    fn test_cases(&self) -> Vec<TestCase> {
        let outcome = if !self.is_same() {
            let lines = Vec::from_iter(self.details().iter().map(|line| printable(line).into_owned()));
            TestOutcome::Failed { message: self.summary(), details: lines.join("\n") }
        } else if self.objects == 0 {
            TestOutcome::Skipped { message: self.summary() }
        } else {
            TestOutcome::Passed
        };
        [TestCase::comparison(outcome)].into_iter().chain(self.expectation_report().test_cases()).collect()
    }
}

impl VerifyReport {
    fn is_same(&self) -> bool {
        self.problems.is_empty() && self.differences.is_empty()
    }

    /// Whether it passed only because it has no object that could be compared.
    pub(crate) fn is_skipped(&self) -> bool {
        self.has_passed() && self.objects == 0
    }

    fn expectation_report(&self) -> ExpectationReport<'_> {
        ExpectationReport { results: &self.expectations, role: "client" }
    }

    pub(crate) fn summary(&self) -> String {
        let mut differing = Vec::from_iter(self.differences.iter().map(|it| (it.session, it.entity)));
        differing.sort_unstable();
        differing.dedup();
        let objects = counted(self.objects.max(differing.len()), "object");
        match (differing.len(), self.problems.first()) {
            (0, Some(problem)) => problem.clone(),
            (0, None) if self.objects == 0 => "no object could be compared".to_owned(),
            (0, None) => format!("your client agrees on {} of {objects}", counted(self.compared, "value")),
            (count, _) => format!("your client differs for {} of {objects}", grouped(count)),
        }
    }

    /// Like differences stand together: those of one known mistake, or else those of one key in one class of object.
    fn groups(&self) -> Vec<Vec<&Divergence>> {
        let is_like = |a: &Divergence, b: &Divergence| {
            a.mistake == b.mistake && (a.mistake.is_some() || (a.property, a.class) == (b.property, b.class))
        };
        let mut groups = Vec::<Vec<&Divergence>>::new();
        for divergence in &self.differences {
            match groups.iter_mut().find(|group| is_like(group[0], divergence)) {
                Some(group) => group.push(divergence),
                None => groups.push(vec![divergence]),
            }
        }
        groups
    }

    fn details(&self) -> Vec<String> {
        let mut lines = Vec::from_iter(self.rule.map(|rule| format!("the rule: {rule}")));
        // With no difference, the first problem is the summary.
        lines.extend(self.problems.iter().skip(self.differences.is_empty().into()).cloned());
        let groups = self.groups();
        for group in groups.iter().take(MOST_GROUPS) {
            let (shown, rest) = group.split_at(group.len().min(MOST_SHOWN_IN_A_GROUP));
            for (index, it) in shown.iter().enumerate() {
                lines.push(format!("{} {}, {}: {}", it.name, it.entity, it.property, it.text));
                // Another key of the same object often differs for the same reason.
                let is_new = |last: &&Divergence| (&last.because, &last.command) != (&it.because, &it.command);
                if shown[..index].last().is_none_or(is_new) {
                    lines.extend([format!("  {}", it.because), format!("  see it: {}", it.command)]);
                }
            }
            if !rest.is_empty() {
                let others =
                    Vec::from_iter(rest.iter().map(|it| format!("{} {} ({})", it.name, it.entity, it.property)));
                lines.push(format!("likewise: {}", listed(&others)));
            }
            if let Some(mistake) = &group[0].mistake {
                let which =
                    if group.len() == 1 { "this".to_owned() } else { format!("these {}", grouped(group.len())) };
                lines.push(format!("a known mistake explains {which}: {}", mistake.text));
            }
        }
        if groups.len() > MOST_GROUPS {
            lines.push(format!("and {}; --json lists all", counted(groups.len() - MOST_GROUPS, "more group")));
        }
        lines
    }
}

impl fmt::Display for VerifyReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mark = match self.has_passed() {
            false => "FAIL",
            true if self.is_skipped() => "skip",
            true => "ok  ",
        };
        let expectations = self.expectation_report();
        writeln!(f, "{mark} {}: {}{}", printable(&self.file), printable(&self.summary()), expectations.summary())?;
        let details = if self.is_same() { Vec::new() } else { self.details() };
        let lines = details.into_iter().chain(expectations.lines()).chain(self.notes.iter().cloned());
        lines.into_iter().try_for_each(|line| writeln!(f, "  {}", printable(&line)))
    }
}

/// Names the known mistakes, by what all the reports show together.
pub(crate) fn name_known_mistakes(reports: &mut [VerifyReport]) {
    name_mistakes(reports.iter_mut().flat_map(|report| &mut report.differences).collect());
}

/// Fails the reports of a run that compared no value, or none of a required key. Returns why, if it failed one.
///
/// One capture may well have nothing to compare, so this is judged on the whole run. Nor is it the client's fault
/// if it answered probes, and all were about objects that a capture which starts late never creates.
pub(crate) fn fail_if_not_compared(reports: &mut [VerifyReport], required: KeySet) -> Option<String> {
    let has_no_object = reports.iter().all(|it| it.objects == 0) && reports.iter().any(|it| it.asked > 0);
    let is_missing = |key: &Key| required.has(*key) && !reports.iter().any(|it| it.keys.contains_key(key.name()));
    let reason = match Key::all().find(is_missing).map(Key::name) {
        Some(key) if reports.iter().any(|report| report.not_compared.contains(&key)) => {
            format!("`{key}` is required, but could never be compared; an animation's keys need --dat")
        }
        Some(key) => format!("`{key}` is required, and your client never gave it"),
        None if !has_no_object && reports.iter().all(|report| report.compared == 0) => {
            "no value was compared".to_owned()
        }
        None => return None,
    };
    let passed = reports.iter_mut().filter(|report| report.has_passed());
    (passed.map(|report| report.problems.push(reason.clone())).count() > 0).then_some(reason)
}

/// The closing lines of a run: what was compared and what was not, and the known mistakes of several captures.
pub(crate) fn overview(reports: &[VerifyReport]) -> String {
    let mut counts = BTreeMap::<&str, u64>::new();
    for (key, count) in reports.iter().flat_map(|report| &report.keys) {
        *counts.entry(key).or_default() += count;
    }
    let mut lines = Vec::new();
    let mut list = |label: &str, items: Vec<String>| {
        lines.extend((!items.is_empty()).then(|| format!("{label}: {}\n", items.join(", "))));
    };
    list("compared", counts.iter().map(|(key, count)| format!("{key} ({})", grouped(count))).collect());
    let keys = || Key::all().map(Key::name).filter(|key| !counts.contains_key(key));
    let was_given = |key: &&str| reports.iter().any(|report| report.not_compared.contains(key));
    list("given, but never in a state to compare", keys().filter(was_given).map(str::to_owned).collect());
    if !counts.is_empty() {
        list("never given", keys().filter(|key| !was_given(key)).map(str::to_owned).collect());
    }
    let without_motion: u64 = reports.iter().map(|report| report.without_motion).sum();
    let tracked =
        Key::all().filter(|key| key.is_about(Terms::MOTION)).map(Key::name).rfind(|key| counts.contains_key(key));
    if let Some(key) = tracked.filter(|_| without_motion > 0) {
        lines.push(format!(
            "left out: the stance and cycle in {}, though a message had set them; --require {key} makes that a failure\n",
            counted(without_motion, "answer")
        ));
    }
    let mut mistakes = BTreeMap::<&str, Vec<&str>>::new();
    for report in reports.iter().filter(|_| reports.len() > 1) {
        for mistake in report.differences.iter().filter_map(|it| it.mistake.as_ref()) {
            let files = mistakes.entry(&mistake.text).or_default();
            if files.last() != Some(&&*report.file) {
                files.push(&report.file);
            }
        }
    }
    lines.extend(
        mistakes.iter().map(|(text, files)| format!("known mistake: {text} ({})\n", printable(&listed(files)))),
    );
    lines.concat()
}
