//! Datagrams ⇄ sessions and whole messages.
