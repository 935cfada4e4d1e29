//! Files ⇄ timestamped UDP datagrams.
