//! World state → draw calls, into a window or an image.
