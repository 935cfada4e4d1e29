//! The server's own sentences. It can put anything in one, so only those that are known to be the game's stay.

use super::prose::{Glossary, MASK};

/// `{name}` is an object or a player, `{player}` always a player, `{number}` an amount, and `{any}` is not kept.
const KNOWN: &[&str] = &[
    "The door is locked!",
    "The {name} is locked!",
    "The {name} is already open.",
    "The {name} has been unlocked.",
    "Your key has {number} uses left.",
    "Your key is used up.",
    "You cannot drop that!",
    "You cannot trade that!",
    "You're too busy!",
    "You've earned {number} experience.",
    "You are now level {number}!",
    "You have {number} experience points and {number} skill credits available to raise skills and attributes.",
    "Your base {any} is now {number}!",
    "Your available skill credits have been adjusted.",
    "Your chat privileges have been restored.",
    "You have attuned your spirit to this Lifestone. You will resurrect here after you die.",
    "You suffer {number} points of {any} damage.",
    "You give {any}.",
    "{name} gives you {name}.",
    "{name} cast {any} on you",
    "{player} has logged in.",
    "{player} has logged out.",
    " because the password entered for this account was not correct",
];

/// Masks each line, but for the fixed words, amounts and objects of a known sentence.
pub(super) fn clean_notice(glossary: &Glossary, text: &mut [char]) {
    for line in text.split_mut(|&c| c == '\n') {
        let original = String::from_iter(&*line);
        match KNOWN.iter().find_map(|sentence| fill(glossary, sentence, &original)) {
            Some(cleaned) => line.copy_from_slice(&cleaned),
            None => line.fill(MASK),
        }
    }
}

/// The line with its gaps cleaned, if it is this sentence.
fn fill(glossary: &Glossary, sentence: &str, line: &str) -> Option<Vec<char>> {
    let mut pieces = sentence.split('{');
    let opening = pieces.next()?;
    let mut rest = line.strip_prefix(opening)?;
    let mut cleaned: Vec<_> = opening.chars().collect();
    for piece in pieces {
        let (gap, words) = piece.split_once('}')?;
        let (value, after) = rest.split_once(words)?;
        let is_amount = value.len() <= 15 && value.bytes().all(|byte| byte.is_ascii_digit() || byte == b',');
        match gap {
            "number" if is_amount => cleaned.extend(value.chars()),
            "name" if glossary.is_only_a_thing(value) => cleaned.extend(value.chars()),
            _ => {
                let mut value: Vec<_> = value.chars().collect();
                glossary.replace_person(&mut value);
                cleaned.extend(value);
            }
        }
        cleaned.extend(words.chars());
        rest = after;
    }
    rest.is_empty().then_some(cleaned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_known_sentences_stay_and_their_gaps_name_no_one() {
        let mut glossary = Glossary::default();
        glossary.add_person("Marigold");
        glossary.add_thing("Black Rabbit");
        for (sent, kept) in [
            ("You are now level 12!\nat 10.1.2.3", "You are now level 12!\n###########"),
            ("marigold gives you Black Rabbit.", "Anon0001 gives you Black Rabbit."),
            ("Black Rabbit has logged in.", "############ has logged in."),
            ("You are now level 555-0123!", "You are now level ########!"),
            ("The door is locked! bob", "#######################"),
        ] {
            let mut text: Vec<_> = sent.chars().collect();
            clean_notice(&glossary, &mut text);
            assert_eq!(String::from_iter(text), kept);
        }
    }
}
