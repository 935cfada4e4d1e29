//! The clip queue and the passing of time. The first clip is playing and the last one loops.

use std::collections::VecDeque;

use super::clip::{TICKS_PER_NANOSECOND, Ticks};
use super::pending::PendingLinks;
use super::pose::LeftoverFrames;
use super::{Clip, FiredHook};
use crate::assets::{Hook, HookEffect, KeyFrame, Rig};
use crate::types::{MotionCommand, Time};

/// The client's queue has no limit. Ours gives up its oldest links past this, which is minutes of backlog.
pub(super) const MOST_CLIPS: usize = 256;

/// What a step of time did, besides firing hooks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct AdvanceCounts {
    /// The done events that the client would count in a single step of this length.
    pub(crate) links_done: u64,
    /// The hooks of the laps that were skipped.
    pub(crate) hooks_skipped: u64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct ClipQueue {
    pub(super) clips: VecDeque<Clip>,
    /// The place in the first clip.
    pub(super) place: Ticks,
    /// Whether the first clip has been on show for any time at all.
    shown: bool,
    pub(super) leftovers: LeftoverFrames,
    pub(super) pending: PendingLinks,
}

/// One step of time in progress.
pub(super) struct TimeStep<'a, F> {
    pub(super) rig: &'a Rig,
    pub(super) end: Time,
    /// The part of the step that is still to be played.
    pub(super) left: Ticks,
    /// About how many hooks to report from whole laps, besides the first and last lap.
    pub(super) most_hooks: u64,
    pub(super) on_hook: &'a mut F,
}

impl ClipQueue {
    pub(super) fn push(&mut self, rig: &Rig, clip: Clip) {
        self.clips.push_back(clip);
        if self.clips.len() == 1 {
            self.rewind();
        } else if self.clips.len() > MOST_CLIPS {
            self.drop_playing(rig);
            self.pending.link_done();
        }
    }

    /// Removes the looping clip.
    pub(super) fn pop(&mut self, rig: &Rig) {
        if self.clips.len() == 1 {
            self.drop_playing(rig);
        } else {
            self.clips.pop_back();
        }
    }

    /// Changes the rate of the looping clip, which keeps its position.
    pub(super) fn change_rate(&mut self, change: impl FnOnce(f32) -> f32) {
        let is_playing = self.clips.len() == 1;
        let Some(clip) = self.clips.back_mut() else { return };
        let changed = clip.at_rate(change(clip.rate));
        if is_playing && changed != *clip {
            self.place = changed.place(clip.position(self.place));
        }
        *clip = changed;
    }

    /// Notes a command that succeeded, drops the links that it makes redundant, and returns their number.
    pub(super) fn note_command(&mut self, rig: &Rig, command: MotionCommand, links: usize) -> usize {
        let redundant = self.pending.push(command, links);
        self.drop_newest_links(rig, redundant)
    }

    /// Returns how many there were.
    pub(super) fn drop_all_links(&mut self, rig: &Rig) -> usize {
        self.pending = PendingLinks::default();
        self.drop_newest_links(rig, usize::MAX)
    }

    fn drop_newest_links(&mut self, rig: &Rig, count: usize) -> usize {
        let links = self.clips.len().saturating_sub(1);
        let kept = links.saturating_sub(count);
        if kept < links {
            self.clips.drain(kept.max(1)..links);
            if kept == 0 {
                self.drop_playing(rig);
            }
        }
        links - kept
    }

    fn drop_playing(&mut self, rig: &Rig) {
        if let Some(clip) = self.clips.pop_front().filter(|_| self.shown) {
            let count = clip.split(self.place).0.min(clip.frame_count() - 1);
            self.leftovers.leave(rig, clip.animation, clip.frame_after(count));
        }
        self.rewind();
    }

    fn rewind(&mut self) {
        self.place = self.clips.front().map_or(0, Clip::start);
        self.shown = false;
    }

    pub(super) fn advance<F: FnMut(FiredHook)>(&mut self, mut step: TimeStep<'_, F>) -> AdvanceCounts {
        let had_links = self.clips.len() > 1;
        let mut advanced = AdvanceCounts::default();
        let mut ends: u64 = 0;
        while self.clips.len() > 1 && self.play(&mut step) {
            self.drop_playing(step.rig);
            self.pending.link_done();
            ends += 1;
        }
        if self.clips.len() == 1 {
            ends = ends.saturating_add(self.play_laps(&mut step, &mut advanced));
        }
        advanced.links_done = if had_links { ends } else { 0 };
        advanced
    }

    /// Plays the looping clip for the rest of the step, and returns how often it ended.
    fn play_laps<F: FnMut(FiredHook)>(&mut self, step: &mut TimeStep<'_, F>, advanced: &mut AdvanceCounts) -> u64 {
        if !self.play(step) {
            return 0;
        }
        let clip = self.clips[0];
        let lap = clip.end() - clip.start();
        let laps = step.left / lap;
        let hooks = if laps > 0 { hooks_on(step.rig, &clip, 0..clip.frame_count()).count() as u64 } else { 0 };
        // Frames without hooks take time to scan too, so a hundred of them count as one hook.
        let cost = hooks + u64::from(clip.frame_count()) / 100;
        let listed = if hooks == 0 { 0 } else { laps.min(Ticks::from((step.most_hooks / cost).max(1))) };
        let skipped = (laps - listed).saturating_sub(Ticks::from(hooks > 0));
        for _ in 0..listed {
            self.place = clip.start();
            self.play(step);
        }
        step.left -= skipped * lap;
        self.place = clip.start();
        while self.play(step) {
            self.place = clip.start();
        }
        let saturated = |count: Ticks| u64::try_from(count).unwrap_or(u64::MAX);
        advanced.hooks_skipped = saturated(skipped).saturating_mul(hooks);
        saturated(laps + 1)
    }

    /// Plays the first clip until it or the step ends. Returns whether the clip did.
    fn play<F: FnMut(FiredHook)>(&mut self, step: &mut TimeStep<'_, F>) -> bool {
        let clip = self.clips[0];
        self.shown |= step.left > 0;
        if clip.is_still() {
            return false;
        }
        let from = self.place;
        let end = clip.end();
        let frame_ticks = clip.frame_ticks();
        let reach = from + step.left;
        self.place = reach.min(end);
        step.left = reach - self.place;
        let left_behind = (from / frame_ticks) as u32..(self.place / frame_ticks) as u32;
        for (count, hook) in hooks_on(step.rig, &clip, left_behind) {
            let ago = (reach - Ticks::from(count + 1) * frame_ticks) / TICKS_PER_NANOSECOND;
            let time = Time(step.end.0.saturating_sub_unsigned(ago as u64));
            if hook.effect == HookEffect::AnimationDone {
                self.pending.link_done();
            }
            let effect = hook.effect;
            let frame = clip.frame_after(count);
            (step.on_hook)(FiredHook { effect, animation: clip.animation, frame, time });
        }
        self.place == end
    }
}

/// The hooks that fire as a clip leaves some of its frames, which are counted from its start.
fn hooks_on<'a>(rig: &'a Rig, clip: &'a Clip, counts: std::ops::Range<u32>) -> impl Iterator<Item = (u32, &'a Hook)> {
    let frames: &[KeyFrame] = rig.key_frames(clip.animation);
    // Hooks fire as play leaves a frame. A clip ends on its final frame, so that frame's hooks never fire.
    (counts.start..counts.end.min(clip.frame_count() - 1)).flat_map(move |count| {
        let hooks = frames.get(clip.frame_after(count) as usize).map_or(&[][..], |frame| &frame.hooks);
        hooks.iter().filter(|hook| clip.fires(hook.direction)).map(move |hook| (count, hook))
    })
}
