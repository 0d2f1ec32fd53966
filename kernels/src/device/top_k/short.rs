//! Selection in rows that fit the registers of a few lanes, a bit at a time.

use super::tile::{first_marks, lowest};
use super::{Chosen, Companion, Rows};
use crate::block::Block;
use crate::io::{Reader, Writer};
use crate::kernel::Kernel;
use crate::key::Bits;
use crate::shared::Arena;
use crate::thread;
use crate::tuning::Tuning;

const ITEMS: usize = 8;

/// The kernel. Launch [`Self::lanes`] threads per row.
#[derive(Clone, Copy)]
pub struct TopKShort<R: Reader, O> {
    /// Rows of up to [`Self::LONGEST`] keys.
    pub rows: Rows<R>,
    /// The [`Chosen`].
    pub chosen: O,
}

impl<R: Reader, O> TopKShort<R, O> {
    /// What the narrowest warp holds.
    pub const LONGEST: u64 = 32 * ITEMS as u64;

    /// The lanes that share a row.
    pub fn lanes(&self) -> u32 {
        (self.rows.len as u32).div_ceil(ITEMS as u32).next_power_of_two()
    }

    /// The sums of `count` over the row's lanes below this one, and over all of them.
    fn scan(&self, block: &Block, count: u32) -> (u32, u32) {
        let (warp, mut before, mut total, mut reach) = (block.warp(), 0, count, 1);
        while reach < self.lanes() {
            let other = warp.shuffle(total, warp.lane() ^ reach);
            before += if warp.lane() & reach != 0 { other } else { 0 };
            (total, reach) = (total + other, 2 * reach);
        }
        (before, total)
    }
}

impl<B, R, C, K, V> Kernel for TopKShort<R, Chosen<C, K, V>>
where
    B: Bits,
    R: Reader<Item = B>,
    C: Companion,
    K: Writer<Item = B>,
    V: Writer<Item = C::Item>,
{
    type Storage = ();

    const TUNING: Tuning = Tuning::Fixed { threads: 256, items: ITEMS as u16 };

    fn storage(&self, _: &mut Arena) {}

    fn run(&self, block: &Block, (): ()) {
        let (Rows { len, order, ranking, .. }, k) = (self.rows, self.chosen.k as u32);
        let thread =
            u64::from(block.index()) * u64::from(block.threads()) + u64::from(block.thread());
        let row = thread >> self.lanes().trailing_zeros();
        let first = (block.thread() & (self.lanes() - 1)) * ITEMS as u32;
        let (mut keys, mut ranks) = ([B::ZERO; ITEMS], [B::ONES; ITEMS]);
        let loaded = thread::load(&self.rows.keys, row * len + u64::from(first), &mut keys);
        let mine = loaded.min((len as u32).saturating_sub(first));
        for nth in 0..ITEMS {
            if (nth as u32) < mine {
                ranks[nth] = ranking.rank(keys[nth]);
            }
        }

        // The highest cut that has no more than `k` keys ahead of it.
        let (mut cut, mut ahead, mut bit) = (B::ZERO, 0, order.bit_range().end);
        while bit > order.bit_range().start && block.warp().any(mine > 0 && ahead != k) {
            bit -= 1;
            let (trial, mut count) = (cut ^ B::from_window(1, bit), 0);
            for rank in ranks {
                count += u32::from(rank < trial);
            }
            let (_, count) = self.scan(block, count);
            if count <= k {
                (cut, ahead) = (trial, count);
            }
        }

        let (mut picked, mut tied) = (0, 0);
        for (nth, rank) in ranks.into_iter().enumerate() {
            picked |= u32::from(rank < cut) << nth;
            tied |= u32::from(rank == cut) << nth;
        }
        tied &= lowest(mine);
        picked |= first_marks(
            tied,
            (k - ahead).saturating_sub(self.scan(block, tied.count_ones()).0).into(),
        );
        let (mut before, _) = self.scan(block, picked.count_ones());
        for (nth, key) in keys.into_iter().enumerate() {
            if picked >> nth & 1 == 1 {
                // SAFETY: padding is ahead of no cut, and was taken out of the ties.
                unsafe {
                    self.chosen.put((row, len), before.into(), u64::from(first) + nth as u64, key)
                };
                before += 1;
            }
        }
    }
}
