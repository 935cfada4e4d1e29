//! The lane that shows when the user's client differs.

use super::lanes::Lanes;
use super::thinning::Thinning;
use crate::regression::verify::DifferingSpan;
use crate::types::printable;
use crate::viewer::action::ModelAction;

/// How many spans that began before the stretch in view are drawn.
const MOST_REACHING_IN: usize = 4;

#[derive(Default)]
pub(super) struct ClientLane {
    spans: Thinning,
    firsts: Thinning,
}

impl ClientLane {
    pub(super) fn show(&mut self, lanes: &mut Lanes<'_>) {
        let view = lanes.view;
        let axis = lanes.axis;
        let palette = view.palette;
        let Some(outcome) = view.client_outcome() else { return };
        let colour = if outcome.spans.is_empty() { palette.good } else { palette.error };
        let mut lane = lanes.add("Your client", colour, 0.0);
        let [start, end] = axis.ends();
        if outcome.spans.is_empty() {
            return lane.caption(start, end, &outcome.report.summary(), palette.weak);
        }
        // The marks come first so that they take the pointer. The spans are faint enough to be drawn over them.
        for first in self.firsts.of(axis, &outcome.report.differences, outcome.run, |first| first.time) {
            let sentence = format!("{}, {}: {}", first.name, first.property, first.text);
            if lane.mark(first.time, palette.error, || format!("{}\n{}", printable(&sentence), first.because)) {
                view.ask(ModelAction::Jump(view.replay.settle(first.cursor), Some(first.entity)));
            }
        }
        let reaching = outcome.spans_at(view.replay.cursor_at(start)).filter(|span| span.start.time < start);
        let within = self.spans.of(axis, &outcome.spans, outcome.run, |span| span.start.time);
        let shown = Vec::from_iter(reaching.take(MOST_REACHING_IN).chain(within));
        let label = |span: &DifferingSpan| format!("{} differs", view.label(span.guid, span.start));
        // Spans overlap, so each is cut where the next begins, and the rest of it is a line beneath.
        for (index, span) in shown.iter().enumerate() {
            let until = span.end.min(end);
            let cut = shown.get(index + 1).map_or(until, |next| next.start.time.min(until));
            let beneath = axis.x(cut)..=axis.x(until);
            let tip = || format!("{} from {} s", label(span), span.start.time);
            if lane.span(
                [span.start.time, cut],
                palette.error.gamma_multiply(0.3),
                || format!("  {}", label(span)),
                tip,
            ) {
                view.ask(ModelAction::Jump(view.replay.settle(span.start), Some(span.guid)));
            }
            lane.painter.hline(beneath, lane.rect.bottom() - 1.0, (2.0, palette.tint(palette.error, 0.6)));
        }
    }
}
