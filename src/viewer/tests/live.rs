//! Recording, serving and following a growing file. All traffic is on loopback, between ports that the tests open.

use std::io::Write;
use std::net::{SocketAddr, UdpSocket};
use std::sync::Arc;

use eframe::egui::{Key, Modifiers};

use super::Window;
use crate::capture::Source;
use crate::extract::SliceRange;
use crate::live::serve::strict_client::{DISCONNECT, StrictClient, word};
use crate::live::serve::{Pace, Script, Server};
use crate::live::{Activity, ActivityKind, Listener, Running, Service, Serving, parse_listen_address};
use crate::protocol::Secrets;
use crate::testing::{DOOR, PLAYER, Story, pcap_of, seconds};
use crate::transport::Conversation;
use crate::types::{Cursor, SessionId, Time, TimeSpec};
use crate::viewer::Options;

fn door_story() -> Story {
    Story::new().door(DOOR).at(10.0).use_object(DOOR)
}

fn serve(story: Story, pace: Pace) -> Running<Server> {
    let replay = story.replay();
    let whole = SliceRange::resolve(&replay, None, None).unwrap();
    let script = Script::of(&replay, SessionId(1), whole, Secrets::Masked).unwrap();
    let listener = Listener::bind(parse_listen_address("0").unwrap()).unwrap();
    let server = Server::new(listener.address, script, pace, seconds(10.0), || 7);
    listener.run(server)
}

/// A strict client on a socket, which the test drives between frames.
struct Player {
    client: StrictClient,
    socket: UdpSocket,
    server: SocketAddr,
}

impl Player {
    fn log_in(server: SocketAddr) -> Self {
        let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
        socket.set_nonblocking(true).unwrap();
        let mut client = StrictClient::default();
        client.log_in();
        Self { client, socket, server }
    }

    fn disconnect(&mut self) {
        self.client.send_section(DISCONNECT, &[]);
        self.exchange();
    }

    /// Returns how many messages of the world it has.
    fn exchange(&mut self) -> usize {
        let mut buffer = [0; 2048];
        while let Ok((size, from)) = self.socket.recv_from(&mut buffer) {
            self.client.receive(from.port() - self.server.port(), &buffer[..size]);
        }
        for (port, packet) in self.client.outbox.drain(..) {
            self.socket.send_to(&packet, (self.server.ip(), self.server.port() + port)).unwrap();
        }
        self.client.in_the_world().len()
    }
}

impl Window {
    fn fill_in(&mut self, label: &str, text: &str) -> &mut Self {
        let beside = self.find(label).rect().left_center() + eframe::egui::vec2(200.0, 0.0);
        self.click_at(beside, eframe::egui::PointerButton::Primary).press_with(Modifiers::COMMAND, Key::A).write(text)
    }

    fn port_to_use(&self) -> SocketAddr {
        let port =
            |text: &String| text.strip_prefix("Point your client at 127.0.0.1, port ")?.strip_suffix('.')?.parse().ok();
        ([127, 0, 0, 1], self.texts().iter().find_map(port).expect("the window says where to connect")).into()
    }
}

#[test]
fn the_file_menu_records_a_session_and_the_window_keeps_up_with_each_login() {
    let server = serve(door_story(), Pace::Speed(1000.0));
    let folder = tempfile::tempdir().unwrap();
    let [taken, file] = ["taken.pcap", "new.pcap"].map(|name| folder.path().join(name));
    std::fs::write(&taken, "precious").unwrap();
    let mut window = Window::sample();

    window.click("File").click("Record…").fill_in("Server", &server.address.to_string()).fill_in("Listen on", "0");
    window.fill_in("New file", taken.to_str().unwrap()).click("Start recording").expect(&["already exists"]);
    window.fill_in("New file", file.to_str().unwrap()).press(Key::Enter);
    for session in [1, 2] {
        let mut player = Player::log_in(window.port_to_use());
        window.wait_for("the world", |_| player.exchange() == 10);
        window.wait_for("the session", |window| {
            let model = window.model();
            model.session == SessionId(session) && model.selected == Some(PLAYER) && window.shows("UseDone")
        });
        player.disconnect();
        window.wait_for("the server to let go", |_| server.with(|it| it.status()) == "0 clients");
    }
    window.click("Stop recording");

    window.wait_for("the end", |window| window.model().document.replay.read().is_complete());
    window.expect(&["new.pcap: 2 clients"]);
    assert_eq!(std::fs::read(&taken).unwrap(), b"precious");
    assert!(memchr::memmem::find(&std::fs::read(&file).unwrap(), b"hunter2").is_none());
}

#[test]
fn a_step_sends_a_served_client_one_message_and_going_back_is_told() {
    let server = Arc::new(serve(door_story(), Pace::Cursor(Cursor::default())));
    let mut player = Player::log_in(server.address.first());
    let opens_at = Some(TimeSpec::Elapsed(seconds(10.0)));
    let serving = Serving { server, session: SessionId(1), start: Time::ZERO, opens_at, speed: 1.0 };
    let source = Source::memory("door.pcap", door_story().pcap());
    let mut window = Window::with(Options::showing(Activity { source, kind: ActivityKind::Serve(serving) }));
    window.wait_for("the world", |_| player.exchange() == 4);

    for (count, guid) in [(5, PLAYER), (6, DOOR)] {
        window.press(Key::ArrowDown).wait_for("one message", |_| player.exchange() >= count);
        let new = Vec::from_iter(player.client.in_the_world()[count - 1..].iter().map(|it| [word(it, 0), word(it, 4)]));
        assert_eq!(new, [[0xF74C, guid.0]]);
    }
    assert!(!window.shows("log in again"));
    window.press(Key::ArrowUp).expect(&["it must log in again"]);

    player.disconnect();
    let mut player = Player::log_in(player.server);
    window.wait_for("the new login", |window| player.exchange() == 5 && !window.shows("log in again"));
    window.press(Key::Space).wait_for("playback", |_| player.exchange() >= 7);
}

fn an_event_each_second() -> Conversation {
    (1..=4).fold(Story::new(), |story, second| story.at(second.into()).use_done()).conversation()
}

fn following(file: &tempfile::NamedTempFile) -> Window {
    Window::with(Options { source: Some(Source::new(file.path())), follow: true, ..Options::default() })
}

#[test]
fn the_cursor_stays_at_the_newest_until_it_is_moved() {
    let until = |last: u32| {
        let mut conversation = an_event_each_second();
        conversation.datagrams.retain(|sent| sent.time <= seconds(last.into()));
        pcap_of(conversation)
    };
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(&until(1)).unwrap();
    let grow_to = |last| file.as_file().write_all(&until(last)[until(last - 1).len()..]).unwrap();
    let mut window = following(&file);

    grow_to(2);
    window.wait_for("the cursor to move", |window| window.time() == "2.000");
    window.press(Key::ArrowUp);
    grow_to(3);
    window.wait_for("the message", |window| window.model().document.replay.read().end() == seconds(3.0));

    assert_eq!(window.press(Key::F).time(), "1.000");
    assert_eq!(window.click("Stay at the newest").time(), "3.000");
}

#[test]
fn stopping_a_followed_file_tells_of_its_last_lost_packet_but_not_of_a_half_written_record() {
    let mut conversation = an_event_each_second();
    conversation.datagrams.retain(|sent| sent.time != seconds(2.0));
    let bytes = pcap_of(conversation);
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(&bytes[..bytes.len() - 5]).unwrap();
    let kinds = |window: &Window| {
        let findings = window.model().index.faults.iter();
        Vec::from_iter(
            findings.map(|finding| finding.kind.as_str()).filter(|kind| ["lost-packet", "cut-file"].contains(kind)),
        )
    };
    let mut window = following(&file);
    window.wait_for("what is there", |window| window.shows("Following the file"));
    assert!(kinds(&window).is_empty());

    window.click("Stop").wait_for("the loss", |window| !kinds(window).is_empty());

    assert_eq!(kinds(&window), ["lost-packet"]);
}
