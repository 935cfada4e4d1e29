//! Baselines, expectations, and differences between two decoders.
