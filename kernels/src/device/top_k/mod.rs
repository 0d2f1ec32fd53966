//! The first `k` keys of each row in some order, by radix selection.
//!
//! [`TopKSelect`] finds the `k`th key a digit at a time, from the highest, and then copies out what
//! precedes it. That reads its input several times, so a long row is thinned first: [`TopKSample`] guesses
//! a key a little past the `k`th, and [`TopKFilter`] keeps what precedes that one, in one read. Where the
//! guess leaves too few or too many, the selection reads the row itself. [`TopKShort`] gives a short row a
//! few lanes.
//!
//! Every step keeps the input's order, so ties go to the lowest index and no result depends on timing.

mod board;
mod cut;
mod filter;
mod select;
mod short;
mod tile;

pub use board::Boards;
pub use filter::{Candidates, TopKFilter, TopKSample};
pub use select::TopKSelect;
pub use short::TopKShort;

use core::marker::PhantomData;

use crate::Pod;
use crate::io::{Reader, Step, Window, Writer};
use crate::key::{KeyOrder, Ranking};

/// Keys in rows of one length.
#[derive(Clone, Copy)]
pub struct Rows<R: Reader> {
    /// Whole rows.
    pub keys: R,
    /// The keys in a row: at least one.
    pub len: u64,
    /// Their order.
    pub order: KeyOrder<R::Item>,
    /// The same order.
    pub ranking: Ranking<R::Item>,
}

impl<R: Reader> Rows<R> {
    fn row(&self, row: u32) -> Window<R> {
        let start = u64::from(row) * self.len;
        Window::new(self.keys, start..start + self.len)
    }
}

/// What comes out beside each key.
pub trait Companion: Copy {
    /// Its type.
    type Item: Pod;

    /// The one of the key at `index` in the row that starts at `row_start`.
    ///
    /// # Safety
    /// There is such a key.
    unsafe fn of(&self, row_start: u64, index: u64) -> Self::Item;
}

/// A value for each key. Only those of the chosen keys are read.
#[derive(Clone, Copy)]
pub struct Values<R>(pub R);

impl<R: Reader<Item: Pod>> Companion for Values<R> {
    type Item = R::Item;

    unsafe fn of(&self, row_start: u64, index: u64) -> R::Item {
        // SAFETY: the caller's promise.
        unsafe { self.0.read(row_start + index) }
    }
}

/// Each key's place in its row.
#[derive(Clone, Copy)]
pub struct Indices<I>(pub PhantomData<I>);

impl<I: Pod + Step> Companion for Indices<I> {
    type Item = I;

    unsafe fn of(&self, _: u64, index: u64) -> I {
        crate::pod::zeroed::<I>().forward(index)
    }
}

/// Where the chosen keys go.
#[derive(Clone, Copy)]
pub struct Chosen<C, K, V> {
    /// How many each row has: at least one, and no more than its keys.
    pub k: u64,
    /// What goes with them.
    pub companion: C,
    /// Room for `k` keys per row.
    pub keys: K,
    /// Room for as many companions.
    pub values: V,
}

impl<C: Companion, K: Writer, V: Writer<Item = C::Item>> Chosen<C, K, V> {
    /// Makes `key`, which is at `index` in `row`, that row's `nth` result.
    ///
    /// # Safety
    /// There is such a key, in rows of `row_len`.
    unsafe fn put(&self, (row, row_len): (u64, u64), nth: u64, index: u64, key: K::Item) {
        // A source that answers differently each time can yield too many.
        if nth < self.k {
            // SAFETY: the caller's promise, and just checked.
            unsafe {
                self.keys.write(row * self.k + nth, key);
                self.values.write(row * self.k + nth, self.companion.of(row * row_len, index));
            }
        }
    }
}
