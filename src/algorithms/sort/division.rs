//! The start of every segmented sort: the short segments are sorted, and the long ones listed.

use std::num::NonZero;

use bytemuck::Pod;
use lanework_kernels::device::compare::Compare;
use lanework_kernels::device::segmented::{Placement, Segmentation};
use lanework_kernels::device::segmented_sort::{
    ClaimLong, Cuts, ListSegments, Marks, SortShort, Table, Verdict, Windows, short_tuning,
};
use lanework_kernels::device::sort::Route;
use lanework_kernels::io::{FaultWord, Function, Layout, Reader, SpanMut};
use lanework_kernels::tuning::Tuning;

use super::MAX_KEYS;
use super::passes::portion_shift;
use crate::stream::{Call, Workspace};
use crate::{Error, Result, Segments};

/// The blocks of the listing kernel that a multiprocessor holds.
const LISTING_BLOCKS: u32 = 8;

/// What the host knows of the segments.
#[derive(Clone, Copy)]
pub(super) struct Known {
    pub items: u64,
    pub most_segments: u64,
    pub fixed_len: Option<u64>,
}

impl Known {
    #[track_caller]
    pub fn lower<S: Segments>(
        call: &mut Call,
        segments: S,
        items: u64,
    ) -> Result<(S::Lowered, Self)> {
        let (lowered, most_segments) = segments.lower(call, items)?;
        Ok((lowered, Self { items, most_segments, fixed_len: segments.fixed_len() }))
    }

    pub fn longest(&self) -> u64 {
        self.fixed_len.unwrap_or(u64::MAX).min(self.items)
    }
}

/// Which segments are short, and the most room that the long ones can need.
pub(super) struct Division {
    known: Known,
    /// The length of all segments, if the host knows that they are short. Nothing is listed then.
    chunk: u32,
    windows: Windows,
    tile: u32,
    pub tiles: u64,
    pub portions: u64,
    pub portion_shift: u32,
}

/// A division's part of the workspace.
#[derive(Clone, Copy)]
pub(super) struct Lists {
    pub table: Table,
    marks: Marks,
    zeros: SpanMut<u8>,
}

impl Division {
    /// For keys `K` and values `V`, where the kernels for long segments are tuned by `long`.
    pub fn new<K, V>(
        call: &mut Call,
        known: Known,
        long: Tuning,
        portion_limit: u32,
    ) -> Result<Self> {
        let Known { items, most_segments, fixed_len } = known;
        Error::unless_within("the keys", items as usize, MAX_KEYS)?;
        let (short_tile, tile) =
            (call.tuned(short_tuning::<K, V>()).shape.tile(), call.tuned(long).shape.tile());
        let (chunk, window, reach, most_long) = match fixed_len.map(|_| known.longest().max(1)) {
            Some(len) if len <= short_tile.into() => {
                (len as u32, short_tile - short_tile % len as u32, short_tile, 0)
            }
            Some(_) => (0, short_tile, 0, most_segments),
            // Longer windows fill their tiles better, and leave more segments too long for them.
            None => {
                let window = short_tile / 16 * 13;
                (
                    0,
                    window,
                    short_tile,
                    items.saturating_sub(short_tile.into()).div_ceil(window.into()),
                )
            }
        };
        let windows = Windows { len: NonZero::new(window).expect("a tile has items"), reach };
        // Each long segment may end in a partial tile and a partial portion.
        let portion_shift = portion_shift(tile, portion_limit);
        let long = most_long.min(most_segments);
        let full_tiles = if long == 0 { 0 } else { items / u64::from(tile) };
        let (tiles, portions) =
            (full_tiles + long, (full_tiles >> portion_shift) + long.min(full_tiles));
        Ok(Self { known, chunk, windows, tile, tiles, portions, portion_shift })
    }

    /// What `also_zeroed` lays out starts as zeros too.
    pub fn lay_out<R>(
        &self,
        workspace: &mut Workspace,
        fault: FaultWord,
        also_zeroed: impl FnOnce(&mut Workspace) -> R,
    ) -> (Lists, R) {
        let is_marked = self.chunk == 0 && self.windows.reach != 0;
        let (entries, taken) = (workspace.array(self.tiles), workspace.array(1));
        let verdict = Verdict { word: workspace.array(1), fault };
        let marked = if is_marked { self.known.items } else { 0 };
        let (marks, others) =
            (Marks(workspace.array(marked.div_ceil(Marks::PER_WORD))), also_zeroed(workspace));
        let (start, end) = (taken.span().address(), workspace.array::<u8>(0).span().address());
        // SAFETY: these are the arrays just laid out.
        let zeros = unsafe { SpanMut::new(start, end - start) };
        let (tile, portion_shift, portions) = (self.tile, self.portion_shift, self.portions as u32);
        let table = Table { taken, entries, tile, portion_shift, portions, verdict };
        (Lists { table, marks, zeros }, others)
    }

    /// Sorts the short segments and fills the table. It loads its kernels before it writes the output.
    ///
    /// # Safety
    /// As for [`RadixSort::sort_bits`](super::RadixSort::sort_bits). The division is of these segments and
    /// for these kernels, and it laid out the lists.
    #[track_caller]
    pub unsafe fn launch<K: Reader<Item: Pod>, V: Reader<Item: Pod>, G: Segmentation>(
        &self,
        call: &mut Call,
        (segments, Lists { table, marks, zeros }): (G, Lists),
        route: Route<K, V>,
        (stand_in, compare): (impl Function<K::Item, Output = K::Item>, impl Compare<K::Item>),
    ) -> Result<()> {
        let Self { known: Known { items: len, most_segments, .. }, chunk, windows, .. } = *self;
        let (short, list) = (call.load()?, call.load()?);
        let window = windows.len.get();
        let short_blocks = if windows.reach == 0 { 0 } else { len.div_ceil(window.into()) };
        let short_blocks = short.tiles((short_blocks * u64::from(windows.reach)) as usize)?;
        // SAFETY: the caller's promise. Only ranges can overlap, and they are always marked.
        unsafe {
            if chunk == 0 {
                call.zero(zeros)?;
                let blocks = list.looping_blocks(most_segments as usize, LISTING_BLOCKS);
                call.launch(&list, blocks, ListSegments { segments, len, windows, marks, table })?;
            }
            if const { matches!(G::PLACEMENT, Placement::Scattered) } {
                let claim = call.load()?;
                call.launch(&claim, table.entries.len() as u32, ClaimLong { table, marks })?;
            }
            let cuts = Cuts { chunk, marks, verdict: table.verdict };
            call.launch(&short, short_blocks, SortShort { route, stand_in, compare, cuts, window })
        }
    }

    /// The whole sort, where there can be no long segment.
    ///
    /// # Safety
    /// As for [`Self::launch`].
    #[track_caller]
    pub unsafe fn launch_all_short<K: Reader<Item: Pod>, V: Reader<Item: Pod>>(
        &self,
        call: &mut Call,
        segments: impl Segmentation,
        route: Route<K, V>,
        order: (impl Function<K::Item, Output = K::Item>, impl Compare<K::Item>),
    ) -> Result<()> {
        let fault = call.fault_word();
        let (lists, ()) = call.arrays(|workspace| self.lay_out(workspace, fault, |_| ()))?;
        // SAFETY: the caller's promise.
        unsafe { self.launch(call, (segments, lists), route, order) }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Ascending, Device, Error, Offsets, Result};

    /// Only the emulator is spared compiling kernels for such items.
    #[test]
    fn items_too_wide_for_long_segments_leave_the_short_ones_untouched() -> Result<()> {
        const LEN: usize = 300;
        let stream = Device::emulator().stream()?;
        let falling = Vec::from_iter((0..LEN as u64).rev());
        let wide = Vec::from_iter(falling.iter().map(|&key| [key; 256]));
        let (mut keys, mut wide_keys) = (stream.upload(&falling)?, stream.upload(&wide)?);
        let (mut values, offsets) = (stream.upload(&wide)?, stream.upload(&[0, 5, LEN as u32])?);
        let results = [
            stream.segmented_sort_pairs(&mut keys, &mut values, Offsets(&offsets), Ascending),
            stream.segmented_sort_pairs_by(
                &mut wide_keys,
                &mut values,
                Offsets(&offsets),
                Ord::cmp,
            ),
        ];
        for result in results {
            assert!(matches!(result, Err(Error::TooMuchSharedMemory { .. })), "{result:?}");
        }
        assert!(stream.download(&keys)? == falling, "the radix sort wrote");
        assert!(stream.download(&wide_keys)? == wide, "the merge sort wrote");
        Ok(())
    }
}
