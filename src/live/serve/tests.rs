use std::collections::BTreeSet;
use std::net::SocketAddr;

use serde_json::json;

use super::strict_client::{DISCONNECT, ECHO_REQUEST, REQUEST_RETRANSMIT, StrictClient, word, words};
use super::*;
use crate::extract::SliceRange;
use crate::live::{Output, PortPair, Service, Socket, milliseconds};
use crate::protocol::{Schema, Secrets};
use crate::testing::{DOOR, Object, PLAYER, Story, corpus, seconds, spot};
use crate::transport::Conversation;
use crate::types::{Direction, Guid, MessageId, MotionCommand, SessionId, Time, TimeSpec};
use crate::world::{Replay, ReplayBuilder};

const CLIENT: SocketAddr = Conversation::CLIENT;
const ENTRY: [&str; 4] = ["PlayerDescription", "CreatePlayer", "CreateObject", "CreateObject"];

/// A server and a strict client, with a clock that only the test moves.
struct Table {
    server: Server,
    client: StrictClient,
    now: Time,
}

fn script(replay: &Replay, from: Option<f64>) -> Result<Script, script::NothingToServe> {
    let range = SliceRange::resolve(replay, from.map(|from| TimeSpec::Elapsed(seconds(from))), None).unwrap();
    Script::of(replay, SessionId(1), range, Secrets::Masked)
}

impl Table {
    fn serving(replay: &Replay, from: Option<f64>, pace: Pace) -> Self {
        let mut count = 0_u64;
        let random = move || {
            count += 1;
            count.wrapping_mul(0x9E37_79B9_7F4A_7C15)
        };
        let address = PortPair(([127, 0, 0, 1], 9000).into());
        let server = Server::new(address, script(replay, from).unwrap(), pace, seconds(10.0), random);
        let mut table = Self { server, client: StrictClient::default(), now: Time::ZERO };
        table.client.log_in();
        table
    }

    fn of(story: Story) -> Self {
        Self::serving(&story.replay(), None, Pace::Speed(1.0))
    }

    fn deliver(&mut self, outputs: Vec<Output>) {
        for output in outputs {
            let Output::Send { socket, to: CLIENT, payload } = output else { panic!("{output:?}") };
            self.client.receive(u16::from(socket == Socket::Second), &payload);
        }
    }

    fn run_until(&mut self, end: f64) -> &mut Self {
        while self.now < seconds(end) {
            self.now = self.now + milliseconds(5);
            if self.now.0 % milliseconds(100).0 == 0 {
                self.client.tick();
            }
            for (port, packet) in std::mem::take(&mut self.client.outbox) {
                let socket = if port == 0 { Socket::First } else { Socket::Second };
                let outputs = self.server.receive(self.now, socket, CLIENT, &packet);
                self.deliver(outputs);
            }
            let outputs = self.server.tick(self.now);
            self.deliver(outputs);
        }
        self
    }

    fn names(&self) -> Vec<String> {
        let name = |message: &Vec<u8>| Schema::builtin().identify(Direction::ToClient, message).name().to_owned();
        self.client.in_the_world().iter().map(name).collect()
    }

    /// The world as the client has been told it.
    fn replay(&self) -> Replay {
        let mut builder = ReplayBuilder::new(Schema::builtin());
        self.client.in_the_world().iter().for_each(|it| builder.push_message(Time::ZERO, Direction::ToClient, it));
        builder.finish()
    }

    fn was_told(&mut self, text: &str) -> bool {
        self.server.notices().take().iter().any(|notice| notice.text.contains(text))
    }
}

/// The client loads at 2 s, and the door opens at 10.04 s and closes at 40.04 s.
fn door_story() -> Story {
    let loaded = Story::new().door(DOOR).at(2.0).client("LoginComplete", json!({}));
    loaded.at(3.0).set_state(PLAYER, 0x0040_0408).at(10.0).use_object(DOOR)
}

#[test]
fn messages_come_at_their_recorded_times() {
    let mut table = Table::of(door_story());

    assert_eq!(table.run_until(2.9).names(), ENTRY);
    assert_eq!(table.run_until(10.0).names()[4..], ["SetState"]);
    assert_eq!(table.run_until(10.2).names()[5..], ["UpdateMotion", "UpdateMotion", "SetState", "UseDone"]);
    assert_eq!(table.run_until(41.2).names().len(), 11);
    assert!(table.was_told("has reached the end"));
}

#[test]
fn speed_sets_the_pace_but_not_the_clock_of_the_game() {
    let mut table = Table::serving(&door_story().replay(), None, Pace::Speed(2.0));

    assert_eq!(table.run_until(20.0).names().len(), 9);
    assert_eq!(table.run_until(21.0).names().len(), 11);
    let [first, second] = table.client.game_times[..] else { panic!("{:?}", table.client.game_times) };
    assert!((second - first - 20.0).abs() < 0.01);
    assert_eq!(table.client.acks.len(), 10);
}

#[test]
fn whichever_packets_are_lost_the_client_has_everything_soon() {
    let story = door_story().at(4.0).server("ServerMessage", json!({"text": "long ".repeat(400)}));
    let whole = Table::of(story.clone()).run_until(44.0).client.messages.clone();
    for loses_one_in in 3..=25 {
        let mut table = Table::of(story.clone());
        table.client.loses_one_in = loses_one_in;

        assert_eq!(table.run_until(44.0).client.messages, whole, "one in {loses_one_in}");
    }
}

#[test]
fn playback_waits_for_the_client_to_load_and_shifts_later_times() {
    let mut table = Table::of(door_story());
    table.client.never_loads = true;

    assert_eq!(table.run_until(8.0).names(), ENTRY);
    table.client.send_login_complete();
    assert_eq!(table.run_until(8.9).names(), ENTRY);
    assert_eq!(table.run_until(9.1).names().len(), 5);
}

#[test]
fn a_client_that_does_not_answer_a_teleport_is_waited_for_once() {
    let teleport = |story: Story, at| {
        let arrived = story.at(at).server("PlayerTeleport", json!({})).after(1.0).client("LoginComplete", json!({}));
        arrived.after(0.1).set_state(PLAYER, 0x0040_0408)
    };
    let entered = Story::new().at(0.5).client("LoginComplete", json!({}));
    let mut table = Table::of(teleport(teleport(entered, 1.0), 3.0));
    table.run_until(0.5).client.never_loads = true;

    assert_eq!(table.run_until(12.0).names()[3..], ["PlayerTeleport"]);
    assert_eq!(table.run_until(14.3).names()[4..], ["SetState", "PlayerTeleport", "SetState"]);
    assert!(table.was_told("no LoginComplete after a teleport"));
}

#[test]
fn a_late_capture_gets_an_entry_that_its_updates_follow_on_from() {
    let moved = Story::late().at(1.0).use_done().position(PLAYER, spot(50.0, 60.0, 0.0));
    let story = moved.at(2.0).position(PLAYER, spot(55.0, 60.0, 0.0)).set_state(PLAYER, 0x0040_040C);
    let mut table = Table::of(story);

    let names = table.run_until(3.0).names();

    assert_eq!(names[..5], ["PlayerDescription", "CreatePlayer", "CreateObject", "SetState", "UseDone"]);
    let replay = table.replay();
    let player = replay.main_session().entity_at(PLAYER, replay.cursor_at(Time::MAX)).unwrap();
    assert_eq!(player.physics_state.unwrap().0, 0x0040_040C);
    assert_eq!(replay.main_session().position_at(PLAYER, replay.cursor_at(Time::MAX)).unwrap().origin[0], 55.0);
    assert!(replay.messages().all(|message| message.fields().unread == 0));
}

#[test]
fn from_starts_with_the_world_and_the_inventory_as_they_were() {
    let key = Guid(0x8000_0001);
    let item = Object::item(key, "Key").set("description.container", PLAYER).set("physics", json!({}));
    let story = door_story().at(1.0).create(item).at(5.0).server("ServerMessage", json!({"text": "Old news."}));
    let mut table = Table::serving(&story.replay(), Some(30.0), Pace::Speed(1.0));

    let names = table.run_until(0.5).names();

    assert!(!names.iter().any(|name| name == "ServerMessage" || name == "UseDone"), "{names:?}");
    let replay = table.replay();
    let state = |guid| replay.main_session().entity_at(guid, replay.cursor_at(Time::MAX));
    assert_eq!(state(DOOR).unwrap().cycle, Some(MotionCommand::ON));
    assert!(state(key).is_some());
    assert_eq!(table.run_until(10.0).names(), names);
    assert_eq!(table.run_until(10.3).names()[names.len()..], ["UpdateMotion"]);
}

#[test]
fn from_starts_the_player_where_they_had_walked_to() {
    let source = Replay::open("captures/inn-door.pcap").unwrap();
    let place = |replay: &Replay, at| replay.main_session().entity_at(PLAYER, replay.cursor_at(at)).unwrap().position;

    let served = Table::serving(&source, Some(9.0), Pace::Speed(1e-9)).run_until(0.5).replay();

    assert_ne!(place(&source, seconds(9.0)), place(&source, seconds(1.5)));
    assert_eq!(place(&served, Time::MAX), place(&source, seconds(9.0)));
}

#[test]
fn one_stay_is_played_and_the_recorded_character_screen_is_not() {
    let left = Story::new().at(1.0).server("ServerName", json!({})).server("CharacterLogOff", json!({}));
    let back = left.at(2.0).use_done().at(5.0).client("CharacterEnterWorld", json!({"guid": PLAYER}));
    let replay = back.at(6.0).enter(Object::player(PLAYER, "Traveller")).door(DOOR).replay();
    let played = |from| Table::serving(&replay, from, Pace::Speed(1.0)).run_until(8.0).names();

    assert_eq!(played(None), ENTRY[..3]);
    assert_eq!(played(Some(3.0)), ENTRY);
    assert!(script(&Story::default().server("ServerName", json!({})).replay(), None).is_err());
}

#[test]
fn entering_or_logging_in_again_gives_the_same_replay() {
    let mut table = Table::of(door_story());
    let first = table.run_until(11.0).client.in_the_world().to_vec();

    table.client.send_message(&words(&[0xF653, PLAYER.0]));
    assert_eq!(table.run_until(12.0).names()[first.len()..], ["CharacterLogOff", "CharacterList", "ServerName"]);
    table.client.send_message(&words(&[0xF7C8]));
    assert_eq!(table.run_until(23.0).client.in_the_world(), first);

    table.client = StrictClient::default();
    table.client.log_in();
    assert_eq!(table.run_until(34.0).client.in_the_world(), first);
}

#[test]
fn a_stranger_gets_nothing_but_the_answer_to_its_login() {
    let mut table = Table::of(door_story());
    let (_, login) = table.client.outbox.remove(0);
    for _ in 0..2 {
        let answer = table.server.receive(Time::ZERO, Socket::First, CLIENT, &login);
        assert_eq!(answer.len(), 1);
        table.deliver(answer);
    }
    let (_, response) = table.client.outbox.remove(0);
    let mut wrong_cookie = response.clone();
    wrong_cookie[20] ^= 1;
    table.client.send_message(&words(&[0xF7C8]));
    let (_, request) = table.client.outbox.pop().unwrap();
    let elsewhere = SocketAddr::from(([192, 0, 2, 99], CLIENT.port()));

    for (socket, from, datagram) in [
        (Socket::Second, CLIENT, &wrong_cookie[..]),
        (Socket::Second, elsewhere, &response),
        (Socket::Second, CLIENT, &login),
        (Socket::First, CLIENT, &response),
        (Socket::First, CLIENT, &request),
        (Socket::First, CLIENT, b"junk"),
    ] {
        assert_eq!(table.server.receive(Time::ZERO, socket, from, datagram), []);
    }
    assert_eq!(table.server.tick(seconds(30.0)), []);

    assert!(!table.server.receive(seconds(30.0), Socket::Second, CLIENT, &response).is_empty());
    assert_eq!(table.server.receive(seconds(30.0), Socket::First, CLIENT, &login), [], "a late repeat is ignored");
}

#[test]
fn echoes_are_answered_and_packets_that_are_not_kept_are_rejected() {
    let mut table = Table::of(door_story());
    table.run_until(1.0).client.send_section(ECHO_REQUEST, &1.5_f32.to_le_bytes());
    table.client.send_section(REQUEST_RETRANSMIT, &words(&[2, 3, 99_999]));

    table.run_until(1.1);

    assert_eq!(table.client.echoes, [1.5_f32.to_bits()]);
    assert_eq!(table.client.rejected, [3, 99_999]);
    assert_eq!(table.client.resent, 0);
}

#[test]
fn clients_are_limited_and_leave_by_disconnecting_or_by_silence() {
    let mut table = Table::of(door_story());
    table.run_until(1.0).client.send_section(DISCONNECT, &[]);
    assert!(table.run_until(1.01).was_told("has disconnected"));

    for port in 0..100 {
        let from = SocketAddr::new(CLIENT.ip(), port);
        let mut client = StrictClient::default();
        client.log_in();
        for answer in table.server.receive(table.now, Socket::First, from, &client.outbox[0].1) {
            let Output::Send { payload, .. } = answer else { unreachable!() };
            client.receive(0, &payload);
            table.server.receive(table.now, Socket::Second, from, &client.outbox[1].1);
        }
    }
    assert_eq!(table.server.status(), "64 clients");
    assert!(table.was_told("64 clients is the limit"));
    table.server.tick(seconds(62.0));
    assert_eq!(table.server.status(), "0 clients");
}

#[test]
fn a_cursor_sends_one_message_at_a_time() {
    let replay = door_story().replay();
    let after = |message| Pace::Cursor(replay.cursor_after(MessageId(message)).unwrap());
    let mut table = Table::serving(&replay, None, after(7));

    assert_eq!(table.run_until(20.0).names().len(), 6);
    table.server.set_pace(after(8));
    let last = table.run_until(21.0).client.in_the_world()[6..].to_vec();

    assert_eq!(Vec::from_iter(last.iter().map(|it| [word(it, 0), word(it, 4)])), [[0xF74C, DOOR.0]]);
    assert_eq!([7, 8].map(|message| table.server.has_sent_past(MessageId(message))), [true, false]);
}

#[test]
fn stopping_tells_the_client() {
    let mut table = Table::of(door_story());
    let outputs = table.run_until(1.0).server.finish(seconds(1.0));
    table.deliver(outputs);
    assert_eq!(table.names().last().unwrap(), "AccountBoot");
}

#[test]
#[ignore = "needs the corpus"]
fn a_recorded_session_starts_from_any_moment_with_its_scene_and_inventory() {
    let source = Replay::open(corpus("captures/retail-academy.pcap")).unwrap();
    for from in [385.0, 438.9, 680.0, 900.0, 1200.0] {
        let mut table = Table::serving(&source, Some(from), Pace::Speed(1e-9));
        table.client.loses_one_in = 9;

        let served = table.run_until(15.0).replay();

        let moment = source.cursor_at(seconds(from));
        for guid in source.main_session().guids_in_scene(moment) {
            let theirs = source.main_session().entity_at(guid, moment).unwrap();
            let ours = served.main_session().entity_at(guid, served.cursor_at(Time::MAX));
            assert_eq!(ours.map(|it| it.description), Some(theirs.description), "{guid} at {from} s");
        }
        let player = source.main_session().player_at(moment).unwrap();
        let place = |replay: &Replay, at| {
            replay.main_session().entity_at(player, at).unwrap().position.map(|it| (it.cell, it.origin))
        };
        assert_eq!(place(&served, served.cursor_at(Time::MAX)), place(&source, moment), "at {from} s");
        let inventory = |replay: &Replay, at| {
            BTreeSet::from_iter(replay.main_session().inventory_at(player, at).into_iter().map(|item| item.guid))
        };
        assert!(!inventory(&source, moment).is_empty());
        assert_eq!(inventory(&served, served.cursor_at(Time::MAX)), inventory(&source, moment), "at {from} s");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn a_recording_from_mid_session_is_played_whole() {
    let source = Replay::open(corpus("captures/ace-inventory.pcap")).unwrap();
    let recorded = source.messages().filter(|it| it.header().direction == Direction::ToClient && it.opcode() != 0xF7DE);
    let mut table = Table::serving(&source, None, Pace::Speed(100.0));

    assert_eq!(table.run_until(10.0).names().len(), 4 + recorded.count());
}
