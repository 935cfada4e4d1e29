//! What every fuzz target shares. The targets themselves are in `acreplay::fuzzing`.

use std::alloc::{GlobalAlloc, Layout, System};

/// Makes a program of the target of that name.
#[macro_export]
macro_rules! target {
    ($name:ident) => {
        libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
            acreplay::fuzzing::$name::$name(bytes);
        });
    };
}

/// Above the largest texture, which is the most that a small input may ask for.
const LARGEST: usize = 300 << 20;

/// Refuses a large allocation, which ends the program. libFuzzer's own `-malloc_limit_mb` needs a sanitizer.
struct Frugal;

#[global_allocator]
static ALLOCATOR: Frugal = Frugal;

// SAFETY: each call goes to the system's allocator unchanged, or fails with a null pointer.
unsafe impl GlobalAlloc for Frugal {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if layout.size() > LARGEST { std::ptr::null_mut() } else { unsafe { System.alloc(layout) } }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        if layout.size() > LARGEST { std::ptr::null_mut() } else { unsafe { System.alloc_zeroed(layout) } }
    }

    unsafe fn realloc(&self, old: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        if size > LARGEST { std::ptr::null_mut() } else { unsafe { System.realloc(old, layout, size) } }
    }

    unsafe fn dealloc(&self, old: *mut u8, layout: Layout) {
        unsafe { System.dealloc(old, layout) }
    }
}
