//! Sorts a team's items by comparison.
//!
//! Each thread sorts its own items. Sorted stretches are then merged in pairs through shared memory,
//! with each thread finding its part of a merge by binary search.

use core::cmp::Ordering;
use core::hint::select_unpredictable;
use core::ops::Range;

use super::{Exchange, Stage, Team};
use crate::Pod;
use crate::shared::{Arena, Shared};
use crate::thread::{self, Registers};

/// A stable sort of blocked keys of type `K`, with values of type `V`.
///
/// Only the team's first `valid` items are compared and moved. A comparison that is no order leaves
/// them unspecified, and harms nothing else.
///
/// ```
/// # use lanework::kernel::*;
/// # unsafe { try_block::<3, _>(|arena| MergeSort::new(arena, 2), |block, mut sort| {
/// let thread = block.thread() as usize;
/// let mut keys = [[5, 1], [4, 1], [2, 0]][thread];
/// let mut values = [[0u8, 1], [2, 3], [4, 5]][thread];
/// sort.sort_pairs_by(block, &mut keys, &mut values, 5, i32::cmp);
/// assert_eq!(keys, [[1, 1], [2, 4], [5, 0]][thread]);
/// assert_eq!(values, [[1, 3], [4, 2], [0, 5]][thread]);
/// # }) };
/// # unsafe { try_block::<32, _>(|arena| MergeSort::new(arena, 1), |block, mut sort| {
///
/// let (warp, mut keys) = (block.logical_warp(8), [block.thread() % 8]);
/// sort.sort_by(&warp, &mut keys, 8, |a, b| b.cmp(a));
/// assert_eq!(keys, [7 - warp.lane()]);
/// # }) };
/// ```
#[doc(alias = "BlockMergeSort", alias = "WarpMergeSort")]
pub struct MergeSort<K, V = ()> {
    keys: Exchange<K>,
    values: Shared<V>,
}

impl<K: Pod> MergeSort<K> {
    /// Sorts keys alone.
    pub fn sort_by(
        &mut self,
        team: &impl Team,
        keys: &mut [K],
        valid: u32,
        compare: impl Fn(&K, &K) -> Ordering,
    ) {
        let len = keys.len() as u32;
        self.sort_pairs_by(team, keys, Registers::new().items(len), valid, compare);
    }
}

impl<K: Pod, V: Pod> MergeSort<K, V> {
    /// Takes shared memory for `items` per thread.
    pub fn new(arena: &mut Arena, items: u32) -> Self {
        Self {
            keys: Exchange::new(arena, items),
            values: arena.array(arena.shape().threads * items),
        }
    }

    /// The exchange whose shared memory holds the keys, which is free for loads and stores between sorts.
    pub fn exchange(&mut self) -> &mut Exchange<K> {
        &mut self.keys
    }

    /// The shared memory that holds the values, which is as free.
    pub(crate) fn value_tile(&self) -> Shared<V> {
        self.values
    }

    /// Sorts keys, and moves each value with its key.
    pub fn sort_pairs_by(
        &mut self,
        team: &impl Team,
        keys: &mut [K],
        values: &mut [V],
        valid: u32,
        compare: impl Fn(&K, &K) -> Ordering,
    ) {
        let items = keys.len() as u32;
        let (valid, mine) = (valid.min(team.size() * items), team.rank() * items);
        thread::sort_pairs_by(keys, values, valid.saturating_sub(mine), &compare);

        let value_stage = Stage::new(team, self.values, items);
        for round in 0..crate::arch::opaque(team.max_size().next_power_of_two().ilog2()) {
            let key_stage = self.keys.fill(team, keys.len(), |stage| {
                stage.write_blocked(keys);
                value_stage.write_blocked(values);
            });
            let (all_keys, all_values) = (key_stage.slots(), value_stage.slots());
            let start = (team.rank() >> round >> 1 << 1 << round) * items;
            let (middle, end) =
                (valid.min(start + (items << round)), valid.min(start + ((2 * items) << round)));
            let sides = (start.min(end)..middle, middle..end);
            merge_into(
                all_keys,
                sides,
                mine - start,
                items,
                &compare,
                |nth, exists, place, key| {
                    if exists {
                        (keys[nth], values[nth]) = (key, all_values.get(place));
                    }
                },
            );
        }
    }
}

/// Merges two sorted ranges of `keys`, the left of which lies first, and passes on `items` results from
/// number `first` on: each with its position among those, and the place that it had.
///
/// `take` is also told whether each result exists. One that does not has a place up to `items` past the left side.
pub(crate) fn merge_into<K: Pod>(
    keys: Shared<K>,
    (lefts, rights): (Range<u32>, Range<u32>),
    first: u32,
    items: u32,
    compare: impl Fn(&K, &K) -> Ordering,
    mut take: impl FnMut(usize, bool, u32, K),
) {
    let lens = (lefts.end - lefts.start, rights.end - rights.start);
    if first >= lens.0 + lens.1 {
        return;
    }
    // There may be junk between the sides, where an empty left one must not point.
    let lefts = if lens.0 > 0 { lefts } else { rights.start..rights.start };
    let right_is_less = |left, right| {
        compare(&keys.get(rights.start + right), &keys.get(lefts.start + left)).is_lt()
    };
    let from_left = thread::merge_path(first, lens, right_is_less);
    let (mut left, mut right) = (lefts.start + from_left, rights.start + (first - from_left));
    // A side that has run out holds a real key all the same, so every step can compare, and none branches.
    let last_left = if lens.0 > 0 { lefts.end - 1 } else { rights.start };
    let last_right = if lens.1 > 0 { rights.end - 1 } else { last_left };
    let mut left_key = keys.get(left.min(last_left));
    let mut right_key = keys.get(right.min(last_right));
    for nth in 0..items {
        let right_is_less = compare(&right_key, &left_key).is_lt();
        let takes_right = (right < rights.end) & ((left >= lefts.end) | right_is_less);
        let place = select_unpredictable(takes_right, right, left);
        let key = select_unpredictable(takes_right, right_key, left_key);
        take(nth as usize, nth < lens.0 + lens.1 - first, place, key);
        // Only the side that moved is read again.
        let next =
            keys.get((place + 1).min(select_unpredictable(takes_right, last_right, last_left)));
        left = select_unpredictable(takes_right, left, place + 1);
        right = select_unpredictable(takes_right, place + 1, right);
        left_key = select_unpredictable(takes_right, left_key, next);
        right_key = select_unpredictable(takes_right, next, right_key);
    }
}
