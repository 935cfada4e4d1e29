//! Capture files as people really save them.
