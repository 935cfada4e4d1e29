//! Takes people out of text. Every replacement has the length of what it replaces, so no layout changes.

use rustc_hash::{FxHashMap, FxHashSet};

pub(super) const MASK: char = '#';
/// A shorter name is replaced only where it is a whole word.
const DISTINCTIVE: usize = 4;
/// Words that open the server's sentences.
const OPENERS: &str =
    "a an the this that these there it its you your i we if no not to in on of for and please welcome use";

fn fold(c: char) -> char {
    c.to_lowercase().next().unwrap_or(c)
}

fn folded(text: &str) -> Vec<char> {
    text.chars().map(fold).collect()
}

/// Without the marks that the game puts before an administrator's name.
pub(super) fn bare(name: &str) -> &str {
    name.trim().trim_start_matches(['+', '*']).trim_start()
}

/// The people of a capture, each with a placeholder, and the words that are known not to be anyone's name.
pub(super) struct Glossary {
    people: FxHashMap<Vec<char>, Vec<char>>,
    /// Those of the names, longest first.
    lengths: Vec<usize>,
    words: FxHashSet<Vec<char>>,
}

impl Default for Glossary {
    fn default() -> Self {
        Self { people: FxHashMap::default(), lengths: Vec::new(), words: OPENERS.split(' ').map(folded).collect() }
    }
}

impl Glossary {
    pub(super) fn add_person(&mut self, name: &str) {
        let (name, number) = (folded(bare(name)), self.people.len() + 1);
        if name.is_empty() {
            return;
        }
        if let Err(place) = self.lengths.binary_search_by(|length| name.len().cmp(length)) {
            self.lengths.insert(place, name.len());
        }
        self.people.entry(name).or_insert_with_key(|name| placeholder(name, number));
    }

    pub(super) fn is_person(&self, name: &str) -> bool {
        self.people.contains_key(&folded(bare(name)))
    }

    /// Learns the words of a text: all if it names a thing, and else those in lower case.
    pub(super) fn add_words(&mut self, text: &str, names_a_thing: bool) {
        let words = text.split(|c: char| !c.is_alphabetic());
        self.words.extend(words.filter(|word| names_a_thing || word.starts_with(char::is_lowercase)).map(folded));
    }

    /// Replaces each known name, in any letter case. Returns which characters were replaced.
    pub(super) fn replace_names(&self, text: &mut [char], distinctive_only: bool) -> Vec<bool> {
        let lower: Vec<_> = text.iter().copied().map(fold).collect();
        let is_letter = |at: usize| lower.get(at).is_some_and(|c| c.is_alphanumeric());
        let (mut replaced, mut at) = (vec![false; text.len()], 0);
        while at < text.len() {
            let stands_alone = |length| !distinctive_only && !is_letter(at.wrapping_sub(1)) && !is_letter(at + length);
            let mut lengths = self.lengths.iter().filter(|&&length| length >= DISTINCTIVE || stands_alone(length));
            if let Some(placeholder) = lengths.find_map(|&length| self.people.get(lower.get(at..at + length)?)) {
                text[at..][..placeholder.len()].copy_from_slice(placeholder);
                replaced[at..][..placeholder.len()].fill(true);
                at += placeholder.len() - 1;
            }
            at += 1;
        }
        replaced
    }

    /// For the server's own sentences, which can quote a player or name one who appears nowhere else.
    pub(super) fn clean_prose(&self, text: &mut [char]) {
        let replaced = self.replace_names(text, false);
        let mut at = 0;
        for word in text.chunk_by_mut(|a, b| is_in_word(*a) && is_in_word(*b)) {
            let is_known = replaced[at] || self.words.contains(&Vec::from_iter(word.iter().copied().map(fold)));
            if !is_known && (word[0].is_uppercase() || word[1..].contains(&'@')) {
                word.fill(MASK);
            }
            at += word.len();
        }
        mask_speech(text);
    }
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '@'
}

/// Masks from the first quotation mark to the last, and all after the speaker in `[Channel] Speaker: `.
fn mask_speech(text: &mut [char]) {
    let is_quote = |c: &char| matches!(c, '"' | '“' | '”');
    if let Some(first) = text.iter().position(is_quote) {
        let last = text.iter().rposition(is_quote).filter(|&last| last > first).unwrap_or(text.len());
        text[first + 1..last].fill(MASK);
    }
    if let Some(colon) = text.windows(2).position(|pair| pair == [':', ' ']).filter(|_| text[0] == '[') {
        text[colon + 2..].fill(MASK);
    }
}

/// Such as `Anon003`. No character's name has digits.
fn placeholder(name: &[char], number: usize) -> Vec<char> {
    let word = if name.starts_with(&['a', 'n']) || name == ['a'] { "Who" } else { "Anon" };
    let digits = number.to_string();
    let word = &word[..name.len().saturating_sub(digits.len()).min(word.len())];
    let width = name.len() - word.len();
    format!("{word}{digits:0>width$}").chars().take(name.len()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clean(text: &str) -> String {
        let mut glossary = Glossary::default();
        ["+Marigold", "Al", "Anon"].into_iter().for_each(|name| glossary.add_person(name));
        glossary.add_words("Iron Gate", true);
        let mut text: Vec<_> = text.chars().collect();
        glossary.clean_prose(&mut text);
        text.into_iter().collect()
    }

    #[test]
    fn known_names_get_their_placeholders_in_any_case() {
        assert_eq!(clean("MARIGOLD's pal Al met anon at the marigolds"), "Anon0001's pal A2 met Who3 at the Anon0001s");
    }

    #[test]
    fn strangers_and_speech_are_masked_and_the_rest_stays() {
        assert_eq!(clean("The Iron Gate is locked!"), "The Iron Gate is locked!");
        assert_eq!(clean("You tell Brannoc, \"see \"you\" there\""), "You tell #######, \"###############\"");
        assert_eq!(clean("[trade] Brannoc: cheap keys"), "[trade] #######: ##########");
    }
}
