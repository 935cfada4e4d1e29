//! Matching a filter against one capture: on a replay, or on a stream of messages.

use chrono::{DateTime, Local, NaiveDateTime, TimeDelta, TimeZone, Utc};

use super::Filter;
use super::expression::{Content, Describe, Subject};
use super::names::LatestNames;
use super::packets::PacketContext;
use crate::analysis::Interaction;
use crate::protocol::MessageView;
use crate::transport::{MessageTest, Packet};
use crate::types::{Cursor, Finding, Guid, MessageHeader, MessageId, SessionId, Time, TimeSpec};
use crate::world::{Description, LatestDescriptions, Replay};

/// A [`Filter`] for the messages, findings and interactions of one replay. It sees passwords masked.
#[derive(Debug)]
pub struct Matcher<'a> {
    filter: &'a Filter,
    replay: &'a Replay,
    clocks: Vec<Time>,
}

/// A filter that learns what each entity is from the messages as they pass, if it needs to know.
pub(crate) struct StreamMatcher {
    filter: Filter,
    entities: Option<LatestDescriptions>,
    /// Only where `entities` does not give the names.
    names: Option<LatestNames>,
    clocks: Vec<Time>,
}

/// What a [`StreamMatcher`] is to follow, even if its filter has no need to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Follow {
    Nothing,
    Names,
    Entities,
}

impl Filter {
    /// Applies it to a replay, which tells it what each entity was at the time of each message.
    pub fn on<'a>(&'a self, replay: &'a Replay) -> Matcher<'a> {
        Matcher { filter: self, replay, clocks: self.clocks(replay.start_clock()) }
    }

    /// For one capture.
    pub(crate) fn stream(&self, follow: Follow) -> StreamMatcher {
        let schema = &self.program.schema;
        let follow = if self.program.needs_entities { Follow::Entities } else { follow };
        StreamMatcher {
            filter: self.clone(),
            entities: (follow == Follow::Entities).then(|| LatestDescriptions::new(schema)),
            names: (follow == Follow::Names).then(|| LatestNames::new(schema)),
            clocks: self.clocks(DateTime::UNIX_EPOCH),
        }
    }

    fn clocks(&self, start: DateTime<Utc>) -> Vec<Time> {
        self.program.clocks.iter().map(|&clock| since(start, clock)).collect()
    }

    /// The index of the message's type in the tables by type, and the message.
    #[inline(always)]
    fn identify<'a>(&'a self, header: &MessageHeader, bytes: &'a [u8]) -> (usize, MessageView<'a>) {
        let schema = &self.program.schema;
        let message = schema.identify(header.direction, bytes);
        (message.kind.map_or(schema.types().len(), |kind| kind.id.index()), message)
    }

    /// Evaluates the whole expression, for a message whose type alone does not decide.
    fn examine<'a>(&self, header: &MessageHeader, bytes: &[u8], context: Context<'a>) -> bool {
        let (type_index, whole) = self.identify(header, bytes);
        let masked = whole.bytes(self.secrets);
        let masked_message = if std::ptr::eq(&*masked, bytes) { whole } else { self.identify(header, &masked).1 };
        self.program.root.holds(&Subject {
            time: header.time,
            frame: header.frame,
            session: Some(header.session),
            content: Some(Content { id: header.id, type_index, size: bytes.len(), whole, masked_message }),
            finding: context.finding,
            packet: context.packet,
            player: context.player,
            clocks: context.clocks,
            describe: &|guid| (context.describe)(guid),
        })
    }

    /// Evaluates the expression for a packet or a finding that has no message.
    fn examine_bare(&self, (time, frame, session): (Time, u32, Option<SessionId>), context: Context<'_>) -> bool {
        let Context { finding, packet, clocks, .. } = context;
        let describe = &|_| None;
        self.program.root.holds(&Subject {
            time,
            frame,
            session,
            content: None,
            finding,
            packet,
            player: None,
            clocks,
            describe,
        })
    }

    fn examine_bare_packet(&self, packet: &PacketContext<'_>, clocks: &[Time]) -> bool {
        let Packet { time, frame, session, .. } = packet.packet;
        self.examine_bare((time, frame, Some(session)), Context { packet: Some(packet), ..Context::new(clocks) })
    }
}

/// What a filter can ask about besides the message.
#[derive(Clone, Copy)]
struct Context<'a> {
    finding: Option<&'a Finding>,
    packet: Option<&'a PacketContext<'a>>,
    player: Option<Guid>,
    clocks: &'a [Time],
    describe: Describe<'a>,
}

impl<'a> Context<'a> {
    fn new(clocks: &'a [Time]) -> Self {
        Self { finding: None, packet: None, player: None, clocks, describe: &|_| None }
    }
}

impl<'a> Matcher<'a> {
    /// The messages that match, of all sessions and in capture order.
    pub fn messages(&self) -> impl Iterator<Item = crate::world::Message<'a>> {
        self.replay.messages().filter(|message| self.message(message.header().id))
    }

    #[inline]
    pub(crate) fn matches(&self, header: &MessageHeader, bytes: &[u8]) -> bool {
        let by_type = self.filter.program.by_type[self.filter.identify(header, bytes).0];
        by_type.unwrap_or_else(|| self.examine(header, bytes, None, self.carrier(header.frame).as_ref()))
    }

    /// Whether a message matches. It is false for a number that the replay does not have.
    pub fn message(&self, id: MessageId) -> bool {
        self.replay.raw_message(id).is_some_and(|(header, bytes)| self.matches(&header, bytes))
    }

    /// Whether a finding's message matches. Bare words also search its kind and its text.
    ///
    /// A finding with no message has only a time, a frame and a session to match.
    pub fn finding(&self, finding: &Finding) -> bool {
        if let Some((header, bytes)) = finding.message.and_then(|id| self.replay.raw_message(id)) {
            return self.examine(&header, bytes, Some(finding), self.carrier(header.frame).as_ref());
        }
        let &Finding { time, frame, session, .. } = finding;
        let packet = self.carrier(frame);
        let context = Context { finding: Some(finding), packet: packet.as_ref(), ..Context::new(&self.clocks) };
        self.filter.examine_bare((time, frame, session), context)
    }

    /// Whether a packet matches together with any message that it completes, or alone if it completes none.
    pub(crate) fn packet(&self, packet: Packet<'_>) -> bool {
        let ids = self.replay.messages_of_frame(packet.frame);
        let context = PacketContext::new(packet, ids.clone().count(), true, self.filter.secrets);
        if ids.is_empty() {
            return self.filter.examine_bare_packet(&context, &self.clocks);
        }
        let mut messages = ids.filter_map(|id| self.replay.raw_message(MessageId(id)));
        messages.any(|(header, bytes)| self.examine(&header, bytes, None, Some(&context)))
    }

    /// Whether any of an interaction's messages matches.
    pub fn interaction(&self, interaction: &Interaction) -> bool {
        interaction.steps.iter().any(|step| self.message(step.message))
    }

    /// The packet of a frame, if the filter asks about packets.
    #[inline]
    fn carrier(&self, frame: u32) -> Option<PacketContext<'a>> {
        let index = self.filter.needs_packets().then(|| self.replay.packet_of_frame(frame))??;
        let messages = self.replay.messages_of_frame(frame).count();
        Some(PacketContext::new(self.replay.packet(index)?, messages, false, self.filter.secrets))
    }

    fn examine(
        &self,
        header: &MessageHeader,
        bytes: &[u8],
        finding: Option<&Finding>,
        packet: Option<&PacketContext<'_>>,
    ) -> bool {
        let session = self.replay.session_or_empty(header.session);
        let cursor = Cursor { time: header.time, message: header.id };
        let describe = |guid| session.description_at(guid, cursor).map(|description| &**description);
        let player = session.player_at(cursor);
        self.filter.examine(
            header,
            bytes,
            Context { finding, packet, player, clocks: &self.clocks, describe: &describe },
        )
    }
}

impl StreamMatcher {
    /// Gives the wall clock of the capture's first frame, from which the filter's wall-clock times are counted.
    pub(crate) fn set_start(&mut self, start: DateTime<Utc>) {
        self.clocks = self.filter.clocks(start);
    }

    /// A test that passes every message which it has to see, if that is not all of them.
    pub(crate) fn type_test(&self) -> Option<MessageTest> {
        let mut is_needed = Vec::from_iter(self.filter.program.by_type.iter().map(|answer| *answer != Some(false)));
        for (needed, gives_a_name) in is_needed.iter_mut().zip(self.names.iter().flat_map(|it| it.reader.types_read()))
        {
            *needed |= gives_a_name;
        }
        let filter = self.filter.clone();
        (self.entities.is_none() && is_needed.contains(&false)).then(|| {
            Box::new(move |header: &MessageHeader, bytes: &[u8]| is_needed[filter.identify(header, bytes).0])
                as MessageTest
        })
    }

    /// What an entity is called after the latest message.
    pub(crate) fn name(&self, header: &MessageHeader, guid: Guid) -> Option<&str> {
        match &self.names {
            Some(names) => names.get(header, guid),
            None => Some(&self.describe(header, guid)?.name),
        }
    }

    /// What an entity is after the latest message.
    pub(crate) fn describe(&self, header: &MessageHeader, guid: Guid) -> Option<&Description> {
        self.entities.as_ref()?.get(header, guid)
    }

    /// It must see every message, in order.
    #[inline]
    pub(crate) fn matches(&mut self, header: &MessageHeader, bytes: &[u8]) -> bool {
        self.matches_within(header, bytes, None)
    }

    /// As [`Matcher::packet`], given the messages that the packet completes. It must see every packet, in order.
    pub(crate) fn matches_packet(&mut self, packet: Packet<'_>, messages: &[(MessageHeader, &[u8])]) -> bool {
        let context = PacketContext::new(packet, messages.len(), true, self.filter.secrets);
        if messages.is_empty() {
            return self.filter.examine_bare_packet(&context, &self.clocks);
        }
        // Each message is seen even after one has matched, since it may describe an entity.
        messages.iter().filter(|(header, bytes)| self.matches_within(header, bytes, Some(&context))).count() > 0
    }

    #[inline]
    fn matches_within(&mut self, header: &MessageHeader, bytes: &[u8], packet: Option<&PacketContext<'_>>) -> bool {
        let (type_index, message) = self.filter.identify(header, bytes);
        if let Some(entities) = &mut self.entities {
            entities.receive(header, bytes);
        } else if let Some(names) = &mut self.names {
            names.receive(header, &message);
        }
        self.filter.program.by_type[type_index].unwrap_or_else(|| {
            let describe = |guid| self.describe(header, guid);
            let player = self.entities.as_ref().and_then(|entities| entities.player(header));
            self.filter.examine(
                header,
                bytes,
                Context { finding: None, packet, player, clocks: &self.clocks, describe: &describe },
            )
        })
    }
}

/// A wall-clock time as the time since `start`. A time of day over 12 hours before the start is the next day's.
fn since(start: DateTime<Utc>, clock: TimeSpec) -> Time {
    let local_start = start.with_timezone(&Local).naive_local();
    let until = |date: NaiveDateTime| match Local.from_local_datetime(&date).earliest() {
        Some(date) => date.to_utc() - start,
        None => date - local_start,
    };
    let span = match clock {
        TimeSpec::Date(date) => date.to_utc() - start,
        TimeSpec::LocalDate(date) => until(date),
        TimeSpec::Clock(time) => {
            let mut days = local_start.date().iter_days().take(2).map(|day| until(day.and_time(time)));
            days.find(|span| *span > TimeDelta::hours(-12)).unwrap_or_default()
        }
        TimeSpec::Elapsed(_) | TimeSpec::Frame(_) | TimeSpec::Message(_) => TimeDelta::zero(),
    };
    Time(span.num_nanoseconds().unwrap_or(if span < TimeDelta::zero() { i64::MIN } else { i64::MAX }))
}
