//! The constructed capture that the program carries with it.

use crate::capture::Source;

const NAME: &str = "the inn door (constructed sample)";

pub(crate) fn source() -> Source {
    Source::memory(NAME, &include_bytes!("../captures/inn-door.pcap")[..])
}

#[cfg(feature = "window")]
pub(crate) fn is(source: &Source) -> bool {
    source.name() == NAME
}
