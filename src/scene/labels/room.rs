//! Finding a free place on the screen for each label.

use eframe::egui::{Rect, Vec2};

const GAP: f32 = 2.0;
/// How many others a label steps past before it gives up.
const MOST_STEPS: usize = 6;

pub(super) struct Room {
    bounds: Rect,
    taken: Vec<Rect>,
}

impl Room {
    pub(super) fn new(bounds: Rect, taken: &[Rect]) -> Self {
        Self { bounds, taken: taken.to_vec() }
    }

    pub(super) fn reserve(&mut self, rect: Rect) {
        self.taken.push(rect);
    }

    /// Takes the place that is wanted, moved into bounds, if it is free.
    pub(super) fn take(&mut self, wanted: Rect) -> Option<Rect> {
        let place = Some(self.within(wanted)).filter(|&place| self.obstacle(place).is_none());
        place.inspect(|&place| self.reserve(place))
    }

    /// Takes the first free place in one of some directions, or else the place that is wanted.
    pub(super) fn take_near(&mut self, wanted: Rect, directions: &[Vec2]) -> Rect {
        let wanted = self.within(wanted);
        let place = directions.iter().find_map(|&direction| self.slide(wanted, direction)).unwrap_or(wanted);
        self.reserve(place);
        place
    }

    /// `direction` is along one axis.
    fn slide(&self, mut place: Rect, direction: Vec2) -> Option<Rect> {
        for _ in 0..MOST_STEPS {
            let Some(other) = self.obstacle(place) else { return Some(place) };
            let clearance = if direction.x + direction.y > 0.0 { other.max - place.min } else { place.max - other.min };
            place = place.translate(direction * (clearance + Vec2::splat(GAP)));
            if !self.bounds.expand(0.5).contains_rect(place) {
                break;
            }
        }
        None
    }

    fn obstacle(&self, place: Rect) -> Option<Rect> {
        self.taken.iter().copied().find(|other| other.expand(GAP / 2.0).intersects(place))
    }

    fn within(&self, rect: Rect) -> Rect {
        rect.translate((self.bounds.min - rect.min).max(Vec2::ZERO) + (self.bounds.max - rect.max).min(Vec2::ZERO))
    }
}
