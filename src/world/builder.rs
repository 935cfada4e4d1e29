//! Builds a replay from traffic as it comes, with no file.

use std::net::SocketAddr;
use std::sync::Arc;

use super::Replay;
use crate::assets::Assets;
use crate::protocol::Schema;
use crate::transport::{Keep, Transport};
use crate::types::{Direction, SessionId, Time};

/// What has been pushed is applied once it is this large, even if nobody has asked for the replay.
const MOST_WAITING_BYTES: usize = 1 << 20;

/// Takes datagrams or whole messages, and can be asked for the replay so far at any point.
///
/// Each push is one frame. A time before the last one counts as the last one.
#[derive(Debug)]
pub struct ReplayBuilder {
    transport: Transport,
    replay: Replay,
}

impl ReplayBuilder {
    /// Decodes with `schema`, and animates with stand-ins.
    pub fn new(schema: Arc<Schema>) -> Self {
        Self::with_assets(schema, Assets::stand_ins(), Keep::Messages)
    }

    pub(crate) fn with_assets(schema: Arc<Schema>, assets: Arc<Assets>, keep: Keep) -> Self {
        Self { transport: Transport::keeping(keep), replay: Replay::empty(schema, assets) }
    }

    /// Takes the payload of one UDP datagram, as [`Transport::push_datagram`] does.
    pub fn push_datagram(&mut self, time: Time, source: SocketAddr, target: SocketAddr, payload: &[u8]) {
        self.transport.push_datagram(time, source, target, payload);
        self.apply_if_large();
    }

    /// Takes one whole message, opcode first. All that are pushed this way make one session.
    pub fn push_message(&mut self, time: Time, direction: Direction, bytes: &[u8]) {
        self.transport.push_message(time, SessionId(1), direction, bytes);
        self.apply_if_large();
    }

    /// The replay of all that has been pushed so far.
    pub fn replay(&mut self) -> &Replay {
        let batch = self.transport.take_batch();
        if !batch.is_empty() {
            self.replay.append(batch);
        }
        &self.replay
    }

    /// Ends the traffic. What is still awaited, such as a lost packet or the answer to a Use, then counts as missing.
    pub fn finish(mut self) -> Replay {
        self.replay.append(self.transport.finish());
        self.replay
    }

    fn apply_if_large(&mut self) {
        if self.transport.waiting_bytes() > MOST_WAITING_BYTES {
            self.replay();
        }
    }
}
