//! Checks the segments, and divides them into short and long ones.

use core::num::NonZero;
use core::ops::Range;

use super::{Marks, Table};
use crate::block::Block;
use crate::device::segmented::{Placement, Segmentation};
use crate::kernel::Kernel;
use crate::shared::Arena;
use crate::team::Team;
use crate::tuning::Tuning;

/// The real places of the items of `segment`, which may fall or be out of bounds.
///
/// # Safety
/// `segment` is below the count.
unsafe fn bounds(segments: &impl Segmentation, segment: u64) -> Range<u64> {
    // SAFETY: the caller's promise.
    let place = |nth| unsafe { segments.real_place(segment, segments.offset(nth)) };
    place(segment)..place(segment + 1)
}

/// A segment is short if it ends within `reach` items from the start of the window that it starts in. So of
/// those that start in a window, at most one is long.
#[derive(Clone, Copy)]
pub struct Windows {
    /// The items in each.
    pub len: NonZero<u32>,
    /// At least as many, or zero to make all segments long.
    pub reach: u32,
}

impl Windows {
    fn hold(self, start: u64, len: u64) -> bool {
        // Most segments are spared the division.
        len <= self.reach.saturating_sub(self.len.get()).into()
            || start % NonZero::<u64>::from(self.len) + len <= self.reach.into()
    }
}

/// A thread per segment. Launch any number of blocks.
#[derive(Clone, Copy)]
pub struct ListSegments<S> {
    /// The segments.
    pub segments: S,
    /// The length of the input.
    pub len: u64,
    /// Which segments are short.
    pub windows: Windows,
    /// Where short segments go. Unless none can be, it covers the input.
    pub marks: Marks,
    /// Where long segments go.
    pub table: Table,
}

impl<S: Segmentation> Kernel for ListSegments<S> {
    type Storage = ();

    const TUNING: Tuning = Tuning::Fixed { threads: 256, items: 1 };

    fn storage(&self, _: &mut Arena) {}

    fn run(&self, block: &Block, (): ()) {
        let (warp, count) = (block.warp(), self.segments.count());
        let threads = u64::from(block.threads());
        let mut first = u64::from(block.index()) * threads + u64::from(warp.first_thread());
        while first < count {
            let segment = first + u64::from(warp.lane());
            let mut items = 0..0;
            if segment < count {
                // SAFETY: just checked.
                items = unsafe { bounds(&self.segments, segment) };
            }
            let mut is_sound = items.start <= items.end && items.end <= self.len;
            let len = if is_sound { items.end - items.start } else { 0 };
            let is_long = !self.windows.hold(items.start, len);
            if len != 0 && !is_long {
                // SAFETY: just checked.
                let was_free = unsafe { self.marks.mark_short(items.clone()) };
                // Packed segments overlap only if one of them falls, so there nothing waits for the answer.
                is_sound = was_free || matches!(S::PLACEMENT, Placement::Packed);
            }
            if !is_sound {
                self.table.verdict.reject();
            }
            if warp.any(is_long) {
                // SAFETY: a segment that has a length is inside the input.
                unsafe { self.table.list(warp, items.start, if is_long { len } else { 0 }) };
            }
            first += u64::from(block.count()) * threads;
        }
    }
}

/// Rejects long segments that overlap any other. Launch a block per tile that the table has room for.
#[derive(Clone, Copy)]
pub struct ClaimLong {
    /// The long segments.
    pub table: Table,
    /// The short ones. It covers the input.
    pub marks: Marks,
}

impl Kernel for ClaimLong {
    type Storage = ();

    const TUNING: Tuning = Tuning::Fixed { threads: 64, items: 1 };

    fn storage(&self, _: &mut Arena) {}

    fn run(&self, block: &Block, (): ()) {
        if block.index() >= self.table.tiles(block.warp()) {
            return;
        }
        // SAFETY: the tile is in the table, so it has items, which are inside the input.
        let was_free = unsafe {
            let (segment, tile) = (self.table.segment(block.index()), self.table.tile);
            let start =
                segment.start + u64::from(block.index() - segment.first_tile) * u64::from(tile);
            let end = (segment.start + segment.len).min(start + u64::from(tile));
            self.marks.claim(start..end, block.thread(), block.threads())
        };
        if !was_free {
            self.table.verdict.reject();
        }
    }
}
