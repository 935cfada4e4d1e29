//! Motion commands and a MotionTable → animation, frame, pose and hooks.
