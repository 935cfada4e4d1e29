//! Finding an entity's next or previous key frame.
//!
//! A key frame ends when its time is up or when a message changes the clip. State is a pure function of the cursor, so
//! a search over time finds both.

use crate::types::{Guid, Time};
use crate::world::Session;

/// The least distance between two probes. A cycle is longer, so none passes unseen.
const SHORTEST_STRIDE: i64 = 4_000_000;
const NANOSECOND: Time = Time(1);

/// The moment at which the key frame after, or before, the one on show at `now` begins.
pub(super) fn adjacent(session: Session<'_>, guid: Guid, now: Time, forward: bool) -> Option<Time> {
    if forward {
        return nearest_other(session, guid, now, session.replay().end());
    }
    let appears = session.first_mention(guid)?.time.min(now);
    let previous = nearest_other(session, guid, now, appears)?;
    Some(nearest_other(session, guid, previous, appears).map_or(appears, |earlier| earlier + NANOSECOND))
}

/// The moment nearest to `from`, on the way to `limit`, at which another key frame is on show.
fn nearest_other(session: Session<'_>, guid: Guid, from: Time, limit: Time) -> Option<Time> {
    let whole = (limit - from).0;
    let at = |distance: i64| from + Time(distance * whole.signum());
    let shown = |distance| {
        let entity = session.entity_at(guid, session.replay().cursor_at(at(distance)))?;
        let (animation, frame) = entity.animation()?;
        let entry = entity.sequencer.queue().next()?.entry;
        Some((entry, animation, frame.floor()))
    };
    let here = shown(0);
    let (mut same, mut other) = (0, 0);
    while shown(other) == here {
        if other == whole.abs() {
            return None;
        }
        same = other;
        // The strides grow, so a long rest takes few probes.
        other = other.saturating_add((other / 32).max(SHORTEST_STRIDE)).min(whole.abs());
    }
    while other - same > 1 {
        let middle = same.midpoint(other);
        *(if shown(middle) == here { &mut same } else { &mut other }) = middle;
    }
    Some(at(other))
}
