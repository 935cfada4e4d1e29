//! Gives the Windows program its icon, and as much stack as it has elsewhere.

use std::env;

/// What Linux and macOS give the main thread. Windows gives 1 MB unless the linker is told otherwise.
const STACK_BYTES: usize = 8 << 20;

fn main() {
    println!("cargo::rerun-if-changed=icon/acreplay.ico");
    if env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "windows") {
        let is_msvc = env::var("CARGO_CFG_TARGET_ENV").is_ok_and(|toolchain| toolchain == "msvc");
        let stack_option = if is_msvc { "/STACK:" } else { "-Wl,--stack," };
        println!("cargo::rustc-link-arg-bins={stack_option}{STACK_BYTES}");

        // It needs a resource compiler, which is not worth a failed build.
        if let Err(error) = winresource::WindowsResource::new().set_icon("icon/acreplay.ico").compile_for("acreplay") {
            println!("cargo::warning=acreplay.exe gets no icon: {error}");
        }
    }
}
