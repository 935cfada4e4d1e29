//! Packets under a filter, and the way from a lost packet to its gap.

use super::Window;
use crate::capture::Source;
use crate::testing::{DOOR, Story, pcap_of, seconds};
use crate::viewer::Options;

/// The packet that opens the door is lost.
fn window() -> Window {
    let mut conversation =
        Story::new().door(DOOR).at(5.0).motion(DOOR, "On").at(6.0).motion(DOOR, "Off").conversation();
    conversation.datagrams.retain(|sent| sent.time != seconds(5.0));
    let source = Some(Source::memory("loss.pcap", pcap_of(conversation)));
    Window::with(Options { source, layout: Some("protocol".into()), ..Options::default() })
}

#[test]
fn a_packet_with_no_message_passes_a_filter_on_its_frame() {
    let mut window = window();

    window.click("Packets").filter("frame >= 3").expect(&["ConnectResponse=", "AckSequence="]);

    assert!(!window.shows("LoginRequest"));
}

#[test]
fn a_filter_reaches_the_sections_of_a_packet() {
    let mut window = window();

    window.click("Packets").filter("sections.ConnectRequest.net_id == 1").expect(&["ConnectRequest={"]);

    assert!(!window.shows("AckSequence="));
}

#[test]
fn a_lost_packet_leads_to_its_gap() {
    let mut window = window();

    window.click("Findings").click("Packet 3 from the server is lost").go_to("0").click("the gap (frame 5)");

    assert_eq!((window.model().packet, window.time()), (Some(4), "6.000".to_owned()));
    window.expect(&["AckSequence="]);
}
