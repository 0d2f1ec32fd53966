//! Radix sort of each of many segments.

use bytemuck::Pod;
use lanework_kernels::device::compare::Natural;
use lanework_kernels::device::segmented_sort::Table;
use lanework_kernels::device::sort::{DIGITS, Progress, Route, SegmentCount, SortPass};
use lanework_kernels::io::Reader;
use lanework_kernels::kernel::Kernel;
use lanework_kernels::key::{Bits, KeyOrder, RadixKey};

use super::division::{Division, Known};
use super::passes::{Passes, spare};
use super::{RadixSort, SortIndex, SortOrder, routes};
use crate::stream::Call;
use crate::{Result, Segments, Sink, SliceMut, Source, Stream};

impl Stream {
    /// [Sorts](Self::sort) each segment by itself, in place. Items in no segment are left alone.
    ///
    /// Work is shared evenly, whatever the segments' lengths. [`Chunks`](crate::Chunks) of up to a few
    /// thousand keys take one launch. Anything else takes three operations more than a whole sort. Its
    /// [workspace](Self::workspace_bytes) is the whole sort's, plus up to 2 bytes for each 32-bit key, and far
    /// less for few segments. [`Heads`](crate::Heads) add 8 bytes for each key.
    ///
    /// Segments that overlap are an error at the stream's next wait, as bad ones are.
    ///
    /// ```
    /// # use lanework::{Ascending, Device, Offsets};
    /// # let stream = Device::emulator().stream()?;
    /// let (mut keys, offsets) = (stream.upload(&[9u32, 8, 7, 6, 5, 4])?, stream.upload(&[1u32, 4, 6])?);
    /// stream.segmented_sort(&mut keys, Offsets(&offsets), Ascending)?;
    /// assert_eq!(stream.download(&keys)?, [9, 6, 7, 8, 4, 5]);
    /// # Ok::<(), lanework::Error>(())
    /// ```
    #[doc(alias = "DeviceSegmentedSort", alias = "DeviceSegmentedRadixSort")]
    #[track_caller]
    pub fn segmented_sort<'a, K: RadixKey>(
        &self,
        keys: impl Into<SliceMut<'a, K>>,
        segments: impl Segments,
        order: impl SortOrder,
    ) -> Result<()> {
        let (mut call, order) = (self.call(), order.key_order::<K>()?);
        let route = routes::keys_in_place(keys.into().writer(&call)?)?;
        // SAFETY: the keys came from this call.
        unsafe { Each::of(segments).sort(&mut call, route, order) }
    }

    /// Sorts keys as [`Self::segmented_sort`] does, and moves each value with its key. Equal keys keep their
    /// order.
    ///
    /// ```
    /// # use lanework::{Chunks, Descending, Device};
    /// # let stream = Device::emulator().stream()?;
    /// let (mut keys, mut values) = (stream.upload(&[1i32, 2, 5, 5])?, stream.upload(b"abcd")?);
    /// stream.segmented_sort_pairs(&mut keys, &mut values, Chunks(2), Descending)?;
    /// assert_eq!(stream.download(&values)?, b"bacd");
    /// # Ok::<(), lanework::Error>(())
    /// ```
    #[doc(alias = "StableSortPairs")]
    #[track_caller]
    pub fn segmented_sort_pairs<'a, 'b, K: RadixKey, V: Pod>(
        &self,
        keys: impl Into<SliceMut<'a, K>>,
        values: impl Into<SliceMut<'b, V>>,
        segments: impl Segments,
        order: impl SortOrder,
    ) -> Result<()> {
        self.segmented_sort_pairs_in_portions(
            (keys, values),
            segments,
            order,
            Progress::PORTION_LIMIT,
        )
    }

    /// Lets tests reach with small segments the path that takes over at 2^30 keys.
    #[doc(hidden)]
    #[track_caller]
    pub fn segmented_sort_pairs_in_portions<'a, 'b, K: RadixKey, V: Pod>(
        &self,
        (keys, values): (impl Into<SliceMut<'a, K>>, impl Into<SliceMut<'b, V>>),
        segments: impl Segments,
        order: impl SortOrder,
        portion_limit: u32,
    ) -> Result<()> {
        let (mut call, order) = (self.call(), order.key_order::<K>()?);
        let route =
            routes::pairs_in_place(keys.into().writer(&call)?, values.into().writer(&call)?)?;
        // SAFETY: both came from this call, and the borrows keep them apart.
        unsafe { Each { segments, portion_limit }.sort(&mut call, route, order) }
    }

    /// The [argsort](Self::argsort) of each segment, as indices within it. Indices in no segment are left
    /// alone. The workspace is that of [`Self::segmented_sort_pairs`], plus the keys' size and 255 bytes.
    ///
    /// ```
    /// # use lanework::{Ascending, Chunks, Device};
    /// # let stream = Device::emulator().stream()?;
    /// let (rows, mut indices) = (stream.upload(&[0.3f32, 0.1, 0.2, 9.0, 8.0, 7.0])?, stream.zeros::<u32>(6)?);
    /// stream.segmented_argsort(&rows, Chunks(3), &mut indices, Ascending)?;
    /// assert_eq!(stream.download(&indices)?, [1, 2, 0, 2, 1, 0]);
    /// # Ok::<(), lanework::Error>(())
    /// ```
    #[track_caller]
    pub fn segmented_argsort<'a, K: RadixKey, I: SortIndex>(
        &self,
        keys: impl Source<Item = K>,
        segments: impl Segments,
        indices: impl Into<SliceMut<'a, I>>,
        order: impl SortOrder,
    ) -> Result<()> {
        let (mut call, order) = (self.call(), order.key_order::<K>()?);
        let longest = segments.fixed_len().unwrap_or(u64::MAX);
        let route = routes::indices(keys.reader(&call)?, indices.into().writer(&call)?, longest)?;
        // SAFETY: both came from this call, and the borrows keep them apart.
        unsafe { Each::of(segments).sort(&mut call, route, order) }
    }
}

pub(super) struct Each<S> {
    segments: S,
    portion_limit: u32,
}

impl<S> Each<S> {
    pub fn of(segments: S) -> Self {
        Self { segments, portion_limit: Progress::PORTION_LIMIT }
    }
}

impl<S: Segments> RadixSort for Each<S> {
    unsafe fn sort_bits<K: Reader<Item: Bits>, V: Reader<Item: Pod>>(
        self,
        call: &mut Call,
        route: Route<K, V>,
        order: KeyOrder<K::Item>,
    ) -> Result<()> {
        let (keys, len) = (route.from.keys, route.from.keys.len());
        let (segments, known) = Known::lower(call, self.segments, len)?;
        let long = SortPass::<K, V, Table>::TUNING;
        let division = Division::new::<K::Item, V::Item>(call, known, long, self.portion_limit)?;
        let by_rank = (order.ranking(), Natural);
        if division.tiles == 0 {
            // SAFETY: the caller's promise.
            return unsafe { division.launch_all_short(call, segments, route, by_rank) };
        }

        let (count, passes) = (call.load()?, Passes::load(call, division.tiles)?);
        let (fault, state) = (call.fault_word(), call.state(0)?);
        // A pass over no bits is a copy.
        let digit_passes = order.passes().max(1);
        let Division { tiles, portions, portion_shift, .. } = division;
        let ((lists, (tiles_counted, starts)), counts, spare) = call.arrays(|workspace| {
            let zeroed = division.lay_out(workspace, fault, |zeroed| {
                (zeroed.array(portions), zeroed.array(portions * u64::from(digit_passes * DIGITS)))
            });
            let counts = workspace.array(tiles * u64::from(DIGITS));
            (zeroed, counts, spare(workspace, len, route.kept_keys()))
        })?;
        let progress = Progress { counts, starts, passes: digit_passes, portion_shift };
        let table = lists.table;
        let count_blocks = count
            .resident_blocks()
            .max(((tiles * u64::from(table.tile)) >> 31) as u32 + 1)
            .min(tiles as u32);
        // Wide values may fit the short segments' kernel and not this one, which must then refuse first.
        let first_pass = call.load()?;
        call.admit(
            &first_pass,
            &SortPass { route, tiling: table, order, pass: 0, progress, state },
        )?;
        // SAFETY: the caller's promise, with a workspace laid out for this division.
        unsafe {
            division.launch(call, (segments, lists), route, by_rank)?;
            call.launch(
                &count,
                count_blocks,
                SegmentCount { keys, table, order, tiles_counted, progress },
            )?;
            passes.launch(call, (route, spare), order, (table, progress, state))
        }
    }
}
