//! Narrows down the `k`th key, a digit at a time.

use super::Rows;
use super::tile::Tile;
use crate::block::Block;
use crate::device::sort::DIGITS;
use crate::io::Reader;
use crate::key::{Bits, KeyOrder};
use crate::operator::Sum;
use crate::shared::{Arena, Shared};

/// What is known of the `k`th key. By the digits so far, any key is ahead of it, tied with it or behind it.
#[derive(Clone, Copy)]
pub struct Cut<B> {
    /// Those digits, in their places in a rank.
    pub prefix: B,
    /// Their bits.
    pub mask: B,
    /// How many of the tied keys are among the first `k`.
    pub ties: u64,
    /// The digits that are known.
    pub known: u32,
    /// Whether all tied keys are among the first `k`, so that more digits would change nothing.
    pub is_clean: bool,
}

impl<B: Bits> Cut<B> {
    pub fn new(k: u64) -> Self {
        Self { prefix: B::ZERO, mask: B::ZERO, ties: k, known: 0, is_clean: false }
    }

    pub fn is_final(&self, order: &KeyOrder<B>) -> bool {
        self.is_clean || self.known == order.passes()
    }

    /// The sort's pass that has the next digit.
    fn pass(&self, order: &KeyOrder<B>) -> u32 {
        order.passes() - 1 - self.known
    }
}

/// Counts the next digit of the tied keys.
pub struct Tally {
    pub counters: Shared<u32>,
    /// The counts of the whole row, which would crowd the registers.
    totals: Shared<u64>,
    /// The `k`th key's digit, the ties that are still wanted, and the ties that there are.
    found: Shared<[u64; 3]>,
}

impl Tally {
    pub fn new(arena: &mut Arena) -> Self {
        Self { counters: arena.array(DIGITS), totals: arena.array(DIGITS), found: arena.array(1) }
    }

    pub fn clear(&self, block: &Block) {
        self.counters.clear(block.thread(), block.threads());
        block.barrier();
    }

    pub fn add<B: Bits>(
        &self,
        block: &Block,
        tile: &Tile<B>,
        Rows { order, ranking, .. }: &Rows<impl Reader<Item = B>>,
        cut: &Cut<B>,
    ) {
        let digit = order.digit(cut.pass(order));
        tile.visit(block, |nth, key| {
            if nth < tile.mine && ranking.rank(key) & cut.mask == cut.prefix {
                self.counters.atomic(digit(key)).fetch_add(1);
            }
        });
    }

    /// Learns the next digit from the `count` of each. It waits for the block before it asks for those.
    pub fn narrow<B: Bits>(
        &self,
        block: &Block,
        order: &KeyOrder<B>,
        cut: &mut Cut<B>,
        count: impl Fn(u32) -> u64,
    ) {
        block.barrier();
        let warp = block.warp();
        if warp.index() == 0 {
            let each = DIGITS / warp.size();
            let (first, mut sum) = (warp.lane() * each, 0);
            for nth in 0..each {
                let count = count(first + nth);
                self.totals.set(first + nth, count);
                sum += count;
            }
            let before = warp.exclusive_scan(0, sum, &Sum);
            // A source that answers differently each time can leave too few, so the last digit takes the rest.
            if before < cut.ties && (cut.ties <= before + sum || first + each == DIGITS) {
                let (mut digit, mut ties) = (first, cut.ties - before);
                while ties > self.totals.get(digit) && digit < DIGITS - 1 {
                    (digit, ties) = (digit + 1, ties - self.totals.get(digit));
                }
                self.found.set(0, [digit.into(), ties, self.totals.get(digit)]);
            }
        }
        block.barrier();
        let ([digit, ties, count], pass) = (self.found.get(0), cut.pass(order));
        *cut = Cut {
            prefix: cut.prefix ^ order.digit_in_place(pass, digit as u32),
            mask: cut.mask ^ order.digit_in_place(pass, DIGITS - 1),
            ties,
            known: cut.known + 1,
            is_clean: ties == count,
        };
    }
}
