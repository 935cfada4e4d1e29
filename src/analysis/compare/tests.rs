use serde_json::json;

use super::*;
use crate::testing::{DOOR, Object, PLAYER, Story, corpus, held, seconds, spot};
use crate::types::Guid;
use crate::world::Replay;

const GATE: Guid = Guid(0x7A9B_4099);

fn behaviour(replay: &Replay) -> Behaviour<'_> {
    Behaviour::of(replay.schema(), replay, &replay.interactions())
}

/// Each difference as its nature, message and path.
fn differences_of(a: &Replay, b: &Replay) -> Vec<String> {
    let comparison = Comparison::of([&behaviour(a), &behaviour(b)]);
    let all = comparison.cases.iter().flat_map(|case| &case.differences);
    all.map(|it| format!("{} {} {}", it.nature, it.message, it.path.unwrap_or_default()).trim().to_owned()).collect()
}

fn differences(a: Story, b: Story) -> Vec<String> {
    differences_of(&a.replay(), &b.replay())
}

fn asked() -> Story {
    Story::new().door(DOOR).at(10.0).ask_to_use(DOOR).after(0.05)
}

fn opened() -> Story {
    asked().motion(DOOR, "On").set_state(DOOR, 0x1_000C).use_done()
}

#[test]
fn ids_places_names_and_unrelated_traffic_make_no_difference() {
    let gate = Object::door(GATE).at(spot(20.0, 30.0, 90.0)).set("description.name", "Gate");
    let other = Story::new().create(gate).door(DOOR).motion(GATE, "Off").at(70.0).ask_to_use(GATE).after(0.2);
    let other = other.motion(GATE, "On").motion(DOOR, "On").server("ServerMessage", json!({"text": "Hello"}));

    assert_eq!(differences(opened(), other.set_state(GATE, 0x1_000C).use_done()), [""; 0]);
}

#[test]
fn each_way_of_differing_is_told_once() {
    let on = || asked().motion(DOOR, "On");
    let mut fast = held("NonCombat", "On");
    fast["state"]["forward_speed"] = json!(2.0);

    assert_eq!(differences(opened(), on().use_done()), ["only-a SetState"]);
    assert_eq!(differences(on().use_done(), opened()), ["only-b SetState"]);
    assert_eq!(differences(opened(), on().use_done().set_state(DOOR, 0x1_000C)), ["order SetState"]);
    assert_eq!(differences(opened(), on().set_state(DOOR, 0x1_0008).use_done()), ["field SetState state"]);
    assert_eq!(differences(opened(), on().after(3.0).set_state(DOOR, 0x1_000C).use_done()), ["delay SetState"]);
    assert_eq!(
        differences(opened(), asked().movement(DOOR, fast).set_state(DOOR, 0x1_000C).use_done()),
        ["field UpdateMotion movement.state.forward_speed"]
    );
}

#[test]
fn a_door_is_not_compared_with_a_chest_nor_an_opening_with_a_refusal() {
    let locked = opened().at(20.0).door(GATE).ask_to_use(GATE).server("UseDone", json!({"error": "YoureTooBusy"}));
    let chest = Story::new().create(Object::chest(GATE)).at(10.0).ask_to_use(GATE).motion(GATE, "On").use_done();
    let (a, b) = (opened().replay(), chest.replay());

    let comparison = Comparison::of([&behaviour(&a), &behaviour(&b)]);

    let unmatched = comparison.unmatched.each_ref().map(|cases| cases[0].0.title(a.schema()));
    assert_eq!(unmatched, ["Use on a door", "Use on a container"]);
    assert_eq!(comparison.difference_count(), 0);
    assert_eq!(differences(opened(), locked), [""; 0]);
}

#[test]
fn a_server_that_always_refuses_differs_from_one_that_never_does() {
    let refused = asked().server("UseDone", json!({"error": "YoureTooBusy"}));

    assert_eq!(differences(opened(), refused), ["only-a UpdateMotion", "only-a SetState", "field UseDone error"]);
}

#[test]
fn a_capture_that_stops_early_is_not_missing_what_would_have_come_later() {
    let closed = || opened().at(40.0).motion(DOOR, "Off");

    assert_eq!(differences(closed(), opened()), [""; 0]);
    assert_eq!(differences(closed(), opened().at(100.0)), ["only-a UpdateMotion"]);
}

#[test]
fn a_walk_to_the_target_is_no_delay_of_the_server() {
    let walk = |time| asked().move_to(PLAYER, spot(100.0, 13.0, 0.0)).after(time).motion(DOOR, "On").use_done();

    assert_eq!(differences(walk(0.1), walk(6.0)), [""; 0]);
}

#[test]
fn one_odd_example_among_many_hides_no_difference() {
    let usual_a = |story: Story| story.motion(DOOR, "On").set_state(DOOR, 0x1_000C).use_done();
    let usual_b = |story: Story| story.after(2.0).use_done().motion(DOOR, "On");
    let many = |usual: &dyn Fn(Story) -> Story, odd: &dyn Fn(Story) -> Story| {
        let ask = |story: Story| story.after(10.0).ask_to_use(DOOR).after(0.05);
        odd(ask((0..40).fold(Story::new().door(DOOR), |story, _| usual(ask(story)))))
    };

    let found = differences(many(&usual_a, &usual_b), many(&usual_b, &usual_a));

    assert_eq!(found, ["only-a SetState", "order UpdateMotion", "delay UseDone"]);
}

#[test]
fn an_item_move_goes_by_where_the_item_is() {
    const APPLE: Guid = Guid(0x8000_0001);
    let apple = || Object::item(APPLE, "Apple");
    let case = |apple: Object| {
        let story = Story::new().create(apple).after(1.0).client("PutItemInContainer", json!({"guid": APPLE}));
        let replay = story.after(0.1).server("InventoryPutObjInContainer", json!({"guid": APPLE})).replay();
        Case::of(replay.interactions().last().unwrap(), &replay).target.unwrap()
    };

    assert_eq!(case(apple().at(spot(100.0, 13.0, 0.0))), "an item on the ground");
    assert_eq!(case(apple().set("description.container", PLAYER)), "a carried item");
    assert_eq!(case(apple().set("description.wielder", PLAYER)), "a wielded item");
    assert_eq!(case(apple().set("description.container", GATE)), "an item in a chest or corpse");
}

#[test]
fn behaviours_merge_into_the_usual_order_with_its_delays() {
    let on = |delay| asked().after(delay).motion(DOOR, "On");
    let stories = [
        on(0.0).use_done().set_state(DOOR, 4),
        on(0.1).set_state(DOOR, 4).use_done(),
        on(0.5).set_state(DOOR, 4).use_done(),
        on(0.2).use_done(),
    ];
    let replays = stories.map(Story::replay);
    let mut all = Behaviour::new(replays[0].schema());

    replays.iter().for_each(|replay| all.merge(behaviour(replay)));

    let (_, door) = all.cases.last_key_value().unwrap();
    let steps = Vec::from_iter(door.steps_in_order().map(|step| (step.name.message, step.examples)));
    assert_eq!(steps, [("Use", 4), ("UpdateMotion", 4), ("SetState", 3), ("UseDone", 4)]);
    let delays = &door.steps_in_order().nth(1).unwrap().delays;
    assert_eq!([delays.least(), delays.median(), delays.greatest()], [0.05, 0.2, 0.55].map(seconds));
}

#[test]
#[ignore = "needs the corpus"]
fn only_ace_sends_a_door_a_set_state_and_no_capture_differs_from_itself() {
    let open = |name: &str| Replay::open(corpus(&format!("captures/{name}.pcap"))).unwrap();
    let all = ["retail-academy", "door-use", "ace-inventory", "ace-enter-world"].map(open);

    let comparison = Comparison::of([&behaviour(&all[0]), &behaviour(&all[1])]);

    let door = comparison.cases.iter().find(|case| case.title(all[0].schema()) == "Use on a door").unwrap();
    assert_eq!(door.differences[0].text(), "Only B sends SetState for the door: in 1 of 1 in B, and 0 of 9 in A.");
    all.iter().for_each(|replay| assert_eq!(differences_of(replay, replay), [""; 0]));
}
