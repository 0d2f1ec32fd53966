//! How the blocks that share a row take turns.
//!
//! The work is a list of tasks, one per phase and part of the row. A block draws the next, and waits until
//! all of the phases before are done. Those were drawn earlier, by blocks that are running, so any number of
//! resident blocks gets through the list.

use crate::arch::Scope::Device;
use crate::atomic::Atomic;
use crate::block::Block;
use crate::device::sort::DIGITS;
use crate::io::{SpanMut, Writer};
use crate::operator::Sum;
use crate::shared::Shared;

const DRAWN: u32 = 0;
const DONE: u32 = 1;
const COUNTS: u32 = 2;

/// For each row: the tasks drawn and done, two counts per part, and a total per pass and digit.
#[derive(Clone, Copy, Debug)]
pub struct Boards {
    /// [`Self::words_per_row`] for each row, which must be zero when the selection starts.
    pub words: SpanMut<u64>,
    /// The blocks for each row, and the parts that it is cut into.
    pub parts: u32,
    /// The order's passes.
    pub passes: u32,
}

impl Boards {
    /// A block that has a row to itself needs none.
    pub fn words_per_row(parts: u32, passes: u32) -> u32 {
        if parts == 1 { 0 } else { COUNTS + 2 * parts + passes * DIGITS }
    }

    pub(super) fn of_row(&self, row: u32) -> Board<'_> {
        let len = Self::words_per_row(self.parts, self.passes);
        Board { boards: self, start: u64::from(row) * u64::from(len), len }
    }
}

pub(super) struct Board<'a> {
    boards: &'a Boards,
    start: u64,
    len: u32,
}

impl Board<'_> {
    /// For the launch before the selection.
    pub fn clear(&self, block: &Block) {
        let mut word = block.thread();
        while word < self.len {
            // SAFETY: just checked, and one block clears each board.
            unsafe { self.boards.words.write(self.start + u64::from(word), 0) };
            word += block.threads();
        }
    }

    /// Reports this block's last task as done if it `had_one`, and returns the phase and part of its next.
    pub fn next_task(&self, block: &Block, had_one: bool, shared: Shared<u32>) -> (u32, u32) {
        let parts = self.boards.parts;
        // In every thread, since on gfx9 a barrier does not wait for additions that are still in flight.
        block.fence(Device);
        block.barrier();
        if block.thread() == 0 {
            if had_one {
                block.fence(Device);
                self.word(DONE).fetch_add(1);
            }
            let task = self.word(DRAWN).fetch_add(1) as u32;
            while (self.word(DONE).load() as u32) < task - task % parts {
                block.warp().pause();
            }
            block.fence(Device);
            shared.set(0, task);
        }
        block.barrier();
        (shared.get(0) / parts, shared.get(0) % parts)
    }

    pub fn total(&self, pass: u32, digit: u32) -> Atomic<'_, u64> {
        self.word(COUNTS + 2 * self.boards.parts + pass * DIGITS + digit)
    }

    pub fn publish_counts(&self, part: u32, (ahead, tied): (u64, u64)) {
        self.word(COUNTS + 2 * part).store(ahead);
        self.word(COUNTS + 2 * part + 1).store(tied);
    }

    /// The sums of what the parts before `part` published.
    pub fn counts_before(&self, block: &Block, part: u32) -> (u64, u64) {
        let warp = block.warp();
        let (mut ahead, mut tied, mut earlier) = (0, 0, warp.lane());
        while earlier < part {
            ahead += self.word(COUNTS + 2 * earlier).load();
            tied += self.word(COUNTS + 2 * earlier + 1).load();
            earlier += warp.size();
        }
        (warp.reduce(ahead, &Sum), warp.reduce(tied, &Sum))
    }

    fn word(&self, word: u32) -> Atomic<'_, u64> {
        // SAFETY: the selection names only parts, passes and digits that there are.
        unsafe { self.boards.words.atomic(self.start + u64::from(word), Device) }
    }
}
