//! Finds what a chat command may give away. Commands travel as text, and some take a password.
//!
//! Any server can add commands, so the arguments of each are secret unless it is known to be harmless.

use std::cell::OnceCell;
use std::ops::Range;
use std::sync::LazyLock;

use rustc_hash::FxHashSet;
use serde_json::Value as Json;

use crate::types::may_be_text;

/// Commands of the retail client and of ACE whose arguments are places, objects, names or speech.
const HARMLESS: &str = "\
    a acecommands acehelp aceversion addspell afk allegiance attackable boot buff c cg chat ci clfg cloak corpse \
    covassals create createinst createliveops crp ct delete die e em emote f fellow fellowship fixbusy fixcast friends \
    g gamecast general getinfo god grantxp heal help house lfg lifestone loc ls m marketplace me monarch motd mp \
    myloc myquests neversaydie p patron permit pk pklite pop r removespell reply retell roleplay rt run s say smite \
    society squelch t targetloc tele teledist teledungeon teleloc telepoi telereturn teleto teletome telexyz tell \
    time trade unsquelch v vassals w whisper";
static HARMLESS_NAMES: LazyLock<FxHashSet<&str>> = LazyLock::new(|| HARMLESS.split(' ').collect());
/// ACE's commands that take a password. They count even without their `@`.
const TAKE_A_PASSWORD: [&str; 3] = ["passwd", "accountcreate", "set-accountpassword"];
/// A command with one of these in its name probably takes a password.
const SUSPECT: [&str; 8] = ["pass", "pw", "account", "login", "register", "auth", "token", "secret"];
/// What stands between the word "password" and the password, when a server tells one.
const PASSWORD_LINKS: [&str; 4] = [":", "=", " is ", " to "];

/// Where a text stands, which decides how much of it can be a command.
#[derive(Clone, Copy, Debug)]
pub(super) struct TextContext {
    /// A server takes its commands here, or repeats them here. Elsewhere `@Bob hello` is mere chat.
    pub(super) takes_commands: bool,
    /// A server can quote a command in the middle of a sentence.
    pub(super) from_server: bool,
}

/// The secret parts of one text, in Windows-1252 or UTF-16.
pub(super) fn secrets_in_text(bytes: &[u8], context: TextContext) -> Vec<Range<usize>> {
    let text = Folded::new(bytes);
    if is_mere_words(&text.text) {
        return Vec::new();
    }
    let opening = ChatCommand::at(&text.text, 0).filter(|command| match command.danger() {
        Danger::Certain => true,
        Danger::Probable => command.has_prefix,
        Danger::Unknown => command.has_prefix && context.takes_commands && command.is_first,
        Danger::None => false,
    });
    let mut secrets = Vec::from_iter(opening.map(|command| command.secret_start()..text.text.len()));
    if context.from_server {
        secrets.extend(quoted_secrets(&text.text, false));
    }
    secrets.into_iter().filter_map(|secret| text.in_bytes(secret)).collect()
}

/// Whether a text has no prefix, no quotation of a command and no word of a password. Most are names, and end here.
fn is_mere_words(text: &str) -> bool {
    !text.bytes().any(|byte| matches!(byte, b'@' | b'/' | b'!' | b':'))
        && !TAKE_A_PASSWORD.iter().chain(&["password", "sudo"]).any(|word| text.contains(word))
}

/// The secret parts of a message whose lengths cannot be trusted, so that a text can start anywhere.
pub(super) fn secrets_in_bytes(bytes: &[u8]) -> Vec<Range<usize>> {
    let mut secrets = Vec::new();
    let mut start = 0;
    // A single zero is the high byte of a UTF-16 character.
    let is_text = |byte| byte == 0 || may_be_text(byte);
    for run in bytes.chunk_by(|&a, &b| is_text(a) && is_text(b) && (a, b) != (0, 0)) {
        if run.iter().any(u8::is_ascii_alphabetic) {
            let text = Folded::new(run);
            let found = quoted_secrets(&text.text, true).into_iter().filter_map(|secret| text.in_bytes(secret));
            secrets.extend(found.map(|secret| start + secret.start..start + secret.end));
        }
        start += run.len();
    }
    secrets
}

/// Masks every text of a message's fields by the strictest rule, as a baseline may be from a release that masked less.
///
/// A text comes out the same whether or not it was masked before.
pub(crate) fn mask_commands_in(fields: &mut Json) {
    match fields {
        Json::Object(object) => object.values_mut().for_each(mask_commands_in),
        Json::Array(items) => items.iter_mut().for_each(mask_commands_in),
        Json::String(text) if !text.starts_with("0x") => {
            let mut characters: Vec<_> = text.chars().collect();
            let bytes: Vec<_> = characters.iter().map(|&c| u8::try_from(c).unwrap_or(u8::MAX)).collect();
            for secret in secrets_in_text(&bytes, TextContext { takes_commands: true, from_server: true }) {
                characters[secret].iter_mut().filter(|c| **c != '\0').for_each(|c| *c = '*');
            }
            *text = String::from_iter(characters);
        }
        _ => {}
    }
}

/// In each line, all that follows the first command or password that it quotes.
fn quoted_secrets(text: &str, starts_anywhere: bool) -> Vec<Range<usize>> {
    let mut secrets = Vec::new();
    let mut start = 0;
    for line in text.split('\n') {
        let first = [quoted_command(line, starts_anywhere), told_password(line)].into_iter().flatten().min();
        secrets.extend(first.map(|first| start + first..start + line.len()));
        start += line.len() + 1;
    }
    secrets
}

fn quoted_command(line: &str, starts_anywhere: bool) -> Option<usize> {
    let by_name = TAKE_A_PASSWORD.iter().filter_map(|name| {
        let end = line.find(name)? + name.len();
        Some(end + usize::from(line[end..].starts_with(' ')))
    });
    let mut at = 0;
    let by_prefix = std::iter::from_fn(|| {
        let start = at + line[at..].find(['@', '/', ':'])?;
        // Only the last few characters matter. Reading no more keeps the time linear in the line's length.
        let before = &line[start.saturating_sub(16)..start];
        let is_named_a_command = before.trim_end_matches([' ', ':', '"', '\'']).ends_with("command");
        at = start + 1;
        if line[start..].starts_with(':') && !is_named_a_command {
            return Some(None);
        }
        let command = ChatCommand::at(line, start)?;
        // The search goes on from the name, so that a long row of prefixes is read only once.
        at = command.name_start;
        let starts_a_word = starts_anywhere || !before.ends_with(|c: char| c.is_ascii_alphanumeric() || c == ':');
        let is_quoted = starts_anywhere || before.trim_end().ends_with([':', '"', '\'', '>', ']']);
        let is_secret = match command.danger() {
            Danger::Certain | Danger::Probable => is_named_a_command || starts_a_word,
            Danger::Unknown => is_named_a_command || starts_a_word && is_quoted && command.is_plain(),
            Danger::None => false,
        };
        Some(is_secret.then(|| command.secret_start()))
    });
    by_name.chain(by_prefix.flatten().next()).min()
}

/// As in `Your new password is hunter2`.
fn told_password(line: &str) -> Option<usize> {
    let word = line.find("password")?;
    PASSWORD_LINKS.iter().filter_map(|link| Some(word + line[word..].find(link)? + link.len())).min()
}

/// A text in lower-case ASCII and without zeros, which makes UTF-16 read like narrow text.
struct Folded<'a> {
    text: String,
    bytes: &'a [u8],
    /// Where each character is in the bytes, and last their end. Only a text with a secret needs them.
    offsets: OnceCell<Vec<usize>>,
}

impl<'a> Folded<'a> {
    fn new(bytes: &'a [u8]) -> Self {
        let fold = |byte: u8| match byte {
            b'\n' | b'!'..=b'~' => char::from(byte.to_ascii_lowercase()),
            ..=b' ' | 0xA0 => ' ',
            // Any other character becomes a digit: it stays part of its word, which then counts as not plain.
            _ => '0',
        };
        let mut text = String::with_capacity(bytes.len());
        text.extend(bytes.iter().filter(|&&byte| byte != 0).map(|&byte| fold(byte)));
        Self { text, bytes, offsets: OnceCell::new() }
    }

    fn in_bytes(&self, characters: Range<usize>) -> Option<Range<usize>> {
        let offsets =
            self.offsets.get_or_init(|| (0..=self.bytes.len()).filter(|&at| self.bytes.get(at) != Some(&0)).collect());
        (!characters.is_empty()).then(|| offsets[characters.start]..offsets[characters.end])
    }
}

enum Danger {
    None,
    Unknown,
    Probable,
    Certain,
}

/// A word that may name a command.
struct ChatCommand<'a> {
    /// Up to the next space.
    name: &'a str,
    name_start: usize,
    /// Whether `@`, `/`, `!` or `sudo` comes before it.
    has_prefix: bool,
    /// Whether the prefix opens the text, with no other punctuation before it, as there is in `:/ oh well`.
    is_first: bool,
}

impl<'a> ChatCommand<'a> {
    /// No command has a longer name, so a longer word is not read to its end.
    const LONGEST_NAME: usize = 40;

    /// The first word from `start` on. ACE passes over a second prefix, spaces and `sudo`, so this does too.
    fn at(text: &'a str, start: usize) -> Option<Self> {
        let mut name_start = start;
        loop {
            name_start += text[name_start..].find(|c: char| c.is_ascii_alphanumeric())?;
            match text[name_start..].strip_prefix("sudo") {
                Some(rest) if rest.starts_with([' ', '\n']) => name_start += "sudo".len(),
                _ => break,
            }
        }
        let prefix = text[start..name_start].trim_start();
        let longest = &text[name_start..text.len().min(name_start + Self::LONGEST_NAME)];
        Some(Self {
            name: longest.split([' ', '\n']).next()?,
            name_start,
            has_prefix: prefix.contains(['@', '/', '!']) || prefix.contains("sudo"),
            is_first: prefix.starts_with(['@', '/']),
        })
    }

    fn danger(&self) -> Danger {
        let name = self.name.trim_end_matches(|c: char| c.is_ascii_punctuation());
        if TAKE_A_PASSWORD.iter().any(|known| name.contains(known)) {
            Danger::Certain
        } else if HARMLESS_NAMES.contains(name) {
            Danger::None
        } else if SUSPECT.iter().any(|part| name.contains(part)) {
            Danger::Probable
        } else {
            Danger::Unknown
        }
    }

    /// Whether the name is a word and no more. Another can have an argument joined to it, as in `@login:hunter2`.
    fn is_plain(&self) -> bool {
        let word = self.name.trim_end_matches(['.', ',', '"', '\'']);
        let is_a_word = word.bytes().all(|byte| byte.is_ascii_alphabetic() || matches!(byte, b'-' | b'_'));
        is_a_word && (2..Self::LONGEST_NAME).contains(&word.len())
    }

    /// Where masking starts: after the name and one space, or at the name if a secret could be joined to it.
    fn secret_start(&self) -> usize {
        let kept = match TAKE_A_PASSWORD.iter().find(|known| self.name.starts_with(*known)) {
            Some(known) if *known != self.name => known.len(),
            _ if self.is_plain() || self.name.len() == 1 => self.name.len() + 1,
            _ => 0,
        };
        self.name_start + kept
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TALK: TextContext = TextContext { takes_commands: true, from_server: false };
    const TELL: TextContext = TextContext { takes_commands: false, from_server: false };
    const NOTICE: TextContext = TextContext { takes_commands: true, from_server: true };

    fn masked(text: &str, context: TextContext) -> String {
        let mut bytes = text.as_bytes().to_vec();
        secrets_in_text(text.as_bytes(), context).into_iter().for_each(|secret| bytes[secret].fill(b'*'));
        String::from_utf8(bytes).unwrap()
    }

    #[test]
    fn arguments_are_masked_however_the_command_is_typed() {
        for (typed, shown) in [
            ("@passwd a b", "@passwd ***"),
            ("@sudo  SUDO accountcreate a b", "@sudo  SUDO accountcreate ***"),
            (" @/ PassWd\ta", " @/ PassWd\t*"),
            ("@passwdabc", "@passwd***"),
            ("passwd a b", "passwd ***"),
            ("!login a b", "!login ***"),
            ("/frobnicate a\nb", "/frobnicate ***"),
            ("@enter:abc", "@*********"),
            ("@éa b", "@*****"),
            ("@teleloc;passwd a", "@****************"),
        ] {
            assert_eq!(masked(typed, TALK), shown);
        }
    }

    #[test]
    fn saved_fields_come_out_as_masked_ones_do() {
        for text in ["@sudo passwd a b", "@sudo passwd ***"] {
            let mut fields = serde_json::json!({"lines": [{"text": text}], "name": "Door"});
            mask_commands_in(&mut fields);
            assert_eq!(fields.to_string(), r#"{"lines":[{"text":"@sudo passwd ***"}],"name":"Door"}"#);
        }
    }

    #[test]
    fn chat_and_harmless_commands_stay() {
        for typed in
            ["hello", "", "@", " @x", "@who", "@sudo teleloc 0xA9B40021 1 2", "/me waves", ":/ oh well", "pass it"]
        {
            assert_eq!(masked(typed, TALK), typed);
        }
        assert_eq!(masked("@Bob hello", TELL), "@Bob hello");
        assert_eq!(masked("@setpw abc", TELL), "@setpw ***");
    }

    #[test]
    fn a_server_that_repeats_a_command_gives_nothing_away() {
        for (sent, shown) in [
            ("Unknown command: frob a b\nTry again.", "Unknown command: frob ***\nTry again."),
            ("Bob ran accountcreate a b", "Bob ran accountcreate ***"),
            ("You say, \"@frob a b\"", "You say, \"@frob ****"),
            ("Could not run @setpw a", "Could not run @setpw *"),
            ("Password for bob set to abc", "Password for bob set to ***"),
        ] {
            assert_eq!(masked(sent, NOTICE), shown);
        }
        for sent in ["See https://example.org/account or type @rules now", "The password was not correct"] {
            assert_eq!(masked(sent, NOTICE), sent);
        }
    }
}
