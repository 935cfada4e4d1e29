//! The sequencer of one object.

use std::sync::Arc;

use glam::Vec3;

use super::clip::ticks_between;
use super::queue::{ClipQueue, TimeStep};
use super::resolve::{HeldMotion, Resolver};
use super::root_motion::{Pace, RootMotion, has_strides};
use super::{AdvanceCounts, Clip, Entry, FiredHook, LookupStep, MotionSlot, Outcome, Played, Refusal, Request, pose};
use crate::assets::{ClipSpec, HookEffect, MotionKey, Placement, Rig};
use crate::types::{Action, DatId, LocalTransform, MotionCommand, MotionState, Paced, PartPose, Stance, Time};

/// Speeds are clamped to this, which is far above any that a server sends on purpose.
const FASTEST_SPEED: f32 = 1e4;
const DEFAULT_ANIMATION_RATE: f32 = 30.0;
/// About how many hooks a [`Played`] lists. Laps beyond that are skipped, and their hooks counted.
pub(super) const MOST_LISTED_HOOKS: u64 = 100_000;

/// Plays one object's motion commands as the client does. A clone is a checkpoint.
#[derive(Clone, Debug)]
pub struct Sequencer {
    rig: Arc<Rig>,
    time: Time,
    /// `None` if there is no table to start from.
    held: Option<HeldMotion>,
    queue: ClipQueue,
    placement: Placement,
    server_stamp: u16,
    own_stamp: Option<u16>,
}

/// Where a motion state comes from, which decides the actions that play.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sender {
    Server,
    /// The server, about the client's own player, who has already played the autonomous actions.
    ServerToPlayer,
    /// The player's own input. Its action stamps are counted apart from the server's.
    Player,
}

/// A place in an animation.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlayingFrame {
    /// The animation's id. A stand-in's ids are acreplay's own.
    pub animation: DatId,
    /// A fractional frame number. Its floor is the key frame shown.
    pub frame: f64,
}

impl Sequencer {
    /// Starts on the table's default cycle, or else on the Setup's default animation.
    pub fn start(rig: Arc<Rig>, time: Time) -> Self {
        let cycle = rig.table.as_ref().and_then(|table| {
            let command = *table.style_defaults.get(&table.default_style)?;
            Some((
                Entry::Cycle(MotionKey::new(table.default_style, command)),
                HeldMotion::new(table.default_style, command),
            ))
        });
        Self::start_on(rig, cycle, time)
    }

    /// Starts on any one entry of the table, whose last clip then loops.
    pub(crate) fn preview(rig: Arc<Rig>, entry: Entry, time: Time) -> Self {
        let held = HeldMotion::new(entry.key().style().unwrap_or_default(), entry.key().command().unwrap_or_default());
        Self::start_on(rig, Some((entry, held)), time)
    }

    fn start_on(rig: Arc<Rig>, start: Option<(Entry, HeldMotion)>, time: Time) -> Self {
        let mut queue = ClipQueue::default();
        let held = start.and_then(|(entry, mut held)| {
            let table = rig.table.as_deref()?;
            let data = entry.find(table)?;
            Resolver { rig: &rig, table, held: &mut held, queue: &mut queue, lookups: None, cause: None, depth: 0 }
                .add((entry, data), 1.0);
            Some(held)
        });
        if let Some(clip) = default_clip(&rig).filter(|_| queue.clips.is_empty()) {
            queue.push(&rig, clip);
        }
        Self { rig, time, held, queue, placement: Placement::RESTING, server_stamp: 0, own_stamp: None }
    }

    /// Drops every link, so that an object appears in its final pose. Call it after the state in a CreateObject.
    pub fn enter_world(&mut self) {
        self.queue.drop_all_links(&self.rig);
    }

    /// Chooses the still pose that shows while no clip plays.
    pub(crate) fn set_placement(&mut self, placement: Placement) {
        self.placement = placement;
    }

    /// Applies a state from the server at the current time. A part of it that the table cannot serve is refused and
    /// changes nothing, while the other parts still apply. Returns the first refusal, if there was one.
    pub fn apply(&mut self, state: &MotionState) -> Option<Refusal> {
        self.apply_from(state, Sender::Server)
    }

    pub(crate) fn apply_from(&mut self, state: &MotionState, sender: Sender) -> Option<Refusal> {
        self.run(state, sender, None)
    }

    /// Starts or stops one command, as steering does. `Ok(false)` means that there was nothing to stop.
    pub(crate) fn request(&mut self, request: Request) -> Result<bool, Refusal> {
        self.queue.pending.forget_played();
        let slot = MotionSlot::Forward;
        let mut step = LookupStep { slot, request, lookups: Vec::new(), outcome: Outcome::Unchanged, links_dropped: 0 };
        self.resolve(&mut step, false).map(|outcome| outcome != Outcome::NothingToStop)
    }

    /// What applying a state now would do, step by step.
    pub(crate) fn explain(&self, state: &MotionState, sender: Sender) -> Vec<LookupStep> {
        let mut steps = Vec::new();
        self.clone().run(state, sender, Some(&mut steps));
        steps
    }

    fn run(&mut self, state: &MotionState, sender: Sender, mut steps: Option<&mut Vec<LookupStep>>) -> Option<Refusal> {
        self.queue.pending.forget_played();
        let or_stop = |motion: Option<Paced>, command| motion.map_or(Request::Stop(command), Request::Do);
        let held = [
            (MotionSlot::Stance, Request::Do(Paced::normal(state.stance.command())), None),
            (MotionSlot::Forward, Request::Do(state.forward), None),
            (MotionSlot::Sidestep, or_stop(state.sidestep, MotionCommand::SIDESTEP_RIGHT), None),
            (MotionSlot::Turn, or_stop(state.turn, MotionCommand::TURN_RIGHT), None),
        ];
        let actions = state.actions.iter().map(|action| {
            (MotionSlot::Action, Request::Do(Paced { command: action.command, speed: action.speed }), Some(action))
        });
        let mut first_refusal = None;
        for (slot, request, action) in held.into_iter().chain(actions) {
            let mut step =
                LookupStep { slot, request, lookups: Vec::new(), outcome: Outcome::Unchanged, links_dropped: 0 };
            step.outcome = match action.and_then(|action| self.skip(action, sender)) {
                Some(skipped) => skipped,
                None => self.resolve(&mut step, steps.is_some()).unwrap_or_else(Outcome::Refused),
            };
            first_refusal = first_refusal.or(step.refusal());
            if let Some(steps) = &mut steps {
                steps.push(step);
            }
        }
        first_refusal
    }

    /// The reason not to play an action. If there is none, its stamp becomes the last one played.
    fn skip(&mut self, action: &Action, sender: Sender) -> Option<Outcome> {
        let stamp = action.stamp & 0x7FFF;
        let last = if sender == Sender::Player { self.own_stamp } else { Some(self.server_stamp) };
        let is_newer = |last: u16| if stamp.abs_diff(last) < 0x4000 { stamp > last } else { stamp < last };
        if let Some(last) = last.filter(|&last| !is_newer(last)) {
            return Some(Outcome::OldStamp { stamp, last });
        }
        match sender {
            Sender::ServerToPlayer if action.autonomous => return Some(Outcome::Echo),
            Sender::Player => self.own_stamp = Some(stamp),
            _ => self.server_stamp = stamp,
        }
        None
    }

    fn resolve(&mut self, step: &mut LookupStep, note_lookups: bool) -> Result<Outcome, Refusal> {
        let rig = &*self.rig;
        let queue = &mut self.queue;
        let (Some(table), Some(held)) = (rig.table.as_deref(), self.held.as_mut()) else {
            return match step.request {
                Request::Stop(_) => Ok(Outcome::NothingToStop),
                Request::Do(_) => Err(if rig.table.is_some() { Refusal::NoStart } else { Refusal::NoTable }),
            };
        };
        let command = if let Request::Do(motion) = step.request { motion.command } else { MotionCommand::READY };
        if command == MotionCommand::DEAD {
            step.links_dropped = queue.drop_all_links(rig);
        }
        let lookups = note_lookups.then_some(&mut step.lookups);
        let mut resolver = Resolver { rig, table, held, queue, lookups, cause: Some(command), depth: 0 };
        let outcome = match step.request {
            Request::Do(motion) => resolver.perform(Paced { speed: usable(motion.speed), ..motion })?,
            Request::Stop(command) => resolver.stop(command),
        };
        if outcome != Outcome::NothingToStop {
            let links = if let Outcome::Queued { links } = outcome { links } else { 0 };
            step.links_dropped += queue.note_command(rig, command, links);
        }
        Ok(outcome)
    }

    /// Plays up to `time`, and returns what happened on the way. An earlier time does nothing: to go back, keep a
    /// clone. After about 100,000 hooks, whole laps of a cycle are skipped and their hooks only counted.
    pub fn play_to(&mut self, time: Time) -> Played {
        let mut played = Played::default();
        self.play_into(time, MOST_LISTED_HOOKS, &mut played);
        played
    }

    /// Plays up to `time`, and adds to `played` until it lists about `most_hooks`.
    pub(super) fn play_into(&mut self, time: Time, most_hooks: u64, played: &mut Played) {
        let room = most_hooks.saturating_sub(played.hooks.len() as u64);
        let counts = self.advance_listing(time, room, &mut |hook| played.hooks.push(hook));
        played.hooks_skipped = played.hooks_skipped.saturating_add(counts.hooks_skipped);
        played.links_done = played.links_done.saturating_add(counts.links_done);
    }

    /// Plays up to `time`; an earlier time does nothing. The cost does not grow with the distance: of the
    /// whole laps of a cycle, only the first and the last report their hooks.
    pub(crate) fn advance_to(&mut self, time: Time, on_hook: &mut impl FnMut(FiredHook)) -> AdvanceCounts {
        self.advance_listing(time, 0, on_hook)
    }

    /// As [`Self::advance_to`], but skips laps only once about `most_hooks` of their hooks have been reported.
    pub(crate) fn advance_listing(
        &mut self,
        time: Time,
        most_hooks: u64,
        on_hook: &mut impl FnMut(FiredHook),
    ) -> AdvanceCounts {
        if time <= self.time {
            return AdvanceCounts::default();
        }
        let left = ticks_between(std::mem::replace(&mut self.time, time), time);
        self.queue.advance(TimeStep { rig: &self.rig, end: time, left, most_hooks, on_hook })
    }

    /// How far the next `span` of play will carry the object; `None` if that is too many frames to follow.
    pub(crate) fn root_motion(&self, span: Time) -> Option<RootMotion> {
        let pace = Pace { velocity: self.velocity().as_dvec3(), omega: self.omega().as_dvec3() };
        RootMotion::of(&self.rig, &self.queue, pace, ticks_between(Time::ZERO, span))
    }

    /// Whether play from here on can neither move the object nor change how it collides.
    pub(crate) fn is_inert(&self) -> bool {
        self.velocity() == Vec3::ZERO
            && self.omega() == Vec3::ZERO
            && !self.queue().any(|clip| has_strides(&self.rig, clip))
            && !self.queued_hooks().any(|effect| matches!(effect, HookEffect::Ethereal(_) | HookEffect::SetOmega(_)))
    }

    /// The hooks of the animations that are queued and are not held still.
    pub(crate) fn queued_hooks(&self) -> impl Iterator<Item = HookEffect> {
        let frames = self.queue().filter(|clip| !clip.is_still()).flat_map(|clip| self.rig.key_frames(clip.animation));
        frames.flat_map(|frame| &frame.hooks).map(|hook| hook.effect)
    }

    /// Whether a command's links have yet to finish.
    pub(crate) fn has_pending_links(&self) -> bool {
        self.queue.pending.has_links()
    }

    /// The time that it has played up to.
    pub(crate) fn time(&self) -> Time {
        self.time
    }

    pub(crate) fn rig(&self) -> &Arc<Rig> {
        &self.rig
    }

    /// The current stance; `None` without a usable table.
    pub fn stance(&self) -> Option<Stance> {
        Some(self.held.as_ref()?.style)
    }

    /// The held command, such as `Ready` or `On`. Its cycle plays once the queued links have ended.
    pub fn cycle(&self) -> Option<MotionCommand> {
        Some(self.substate()?.command)
    }

    /// The held command, such as `Ready` or `On`, and its speed.
    pub(crate) fn substate(&self) -> Option<Paced> {
        Some(self.held.as_ref()?.substate)
    }

    /// Newest first.
    pub(crate) fn modifiers(&self) -> &[Paced] {
        self.held.as_ref().map_or(&[], |held| &held.modifiers)
    }

    /// Metres a second in the object's own space, from the cycle and the modifiers.
    pub(crate) fn velocity(&self) -> Vec3 {
        self.held.as_ref().map_or(Vec3::ZERO, |held| held.velocity)
    }

    /// Radians a second about each axis.
    pub(crate) fn omega(&self) -> Vec3 {
        self.held.as_ref().map_or(Vec3::ZERO, |held| held.omega)
    }

    /// The first clip is playing, and the last one loops.
    pub(crate) fn queue(&self) -> impl ExactSizeIterator<Item = &Clip> {
        self.queue.clips.iter()
    }

    /// The animation and frame on show; `None` if the object holds a still pose of its Setup.
    pub fn playing(&self) -> Option<PlayingFrame> {
        let clip = self.queue.clips.front()?;
        Some(PlayingFrame { animation: clip.animation, frame: clip.position(self.queue.place) })
    }

    /// Where each part of the Setup is. Like the client, this gives a whole key frame and never a blend of two.
    pub fn parts(&self) -> Vec<PartPose> {
        self.pose().into_iter().map(LocalTransform::to_part_pose).collect()
    }

    /// A frame for each part of the Setup, in the object's space and unscaled. It is a whole key frame.
    pub(crate) fn pose(&self) -> Vec<LocalTransform> {
        pose::key_pose(&self.rig, &self.queue, self.placement)
    }

    /// The pose blended towards the next key frame, which the client never shows.
    pub(crate) fn smoothed_pose(&self) -> Vec<LocalTransform> {
        let mut pose = self.pose();
        pose::smooth(&self.rig, &self.queue, &mut pose);
        pose
    }
}

/// Equal sequencers play the same rig, and behave alike from here on.
impl PartialEq for Sequencer {
    fn eq(&self, other: &Self) -> bool {
        let scalars = |it: &Self| (Arc::as_ptr(&it.rig), it.time, it.placement, it.server_stamp, it.own_stamp);
        scalars(self) == scalars(other) && self.held == other.held && self.queue == other.queue
    }
}

fn default_clip(rig: &Rig) -> Option<Clip> {
    let animation = rig.setup.default_animation?;
    let spec = ClipSpec { animation, low: 0, high: -1, rate: DEFAULT_ANIMATION_RATE };
    Clip::new(&spec, rig.animations.get(&animation)?, 1.0)
}

fn usable(speed: f32) -> f32 {
    if speed.is_nan() { 1.0 } else { speed.clamp(-FASTEST_SPEED, FASTEST_SPEED) }
}
