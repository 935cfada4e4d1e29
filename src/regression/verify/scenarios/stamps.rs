//! The stamps that decide whether an update applies.
//!
//! No "stale" or "equal" scenario wraps, and no "wraps" scenario holds a message to drop. So a client that checks no
//! stamp fails the first two kinds, and one that compares stamps as plain numbers fails the third.
//!
//! The vector, visual and force-position stamps guard nothing that a client is asked for.

use super::Scenario;
use super::objects::{DRUDGE, LANTERN, LIT, UNLIT, WANDERER, drudge, lantern, start, wanderer};
use crate::story::{Object, Story, spot};

/// A kind of update, and an object that gets it.
#[derive(Clone, Copy)]
enum Update {
    Motion,
    Position,
    State,
}

impl Update {
    fn object(self) -> Object {
        match self {
            Self::Motion => wanderer(),
            Self::Position => drudge(),
            Self::State => lantern(),
        }
    }

    /// Sends the `n`th update. Each says something else than those before it, and than the CreateObject.
    fn send(self, story: Story, n: usize) -> Story {
        match self {
            Self::Motion => story.motion(WANDERER, ["Crouch", "Sitting", "Sleeping"][n]),
            Self::Position => story.position(DRUDGE, spot([98.0, 100.0, 102.0][n], 18.0, 140.0)),
            Self::State => story.set_state(LANTERN, [LIT, LIT | 0x80, UNLIT | 0x80][n]),
        }
    }

    /// The object is created with one value of a stamp, and gets three updates with the others, 3 s apart.
    /// Any other stamp of theirs is in order.
    fn stamped(self, stamp: &str, created: u16, updates: [u16; 3]) -> Story {
        let story = start().create(self.object().set(&format!("physics.{stamp}"), created));
        (0..).zip(updates).fold(story, |story, (n, value)| self.send(story.after(3.0), n).with(stamp, value))
    }
}

pub(super) const SCENARIOS: &[Scenario] = &[
    Scenario {
        name: "movement-stamp-stale",
        rule: "An UpdateMotion whose movement stamp is older than the object's is dropped.",
        story: || Update::Motion.stamped("movement_stamp", 10, [12, 11, 13]),
    },
    Scenario {
        name: "movement-stamp-equal",
        rule: "An UpdateMotion whose movement stamp equals the object's is dropped: equal is not newer.",
        story: || Update::Motion.stamped("movement_stamp", 10, [11, 11, 12]),
    },
    Scenario {
        name: "movement-stamp-wraps",
        rule: "The movement stamp wraps: 0 follows 65535. A stamp is newer if it is 1 to 32767 ahead, modulo 65536.",
        story: || Update::Motion.stamped("movement_stamp", 65_534, [65_535, 0, 1]),
    },
    Scenario {
        name: "position-stamp-stale",
        rule: "An UpdatePosition whose position stamp is older than the object's is dropped.",
        story: || Update::Position.stamped("position_stamp", 10, [12, 11, 13]),
    },
    Scenario {
        name: "position-stamp-equal",
        rule: "An UpdatePosition whose position stamp equals the object's is dropped: equal is not newer.",
        story: || Update::Position.stamped("position_stamp", 10, [11, 11, 12]),
    },
    Scenario {
        name: "position-stamp-wraps",
        rule: "The position stamp wraps: 0 follows 65535. A stamp is newer if it is 1 to 32767 ahead, modulo 65536.",
        story: || Update::Position.stamped("position_stamp", 65_534, [65_535, 0, 1]),
    },
    Scenario {
        name: "state-stamp-stale",
        rule: "A SetState whose state stamp is older than the object's is dropped.",
        story: || Update::State.stamped("state_stamp", 10, [12, 11, 13]),
    },
    Scenario {
        name: "state-stamp-equal",
        rule: "A SetState whose state stamp equals the object's is dropped: equal is not newer.",
        story: || Update::State.stamped("state_stamp", 10, [11, 11, 12]),
    },
    Scenario {
        name: "state-stamp-wraps",
        rule: "The state stamp wraps: 0 follows 65535. A stamp is newer if it is 1 to 32767 ahead, modulo 65536.",
        story: || Update::State.stamped("state_stamp", 65_534, [65_535, 0, 1]),
    },
    Scenario {
        name: "teleport-stamp-stale",
        rule: "An UpdatePosition whose teleport stamp is older than the object's is dropped, even if its position \
               stamp is newer. An equal teleport stamp is in order.",
        story: || Update::Position.stamped("teleport_stamp", 10, [10, 9, 10]),
    },
    Scenario {
        name: "teleport-stamp-wraps",
        rule: "The teleport stamp wraps: an UpdatePosition with 0 applies to an object that has 65535.",
        story: || Update::Position.stamped("teleport_stamp", 65_534, [65_535, 0, 0]),
    },
    Scenario {
        name: "server-control-stamp-stale",
        rule: "An UpdateMotion whose server-control stamp is older than the object's is dropped, even if its movement \
               stamp is newer. An equal server-control stamp is in order.",
        story: || Update::Motion.stamped("server_control_stamp", 10, [10, 9, 10]),
    },
    Scenario {
        name: "server-control-stamp-wraps",
        rule: "The server-control stamp wraps: an UpdateMotion with 0 applies to an object that has 65535.",
        story: || Update::Motion.stamped("server_control_stamp", 65_534, [65_535, 0, 0]),
    },
    Scenario {
        name: "instance-stamp-stale",
        rule: "An update whose instance stamp is older than the object's was meant for an earlier object with that \
               guid, and is dropped. An equal instance stamp is in order.",
        story: || Update::Motion.stamped("instance_stamp", 10, [10, 9, 10]),
    },
    Scenario {
        name: "instance-stamp-wraps",
        rule: "The instance stamp wraps: a CreateObject with 0 replaces an object that has 65535.",
        story: || {
            (start().create(wanderer().set("physics.instance_stamp", 65_535)))
                .at(3.0)
                .create(wanderer().at(spot(108.0, 10.0, 300.0)))
                .at(5.0)
                .motion(WANDERER, "Crouch")
        },
    },
    Scenario {
        name: "stamp-from-before-the-wrap",
        rule: "Once a stamp has wrapped to 1, a late message with 65535 is the older one, and is dropped.",
        story: || Update::Position.stamped("position_stamp", 0, [1, 65_535, 2]),
    },
    Scenario {
        name: "stamps-start-at-creation",
        rule: "An object starts with the stamps of its CreateObject. Even its first update is dropped if it is not \
               newer than those.",
        story: || Update::State.stamped("state_stamp", 10, [8, 9, 11]),
    },
    Scenario {
        name: "stamps-count-apart",
        rule: "Each object has its own stamps, and each kind counts by itself. A high position stamp does not make a \
               low movement or state stamp stale, nor another object's position stamp.",
        story: || {
            (start().create(wanderer()).create(drudge()))
                .at(3.0)
                .position(WANDERER, spot(105.0, 15.0, 250.0))
                .with("position_stamp", 500)
                .at(4.0)
                .motion(WANDERER, "Crouch")
                .with("movement_stamp", 40)
                .at(5.0)
                .set_state(WANDERER, 0x0040_0C08)
                .at(6.0)
                .position(DRUDGE, spot(97.0, 17.0, 140.0))
        },
    },
];
