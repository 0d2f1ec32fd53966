//! Stable sort by comparison: [`SortTiles`] sorts each tile, and each [`MergePass`] doubles the length of
//! the sorted stretches.

use core::cmp::Ordering;
use core::marker::PhantomData;

use super::merge::{Pairs, TileMerge};
use crate::Pod;
use crate::block::Block;
use crate::io::{Constant, Discard, Layout, Span, SpanMut};
use crate::kernel::Kernel;
use crate::pod::zeroed;
use crate::shared::Arena;
use crate::team::MergeSort;
use crate::thread::Registers;
use crate::tuning::{Algorithm, Tuning};

/// Sorts each tile by itself. Launch a block per tile.
#[derive(Clone, Copy)]
pub struct SortTiles<T, F> {
    /// The items.
    pub from: Span<T>,
    /// The same items, or as many others.
    pub to: SpanMut<T>,
    /// The order. Any answers are safe.
    pub compare: F,
}

impl<T: Pod, F: Fn(&T, &T) -> Ordering + Copy> Kernel for SortTiles<T, F> {
    type Storage = MergeSort<T>;

    const TUNING: Tuning = Tuning::table(Algorithm::MergeSort, size_of::<T>());

    fn storage(&self, arena: &mut Arena) -> Self::Storage {
        MergeSort::new(arena, arena.shape().items)
    }

    fn run(&self, block: &Block, mut sort: Self::Storage) {
        let start = u64::from(block.index()) * u64::from(block.shape().tile());
        let mut registers = Registers::new();
        let items = registers.items(block.shape().items);
        let valid = sort.exchange().load(block, &self.from, start, zeroed(), items);
        sort.sort_by(block, items, valid, self.compare);
        sort.exchange().store(block, &self.to, start, items);
    }
}

/// Merges neighbouring sorted stretches. Launch a block per tile.
#[derive(Clone, Copy)]
pub struct MergePass<T, F> {
    /// The items.
    pub from: Span<T>,
    /// As many others.
    pub to: SpanMut<T>,
    /// The order. Any answers are safe.
    pub compare: F,
    /// The logarithm of the tiles in a sorted stretch.
    pub pass: u32,
}

impl<T: Pod, F: Fn(&T, &T) -> Ordering + Copy> Kernel for MergePass<T, F> {
    type Storage = TileMerge<T>;

    const TUNING: Tuning = SortTiles::<T, F>::TUNING;

    fn storage(&self, arena: &mut Arena) -> Self::Storage {
        TileMerge::new(arena)
    }

    fn run(&self, block: &Block, merge: Self::Storage) {
        let (tile, len) = (u64::from(block.shape().tile()), self.from.len());
        let (start, stretch) = (u64::from(block.index()) * tile, tile << self.pass);
        let left = u64::from(block.index() >> self.pass >> 1) * 2 * stretch;
        let (right, end) = (len.min(left + stretch), len.min(left + 2 * stretch));
        let from = &Pairs { keys: self.from, values: Constant { value: (), len } };
        let to = &Pairs { keys: self.to, values: Discard { len, item: PhantomData } };
        let (first, left, right) = (start - left, (from, left..right), (from, right..end));
        // SAFETY: the tile starts inside the two stretches, and only the last tile of all is partial.
        unsafe { merge.run(block, left, right, first, self.compare, (to, start)) }
    }
}
