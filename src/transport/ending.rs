//! How a session ended, and who ended it.

use std::sync::Arc;

use super::SessionSummary;
use super::connection::parties;
use super::frame_place::FramePlace;
use super::liveness::LONG_SILENCE;
use super::packet::section::{NetError, NetErrorDisconnect};
use super::packet::{PacketView, u32_at};
use crate::types::Direction::{self, ToClient, ToServer};
use crate::types::reasons::{LOGIN_REFUSED, SESSION_ENDED};
use crate::types::{Finding, MessageHeader, MessageId, Time};

const CHARACTER_LOG_OFF: u32 = 0xF653;
const CHARACTER_ENTER_WORLD: u32 = 0xF657;
const CHARACTER_LIST: u32 = 0xF658;
const CHARACTER_ERROR: u32 = 0xF659;
const CREATE_PLAYER: u32 = 0xF746;
const ACCOUNT_BANNED: u32 = 0xF7C1;
const ACCOUNT_BOOT: u32 = 0xF7DC;
const SERVER_READY: u32 = 0xF7DF;

/// If the server's messages go on for longer than this after an ending, it was none.
const AFTERMATH: Time = Time(10_000_000_000);
/// The check of the game's files, the server's name and a dismissal. An extract has a login too, but many more messages.
const MESSAGES_BEFORE_ADMISSION: u64 = 6;
/// How many bytes of the server's last word are kept.
const LONGEST_DISMISSAL: usize = 4096;

/// The ways in which a session ends. The names are values in `info --json`.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum EndingKind {
    /// The login got no answer.
    Unanswered,
    /// The server turned the login down.
    Refused,
    /// The server sent the client away with a message.
    Dismissed,
    Disconnected,
    /// The character has left the world, and the connection is still open.
    LoggedOff,
    /// The client logged in again.
    Replaced,
    Silent,
    /// It is under way when the capture ends.
    Open,
}

/// A message by which a server sends a client away. Only the schema can read its reason.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Dismissal {
    pub(crate) message: MessageId,
    pub(crate) bytes: Arc<[u8]>,
    place: FramePlace,
}

/// A packet that closes a connection.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Closing {
    place: FramePlace,
    direction: Direction,
    /// The ids of a string and of its table in the game's files.
    error: Option<[u32; 2]>,
}

/// The signs of a session's end so far.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Farewell {
    dismissal: Option<Dismissal>,
    closing: Option<Closing>,
    log_off: Option<(FramePlace, Direction)>,
    /// The server has let the client in.
    is_admitted: bool,
    /// When the server's latest message came.
    last_message: Time,
    /// By [`Direction`]: the latest packet, of the connections that have ended.
    pub(super) last_heard: [Option<FramePlace>; 2],
    pub(super) is_replaced: bool,
}

impl Farewell {
    #[inline]
    pub(super) fn see_message(&mut self, header: &MessageHeader, bytes: &[u8]) {
        if header.direction == ToClient {
            self.last_message = header.time;
            if self.is_said() {
                self.dismissal.take_if(|dismissal| header.time - dismissal.place.time > AFTERMATH);
                self.closing.take_if(|closing| header.time - closing.place.time > AFTERMATH);
            }
        }
        let place = || FramePlace { frame: header.frame, time: header.time, session: Some(header.session) };
        match (u32_at(bytes, 0), header.direction) {
            (CHARACTER_ERROR | ACCOUNT_BANNED | ACCOUNT_BOOT, ToClient) if self.dismissal.is_none() => {
                let bytes = bytes[..bytes.len().min(LONGEST_DISMISSAL)].into();
                self.dismissal = Some(Dismissal { message: header.id, bytes, place: place() });
            }
            (CHARACTER_LOG_OFF, direction) => _ = self.log_off.get_or_insert((place(), direction)),
            (CHARACTER_LIST, ToClient) => self.is_admitted = true,
            (CHARACTER_ENTER_WORLD, ToServer) | (SERVER_READY | CREATE_PLAYER, ToClient) => {
                self.is_admitted = true;
                self.log_off = None;
                self.dismissal = None;
            }
            _ => {}
        }
    }

    /// Takes a packet that closes a connection, on which the server's latest message came at `last_message`.
    #[cold]
    pub(super) fn see_closing(
        &mut self,
        view: &PacketView<'_>,
        direction: Direction,
        now: FramePlace,
        last_message: Time,
    ) {
        // Retail closes the connection to a world server some minutes after the client has moved on to another.
        if self.last_message - last_message > AFTERMATH {
            return;
        }
        let fatal = view.section().map(|it: NetErrorDisconnect| [it.string_id, it.table_id]);
        let error = fatal.or(view.section().map(|it: NetError| [it.string_id, it.table_id]));
        self.closing.get_or_insert(Closing { place: now, direction, error: error.filter(|ids| *ids != [0; 2]) });
    }

    /// Whether one end has told the other that the session is over.
    #[inline]
    pub(super) fn is_said(&self) -> bool {
        self.dismissal.is_some() || self.closing.is_some()
    }
}

/// How a session ended.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Ending {
    pub(crate) kind: EndingKind,
    pub(crate) dismissal: Option<Dismissal>,
    /// The direction in which the end that ended it sends.
    by: Option<Direction>,
    place: FramePlace,
    closing: Option<Closing>,
    /// The character had left the world before.
    follows_log_off: bool,
}

impl Ending {
    /// `client` or `server`.
    pub(crate) fn by(&self) -> Option<&'static str> {
        self.by.map(|direction| parties(direction).0)
    }

    pub(crate) fn time(&self) -> Time {
        self.place.time
    }

    pub(crate) fn frame(&self) -> u32 {
        self.place.frame
    }

    /// The error that the closing packet names, if its sender is the one who ended the session.
    pub(crate) fn net_error(&self) -> Option<String> {
        let [string, table] = self.closing.filter(|closing| Some(closing.direction) == self.by)?.error?;
        Some(format!("network error 0x{string:08X} of string table {table}"))
    }

    /// A sentence. `reason` is what the dismissal says.
    pub(crate) fn text(&self, reason: Option<&str>) -> String {
        let by = self.by().unwrap_or_default();
        let deed = match self.kind {
            EndingKind::Unanswered => "The login gets no answer".to_owned(),
            EndingKind::Refused => "The server refuses the login".to_owned(),
            EndingKind::Dismissed => "The server ends the session".to_owned(),
            EndingKind::Disconnected if self.follows_log_off => {
                format!("The {by} disconnects after the character has logged off")
            }
            EndingKind::Disconnected => format!("The {by} disconnects, which ends the session"),
            EndingKind::LoggedOff => format!("The {by} logs the character off"),
            EndingKind::Replaced => "The client starts another session without a Disconnect".to_owned(),
            EndingKind::Silent if self.by.is_some() => format!("The {by} falls silent without a Disconnect"),
            EndingKind::Silent => "Both ends fall silent without a Disconnect".to_owned(),
            EndingKind::Open => "The capture shows no end to the session".to_owned(),
        };
        match (reason, self.net_error()) {
            (Some(reason), Some(error)) => format!("{deed} with {reason}, and closes the connection with {error}."),
            (Some(reason), None) => format!("{deed} with {reason}."),
            (None, Some(error)) => format!("{deed}, with {error}."),
            (None, None) => format!("{deed}."),
        }
    }

    /// None if no end chose to end the session. A silence and an unanswered login have warnings of their own.
    pub(crate) fn finding(&self, reason: Option<&str>) -> Option<Finding> {
        let kind = match self.kind {
            EndingKind::Refused => LOGIN_REFUSED,
            EndingKind::Dismissed | EndingKind::Disconnected | EndingKind::LoggedOff => SESSION_ENDED,
            EndingKind::Unanswered | EndingKind::Replaced | EndingKind::Silent | EndingKind::Open => return None,
        };
        let message = self.dismissal.as_ref().map(|dismissal| dismissal.message);
        let closing = self.closing.map(|closing| closing.place.frame).filter(|&frame| frame != self.place.frame);
        Some(Finding { message, ..kind.at(self.place, self.text(reason)) }.leading_to("disconnect", closing))
    }
}

impl SessionSummary {
    /// Settles how the session ended, once the capture has ended at `capture_end`.
    pub(super) fn settle_ending(&mut self, capture_end: Time) -> &Ending {
        let Farewell { closing, log_off, .. } = self.farewell;
        let comes_first = |dismissal: &Dismissal| closing.is_none_or(|it| dismissal.place.frame <= it.place.frame);
        let dismissal = self.farewell.dismissal.clone().filter(comes_first);
        let is_at_login = self.login && !self.farewell.is_admitted && self.messages <= MESSAGES_BEFORE_ADMISSION;
        let last = FramePlace { frame: self.last_frame, time: self.end, session: Some(self.id) };
        let (kind, by, place) = match (&dismissal, closing, log_off) {
            (Some(dismissal), ..) if is_at_login => (EndingKind::Refused, Some(ToClient), dismissal.place),
            (Some(dismissal), ..) => (EndingKind::Dismissed, Some(ToClient), dismissal.place),
            (_, Some(Closing { place, direction: ToClient, .. }), _) if is_at_login => {
                (EndingKind::Refused, Some(ToClient), place)
            }
            (_, Some(closing), _) => (EndingKind::Disconnected, Some(closing.direction), closing.place),
            (.., Some((place, direction))) => (EndingKind::LoggedOff, Some(direction), place),
            _ if self.unanswered_logins > 0 && self.unanswered_logins == self.packets => {
                (EndingKind::Unanswered, None, last)
            }
            _ => match self.silent_end() {
                Some((direction, place)) => (EndingKind::Silent, Some(direction), place),
                None if self.farewell.is_replaced => (EndingKind::Replaced, Some(ToServer), last),
                None if self.is_whole_until(self.end) && capture_end - self.end >= LONG_SILENCE => {
                    (EndingKind::Silent, None, last)
                }
                None => (EndingKind::Open, None, last),
            },
        };
        self.ending.insert(Ending { kind, dismissal, by, place, closing, follows_log_off: log_off.is_some() })
    }

    /// The end that stopped sending long before the other, and its last packet.
    fn silent_end(&self) -> Option<(Direction, FramePlace)> {
        let [client, server] = self.farewell.last_heard;
        let ends = [(ToServer, client?), (ToClient, server?)];
        ends.into_iter().find(|(_, last)| self.end - last.time >= LONG_SILENCE && self.is_whole_until(self.end))
    }
}
