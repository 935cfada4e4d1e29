//! The console that Windows opens for a program that is started by a double click.
//!
//! acreplay is a console program, so that a terminal waits for it and gets its output and exit status.

use windows_sys::Win32::System::Console::{FreeConsole, GetConsoleProcessList};

/// Closes the console if no other program shares it, as a shell would. Returns whether it did.
pub(super) fn close_if_own() -> bool {
    let mut processes = [0; 2];
    // SAFETY: The list has room for as many ids as it is said to have.
    let count = unsafe { GetConsoleProcessList(processes.as_mut_ptr(), processes.len() as u32) };
    // SAFETY: It takes no arguments, and Rust drops what is written to a standard stream that is gone.
    count == 1 && unsafe { FreeConsole() } != 0
}

/// Shows an error that has no console to go to.
pub(super) fn show_error(error: &anyhow::Error) {
    let dialog = rfd::MessageDialog::new().set_level(rfd::MessageLevel::Error).set_title("acreplay");
    dialog.set_description(format!("{error:#}")).show();
}
