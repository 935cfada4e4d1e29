//! `acreplay assets ID` against ACE's reading of every record of the corpus's files.

use serde_json::{Value, json};

use super::{corpus_json, flat, items, with_dat};
use crate::support::{corpus, json_lines};

/// What acreplay reads past and does not keep, and the corpus's own remarks.
/// Sampled pixels are checked beside the decoder, as the program prints only their checksum.
const NOT_COMPARED: &str = "cell_bsp drawing_bsp physics_bsp physics_polygon_count stippling sides leaves \
    portals.flags portals.cells other_portal parts_mask square_length data_length format format_name decoded_by \
    tolerance pixels transparent_pixels_as_clip_map gfxobj_as_misread_by_ace";

fn each(list: &Value, item: impl FnMut(&Value) -> Value) -> Value {
    items(list).iter().map(item).collect()
}

fn count(list: &Value) -> usize {
    items(list).len()
}

fn index(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

fn or(value: &Value, absent: impl Into<Value>) -> Value {
    if value.is_null() { absent.into() } else { value.clone() }
}

fn id(value: &Value) -> Value {
    or(value, "0x00000000")
}

fn by_key<'a>(list: &'a Value, key: &Value) -> &'a Value {
    items(list).iter().find(|item| item["key"] == *key).unwrap_or_else(|| panic!("no key {key}"))
}

fn mesh(it: &Value, wanted: &Value) -> Value {
    let (vertices, polygons) = (items(&it["vertices"]), items(&it["polygons"]));
    let triangles = |side: &str| -> usize {
        polygons.iter().filter(|it| !it[side].is_null()).map(|it| count(&it["vertices"]) - 2).sum()
    };
    let bound = |pick: fn(f64, f64) -> f64| {
        [0, 1, 2].map(|axis| vertices.iter().map(|it| it["position"][axis].as_f64().unwrap()).reduce(pick))
    };
    let polygon = |wanted: &Value| {
        let it = by_key(&it["polygons"], &wanted["key"]);
        assert_eq!(it["front"]["wraps"], index(&wanted["stippling"]) & 1 != 0, "{wanted}");
        json!({
            "key": it["key"], "vertices": it["vertices"], "pos_surface": or(&it["front"]["surface"], -1),
            "pos_uv": it["front"]["uvs"], "neg_surface": or(&it["back"]["surface"], -1),
            "neg_uv": items(&it["back"]["uvs"]),
        })
    };
    let last_vertex = vertices.last().map(
        |it| json!({ "key": vertices.len() - 1, "position": it["position"], "normal": it["normal"], "uvs": it["uvs"] }),
    );
    json!({
        "vertex_count": vertices.len(), "polygon_count": polygons.len(), "front_triangles": triangles("front"),
        "back_triangles": triangles("back"), "min": bound(f64::min), "max": bound(f64::max), "last_vertex": last_vertex,
        "some_polygons": each(&wanted["some_polygons"], polygon), "sort_center": it["sort_centre"],
        "degrade": id(&it["degrade_table"]), "key": it["key"], "portal_polygons": it["portal_polygons"],
    })
}

fn setup(it: &Value, wanted: &Value) -> Value {
    let attachment = |it: &Value| json!({ "key": it["key"], "part": it["part"], "frame": flat(it) });
    let keyed =
        |name: &str, item: &dyn Fn(&Value) -> Value| each(&wanted[name], |w| item(by_key(&it[name], &w["key"])));
    let if_flag = |bit: u64, list: Value| if wanted["flags"].as_u64().unwrap() & bit != 0 { list } else { json!([]) };
    let sphere = &it["selection_sphere"];
    let mut setup = json!({
        "parts": each(&it["parts"], |it| it["model"].clone()),
        "parents": if_flag(1, each(&it["parts"], |it| or(&it["parent"], -1))),
        "scales": if_flag(2, each(&it["parts"], |it| it["scale"].clone())),
        "holding": keyed("holding", &attachment), "connections": keyed("connections", &attachment),
        "placements": keyed("placements", &|it| {
            json!({ "key": it["key"], "hook_count": count(&it["hooks"]), "frames": each(&it["parts"], flat) })
        }),
        "cylsphere_count": count(&it["cylinders"]), "sphere_count": count(&it["spheres"]),
        "selection_sphere": ([items(&sphere["centre"]), &[sphere["radius"].clone()]].concat()),
    });
    for key in ["animation", "script", "motion_table", "sound_table", "script_table"].map(|it| format!("default_{it}"))
    {
        setup[&key] = id(&it[&key]);
    }
    setup
}

fn hook(frame: usize, it: &Value) -> Value {
    let direction =
        ["Backward", "Both", "Forward"].iter().position(|name| it["direction"] == *name).unwrap() as i32 - 1;
    let on = u8::from(it["on"] == true);
    json!({
        "frame": frame, "type": it["type"], "name": it["name"], "dir": direction, "id": it["wave"],
        "sound_id": it["wave"], "sound_type": it["sound"], "ethereal": on, "no_draw": on, "lights_on": on,
        "part": it["part"], "part_index": it["part"], "gfxobj": it["model"], "start": it["start"], "end": it["end"],
        "time": it["seconds"], "emitter_info_id": it["info"], "offset": flat(&it["offset"]), "emitter_id": it["emitter"],
        "pes": it["script"], "pause": it["pause"],
        // ACE has these two labels swapped.
        "priority": it["probability"], "probability": it["priority"],
        "volume": it["volume"], "axis": it["omega"], "u_speed": it["velocity"][0], "v_speed": it["velocity"][1],
        "attack_cone": {
            "part_index": it["part"], "left_x": it["left"][0], "left_y": it["left"][1], "right_x": it["right"][0],
            "right_y": it["right"][1], "radius": it["radius"], "height": it["height"],
        },
    })
}

fn animation(it: &Value, wanted: &Value) -> Value {
    let frames = items(&it["frames"]);
    let hooks =
        frames.iter().enumerate().flat_map(|(frame, it)| items(&it["hooks"]).iter().map(move |it| hook(frame, it)));
    let root_motion = items(&it["root_motion"]).last();
    json!({
        "flags": u8::from(root_motion.is_some()),
        "part_count": count(&frames[0]["parts"]), "frame_count": frames.len(), "last_pos_frame": root_motion.map(flat),
        "hooks": hooks.collect::<Value>(),
        "some_part_frames": each(&wanted["some_part_frames"], |w| json!({
            "frame": w["frame"], "part": w["part"], "value": flat(&frames[index(&w["frame"])]["parts"][index(&w["part"])]),
        })),
    })
}

/// The number of a command that the program prints by name.
fn command_number(name: &Value) -> String {
    let names = std::fs::read_to_string(corpus("reference/names.tsv")).unwrap();
    let rows = names.lines().map(|line| line.split('\t').collect::<Vec<_>>());
    let mut rows = rows.filter(|row| row[0] == "motion" && row.iter().any(|cell| name == cell));
    rows.next().unwrap_or_else(|| panic!("no command {name}"))[1].to_owned()
}

fn motion_table(it: &Value) -> Value {
    let mut table =
        json!({ "default_style": command_number(&it["default_style"]), "cycles": {}, "modifiers": {}, "links": {} });
    for style in items(&it["styles"]) {
        table["style_defaults"][command_number(&style["style"])] = command_number(&style["default"]).into();
    }
    for section in ["cycles", "modifiers", "links"] {
        for entry in items(&it[section]) {
            let slot = &mut table[section][entry["key"].as_str().unwrap()];
            let slot = if section == "links" { &mut slot[command_number(&entry["to"])] } else { slot };
            *slot = json!({
                "bitfield": u8::from(entry["excludes_modifiers"] == true) | u8::from(entry["only_from_default"] == true) << 1,
                "flags": u8::from(entry["velocity"].is_array()) | u8::from(entry["omega"].is_array()) << 1,
                "velocity": or(&entry["velocity"], vec![0; 3]), "omega": or(&entry["omega"], vec![0; 3]),
                "anims": each(&entry["clips"], |it| {
                    json!({ "id": it["animation"], "low": it["low"], "high": it["high"], "framerate": it["rate"] })
                }),
            });
        }
    }
    table
}

fn land(it: &Value) -> Value {
    let building = |it: &Value| {
        let portals = each(&it["entrances"], |cell| json!({ "other_cell": cell }));
        json!({ "model": it["model"], "frame": flat(it), "portals": portals })
    };
    let portal = |it: &Value| json!({ "polygon": it["polygon"], "other_cell": or(&it["other_cell"], 0xFFFF) });
    json!({
        "objects": each(&it["objects"], |it| json!({ "id": it["model"], "frame": flat(it) })),
        "buildings": each(&it["buildings"], building), "portals": each(&it["portals"], portal),
        "frame": flat(&it["frame"]), "restriction": id(&it["restriction"]),
    })
}

/// Our reading under the corpus's keys, where they differ from ours.
fn translated(it: &Value, wanted: &Value) -> Value {
    match wanted["type"].as_str().unwrap() {
        "GfxObj" => mesh(it, wanted),
        "Setup" => setup(it, wanted),
        "Animation" => animation(it, wanted),
        "MotionTable" => motion_table(it),
        "Palette" => json!({
            "color_count": count(&it["colours"]),
            "some_colors": each(&wanted["some_colors"], |w| json!({ "index": w["index"], "argb": it["colours"][index(&w["index"])] })),
        }),
        "SurfaceTexture" => json!({ "textures": it["render_surfaces"] }),
        "Surface" => json!({ "texture": id(&it["texture"]), "palette": id(&it["palette"]), "argb": id(&it["colour"]) }),
        "Environment" => json!({ "cells": each(&wanted["cells"], |w| mesh(by_key(&it["structures"], &w["key"]), w)) }),
        "Region" => json!({
            "height_table": it["heights"],
            "terrain_types": each(&it["terrain_types"], |it| json!({ "name": it["name"], "argb": it["colour"] })),
        }),
        "LandBlockInfo" | "EnvCell" => land(it),
        _ => json!({}),
    }
}

/// A record without the checksum of pixels that decoders may round, or an Animation's flag that says nothing.
fn binding(record: &Value) -> Value {
    let mut fields = record.as_object().unwrap().clone();
    if record["tolerance"] != 0 {
        fields.remove("rgba_crc32");
    }
    if record["type"] == "Animation" {
        fields["flags"] = (index(&record["flags"]) & 1).into();
    }
    fields.into()
}

/// Floats compare as `f32`, and a word may be written in hex.
fn number(value: &Value) -> Option<f64> {
    let hex = || Some(u32::from_str_radix(value.as_str()?.strip_prefix("0x")?, 16).ok()?.into());
    value.as_i64().map(|whole| whole as f64).or_else(|| Some(f64::from(value.as_f64()? as f32))).or_else(hex)
}

fn compare(path: &str, got: &Value, wanted: &Value) {
    match wanted {
        Value::Object(fields) => {
            for (key, field) in fields {
                let path = format!("{path}.{key}");
                if !NOT_COMPARED.split(' ').any(|name| path.strip_suffix(name).is_some_and(|it| it.ends_with('.'))) {
                    compare(&path, &got[key], field);
                }
            }
        }
        Value::Array(list) => {
            assert_eq!(got.as_array().map(Vec::len), Some(list.len()), "{path}");
            items(got).iter().zip(list).for_each(|(got, wanted)| compare(path, got, wanted));
        }
        _ if number(wanted).is_some() => assert_eq!(number(got), number(wanted), "{path}"),
        _ => assert_eq!(got, wanted, "{path}"),
    }
}

#[test]
#[ignore = "needs the corpus"]
fn every_record_matches() {
    let expected = corpus_json("dat/expected.json");
    let report = &json_lines(&mut with_dat(&corpus("dat"), &["assets", "--json"]))[0];
    for (index, (key, file)) in [("portal", "client_portal.dat"), ("cell", "client_cell_1.dat")].into_iter().enumerate()
    {
        let records = items(&expected[key]["records"]);
        assert_eq!(report["files"][index]["records"], expected[key]["record_count"]);
        let ids = records.iter().map(|record| record["id"].as_str().unwrap());
        let mut lines = json_lines(with_dat(&corpus("dat"), &["assets", "--json"]).args(ids));
        lines.retain(|line| line["file"] == file);
        assert_eq!(lines.len(), records.len());
        for (mut line, wanted) in lines.into_iter().zip(records) {
            let Value::Object(fields) = translated(&line, wanted) else { unreachable!() };
            line.as_object_mut().unwrap().extend(fields);
            compare(wanted["id"].as_str().unwrap(), &line, &binding(wanted));
        }
    }
}
