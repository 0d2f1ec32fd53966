//! The passes of a radix sort's long segments, and the memory that they go back and forth between.

use bytemuck::Pod;
use lanework_kernels::device::merge::Pairs;
use lanework_kernels::device::sort::{Progress, Route, SortPass, Spare, Tiling};
use lanework_kernels::device::state::State;
use lanework_kernels::io::{Reader, Span, SpanMut};
use lanework_kernels::key::{Bits, KeyOrder};

use super::routes::is_in_place;
use crate::Result;
use crate::stream::{Call, Loaded, Workspace};

/// The logarithm of the tiles in a portion, which has fewer items than `limit`.
pub(super) fn portion_shift(tile: u32, limit: u32) -> u32 {
    (limit.min(Progress::PORTION_LIMIT).saturating_sub(1) / tile).max(1).ilog2()
}

/// The blocks to launch where a tiling has up to `tiles` tiles.
pub(super) fn blocks_for<T: Tiling, K>(loaded: &Loaded<K>, tiles: u64) -> Result<u32> {
    let items = tiles.saturating_mul(loaded.shape().tile().into()) as usize;
    let (tiles, resident) = (loaded.tiles(items)?, loaded.blocks_per_multiprocessor().max(2));
    Ok(if T::IS_WHOLE { tiles } else { loaded.looping_blocks(items, resident) })
}

/// The spare memory for `len` pairs, whose output has `keys` or else none.
pub(super) fn spare<B: Pod, V: Pod>(
    workspace: &mut Workspace,
    len: u64,
    keys: Option<SpanMut<B>>,
) -> Spare<B, V> {
    let pairs = Pairs { keys: workspace.array(len), values: workspace.array(len) };
    Spare { pairs, keys: keys.unwrap_or_else(|| workspace.array(len)) }
}

type LaterPass<B, V, T> = SortPass<Span<B>, Span<V>, T>;

/// The two are one kernel where the input is plain memory.
pub(super) struct Passes<K: Reader<Item: Pod>, V: Reader<Item: Pod>, T> {
    first: Loaded<SortPass<K, V, T>>,
    later: Loaded<LaterPass<K::Item, V::Item, T>>,
    blocks: u32,
}

impl<K: Reader<Item: Bits>, V: Reader<Item: Pod>, T: Tiling> Passes<K, V, T> {
    #[track_caller]
    pub fn load(call: &mut Call, tiles: u64) -> Result<Self> {
        let (first, later) = (call.load()?, call.load()?);
        let blocks = blocks_for::<T, _>(&first, tiles)?;
        Ok(Self { first, later, blocks })
    }

    /// # Safety
    /// As for [`RadixSort::sort_bits`](super::RadixSort::sort_bits). The spare is laid out for the route, and
    /// the launches before have prepared `progress` for these tiles.
    pub unsafe fn launch(
        &self,
        call: &mut Call,
        (route, spare): (Route<K, V>, Spare<K::Item, V::Item>),
        order: KeyOrder<K::Item>,
        (tiling, progress, state): (T, Progress, State),
    ) -> Result<()> {
        let written_with = |passes_left| spare.written_with(&route, passes_left);
        // The first pass cannot write what it reads. Copying before the passes, and not after them, leaves
        // alone whatever is in none of their tiles.
        let starts_in_spare = is_in_place(&route) && progress.passes % 2 == 1;
        // SAFETY: the caller's promise, and no pass reads and writes the same memory.
        unsafe {
            if starts_in_spare {
                call.copy(route.to.keys.span(), spare.pairs.keys)?;
                call.copy(route.to.values.span(), spare.pairs.values)?;
            }
            for pass in 0..progress.passes {
                let to = written_with(progress.passes - pass - 1);
                if pass == 0 && !starts_in_spare {
                    let route = Route { to, ..route };
                    call.launch(
                        &self.first,
                        self.blocks,
                        SortPass { route, tiling, order, pass, progress, state },
                    )?;
                } else {
                    let route = Route { from: written_with(progress.passes - pass).spans(), to };
                    call.launch(
                        &self.later,
                        self.blocks,
                        SortPass { route, tiling, order, pass, progress, state },
                    )?;
                }
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

    use crate::{Ascending, Chunks, Device, Result, Source, counting};

    /// Only the emulator can run such a closure, and it checks every access.
    #[test]
    fn a_source_that_changes_its_answers_stays_inside() -> Result<()> {
        static CALLS: AtomicU32 = AtomicU32::new(0);
        const LEN: u32 = 20_000;
        let stream = Device::emulator().stream()?;
        let mut indices = stream.zeros::<u32>(LEN as usize)?;
        // The keys are counted as zeros, and then read as anything.
        let keys = counting(0..LEN).map(|n| if CALLS.fetch_add(1, Relaxed) < LEN { 0 } else { !n });
        stream.argsort(keys, &mut indices, Ascending)?;
        assert!(CALLS.swap(0, Relaxed) >= 2 * LEN);
        stream.segmented_argsort(keys, Chunks(LEN as usize / 2), &mut indices, Ascending)?;
        stream.synchronize()
    }
}
