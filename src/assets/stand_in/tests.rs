use glam::Vec3;

use super::*;
use crate::assets::{HookDirection, HookEffect, MotionKey, PlainModel, RigSource};
use crate::types::{DatId, MotionCommand, Stance};

/// Description flags and item type as servers send them, and the stand-in for each.
const OBJECTS: [(u32, u32, &str); 11] = [
    (0x1014, 0x80, "door"),
    (0x15, 0x200, "chest"),
    (0x1C, 0x10, "humanoid"),
    (0x204, 0x10, "townsperson"),
    (0x4, 0x10, "townsperson"),
    (0x14, 0x10, "creature"),
    (0x2015, 0x200, "corpse"),
    (0x4_0014, 0x1_0000, "portal"),
    (0x4014, 0x1000_0000, "lifestone"),
    (0x80_0013, 0x200, "marker"),
    (0, 0, "marker"),
];

fn all() -> impl Iterator<Item = Arc<Rig>> {
    OBJECTS.iter().map(|&(flags, item_type, _)| rig(DescriptionFlags(flags), ItemType(item_type)))
}

fn name_and_models(rig: &Rig) -> (&'static str, &[PlainModel]) {
    let RigSource::StandIn { name, models, .. } = &rig.source else { panic!("not a stand-in") };
    (name, models)
}

#[test]
fn flags_and_item_type_choose_the_rig() {
    let names: Vec<_> = all().map(|rig| name_and_models(&rig).0).collect();
    assert_eq!(names, OBJECTS.map(|object| object.2));
}

#[test]
fn every_stance_and_held_command_has_a_cycle_whose_animation_fits() {
    for rig in all() {
        let table = rig.table.as_ref().unwrap();
        for stance in table::stances() {
            let mut held = MotionCommand::all().filter(|command| command.is_substate());
            assert!(held.all(|command| table.cycles.contains_key(&MotionKey::new(stance, command))));
        }
        let mut clips = table.cycles.values().chain(table.links.values()).flat_map(|data| &data.clips);
        assert!(clips.all(|clip| rig.animations.contains_key(&clip.animation)));
        let parts = name_and_models(&rig).1.len();
        assert_eq!(rig.setup.parts.len(), parts);
        assert!(rig.animations.values().flat_map(|animation| &animation.frames).all(|key| key.parts.len() == parts));
    }
}

#[test]
fn every_face_is_wound_to_agree_with_its_normals() {
    for rig in all() {
        let (name, models) = name_and_models(&rig);
        for [a, b, c] in models.iter().flat_map(|model| model.mesh.triangles()).map(|triangle| triangle.corners) {
            let area = (b.position - a.position).cross(c.position - a.position);
            assert!(area.dot(a.normal + b.normal + c.normal) > -1e-7, "{name} at {}", a.position);
        }
    }
}

#[test]
fn the_door_swings_for_32_frames_and_turns_ethereal_on_frame_1() {
    let door = rig(DescriptionFlags::DOOR, ItemType(0));
    let table = door.table.as_ref().unwrap();
    let on = MotionCommand::ON;
    let off = MotionCommand::OFF;
    let key = |command| MotionKey::new(Stance::NON_COMBAT, command);
    let motions = [
        &table.cycles[&key(off)],
        &table.cycles[&key(on)],
        &table.links[&(key(off), on)],
        &table.links[&(key(on), off)],
    ];
    let clips = motions.map(|data| data.clips[0]);
    assert_eq!(clips.map(|c| (c.low, c.high, c.rate)), [(0, -1, 0.0), (31, -1, 0.0), (0, -1, 30.0), (0, -1, -30.0)]);
    assert_eq!(table.style_defaults[&table.default_style], off);

    let swing = &door.animations[&clips[0].animation].frames;
    let hooks: Vec<_> = swing[1].hooks.iter().map(|hook| (hook.direction, hook.effect)).collect();
    assert_eq!(
        hooks,
        [(HookDirection::Forward, HookEffect::Ethereal(true)), (HookDirection::Backward, HookEffect::Ethereal(false))]
    );
    assert_eq!(swing.len(), 32);
    assert!((swing[0].parts[1].rotation * Vec3::X).x > 0.99 && (swing[31].parts[1].rotation * Vec3::X).y > 0.95);
}

#[test]
fn a_chest_never_turns_ethereal() {
    let chest = rig(DescriptionFlags::STUCK, ItemType::CONTAINER);
    assert!(chest.animations.values().flat_map(|animation| &animation.frames).all(|key| key.hooks.is_empty()));
}

#[test]
fn only_the_animations_of_stand_ins_have_names() {
    assert_eq!(animation_name(table::StandInClip::Dead.id()), Some("dead"));
    assert_eq!(animation_name(DatId(0x0300_0559)), None);
}
