//! A running `record` or `serve`, as it is handed to the window.

use std::sync::Arc;

use super::record::Relay;
use super::serve::Server;
use super::{Notice, PortPair, Running, Service};
use crate::capture::Source;
use crate::types::{SessionId, Time, TimeSpec};

#[derive(Clone)]
pub(crate) struct Activity {
    /// The capture that is written or played.
    pub(crate) source: Source,
    pub(crate) kind: ActivityKind,
}

#[derive(Clone)]
pub(crate) enum ActivityKind {
    Record(Arc<Running<Relay>>),
    Serve(Serving),
}

/// A server whose pace is the window's cursor.
#[derive(Clone)]
pub(crate) struct Serving {
    pub(crate) server: Arc<Running<Server>>,
    pub(crate) session: SessionId,
    /// A client is sent nothing while the cursor is before this time.
    pub(crate) start: Time,
    /// Where the cursor starts, if not where it does in any capture.
    pub(crate) opens_at: Option<TimeSpec>,
    pub(crate) speed: f64,
}

impl Activity {
    pub(crate) fn address(&self) -> PortPair {
        match &self.kind {
            ActivityKind::Record(relay) => relay.address,
            ActivityKind::Serve(serving) => serving.server.address,
        }
    }

    /// Its status, and the notices since the last call.
    pub(crate) fn report(&self) -> (String, Vec<Notice>) {
        fn report(service: &mut impl Service) -> (String, Vec<Notice>) {
            (service.status(), service.notices().take())
        }
        match &self.kind {
            ActivityKind::Record(relay) => relay.with(report),
            ActivityKind::Serve(serving) => serving.server.with(report),
        }
    }

    pub(crate) fn stop(&self) {
        match &self.kind {
            ActivityKind::Record(relay) => relay.stop(),
            ActivityKind::Serve(serving) => serving.server.stop(),
        }
    }
}
