//! The lanes that are about the whole session: messages, filter hits, interactions and marks.

use eframe::egui::{Color32, Mesh, Painter, Rect};

use super::axis::Axis;
use super::lanes::{Lane, Lanes};
use super::thinning::{Thinning, thin};
use crate::types::{Direction, Time, printable};
use crate::viewer::action::ModelAction;
use crate::viewer::panels::interactions::{delay, is_hidden, tone_colour};
use crate::viewer::panels::{findings, notes};
use crate::viewer::view::View;

/// The width of a bar, in points.
const BAR: f32 = 2.0;
/// How many earlier interactions are looked at for one that reaches into view.
const LOOK_BACK: usize = 64;

/// What the lanes have worked out for the stretch in view.
#[derive(Default)]
pub(super) struct SessionLanes {
    overview: Density,
    uses: Thinning,
    all: Density,
    matching: Density,
    interactions: Thinning,
    teleports: Thinning,
    faults: Thinning,
}

/// Messages counted by column and direction.
#[derive(Default)]
struct Density {
    /// What the counts were made for.
    key: Option<(Axis, usize, u64)>,
    counts: [Vec<u32>; 2],
}

impl Density {
    fn count(&mut self, view: &View<'_>, axis: &Axis, only_matching: bool) -> &[Vec<u32>; 2] {
        let rows = if only_matching { view.model.index.rows() } else { &view.model.index.all };
        let key = Some((*axis, rows.ids.len(), view.model.generation));
        if std::mem::replace(&mut self.key, key) != key {
            self.counts = rows.times.each_ref().map(|times| {
                let mut before: Vec<_> =
                    axis.edges(BAR).map(|edge| times.partition_point(|&time| time < edge)).collect();
                before.pop();
                before.push(times.partition_point(|&time| time <= axis.ends()[1]));
                before.windows(2).map(|pair| (pair[1] - pair[0]) as u32).collect()
            });
        }
        &self.counts
    }

    /// Both directions as one, rising from the bottom.
    fn paint(
        &mut self,
        painter: &Painter,
        view: &View<'_>,
        axis: &Axis,
        rect: Rect,
        only_matching: bool,
        colour: Color32,
    ) {
        let [up, down] = self.count(view, axis, only_matching);
        let sums: Vec<_> = up.iter().zip(down).map(|(up, down)| up + down).collect();
        bars(painter, rect, &sums, true, colour);
    }
}

/// A bar's height is the square root of its count, so that one message still shows beside a burst.
fn bars(painter: &Painter, rect: Rect, counts: &[u32], rise: bool, colour: Color32) {
    let most = counts.iter().copied().max().unwrap_or(1).max(1) as f32;
    let width = rect.width() / counts.len().max(1) as f32;
    let mut mesh = Mesh::default();
    for (column, &count) in counts.iter().enumerate().filter(|(_, count)| **count > 0) {
        let x = rect.left() + column as f32 * width;
        let height = (rect.height() * (count as f32 / most).sqrt()).max(2.0);
        let y = if rise { rect.bottom() - height..=rect.bottom() } else { rect.top()..=rect.top() + height };
        mesh.add_colored_rect(Rect::from_x_y_ranges(x..=x + width, y), colour);
    }
    painter.add(mesh);
}

impl SessionLanes {
    /// The scrubber's messages, with a tick for each Use.
    pub(super) fn paint_overview(&mut self, painter: &Painter, view: &View<'_>, axis: &Axis, rect: Rect) {
        self.overview.paint(painter, view, axis, rect.shrink(1.0), false, view.palette.weak.gamma_multiply(0.55));
        for used in self.uses.of(axis, view.session.uses(), view.model.generation, |used| used.cursor.time) {
            painter.vline(axis.x(used.cursor.time), rect.top()..=rect.top() + 5.0, (1.5, view.palette.good));
        }
    }

    pub(super) fn show(&mut self, lanes: &mut Lanes<'_>) {
        let view = lanes.view;
        let axis = lanes.axis;
        let palette = lanes.view.palette;
        let lane = lanes.add("Messages ▲▼", palette.weak, 0.0);
        let (upper, lower) = lane.rect.split_top_bottom_at_fraction(0.5);
        for (direction, half) in [(Direction::ToServer, upper), (Direction::ToClient, lower)] {
            let counts = &self.all.count(view, axis, false)[direction as usize];
            bars(&lane.painter, half, counts, direction == Direction::ToServer, palette.direction(direction));
        }
        let has_hits = |counts: &[Vec<u32>; 2]| counts.iter().flatten().any(|&count| count > 0);
        if view.model.filter.is_some() && has_hits(self.matching.count(view, axis, true)) {
            let lane = lanes.add("Filter hits", palette.weak, 0.0);
            self.matching.paint(&lane.painter, view, axis, lane.rect, true, palette.accent);
        }
        if let Some(comparison) = view.comparison.filter(|it| axis.shows_any(&it.messages, |differing| differing.time))
        {
            let mut lane = lanes.add("Differences", palette.weak, 0.0);
            for differing in Thinning::default().of(axis, &comparison.messages, 0, |differing| differing.time) {
                if lane
                    .mark(differing.time, palette.error, || format!("{} differs", printable(&differing.message_type)))
                {
                    let at = differing.id.and_then(|id| view.replay.cursor_after(id));
                    view.ask(ModelAction::Jump(at.unwrap_or_else(|| view.replay.cursor_at(differing.time)), None));
                }
            }
        }
        self.interactions(lanes);
        let notes = notes::entries(view);
        if axis.shows_any(&view.model.index.faults, |finding| finding.time)
            || axis.shows_any(&notes, |note| note.at.time)
            || axis.shows_any(view.session.teleports(), |cursor| cursor.time)
        {
            self.marks(&mut lanes.add("Marks", palette.weak, 0.0), view, axis, &notes);
        }
    }

    fn interactions(&mut self, lanes: &mut Lanes<'_>) {
        let (view, axis) = (lanes.view, lanes.axis);
        let all = &view.model.index.report.interactions;
        let [start, _] = axis.ends();
        let first_from = |from: Time| {
            let first = all.partition_point(|it| it.start.time < from);
            let place = (first..all.len()).find(|&place| all.get(place).is_some_and(|it| !is_hidden(view, it)))?;
            Some((place, all.get(place)?.start.time))
        };
        let generation = view.model.generation << 1 | u64::from(view.settings.hides_appraisals);
        let places = self.interactions.keep(axis, [view.model.index.report_count, generation], || {
            let first = all.partition_point(|it| it.start.time < start);
            let reaching = (first.saturating_sub(LOOK_BACK)..first)
                .rfind(|&place| all.get(place).is_some_and(|it| it.end.time > start && !is_hidden(view, it)));
            let mut matcher = view.model.filter.as_ref().map(|filter| filter.on(view.replay));
            let matches = |place: &usize| {
                matcher.as_mut().zip(all.get(*place)).is_none_or(|(matcher, it)| matcher.interaction(it))
            };
            reaching.into_iter().chain(thin(axis, first_from)).filter(matches).collect()
        });
        let shown: Vec<_> = places.iter().filter_map(|&place| all.get(place)).collect();
        if shown.is_empty() {
            return;
        }
        let mut lane = lanes.add("Interactions", view.palette.weak, 0.0);
        for (place, interaction) in shown.iter().enumerate() {
            // Where interactions overlap, the later one is drawn, and the rest of the earlier one is a line beneath it.
            let cut = shown.get(place + 1).map_or(Time::MAX, |next| next.start.time).min(interaction.end.time);
            let colour = tone_colour(view.palette, interaction.outcome.tone());
            if cut < interaction.end.time {
                lane.painter.hline(
                    axis.x(cut)..=axis.x(interaction.end.time),
                    lane.rect.bottom() - 1.0,
                    (2.0, view.palette.tint(colour, 0.5)),
                );
            }
            let text = || printable(&format!("{}: {}", interaction.title, interaction.outcome)).into_owned();
            let tip =
                || interaction.answer.map_or_else(text, |answer| format!("{}, answered in {}", text(), delay(answer)));
            // A wide span is pale so that its text can be read. A narrow one needs the full colour to be seen.
            let is_sliver = axis.x(cut) - axis.x(interaction.start.time) < 8.0;
            if lane.span(
                [interaction.start.time, cut],
                view.palette.tint(colour, if is_sliver { 0.9 } else { 0.4 }),
                text,
                tip,
            ) {
                view.ask(ModelAction::Jump(interaction.start, interaction.entity));
            }
        }
    }

    fn marks(&mut self, lane: &mut Lane<'_>, view: &View<'_>, axis: &Axis, notes: &[notes::NoteRow<'_>]) {
        let palette = view.palette;
        for teleport in self.teleports.of(axis, view.session.teleports(), view.model.generation, |cursor| cursor.time) {
            if lane.mark(teleport.time, palette.hook, || "Teleport".to_owned()) {
                view.ask(ModelAction::Jump(*teleport, None));
            }
        }
        for finding in self.faults.of(
            axis,
            &view.model.index.faults,
            view.model.generation << 32 | view.model.index.report_count,
            |finding| finding.time,
        ) {
            if lane.mark(finding.time, palette.severity(finding.severity), || printable(&finding.text).into_owned()) {
                view.ask(ModelAction::Jump(findings::moment(finding, view.replay), finding.entity));
            }
        }
        for note in Thinning::default().of(axis, notes, 0, |note| note.at.time) {
            if lane.mark(note.at.time, palette.accent, || note.text().into_owned()) {
                view.ask(ModelAction::Jump(note.at, None));
            }
        }
    }
}
