//! Computed sources, and sources made of others.

use std::num::NonZeroU64;
use std::ops::Range;

use bytemuck::Pod;
use lanework_kernels::extremes::{Locate, Located};
use lanework_kernels::io::{
    BitMask, Cached, Constant, Counting, Index, Indexed, Layout, Map, Reversed, Span, Step,
    Strided, Zip,
};
use num_traits::{AsPrimitive, PrimInt};

use super::{Sealed, Source};
use crate::stream::Call;
use crate::{Error, Result};

/// The integers of `range`, with no memory behind them.
///
/// ```
/// # use lanework::{Device, Sum, counting};
/// # let stream = Device::emulator().stream()?;
/// assert_eq!(stream.reduce(counting(-2..5), Sum)?.get()?, 7);
/// # Ok::<(), lanework::Error>(())
/// ```
pub fn counting<T: Step + PrimInt + AsPrimitive<u128>>(range: Range<T>) -> Counting<T> {
    let len = if range.is_empty() { 0 } else { range.end.as_().wrapping_sub(range.start.as_()) };
    // Every algorithm refuses that many.
    Counting { start: range.start, len: len.try_into().unwrap_or(u64::MAX) }
}

/// `value`, `len` times, with no memory behind it.
pub fn constant<T: Copy + Send + Sync>(value: T, len: usize) -> Constant<T> {
    Constant { value, len: len as u64 }
}

/// The first `len` bits of unsigned `words`, as `bool`s, lowest bit first: Apache Arrow's layout.
///
/// ```
/// # use lanework::{Device, Source, Sum, bit_mask};
/// # let stream = Device::emulator().stream()?;
/// let validity = stream.upload(&[0b1111_0101u8, 0b1111_1110])?;
/// assert_eq!(stream.reduce(bit_mask(&validity, 10).map(u32::from), Sum)?.get()?, 7);
/// # Ok::<(), lanework::Error>(())
/// ```
pub fn bit_mask<S: Source<Item: Into<u64> + num_traits::Unsigned>>(
    words: S,
    len: usize,
) -> BitMask<S> {
    BitMask { words, len: len as u64 }
}

/// See [`Source::enumerate`].
#[derive(Clone, Copy, Debug)]
pub struct Enumerate<S>(pub(super) S);

/// See [`Source::located`].
#[derive(Clone, Copy, Debug)]
pub struct Locating<S>(pub(super) S);

/// See [`Source::step_by`].
#[derive(Clone, Copy, Debug)]
pub struct StepBy<S>(pub(super) S, pub(super) NonZeroU64);

/// See [`Source::gather`] and [`scatter`](super::scatter).
#[derive(Clone, Copy, Debug)]
pub struct Indirect<S, I> {
    pub(super) target: S,
    pub(super) indices: I,
}

impl<T> Sealed for Constant<T> {}
impl<S> Sealed for BitMask<S> {}
impl<S> Sealed for Cached<S> {}
impl<S> Sealed for Enumerate<S> {}
impl<S> Sealed for Locating<S> {}
impl<S> Sealed for StepBy<S> {}
impl<S, I> Sealed for Indirect<S, I> {}

impl<T: Step> Source for Counting<T> {
    type Item = T;
    type Reader = Self;

    fn reader(&self, _: &Call) -> Result<Self> {
        Ok(*self)
    }
}

impl<T: Copy + Send + Sync> Source for Constant<T> {
    type Item = T;
    type Reader = Self;

    fn reader(&self, _: &Call) -> Result<Self> {
        Ok(*self)
    }
}

impl<S: Source<Item: Into<u64>>> Source for BitMask<S> {
    type Item = bool;
    type Reader = BitMask<S::Reader>;

    fn reader(&self, call: &Call) -> Result<Self::Reader> {
        let mask = BitMask { words: self.words.reader(call)?, len: self.len };
        if mask.len() < self.len {
            return Err(Error::MaskTooShort { bits: self.len, available: mask.len() });
        }
        Ok(mask)
    }
}

impl<S: Source, U: Copy, F: Fn(S::Item) -> U + Copy + Send + Sync> Source for Map<S, F> {
    type Item = U;
    type Reader = Map<S::Reader, F>;

    fn reader(&self, call: &Call) -> Result<Self::Reader> {
        Ok(Map(self.0.reader(call)?, self.1))
    }
}

impl<A: Source, B: Source> Source for Zip<A, B> {
    type Item = (A::Item, B::Item);
    type Reader = Zip<A::Reader, B::Reader>;

    fn reader(&self, call: &Call) -> Result<Self::Reader> {
        zipped(self.0.reader(call)?, self.1.reader(call)?)
    }
}

pub(super) fn zipped<A: Layout, B: Layout>(first: A, second: B) -> Result<Zip<A, B>> {
    Error::unless_same_len(
        ("zip's first side", first.len() as usize),
        ("second", second.len() as usize),
    )?;
    Ok(Zip(first, second))
}

impl<S: Source> Source for Enumerate<S> {
    type Item = (usize, S::Item);
    type Reader = Zip<Counting<usize>, S::Reader>;

    fn reader(&self, call: &Call) -> Result<Self::Reader> {
        let items = self.0.reader(call)?;
        Ok(Zip(Counting { start: 0, len: items.len() }, items))
    }
}

impl<S: Source> Source for Locating<S> {
    type Item = Located<S::Item>;
    type Reader = Map<Zip<Counting<u64>, S::Reader>, Locate>;

    fn reader(&self, call: &Call) -> Result<Self::Reader> {
        self.0.reader(call).map(located)
    }
}

pub(crate) fn located<R: Layout>(items: R) -> Map<Zip<Counting<u64>, R>, Locate> {
    Map(Zip(Counting { start: 0, len: items.len() }, items), Locate)
}

impl<S: Source> Source for Reversed<S> {
    type Item = S::Item;
    type Reader = Reversed<S::Reader>;

    fn reader(&self, call: &Call) -> Result<Self::Reader> {
        self.0.reader(call).map(Reversed)
    }
}

impl<S: Source> Source for StepBy<S> {
    type Item = S::Item;
    type Reader = Strided<S::Reader>;

    fn reader(&self, call: &Call) -> Result<Self::Reader> {
        Ok(Strided::new(self.0.reader(call)?, self.1))
    }
}

impl<T: Pod, S: Source<Reader = Span<T>>> Source for Cached<S> {
    type Item = T;
    type Reader = Cached<Span<T>>;

    fn reader(&self, call: &Call) -> Result<Self::Reader> {
        self.0.reader(call).map(Cached)
    }
}

impl<S: Source, I: Source<Item: Index>> Source for Indirect<S, I> {
    type Item = S::Item;
    type Reader = Indexed<S::Reader, I::Reader>;

    fn reader(&self, call: &Call) -> Result<Self::Reader> {
        self.bind(self.target.reader(call)?, call)
    }
}

impl<S, I: Source> Indirect<S, I> {
    pub(super) fn bind<L: Layout>(&self, target: L, call: &Call) -> Result<Indexed<L, I::Reader>> {
        let indices = self.indices.reader(call)?;
        if target.len() == 0 && indices.len() > 0 {
            return Err(Error::BadIndex);
        }
        Ok(Indexed { target, indices, fault: call.fault_word() })
    }
}
