//! Inclusive and exclusive scan, in one launch that reads and writes each item once.
//!
//! A block takes the next tile by ticket and stages it in shared memory, so that each thread can
//! work on consecutive items. The threads' totals are scanned, the look-back supplies what comes
//! before the tile, and each thread then scans its items where they lie.

use super::deferred::{Limit, Seed};
use super::look_back::LookBack;
use super::state::State;
use super::warp_start;
use crate::Pod;
use crate::block::{Block, BlockScan, Scanned};
use crate::io::{Layout, Reader, Window, Writer};
use crate::kernel::Kernel;
use crate::operator::Monoid;
use crate::shared::{Arena, Shared};
use crate::team::Stage;
use crate::thread;
use crate::tuning::{Algorithm, Tuning};

/// The scan kernel. Launch a block per tile.
#[derive(Clone, Copy)]
pub struct Scan<R: Reader, W, M> {
    /// The items.
    pub input: R,
    /// How many of them count.
    pub limit: Limit,
    /// As many: either the input's own, or none of them.
    pub output: W,
    /// The operator.
    pub operator: M,
    /// What comes before the first item.
    pub seed: Seed<R::Item>,
    /// Whether an item's result leaves that item out.
    pub exclusive: bool,
    /// Room for a look-back over items.
    pub state: State,
}

impl<T, R, W, M> Kernel for Scan<R, W, M>
where
    T: Pod,
    R: Reader<Item = T>,
    W: Writer<Item = T>,
    M: Monoid<T>,
{
    type Storage = (LookBack<T>, Shared<T>, BlockScan<T>);

    const TUNING: Tuning = Tuning::table(Algorithm::Scan, size_of::<T>());

    fn storage(&self, arena: &mut Arena) -> Self::Storage {
        (LookBack::new(arena), arena.array(arena.shape().tile()), BlockScan::new(arena))
    }

    fn run(&self, block: &Block, (look_back, slots, mut block_scan): Self::Storage) {
        let Some((ref block, input)) = self.limit.tiled(block, self.input) else { return };
        let (shape, warp, operator) = (block.shape(), block.warp(), &self.operator);
        let tile = look_back.take_tile(block, &self.state);
        let (stage, start) =
            (Stage::new(warp, slots, shape.items), warp_start(block, tile.number()));
        stage.load(&input, start, operator.identity());
        warp.sync();

        // Reading the items twice keeps them out of registers while the look-back waits.
        let mut total = operator.identity();
        stage.read_runs(|_, items| total = thread::reduce(total, items, operator));

        let Scanned { before, total } = block_scan.exclusive(block, total, operator);
        let mut running =
            operator.combine(tile.prefix(block, self.seed.get(), total, operator, || {}), before);

        if self.exclusive {
            stage.update_runs(|items| running = thread::exclusive_scan(running, items, operator));
        } else {
            stage.update_runs(|items| running = thread::inclusive_scan(running, items, operator));
        }
        warp.sync();
        stage.store(&Window::new(self.output, 0..input.len()), start);
    }
}
