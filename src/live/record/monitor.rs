//! Reads the traffic as it passes, to count its messages and to warn of what `info` would.

use std::sync::Arc;

use super::recording::Passage;
use crate::analysis::Warnings;
use crate::live::Notices;
use crate::protocol::Schema;
use crate::transport::Transport;

/// The transport remembers every session, so a flood of logins must not reach it for ever.
const MOST_SESSIONS: usize = 10_000;

pub(super) struct Monitor {
    schema: Arc<Schema>,
    /// `None` once it has ended.
    transport: Option<Transport>,
    pub(super) messages: u64,
}

impl Monitor {
    pub(super) fn new(schema: Arc<Schema>) -> Self {
        Self { schema, transport: Some(Transport::new()), messages: 0 }
    }

    pub(super) fn push(&mut self, passage: Passage, payload: &[u8]) {
        let [source, target] = passage.ends();
        if let Some(transport) = &mut self.transport {
            transport.push_datagram(passage.time, source, target, payload);
        }
    }

    pub(super) fn report(&mut self, notices: &mut Notices, is_over: bool) {
        if self.transport.take_if(|transport| transport.session_count() > MOST_SESSIONS).is_some() {
            notices
                .warn("sessions", format_args!("after {MOST_SESSIONS} sessions, traffic is recorded but not checked"));
        }
        let last = self.transport.take_if(|_| is_over).map(Transport::finish);
        let Some(batch) = last.or_else(|| self.transport.as_mut().map(Transport::take_batch)) else { return };

        let mut warnings = Warnings::of(batch.findings());
        for (header, bytes) in batch.messages() {
            let message = self.schema.identify(header.direction, bytes);
            warnings.check_decoding(&header, &message, &message.validate());
            self.messages += 1;
        }
        for group in warnings.groups() {
            let more =
                if group.count > 1 { format!("\n  and {} more like it", group.count - 1) } else { String::new() };
            let text = format_args!("frame {}: {} [{}]{more}", group.frames[0], group.text, group.kind);
            notices.warn(group.kind.as_str(), text);
        }
    }
}
