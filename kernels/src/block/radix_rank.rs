//! Finds each key's place in a stable order by one digit.
//!
//! Keys come in rows, one key per lane. The order is by warp, then row, then lane. Counting comes
//! first, so that a device-wide sort can publish its counts before the slower ranking starts.

use super::{Block, BlockScan};
use crate::operator::Sum;
use crate::shared::{Arena, Shared};
use crate::team::Reuse;

/// Ranks keys by digit: first [`count`](Self::count) them all, then [`rank`](Self::rank) each row.
///
/// ```
/// # use lanework::kernel::*;
/// # unsafe { try_block::<4, _>(|arena| RadixRank::new(arena, 2), |block, mut rank| {
/// let digit = [3, 0, 3, 1][block.thread() as usize];
/// rank.count(block, 1, |_| digit, |_, _| {}, |_, _| {});
/// assert_eq!(rank.rank(block, digit), [2, 0, 3, 1][block.thread() as usize]);
/// # }) };
/// ```
#[doc(alias = "BlockRadixRank")]
pub struct RadixRank {
    bits: u32,
    /// For each warp and digit: first a count, and then the next free place.
    counters: Shared<u32>,
    scan: BlockScan<u32>,
    reuse: Reuse,
}

impl RadixRank {
    /// Takes shared memory for digits of `bits` bits, from 2 to 8.
    pub fn new(arena: &mut Arena, bits: u32) -> Self {
        assert!((2..=8).contains(&bits), "a digit has 2 to 8 bits");
        let counters = arena.array(arena.shape().warps() << bits);
        Self { bits, counters, scan: BlockScan::new(arena), reuse: Reuse::default() }
    }

    /// Counts `rows` keys per thread, whose digits `digit_in_row` gives.
    ///
    /// The thread that looks after a digit calls `counted(digit, count)` as early as it can, and
    /// later `placed(digit, first_place)`. With enough threads, thread `d` looks after digit `d`.
    pub fn count(
        &mut self,
        block: &Block,
        rows: u32,
        digit_in_row: impl Fn(u32) -> u32,
        counted: impl FnMut(u32, u32),
        placed: impl FnMut(u32, u32),
    ) {
        self.count_if(block, (true, rows), digit_in_row, counted, placed);
    }

    /// Like [`Self::count`], but only in the warps that have keys.
    pub(crate) fn count_if(
        &mut self,
        block: &Block,
        (has_keys, rows): (bool, u32),
        digit_in_row: impl Fn(u32) -> u32,
        mut counted: impl FnMut(u32, u32),
        mut placed: impl FnMut(u32, u32),
    ) {
        self.reuse.begin(block);
        let (warp, mine) = (block.warp(), self.warp_counters(block));
        mine.clear(warp.lane(), warp.size());
        warp.sync();
        if has_keys {
            for row in 0..rows {
                mine.atomic(digit_in_row(row) & self.mask()).fetch_add(1);
            }
        }
        block.barrier();

        let warps = block.shape().warps();
        let mut my_keys = 0;
        self.for_my_digits(block, |digit| {
            let mut count = 0;
            for warp in 0..warps {
                count += self.counters.get((warp << self.bits) + digit);
            }
            counted(digit, count);
            my_keys += count;
        });
        let mut place = self.scan.exclusive(block, my_keys, &Sum).before;
        self.for_my_digits(block, |digit| {
            placed(digit, place);
            for warp in 0..warps {
                let count = self.counters.get((warp << self.bits) + digit);
                self.counters.set((warp << self.bits) + digit, place);
                place += count;
            }
        });
        block.barrier();
    }

    /// The place of this lane's key in the next row.
    pub fn rank(&self, block: &Block, digit: u32) -> u32 {
        let warp = block.warp();
        let peers = warp.match_any(digit, self.bits);
        let (peers_below, leader) =
            (warp.count_lanes(peers & warp.lanes_below()), warp.last_of_some(peers));
        let mut first_place = 0;
        if warp.lane() == leader {
            first_place =
                self.warp_counters(block).atomic(digit & self.mask()).fetch_add(peers_below + 1);
        }
        warp.shuffle(first_place, leader) + peers_below
    }

    fn mask(&self) -> u32 {
        (1 << self.bits) - 1
    }

    fn warp_counters(&self, block: &Block) -> Shared<u32> {
        self.counters.part(block.warp().index() << self.bits, 1 << self.bits)
    }

    fn for_my_digits(&self, block: &Block, mut visit: impl FnMut(u32)) {
        let digits = 1u32 << self.bits;
        let per_thread = digits.div_ceil(block.threads());
        // A small block has many digits per thread, and keeps none of them in registers.
        let steps = if per_thread > 4 { crate::arch::opaque(per_thread) } else { per_thread };
        for nth in 0..steps {
            let digit = block.thread() * per_thread + nth;
            if digit < digits {
                visit(digit);
            }
        }
    }
}
