//! What a scan over segments passes along: it starts again at each segment's head.

use super::look_back::{LookBack, Tile};
use crate::Pod;
use crate::arch::opaque;
use crate::block::{Block, BlockScan, Scanned};
use crate::operator::Monoid;
use crate::shared::Arena;
use crate::team::Stage;
use crate::warp::Warp;

/// Stands for a stretch of items. It is packed so that it has no padding, whatever `T` is.
#[derive(Clone, Copy)]
#[repr(C, packed)]
pub struct Carry<N, T> {
    /// The number of heads in it.
    pub heads: N,
    /// The combination of what follows the last.
    pub value: T,
}

// SAFETY: it is two `Pod`s, with nothing between or after them.
#[cfg(not(lanework_builtins))]
unsafe impl<N: Pod, T: Pod> bytemuck::Zeroable for Carry<N, T> {}
// SAFETY: as above.
#[cfg(not(lanework_builtins))]
unsafe impl<N: Pod, T: Pod> bytemuck::Pod for Carry<N, T> {}

#[derive(Clone, Copy)]
pub(super) struct Segmented<M>(pub M);

impl<N, T, M> Monoid<Carry<N, T>> for Segmented<M>
where
    N: Pod + From<u8> + PartialEq + core::ops::Add<Output = N>,
    T: Pod,
    M: Monoid<T>,
{
    const COMMUTATIVE: bool = false;

    fn identity(&self) -> Carry<N, T> {
        Carry { heads: 0.into(), value: self.0.identity() }
    }

    fn combine(&self, left: Carry<N, T>, Carry { heads, value }: Carry<N, T>) -> Carry<N, T> {
        Carry {
            heads: left.heads + heads,
            value: if heads == 0.into() { self.0.combine(left.value, value) } else { value },
        }
    }
}

/// What a thread learns from the scan.
pub(super) struct Carried<T> {
    /// The heads in earlier tiles.
    pub earlier_heads: u64,
    /// The heads in this tile: before this thread, and in all.
    pub heads: Scanned<u32>,
    /// The combination of the items between the last head and this thread.
    pub value: T,
}

/// Scans carries across the whole input.
pub struct CarryScan<T> {
    in_block: BlockScan<Carry<u32, T>>,
    pub(super) look_back: LookBack<Carry<u64, T>>,
}

impl<T: Pod> CarryScan<T> {
    pub(super) fn new(arena: &mut Arena) -> Self {
        Self { in_block: BlockScan::new(arena), look_back: LookBack::new(arena) }
    }

    pub(super) fn scan(
        &mut self,
        block: &Block,
        tile: &Tile<Carry<u64, T>>,
        mine: Carry<u32, T>,
        operator: &impl Monoid<T>,
    ) -> Carried<T> {
        let segmented = Segmented(*operator);
        let wide = |Carry { heads, value }: Carry<u32, T>| Carry { heads: u64::from(heads), value };
        let Scanned { before, total } = self.in_block.exclusive(block, mine, &segmented);
        let earlier = tile.prefix(block, segmented.identity(), wide(total), &segmented, || {});
        Carried {
            earlier_heads: earlier.heads,
            heads: Scanned { before: before.heads, total: total.heads },
            value: segmented.combine(earlier, wide(before)).value,
        }
    }
}

/// An operator that starts again from its seed at each head. Heads are bits, one for each of a thread's items.
#[derive(Clone, Copy)]
pub(super) struct Restarting<T, M> {
    pub operator: M,
    pub seed: T,
}

impl<T: Pod, M: Monoid<T>> Restarting<T, M> {
    /// Passes on each value's position, the running result before its run could start again, and the one
    /// after it is added. Returns the last.
    pub fn walk(
        &self,
        heads: u32,
        mut running: T,
        values: &mut [T],
        mut visit: impl FnMut(usize, &mut T, T, T),
    ) -> T {
        for (nth, value) in values.iter_mut().enumerate() {
            let from = if heads & (1 << nth) != 0 { self.seed } else { running };
            let after = self.operator.combine(from, *value);
            visit(nth, value, core::mem::replace(&mut running, after), after);
        }
        running
    }

    /// Scans the items of a tile where its warps have staged them, and leaves them ready to store.
    pub fn scan_stage(
        &self,
        block: &Block,
        (scan, tile): (&mut CarryScan<T>, &Tile<Carry<u64, T>>),
        stage: &Stage<Warp, T>,
        heads: u32,
        exclusive: bool,
    ) {
        let mut value = self.operator.identity();
        stage.read_runs(|first, items| {
            value = self.walk(heads >> first, value, items, |_, _, _, _| {})
        });
        let mine = Carry { heads: heads.count_ones(), value };
        let mut running = scan.scan(block, tile, mine, &self.operator).value;

        // Hidden, or a lane mask for each bit would be kept in registers all through the scan.
        let mut heads = opaque(heads);
        stage.update_runs(|items| {
            running = self.walk(heads, running, items, |nth, item, before, after| {
                let before = if heads & (1 << nth) != 0 { self.seed } else { before };
                *item = if exclusive { before } else { after };
            });
            heads >>= items.len();
        });
        block.warp().sync();
    }
}
