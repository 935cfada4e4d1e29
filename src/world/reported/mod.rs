//! What the wire said of each object, as histories. This layer needs no assets.

mod apply;
pub(super) mod entity;
pub(super) mod history;
pub(super) mod jump;
mod lifetime;
pub(super) mod outcome;
mod placements;
mod queries;
pub(super) mod range;
mod record;
pub(super) mod stamps;
pub(super) mod stream;
pub(super) mod strides;
pub(super) mod tracks;
pub(super) mod travel;
pub(super) mod world;
