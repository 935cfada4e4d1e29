//! Messages that come whole, with no packets around them.

use std::net::{Ipv4Addr, SocketAddr};

use super::Tracker;
use crate::transport::SessionSummary;
use crate::transport::frame_place::FramePlace;
use crate::transport::sink::BatchSink;
use crate::types::{Direction, MessageHeader, MessageId, SessionId};

/// The address of a client that is known only by its messages.
const NO_ADDRESS: SocketAddr = SocketAddr::new(std::net::IpAddr::V4(Ipv4Addr::UNSPECIFIED), 0);

impl Tracker {
    /// `label` is the caller's own number for the session.
    pub(in crate::transport) fn whole_message(
        &mut self,
        FramePlace { frame, time, .. }: FramePlace,
        label: SessionId,
        direction: Direction,
        bytes: &[u8],
        sink: &mut BatchSink,
    ) {
        let session = *self.labelled.entry(label).or_insert_with(|| {
            let id = SessionId(self.sessions.len() as u32 + 1);
            self.sessions.push(SessionSummary::new(id, NO_ADDRESS, frame, time));
            id
        });
        let summary = self.session(session);
        summary.include(frame, time);
        summary.messages += 1;
        summary.presence.see_whole_message(direction);
        self.messages = self.messages.saturating_add(1);
        let header = MessageHeader { id: MessageId(self.messages), frame, slot: 0, time, session, direction };
        self.session(session).farewell.see_message(&header, bytes);
        sink.message(&header, bytes);
    }
}
