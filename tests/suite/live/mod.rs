//! `record` and `serve` as programs. All traffic is on loopback, between ports that the tests open.

pub(crate) mod program;
#[path = "../../../src/live/serve/strict_client.rs"]
mod strict_client;

use std::net::{SocketAddr, UdpSocket};
use std::path::Path;
use std::time::{Duration, Instant};

use acreplay::{Direction, Guid, Replay};
use program::{Program, TIMEOUT};
use strict_client::{PASSWORD, StrictClient, word};

use crate::support::{acreplay, corpus, sample, stdout};

fn loopback_socket() -> UdpSocket {
    UdpSocket::bind("127.0.0.1:0").unwrap()
}

fn serve(capture: &Path) -> Program {
    Program::start(&["serve", capture.to_str().unwrap(), "--speed", "1000"])
}

fn record(server: SocketAddr, file: &Path) -> Program {
    Program::start(&["record", "--server", &server.to_string(), "-o", file.to_str().unwrap()])
}

/// Logs in, loses one packet in nine, and stays until it has so many messages of the world.
fn play(server: SocketAddr, messages: usize) -> StrictClient {
    const TICK: Duration = Duration::from_millis(50);
    let socket = loopback_socket();
    socket.set_read_timeout(Some(TICK)).unwrap();
    let mut client = StrictClient::default();
    client.loses_one_in = 9;
    client.log_in();
    let start = Instant::now();
    let mut ticked = start;
    let mut buffer = [0; 2048];
    while client.in_the_world().len() < messages {
        assert!(start.elapsed() < TIMEOUT, "only {} of {messages} messages came", client.in_the_world().len());
        for (port, packet) in client.outbox.drain(..) {
            socket.send_to(&packet, (server.ip(), server.port() + port)).unwrap();
        }
        if let Ok((size, from)) = socket.recv_from(&mut buffer) {
            client.receive(from.port() - server.port(), &buffer[..size]);
        }
        if ticked.elapsed() >= TICK {
            client.tick();
            ticked = Instant::now();
        }
    }
    client
}

/// The server's messages in the world, without the events' counters, and with the events apart in their own order.
fn comparable(messages: impl Iterator<Item = Vec<u8>>) -> [Vec<Vec<u8>>; 2] {
    let of_the_login = [0xF643, 0xF655, 0xF658, 0xF659, 0xF7C1, 0xF7DC, 0xF7DE, 0xF7DF, 0xF7E1, 0xF7E5, 0xF7EA, 0xF653];
    let in_the_world = messages.filter(|message| !of_the_login.contains(&word(message, 0)));
    let (mut events, others): (Vec<_>, Vec<_>) = in_the_world.partition(|message| word(message, 0) == 0xF7B0);
    events.sort_by_key(|event| word(event, 8));
    events.iter_mut().for_each(|event| event[8..12].fill(0));
    [events, others]
}

fn from_the_server(replay: &Replay) -> [Vec<Vec<u8>>; 2] {
    let messages = replay.messages().filter(|message| message.header().direction == Direction::ToClient);
    comparable(messages.map(|message| message.bytes().into_owned()))
}

/// Plays a capture through `record`, which is then killed. `made_up` is how many messages `serve` adds at the start.
fn through_both(capture: &Path, made_up: usize) -> [Replay; 2] {
    let source = Replay::open(capture).unwrap();
    let expected = from_the_server(&source);
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("new.pcap");
    let server = serve(capture);
    let relay = record(server.address, &file);

    let client = play(relay.address, made_up + expected.iter().map(Vec::len).sum::<usize>());
    drop(relay);

    assert!(comparable(client.in_the_world()[made_up..].iter().cloned()) == expected);
    assert!(client.resent > 0 && client.rejected.is_empty());
    let recording = Replay::open(&file).unwrap();
    assert!(from_the_server(&recording) == comparable(client.in_the_world().iter().cloned()));
    let info: serde_json::Value =
        serde_json::from_str(&stdout(acreplay().args(["info", "--json"]).arg(&file))).unwrap();
    let checksums = &info["sessions"][0]["checksums"];
    assert_eq!([&checksums["invalid"], &checksums["unverifiable"]], [0, 0], "{info}");
    assert!(!std::fs::read(&file).unwrap().windows(7).any(|bytes| bytes == &PASSWORD.as_bytes()[..7]));
    [source, recording]
}

/// What the door was told, and what it then held.
fn door_history(replay: &Replay) -> Vec<String> {
    let door = Guid(0x7A9B_4015);
    let about_it = replay.messages().filter(|message| message.bytes().get(4..8) == Some(&door.0.to_le_bytes()));
    let history = about_it.map(|message| {
        let state = replay.main_session().entity_at(door, replay.cursor_after(message.header().id).unwrap()).unwrap();
        format!("{} {:?}", message.name(), state.cycle)
    });
    history.collect()
}

#[test]
fn a_strict_client_gets_the_sample_through_both_and_the_recording_replays_its_door() {
    let [source, recording] = through_both(&sample("inn-door.pcap"), 1);
    assert_eq!(door_history(&source).len(), 5);
    assert_eq!(door_history(&recording), door_history(&source));
}

#[test]
#[ignore = "needs the corpus"]
fn a_strict_client_gets_every_message_of_the_corpus() {
    let [source, recording] = through_both(&corpus("captures/door-use.pcap"), 0);
    assert_eq!(door_history(&recording), door_history(&source));
    through_both(&corpus("captures/ace-enter-world.pcap"), 0);
    through_both(&corpus("captures/retail-academy.pcap"), 0);
}

#[test]
fn a_file_is_never_overwritten_and_a_port_in_use_leaves_none() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("old.pcap");
    let server = serve(&sample("inn-door.pcap"));
    let refusal = |listen: &str| {
        let mut command = acreplay();
        command.args(["record", "--listen", listen, "--server", &server.address.to_string(), "-o"]).arg(&file);
        String::from_utf8(command.timeout(TIMEOUT).assert().code(2).get_output().stderr.clone()).unwrap()
    };
    let taken = loopback_socket();

    assert!(refusal(&taken.local_addr().unwrap().to_string()).contains("is in use"));
    assert!(refusal(&server.address.to_string()).contains("would take a port of the server"));
    assert!(!file.exists());
    std::fs::write(&file, "precious").unwrap();
    assert!(refusal("0").contains("old.pcap already exists"));
    assert_eq!(std::fs::read(&file).unwrap(), b"precious");
}

/// Only Linux has a device that is always full.
#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_told_and_the_client_plays_on() {
    let server = serve(&sample("inn-door.pcap"));
    let relay = record(server.address, Path::new("/dev/full"));

    play(relay.address, 20);

    let told = relay.interrupt();
    assert!(told.contains("No space left") && told.contains("relaying goes on"), "{told}");
}

#[test]
fn junk_does_not_stop_either() {
    let folder = tempfile::tempdir().unwrap();
    let server = serve(&sample("inn-door.pcap"));
    let relay = record(server.address, &folder.path().join("new.pcap"));
    let socket = loopback_socket();
    for size in [0, 1, 19, 20, 21, 9000] {
        socket.send_to(&vec![0xAB; size], relay.address).unwrap();
    }

    assert_eq!(word(&play(relay.address, 2).in_the_world()[1], 0), 0xF746);
}

#[test]
fn serve_refuses_what_it_cannot_play() {
    for (arguments, cause) in [
        (["--speed", "0"], "a number above 0"),
        (["--from", "999"], "after the capture ends"),
        (["--to", "0.5"], "nothing to serve"),
        (["--session", "2"], "no session 2"),
    ] {
        let mut command = acreplay();
        command.arg("serve").arg(sample("inn-door.pcap")).args(["--listen", "0"]).args(arguments).timeout(TIMEOUT);
        let stderr = String::from_utf8(command.assert().code(2).get_output().stderr.clone()).unwrap();
        assert!(stderr.contains(cause), "{stderr}");
    }
}
