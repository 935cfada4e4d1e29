//! Finding a place in a sorted list that is far larger than the processor's cache.

/// Probes in a round.
const WIDTH: usize = 8;
/// A list this short is quicker to halve.
const SHORT: usize = 4096;
/// While a capture is being read, most questions are about its last so many items.
const TAIL: usize = 64;

/// As [`slice::partition_point`]. Halving waits for memory at every step; this asks for several places at once.
#[inline]
pub(super) fn count_while<T>(items: &[T], is_before: impl Fn(&T) -> bool) -> usize {
    if let Some(head) = items.len().checked_sub(TAIL + 1).filter(|&last| is_before(&items[last])) {
        return head + 1 + items[head + 1..].partition_point(is_before);
    }
    if items.len() <= SHORT {
        return items.partition_point(is_before);
    }
    let (mut start, mut rest) = (0, items);
    while !rest.is_empty() {
        let step = rest.len().div_ceil(WIDTH + 1);
        let passed = rest[step - 1..].iter().step_by(step).filter(|item| is_before(item)).count() * step;
        start += passed;
        rest = &rest[passed..rest.len().min(passed + step - 1)];
    }
    start
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_place_in_a_long_list_is_found() {
        for length in [TAIL, TAIL + 1, SHORT + 1, 9 * 9 * 9 * 9, 10_007] {
            let items = Vec::from_iter(0..length);
            assert!((0..=length).all(|place| count_while(&items, |&item| item < place) == place), "{length}");
        }
    }
}
