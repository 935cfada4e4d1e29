//! One entity's lane of simulated movement: a bar for each report's drift, over the times in the air or blocked.

use super::axis::Axis;
use super::lanes::Lanes;
use crate::physics::{Blocker, Contact};
use crate::types::{Guid, Time};
use crate::viewer::action::ModelAction;
use crate::viewer::view::View;
use crate::world::Drift;

/// Points between samples. Each can cost the steps from one report to the next.
const SAMPLING: f32 = 4.0;
/// A drift of this many metres fills the lane's height, and one of this many stands out.
const FULL_HEIGHT: f64 = 2.0;
const LARGE: f64 = 1.0;

/// What is worth a span.
#[derive(Clone, Copy, PartialEq)]
enum Hindrance {
    Blocked(Blocker),
    OffTheGround(Contact),
}

pub(super) struct MovementLane {
    spans: Vec<([Time; 2], Hindrance)>,
    /// The last report before each sample.
    drifts: Vec<Drift>,
}

impl MovementLane {
    pub(super) fn sample(view: &View<'_>, guid: Guid, axis: &Axis) -> Self {
        let mut lane = Self { spans: Vec::new(), drifts: Vec::new() };
        let times = Vec::from_iter(axis.edges(SAMPLING).map(|time| time.min(view.replay.end())));
        for pair in times.windows(2).filter(|pair| pair[0] < pair[1]) {
            let step = view.session.step_at(guid, view.replay.cursor_at(pair[0]));
            let hindrance = step.and_then(|step| match (step.blocked_by, step.contact) {
                (Some(blocker), _) => Some(Hindrance::Blocked(blocker)),
                (None, Contact::Walkable) => None,
                (None, contact) => Some(Hindrance::OffTheGround(contact)),
            });
            match (lane.spans.last_mut(), hindrance) {
                (Some((span, last)), Some(new)) if span[1] == pair[0] && *last == new => span[1] = pair[1],
                _ => lane.spans.extend(hindrance.map(|new| ([pair[0], pair[1]], new))),
            }
            let drift = view.session.drift_at(guid, view.replay.cursor_at(pair[1]));
            lane.drifts.extend(drift.filter(|drift| drift.report.at.time > pair[0]));
        }
        lane
    }

    pub(super) fn show(&self, lanes: &mut Lanes<'_>) {
        if self.spans.is_empty() && self.drifts.is_empty() {
            return;
        }
        let view = lanes.view;
        let palette = view.palette;
        let mut lane = lanes.add("Drift, contact", palette.weak, 10.0);
        for &(times, hindrance) in &self.spans {
            let text = || match hindrance {
                Hindrance::Blocked(by) => {
                    format!("blocked by {}", view.session.name_blocker(by, view.replay.cursor_at(times[0])))
                }
                Hindrance::OffTheGround(contact) => contact.to_string(),
            };
            let colour = if matches!(hindrance, Hindrance::Blocked(_)) { palette.warning } else { palette.accent };
            lane.span(times, palette.tint(colour, 0.35), text, || format!("{} (inferred)", text()));
        }
        for drift in &self.drifts {
            let metres = drift.metres();
            let colour = if metres < LARGE { palette.good } else { palette.warning };
            let tip =
                || format!("{metres:.2} m from where the simulation had it: {}", view.replay.name_cause(&drift.report));
            if lane.bar(drift.report.at.time, (metres / FULL_HEIGHT) as f32, colour, tip) {
                view.ask(ModelAction::Jump(drift.report.at, None));
            }
        }
    }
}
