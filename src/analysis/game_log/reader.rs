//! Finds the entries of the log, and works out whom each is about.

use super::fields::NamedFields;
use super::{EntryKind, LogEntry, LogTopic};
use crate::protocol::{MessageView, Secrets};
use crate::types::Direction::{ToClient, ToServer};
use crate::types::{Cursor, Direction, Guid, ItemType, MessageId};
use crate::world::Session;

/// Reads one session's messages in order, some at a time.
#[derive(Default)]
pub(crate) struct LogReader {
    reached: MessageId,
    /// Whom the client last asked to attack.
    target: Option<Guid>,
    /// The player's CurrentAttacker property.
    attacker: Option<Guid>,
}

impl LogReader {
    /// The whole log of a session.
    pub(crate) fn read_all(session: Session<'_>) -> Vec<LogEntry> {
        Self::default().advance(session, usize::MAX)
    }

    /// The last message that has been looked at.
    pub(crate) fn reached(&self) -> MessageId {
        self.reached
    }

    /// The entries among the next `count` messages of the capture.
    pub(crate) fn advance(&mut self, session: Session<'_>, count: usize) -> Vec<LogEntry> {
        let replay = session.replay();
        let mut entries = Vec::new();
        for (header, bytes) in replay.raw_messages_after(self.reached).take(count) {
            self.reached = header.id;
            if header.session == session.id() {
                let at = Cursor { time: header.time, message: header.id };
                entries.extend(self.entry(
                    session,
                    at,
                    header.direction,
                    replay.schema().identify(header.direction, bytes),
                ));
            }
        }
        entries
    }

    fn entry(
        &mut self,
        session: Session<'_>,
        at: Cursor,
        direction: Direction,
        message: MessageView<'_>,
    ) -> Option<LogEntry> {
        let read = || Some(NamedFields(message.tree(Secrets::Masked))).filter(|fields| fields.0.error.is_none());
        let player = || session.player_at(at);
        let placeless = |topic| (EntryKind::Text(topic), None, None);
        let hit = |fields: &NamedFields| EntryKind::Hit {
            damage: fields.number("damage") as u32,
            is_critical: fields.number("critical") != 0.0,
        };
        let (kind, source, target) = match (direction, message.name()) {
            (ToClient, "HearSpeech" | "HearRangedSpeech" | "Tell" | "EmoteText" | "SoulEmote") => {
                (EntryKind::Speech, read()?.guid("sender"), None)
            }
            (ToClient, "ChannelBroadcast" | "TurbineChat") => read()?.has("text").then(|| placeless(LogTopic::Chat))?,
            // The server repeats all that the player says, apart from commands.
            (ToServer, "Talk") => {
                read()?.text("text").trim_start().starts_with(['@', '/']).then(|| placeless(LogTopic::Chat))?
            }
            (ToClient, "ServerMessage") => placeless(topic_of(&read()?.text("type"))),
            (ToClient, "CommunicationTransientString" | "TransientText" | "PopupString" | "PopupText") => {
                read().map(|_| placeless(LogTopic::Notices))?
            }
            (ToClient, "WeenieError" | "WeenieErrorWithString" | "UseDone" | "InventoryServerSaveFailed") => {
                (read()?.number("error") != 0.0).then(|| placeless(LogTopic::Notices))?
            }
            (ToServer, "TargetedMeleeAttack" | "TargetedMissileAttack") => {
                self.target = read()?.guid("guid");
                (EntryKind::Attack, player(), self.target)
            }
            (ToClient, name @ ("AttackerNotification" | "EvasionAttackerNotification")) => {
                let fields = read()?;
                let kind = if name == "AttackerNotification" { hit(&fields) } else { EntryKind::Evade };
                (kind, player(), opponent(session, at, &fields.text("defender_name"), self.target))
            }
            (ToClient, name @ ("DefenderNotification" | "EvasionDefenderNotification")) => {
                let fields = read()?;
                let kind = if name == "DefenderNotification" { hit(&fields) } else { EntryKind::Evade };
                (kind, opponent(session, at, &fields.text("attacker_name"), self.attacker), player())
            }
            (ToClient, "KillerNotification") => {
                // A spell can kill another than the last target, so the sentence must name it.
                let text = read()?.text("text");
                let is_named = |&guid: &Guid| {
                    session.description_at(guid, at).is_some_and(|it| text.contains(&it.name))
                        && session.may_be_present(guid, at)
                };
                (EntryKind::Death, player(), self.target.filter(is_named))
            }
            (ToClient, "VictimNotification") => read().map(|_| (EntryKind::Death, None, player()))?,
            (ToClient, "PlayerKilled") => read().map(|it| (EntryKind::Death, it.guid("killer"), it.guid("victim")))?,
            (ToClient, "Sound") => (EntryKind::Sound, read()?.guid("guid"), None),
            (ToClient, "PlayScript" | "PlayScriptId") => (EntryKind::Effect, read()?.guid("guid"), None),
            (ToClient, "PrivateUpdatePropertyInstanceID") => {
                self.attacker = read().filter(|fields| fields.text("key") == "CurrentAttacker")?.guid("value");
                return None;
            }
            _ => return None,
        };
        Some(LogEntry { at, kind, source, target })
    }
}

fn topic_of(chat_type: &str) -> LogTopic {
    match chat_type {
        "Combat" | "CombatEnemy" | "CombatSelf" | "Magic" => LogTopic::Combat,
        "Speech" | "Tell" | "OutgoingTell" | "Channel" | "ChannelSend" | "Social" | "SocialSend" | "Emote"
        | "Allegiance" | "Fellowship" | "AdminTell" => LogTopic::Chat,
        _ => LogTopic::Notices,
    }
}

/// A hit gives only a name. It means `known` if that has the name, or else the nearest creature that has.
fn opponent(session: Session<'_>, at: Cursor, name: &str, known: Option<Guid>) -> Option<Guid> {
    let fits = |&guid: &Guid| {
        session.description_at(guid, at).is_some_and(|it| it.name == name && it.item_type.is(ItemType::CREATURE))
    };
    known.filter(|guid| fits(guid) && session.may_be_present(*guid, at)).or_else(|| {
        let player = session.player_at(at)?;
        let here = session.position_at(player, at)?.world();
        let others = session.guids_in_scene(at).into_iter().filter(|guid| *guid != player && fits(guid));
        let distances = others.filter_map(|guid| Some((guid, session.position_at(guid, at)?.world().distance(here))));
        distances.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(guid, _)| guid)
    })
}
