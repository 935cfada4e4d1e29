//! Messages → one history per entity; the state of anything at any time.
