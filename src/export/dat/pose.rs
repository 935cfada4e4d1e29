//! A sequencer's state as JSON.

use serde_json::{Value, json};

use super::values::{self, list, merged, shortened};
use crate::motion::{ScriptEvents, Sequencer};
use crate::types::Time;

/// The state at `time`, with what happened since the time before.
pub(crate) fn pose_json(time: Time, sequencer: &Sequencer, events: &ScriptEvents) -> Value {
    let playing = sequencer.playing();
    let substate = sequencer.substate();
    let now = json!({
        "time": time, "stance": sequencer.stance(), "cycle": substate.map(|it| it.command),
        "animation": playing.map(|it| it.animation), "animation_frame": playing.map(|it| it.frame),
        "hooks": list(&events.played.hooks, |it| {
            merged(values::hook(&it.effect), json!({ "time": it.time, "animation": it.animation, "frame": it.frame }))
        }),
        "hooks_skipped": events.played.hooks_skipped, "links_done": events.played.links_done,
        "refusals": list(&events.refusals, |(time, refusal)| json!({ "time": time, "text": refusal.to_string() })),
    });
    let detail = json!({
        "speed": substate.map(|it| it.speed),
        "modifiers": list(sequencer.modifiers(), |it| json!({ "command": it.command, "speed": it.speed })),
        "velocity": sequencer.velocity().to_array(), "omega": sequencer.omega().to_array(),
        "queue": list(sequencer.queue(), |it| json!({
            "animation": it.animation, "low": it.low, "high": it.high, "rate": it.rate, "link": it.is_link(),
            "command": it.command,
        })),
        "parts": list(&sequencer.pose(), values::frame),
    });
    merged(now, shortened(detail))
}
