//! The ways in which segments are given.

use super::{Placement, Segmentation};
use crate::device::deferred::Limit;
use crate::io::{Fault, FaultWord, Index, Layout, Reader, Span};

/// Segments between neighbouring offsets, of which there is at least one.
#[derive(Clone, Copy)]
pub struct Listed<O>(pub O);

impl<O: Reader<Item: Index>> Segmentation for Listed<O> {
    const IS_STEADY: bool = O::IS_SPAN;

    fn count(&self) -> u64 {
        self.0.len() - 1
    }

    unsafe fn offset(&self, nth: u64) -> u64 {
        // SAFETY: the caller's promise.
        unsafe { self.0.read(nth) }.place()
    }
}

/// Segments of one length, but for the last, which may be shorter.
#[derive(Clone, Copy)]
pub struct Chunked {
    /// The length.
    pub len: u64,
    /// The number of segments.
    pub count: u64,
    /// The items in them all.
    pub items: u64,
}

impl Segmentation for Chunked {
    fn count(&self) -> u64 {
        self.count
    }

    unsafe fn offset(&self, nth: u64) -> u64 {
        self.items.min(nth.wrapping_mul(self.len))
    }
}

/// Segments whose starts an earlier launch has found and counted.
#[derive(Clone, Copy)]
pub struct Found {
    /// Room for the starts.
    pub starts: Span<u64>,
    /// One item: their number.
    pub count: Span<u64>,
    /// Where the last segment ends.
    pub items: u64,
}

impl Segmentation for Found {
    fn count(&self) -> u64 {
        // SAFETY: it has one item.
        unsafe { self.count.read(0) }.min(self.starts.len())
    }

    unsafe fn offset(&self, nth: u64) -> u64 {
        // SAFETY: the count is at most their length.
        if nth < self.count() { unsafe { self.starts.read(nth) } } else { self.items }
    }
}

/// Segments that begin anywhere.
#[derive(Clone, Copy)]
pub struct Scattered<B> {
    /// Their packed offsets.
    pub packed: Listed<Span<u64>>,
    /// The real place of each one's first item.
    pub begins: B,
}

impl<B: Reader<Item: Index>> Segmentation for Scattered<B> {
    const PLACEMENT: Placement = Placement::Scattered;

    fn count(&self) -> u64 {
        self.packed.count()
    }

    unsafe fn offset(&self, nth: u64) -> u64 {
        // SAFETY: the caller's promise.
        unsafe { self.packed.offset(nth) }
    }

    unsafe fn real_place(&self, segment: u64, packed: u64) -> u64 {
        // SAFETY: the caller's promise.
        unsafe {
            self.begins
                .read(segment)
                .place()
                .saturating_add(packed.wrapping_sub(self.offset(segment)))
        }
    }
}

/// Runs, with these packed offsets: run `n` repeats item `n`.
#[derive(Clone, Copy)]
pub struct Repeated(pub Listed<Span<u64>>);

impl Segmentation for Repeated {
    const PLACEMENT: Placement = Placement::Repeated;

    fn count(&self) -> u64 {
        self.0.count()
    }

    unsafe fn offset(&self, nth: u64) -> u64 {
        // SAFETY: the caller's promise.
        unsafe { self.0.offset(nth) }
    }

    unsafe fn real_place(&self, segment: u64, _: u64) -> u64 {
        segment
    }
}

/// The lengths of ranges, and then a zero: their exclusive scan is the ranges' packed offsets. A range that
/// falls, or ends past `room`, is a fault and counts as empty.
#[derive(Clone, Copy)]
pub struct Lengths<R> {
    /// The begin and the end of each.
    pub ranges: R,
    /// How many of them count. The others are empty.
    pub limit: Limit,
    /// The largest end that is allowed.
    pub room: u64,
    /// What a bad one is reported as, and where.
    pub fault: (Fault, FaultWord),
}

// SAFETY: the last item reaches no memory.
unsafe impl<R: Layout> Layout for Lengths<R> {
    fn len(&self) -> u64 {
        self.ranges.len().saturating_add(1)
    }

    /// With no runs, a stage takes a loop that stays rolled.
    fn skew(&self) -> Option<u32> {
        None
    }
}

impl<B: Index, E: Index, R: Reader<Item = (B, E)>> Reader for Lengths<R> {
    type Item = u64;

    unsafe fn read(&self, index: u64) -> u64 {
        if index >= self.limit.len_reporting(self.ranges.len(), index == 0) {
            return 0;
        }
        // SAFETY: the caller's promise.
        let (begin, end) = unsafe { self.ranges.read(index) };
        if begin.place() > end.place() || end.place() > self.room {
            self.fault.1.report(self.fault.0);
            return 0;
        }
        end.place() - begin.place()
    }
}
