//! The words of an entry.

use super::fields::NamedFields;
use super::{EntryKind, LogEntry};
use crate::protocol::Secrets;
use crate::types::{Guid, counted, printable};
use crate::world::Session;

impl LogEntry {
    /// The entry as a sentence on one line, told to the session's player.
    pub(crate) fn sentence(&self, session: Session<'_>, secrets: Secrets) -> String {
        let Some(fields) = self.fields(session, secrets) else { return String::new() };
        let name = |guid: Option<Guid>| match guid {
            Some(guid) => session.description_at(guid, self.at).map_or_else(|| guid.to_string(), |it| it.name.clone()),
            None => "nothing".to_owned(),
        };
        let is_own = self.source.is_some() && self.source == session.player_at(self.at);
        let text = fields.text("text");
        let text = text.trim();
        let sender = fields.text("sender_name");
        let error = fields.text("error");
        let says = if is_own || sender.is_empty() { "You say".to_owned() } else { format!("{sender} says") };
        one_line(&match fields.0.name() {
            "HearSpeech" | "HearRangedSpeech" => format!("{says}, \"{text}\""),
            "Tell" => format!("{sender} tells you, \"{text}\""),
            "EmoteText" | "SoulEmote" => format!("{sender} {text}"),
            "ChannelBroadcast" => format!("[{}] {says}, \"{text}\"", fields.text("channel")),
            "TurbineChat" => format!("[{}] {says}, \"{text}\"", fields.text("room_type")),
            "Talk" => format!("You send the command \"{text}\""),
            "WeenieError" => format!("The server reports {error}."),
            "WeenieErrorWithString" => format!("The server reports {error}, with \"{text}\"."),
            "UseDone" => format!("The use fails with {error}."),
            "InventoryServerSaveFailed" => format!("Moving {} fails with {error}.", name(fields.guid("guid"))),
            "TargetedMeleeAttack" => format!("You attack {}{}", name(self.target), manner(&fields, "power")),
            "TargetedMissileAttack" => format!("You shoot at {}{}", name(self.target), manner(&fields, "accuracy")),
            "AttackerNotification" => format!("You hit {} {}", fields.text("defender_name"), damage(&fields)),
            "DefenderNotification" => {
                let (attacker, location) = (fields.text("attacker_name"), lower_case_words(&fields.text("location")));
                format!("{attacker} hits your {location} {}", damage(&fields))
            }
            "EvasionAttackerNotification" => format!("{} evades your attack.", fields.text("defender_name")),
            "EvasionDefenderNotification" => format!("You evade {}.", fields.text("attacker_name")),
            "Sound" => format!("{} makes the sound {}.", name(self.source), fields.text("sound")),
            "PlayScript" | "PlayScriptId" => {
                format!("{} shows the effect {}.", name(self.source), fields.text("script"))
            }
            _ => text.to_owned(),
        })
    }

    /// What is said, or the name of the sound or effect. It goes into pictures, so secrets are always masked.
    pub(crate) fn caption(&self, session: Session<'_>) -> String {
        let field = match self.kind {
            EntryKind::Sound => "sound",
            EntryKind::Effect => "script",
            _ => "text",
        };
        self.fields(session, Secrets::Masked).map(|fields| one_line(&fields.text(field))).unwrap_or_default()
    }

    fn fields(&self, session: Session<'_>, secrets: Secrets) -> Option<NamedFields> {
        let replay = session.replay();
        let (header, bytes) = replay.raw_message(self.at.message)?;
        Some(NamedFields(replay.schema().identify(header.direction, bytes).tree(secrets)))
    }
}

fn manner(fields: &NamedFields, effort: &str) -> String {
    format!(", at {} height and {:.0}% {effort}.", fields.text("height").to_lowercase(), fields.number(effort) * 100.0)
}

fn damage(fields: &NamedFields) -> String {
    let points = counted(fields.number("damage") as u32, "point");
    let kind = fields.text("damage_type").to_lowercase();
    let of_kind = if kind.is_empty() { kind } else { format!(" of {kind} damage") };
    format!("for {points}{of_kind}{}.", if fields.number("critical") == 0.0 { "" } else { ", a critical hit" })
}

/// `UpperArm` as `upper arm`.
fn lower_case_words(name: &str) -> String {
    let letters = name.chars().flat_map(|letter| letter.is_uppercase().then_some(' ').into_iter().chain([letter]));
    letters.collect::<String>().trim().to_lowercase()
}

fn one_line(text: &str) -> String {
    printable(&text.split_whitespace().collect::<Vec<_>>().join(" ")).into_owned()
}
