//! How expectations came out, in a report's words and as test cases.

use crate::regression::results::{TestCase, TestOutcome};
use crate::types::counted;

/// How one expectation came out.
#[derive(serde::Serialize)]
pub(crate) struct ExpectationResult {
    /// The expectation in words.
    pub(crate) text: String,
    pub(crate) failure: Option<String>,
    /// Why it says nothing of the user's program, if so. It was then held against acreplay's own reading alone.
    pub(crate) not_judged: Option<String>,
}

/// The expectations of one capture.
#[derive(Clone, Copy)]
pub(in crate::regression) struct ExpectationReport<'a> {
    pub(in crate::regression) results: &'a [ExpectationResult],
    /// What the user's program is: `decoder` or `client`.
    pub(in crate::regression) role: &'static str,
}

impl<'a> ExpectationReport<'a> {
    fn not_judged(self) -> String {
        format!("not judged for your {}", self.role)
    }

    fn failed(self) -> Vec<(&'a ExpectationResult, &'a String)> {
        self.results.iter().filter_map(|it| Some((it, it.failure.as_ref()?))).collect()
    }

    fn unjudged(self) -> Vec<(&'a ExpectationResult, &'a String)> {
        let others = self.results.iter().filter(|it| it.failure.is_none());
        others.filter_map(|it| Some((it, it.not_judged.as_ref()?))).collect()
    }

    /// The end of a capture's heading, such as `; 3 expectations met`.
    pub(in crate::regression) fn summary(self) -> String {
        let all = self.results.len();
        let unjudged = self.unjudged().len();
        let mut text = match self.failed().len() {
            0 if all == unjudged => String::new(),
            0 => format!("; {} met", counted(all - unjudged, "expectation")),
            failed => format!("; {failed} of {} not met", counted(all, "expectation")),
        };
        if unjudged > 0 {
            text += &format!("; {} {}", counted(unjudged, "expectation"), self.not_judged());
        }
        text
    }

    pub(in crate::regression) fn lines(self) -> Vec<String> {
        let not_judged = self.not_judged();
        let mut lines = Vec::new();
        for (result, failure) in self.failed() {
            let whose = result.not_judged.as_ref().map(|_| format!("{not_judged}; in acreplay's own reading, "));
            lines.extend([format!("expected: {}", result.text), format!("    {}{failure}", whose.unwrap_or_default())]);
        }
        for alike in self.unjudged().chunk_by(|a, b| a.1 == b.1) {
            lines.push(format!("{not_judged}, as {}", alike[0].1));
            lines.extend(alike.iter().map(|(result, _)| format!("    {}", result.text)));
        }
        lines
    }

    pub(in crate::regression) fn test_cases(self) -> impl Iterator<Item = TestCase> {
        self.results.iter().map(move |result| {
            let outcome = match (&result.failure, &result.not_judged) {
                (Some(failure), _) => TestOutcome::Failed { message: failure.clone(), details: failure.clone() },
                (None, Some(why)) => TestOutcome::Skipped { message: format!("{}, as {why}", self.not_judged()) },
                (None, None) => TestOutcome::Passed,
            };
            TestCase { name: result.text.clone(), outcome }
        })
    }
}
