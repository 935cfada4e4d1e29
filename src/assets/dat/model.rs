//! The records that animate: Setup, Animation and MotionTable.

use std::collections::BTreeMap;

use super::reader::FieldReader;
use super::{Damage, Parsed};
use crate::assets::{
    Animation, AttachmentPoint, ClipSpec, Cylinder, Fade, Hook, HookDirection, HookEffect, KeyFrame, MotionData,
    MotionKey, MotionTable, Part, Placement, Setup,
};
use crate::types::{MotionCommand, Stance};

/// Frames a second. A table with a higher rate is taken to be damaged.
pub(super) const FASTEST_RATE: f32 = 10_000.0;

pub(super) fn setup(r: &mut FieldReader<'_>) -> Parsed<Setup> {
    let flags = r.u32()?;
    let mut parts: Vec<Part> = r.list(|r| r.id().map(Part::new))?;
    for part in &mut parts {
        part.parent = r.when(flags & 1, FieldReader::u32)?.filter(|&parent| parent != u32::MAX);
    }
    for part in &mut parts {
        part.scale = r.when(flags & 2, FieldReader::vec3)?.unwrap_or(part.scale);
    }
    let attachment = |r: &mut FieldReader<'_>| Ok((r.u32()?, AttachmentPoint { part: r.u32()?, frame: r.frame()? }));
    Ok(Setup {
        flags,
        holding: r.list(attachment)?,
        connections: r.list(attachment)?,
        placements: r.list(|r| Ok((Placement(r.u32()?), key_frame(r, parts.len() as u32)?)))?,
        cylinders: r.list(|r| Ok(Cylinder { base: r.vec3()?, radius: r.f32()?, height: r.f32()? }))?,
        spheres: r.list(FieldReader::sphere)?,
        height: r.f32()?,
        radius: r.f32()?,
        step_up: r.f32()?,
        step_down: r.f32()?,
        selection: r.sphere().and_then(|_sorting| r.sphere())?,
        light_count: r.list::<_, Vec<()>>(|r| r.skip(48))?.len(),
        default_animation: r.optional_id()?,
        default_script: r.optional_id()?,
        default_table: r.optional_id()?,
        default_sound_table: r.optional_id()?,
        default_script_table: r.optional_id()?,
        parts,
    })
}

pub(super) fn animation(r: &mut FieldReader<'_>) -> Parsed<Animation> {
    let [flags, parts, frames] = r.array(FieldReader::u32)?;
    let root_motion = r.when(flags & 1, |r| r.repeat(frames, FieldReader::frame))?.unwrap_or_default();
    Ok(Animation { root_motion, frames: r.repeat(frames, |r| key_frame(r, parts))? })
}

fn key_frame(r: &mut FieldReader<'_>, parts: u32) -> Parsed<KeyFrame> {
    let mut parts: Vec<_> = r.repeat(parts, FieldReader::frame)?;
    parts.shrink_to_fit();
    Ok(KeyFrame { parts, hooks: r.list(hook)? })
}

fn hook(r: &mut FieldReader<'_>) -> Parsed<Hook> {
    let kind = r.u32()?;
    let direction = match r.i32()? {
        0 => HookDirection::Both,
        1 => HookDirection::Forward,
        -1 => HookDirection::Backward,
        _ => HookDirection::Never,
    };
    let effect = hook_effect(r, kind)?;
    r.align()?;
    Ok(Hook { direction, effect })
}

fn hook_effect(r: &mut FieldReader<'_>, kind: u32) -> Parsed<HookEffect> {
    // These are the one-part forms of other hooks.
    let part = if matches!(kind, 7 | 9 | 11 | 18 | 24) { Some(r.u32()?) } else { None };
    let fade = |r: &mut FieldReader<'_>| {
        r.array(FieldReader::f32).map(|[start, end, seconds]| Fade { part, start, end, seconds })
    };
    Ok(match kind {
        1 => HookEffect::Sound { wave: r.id()? },
        2 => HookEffect::SoundTable { sound: r.u32()? },
        3 => {
            HookEffect::Attack { part: r.u32()?, left: r.vec2()?, right: r.vec2()?, radius: r.f32()?, height: r.f32()? }
        }
        4 => HookEffect::AnimationDone,
        5 => HookEffect::ReplaceObject { part: r.u8()?, model: r.packed_id(0x0100_0000)? },
        6 => HookEffect::Ethereal(r.u32()? != 0),
        7 | 20 => HookEffect::Transparent(fade(r)?),
        8 | 9 => HookEffect::Luminous(fade(r)?),
        10 | 11 => HookEffect::Diffuse(fade(r)?),
        12 => HookEffect::Scale { end: r.f32()?, seconds: r.f32()? },
        13 | 26 => {
            let blocking = kind == 26;
            HookEffect::CreateParticle {
                blocking,
                info: r.id()?,
                part: r.u32()?,
                offset: r.frame()?,
                emitter: r.u32()?,
            }
        }
        14 => HookEffect::DestroyParticle { emitter: r.u32()? },
        15 => HookEffect::StopParticle { emitter: r.u32()? },
        16 => HookEffect::NoDraw(r.u32()? != 0),
        17 | 18 => HookEffect::DefaultScript { part },
        19 => HookEffect::CallPes { script: r.id()?, pause: r.f32()? },
        // ACE and DatReaderWriter put the priority first. In the real hooks only the second number ever exceeds 1.
        21 => HookEffect::SoundTweaked { wave: r.id()?, probability: r.f32()?, priority: r.f32()?, volume: r.f32()? },
        22 => HookEffect::SetOmega(r.vec3()?),
        23 | 24 => HookEffect::TextureVelocity { part, velocity: r.vec2()? },
        25 => HookEffect::SetLight(r.u32()? != 0),
        value => return Err(Damage::Unknown { what: "hook type", value }),
    })
}

pub(super) fn motion_table(r: &mut FieldReader<'_>) -> Parsed<MotionTable> {
    let keyed = |r: &mut FieldReader<'_>| Ok((MotionKey(r.u32()?), motion_data(r)?));
    let mut table = MotionTable {
        default_style: Stance(r.u32()?),
        style_defaults: r.list(|r| Ok((Stance(r.u32()?), MotionCommand(r.u32()?))))?,
        cycles: r.list(keyed)?,
        modifiers: r.list(keyed)?,
        links: BTreeMap::new(),
    };
    r.each(|r| {
        let source = MotionKey(r.u32()?);
        table.links.extend(r.list::<_, Vec<_>>(|r| Ok(((source, MotionCommand(r.u32()?)), motion_data(r)?)))?);
        Ok(())
    })?;
    Ok(table)
}

fn motion_data(r: &mut FieldReader<'_>) -> Parsed<MotionData> {
    let [count, bits, flags] = r.bytes()?;
    r.align()?;
    Ok(MotionData {
        clips: r.repeat(count, clip)?,
        excludes_modifiers: bits & 1 != 0,
        only_from_default: bits & 2 != 0,
        velocity: r.when(u32::from(flags) & 1, FieldReader::vec3)?,
        omega: r.when(u32::from(flags) & 2, FieldReader::vec3)?,
    })
}

fn clip(r: &mut FieldReader<'_>) -> Parsed<ClipSpec> {
    let clip = ClipSpec { animation: r.id()?, low: r.i32()?, high: r.i32()?, rate: r.f32()? };
    if clip.rate.abs() <= FASTEST_RATE { Ok(clip) } else { Err(Damage::FrameRate(clip.rate)) }
}
