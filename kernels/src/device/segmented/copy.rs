//! Copies items from one placement of some segments to another: a batched copy, or a decoding of runs.

use super::{Placed, Placement, Segmentation, ending_in};
use crate::Pod;
use crate::block::Block;
use crate::device::deferred::tiles_in;
use crate::device::split_search::SplitSearch;
use crate::device::warp_start;
use crate::io::{Fault, FaultWord, Layout, Reader, SpanMut, Window, Writer};
use crate::kernel::Kernel;
use crate::pod::zeroed;
use crate::shared::{Arena, Shared};
use crate::team::Stage;
use crate::tuning::{Algorithm, Tuning};

/// The kernel. Launch a block per tile of the output, and at least one.
#[derive(Clone, Copy)]
pub struct SegmentedCopy<R, F, W, T> {
    /// The items.
    pub input: R,
    /// Their segments, whose offsets rise from zero.
    pub from: F,
    /// Other items.
    pub output: W,
    /// Their segments, with the same offsets.
    pub to: T,
    /// One item, for the number of items.
    pub count: SpanMut<u64>,
    /// Where an output that is too short is reported.
    pub fault: FaultWord,
}

impl<I, R, F, W, T> Kernel for SegmentedCopy<R, F, W, T>
where
    I: Pod,
    R: Reader<Item = I>,
    F: Segmentation,
    W: Writer<Item = I>,
    T: Segmentation,
{
    type Storage = (Shared<I>, SplitSearch);

    const TUNING: Tuning = Tuning::table(Algorithm::Transform, size_of::<I>());

    fn storage(&self, arena: &mut Arena) -> Self::Storage {
        (arena.array(arena.shape().tile()), SplitSearch::new(arena))
    }

    fn run(&self, block: &Block, (slots, search): Self::Storage) {
        let (shape, total) = (block.shape(), self.from.covered(u64::MAX).end);
        if block.index() == 0 && block.thread() == 0 {
            // SAFETY: it has one item, and one thread of the launch gets here.
            unsafe { self.count.write(0, total) };
            if total > self.output.len() {
                self.fault.report(Fault::OutputTooShort);
            }
        }
        let len = total.min(self.output.len());
        let Some(block) = &block.among_first(tiles_in(block, len)) else { return };
        let first = u64::from(block.index()) * u64::from(shape.tile());
        let end = len.min(first + u64::from(shape.tile()));
        // An end at the tile's first place belongs to a segment that has no item in it.
        let ended = ending_in(block, search, &self.from, first + 1..end.max(first + 1));

        let (stage, warp) = (Stage::new(block.warp(), slots, shape.items), block.warp());
        let (start, in_tile) = (warp_start(block, block.index()), warp_start(block, 0));
        match in_one_piece(self.input, &self.from, &ended, first..end) {
            Some(piece) => stage.load(&piece, in_tile, zeroed()),
            None => stage.load(
                &Placed::window(self.input, (self.from, self.fault), &ended, 0..len),
                start,
                zeroed(),
            ),
        };
        warp.sync();
        match in_one_piece(self.output, &self.to, &ended, first..end) {
            Some(piece) => stage.store(&piece, in_tile),
            None => stage
                .store(&Placed::window(self.output, (self.to, self.fault), &ended, 0..len), start),
        }
    }
}

/// The real items of a tile that lies inside one scattered segment, which can move 16 bytes at a time.
fn in_one_piece<S: Layout, G: Segmentation>(
    items: S,
    segments: &G,
    ended: &core::ops::Range<u64>,
    tile: core::ops::Range<u64>,
) -> Option<Window<S>> {
    if !matches!(G::PLACEMENT, Placement::Scattered)
        || !ended.is_empty()
        || ended.start >= segments.count()
    {
        return None;
    }
    // SAFETY: just checked.
    let start = unsafe { segments.real_place(ended.start, tile.start) };
    let piece = Window::new(items, start..start.saturating_add(tile.end - tile.start));
    (piece.len() == tile.end - tile.start).then_some(piece)
}
