//! Playing a script's timed commands on a sequencer.

use super::sequencer::MOST_LISTED_HOOKS;
use super::{Played, Refusal, Sequencer};
use crate::types::{MotionState, Time};

pub(crate) struct ScriptPlayer<'a> {
    at_creation: Sequencer,
    /// In order of time.
    commands: &'a [(Time, MotionState)],
    sequencer: Sequencer,
    now: Time,
    /// How many of the commands have been applied.
    applied: usize,
}

/// What happened between two times.
#[derive(Default)]
pub(crate) struct ScriptEvents {
    pub(crate) played: Played,
    pub(crate) refusals: Vec<(Time, Refusal)>,
}

impl<'a> ScriptPlayer<'a> {
    /// `sequencer` is the object as it enters the world, at time 0.
    pub(crate) fn new(sequencer: Sequencer, commands: &'a [(Time, MotionState)]) -> Self {
        Self { at_creation: sequencer.clone(), commands, sequencer, now: Time::ZERO, applied: 0 }
    }

    pub(crate) fn sequencer(&self) -> &Sequencer {
        &self.sequencer
    }

    /// Goes to any time, and returns what happened since the time before. Going back reports nothing.
    pub(crate) fn seek(&mut self, time: Time) -> ScriptEvents {
        if time >= self.now {
            return self.play_to(time, MOST_LISTED_HOOKS);
        }
        self.sequencer = self.at_creation.clone();
        self.applied = 0;
        self.play_to(time, 0);
        ScriptEvents::default()
    }

    fn play_to(&mut self, time: Time, most_hooks: u64) -> ScriptEvents {
        let mut events = ScriptEvents::default();
        for (due, state) in self.commands[self.applied..].iter().take_while(|(due, _)| *due <= time) {
            self.sequencer.play_into(*due, most_hooks, &mut events.played);
            events.refusals.extend(self.sequencer.apply(state).map(|refusal| (*due, refusal)));
            self.applied += 1;
        }
        self.sequencer.play_into(time, most_hooks, &mut events.played);
        self.now = time;
        events
    }
}
