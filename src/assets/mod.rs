//! Setups, MotionTables, Animations and meshes: from DAT files, else stand-ins.

pub(crate) mod stand_in;
