//! A record as JSON.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::values::{frame, hook, list, merged, shortened};
use crate::assets::{
    Animation, Assets, AttachmentPoint, Damage, DatFile, DirectoryEntry, EnvCell, KeyFrame, LandBlock, LandBlockInfo,
    Mesh, MotionData, MotionTable, Paint, PolygonSide, Record, RecordKind, Region, RenderSurface, Setup, Sphere,
    StaticObject, Surface, splits_south_west_to_north_east,
};
use crate::motion::Entry;
use crate::types::{CellId, DatId};

/// Reads a record, and gives its size, its checksum and, if its kind is known, its fields.
pub(crate) fn record_json(assets: &Assets, file: &DatFile, entry: DirectoryEntry) -> Result<Value, Damage> {
    let bytes = file.read(entry)?;
    let kind = RecordKind::of(file.kind, entry.id);
    let mut value = json!({
        "id": entry.id, "type": kind, "file": file.kind.file_name(), "size": bytes.len(),
        "crc32": hex(crc32fast::hash(&bytes)),
    });
    if let Some(record) = kind.map(|kind| Record::parse(kind, entry.id, &bytes)).transpose()? {
        value = merged(value, shortened(fields(entry.id, &record)));
        if let Record::RenderSurface(pixels) = record {
            value = merged(value, decoded(assets, &pixels)?);
        }
    }
    Ok(value)
}

/// The size and checksum of a texture's RGBA pixels, to compare with another decoder's.
fn decoded(assets: &Assets, pixels: &RenderSurface) -> Result<Value, Damage> {
    let Some(palette) = pixels.palette.map_or(Some(Default::default()), |id| assets.palette(id)) else {
        return Ok(json!({ "rgba_crc32": null }));
    };
    let image = pixels.decode(&palette, false)?;
    Ok(json!({ "width": image.width, "height": image.height, "rgba_crc32": hex(crc32fast::hash(&image.rgba)) }))
}

fn fields(id: DatId, record: &Record) -> Value {
    match record {
        Record::GfxObj(it) => merged(
            json!({
                "flags": hex(it.flags), "surfaces": it.surfaces, "sort_centre": it.sort_centre.to_array(),
                "degrade_table": it.degrade_table,
            }),
            mesh(&it.mesh),
        ),
        Record::Setup(it) => setup(it),
        Record::Animation(it) => animation(it),
        Record::Palette(it) => json!({ "colours": list(&it.colours, argb) }),
        Record::SurfaceTexture(ids) => json!({ "render_surfaces": **ids }),
        Record::RenderSurface(it) => {
            json!({ "width": it.width, "height": it.height, "format": it.format, "palette": it.palette })
        }
        Record::Surface(it) => surface(it),
        Record::MotionTable(it) => motion_table(it),
        Record::Environment(it) => json!({ "structures": list(&it.structures, |(key, structure)| {
            merged(json!({ "key": key, "portal_polygons": structure.portal_polygons }), mesh(&structure.mesh))
        }) }),
        Record::DegradeTable(levels) => json!({ "levels": list(levels.iter(), |level| {
            json!({ "model": level.model, "mode": level.mode, "distances": level.distances })
        }) }),
        Record::Region(it) => region(it),
        Record::LandBlock(it) => land_block(id, it),
        Record::LandBlockInfo(it) => land_block_info(it),
        Record::EnvCell(it) => env_cell(it),
        Record::Iteration(total) => json!({ "total": **total }),
    }
}

fn hex(word: u32) -> Value {
    format!("0x{word:08X}").into()
}

fn argb(&[red, green, blue, alpha]: &[u8; 4]) -> Value {
    hex(u32::from_be_bytes([alpha, red, green, blue]))
}

fn mesh(mesh: &Mesh) -> Value {
    let side = |side: &PolygonSide| json!({ "surface": side.surface, "uvs": side.uvs[..], "wraps": side.wraps });
    json!({
        "vertices": list(&mesh.vertices, |it| json!({
            "position": it.position.to_array(), "normal": it.normal.to_array(),
            "uvs": list(&it.uvs, |uv| json!(uv.to_array())),
        })),
        "polygons": list(&mesh.polygons, |it| json!({
            "key": it.key, "vertices": it.vertices[..], "front": side(&it.front), "back": it.back.as_ref().map(side),
        })),
    })
}

fn setup(it: &Setup) -> Value {
    let sphere = |sphere: &Sphere| json!({ "centre": sphere.centre.to_array(), "radius": sphere.radius });
    let attachments = |all: &BTreeMap<u32, AttachmentPoint>| {
        list(all, |(key, it)| merged(json!({ "key": key, "part": it.part }), frame(&it.frame)))
    };
    json!({
        "flags": hex(it.flags), "height": it.height, "radius": it.radius, "step_up": it.step_up,
        "step_down": it.step_down, "default_animation": it.default_animation, "default_script": it.default_script,
        "default_motion_table": it.default_table, "default_sound_table": it.default_sound_table,
        "default_script_table": it.default_script_table, "light_count": it.light_count,
        "parts": list(&it.parts, |it| json!({ "model": it.model, "scale": it.scale.to_array(), "parent": it.parent })),
        "holding": attachments(&it.holding),
        "connections": attachments(&it.connections),
        "cylinders": list(&it.cylinders, |it| json!({ "base": it.base.to_array(), "radius": it.radius, "height": it.height })),
        "spheres": list(&it.spheres, sphere),
        "selection_sphere": sphere(&it.selection),
        "placements": list(&it.placements, |(key, it)| merged(json!({ "key": key.0 }), key_frame(it))),
    })
}

fn key_frame(it: &KeyFrame) -> Value {
    let hooks = list(&it.hooks, |it| merged(hook(&it.effect), json!({ "direction": format!("{:?}", it.direction) })));
    json!({ "hooks": hooks, "parts": list(&it.parts, frame) })
}

fn animation(it: &Animation) -> Value {
    json!({ "root_motion": list(&it.root_motion, frame), "frames": list(&it.frames, key_frame) })
}

fn surface(it: &Surface) -> Value {
    let paint = match &it.paint {
        Paint::Colour(colour) => json!({ "colour": argb(colour) }),
        Paint::Texture { texture, palette } => json!({ "texture": texture, "palette": palette }),
    };
    let light = json!({ "translucency": it.translucency, "luminosity": it.luminosity, "diffuse": it.diffuse });
    merged(merged(json!({ "flags": hex(it.flags) }), paint), light)
}

fn motion_table(table: &MotionTable) -> Value {
    let section = |wanted: fn(&Entry) -> bool| list(Entry::all(table).filter(|it| wanted(&it.0)), table_entry);
    json!({
        "default_style": table.default_style,
        "styles": list(&table.style_defaults, |(style, default)| json!({ "style": style, "default": default })),
        "cycles": section(|entry| matches!(entry, Entry::Cycle(_))),
        "modifiers": section(|entry| matches!(entry, Entry::Modifier(_))),
        "links": section(|entry| matches!(entry, Entry::Link(..))),
    })
}

fn table_entry((entry, data): (Entry, &MotionData)) -> Value {
    let key = entry.key();
    let place = match entry {
        Entry::Link(_, to) => json!({ "style": key.style(), "from": key.command(), "to": to }),
        _ => json!({ "style": key.style(), "command": key.command() }),
    };
    let data = json!({
        "key": hex(key.0), "excludes_modifiers": data.excludes_modifiers, "only_from_default": data.only_from_default,
        "velocity": data.velocity.map(|it| it.to_array()), "omega": data.omega.map(|it| it.to_array()),
        "clips": list(&data.clips, |it| json!({ "animation": it.animation, "low": it.low, "high": it.high, "rate": it.rate })),
    });
    merged(place, data)
}

fn region(it: &Region) -> Value {
    json!({
        "name": it.name,
        "heights": it.heights[..],
        "terrain_types": list(&it.terrain_types, |it| json!({ "name": it.name, "colour": argb(&it.colour) })),
        "terrain_textures": list(&it.terrain_textures, |(kind, it)| {
            json!({ "type": kind, "texture": it.texture, "tiling": it.tiling })
        }),
    })
}

fn land_block(id: DatId, it: &LandBlock) -> Value {
    let split = |square: usize| splits_south_west_to_north_east(CellId(id.0).landblock(), square / 8, square % 8);
    json!({
        "has_info": it.has_info,
        "terrain": list(it.terrain, |terrain| terrain.0.into()),
        "heights": it.heights[..],
        "split_sw_ne": (0..64).map(|square| if split(square) { '1' } else { '0' }).collect::<String>(),
    })
}

fn static_object(it: &StaticObject) -> Value {
    merged(json!({ "model": it.model }), frame(&it.frame))
}

fn land_block_info(it: &LandBlockInfo) -> Value {
    json!({
        "cell_count": it.cell_count,
        "objects": list(&it.objects, static_object),
        "buildings": list(&it.buildings, |it| merged(json!({ "model": it.model, "entrances": it.entrances }), frame(&it.frame))),
        "restrictions": it.restrictions,
    })
}

fn env_cell(it: &EnvCell) -> Value {
    json!({
        "flags": hex(it.flags), "surfaces": it.surfaces, "environment": it.environment, "structure": it.structure,
        "frame": frame(&it.frame), "visible": it.visible, "restriction": it.restriction,
        "portals": list(&it.portals, |it| json!({ "polygon": it.polygon, "other_cell": it.other_cell })),
        "objects": list(&it.objects, static_object),
    })
}
