//! The mapping between time and the screen, and its ruler.

use eframe::egui::{Align2, Rangef, Rect, Ui, pos2};

use crate::types::Time;
use crate::viewer::theme::SMALL;
use crate::viewer::view::View;

/// The shortest stretch, in seconds: a little more than one animation frame.
const SHORTEST: f64 = 0.05;
/// The least room between the ruler's labels.
const LABEL_ROOM: f64 = 84.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Axis {
    pub(super) seconds: [f64; 2],
    pub(super) span: Rangef,
}

impl Axis {
    pub(super) fn whole(view: &View<'_>, span: Rangef) -> Self {
        let [start, end] = view.session.span();
        let start = start.min(view.cursor.time).seconds();
        let end = end.max(view.cursor.time).seconds();
        Self { seconds: [start, end.max(start + SHORTEST)], span }
    }

    pub(super) fn showing(&self, window: Option<[f64; 2]>) -> Self {
        Self { seconds: window.unwrap_or(self.seconds), ..*self }
    }

    fn length(&self) -> f64 {
        self.seconds[1] - self.seconds[0]
    }

    /// Moves a stretch to lie within this one. `None` is all of it.
    pub(super) fn fit(&self, [start, end]: [f64; 2]) -> Option<[f64; 2]> {
        let length = (end - start).max(SHORTEST);
        let start = start.min(self.seconds[1] - length).max(self.seconds[0]);
        (length < self.length()).then_some([start, start + length])
    }

    /// The stretch after a pan by so many points and a zoom about `x`.
    pub(super) fn moved(&self, pan: f32, zoom: f64, x: f32) -> [f64; 2] {
        let length = (self.length() / zoom).max(SHORTEST);
        let share = f64::from((x - self.span.min) / self.span.span());
        let start = self.seconds[0] + (self.length() - length) * share - f64::from(pan / self.span.span()) * length;
        [start, start + length]
    }

    /// Times far out of view are clamped to just outside the span, as `f32` would lose its precision further out.
    pub(super) fn x(&self, time: Time) -> f32 {
        let share = ((time.seconds() - self.seconds[0]) / self.length()).clamp(-0.1, 1.1);
        self.span.min + share as f32 * self.span.span()
    }

    pub(super) fn time(&self, x: f32) -> Time {
        Time::from_seconds(self.seconds[0] + f64::from((x - self.span.min) / self.span.span()) * self.length())
    }

    pub(super) fn ends(&self) -> [Time; 2] {
        self.seconds.map(Time::from_seconds)
    }

    /// Whether any of some items, which are in time order, is in view.
    pub(super) fn shows_any<T>(&self, items: &[T], time: impl Fn(&T) -> Time) -> bool {
        let [start, end] = self.ends();
        items.get(items.partition_point(|item| time(item) < start)).is_some_and(|item| time(item) <= end)
    }

    /// The edges of columns about `width` points wide, both ends included.
    pub(super) fn edges(&self, width: f32) -> impl Iterator<Item = Time> {
        let count = (self.span.span() / width).ceil().max(1.0) as u32;
        (0..=count)
            .map(move |edge| Time::from_seconds(self.seconds[0] + self.length() * f64::from(edge) / f64::from(count)))
    }

    /// Labels in `row`, written as the lists write a time, with a faint line from each down to `bottom`.
    pub(super) fn paint_ruler(&self, ui: &Ui, view: &View<'_>, row: Rect, bottom: f32) {
        let palette = view.palette;
        let least = self.length() * LABEL_ROOM / f64::from(self.span.span());
        let step = round_step(least);
        let painter = ui.painter_at(Rect::from_x_y_ranges(self.span, row.top()..=bottom));
        for tick in (self.seconds[0] / step).ceil() as i64..=(self.seconds[1] / step).floor() as i64 {
            let seconds = tick as f64 * step;
            let x = painter.round_to_pixel_center(self.x(Time::from_seconds(seconds)));
            painter.vline(x, row.top() + 3.0..=bottom, (1.0, palette.control));
            if x + 56.0 < self.span.max {
                painter.text(
                    pos2(x + 4.0, row.center().y),
                    Align2::LEFT_CENTER,
                    Time::from_seconds(seconds),
                    SMALL,
                    palette.weak,
                );
            }
        }
    }
}

/// The shortest round step, of 1, 2 or 5 times a power of ten, that is at least so many seconds.
fn round_step(least: f64) -> f64 {
    let power = 10_f64.powf(least.log10().floor()).max(0.001);
    [1.0, 2.0, 5.0].into_iter().map(|digit| digit * power).find(|&step| step >= least).unwrap_or(10.0 * power)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zooming_keeps_the_time_under_the_pointer_down_to_one_frame_in_hour_60() {
        let whole = Axis { seconds: [0.0, 216_000.0], span: Rangef::new(100.0, 1100.0) };
        let under = whole.time(1000.0);
        let mut axis = whole;
        for _ in 0..40 {
            axis = whole.showing(whole.fit(axis.moved(0.0, 2.0, 1000.0)));
        }
        assert!((axis.length() - SHORTEST).abs() < 1e-9);
        assert!((axis.x(under) - 1000.0).abs() < 1.0);
        assert_eq!(whole.fit(axis.moved(0.0, 1e-9, 1000.0)), None);
    }

    #[test]
    fn steps_are_round_and_no_finer_than_the_times_in_a_list() {
        assert_eq!([0.00001, 0.3, 1.0, 70.0, 1500.0].map(round_step), [0.001, 0.5, 1.0, 100.0, 2000.0]);
    }
}
