//! Reduces each segment, in one launch.
//!
//! Items and segment ends are merged into one path, which is cut into equal tiles (Merrill and Garland,
//! 2016). So every thread has the same work, whether segments are empty, tiny or giant. A scan that starts
//! again at each end brings every thread the part of its first segment that lies before it, and only a
//! block's first total has to wait for the look-back.

use core::ops::Range;

use super::ends::Ends;
use super::{Placed, Placement, Segmentation, among_needed};
use crate::Pod;
use crate::block::{Block, BlockScan, Scanned};
use crate::device::carry::{Carry, Segmented};
use crate::device::compact::write_out;
use crate::device::deferred::Seed;
use crate::device::look_back::LookBack;
use crate::device::split_search::SplitSearch;
use crate::device::state::State;
use crate::io::{FaultWord, Reader, Writer};
use crate::kernel::Kernel;
use crate::operator::{Monoid, Sum};
use crate::shared::{Arena, Shared};
use crate::team::Stage;
use crate::tuning::{Algorithm, Tuning};

/// The kernel. Launch a block per tile of as many steps as there are items and segments together. Where
/// segments overlap, blocks take several tiles each.
#[derive(Clone, Copy)]
pub struct SegmentedReduce<R: Reader, G, W, M> {
    /// The items.
    pub input: R,
    /// Their segments.
    pub segments: G,
    /// An item per segment.
    pub output: W,
    /// The operator.
    pub operator: M,
    /// What comes before each segment's first item.
    pub seed: Seed<R::Item>,
    /// Where bad offsets are reported.
    pub fault: FaultWord,
    /// Room for a look-back over [`Carry`]s of a `u32` and an item.
    pub state: State,
}

/// The shared memory of [`SegmentedReduce`].
pub struct ReduceStorage<T> {
    /// The tile's items from the front, and its segments' totals from the back.
    tile: Shared<T>,
    ends: Ends,
    search: SplitSearch,
    count_scan: BlockScan<u32>,
    carry_scan: BlockScan<Carry<u32, T>>,
    look_back: LookBack<Carry<u32, T>>,
}

impl<T: Pod> ReduceStorage<T> {
    fn total_place(&self, nth_end: u32) -> u32 {
        self.tile.len() - 1 - nth_end
    }

    fn total(&self, nth_end: u32) -> T {
        self.tile.get(self.total_place(nth_end))
    }
}

impl<T, R, G, W, M> Kernel for SegmentedReduce<R, G, W, M>
where
    T: Pod,
    R: Reader<Item = T>,
    G: Segmentation,
    W: Writer<Item = T>,
    M: Monoid<T>,
{
    type Storage = ReduceStorage<T>;

    const TUNING: Tuning = Tuning::table(Algorithm::SegmentedReduce, size_of::<T>());

    fn storage(&self, arena: &mut Arena) -> Self::Storage {
        ReduceStorage {
            tile: arena.array(arena.shape().tile()),
            ends: Ends::new(arena),
            search: SplitSearch::new(arena),
            count_scan: BlockScan::new(arena),
            carry_scan: BlockScan::new(arena),
            look_back: LookBack::new(arena),
        }
    }

    fn run(&self, block: &Block, mut shared: Self::Storage) {
        let (operator, tile_steps) = (&self.operator, u64::from(block.shape().tile()));
        let covered = self.segments.covered(self.room());
        let path = self.segments.count() + (covered.end - covered.start);
        let Some(block) = &among_needed::<G>(block, path) else { return };
        let each = if Self::MAY_OVERLAP {
            path.div_ceil(tile_steps * u64::from(block.count()))
        } else {
            1
        };
        let ticket = shared.look_back.take_tile(block, &self.state);

        let (mut carry, mut held) = (Segmented(*operator).identity(), (0, operator.identity()));
        let mut tile = u64::from(ticket.number()) * each;
        let earlier = loop {
            let fresh = Self::MAY_OVERLAP.then(|| block.afresh(tile as u32));
            let block = fresh.as_ref().unwrap_or(block);
            let steps = path.min(tile * tile_steps)..path.min((tile + 1) * tile_steps);
            let had_end = carry.heads != 0;
            let (first, ends) = self.reduce_tile(block, &mut shared, &covered, steps, &mut carry);
            let skipped = u32::from(!had_end && ends != 0);
            if skipped != 0 {
                held = (first, shared.total(0));
            }
            let write = || {
                let (seed, first) = (self.seed.get(), first + u64::from(skipped));
                let total = |nth_end| operator.combine(seed, shared.total(nth_end));
                write_out(block, (&self.output, self.fault), first, skipped..ends, total);
            };
            tile += 1;
            if !Self::MAY_OVERLAP || tile >= u64::from(ticket.number() + 1) * each {
                let carries = Segmented(*operator);
                break ticket.prefix(block, carries.identity(), carry, &carries, write);
            }
            write();
        };
        let total = |_| operator.combine(self.seed.get(), operator.combine(earlier.value, held.1));
        write_out(block, (&self.output, self.fault), held.0, 0..carry.heads, total);
    }
}

impl<T: Pod, R: Reader<Item = T>, G: Segmentation, W, M: Monoid<T>> SegmentedReduce<R, G, W, M> {
    const MAY_OVERLAP: bool = !matches!(G::PLACEMENT, Placement::Packed);

    /// The largest offset that is allowed.
    fn room(&self) -> u64 {
        if Self::MAY_OVERLAP { 1 << 62 } else { self.input.len() }
    }

    /// Leaves in shared memory the totals of the segments that end in these steps, and returns the first of
    /// them and their number. `carry` stands for the block's steps so far, with at most one head.
    fn reduce_tile(
        &self,
        block: &Block,
        shared: &mut ReduceStorage<T>,
        covered: &Range<u64>,
        steps: Range<u64>,
        carry: &mut Carry<u32, T>,
    ) -> (u64, u32) {
        let (shape, operator, segments) =
            (block.shape(), &self.operator, (self.segments, self.fault));
        shared.ends.clear(block);

        // The end of a segment comes after its items, and after the ends before it.
        let step_of_end = |segment, end: u64| end.wrapping_sub(covered.start).wrapping_add(segment);
        let candidates = |step: u64| {
            step.saturating_sub(covered.end - covered.start)..step.min(self.segments.count())
        };
        let ended = shared.search.find(block, steps.clone(), candidates, |segment, step| {
            // SAFETY: candidates are below the count.
            step_of_end(segment, unsafe { self.segments.offset(segment + 1) }) < step
        });
        // What is past the tile's own items goes unused, and is not worth a search.
        let end = if Self::MAY_OVERLAP { steps.end - ended.end } else { covered.end };
        let items = Placed::window(self.input, segments, &ended, covered.start..end);
        Stage::new(block, shared.tile, shape.items).load(
            &items,
            steps.start - ended.start,
            operator.identity(),
        );
        let place = |segment, end| step_of_end(segment, end).wrapping_sub(steps.start);
        let ends = shared.ends.mark(block, segments, ended.clone(), self.room(), place);

        // Take this thread's steps. Totals overwrite only what the tile loaded beyond its own items.
        let ends_before = shared.count_scan.exclusive(block, ends.count_ones(), &Sum).before;
        let (mut item, mut nth_end) = (block.thread() * shape.items - ends_before, ends_before);
        let mut value = operator.identity();
        for step in 0..shape.items {
            if ends & (1 << step) != 0 {
                let total = core::mem::replace(&mut value, operator.identity());
                shared.tile.set(shared.total_place(nth_end), total);
                nth_end += 1;
            } else {
                value = operator.combine(value, shared.tile.get(item));
                item += 1;
            }
        }

        let (carries, mine) = (Segmented(*operator), Carry { heads: ends.count_ones(), value });
        let Scanned { before, total } = shared.carry_scan.exclusive(block, mine, &carries);
        if ends != 0 {
            let first =
                operator.combine(carries.combine(*carry, before).value, shared.total(ends_before));
            shared.tile.set(shared.total_place(ends_before), first);
        }
        let Carry { heads, value } = carries.combine(*carry, total);
        *carry = Carry { heads: heads.min(1), value };
        block.barrier();
        (ended.start, u64::from(total.heads).min(ended.end.saturating_sub(ended.start)) as u32)
    }
}
