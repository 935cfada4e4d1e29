//! What hooks have done to an object's looks.

use glam::{Quat, Vec3};

use crate::assets::HookEffect;
use crate::types::{DatId, Time};
use crate::world::reported::travel::fraction;

/// A number that changes at an even rate between two times.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Ramp {
    from: f32,
    to: f32,
    start: Time,
    end: Time,
}

impl Ramp {
    fn new(from: f32, to: f32, start: Time, seconds: f32) -> Self {
        Self { from, to, start, end: start + Time::from_seconds(seconds.max(0.0).into()) }
    }

    fn at(&self, time: Time) -> f32 {
        self.from + (self.to - self.from) * fraction(self.start, self.end, time) as f32
    }
}

/// Parts beyond this many cannot exist, as the wire numbers them with a byte.
const MOST_PARTS: u32 = 256;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Effects {
    replaced: Vec<(u8, DatId)>,
    scale: Option<Ramp>,
    /// By part; `None` is the whole object.
    translucency: Vec<(Option<u32>, Ramp)>,
    spin: Option<Spin>,
}

/// A steady turning, which a SetOmega hook started.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Spin {
    start: Time,
    rotation_at_start: Quat,
    omega: Vec3,
}

impl Effects {
    /// `scale` is the object's own, from its description.
    pub(crate) fn apply(&mut self, effect: &HookEffect, time: Time, scale: f32) {
        match *effect {
            HookEffect::ReplaceObject { part, model } => {
                self.replaced.retain(|old| old.0 != part);
                self.replaced.push((part, model));
            }
            HookEffect::Scale { end, seconds } => {
                self.scale = Some(Ramp::new(self.scale(time).unwrap_or(scale), end, time, seconds));
            }
            HookEffect::Transparent(fade) if fade.part.is_none_or(|part| part < MOST_PARTS) => {
                self.translucency.retain(|old| fade.part.is_some() && old.0 != fade.part);
                self.translucency.push((fade.part, Ramp::new(fade.start, fade.end, time, fade.seconds)));
            }
            HookEffect::SetOmega(omega) if self.spin.is_none_or(|spin| spin.omega != omega) => {
                self.spin = Some(Spin { start: time, rotation_at_start: self.spin(time), omega });
            }
            _ => {}
        }
    }

    /// Each part that a hook gave another model.
    pub(crate) fn replaced_parts(&self) -> &[(u8, DatId)] {
        &self.replaced
    }

    pub(crate) fn scale(&self, time: Time) -> Option<f32> {
        self.scale.map(|ramp| ramp.at(time))
    }

    /// The part's translucency, if a hook has set it: 0 is opaque.
    pub(crate) fn translucency(&self, part: usize, time: Time) -> Option<f32> {
        let covers = |entry: &&(Option<u32>, Ramp)| entry.0.is_none_or(|only| only as usize == part);
        self.translucency.iter().rev().find(covers).map(|entry| entry.1.at(time))
    }

    pub(crate) fn spin(&self, time: Time) -> Quat {
        self.spin
            .map_or(Quat::IDENTITY, |spin| (turned(spin.omega, time - spin.start) * spin.rotation_at_start).normalize())
    }
}

/// The rotation after turning at `omega` for `span`, worked out in `f64` so that hours lose nothing.
pub(crate) fn turned(omega: Vec3, span: Time) -> Quat {
    let Some(axis) = omega.try_normalize() else { return Quat::IDENTITY };
    Quat::from_axis_angle(axis, (omega.as_dvec3().length() * span.seconds() % std::f64::consts::TAU) as f32)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assets::Fade;

    fn seconds(seconds: f64) -> Time {
        Time::from_seconds(seconds)
    }

    #[test]
    fn a_scale_hook_grows_the_object_from_its_own_size() {
        let mut effects = Effects::default();
        effects.apply(&HookEffect::Scale { end: 4.0, seconds: 2.0 }, seconds(10.0), 2.0);
        assert_eq!([10.0, 11.0, 99.0].map(|time| effects.scale(seconds(time))), [2.0, 3.0, 4.0].map(Some));
    }

    #[test]
    fn a_whole_object_fade_replaces_those_of_its_parts() {
        let fade = |part, end| HookEffect::Transparent(Fade { part, start: 0.0, end, seconds: 0.0 });
        let mut effects = Effects::default();
        effects.apply(&fade(Some(1), 0.5), Time::ZERO, 1.0);
        assert_eq!([0, 1].map(|part| effects.translucency(part, Time::ZERO)), [None, Some(0.5)]);
        effects.apply(&fade(None, 0.25), Time::ZERO, 1.0);
        assert_eq!([0, 1].map(|part| effects.translucency(part, Time::ZERO)), [Some(0.25); 2]);
    }

    #[test]
    fn a_stopped_spin_keeps_its_turn() {
        let mut effects = Effects::default();
        effects.apply(&HookEffect::SetOmega(Vec3::Z), Time::ZERO, 1.0);
        effects.apply(&HookEffect::SetOmega(Vec3::ZERO), seconds(1.0), 1.0);
        assert!(effects.spin(seconds(50.0)).abs_diff_eq(Quat::from_rotation_z(1.0), 1e-6));
    }
}
