//! Finds the first item that a predicate accepts, in one launch that reads little past it.
//!
//! A match is scored by its distance from the end, so that zero is none and the highest score wins.

use super::deferred::Limit;
use super::state::{State, TicketBooth};
use super::sweep::{Share, sweep_until};
use crate::arch::Scope::Device;
use crate::block::Block;
use crate::io::{Counting, Layout, Map, Reader, SpanMut, Writer, Zip};
use crate::kernel::Kernel;
use crate::operator::Max;
use crate::shared::{Arena, Shared};
use crate::thread;
use crate::tuning::{Algorithm, Tuning};

/// The kernel. Launch any number of blocks.
#[derive(Clone, Copy)]
pub struct Position<R> {
    /// Whether each item matches.
    pub matches: R,
    /// How many of them count.
    pub limit: Limit,
    /// A zero, or more, for the best score so far. It is zero again afterwards.
    pub best: SpanMut<u64>,
    /// One item, for the index, or else the length.
    pub output: SpanMut<u64>,
    /// The stream's state.
    pub state: State,
}

impl<R: Reader<Item = bool>> Kernel for Position<R> {
    /// The block's best score.
    type Storage = (Shared<u64>, TicketBooth);

    const TUNING: Tuning = Tuning::table(Algorithm::Position, size_of::<u64>());

    fn storage(&self, arena: &mut Arena) -> Self::Storage {
        (arena.array(1), TicketBooth::new(arena))
    }

    fn run(&self, block: &Block, (in_block, booth): Self::Storage) {
        let matches = self.limit.cut(block, self.matches);
        // SAFETY: it has an item, and every access is atomic.
        let (len, best) = (matches.len(), unsafe { self.best.atomic(0, Device) });
        if block.thread() == 0 {
            in_block.set(0, 0);
        }
        block.barrier();

        let score = |(index, is_match): (u64, bool)| if is_match { len - index } else { 0 };
        let scores = Map(Zip(Counting { start: 0, len }, matches), score);
        sweep_until(
            block,
            Share::of_launch(block),
            &scores,
            |index| best.load() > len - index,
            |scores| {
                let score = thread::reduce(0, scores, &Max);
                if score > 0 && in_block.atomic(0).fetch_max(score) < score {
                    best.fetch_max(score);
                }
            },
        );
        let is_last = || self.state.draw(block, 0).number() == block.count() - 1;
        if booth.finish(block, is_last) && block.thread() == 0 {
            // SAFETY: it has one item, and one thread of the launch gets here.
            unsafe { self.output.write(0, len - best.swap(0)) };
        }
    }
}
