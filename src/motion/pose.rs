//! Poses: where each part of a Setup is.

use glam::{Quat, Vec4};
use smallvec::SmallVec;

use super::queue::ClipQueue;
use crate::assets::{Placement, Rig};
use crate::types::{DatId, LocalTransform};

/// The key frames that earlier clips stopped on, widest first. They pose the parts that a later clip lacks.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct LeftoverFrames(SmallVec<[(DatId, u32); 2]>);

impl LeftoverFrames {
    pub(super) fn leave(&mut self, rig: &Rig, animation: DatId, frame: u32) {
        let width = parts(rig, animation, frame).len();
        self.0.retain(|&mut (animation, frame)| parts(rig, animation, frame).len() > width);
        self.0.push((animation, frame));
    }
}

fn parts(rig: &Rig, animation: DatId, frame: u32) -> &[LocalTransform] {
    rig.key_frames(animation).get(frame as usize).map_or(&[], |frame| &frame.parts)
}

/// A frame for every part: from the playing key frame, else the last clip to pose it, else the placement.
pub(super) fn key_pose(rig: &Rig, queue: &ClipQueue, placement: Placement) -> Vec<LocalTransform> {
    let playing = queue.clips.front().map(|clip| (clip.animation, clip.frame_after(clip.split(queue.place).0)));
    let animated = playing.iter().chain(queue.leftovers.0.iter().rev()).map(|&(id, frame)| parts(rig, id, frame));
    let still = rig.setup.placement(placement).map(|frame| &frame.parts[..]);
    let count = rig.setup.parts.len();
    let mut pose = Vec::with_capacity(count);
    for layer in animated.chain(still) {
        pose.extend(layer.iter().take(count).skip(pose.len()));
    }
    pose.resize(count, LocalTransform::IDENTITY);
    pose
}

/// Moves a key pose towards the next key frame, by the part of this one that has passed.
pub(super) fn smooth(rig: &Rig, queue: &ClipQueue, pose: &mut [LocalTransform]) {
    let Some(clip) = queue.clips.front().filter(|clip| !clip.is_still()) else { return };
    let (count, fraction) = clip.split(queue.place);
    let (next, count) =
        if count + 1 < clip.frame_count() { (clip, count + 1) } else { (queue.clips.get(1).unwrap_or(clip), 0) };
    let unit = |rotation: Quat| Vec4::from(rotation).try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4);
    for (from, to) in pose.iter_mut().zip(parts(rig, next.animation, next.frame_after(count))) {
        from.origin = from.origin.lerp(to.origin, fraction as f32);
        from.rotation = unit(from.rotation).slerp(unit(to.rotation), fraction as f32);
    }
}
