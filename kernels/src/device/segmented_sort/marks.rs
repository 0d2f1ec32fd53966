//! Two bits for each item, which say what kind of segment it is in.

use core::ops::Range;

use crate::arch::Scope::Device;
use crate::io::{Layout, Reader, SpanMut};

/// A word for each 32 items, zero at first. Its low half has the items of short segments, and its high half
/// the first item of each. A bit in the high half alone is an item that a long segment has claimed.
#[derive(Clone, Copy)]
pub struct Marks(pub SpanMut<u64>);

/// The marks of consecutive items, lowest bit first.
#[derive(Clone, Copy)]
pub(super) struct Marked {
    pub in_short: u32,
    pub heads: u32,
}

impl Marks {
    /// The items that a word is for.
    pub const PER_WORD: u64 = 32;

    /// Marks a short segment, and says whether all its items were free.
    ///
    /// # Safety
    /// It is inside the input, and not empty.
    pub(super) unsafe fn mark_short(&self, items: Range<u64>) -> bool {
        let mut head = 1 << (items.start % Self::PER_WORD);
        // SAFETY: the caller's promise.
        unsafe { self.set(items, (0, 1), |bits| (bits, core::mem::take(&mut head))) }
    }

    /// Claims this thread's share of `items`, and says whether that was free.
    ///
    /// # Safety
    /// As for [`Self::mark_short`].
    pub(super) unsafe fn claim(&self, items: Range<u64>, thread: u32, threads: u32) -> bool {
        // SAFETY: the caller's promise.
        unsafe { self.set(items, (thread, threads), |bits| (0, bits)) }
    }

    /// The marks of the 32 items from `start` on. Those past the input have none.
    pub(super) fn read(&self, start: u64) -> Marked {
        let word = |index| {
            // SAFETY: the index is checked.
            if index < self.0.len() { unsafe { self.0.span().read(index) } } else { 0 }
        };
        let (first, second) = (word(start / Self::PER_WORD), word(start / Self::PER_WORD + 1));
        let bits = |low: u64, high: u64| {
            ((high << 32 | u64::from(low as u32)) >> (start % Self::PER_WORD)) as u32
        };
        Marked { in_short: bits(first, second), heads: bits(first >> 32, second >> 32) }
    }

    /// Sets the `halves` that follow from the bits of `items`, in every `step`th word from number `skip` on.
    unsafe fn set(
        &self,
        items: Range<u64>,
        (skip, step): (u32, u32),
        mut halves: impl FnMut(u32) -> (u32, u32),
    ) -> bool {
        let (first, last) = (items.start / Self::PER_WORD, (items.end - 1) / Self::PER_WORD);
        let (mut index, mut were_taken) = (first + u64::from(skip), 0);
        while index <= last {
            let from = if index == first { items.start % Self::PER_WORD } else { 0 };
            let spare = if index == last { items.end.wrapping_neg() % Self::PER_WORD } else { 0 };
            let bits = u32::MAX << from & u32::MAX >> spare;
            let (low, high) = halves(bits);
            // SAFETY: the callers' promise.
            let word = unsafe { self.0.atomic(index, Device) };
            let old = word.fetch_or(u64::from(high) << 32 | u64::from(low));
            were_taken |= (old | old >> 32) as u32 & bits;
            index += u64::from(step);
        }
        were_taken == 0
    }
}
