//! Hooks: the events that an animation fires as it plays.

use std::fmt;

use glam::{Vec2, Vec3};

use crate::types::{DatId, LocalTransform};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Hook {
    pub(crate) direction: HookDirection,
    pub(crate) effect: HookEffect,
}

/// The direction of play in which a hook fires.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum HookDirection {
    Both,
    Forward,
    Backward,
    /// Any other value in the file, which matches no direction.
    Never,
}

/// A value that goes from `start` to `end`, on one part or on the whole object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Fade {
    pub(crate) part: Option<u32>,
    pub(crate) start: f32,
    pub(crate) end: f32,
    pub(crate) seconds: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum HookEffect {
    Sound {
        wave: DatId,
    },
    SoundTable {
        sound: u32,
    },
    Attack {
        part: u32,
        left: Vec2,
        right: Vec2,
        radius: f32,
        height: f32,
    },
    AnimationDone,
    ReplaceObject {
        part: u8,
        model: DatId,
    },
    Ethereal(bool),
    /// Translucency: 0 is opaque.
    Transparent(Fade),
    Luminous(Fade),
    Diffuse(Fade),
    Scale {
        end: f32,
        seconds: f32,
    },
    CreateParticle {
        blocking: bool,
        info: DatId,
        part: u32,
        offset: LocalTransform,
        emitter: u32,
    },
    DestroyParticle {
        emitter: u32,
    },
    StopParticle {
        emitter: u32,
    },
    NoDraw(bool),
    DefaultScript {
        part: Option<u32>,
    },
    CallPes {
        script: DatId,
        pause: f32,
    },
    SoundTweaked {
        wave: DatId,
        probability: f32,
        priority: f32,
        volume: f32,
    },
    /// Radians a second.
    SetOmega(Vec3),
    TextureVelocity {
        part: Option<u32>,
        velocity: Vec2,
    },
    SetLight(bool),
}

impl HookEffect {
    /// The hook's type number in the files, and the client's name for it.
    pub(crate) fn kind(&self) -> (u32, &'static str) {
        match self {
            Self::Sound { .. } => (1, "Sound"),
            Self::SoundTable { .. } => (2, "SoundTable"),
            Self::Attack { .. } => (3, "Attack"),
            Self::AnimationDone => (4, "AnimationDone"),
            Self::ReplaceObject { .. } => (5, "ReplaceObject"),
            Self::Ethereal(_) => (6, "Ethereal"),
            Self::Transparent(Fade { part: Some(_), .. }) => (7, "TransparentPart"),
            Self::Luminous(Fade { part: None, .. }) => (8, "Luminous"),
            Self::Luminous(_) => (9, "LuminousPart"),
            Self::Diffuse(Fade { part: None, .. }) => (10, "Diffuse"),
            Self::Diffuse(_) => (11, "DiffusePart"),
            Self::Scale { .. } => (12, "Scale"),
            Self::CreateParticle { blocking: false, .. } => (13, "CreateParticle"),
            Self::DestroyParticle { .. } => (14, "DestroyParticle"),
            Self::StopParticle { .. } => (15, "StopParticle"),
            Self::NoDraw(_) => (16, "NoDraw"),
            Self::DefaultScript { part: None } => (17, "DefaultScript"),
            Self::DefaultScript { .. } => (18, "DefaultScriptPart"),
            Self::CallPes { .. } => (19, "CallPES"),
            Self::Transparent(_) => (20, "Transparent"),
            Self::SoundTweaked { .. } => (21, "SoundTweaked"),
            Self::SetOmega(_) => (22, "SetOmega"),
            Self::TextureVelocity { part: None, .. } => (23, "TextureVelocity"),
            Self::TextureVelocity { .. } => (24, "TextureVelocityPart"),
            Self::SetLight(_) => (25, "SetLight"),
            Self::CreateParticle { .. } => (26, "CreateBlockingParticle"),
        }
    }

    pub(crate) fn name(&self) -> &'static str {
        self.kind().1
    }
}

/// Its name and what matters most of its payload, such as `Ethereal on`.
impl fmt::Display for HookEffect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())?;
        match *self {
            Self::Ethereal(on) | Self::NoDraw(on) | Self::SetLight(on) => f.write_str(if on { " on" } else { " off" }),
            Self::Sound { wave: id }
            | Self::SoundTweaked { wave: id, .. }
            | Self::CreateParticle { info: id, .. }
            | Self::CallPes { script: id, .. } => write!(f, " {id}"),
            Self::SoundTable { sound } => write!(f, " {sound}"),
            Self::ReplaceObject { part, model } => write!(f, " part {part} with {model}"),
            Self::Transparent(fade) | Self::Luminous(fade) | Self::Diffuse(fade) => {
                write!(f, " from {} to {} in {} s", fade.start, fade.end, fade.seconds)
            }
            Self::Scale { end, seconds } => write!(f, " to {end} in {seconds} s"),
            Self::SetOmega(omega) => write!(f, " {omega}"),
            _ => Ok(()),
        }
    }
}
