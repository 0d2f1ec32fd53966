//! Operators that find where the least or greatest item is, or both extremes at once.

use crate::io::Function;
use crate::operator::{Max, Min, Monoid, Primitive};
use crate::{Pod, thread};

/// An item and its index. It is packed so that it has no padding, whatever `T` is.
#[derive(Clone, Copy)]
#[repr(C, packed)]
pub struct Located<T> {
    index: u64,
    value: T,
}

// SAFETY: it is two `Pod`s, with nothing between or after them.
#[cfg(not(lanework_builtins))]
unsafe impl<T: Pod> bytemuck::Zeroable for Located<T> {}
// SAFETY: as above.
#[cfg(not(lanework_builtins))]
unsafe impl<T: Pod> bytemuck::Pod for Located<T> {}

const NOWHERE: u64 = u64::MAX;

impl<T: Copy> Located<T> {
    /// The index and the item. `None` stands for no items, or none but NaN.
    pub fn get(self) -> Option<(usize, T)> {
        (self.index != NOWHERE).then_some((self.index as usize, self.value))
    }
}

impl<T: Copy + core::fmt::Debug> core::fmt::Debug for Located<T> {
    fn fmt(&self, f: &mut core::fmt::Formatter) -> core::fmt::Result {
        f.debug_tuple("Located").field(&self.get()).finish()
    }
}

/// Makes an index and an item a [`Located`].
#[derive(Clone, Copy, Debug)]
pub struct Locate;

impl<T: Copy> Function<(u64, T)> for Locate {
    type Output = Located<T>;

    fn apply(&self, (index, value): (u64, T)) -> Located<T> {
        Located { index, value }
    }
}

/// The least of some [`Located`] numbers, and of equal ones that with the lowest index. It skips NaN.
#[derive(Clone, Copy, Debug)]
pub struct ArgMin;

/// The greatest of some [`Located`] numbers, and of equal ones that with the lowest index. It skips NaN.
#[derive(Clone, Copy, Debug)]
pub struct ArgMax;

macro_rules! by_value {
    ($($operator:ty: $plain:ident, $beats:ident, $ties_or_beats:ident;)*) => {$(
        impl<T: Primitive + PartialOrd> Monoid<Located<T>> for $operator {
            const COMMUTATIVE: bool = true;

            fn identity(&self) -> Located<T> {
                Located { index: NOWHERE, value: $plain.identity() }
            }

            fn combine(&self, left: Located<T>, right: Located<T>) -> Located<T> {
                let (held, other) = (left.value, right.value);
                let is_nan = held.partial_cmp(&held).is_none();
                let left = if is_nan { self.identity() } else { left };
                let held = left.value;
                if other.$beats(&held) || other == held && right.index < left.index { right } else { left }
            }

            /// A new record is rare, so most items need only their values compared.
            fn reduce_at_once(&self, seed: Located<T>, items: &[Located<T>]) -> Option<Located<T>> {
                let (mut best, held) = ($plain.identity(), seed.value);
                for item in items {
                    best = thread::reduce(best, &[item.value], &$plain);
                }
                (!best.$ties_or_beats(&held) && held.partial_cmp(&held).is_some()).then_some(seed)
            }
        }
    )*};
}

by_value! {
    ArgMin: Min, lt, le;
    ArgMax: Max, gt, ge;
}

/// [`Min`] of the first of two numbers, and [`Max`] of the second.
#[derive(Clone, Copy, Debug)]
pub struct MinMax;

impl<T: Primitive> Monoid<[T; 2]> for MinMax {
    const COMMUTATIVE: bool = true;

    fn identity(&self) -> [T; 2] {
        [Min.identity(), Max.identity()]
    }

    fn combine(&self, left: [T; 2], right: [T; 2]) -> [T; 2] {
        [Min.combine(left[0], right[0]), Max.combine(left[1], right[1])]
    }
}

/// Makes a number an operand of [`MinMax`].
#[derive(Clone, Copy, Debug)]
pub struct Twice;

impl<T: Copy> Function<T> for Twice {
    type Output = [T; 2];

    fn apply(&self, item: T) -> [T; 2] {
        [item; 2]
    }
}
