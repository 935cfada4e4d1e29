//! How many threads are worth starting.

use std::num::NonZeroUsize;
use std::sync::LazyLock;
use std::thread;

/// How many threads to keep busy: one for each core, or as many as `RAYON_NUM_THREADS` allows rayon.
///
/// Asking rayon itself would start its pool, whose idle threads each reserve about 64 MB of address space.
pub(crate) fn cores() -> usize {
    /// Each thread holds buffers, and beyond this many the disk sets the pace.
    const MOST_THREADS: usize = 16;
    static CORES: LazyLock<usize> = LazyLock::new(|| {
        let asked = std::env::var("RAYON_NUM_THREADS").ok().and_then(|number| number.parse().ok());
        asked.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get).min(MOST_THREADS)
    });
    *CORES
}
