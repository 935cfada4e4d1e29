//! A row of the table: what is measured, against what, and the target.

use std::time::Duration;

use crate::inputs::Inputs;

pub(crate) struct Row {
    pub(crate) name: &'static str,
    pub(crate) measure: fn(&Inputs) -> anyhow::Result<Measurement>,
}

/// What the ratio of two figures should be.
#[derive(Clone, Copy)]
pub(crate) enum Target {
    FasterBy(f64),
    AtMost(f64),
}

/// A time, a count or an amount of memory, and what it is of.
pub(crate) struct Figure {
    label: String,
    value: f64,
    text: String,
}

impl Figure {
    pub(crate) fn time(label: impl Into<String>, time: Duration) -> Self {
        Self { label: label.into(), value: time.as_secs_f64(), text: format!("{time:.1?}") }
    }

    pub(crate) fn count(label: impl Into<String>, count: u64) -> Self {
        Self { label: label.into(), value: count as f64, text: count.to_string() }
    }

    pub(crate) fn bytes(label: impl Into<String>, bytes: u64) -> Self {
        let megabytes = bytes as f64 / 1e6;
        Self { label: label.into(), value: megabytes, text: format!("{megabytes:.0} MB") }
    }

    pub(crate) fn against(self, base: Self, target: Target) -> Measurement {
        Measurement { measured: self, base, target, needs_corpus: false }
    }
}

pub(crate) struct Measurement {
    measured: Figure,
    base: Figure,
    target: Target,
    needs_corpus: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Standing {
    Met,
    Missed,
    NotJudged,
}

impl Measurement {
    /// For a ratio that depends on the mix of messages, so that its target does not hold for a story.
    pub(crate) fn judged_on_corpus_only(self) -> Self {
        Self { needs_corpus: true, ..self }
    }

    fn ratio(&self) -> f64 {
        self.measured.value / self.base.value
    }

    pub(crate) fn standing(&self, inputs: &Inputs) -> Standing {
        let highest_ratio = match self.target {
            Target::FasterBy(least) => 1.0 / least,
            Target::AtMost(most) => most,
        };
        if self.needs_corpus && !inputs.has_corpus() {
            Standing::NotJudged
        } else if self.ratio() <= highest_ratio {
            Standing::Met
        } else {
            Standing::Missed
        }
    }

    /// The work, its figure, the base, the ratio and the target.
    pub(crate) fn cells(&self, standing: Standing) -> [String; 5] {
        let (result, target) = match self.target {
            Target::FasterBy(least) => (format!("{:.1}× faster", 1.0 / self.ratio()), format!("{least}× faster")),
            Target::AtMost(most) => (format!("{:.2}×", self.ratio()), format!("at most {most}×")),
        };
        let remark = match standing {
            Standing::Met => "",
            Standing::Missed => " (missed)",
            Standing::NotJudged => " (not judged)",
        };
        let base = format!("{}, {}", self.base.label, self.base.text);
        [self.measured.label.clone(), self.measured.text.clone(), base, result, target + remark]
    }
}
