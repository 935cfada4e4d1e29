//! The `acreplay` program.

fn main() -> std::process::ExitCode {
    acreplay::run_command_line()
}
