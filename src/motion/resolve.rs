//! The client's rules for turning one command into clips.

use glam::Vec3;
use smallvec::SmallVec;

use super::queue::ClipQueue;
use super::{Clip, Entry, Outcome, Refusal, TableLookup};
use crate::assets::{MotionData, MotionKey, MotionTable, Rig};
use crate::types::{MotionCommand, Paced, Stance};

/// The client takes a smaller speed for zero.
const TINY_SPEED: f32 = 0.0002;

/// A modifier that is also a cycle can displace another, which is then applied again. With some tables that would
/// go on for ever, so it stops at this depth.
const DEEPEST_REAPPLY: u8 = 2;
const MOST_MODIFIERS: usize = 8;

/// The stance, cycle and modifiers that stay in effect until a command changes them.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct HeldMotion {
    pub(super) style: Stance,
    pub(super) substate: Paced,
    /// Newest first.
    pub(super) modifiers: SmallVec<[Paced; 2]>,
    pub(super) velocity: Vec3,
    pub(super) omega: Vec3,
}

impl HeldMotion {
    pub(super) fn new(style: Stance, command: MotionCommand) -> Self {
        let velocity = Vec3::ZERO;
        let omega = Vec3::ZERO;
        Self { style, substate: Paced::normal(command), modifiers: SmallVec::new(), velocity, omega }
    }
}

type FoundEntry<'a> = Option<(Entry, &'a MotionData)>;
type Resolved = Result<Outcome, Refusal>;

pub(super) struct Resolver<'a> {
    pub(super) rig: &'a Rig,
    pub(super) table: &'a MotionTable,
    pub(super) held: &'a mut HeldMotion,
    pub(super) queue: &'a mut ClipQueue,
    /// Where to note each key tried, if anyone asks.
    pub(super) lookups: Option<&'a mut Vec<TableLookup>>,
    /// The command to credit new clips to.
    pub(super) cause: Option<MotionCommand>,
    /// How many rounds of reapplying modifiers are under way.
    pub(super) depth: u8,
}

impl<'a> Resolver<'a> {
    pub(super) fn perform(&mut self, motion: Paced) -> Resolved {
        // Every message that turns or steps in place also says Ready, which must not stop the turn or step.
        if motion.command == self.default() && self.held.substate.command.is_modifier() {
            return Ok(Outcome::Unchanged);
        }
        self.try_each_class(motion)
    }

    pub(super) fn stop(&mut self, command: MotionCommand) -> Outcome {
        if command.is_substate() && command == self.held.substate.command {
            return self.try_each_class(Paced::normal(self.default())).unwrap_or(Outcome::Unchanged);
        }
        let Some(index) = self.held.modifiers.iter().position(|modifier| modifier.command == command) else {
            return Outcome::NothingToStop;
        };
        let speed = self.held.modifiers.remove(index).speed;
        self.accelerate_by_modifier(Paced { command, speed: -speed });
        Outcome::ModifierRemoved
    }

    fn try_each_class(&mut self, motion: Paced) -> Resolved {
        let command = motion.command;
        let mut resolved = Err(Refusal::NotAMotion(command));
        if command.is_style() {
            resolved = self.style(motion);
        }
        if resolved.is_err() && command.is_substate() {
            resolved = self.substate(motion);
        }
        if resolved.is_err() && command.is_action() {
            resolved = self.action(motion);
        }
        if resolved.is_err() && command.is_modifier() {
            resolved = self.modifier(motion);
        }
        resolved
    }

    fn style(&mut self, to: Paced) -> Resolved {
        let style = Stance(to.command.0);
        if style == self.held.style {
            return Ok(Outcome::Unchanged);
        }
        let command = *self.table.style_defaults.get(&style).ok_or(Refusal::NoStyle(style))?;
        let cycle = self.cycle(style, command)?;
        let from = self.held.substate;
        let default = self.default();
        let speed = to.speed;
        let exit = if from.command == default { None } else { self.link(from, Paced { command: default, speed }) };
        let (first, second) = match self.link(Paced { command: default, ..from }, to) {
            None => self.links_through_default_style(to.command),
            direct => (direct, None),
        };
        let added = self.rebuild(&[(exit, speed), (first, speed), (second, speed), (Some(cycle), speed)]);
        self.held.style = style;
        Ok(self.enter(cycle.1, Paced { command, speed }, None, added))
    }

    fn links_through_default_style(&mut self, target: MotionCommand) -> (FoundEntry<'a>, FoundEntry<'a>) {
        let hub = self.table.default_style;
        let first = self.link(Paced::normal(self.default()), Paced::normal(hub.command()));
        (first, self.link_in(hub, Paced::normal(self.default_of(hub)), Paced::normal(target)))
    }

    fn substate(&mut self, to: Paced) -> Resolved {
        let style = self.held.style;
        let from = self.held.substate;
        let default = self.default();
        let cycle = match self.cycle(style, to.command) {
            Err(refusal) if style != self.table.default_style => {
                self.cycle(self.table.default_style, to.command).or(Err(refusal))?
            }
            own => own?,
        };
        if cycle.1.only_from_default && from.command != default && from.command != to.command {
            return Err(Refusal::OnlyFromDefault { command: to.command, default, held: from.command });
        }
        let reverses = (from.speed < 0.0) != (to.speed < 0.0);
        if to.command == from.command && !reverses {
            return Ok(self.change_speed(cycle.1, to.speed));
        }
        let (first, second) = match self.link(from, to) {
            direct @ Some(_) if !reverses => (direct, None),
            _ => (self.link(from, Paced::normal(default)), self.link(Paced::normal(default), to)),
        };
        let lone_speed = if reverses { -to.speed } else { to.speed };
        let first_speed = if second.is_some() { from.speed } else { lone_speed };
        let added = self.rebuild(&[(first, first_speed), (second, to.speed), (Some(cycle), to.speed)]);
        let displaced = from.command.is_modifier() && to.command != from.command && to.command != default;
        Ok(self.enter(cycle.1, to, displaced.then_some(from), added))
    }

    /// Takes up a cycle that has just been queued. The substate that it displaced may go on as a modifier.
    fn enter(&mut self, cycle: &MotionData, substate: Paced, displaced: Option<Paced>, added: usize) -> Outcome {
        if cycle.excludes_modifiers {
            self.held.modifiers.clear();
        }
        if let Some(modifier) = displaced {
            self.push_modifier(modifier);
        }
        self.held.substate = substate;
        self.reapply_modifiers();
        Outcome::Queued { links: added.saturating_sub(1) }
    }

    fn change_speed(&mut self, cycle: &MotionData, speed: f32) -> Outcome {
        let old = std::mem::replace(&mut self.held.substate.speed, speed);
        if old.abs() > TINY_SPEED {
            self.queue.change_rate(|rate| rate * (speed / old));
        } else if speed.abs() <= TINY_SPEED {
            self.queue.change_rate(|_| 0.0);
        }
        self.accelerate(cycle, speed - old);
        if speed == old { Outcome::Unchanged } else { Outcome::SpeedChanged }
    }

    fn action(&mut self, action: Paced) -> Resolved {
        let style = self.held.style;
        let held = self.held.substate;
        let default = Paced::normal(self.default());
        let cycle = self.cycle(style, held.command)?;
        let links = if let direct @ Some(_) = self.link(held, action) {
            self.rebuild(&[(direct, action.speed)])
        } else {
            let no_link = Refusal::NoLink { style, held: held.command, action: action.command };
            let out = self.link(held, default).ok_or(no_link)?;
            let main = self.link(default, action).ok_or(no_link)?;
            let back = self.link(default, held);
            self.rebuild(&[(Some(out), 1.0), (Some(main), action.speed), (back, 1.0)])
        };
        self.add(cycle, held.speed);
        self.reapply_modifiers();
        Ok(Outcome::Queued { links })
    }

    fn modifier(&mut self, modifier: Paced) -> Resolved {
        let style = self.held.style;
        let held = self.held.substate.command;
        let command = modifier.command;
        if self.cycle(style, held)?.1.excludes_modifiers {
            return Err(Refusal::ExcludesModifiers(held));
        }
        let data = self.modifier_data(command).ok_or(Refusal::NoModifier(style, command))?;
        if self.is_in_effect(command) {
            self.stop(command);
            if self.is_in_effect(command) {
                return Err(Refusal::StillHeld(command));
            }
        }
        self.push_modifier(modifier);
        self.accelerate(data, modifier.speed);
        Ok(Outcome::ModifierAdded)
    }

    fn is_in_effect(&self, command: MotionCommand) -> bool {
        self.held.modifiers.iter().chain([&self.held.substate]).any(|held| held.command == command)
    }

    fn push_modifier(&mut self, modifier: Paced) {
        self.held.modifiers.truncate(MOST_MODIFIERS - 1);
        self.held.modifiers.insert(0, modifier);
    }

    /// As in the client, this takes the first modifier each time: of two, the newer is applied twice.
    fn reapply_modifiers(&mut self) {
        if self.depth == DEEPEST_REAPPLY {
            for modifier in self.held.modifiers.clone() {
                self.accelerate_by_modifier(modifier);
            }
            return;
        }
        self.depth += 1;
        for _ in 0..self.held.modifiers.len() {
            if !self.held.modifiers.is_empty() {
                let first = self.held.modifiers.remove(0);
                // A modifier that the new cycle refuses just lapses.
                let _ = self.perform(first);
            }
        }
        self.depth -= 1;
    }

    /// Replaces the looping clip with those of the entries found, and returns how many it added.
    fn rebuild(&mut self, items: &[(FoundEntry<'a>, f32)]) -> usize {
        self.queue.pop(self.rig);
        items.iter().filter_map(|&(found, speed)| Some(self.add(found?, speed))).sum()
    }

    pub(super) fn add(&mut self, (entry, data): (Entry, &MotionData), speed: f32) -> usize {
        (self.held.velocity, self.held.omega) = (Vec3::ZERO, Vec3::ZERO);
        self.accelerate(data, speed);
        let mut added = 0;
        for spec in &data.clips {
            if let Some(clip) = self.rig.animations.get(&spec.animation).and_then(|it| Clip::new(spec, it, speed)) {
                self.queue.push(self.rig, Clip { entry: Some(entry), command: self.cause, ..clip });
                added += 1;
            }
        }
        added
    }

    fn accelerate(&mut self, data: &MotionData, speed: f32) {
        self.held.velocity += data.velocity.unwrap_or_default() * speed;
        self.held.omega += data.omega.unwrap_or_default() * speed;
    }

    fn accelerate_by_modifier(&mut self, modifier: Paced) {
        if let Some(data) = self.modifier_data(modifier.command) {
            self.accelerate(data, modifier.speed);
        }
    }

    fn default(&self) -> MotionCommand {
        self.default_of(self.held.style)
    }

    fn default_of(&self, style: Stance) -> MotionCommand {
        self.table.style_defaults.get(&style).copied().unwrap_or_default()
    }

    fn cycle(&mut self, style: Stance, command: MotionCommand) -> Result<(Entry, &'a MotionData), Refusal> {
        self.find(Entry::Cycle(MotionKey::new(style, command))).ok_or(Refusal::NoCycle(style, command))
    }

    fn modifier_data(&mut self, command: MotionCommand) -> Option<&'a MotionData> {
        let own = self.find(Entry::Modifier(MotionKey::new(self.held.style, command)));
        Some(own.or_else(|| self.find(Entry::Modifier(MotionKey::any_style(command))))?.1)
    }

    fn link(&mut self, from: Paced, to: Paced) -> FoundEntry<'a> {
        self.link_in(self.held.style, from, to)
    }

    /// At a negative speed, the link in the other direction serves, played backwards.
    fn link_in(&mut self, style: Stance, from: Paced, to: Paced) -> FoundEntry<'a> {
        let link = |source, target| Entry::Link(MotionKey::new(style, source), target);
        let (first, second) = if from.speed < 0.0 || to.speed < 0.0 {
            (link(to.command, from.command), link(from.command, self.default_of(style)))
        } else {
            (link(from.command, to.command), Entry::Link(MotionKey::any_command(style), to.command))
        };
        self.find(first).or_else(|| self.find(second))
    }

    fn find(&mut self, entry: Entry) -> FoundEntry<'a> {
        let data = entry.find(self.table);
        let lookup = TableLookup { entry, found: data.is_some() };
        if let Some(lookups) = self.lookups.as_mut().filter(|lookups| !lookups.contains(&lookup)) {
            lookups.push(lookup);
        }
        Some((entry, data?))
    }
}
