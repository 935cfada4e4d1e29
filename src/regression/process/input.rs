//! Writes to a program's standard input in a way that can be given up.
//!
//! A write to a full pipe cannot be interrupted, and a process that the program left running can keep the pipe open
//! for good. So a thread that is never joined does the writing, and the caller only waits for its turn.

use std::io::{self, BufWriter, Write};
use std::process::ChildStdin;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;

const BLOCK_SIZE: usize = 64 << 10;
/// How many blocks can wait for the program.
const BLOCKS_AHEAD: usize = 4;

/// Dropping it closes the program's input, once all has been written.
pub(super) struct Input {
    blocks: Sender<Vec<u8>>,
    /// True for each block that may be sent, and false once none may.
    turns: Receiver<bool>,
    has_stopped: bool,
}

/// Dropping it makes a waiting or later write fail.
pub(super) struct Stopper(Sender<bool>);

impl Drop for Stopper {
    fn drop(&mut self) {
        self.0.send(false).ok();
    }
}

pub(super) fn open(pipe: Option<ChildStdin>) -> (BufWriter<Input>, Stopper) {
    let (blocks, waiting) = channel::<Vec<u8>>();
    let (give_turn, turns) = channel();
    let stopper = Stopper(give_turn.clone());
    thread::spawn(move || {
        let mut pipe = pipe?;
        (0..BLOCKS_AHEAD).for_each(|_| _ = give_turn.send(true));
        for block in waiting {
            let is_written = pipe.write_all(&block).is_ok();
            give_turn.send(is_written).ok();
            if !is_written {
                break;
            }
        }
        Some(())
    });
    (BufWriter::with_capacity(BLOCK_SIZE, Input { blocks, turns, has_stopped: false }), stopper)
}

impl Write for Input {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.has_stopped = self.has_stopped || self.turns.recv() != Ok(true) || self.blocks.send(bytes.into()).is_err();
        if self.has_stopped { Err(io::ErrorKind::BrokenPipe.into()) } else { Ok(bytes.len()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
