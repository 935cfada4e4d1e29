//! The sequencer against the traces that ACE computed over the corpus's DAT files.

use serde_json::{Value, json};

use super::Sequencer;
use crate::assets::{Assets, RigRequest};
use crate::testing::corpus;
use crate::types::{Action, DatId, MotionCommand, MotionState, Paced, Stance, Time, parse_number};

fn word(value: &Value) -> Option<u32> {
    parse_number(value.as_str()?)
}

fn time(value: &Value) -> Time {
    Time::from_seconds(value["t"].as_f64().unwrap())
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn state(value: &Value, stamp: &mut u16) -> MotionState {
    let paced = |command: &Value, speed: &Value| {
        Some(Paced { command: MotionCommand(word(command)?), speed: speed.as_f64().unwrap_or(1.0) as f32 })
    };
    let actions = items(&value["actions"]).iter().map(|action| {
        let Paced { command, speed } = paced(&action["command"], &action["speed"]).unwrap();
        *stamp += 1;
        Action { command, speed, stamp: *stamp, autonomous: false }
    });
    MotionState {
        stance: Stance(word(&value["stance"]).unwrap()),
        forward: paced(&value["command"], &value["speed"]).unwrap(),
        sidestep: paced(&value["sidestep"], &value["sidestep_speed"]),
        turn: paced(&value["turn"], &value["turn_speed"]),
        actions: actions.collect(),
    }
}

/// The sequencer's state under the traces' keys.
fn snapshot(it: &Sequencer) -> Value {
    let playing = it.playing().unwrap();
    let held = it.substate().unwrap();
    let clip = |it: &super::Clip| json!({ "anim": it.animation, "low": it.low, "high": it.high, "framerate": it.rate });
    let modifier = |it: &Paced| json!({ "command": DatId(it.command.0), "speed": it.speed });
    json!({
        "anim": playing.animation, "frame": playing.frame, "index": playing.frame.floor(),
        "style": DatId(it.stance().unwrap().0), "substate": DatId(held.command.0), "substate_speed": held.speed,
        "modifiers": it.modifiers().iter().map(modifier).collect::<Value>(),
        "queue": it.queue().map(clip).collect::<Value>(),
        "velocity": it.velocity().to_array(), "omega": it.omega().to_array(),
    })
}

fn agrees(got: &Value, wanted: &Value, tolerance: f64) -> bool {
    match wanted {
        Value::Object(fields) => fields.iter().all(|(key, field)| agrees(&got[key], field, tolerance)),
        Value::Array(list) => {
            items(got).len() == list.len() && items(got).iter().zip(list).all(|(a, b)| agrees(a, b, tolerance))
        }
        Value::Number(number) => got.as_f64().is_some_and(|got| (got - number.as_f64().unwrap()).abs() <= tolerance),
        _ => got == wanted,
    }
}

fn spawn(assets: &Assets, case: &Value, first: &Value, stamp: &mut u16) -> Sequencer {
    let [setup, table] = ["setup", "table"].map(|key| word(&case[key]).map(DatId));
    let mut sequencer = Sequencer::start(assets.rig(&RigRequest { setup, table, ..RigRequest::default() }), Time::ZERO);
    if first.is_object() {
        sequencer.apply(&state(first, stamp));
    }
    sequencer.enter_world();
    sequencer
}

fn part(sequencer: &Sequencer, index: usize) -> Value {
    let frame = sequencer.pose()[index];
    json!([&frame.origin.to_array()[..], &frame.wxyz()].concat())
}

fn evidence() -> (std::sync::Arc<Assets>, Value) {
    let traces = serde_json::from_slice(&std::fs::read(corpus("dat/traces.json")).unwrap()).unwrap();
    (Assets::open(&corpus("dat")).unwrap(), traces)
}

/// Plays a scenario from its start through the given ticks, and checks the state after each command.
fn play(
    assets: &Assets,
    scenario: &Value,
    ticks: &[Value],
    mut check: impl FnMut(&Sequencer, Value, &Value),
) -> Sequencer {
    let mut stamp = 0;
    let mut sequencer = spawn(assets, scenario, &scenario["spawn"], &mut stamp);
    let mut commands = items(&scenario["commands"]).iter().peekable();
    for tick in ticks {
        let mut hooks = Vec::new();
        let mut done = 0;
        let mut note = |it: super::FiredHook| {
            hooks.push(json!({ "type": it.effect.kind().0, "anim": it.animation, "frame": it.frame }));
        };
        while let Some(command) = commands.next_if(|command| time(command) <= time(tick)) {
            done += sequencer.advance_listing(time(command), u64::MAX, &mut note).links_done;
            sequencer.apply(&state(command, &mut stamp));
            let got = snapshot(&sequencer);
            assert!(agrees(&got, &command["after"], 0.002), "{}: {got} after {command}", scenario["name"]);
        }
        done += sequencer.advance_listing(time(tick), u64::MAX, &mut note).links_done;
        check(&sequencer, json!({ "hooks": hooks, "links_done": done }), tick);
    }
    sequencer
}

#[test]
#[ignore = "needs the corpus"]
fn every_scenario_matches_at_every_tick_and_by_a_direct_jump() {
    let (assets, traces) = evidence();
    assert_eq!(items(&traces["scenarios"]).len(), 34);
    for scenario in items(&traces["scenarios"]) {
        let name = &scenario["name"];
        let ticks = items(&scenario["ticks"]);
        let stepped = play(&assets, scenario, ticks, |sequencer, events, tick| {
            let got = snapshot(sequencer);
            for key in ["anim", "frame", "index", "style", "substate"] {
                assert!(agrees(&got[key], &tick[key], 0.002), "{name}: {got} at {tick}");
            }
            let wanted =
                json!({ "hooks": items(&tick["hooks"]), "links_done": tick["links_done"].as_u64().unwrap_or(0) });
            assert_eq!(events, wanted, "{name} at {}", tick["t"]);
            for (index, wanted) in items(&tick["parts"]).iter().enumerate() {
                assert!(agrees(&part(sequencer, index), wanted, 0.0001), "{name}: part {index} at {}", tick["t"]);
            }
        });
        assert!(stepped == play(&assets, scenario, &ticks[ticks.len() - 1..], |_, _, _| {}), "{name}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn every_door_probe_matches() {
    let (assets, traces) = evidence();
    assert_eq!(items(&traces["door_probes"]).len(), 8);
    for probe in items(&traces["door_probes"]) {
        let [on, off] = ["0x4000000B", "0x4000000C"].map(|it| json!({ "stance": "0x8000003D", "command": it }));
        let (from, to) = if probe["command"] == "On" { (off, on) } else { (on, off) };
        let mut door = spawn(&assets, probe, &from, &mut 0);
        door.apply(&state(&to, &mut 0));
        for sample in items(&probe["samples"]) {
            door.advance_listing(Time::from_seconds(sample["after_s"].as_f64().unwrap()), u64::MAX, &mut |_| {});
            let got = snapshot(&door);
            let leaf = part(&door, probe["leaf_part"].as_u64().unwrap() as usize);
            assert!(
                ["anim", "frame", "index"].iter().all(|key| agrees(&got[key], &sample[key], 0.002)),
                "{got} at {sample}"
            );
            assert!(agrees(&leaf, &sample["leaf"], 0.0001), "{leaf} at {sample}");
        }
    }
}
