//! `cargo bench --features bench`. The measurements need the crate's insides, so they are compiled into it.

fn main() -> anyhow::Result<()> {
    acreplay::run_benchmarks()
}
