//! Stable merge of two sorted sequences, a tile of the result at a time.

use core::cmp::Ordering;
use core::ops::Range;

use super::compare::Compare;
use super::split_search::{SplitSearch, narrow};
use super::two_windows::TwoWindows;
use crate::Pod;
use crate::block::Block;
use crate::io::{Reader, Writer};
use crate::kernel::Kernel;
use crate::shared::Arena;
use crate::team::{Team, merge_into};
use crate::thread::Registers;
use crate::tuning::{Algorithm, Tuning};

/// Keys, and the value of each. Values of no size cost nothing.
#[derive(Clone, Copy)]
pub struct Pairs<K, V> {
    /// What is compared.
    pub keys: K,
    /// What moves along.
    pub values: V,
}

/// The kernel. Launch a block per tile of the output.
#[derive(Clone, Copy)]
pub struct Merge<L, R, W, C> {
    /// The [`Pairs`] that come first among equals.
    pub left: L,
    /// The others.
    pub right: R,
    /// As many as both have.
    pub output: W,
    /// The order. Any answers are safe.
    pub compare: C,
}

impl<K: Pod, V: Pod, L, LV, R, RV, W, WV, C> Kernel
    for Merge<Pairs<L, LV>, Pairs<R, RV>, Pairs<W, WV>, C>
where
    L: Reader<Item = K>,
    LV: Reader<Item = V>,
    R: Reader<Item = K>,
    RV: Reader<Item = V>,
    W: Writer<Item = K>,
    WV: Writer<Item = V>,
    C: Compare<K>,
{
    type Storage = TileMerge<K, V>;

    const TUNING: Tuning = Tuning::table(Algorithm::Merge, size_of::<K>() + size_of::<V>());

    fn storage(&self, arena: &mut Arena) -> Self::Storage {
        TileMerge::new(arena)
    }

    fn run(&self, block: &Block, merge: Self::Storage) {
        let Self { left, right, output, compare } = self;
        let (left, right) = ((left, 0..left.keys.len()), (right, 0..right.keys.len()));
        let start = u64::from(block.index()) * u64::from(block.shape().tile());
        // SAFETY: the tile starts inside the output, which ends where the inputs do.
        unsafe {
            merge.run(block, left, right, start, |a, b| compare.compare(a, b), (output, start))
        }
    }
}

/// The pairs of a sequence that are at these indices, in order.
pub(super) type Stretch<'a, K, V> = (&'a Pairs<K, V>, Range<u64>);

/// The shared memory in which a block makes one tile of a merge.
pub struct TileMerge<K, V = ()> {
    keys: TwoWindows<K>,
    values: TwoWindows<V>,
    search: SplitSearch,
}

impl<K: Pod, V: Pod> TileMerge<K, V> {
    pub(super) fn new(arena: &mut Arena) -> Self {
        Self {
            keys: TwoWindows::new(arena),
            values: TwoWindows::new(arena),
            search: SplitSearch::new(arena),
        }
    }

    /// Writes the tile that starts `first` items into the merge of `left` and `right` to `output`, from
    /// `start` on. Left items come before equal right ones. Any answers of `compare` are safe.
    ///
    /// # Safety
    /// The stretches are inside their sequences, and have more than `first` items together. If they end
    /// before the tile does, so does the output.
    pub(super) unsafe fn run(
        &self,
        block: &Block,
        (left, in_left): Stretch<impl Reader<Item = K>, impl Reader<Item = V>>,
        (right, in_right): Stretch<impl Reader<Item = K>, impl Reader<Item = V>>,
        first: u64,
        compare: impl Fn(&K, &K) -> Ordering,
        (output, start): (&Pairs<impl Writer<Item = K>, impl Writer<Item = V>>, u64),
    ) {
        let shape = block.shape();
        let (left_len, right_len) = (in_left.end - in_left.start, in_right.end - in_right.start);
        let valid = (left_len + right_len - first).min(shape.tile().into());

        // Find how many left items come before each end of the tile.
        // SAFETY: a candidate leaves an item on each side.
        let comes_before = |nth: u64, merged: u64| unsafe {
            let left = left.keys.read(in_left.start + nth);
            compare(&right.keys.read(in_right.start + merged - nth - 1), &left).is_ge()
        };
        let candidates = |merged: u64| {
            let all = merged.saturating_sub(right_len)..merged.min(left_len);
            narrow(block.warp(), all, shape.tile(), |nth| comes_before(nth, merged))
        };
        let passed = self.search.find(block, first..first + valid, candidates, comes_before);
        let (left_passed, right_passed) = (passed.start, first - passed.start);
        // Unsorted items may give ends that do not fit together.
        let from_left = (passed.end.saturating_sub(left_passed).min(valid))
            .max(valid.saturating_sub(right_len - right_passed));
        let of_left = (in_left.start + left_passed, from_left as u32);
        let of_right = (in_right.start + right_passed, (valid - from_left) as u32);

        // SAFETY: the windows are inside the stretches, and fill a tile at most.
        let (key_places, value_places) = unsafe {
            (
                self.keys.load(block, (&left.keys, of_left), (&right.keys, of_right)),
                self.values.load(block, (&left.values, of_left), (&right.values, of_right)),
            )
        };
        block.barrier();

        let (mut key_room, mut value_room) = (Registers::new(), Registers::new());
        let (keys, values) = (key_room.items(shape.items), value_room.items(shape.items));
        let value_of = |place: u32| {
            self.values.slots().get(if place < key_places.1.start {
                place - key_places.0.start + value_places.0.start
            } else {
                place - key_places.1.start + value_places.1.start
            })
        };
        let take = |nth: usize, exists: bool, place, key| {
            if exists {
                (keys[nth], values[nth]) = (key, value_of(place));
            }
        };
        let mine = block.thread() * shape.items;
        merge_into(self.keys.slots(), key_places.clone(), mine, shape.items, compare, take);
        block.barrier();

        let warp = block.warp();
        let start = start + u64::from(warp.first_thread() * shape.items);
        self.keys.store_blocked(warp, keys, &output.keys, start);
        self.values.store_blocked(warp, values, &output.values, start);
    }
}
