//! `bless`, `check` and `diff`.
