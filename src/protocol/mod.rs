//! Message bytes ⇄ fields, driven by the RON schema.

pub(crate) mod event;
