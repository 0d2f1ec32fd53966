//! Rows with gaps between them, as one sequence.

use super::{Layout, Reader, empty_run};

/// The first `width` items of every `pitch`.
#[derive(Clone, Copy, Debug)]
pub struct Pitched<S> {
    inner: S,
    width: u64,
    gap: u64,
    /// `1 / width` in fixed point, rounded down, to spare each thread a division.
    reciprocal: u64,
    len: u64,
}

impl<S: Layout> Pitched<S> {
    /// Every row that lies in `inner`, of which the last needs no gap. `None` if rows would overlap.
    pub fn new(inner: S, width: u64, pitch: u64) -> Option<Self> {
        let gap = pitch.checked_sub(width)?;
        let later_rows = inner.len().checked_sub(width).and_then(|rest| rest.checked_div(pitch));
        let len = later_rows.map_or(0, |rows| rows * width + width);
        Some(Self { inner, width, gap, reciprocal: u64::MAX / width.max(1), len })
    }

    /// An item's index in the inner sequence, and the items from it to the end of its row.
    fn locate(&self, index: u64) -> (u64, u64) {
        // The estimate is one too small at most.
        let rough = ((u128::from(index) * u128::from(self.reciprocal)) >> 64) as u64;
        let row = rough + u64::from(index - rough * self.width >= self.width);
        (index + row * self.gap, (row + 1) * self.width - index)
    }
}

// SAFETY: every row is inside the inner sequence, and `read_run` tests each run's alignment.
unsafe impl<S: Layout> Layout for Pitched<S> {
    const RUN: u32 = S::RUN;

    fn len(&self) -> u64 {
        self.len
    }

    fn skew(&self) -> Option<u32> {
        self.inner.skew().or(Some(0))
    }
}

impl<S: Reader> Reader for Pitched<S> {
    type Item = S::Item;

    unsafe fn read(&self, index: u64) -> S::Item {
        // SAFETY: the caller's promise.
        unsafe { self.inner.read(self.locate(index).0) }
    }

    unsafe fn read_run(&self, index: u64, len: u32, mut take: impl FnMut(u32, S::Item)) {
        let ((mut at, mut in_row), mut items) = (self.locate(index), empty_run());
        let is_aligned = super::skew_from(&self.inner, at, len.min(S::RUN)) == Some(0);
        // SAFETY: the caller's promise, and either branch sets `len` items.
        unsafe {
            if is_aligned && in_row >= len.into() {
                self.inner.read_run(at, len, |offset, item| _ = items[offset as usize].write(item));
            } else {
                for offset in 0..len {
                    items[offset as usize].write(self.inner.read(at));
                    (at, in_row) = match in_row {
                        1 => (at.wrapping_add(self.gap).wrapping_add(1), self.width),
                        _ => (at + 1, in_row - 1),
                    };
                }
            }
            for offset in 0..len {
                take(offset, items[offset as usize].assume_init());
            }
        }
    }
}
