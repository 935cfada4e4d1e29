//! A run as JUnit XML: a suite for each capture, with a case for the comparison and one for each expectation.

use std::io::{self, Write};
use std::path::Path;

use super::run::Run;
use crate::files::output;
use crate::regression::{NOT_JUDGED, Report};
use crate::types::printable;

struct Case {
    name: String,
    /// The element's name, its one-line message, and its body.
    problem: Option<(&'static str, String, String)>,
}

fn cases(report: &Report) -> Vec<Case> {
    let comparison = &report.comparison;
    let problem = (!comparison.is_same()).then(|| {
        let lines: Vec<_> = comparison.details().iter().map(|line| printable(line).into_owned()).collect();
        ("failure", comparison.mismatches.first().cloned().unwrap_or_else(|| comparison.summary()), lines.join("\n"))
    });
    let expectations = report.expectations.iter().map(|verdict| Case {
        name: verdict.text.clone(),
        problem: match (&verdict.failure, &verdict.not_judged) {
            (Some(failure), _) => Some(("failure", failure.clone(), failure.clone())),
            (None, Some(why)) => Some(("skipped", format!("{NOT_JUDGED}, as {why}"), String::new())),
            (None, None) => None,
        },
    });
    [Case { name: "comparison".to_owned(), problem }].into_iter().chain(expectations).collect()
}

pub(super) fn write(path: &Path, run: &Run<Report>) -> io::Result<()> {
    let errors = run.errors.iter().map(|(file, error)| {
        let problem = Some(("error", error.lines().next().unwrap_or_default().to_owned(), error.clone()));
        (file, vec![Case { name: "comparison".to_owned(), problem }])
    });
    let suites: Vec<_> = run.done.iter().map(|report| (&report.file, cases(report))).chain(errors).collect();
    path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
    output::write(path, |out| {
        writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
        writeln!(out, r#"<testsuites name="acreplay" {}>"#, counts(suites.iter().flat_map(|(_, cases)| cases)))?;
        suites.iter().try_for_each(|(file, cases)| write_suite(out, &escaped(file), cases))?;
        writeln!(out, "</testsuites>")
    })
}

fn write_suite(out: &mut dyn Write, file: &str, cases: &[Case]) -> io::Result<()> {
    writeln!(out, r#"  <testsuite name="{file}" {}>"#, counts(cases.iter()))?;
    for Case { name, problem } in cases {
        write!(out, r#"    <testcase classname="{file}" name="{}">"#, escaped(name))?;
        if let Some((element, message, body)) = problem {
            write!(out, r#"<{element} message="{}">{}</{element}>"#, escaped(message), escaped(body))?;
        }
        writeln!(out, "</testcase>")?;
    }
    writeln!(out, "  </testsuite>")
}

fn counts<'a>(cases: impl Iterator<Item = &'a Case> + Clone) -> String {
    let with = |element| cases.clone().filter(|case| case.problem.as_ref().is_some_and(|it| it.0 == element)).count();
    format!(r#"tests="{}" failures="{}" errors="{}""#, cases.clone().count(), with("failure"), with("error"))
}

/// XML has no way at all to hold most control characters, so those become their Rust escapes.
fn escaped(text: &str) -> String {
    let text = text.lines().map(printable).collect::<Vec<_>>().join("\n").replace(['\u{FFFE}', '\u{FFFF}'], "\u{FFFD}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
