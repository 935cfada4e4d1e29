//! What the client makes of an entity's inputs: clips, hooks, and the PhysicsState that results.

use std::sync::Arc;

use super::effects::Effects;
use crate::assets::{HookEffect, Rig};
use crate::motion::{FiredHook, Sender, Sequencer};
use crate::types::{MessageId, MotionCommand, MotionState, PhysicsState, Stance, Time};
use crate::world::cause::{Cause, CauseKind};
use crate::world::reported::entity::{ClientInput, Entity, Spawn};
use crate::world::reported::history::Record;

/// A value and what set it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Caused<T> {
    pub(crate) value: T,
    pub(crate) cause: Cause,
}

/// Something that the client does, as told to whoever follows an entity.
pub(crate) enum ClientEvent<'a> {
    Stance(Stance, Cause),
    Cycle(MotionCommand, Cause),
    Physics(PhysicsState, Cause),
    Hook(&'a FiredHook, Cause),
    /// A motion state is about to be applied to this sequencer.
    Command(&'a Sequencer, &'a MotionState, Sender, Cause),
}

pub(crate) type Observer<'a> = &'a mut dyn FnMut(ClientEvent<'_>);

/// One object in the client. A clone of it is a checkpoint.
#[derive(Clone, Debug)]
pub(crate) struct ClientObject {
    pub(crate) sequencer: Sequencer,
    pub(crate) stance: Option<Caused<Stance>>,
    pub(crate) cycle: Option<Caused<MotionCommand>>,
    pub(crate) physics: Option<Caused<PhysicsState>>,
    pub(crate) effects: Effects,
    pub(crate) wire_physics: Option<PhysicsState>,
    pub(crate) wire_stance: Option<Stance>,
    pub(crate) wire_cycle: Option<MotionCommand>,
    /// The last input that gave a motion state.
    pub(crate) last_command: Option<usize>,
    /// The last message that changed the clip queue, to which hooks are credited.
    hook_cause: MessageId,
    /// The MoveTo or TurnTo that is under way, as an index into the entity's steers.
    steering: Option<u32>,
    pub(super) scale: f32,
}

impl ClientObject {
    /// An object of which nothing is known yet.
    pub(crate) fn new(rig: Arc<Rig>, time: Time) -> Self {
        Self {
            sequencer: Sequencer::start(rig, time),
            stance: None,
            cycle: None,
            physics: None,
            effects: Effects::default(),
            wire_physics: None,
            wire_stance: None,
            wire_cycle: None,
            last_command: None,
            hook_cause: MessageId(0),
            steering: None,
            scale: 1.0,
        }
    }

    /// Advances to the input and applies it. For a spawn, `self` must be new.
    pub(crate) fn take_input(&mut self, entity: &Entity, index: usize, observer: Observer<'_>) {
        let record = &entity.inputs[index];
        let cause = Cause::of(record);
        self.advance_to(entity, record.since.time, observer);
        match &record.value {
            ClientInput::Spawn(spawn) => self.spawn(spawn, cause, observer),
            ClientInput::Motion(state, sender) => {
                self.note_wire_motion(state);
                self.steering = None;
                self.command(state, *sender, cause, observer);
            }
            ClientInput::Steer(number) => {
                let steer = &entity.steers[*number as usize].value;
                self.wire_stance = Some(steer.stance);
                self.wire_cycle = None;
                self.steering = Some(*number).filter(|_| steer.sets_off);
                let state = if steer.sets_off { steer.underway() } else { steer.arrived() };
                self.command(&state, Sender::Server, cause, observer);
            }
            ClientInput::State(state) => return self.set_state(*state, cause, observer),
        }
        self.last_command = Some(index);
    }

    fn spawn(&mut self, spawn: &Spawn, cause: Cause, observer: Observer<'_>) {
        self.scale = spawn.description.scale;
        self.hook_cause = cause.message;
        if let Some(state) = &spawn.motion {
            self.note_wire_motion(state);
            observer(ClientEvent::Command(&self.sequencer, state, Sender::Server, cause));
            self.sequencer.apply(state);
        }
        self.sequencer.enter_world();
        self.note_motion(cause, observer);
        self.set_state(spawn.state, cause, observer);
    }

    /// Takes a PhysicsState from the wire. As an object hides or shows, the client also switches its collisions.
    fn set_state(&mut self, sent: PhysicsState, cause: Cause, observer: Observer<'_>) {
        let was_hidden = self.wire_physics.replace(sent).is_some_and(|old| old.contains(PhysicsState::HIDDEN));
        let is_hidden = sent.contains(PhysicsState::HIDDEN);
        let state = if is_hidden == was_hidden {
            sent
        } else {
            sent.with(PhysicsState::IGNORE_COLLISIONS, is_hidden).with(PhysicsState::REPORT_COLLISIONS, !is_hidden)
        };
        set(&mut self.physics, state, cause, ClientEvent::Physics, observer);
    }

    fn note_wire_motion(&mut self, state: &MotionState) {
        self.wire_stance = Some(state.stance);
        self.wire_cycle = Some(state.forward.command);
    }

    fn command(&mut self, state: &MotionState, sender: Sender, cause: Cause, observer: Observer<'_>) {
        observer(ClientEvent::Command(&self.sequencer, state, sender, cause));
        let shape = |sequencer: &Sequencer| (sequencer.queue().len(), sequencer.stance(), sequencer.substate());
        let before = shape(&self.sequencer);
        self.sequencer.apply_from(state, sender);
        if shape(&self.sequencer) != before {
            self.hook_cause = cause.message;
        }
        self.note_motion(cause, observer);
    }

    fn note_motion(&mut self, cause: Cause, observer: Observer<'_>) {
        if let Some((stance, cycle)) = self.sequencer.stance().zip(self.sequencer.substate()) {
            set(&mut self.stance, stance, cause, ClientEvent::Stance, observer);
            set(&mut self.cycle, cycle.command, cause, ClientEvent::Cycle, observer);
        }
    }

    pub(crate) fn is_steering(&self) -> bool {
        self.steering.is_some()
    }

    /// Lets time pass, with no input on the way.
    pub(crate) fn advance_to(&mut self, entity: &Entity, time: Time, observer: Observer<'_>) {
        let steer = self.steering.map(|number| &entity.steers[number as usize]);
        if let Some(Record { value: steer, cause, .. }) = steer.filter(|steer| steer.value.arrival <= time) {
            self.steering = None;
            self.animate_to(steer.arrival, observer);
            self.command(
                &steer.arrived(),
                Sender::Server,
                Cause::timed(CauseKind::Arrival, *cause, steer.arrival),
                observer,
            );
        }
        self.animate_to(time, observer);
    }

    fn animate_to(&mut self, time: Time, observer: Observer<'_>) {
        let Self { sequencer, physics, effects, hook_cause, scale, .. } = self;
        let stand_in = sequencer.rig().is_stand_in();
        sequencer.advance_to(time, &mut |fired: FiredHook| {
            let effect = &fired.effect;
            let kind =
                CauseKind::Hook { name: effect.name(), animation: fired.animation, frame: fired.frame, stand_in };
            let cause = Cause::timed(kind, *hook_cause, fired.time);
            observer(ClientEvent::Hook(&fired, cause));
            let (flag, on) = match *effect {
                HookEffect::Ethereal(on) => (PhysicsState::ETHEREAL, on),
                HookEffect::NoDraw(on) => (PhysicsState::NO_DRAW, on),
                _ => return effects.apply(effect, fired.time, *scale),
            };
            if let Some(old) = *physics {
                set(physics, old.value.with(flag, on), cause, ClientEvent::Physics, observer);
            }
        });
    }
}

/// Keeps the old cause if the value stays the same: a hook that repeats what a SetState did has not caused it.
fn set<T: Copy + PartialEq>(
    slot: &mut Option<Caused<T>>,
    value: T,
    cause: Cause,
    event: fn(T, Cause) -> ClientEvent<'static>,
    observer: Observer<'_>,
) {
    if slot.is_none_or(|old| old.value != value) {
        *slot = Some(Caused { value, cause });
        observer(event(value, cause));
    }
}
