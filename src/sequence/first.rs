//! Lengths that only the device knows.

use bytemuck::Pod;
use lanework_kernels::device::counter::Counter;
use lanework_kernels::device::deferred::Limit;
use lanework_kernels::io::{Index, Reader, SpanMut, Step};

use super::{Sealed, Sink, Source};
use crate::stream::Call;
use crate::{Error, Number, Result, Slice};

/// The type of a count or a length: `u32` or `u64`.
pub trait Count:
    Counter + Number + Index + Step + From<u32> + Into<u64> + PartialEq + Send + Sync
{
    /// The largest.
    const MAX: Self;
}

impl Count for u32 {
    const MAX: Self = Self::MAX;
}

impl Count for u64 {
    const MAX: Self = Self::MAX;
}

/// See [`first`].
#[derive(Clone, Copy, Debug)]
pub struct First<'a, N, S> {
    count: Slice<'a, N>,
    items: S,
}

/// The first `count` of `items`, where the count is on the device: a `&Scalar`, or a slice of one item. Calls
/// can then follow a selection without the host waiting to learn its length.
///
/// It goes where a call takes an [`Input`] or an [`InPlace`]. The call's other arguments are as long as they
/// would be for all of `items`, and what lies past the count in any of them is neither read nor written. A count
/// past the end is an error at the stream's next wait.
///
/// ```
/// # use lanework::{Device, Sum, counting, first};
/// # let stream = Device::emulator().stream()?;
/// let mut odd = stream.upload(&[100u32; 6])?;
/// let kept = stream.select(counting(0..6), &mut odd, |n| n % 2 == 1)?;
/// stream.inclusive_scan_in_place(first(&kept, &mut odd), Sum)?;
/// assert_eq!(stream.download(&odd)?, [1, 4, 9, 100, 100, 100]);
/// # Ok::<(), lanework::Error>(())
/// ```
#[doc(alias = "take")]
pub fn first<'a, N: Count, S>(count: impl Into<Slice<'a, N>>, items: S) -> First<'a, N, S> {
    First { count: count.into(), items }
}

impl<N: Count, S> First<'_, N, S> {
    fn limit(&self, call: &Call) -> Result<Limit> {
        if self.count.len() != 1 {
            return Err(Error::NotOneCount { len: self.count.len() });
        }
        // SAFETY: it is one count, and its borrow keeps it from being one of the call's outputs.
        call.read(self.count).map(|count| unsafe { Limit::stored(count, call.fault_word()) })
    }
}

impl<N, S> Sealed for First<'_, N, S> {}

/// A [`Source`], or the [`first`] items of one.
pub trait Input: Sealed {
    /// What it yields.
    type Item: Copy;
    #[doc(hidden)]
    type Reader: Reader<Item = Self::Item>;

    #[doc(hidden)]
    fn limited_reader(&self, call: &Call) -> Result<(Self::Reader, Limit)>;
}

impl<S: Source> Input for S {
    type Item = S::Item;
    type Reader = S::Reader;

    fn limited_reader(&self, call: &Call) -> Result<(S::Reader, Limit)> {
        Ok((self.reader(call)?, call.no_limit()))
    }
}

impl<N: Count, S: Source> Input for First<'_, N, S> {
    type Item = S::Item;
    type Reader = S::Reader;

    fn limited_reader(&self, call: &Call) -> Result<(S::Reader, Limit)> {
        Ok((self.items.reader(call)?, self.limit(call)?))
    }
}

/// Items that a call reads and overwrites: `&mut Buffer`, a mutable slice, or the [`first`] items of one.
pub trait InPlace: Sealed {
    /// Their type.
    type Item: Pod;

    #[doc(hidden)]
    fn limited_items(&self, call: &Call) -> Result<(SpanMut<Self::Item>, Limit)>;
}

impl<T: Pod, S: Sink<Writer = SpanMut<T>>> InPlace for S {
    type Item = T;

    fn limited_items(&self, call: &Call) -> Result<(SpanMut<T>, Limit)> {
        Ok((self.writer(call)?, call.no_limit()))
    }
}

impl<T: Pod, N: Count, S: Sink<Writer = SpanMut<T>>> InPlace for First<'_, N, S> {
    type Item = T;

    fn limited_items(&self, call: &Call) -> Result<(SpanMut<T>, Limit)> {
        Ok((self.items.writer(call)?, self.limit(call)?))
    }
}
