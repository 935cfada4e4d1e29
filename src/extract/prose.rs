//! Takes people out of text. Every replacement has the length of what it replaces, so no layout changes.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

pub(super) const MASK: char = '#';
/// A shorter name is replaced only where it is a whole word.
const DISTINCTIVE: usize = 4;
/// How many times "of" is tried as the start of an owner's name, which keeps a very long name quick.
const MOST_TRIES: usize = 8;
/// Words that open a creature's sentences.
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

/// The people of a capture, each with a placeholder, and the names and words that are the game's own.
pub(super) struct Glossary {
    people: FxHashMap<Vec<char>, Vec<char>>,
    /// The lengths of the people's names, longest first.
    lengths: Vec<usize>,
    /// The names of the objects that are not players.
    things: FxHashSet<Vec<char>>,
    /// Words that are known to be no person's name.
    words: FxHashSet<Vec<char>>,
}

impl Default for Glossary {
    fn default() -> Self {
        let words = OPENERS.split(' ').map(folded).collect();
        Self { people: FxHashMap::default(), lengths: Vec::new(), things: FxHashSet::default(), words }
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

    pub(super) fn add_thing(&mut self, name: &str) {
        self.things.insert(folded(name.trim()));
        self.words.extend(words_of(name).map(folded));
    }

    /// Learns the words that a creature says in lower case, and which are therefore no names.
    pub(super) fn add_common_words(&mut self, speech: &str) {
        self.words.extend(words_of(speech).filter(|word| word.starts_with(char::is_lowercase)).map(folded));
    }

    pub(super) fn is_thing(&self, name: &str) -> bool {
        self.things.contains(&folded(name.trim()))
    }

    /// Whether an object has this name, and it is neither a person's nor made from one.
    pub(super) fn is_only_a_thing(&self, name: &str) -> bool {
        let name_as_folded = folded(bare(name));
        let is_personal = self.people.contains_key(&name_as_folded) || self.owner(&name_as_folded).is_some();
        self.is_thing(name) && !is_personal
    }

    /// Replaces a whole text: with its placeholder if it is a person's name, and else with the mask.
    pub(super) fn replace_person(&self, text: &mut [char]) {
        let whole = String::from_iter(&*text);
        let name = bare(&whole);
        match self.people.get(&folded(name)) {
            Some(placeholder) => {
                let start = whole.trim_end().chars().count() - placeholder.len();
                text[start..][..placeholder.len()].copy_from_slice(placeholder);
            }
            None => text.fill(MASK),
        }
    }

    /// Replaces the person after whom an object is named. A name that merely has a person's in it stays.
    pub(super) fn replace_owner(&self, name: &mut [char]) {
        if let Some(owner) = self.owner(name) {
            self.replace_person(&mut name[owner]);
        }
    }

    /// Where the person is in `Corpse of Marigold` or `Marigold's Cottage`.
    fn owner(&self, name: &[char]) -> Option<Range<usize>> {
        let places = |word: &'static [char]| (0..name.len()).filter(move |&at| name[at..].starts_with(word));
        let after_of = places(&[' ', 'o', 'f', ' ']).map(|at| at + 4..name.len());
        let before_s = places(&['\'', 's', ' ']).map(|at| 0..at);
        let is_person = |part: &[char]| self.people.contains_key(&folded(bare(&String::from_iter(part))));
        after_of.take(MOST_TRIES).chain(before_s.take(MOST_TRIES)).find(|part| is_person(&name[part.clone()]))
    }

    /// Replaces each known name, in any letter case. Returns which characters were replaced.
    fn replace_names(&self, text: &mut [char]) -> Vec<bool> {
        let lower: Vec<_> = text.iter().copied().map(fold).collect();
        let is_letter = |at: usize| lower.get(at).is_some_and(|c| c.is_alphanumeric());
        let (mut replaced, mut at) = (vec![false; text.len()], 0);
        while at < text.len() {
            let stands_alone = |length| !is_letter(at.wrapping_sub(1)) && !is_letter(at + length);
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

    /// For a creature's speech, which is the game's own but can quote a player or name one who appears nowhere else.
    pub(super) fn clean_speech(&self, text: &mut [char]) {
        text.split_mut(|c| c.is_whitespace()).filter(|word| !is_plain_word(word)).for_each(|word| word.fill(MASK));
        let replaced = self.replace_names(text);
        let mut at = 0;
        for word in text.chunk_by_mut(|a, b| a.is_alphanumeric() && b.is_alphanumeric()) {
            let is_known = replaced[at] || self.words.contains(&Vec::from_iter(word.iter().copied().map(fold)));
            if !is_known && word[0].is_uppercase() {
                word.fill(MASK);
            }
            at += word.len();
        }
        mask_quotations(text);
    }
}

fn words_of(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphabetic())
}

/// Whether it is letters with punctuation around them, unlike a number, an address or most accounts.
fn is_plain_word(word: &[char]) -> bool {
    let word = String::from_iter(word);
    let inner = word.trim_matches(|c: char| !c.is_alphanumeric());
    inner.chars().all(|c| c.is_alphabetic() || matches!(c, '\'' | '’' | '-'))
}

/// Masks from the first quotation mark to the last, and all after the speaker in `[Channel] Speaker: `.
fn mask_quotations(text: &mut [char]) {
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
        glossary.add_thing("Iron Gate");
        let mut text: Vec<_> = text.chars().collect();
        glossary.clean_speech(&mut text);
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
        assert_eq!(clean("ask bob77 at fe80::1 or a@b.org"), "ask ##### at ####### or #######");
    }
}
