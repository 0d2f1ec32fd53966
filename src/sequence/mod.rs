//! What algorithms read from and write to.
//!
//! Every source and sink is fused into its algorithm's kernel: nothing is computed or stored on its own.

mod first;
mod images;
mod marks;
mod sinks;
mod sources;

use std::num::NonZeroU64;

use bytemuck::Pod;
use lanework_kernels::io::{
    ArrayChunks, Counting, Index, Map, Reader, Reversed, Span, SpanMut, Writer, Zip,
};

pub use first::{Count, First, InPlace, Input, first};
pub(crate) use marks::Marks;
pub use marks::{Flag, GroupedBy, Keys, grouped_by};
pub use sinks::{discard, map_on_write, reversed, scatter, unzip};
pub(crate) use sources::located;
pub use sources::{bit_mask, constant, counting};

use crate::stream::Call;
use crate::{Buffer, Result, Slice, SliceMut};

/// The safety of a launch rests on these traits' answers, so only this crate implements them.
pub trait Sealed {}

/// An input: `&Buffer`, `&mut Buffer`, a slice, [`counting`], [`constant`], [`bit_mask`], or what these
/// methods make of one.
///
/// ```
/// # use lanework::{Device, Source, Sum};
/// # let stream = Device::emulator().stream()?;
/// let (prices, amounts) = (stream.upload(&[2.5f32, 4.0])?, stream.upload(&[2u8, 3])?);
/// let cost = prices.zip(&amounts).map(|(price, amount)| price * f32::from(amount));
/// assert_eq!(stream.reduce(cost, Sum)?.get()?, 17.0);
/// # Ok::<(), lanework::Error>(())
/// ```
pub trait Source: Sealed + Sized {
    /// What it yields.
    type Item: Copy;
    #[doc(hidden)]
    type Reader: Reader<Item = Self::Item>;

    /// Its form inside a kernel, with its memory made ready for `call`.
    #[doc(hidden)]
    fn reader(&self, call: &Call) -> Result<Self::Reader>;

    /// Applies `function` to each item as it is read. It may be called more than once for an item.
    fn map<U: Copy, F: Fn(Self::Item) -> U + Copy + Send + Sync>(
        self,
        function: F,
    ) -> Map<Self, F> {
        Map(self, function)
    }

    /// Pairs each item with one of `other`, which must be as long.
    fn zip<S: Source>(self, other: S) -> Zip<Self, S> {
        Zip(self, other)
    }

    /// Pairs each item with its index, which comes first.
    ///
    /// ```
    /// # use lanework::{Device, Source, Sum};
    /// # let stream = Device::emulator().stream()?;
    /// let digits = stream.upload(&[3u64, 2, 1])?;
    /// let number = digits.enumerate().map(|(place, digit)| digit * 10u64.pow(place as u32));
    /// assert_eq!(stream.reduce(number, Sum)?.get()?, 123);
    /// # Ok::<(), lanework::Error>(())
    /// ```
    fn enumerate(self) -> sources::Enumerate<Self> {
        sources::Enumerate(self)
    }

    /// Makes each item a [`Located`](crate::Located), for [`ArgMin`](crate::ArgMin) and [`ArgMax`](crate::ArgMax).
    /// The indices are those in this source.
    ///
    /// ```
    /// # use lanework::{ArgMax, Chunks, Device, Source};
    /// # let stream = Device::emulator().stream()?;
    /// let (logits, mut best) = (stream.upload(&[0.1f32, 0.9, 0.7, 0.3])?, stream.zeros(2)?);
    /// stream.segmented_reduce(logits.located(), Chunks(2), &mut best, ArgMax)?;
    /// assert_eq!(stream.download(&best)?[1].get(), Some((2, 0.7)));
    /// # Ok::<(), lanework::Error>(())
    /// ```
    fn located(self) -> sources::Locating<Self> {
        sources::Locating(self)
    }

    /// The items from the last to the first.
    fn rev(self) -> Reversed<Self> {
        Reversed(self)
    }

    /// Every `step`th item, starting with the first.
    ///
    /// ```
    /// # use lanework::{Device, Source, Sum};
    /// # let stream = Device::emulator().stream()?;
    /// let pixels = stream.upload(&[1u32, 20, 300, 4, 50, 600])?;
    /// assert_eq!(stream.reduce(pixels.slice(1..).step_by(3), Sum)?.get()?, 70);
    /// # Ok::<(), lanework::Error>(())
    /// ```
    ///
    /// # Panics
    /// If `step` is zero, as [`Iterator::step_by`] does.
    #[doc(alias = "stride")]
    #[track_caller]
    fn step_by(self, step: usize) -> sources::StepBy<Self> {
        sources::StepBy(self, NonZeroU64::new(step as u64).expect("a step is not zero"))
    }

    /// The first `width` items of every `pitch`: the rows of an image or a matrix, without what lies between
    /// them. It ends with the last whole row. A call refuses a `width` above the `pitch`.
    ///
    /// Accesses stay 16 bytes wide if the gap between rows is a multiple of that.
    ///
    /// ```
    /// # use lanework::{Device, Source, Sum};
    /// # let stream = Device::emulator().stream()?;
    /// let matrix = stream.upload(&[1u32, 2, 3, 40, 50, 60])?;
    /// assert_eq!(stream.reduce(matrix.slice(1..).pitched(2, 3), Sum)?.get()?, 115);
    /// # Ok::<(), lanework::Error>(())
    /// ```
    #[doc(alias = "row_stride")]
    fn pitched(self, width: usize, pitch: usize) -> images::Rows<Self> {
        images::Rows { items: self, width, pitch }
    }

    /// Each `N` items as an array, such as the samples of a pixel. A call refuses items that are left over.
    ///
    /// ```
    /// # use lanework::{Device, Max, Source};
    /// # let stream = Device::emulator().stream()?;
    /// let sides = stream.upload(&[2u32, 9, 4, 5])?;
    /// let areas = sides.array_chunks().map(|[width, height]| width * height);
    /// assert_eq!(stream.reduce(areas, Max)?.get()?, 20);
    /// # Ok::<(), lanework::Error>(())
    /// ```
    fn array_chunks<const N: usize>(self) -> ArrayChunks<Self, N>
    where
        Self::Item: Pod,
    {
        ArrayChunks(self)
    }

    /// The items that `indices` name. An index out of bounds is an error at the stream's next wait.
    ///
    /// ```
    /// # use lanework::{Device, Error, Source, Sum};
    /// # let stream = Device::emulator().stream()?;
    /// let (table, indices) = (stream.upload(&[10u32, 20])?, stream.upload(&[1u8, 1, 0, 2])?);
    /// assert_eq!(stream.reduce(table.gather(indices.slice(..3)), Sum)?.get(), Ok(50));
    /// assert_eq!(stream.reduce(table.gather(&indices), Sum)?.get(), Err(Error::BadIndex));
    /// # Ok::<(), lanework::Error>(())
    /// ```
    fn gather<I: Source<Item: Index>>(self, indices: I) -> sources::Indirect<Self, I> {
        sources::Indirect { target: self, indices }
    }

    /// Reads memory through the GPU's read-only cache, which may help a table that is gathered from.
    fn cached<T>(self) -> lanework_kernels::io::Cached<Self>
    where
        Self: Source<Reader = Span<T>>,
    {
        lanework_kernels::io::Cached(self)
    }
}

/// An output: `&mut Buffer`, a mutable slice, [`discard`], [`map_on_write`], [`unzip`], [`scatter`] or
/// [`reversed`].
pub trait Sink: Sealed + Sized {
    /// What it takes.
    type Item: Copy;
    #[doc(hidden)]
    type Writer: Writer<Item = Self::Item>;

    /// Its form inside a kernel, with its memory made ready for `call`.
    #[doc(hidden)]
    fn writer(&self, call: &Call) -> Result<Self::Writer>;
}

macro_rules! in_memory {
    (sources: $($source:ty),*; sinks: $($sink:ty),*) => {
        $(
            impl<T: Pod> Sealed for $source {}

            impl<T: Pod> Source for $source {
                type Item = T;
                type Reader = Span<T>;

                fn reader(&self, call: &Call) -> Result<Span<T>> {
                    call.read(self.slice(..))
                }
            }
        )*
        $(
            impl<T: Pod> Sink for $sink {
                type Item = T;
                type Writer = SpanMut<T>;

                fn writer(&self, call: &Call) -> Result<SpanMut<T>> {
                    call.write(self.slice(..))
                }
            }
        )*
    };
}

in_memory! {
    sources: &Buffer<T>, &mut Buffer<T>, Slice<'_, T>, SliceMut<'_, T>, &SliceMut<'_, T>, &mut SliceMut<'_, T>;
    sinks: &mut Buffer<T>, SliceMut<'_, T>, &mut SliceMut<'_, T>
}

impl<T> Sealed for Counting<T> {}
impl<S, F> Sealed for Map<S, F> {}
impl<A, B> Sealed for Zip<A, B> {}
impl<S> Sealed for Reversed<S> {}
