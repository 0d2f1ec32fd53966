//! The integers in which results are counted.

use crate::atomic::Number;

/// A number of items, or a place among them: `u32` or `u64`.
pub trait Counter: Number {
    /// The largest.
    const LIMIT: u64;

    /// Drops the bits that do not fit.
    fn wrapping_from(count: u64) -> Self;
}

macro_rules! counts {
    ($($type:ty)*) => {$(
        impl Counter for $type {
            const LIMIT: u64 = Self::MAX as u64;

            #[inline]
            fn wrapping_from(count: u64) -> Self {
                count as Self
            }
        }
    )*};
}

counts!(u32 u64);
