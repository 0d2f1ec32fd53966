//! The ways to say where segments are.

use bytemuck::Pod;
use lanework_kernels::device::choice::FirstOrNonZero;
use lanework_kernels::device::deferred::Limit;
use lanework_kernels::device::segmented::{
    Chunked, Found, Lengths, Listed, Scattered, Segmentation,
};
use lanework_kernels::device::select::Split;
use lanework_kernels::io::{Counting, Fault, Index, Layout, Reader, Span, Writer, Zip};

use super::by_key::{reduce_runs, scan_runs};
use super::scan::{self, Kind};
use super::segmented;
use super::select::{self, FlagBytes, nowhere};
use crate::sequence::{Marks, Sealed};
use crate::stream::Call;
use crate::{Error, Flag, Operator, Result, Source, Sum};

/// Segments that follow one another: segment `i` is `offsets[i]..offsets[i + 1]`, so there is one more
/// offset than segments. Items before the first offset and after the last are in none.
///
/// Offsets that decrease or pass the end of the input are an error at the stream's next wait.
#[derive(Clone, Copy, Debug)]
pub struct Offsets<S>(pub S);

/// Segments in any order and with any gaps: segment `i` is `begins[i]..ends[i]`.
///
/// They may overlap in a reduction. Elsewhere, items in several segments end up unspecified, and it may be an
/// error. A range that falls or passes the end of the input is an error at the stream's next wait.
///
/// They cost one more launch than [`Offsets`], 8 bytes of workspace for each, and a short search for each item.
#[derive(Clone, Copy, Debug)]
pub struct Ranges<B, E>(pub B, pub E);

/// Segments of this many items each, such as a matrix's rows. As with [`slice::chunks`], the last may be shorter.
#[derive(Clone, Copy, Debug)]
pub struct Chunks(pub usize);

/// A [`Flag`] for each item. A segment starts at the first item, and at each whose flag is set.
#[derive(Clone, Copy, Debug)]
pub struct Heads<S>(pub S);

/// Where segments are: [`Offsets`], [`Ranges`], [`Chunks`] or [`Heads`].
pub trait Segments: Sealed + Sized {
    #[doc(hidden)]
    type Lowered: Segmentation;

    /// Their form inside a kernel, for an input of `items` items, and the most that there can be. It may take
    /// arrays of the workspace, and launches that write only those.
    #[doc(hidden)]
    #[track_caller]
    fn lower(&self, call: &mut Call, items: u64) -> Result<(Self::Lowered, u64)>;

    /// The length of all but the last, if the host knows it.
    #[doc(hidden)]
    fn fixed_len(&self) -> Option<u64> {
        None
    }

    /// # Safety
    /// Both came from `call`, and are apart.
    #[doc(hidden)]
    #[track_caller]
    unsafe fn reduce<T: Pod>(
        &self,
        call: &mut Call,
        (input, output): (impl Reader<Item = T>, impl Writer<Item = T>),
        operator: impl Operator<T>,
    ) -> Result<()> {
        let segments = self.lower(call, input.len())?;
        // SAFETY: the caller's promise.
        unsafe { segmented::reduce(call, segments, (input, output), operator) }
    }

    /// # Safety
    /// Both came from `call`, and are the same items or apart.
    #[doc(hidden)]
    #[track_caller]
    unsafe fn scan<T: Pod>(
        &self,
        call: &mut Call,
        kind: Kind,
        (input, output): (impl Reader<Item = T>, impl Writer<Item = T>),
        operator: impl Operator<T>,
    ) -> Result<()> {
        let (segments, _) = self.lower(call, input.len())?;
        // SAFETY: the caller's promise.
        unsafe { segmented::scan(call, kind, segments, (input, output), operator) }
    }
}

impl<S> Sealed for Offsets<S> {}
impl<B, E> Sealed for Ranges<B, E> {}
impl Sealed for Chunks {}
impl<S> Sealed for Heads<S> {}

impl<S: Source<Item: Index>> Segments for Offsets<S> {
    type Lowered = Listed<S::Reader>;

    fn lower(&self, call: &mut Call, _: u64) -> Result<(Self::Lowered, u64)> {
        let offsets = self.0.reader(call)?;
        Ok((Listed(offsets), offsets.len().checked_sub(1).ok_or(Error::NoOffsets)?))
    }
}

impl<B: Source<Item: Index>, E: Source<Item: Index>> Segments for Ranges<B, E> {
    type Lowered = Scattered<B::Reader>;

    fn lower(&self, call: &mut Call, items: u64) -> Result<(Self::Lowered, u64)> {
        let (begins, ends) = (self.0.reader(call)?, self.1.reader(call)?);
        Error::unless_same_len(
            ("begin slice", begins.len() as usize),
            ("end slice", ends.len() as usize),
        )?;
        let packed = pack(call, (Zip(begins, ends), call.no_limit()), (items, Fault::BadOffsets))?;
        Ok((Scattered { packed, begins }, begins.len()))
    }
}

/// Enqueues the scan that finds the packed offsets of ranges. One that ends past `room` is that `fault`.
#[track_caller]
pub(super) fn pack<B: Index, E: Index>(
    call: &mut Call,
    (ranges, limit): (impl Reader<Item = (B, E)>, Limit),
    (room, fault): (u64, Fault),
) -> Result<Listed<Span<u64>>> {
    let lengths =
        (Lengths { ranges, limit, room, fault: (fault, call.fault_word()) }, call.no_limit());
    let packed = call.arrays(|workspace| workspace.array(lengths.0.len()))?;
    // SAFETY: the array is as long, and apart.
    unsafe { scan::launch(call, Kind::Exclusive, lengths, packed, Sum)? };
    Ok(Listed(packed.span()))
}

impl Segments for Chunks {
    type Lowered = Chunked;

    fn lower(&self, _: &mut Call, items: u64) -> Result<(Chunked, u64)> {
        if self.0 == 0 && items > 0 {
            return Err(Error::EmptyChunks);
        }
        let len = (self.0 as u64).clamp(1, items.max(1));
        Ok((Chunked { len, count: items.div_ceil(len), items }, items.div_ceil(len)))
    }

    fn fixed_len(&self) -> Option<u64> {
        Some(self.0 as u64)
    }
}

impl<S: Source<Item: Flag>> Heads<S> {
    fn keys(&self, call: &Call) -> Result<Marks<FlagBytes<S>, FirstOrNonZero>> {
        select::flag_marks(call, &self.0, call.no_limit(), FirstOrNonZero)
    }
}

/// Reductions and scans read the flags as they would keys, and so need no offsets.
impl<S: Source<Item: Flag>> Segments for Heads<S> {
    type Lowered = Found;

    fn lower(&self, call: &mut Call, items: u64) -> Result<(Found, u64)> {
        let flags = self.keys(call)?;
        let (starts, count) =
            call.arrays(|workspace| (workspace.array(items), workspace.array(1)))?;
        let places = Split(Counting { start: 0u64, len: items }, starts, nowhere());
        // SAFETY: the arrays are apart from everything else.
        unsafe {
            select::launch_counting_into(call, flags, (nowhere(), nowhere()), places, count)?
        };
        Ok((Found { starts: starts.span(), count: count.span(), items }, items))
    }

    unsafe fn reduce<T: Pod>(
        &self,
        call: &mut Call,
        (input, output): (impl Reader<Item = T>, impl Writer<Item = T>),
        operator: impl Operator<T>,
    ) -> Result<()> {
        let keys = self.keys(call)?;
        // SAFETY: the caller's promise.
        unsafe { reduce_runs(call, (keys, input), (nowhere(), output), operator) }.map(drop)
    }

    unsafe fn scan<T: Pod>(
        &self,
        call: &mut Call,
        kind: Kind,
        (input, output): (impl Reader<Item = T>, impl Writer<Item = T>),
        operator: impl Operator<T>,
    ) -> Result<()> {
        let keys = self.keys(call)?;
        // SAFETY: the caller's promise.
        unsafe { scan_runs(call, kind, (keys, input), output, operator) }
    }
}

/// Only the emulator runs such a closure, so this cannot be among the tests that are compiled for GPUs.
#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU32, Ordering};

    use crate::{Device, Error, Offsets, Result, Source, Sum, constant, counting};

    #[test]
    fn offsets_that_change_from_read_to_read_harm_no_later_call() -> Result<()> {
        const LEN: u32 = 60_000;
        let stream = Device::emulator().stream()?;
        let (ones, mut sums) = (constant(1u32, LEN as usize), stream.zeros(LEN as usize)?);
        for period in [1, 700, 3000] {
            let reads = &AtomicU32::new(0);
            let offsets = Offsets(counting(0..2u32).map(move |nth| {
                nth * (LEN - reads.fetch_add(1, Ordering::Relaxed) / period % 4 * (LEN / 4))
            }));
            stream.segmented_inclusive_scan(ones, offsets, &mut sums, Sum)?;
            assert!(matches!(stream.synchronize(), Ok(()) | Err(Error::BadOffsets)));
            stream.inclusive_scan(ones, &mut sums, Sum)?;
            assert!(stream.download(&sums)?.into_iter().eq(1..=LEN));
        }
        Ok(())
    }
}
