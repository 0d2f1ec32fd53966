//! A tile of keys in shared memory, and the way out of it for those that are picked.

use crate::block::Block;
use crate::device::warp_start;
use crate::io::{Reader, valid_from};
use crate::key::{Bits, Ranking};
use crate::shared::{Arena, Shared};
use crate::team::Stage;

/// A bit for each of a thread's keys.
pub struct Marks {
    pub ahead: u32,
    pub tied: u32,
}

/// Each thread has consecutive keys, 32 at most.
pub struct Tile<B> {
    keys: Shared<B>,
    /// The places of the picked keys, so that neighbouring threads can write neighbouring results.
    picked: Shared<u16>,
    /// How many of this thread's keys exist.
    pub mine: u32,
}

impl<B: Bits> Tile<B> {
    pub fn new(arena: &mut Arena) -> Self {
        let len = arena.shape().tile();
        Self { keys: arena.array(len), picked: arena.array(len), mine: 0 }
    }

    /// Loads the keys from `start` on.
    pub fn load(&mut self, block: &Block, keys: &impl Reader<Item = B>, start: u64) {
        let (warp, items) = (block.warp(), block.shape().items);
        let first = start + warp_start(block, 0);
        warp.sync();
        if first < keys.len() {
            Stage::new(warp, self.keys, items).load(keys, first, B::ZERO);
        }
        warp.sync();
        self.mine = valid_from(keys, start + u64::from(block.thread() * items), items);
    }

    /// Visits this thread's keys and, if it has any, the padding after them.
    pub fn visit(&self, block: &Block, mut visit: impl FnMut(u32, B)) {
        if self.mine > 0 {
            Stage::new(block.warp(), self.keys, block.shape().items).read_runs(|first, keys| {
                for (nth, &key) in keys.iter().enumerate() {
                    visit(first + nth as u32, key);
                }
            });
        }
    }

    /// Compares the bits of `mask` in each key's rank with `prefix`.
    pub fn marks(&self, block: &Block, ranking: &Ranking<B>, prefix: B, mask: B) -> Marks {
        let (mut ahead, mut tied) = (0, 0);
        self.visit(block, |nth, key| {
            ahead |= u32::from(ranking.rank(key) & mask < prefix) << nth;
            tied |= u32::from(ranking.rank(key) & mask == prefix) << nth;
        });
        Marks { ahead: ahead & lowest(self.mine), tied: tied & lowest(self.mine) }
    }

    /// Lists this thread's `picked` keys, after the `before` of the threads before it.
    pub fn list(&self, block: &Block, mut picked: u32, mut before: u32) {
        while picked != 0 {
            let place = block.thread() * block.shape().items + picked.trailing_zeros();
            self.picked.set(before, place as u16);
            (picked, before) = (picked & (picked - 1), before + 1);
        }
    }

    /// Shares out the first `count` of the list, each with its number and place. A barrier comes first.
    pub fn for_listed(&self, block: &Block, count: u32, visit: impl Fn(u64, u64, B)) {
        let mut nth = block.thread();
        while nth < count {
            let place = self.picked.get(nth);
            visit(nth.into(), place.into(), self.keys.get(place.into()));
            nth += block.threads();
        }
    }
}

/// The lowest `count` bits, of up to 32.
pub fn lowest(count: u32) -> u32 {
    ((1u64 << count) - 1) as u32
}

/// The lowest `count` of the set bits of `marks`.
pub fn first_marks(marks: u32, count: u64) -> u32 {
    let mut rest = if count < marks.count_ones().into() { marks } else { 0 };
    let mut dropped = 0;
    while rest != 0 && dropped < count as u32 {
        (rest, dropped) = (rest & (rest - 1), dropped + 1);
    }
    marks ^ rest
}
