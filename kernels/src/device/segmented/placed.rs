//! Reads and writes segments' items by their packed places.

use core::ops::Range;

use super::{Placement, Segmentation};
use crate::io::{Fault, FaultWord, Layout, Reader, Window, Writer};
use crate::thread;

/// The items of a sequence in packed order, for one tile.
///
/// Unless they lie that way already, each access searches the tile's own segments. Scattered segments may
/// overlap unnoticed, so what a kernel writes through this must not decide which memory it touches.
#[derive(Clone, Copy)]
pub struct Placed<S, G> {
    items: S,
    segments: G,
    first: u64,
    last: u64,
    fault: FaultWord,
}

impl<S: Layout, G: Segmentation> Placed<S, G> {
    const IS_PACKED: bool = matches!(G::PLACEMENT, Placement::Packed);

    /// The packed places `covered`, for a tile in which the segments `ended` end. An item that is really
    /// out of bounds is a fault.
    pub(in crate::device) fn window(
        items: S,
        (segments, fault): (G, FaultWord),
        ended: &Range<u64>,
        covered: Range<u64>,
    ) -> Window<Self> {
        let last = ended.end.min(segments.count().saturating_sub(1));
        Window::new(Self { items, segments, first: ended.start.min(last), last, fault }, covered)
    }

    fn real_place(&self, packed: u64) -> Option<u64> {
        if Self::IS_PACKED {
            return Some(packed);
        }
        // SAFETY: a sequence with no segments is empty, so the last is below the count.
        let place = unsafe {
            let ended = |segment| self.segments.offset(segment + 1) <= packed;
            self.segments.real_place(thread::partition_point(self.first..self.last, ended), packed)
        };
        if place >= self.items.len() {
            self.fault.report(Fault::BadOffsets);
        }
        (place < self.items.len()).then_some(place)
    }
}

// SAFETY: a place that is not the packed one is checked.
unsafe impl<S: Layout, G: Segmentation> Layout for Placed<S, G> {
    const RUN: u32 = if Self::IS_PACKED { S::RUN } else { 1 };

    fn len(&self) -> u64 {
        if Self::IS_PACKED {
            self.items.len()
        } else if self.items.len() == 0 || self.segments.count() == 0 {
            0
        } else {
            u64::MAX
        }
    }

    /// With no runs, a stage takes a loop that stays rolled, which suits a search.
    fn skew(&self) -> Option<u32> {
        self.items.skew().filter(|_| Self::IS_PACKED)
    }
}

impl<S: Reader, G: Segmentation> Reader for Placed<S, G> {
    type Item = S::Item;

    unsafe fn read(&self, index: u64) -> S::Item {
        // SAFETY: the caller's promise, and so there is a first item.
        unsafe { self.items.read(self.real_place(index).unwrap_or(0)) }
    }

    unsafe fn read_run(&self, index: u64, len: u32, take: impl FnMut(u32, S::Item)) {
        // SAFETY: the caller's promise. Only packed items have runs.
        unsafe { self.items.read_run(index, len, take) }
    }
}

impl<S: Writer, G: Segmentation> Writer for Placed<S, G> {
    type Item = S::Item;

    unsafe fn write(&self, index: u64, item: S::Item) {
        if let Some(place) = self.real_place(index) {
            // SAFETY: it is in bounds. Segments that overlap leave some mix of their items' bytes.
            unsafe { self.items.write(place, item) }
        }
    }

    unsafe fn write_run(&self, index: u64, len: u32, give: impl FnMut(u32) -> S::Item) {
        // SAFETY: as in `read_run`.
        unsafe { self.items.write_run(index, len, give) }
    }
}
