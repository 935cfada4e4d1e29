//! What goes wrong with a connection as a whole. Most of it is known only when a packet can no longer come.

use super::Tracker;
use crate::transport::BatchSink;
use crate::transport::connection::{Connection, UnansweredLogins, parties};
use crate::transport::flows::Route;
use crate::transport::frame_place::FramePlace;
use crate::transport::liveness::Receipt;
use crate::transport::packet::section::AckSequence;
use crate::transport::packet::{HEADER_SIZE, PacketView, flag};
use crate::types::Direction::{self, ToClient, ToServer};
use crate::types::{Finding, Time, counted, reasons};

/// The largest packet of the retail client and of the servers.
const LARGEST_USUAL: usize = 484;
/// The largest that ACE reads.
const LARGEST_TAKEN: usize = 1024;
/// A server answers a step of the handshake at once, and a client repeats it every two seconds.
const HANDSHAKE_PATIENCE: Time = Time(5_000_000_000);
/// So many logins in a row are not all lost on the way.
const INSISTENT_LOGINS: u64 = 3;
/// A burst of logins can come before the server has had time for the first.
const LEAST_WAIT: Time = Time(1_000_000_000);

impl Tracker {
    /// Takes what a packet shows of the health of its connection. Its number must have been recorded.
    #[inline]
    pub(super) fn watch(&mut self, view: &PacketView<'_>, route: Route, now: FramePlace, sink: &mut BatchSink) {
        let Route { slot, direction, .. } = route;
        let header = &view.header;
        let connection = &mut self.connections[slot];
        let session = &mut self.sessions[connection.session.0 as usize - 1];
        let is_sound = view.fault.is_none();
        let acknowledged = view.section().filter(|_| is_sound).map(|ack: AckSequence| ack.sequence);
        let received = &mut connection.sides[1 - direction as usize].sequences;
        let receipt = Receipt { earlier: received.acknowledged, acknowledged, sent: received.highest() };
        received.acknowledged = acknowledged.unwrap_or(receipt.earlier);

        if !header.has(flag::HANDSHAKE | flag::COMMAND) {
            let follows_gap = connection.side(direction).sequences.is_gap_before(header.sequence);
            connection.liveness.hear(direction, now, receipt, follows_gap);
            if session.live_since.is_none() && connection.liveness.is_live() {
                session.live_since = Some(now.time);
            }
        }
        if !is_sound {
            return;
        }
        if header.has(flag::REQUEST_RETRANSMIT | flag::REJECT_RETRANSMIT) {
            connection.read_requests_and_refusals(view, direction, now);
        }
        if header.has(flag::CLOSING) {
            connection.is_closed = true;
            session.farewell.see_closing(view, direction, now, connection.last_message);
        }
        if HEADER_SIZE + usize::from(header.size) > LARGEST_USUAL {
            check_size(connection, view, direction, now, sink);
        }
    }

    /// Makes sure that a sweep comes to a connection that awaits something.
    #[inline]
    pub(super) fn list_if_unsettled(&mut self, slot: usize) {
        let connection = &mut self.connections[slot];
        if !connection.is_listed_as_unsettled && connection.is_unsettled() {
            connection.is_listed_as_unsettled = true;
            self.unsettled.insert(slot);
        }
    }

    /// Reports all that a connection has awaited since `deadline` or earlier.
    pub(super) fn settle(&mut self, slot: usize, deadline: Time, sink: &mut BatchSink) {
        self.report_losses(slot, deadline, sink);
        let connection = &mut self.connections[slot];
        let session = &mut self.sessions[connection.session.0 as usize - 1];
        connection.side(ToServer).messages.give_up(deadline);
        let abridged_since = connection.side(ToClient).messages.give_up(deadline);
        session.abridged_since = session.abridged_since.or(abridged_since);

        for direction in [ToServer, ToClient] {
            let heard = connection.liveness.last_heard(direction);
            let side = connection.side(direction);
            let time = heard.map_or(Time::ZERO, |heard| heard.time);
            let ignored = side.requests.give_up(deadline, direction, side.sequences.acknowledged, time);
            // If the capture has nothing from the sender, its answers are missing too.
            ignored.filter(|_| heard.is_some()).into_iter().for_each(|finding| sink.finding(finding));
        }
        while let Some(suspicion) = connection.liveness.take_suspicion(deadline) {
            if session.is_whole_until(suspicion.until) || suspicion.is_plain && session.abridged_since.is_none() {
                sink.finding(suspicion.finding);
            }
        }
        self.give_up_logins(slot, deadline, sink);
    }

    /// Reports all that is left of a connection that has ended, or whose capture has.
    pub(super) fn close(&mut self, slot: usize, sink: &mut BatchSink) {
        let connection = &mut self.connections[slot];
        let session = &mut self.sessions[connection.session.0 as usize - 1];
        if !connection.is_closed && !session.farewell.is_said() {
            connection.liveness.close();
        }
        for direction in [ToServer, ToClient] {
            let known = &mut session.farewell.last_heard[direction as usize];
            *known = known.iter().copied().chain(connection.liveness.last_heard(direction)).max_by_key(|it| it.frame);
        }
        if let Some(finding) = unfinished_handshake(connection, self.now).filter(|_| session.messages == 0) {
            sink.finding(finding);
        }
        self.settle(slot, Time::MAX, sink);
    }

    pub(super) fn report_losses(&mut self, slot: usize, deadline: Time, sink: &mut BatchSink) {
        let connection = &mut self.connections[slot];
        let session = &mut self.sessions[connection.session.0 as usize - 1];
        if session.servers.len() > 1 {
            // The client has one count for all its connections.
            connection.side(ToServer).messages.distrust();
        }
        for direction in [ToServer, ToClient] {
            let side = connection.side(direction);
            while let Some(gap) = side.sequences.give_up(deadline) {
                session.lost += u64::from(gap.last - gap.first) + 1;
                sink.finding(side.messages.describe_loss(gap, direction, side.sequences.acknowledged));
            }
        }
    }

    /// Stops waiting for an answer to logins, if the last of them came by `deadline`.
    pub(super) fn give_up_logins(&mut self, slot: usize, deadline: Time, sink: &mut BatchSink) {
        let connection = &mut self.connections[slot];
        let Some(logins) = connection.unanswered.take_if(|logins| logins.last.time <= deadline) else { return };
        let UnansweredLogins { first, last, are_stray, .. } = *logins;
        let count = logins.checksums.total();
        let heard = connection.liveness.last_heard(ToClient);
        let insists = count >= INSISTENT_LOGINS && last.time - first.time >= LEAST_WAIT;
        let is_in_elsewhere = !logins.to_world && self.sessions[connection.session.0 as usize - 1].messages > 0;
        // A stray login does no harm if the session goes on.
        let is_stuck = match are_stray {
            true => insists && last.frame == connection.last_active,
            false => insists || !is_in_elsewhere && self.now - first.time >= HANDSHAKE_PATIENCE,
        };
        if !is_stuck || heard.is_some_and(|heard| heard.frame > first.frame) || connection.has_offers() && !are_stray {
            return;
        }
        let server = logins.server;
        let text = match count {
            1 => format!("The login to {server} gets no answer."),
            _ => format!("{} to {server} in {:.1} s get no answer.", counted(count, "login"), last.time - first.time),
        };
        let advice = "Check that a server listens there, and that no firewall drops its packets.";
        let finding = reasons::LOGIN_UNANSWERED.at(first, format!("{text} {advice}"));
        sink.finding(finding.leading_to("last login", (count > 1).then_some(last.frame)));
    }
}

/// The server has answered a login, and nothing has come of it.
fn unfinished_handshake(connection: &Connection, now: Time) -> Option<Finding> {
    let offered = connection.offered.filter(|offered| now - offered.time >= HANDSHAKE_PATIENCE)?;
    if [ToServer, ToClient].into_iter().any(|direction| connection.liveness.last_heard(direction).is_some()) {
        return None;
    }
    let text = match connection.accepted {
        Some(_) => {
            "The client's ConnectResponse gets no answer. It goes to the server's second port, which may be blocked."
        }
        None => {
            "The server answers the login, but the capture has no ConnectResponse from the client to its second port."
        }
    };
    Some(reasons::HANDSHAKE_UNFINISHED.at(offered, text.to_owned()))
}

#[cold]
fn check_size(
    connection: &mut Connection,
    view: &PacketView<'_>,
    direction: Direction,
    now: FramePlace,
    sink: &mut BatchSink,
) {
    let (sender, receiver) = parties(direction);
    let size = HEADER_SIZE + usize::from(view.header.size);
    let packet = format!("Packet {} from the {sender} has {size} bytes", view.header.sequence);
    if size > LARGEST_TAKEN {
        let text = format!(
            "{packet}, which is too large for a {receiver}: retail sends at most {LARGEST_USUAL}, and ACE reads at most {LARGEST_TAKEN}."
        );
        sink.finding(reasons::OVERSIZED.at(now, text));
    } else if !view.header.has(flag::LOGIN)
        && !std::mem::replace(&mut connection.side(direction).sends_large_packets, true)
    {
        let text = format!("{packet}, and retail sends at most {LARGEST_USUAL}. Only the first is noted.");
        sink.finding(reasons::LARGER_THAN_RETAIL.at(now, text));
    }
}
