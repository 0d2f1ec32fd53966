//! Merges of two sorted sequences.

use std::cmp::Ordering;

use bytemuck::Pod;
use lanework_kernels::device::compare::Compare;
use lanework_kernels::device::merge::{Merge, Pairs};
use lanework_kernels::io::{Constant, Discard, Layout, Reader, Writer, as_span};
use lanework_kernels::key::{Bits, RadixKey, Ranking};

use crate::stream::Call;
use crate::{Error, Result, Sink, SortOrder, Source, Stream, constant, discard};

impl Stream {
    /// Merges two sequences of keys that [`Self::sort`] has put in `order`. Left keys come before equal
    /// right ones. `output` is as long as both together. One launch.
    ///
    /// If an input is not in that order, the output is an unspecified choice of their keys.
    ///
    /// ```
    /// # use lanework::{Ascending, Device};
    /// # let stream = Device::emulator().stream()?;
    /// let (left, right) = (stream.upload(&[-1.5f32, 4.0])?, stream.upload(&[-7.0f32, 2.0])?);
    /// let mut merged = stream.zeros(4)?;
    /// stream.merge(&left, &right, &mut merged, Ascending)?;
    /// assert_eq!(stream.download(&merged)?, [-7.0, -1.5, 2.0, 4.0]);
    /// # Ok::<(), lanework::Error>(())
    /// ```
    #[doc(alias = "DeviceMerge", alias = "MergeKeys")]
    #[track_caller]
    pub fn merge<K: RadixKey>(
        &self,
        left: impl Source<Item = K>,
        right: impl Source<Item = K>,
        output: impl Sink<Item = K>,
        order: impl SortOrder,
    ) -> Result<()> {
        let (order, mut call) = (order.key_order::<K>()?.ranking(), self.call());
        let (left, right) = (keys_alone(left.reader(&call)?), keys_alone(right.reader(&call)?));
        let output = room_for_keys(output.writer(&call)?);
        merge_as_bits(&mut call, (left, right, output), order)
    }

    /// Merges keys as [`Self::merge`] does, and moves each value with its key. Each argument is keys, and as
    /// many values.
    ///
    /// ```
    /// # use lanework::{Descending, Device, counting};
    /// # let stream = Device::emulator().stream()?;
    /// let (left, right) = (stream.upload(&[9u32, 5])?, stream.upload(&[7u32, 5])?);
    /// let (mut keys, mut origins) = (stream.zeros(4)?, stream.zeros::<u32>(4)?);
    /// let (left, right) = ((&left, counting(0..2)), (&right, counting(2..4)));
    /// stream.merge_pairs(left, right, (&mut keys, &mut origins), Descending)?;
    /// assert_eq!(stream.download(&origins)?, [0, 2, 1, 3]);
    /// # Ok::<(), lanework::Error>(())
    /// ```
    #[doc(alias = "MergePairs")]
    #[track_caller]
    pub fn merge_pairs<K: RadixKey, V: Pod>(
        &self,
        left: (impl Source<Item = K>, impl Source<Item = V>),
        right: (impl Source<Item = K>, impl Source<Item = V>),
        output: (impl Sink<Item = K>, impl Sink<Item = V>),
        order: impl SortOrder,
    ) -> Result<()> {
        let (order, mut call) = (order.key_order::<K>()?.ranking(), self.call());
        let sides = (readers(&call, left)?, readers(&call, right)?, writers(&call, output)?);
        merge_as_bits(&mut call, sides, order)
    }

    /// Merges as [`Self::merge`] does, in the order of `compare`. Any answers of that are safe.
    ///
    /// ```
    /// # use lanework::Device;
    /// # let stream = Device::emulator().stream()?;
    /// let (left, right) = (stream.upload(&[*b"fig", *b"yam"])?, stream.upload(&[*b"pea"])?);
    /// let mut words = stream.zeros(3)?;
    /// stream.merge_by(&left, &right, &mut words, |a, b| a.cmp(b))?;
    /// assert_eq!(stream.download(&words)?, [*b"fig", *b"pea", *b"yam"]);
    /// # Ok::<(), lanework::Error>(())
    /// ```
    #[doc(alias = "MergeKeys")]
    #[track_caller]
    pub fn merge_by<T: Pod>(
        &self,
        left: impl Source<Item = T>,
        right: impl Source<Item = T>,
        output: impl Sink<Item = T>,
        compare: impl Fn(&T, &T) -> Ordering + Copy + Send + Sync,
    ) -> Result<()> {
        let mut call = self.call();
        let (left, right) = (keys_alone(left.reader(&call)?), keys_alone(right.reader(&call)?));
        let output = room_for_keys(output.writer(&call)?);
        merge(&mut call, (left, right, output), compare)
    }

    /// Merges as [`Self::merge_pairs`] does, in the order of `compare`. Any answers of that are safe.
    ///
    /// ```
    /// # use lanework::{Device, constant, discard};
    /// # let stream = Device::emulator().stream()?;
    /// let (left, right) = (stream.upload(&[1i32, -4])?, stream.upload(&[-1i32, 2])?);
    /// let mut sides = stream.zeros::<u8>(4)?;
    /// let (left, right) = ((&left, constant(b'L', 2)), (&right, constant(b'R', 2)));
    /// stream.merge_pairs_by(left, right, (discard(4), &mut sides), |a, b| a.abs().cmp(&b.abs()))?;
    /// assert_eq!(stream.download(&sides)?, b"LRRL");
    /// # Ok::<(), lanework::Error>(())
    /// ```
    #[doc(alias = "MergePairs")]
    #[track_caller]
    pub fn merge_pairs_by<K: Pod, V: Pod>(
        &self,
        left: (impl Source<Item = K>, impl Source<Item = V>),
        right: (impl Source<Item = K>, impl Source<Item = V>),
        output: (impl Sink<Item = K>, impl Sink<Item = V>),
        compare: impl Fn(&K, &K) -> Ordering + Copy + Send + Sync,
    ) -> Result<()> {
        let mut call = self.call();
        let sides = (readers(&call, left)?, readers(&call, right)?, writers(&call, output)?);
        merge(&mut call, sides, compare)
    }
}

fn keys_alone<R: Layout>(keys: R) -> Pairs<R, Constant<()>> {
    Pairs { keys, values: constant((), keys.len() as usize) }
}

fn room_for_keys<W: Layout>(keys: W) -> Pairs<W, Discard<()>> {
    Pairs { keys, values: discard(keys.len() as usize) }
}

fn readers<K: Source, V: Source>(
    call: &Call,
    (keys, values): (K, V),
) -> Result<Pairs<K::Reader, V::Reader>> {
    paired(keys.reader(call)?, values.reader(call)?)
}

fn writers<K: Sink, V: Sink>(
    call: &Call,
    (keys, values): (K, V),
) -> Result<Pairs<K::Writer, V::Writer>> {
    paired(keys.writer(call)?, values.writer(call)?)
}

fn paired<K: Layout, V: Layout>(keys: K, values: V) -> Result<Pairs<K, V>> {
    Error::unless_same_len(
        ("key slice", keys.len() as usize),
        ("value slice", values.len() as usize),
    )?;
    Ok(Pairs { keys, values })
}

/// The left input, the right one and the output, each with as many values as keys.
type Sides<L, LV, R, RV, W, WV> = (Pairs<L, LV>, Pairs<R, RV>, Pairs<W, WV>);

/// Moves what lies in plain memory as unsigned integers, so that one kernel serves every type of a size.
#[track_caller]
fn merge_as_bits<K: Pod, B: Bits, V: Pod, L, LV, R, RV, W, WV>(
    call: &mut Call,
    (left, right, output): Sides<L, LV, R, RV, W, WV>,
    order: Ranking<B>,
) -> Result<()>
where
    L: Reader<Item = K>,
    LV: Reader<Item = V>,
    R: Reader<Item = K>,
    RV: Reader<Item = V>,
    W: Writer<Item = K>,
    WV: Writer<Item = V>,
{
    if const { !(L::IS_SPAN && R::IS_SPAN && W::IS_SPAN) } {
        return merge(call, (left, right, output), order);
    }
    let left = Pairs { keys: as_span::<B, _>(left.keys).span(), values: left.values };
    let right = Pairs { keys: as_span::<B, _>(right.keys).span(), values: right.values };
    let output = Pairs { keys: as_span::<B, _>(output.keys), values: output.values };
    if const { !(size_of::<V>() == 4 && LV::IS_SPAN && RV::IS_SPAN && WV::IS_SPAN) } {
        return merge(call, (left, right, output), order);
    }
    let left = Pairs { keys: left.keys, values: as_span::<u32, _>(left.values).span() };
    let right = Pairs { keys: right.keys, values: as_span::<u32, _>(right.values).span() };
    let output = Pairs { keys: output.keys, values: as_span::<u32, _>(output.values) };
    merge(call, (left, right, output), order)
}

#[track_caller]
fn merge<K: Pod, V: Pod, L, LV, R, RV, W, WV>(
    call: &mut Call,
    (left, right, output): Sides<L, LV, R, RV, W, WV>,
    compare: impl Compare<K>,
) -> Result<()>
where
    L: Reader<Item = K>,
    LV: Reader<Item = V>,
    R: Reader<Item = K>,
    RV: Reader<Item = V>,
    W: Writer<Item = K>,
    WV: Writer<Item = V>,
{
    let (len, loaded) = (left.keys.len().saturating_add(right.keys.len()) as usize, call.load()?);
    Error::unless_same_len(("merge", len), ("output", output.keys.len() as usize))?;
    // SAFETY: the lengths agree, there is a block per tile, and the borrows keep the output apart.
    unsafe { call.launch(&loaded, loaded.tiles(len)?, Merge { left, right, output, compare }) }
}
