//! The names of an enum's values or of a flag word's bits.

use std::borrow::Cow;

/// A table of numbers and their names.
#[derive(Debug)]
pub(crate) struct Names {
    /// The table's own name in the schema.
    pub(crate) title: String,
    /// Sorted by number, without repeats.
    entries: Vec<(u64, Box<str>)>,
}

impl Names {
    pub(super) fn new(title: &str, mut entries: Vec<(u64, Box<str>)>) -> Self {
        entries.sort_by_key(|entry| entry.0);
        Self { title: title.to_owned(), entries }
    }

    #[inline]
    pub(crate) fn name(&self, value: u64) -> Option<&str> {
        // Most tables count up without a gap, so the value gives the index without a search.
        let guess = usize::try_from(value.wrapping_sub(self.entries.first()?.0)).ok();
        let index = guess
            .filter(|&index| self.entries.get(index).is_some_and(|entry| entry.0 == value))
            .or_else(|| self.entries.binary_search_by_key(&value, |entry| entry.0).ok())?;
        Some(&self.entries[index].1)
    }

    /// Finds a name in any letter case.
    pub(crate) fn value(&self, name: &str) -> Option<u64> {
        self.iter().find(|(_, known)| known.eq_ignore_ascii_case(name)).map(|(value, _)| value)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (u64, &str)> {
        self.entries.iter().map(|(value, name)| (*value, &**name))
    }

    /// The names of the set bits, lowest first. An unknown bit is named by its value.
    pub(super) fn of_bits(&self, word: u64) -> impl Iterator<Item = Cow<'_, str>> {
        let bits = (0..64).map(|shift| 1 << shift).filter(move |bit| word & bit != 0);
        bits.map(|bit| self.name(bit).map_or_else(|| format!("0x{bit:X}").into(), Cow::Borrowed))
    }
}
