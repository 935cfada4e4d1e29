//! Root motion: how far playing an animation carries the object itself.

use glam::{DQuat, DVec3};

use super::Clip;
use super::clip::{Ticks, seconds};
use super::queue::ClipQueue;
use crate::assets::Rig;
use crate::types::LocalTransform;

/// The most frames that one span may play. At 30 spans a second, that is a thousand times the usual rate.
const MOST_FRAMES: u32 = 1024;

/// A move and a turn, in the axes that the object had before them. The move is not yet scaled.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct RootMotion {
    pub(crate) translation: DVec3,
    pub(crate) rotation: DQuat,
}

/// The velocity and omega of the held cycle and its modifiers, which apply to whichever clip is playing.
#[derive(Clone, Copy)]
pub(super) struct Pace {
    pub(super) velocity: DVec3,
    pub(super) omega: DVec3,
}

impl RootMotion {
    /// What playing the queue for `left` would do; `None` if that is too many frames.
    pub(super) fn of(rig: &Rig, queue: &ClipQueue, pace: Pace, mut left: Ticks) -> Option<Self> {
        let mut motion = Self::default();
        let mut frames = 0;
        let mut clips = queue.clips.iter().chain(queue.clips.back().into_iter().cycle()).peekable();
        let mut place = queue.place;
        while let Some(clip) = clips.next() {
            if clip.is_still() {
                motion.coast(pace, seconds(left));
                break;
            }
            let frame_ticks = clip.frame_ticks();
            let reach = place + left;
            let first = (place / frame_ticks) as u32;
            // A clip ends on its final frame, and so never leaves it behind.
            let end = (reach / frame_ticks).min(Ticks::from(clip.frame_count() - 1)) as u32;
            frames += 1 + end.saturating_sub(first);
            if frames > MOST_FRAMES {
                return None;
            }
            (first..end).for_each(|count| motion.play_frame(rig, clip, clip.frame_after(count), pace));
            let Some(beyond) = reach.checked_sub(frame_ticks * Ticks::from(clip.frame_count())) else { break };

            // The client makes up for that frame with a `low` one, so going forward `low` counts twice.
            let next = clips.peek()?;
            if clip.rate < 0.0 {
                motion.play_frame(rig, clip, clip.low, pace);
            }
            if next.rate > 0.0 {
                motion.play_frame(rig, next, next.low, pace);
            }
            place = next.start();
            left = beyond;
        }
        Some(motion)
    }

    fn play_frame(&mut self, rig: &Rig, clip: &Clip, frame: u32, pace: Pace) {
        if let Some(stride) = position_frames(rig, clip).get(frame as usize) {
            if clip.rate > 0.0 {
                self.translation += self.rotation * stride.origin.as_dvec3();
                self.rotation *= stride.unit_rotation();
            } else {
                self.rotation *= stride.unit_rotation().conjugate();
                self.translation -= self.rotation * stride.origin.as_dvec3();
            }
        }
        self.coast(pace, 1.0 / f64::from(clip.rate.abs()));
    }

    /// Unlike a position frame, the velocity is not turned by the rotation so far.
    fn coast(&mut self, pace: Pace, seconds: f64) {
        self.translation += pace.velocity * seconds;
        if pace.omega != DVec3::ZERO {
            self.rotation *= DQuat::from_scaled_axis(pace.omega * seconds);
        }
    }
}

fn position_frames<'a>(rig: &'a Rig, clip: &Clip) -> &'a [LocalTransform] {
    rig.animations.get(&clip.animation).map_or(&[], |animation| &animation.root_motion)
}

/// Whether playing a clip moves the object.
pub(super) fn has_strides(rig: &Rig, clip: &Clip) -> bool {
    !clip.is_still() && position_frames(rig, clip).iter().any(|&stride| stride != LocalTransform::IDENTITY)
}
