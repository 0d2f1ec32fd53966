//! Sorts one tile in one launch.

use super::{Bits, DIGIT_BITS, KeyOrder, Route, number};
use crate::Pod;
use crate::block::{Block, RadixRank};
use crate::device::deferred::Limit;
use crate::device::warp_start;
use crate::io::{Counting, Map, Reader, Window};
use crate::kernel::Kernel;
use crate::pod::zeroed;
use crate::shared::{Arena, Shared};
use crate::team::Stage;
use crate::tuning::{Algorithm, Tuning};

/// Launch one block.
#[derive(Clone, Copy)]
pub struct SortSmall<K: Reader, V: Reader> {
    /// At most a tile of pairs. The output is the input's own memory, or none of it.
    pub route: Route<K, V>,
    /// How many of them count.
    pub limit: Limit,
    /// The keys' order.
    pub order: KeyOrder<K::Item>,
}

impl<B: Bits, V: Pod, R: Reader<Item = B>, S: Reader<Item = V>> Kernel for SortSmall<R, S> {
    /// The keys and the values have two tiles each, which the passes go back and forth between.
    type Storage = (Shared<B>, Shared<V>, RadixRank);

    const TUNING: Tuning = Tuning::table(Algorithm::SortSmall, size_of::<B>() + size_of::<V>());

    fn storage(&self, arena: &mut Arena) -> Self::Storage {
        let room = 2 * arena.shape().tile();
        (arena.array(room), arena.array(room), RadixRank::new(arena, DIGIT_BITS))
    }

    fn run(&self, block: &Block, (keys, values, mut rank): Self::Storage) {
        let (warp, tile, Route { from, to }) = (block.warp(), block.shape().tile(), self.route);
        let len = self.limit.len(block, from.keys.len());
        let before_pass =
            |pass: u32| (keys.part(pass % 2 * tile, tile), values.part(pass % 2 * tile, tile));
        let stages = |pass: u32| {
            let ((keys, values), items) = (before_pass(pass), block.shape().items);
            (Stage::new(warp, keys, items), Stage::new(warp, values, items))
        };
        let (start, has_values) = (warp_start(block, 0), size_of::<V>() > 0);

        let (first_keys, first_values) = stages(0);
        first_keys.load(&Window::new(from.keys, 0..len), start, self.order.last_key());
        if self.route.numbers_values() {
            first_values.load(&Map(Counting { start: 0, len }, number), start, zeroed());
        } else if has_values {
            first_values.load(&Window::new(from.values, 0..len), start, zeroed());
        }
        block.barrier();

        // Only as many rows as the input fills.
        let rows = (len as u32).div_ceil(block.threads());
        let index = |row: u32| (warp.index() * rows + row) * warp.size() + warp.lane();
        for pass in 0..self.order.passes() {
            let (from, to, digit) =
                (before_pass(pass), before_pass(pass + 1), self.order.digit(pass));
            rank.count(block, rows, |row| digit(from.0.get(index(row))), |_, _| {}, |_, _| {});
            for row in 0..rows {
                let key = from.0.get(index(row));
                let place = rank.rank(block, digit(key));
                to.0.set(place, key);
                to.1.set(place, from.1.get(index(row)));
            }
        }
        block.barrier();

        let (last_keys, last_values) = stages(self.order.passes());
        last_keys.store(&to.keys.part(0, len), start);
        if has_values {
            last_values.store(&to.values.part(0, len), start);
        }
    }
}
