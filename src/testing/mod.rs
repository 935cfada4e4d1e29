//! What the unit tests of all modules share.

mod corpus;

pub(crate) use corpus::corpus;
