//! Picks what to draw of a sorted list that has far more items than the lane has pixels.

use super::axis::Axis;
use crate::types::Time;

/// The least room between two marks, in points.
const SPACING: f32 = 4.0;

/// The places of the first item in each column, kept until the axis or the list changes.
#[derive(Default)]
pub(super) struct Thinning {
    key: Option<(Axis, [u64; 2])>,
    places: Vec<usize>,
}

impl Thinning {
    /// `version` must change whenever the list does.
    pub(super) fn keep(&mut self, axis: &Axis, version: [u64; 2], pick: impl FnOnce() -> Vec<usize>) -> &[usize] {
        if self.key.replace((*axis, version)) != Some((*axis, version)) {
            self.places = pick();
        }
        &self.places
    }

    pub(super) fn of<'a, T>(
        &'a mut self,
        axis: &Axis,
        all: &'a [T],
        version: u64,
        time: impl Fn(&T) -> Time,
    ) -> impl Iterator<Item = &'a T> {
        let first_from = |from| {
            let place = all.partition_point(|item| time(item) < from);
            Some((place, time(all.get(place)?)))
        };
        self.keep(axis, [all.len() as u64, version], || thin(axis, first_from)).iter().map(|&place| &all[place])
    }
}

/// `first_from` gives the place and time of the first item at or after a time. It is called once a column at most.
pub(super) fn thin(axis: &Axis, first_from: impl Fn(Time) -> Option<(usize, Time)>) -> Vec<usize> {
    let [mut from, end] = axis.ends();
    let mut places = Vec::new();
    let column = (axis.time(axis.span.min + SPACING) - from).max(Time(1));
    while let Some((place, time)) = first_from(from).filter(|found| found.1 <= end) {
        places.push(place);
        from = time.max(from) + column;
    }
    places
}
