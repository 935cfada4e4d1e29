//! The target for messages as JSON Lines.

use crate::extract::Listing;
use crate::files::lines::Lines;
use crate::protocol::{JsonLine, Schema, Secrets};

/// The lines that `encode` takes, which go on into a capture. Counts those that are encoded.
pub fn encode(bytes: &[u8]) -> usize {
    let schema = Schema::builtin();
    let mut listing = Listing::default();
    for text in Lines::new(bytes).flatten().filter_map(|line| line.text.ok()) {
        let pushed =
            JsonLine::parse(&text).and_then(|line| listing.push(&line, line.encode(&schema, Secrets::Masked)?));
        drop(pushed.map_err(|error| error.to_string()));
    }
    let count = listing.len();
    // A clock that a pcap cannot hold is an error, and no fault.
    drop(listing.write_pcap(Vec::new()));
    count
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sound_lines_are_counted_and_no_change_of_one_character_panics() {
        let line = br#"{"time":1.5,"clock":"2017-01-24T22:16:30Z","session":2,"name":"Use","fields":{"guid":7},"bytes":"b1f70000010000003600000015409b7a00"}"#;
        assert_eq!(encode(&[&line[..], b"\n{}"].concat()), 1);
        for (at, character) in (0..line.len()).flat_map(|at| b"09-e\"".map(|character| (at, character))) {
            let mut changed = line.to_vec();
            changed[at] = character;
            assert!(encode(&changed) <= 1);
        }
    }
}
