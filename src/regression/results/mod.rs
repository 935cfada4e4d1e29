//! The results of a run over many captures, and their JSON and JUnit forms. It knows nothing of baselines.

mod junit;

use std::path::{Path, PathBuf};

pub(crate) use junit::{TestCase, TestOutcome};
use serde::Serialize;
use serde_json::{Value, json};

use crate::capture::Source;
use crate::types::counted;

/// The result for one capture that could be read. It serializes to its JSON keys other than `file` and `status`.
pub(crate) trait CaptureResult: Serialize {
    fn file(&self) -> &str;

    fn has_passed(&self) -> bool;

    fn test_cases(&self) -> Vec<TestCase>;
}

/// A file that gave no result.
pub(crate) struct FailedFile {
    pub(crate) file: String,
    /// It names the file.
    pub(crate) error: String,
}

pub(crate) struct RunResults<T> {
    pub(crate) done: Vec<T>,
    pub(crate) errors: Vec<FailedFile>,
    /// The name of each capture, with a result or without.
    tried: Vec<PathBuf>,
}

impl<T> RunResults<T> {
    pub(crate) fn new() -> Self {
        Self { done: Vec::new(), errors: Vec::new(), tried: Vec::new() }
    }

    pub(crate) fn add(&mut self, source: &Source, result: T) {
        self.tried.push(source.to_string().into());
        self.done.push(result);
    }

    pub(crate) fn add_error(&mut self, file: impl ToString, error: impl ToString) {
        self.tried.push(file.to_string().into());
        self.errors.push(FailedFile { file: file.to_string(), error: error.to_string() });
    }

    /// Adds an error for each path that led to no capture, so that a mistyped folder never passes.
    pub(crate) fn require_captures_in(&mut self, paths: &[PathBuf]) {
        for path in paths.iter().map(|path| Source::new(path).to_string()) {
            if !self.tried.iter().any(|file| file.starts_with(&path) || Path::new(&path).starts_with(file)) {
                let error = format!("{path} holds no capture of Asheron's Call traffic");
                self.errors.push(FailedFile { file: path, error });
            }
        }
    }

    pub(crate) fn file_count(&self) -> usize {
        self.done.len() + self.errors.len()
    }
}

impl<T: CaptureResult> RunResults<T> {
    /// How many captures were read and did not pass.
    pub(crate) fn failed(&self) -> usize {
        self.done.iter().filter(|result| !result.has_passed()).count()
    }

    /// `3 captures passed`, or `1 of 3 captures failed`.
    pub(crate) fn summary(&self) -> String {
        self.summary_of("capture")
    }

    /// As [`Self::summary`], with another word for a capture.
    pub(crate) fn summary_of(&self, noun: &str) -> String {
        let all = counted(self.file_count(), noun);
        match self.failed() + self.errors.len() {
            0 => format!("{all} passed"),
            failed => format!("{failed} of {all} failed"),
        }
    }

    pub(crate) fn to_json(&self) -> Value {
        #[derive(Serialize)]
        struct CaptureJson<'a, T> {
            file: &'a str,
            status: &'static str,
            #[serde(flatten)]
            result: &'a T,
        }
        let status = |has_passed| if has_passed { "passed" } else { "failed" };
        let results = self
            .done
            .iter()
            .map(|result| json!(CaptureJson { file: result.file(), status: status(result.has_passed()), result }));
        let errors = self.errors.iter().map(|it| json!({"file": it.file, "status": "error", "error": it.error}));
        json!({
            "status": if self.errors.is_empty() { status(self.failed() == 0) } else { "error" },
            "passed": self.done.len() - self.failed(),
            "failed": self.failed(),
            "errors": self.errors.len(),
            "captures": Vec::from_iter(results.chain(errors)),
        })
    }
}
