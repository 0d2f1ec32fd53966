//! The first keys in an order, without sorting them all.

mod options;
mod outputs;
mod plan;

use std::marker::PhantomData;

use bytemuck::Pod;
use lanework_kernels::device::top_k::{Chosen, Companion, Indices, Rows, Values};
use lanework_kernels::io::{Constant, Layout, Map, Reader, Step, Writer, as_span};
use lanework_kernels::key::RadixKey;

pub use options::{PerRow, Sorted, TopOrder};
use plan::Extent;

use super::SortOrder;
use super::routes::absent;
use crate::stream::Call;
use crate::{Error, Result, Sink, Source, Stream};

impl Stream {
    /// Fills `top` with the keys that a stable sort would put first: the largest if `order` is
    /// [`Descending`](crate::Descending), and among equal keys those with the lowest indices. They come in the
    /// input's order, unless that is [`Sorted`]. [`PerRow`] chooses in each row of a matrix.
    ///
    /// Rows of up to about 18,000 keys take one launch. Longer ones take three, and one read of the keys,
    /// while `k` is under about 4% of the row; else two operations and up to two reads more than the key has
    /// bytes. For a small `k` the [workspace](Self::workspace_bytes) is about 1% of the keys, or 1 MB.
    ///
    /// ```
    /// # use lanework::{Ascending, Descending, Device, PerRow, Sorted};
    /// # let stream = Device::emulator().stream()?;
    /// let (keys, mut top) = (stream.upload(&[5u32, 1, 9, 7, 3, 8])?, stream.zeros(4)?);
    /// stream.top_k(&keys, &mut top, Descending)?;
    /// assert_eq!(stream.download(&top)?, [5, 9, 7, 8]);
    /// stream.top_k(&keys, &mut top, Sorted(Descending))?;
    /// assert_eq!(stream.download(&top)?, [9, 8, 7, 5]);
    /// stream.top_k(&keys, &mut top, PerRow(3, Ascending))?;
    /// assert_eq!(stream.download(&top)?, [5, 1, 7, 3]);
    /// # Ok::<(), lanework::Error>(())
    /// ```
    #[doc(alias = "DeviceTopK", alias = "MaxKeys", alias = "MinKeys", alias = "topk")]
    #[track_caller]
    pub fn top_k<K: RadixKey>(
        &self,
        keys: impl Source<Item = K>,
        top: impl Sink<Item = K>,
        order: impl TopOrder,
    ) -> Result<()> {
        let mut call = self.call();
        let keys = (keys.reader(&call)?, top.writer(&call)?);
        let none = Values(Constant { value: (), len: keys.0.len() });
        // SAFETY: the borrows keep the two apart.
        unsafe { top_k(&mut call, keys, (none, absent(keys.1.len())), order) }
    }

    /// Chooses keys as [`Self::top_k`] does, each with its value. No other value is read.
    ///
    /// ```
    /// # use lanework::{Ascending, Device};
    /// # let stream = Device::emulator().stream()?;
    /// let (distances, ids) = (stream.upload(&[2.5f32, 0.5, 2.5])?, stream.upload(&[70u32, 80, 90])?);
    /// let (mut nearest, mut nearest_ids) = (stream.zeros(2)?, stream.zeros(2)?);
    /// stream.top_k_pairs(&distances, &ids, &mut nearest, &mut nearest_ids, Ascending)?;
    /// assert_eq!(stream.download(&nearest_ids)?, [70, 80]);
    /// # Ok::<(), lanework::Error>(())
    /// ```
    #[doc(alias = "MaxPairs", alias = "MinPairs")]
    #[track_caller]
    pub fn top_k_pairs<K: RadixKey, V: Pod, S: Source<Item = V>, W: Sink<Item = V>>(
        &self,
        keys: impl Source<Item = K>,
        values: S,
        top: impl Sink<Item = K>,
        top_values: W,
        order: impl TopOrder,
    ) -> Result<()> {
        let mut call = self.call();
        let keys = (keys.reader(&call)?, top.writer(&call)?);
        let (values, top_values) = (values.reader(&call)?, top_values.writer(&call)?);
        let lens = (keys.0.len() as usize, values.len() as usize);
        Error::unless_same_len(("key slice", lens.0), ("value slice", lens.1))?;
        // SAFETY: just checked, and the borrows keep the outputs apart.
        unsafe {
            if const { size_of::<V>() == 4 && S::Reader::IS_SPAN && W::Writer::IS_SPAN } {
                let values = Values(as_span::<u32, _>(values).span());
                top_k(&mut call, keys, (values, as_span(top_values)), order)
            } else {
                top_k(&mut call, keys, (Values(values), top_values), order)
            }
        }
    }

    /// Chooses keys as [`Self::top_k`] does, each with its index in its row. The indices are of any integer
    /// type that holds them.
    ///
    /// ```
    /// # use lanework::{Descending, Device, PerRow, Sorted};
    /// # let stream = Device::emulator().stream()?;
    /// let logits = stream.upload(&[0.1f32, 2.0, 0.7, 4.0, -1.0, 4.0])?;
    /// let (mut best, mut tokens) = (stream.zeros(4)?, stream.zeros::<u32>(4)?);
    /// stream.top_k_indices(&logits, &mut best, &mut tokens, PerRow(3, Descending))?;
    /// assert_eq!(stream.download(&tokens)?, [1, 2, 0, 2]);
    /// # Ok::<(), lanework::Error>(())
    /// ```
    #[doc(alias = "DeviceBatchedTopK", alias = "argpartition")]
    #[track_caller]
    pub fn top_k_indices<K: RadixKey, I: Pod + Step + TryFrom<usize>, W: Sink<Item = I>>(
        &self,
        keys: impl Source<Item = K>,
        top: impl Sink<Item = K>,
        indices: W,
        order: impl TopOrder,
    ) -> Result<()> {
        let mut call = self.call();
        let (keys, indices) = ((keys.reader(&call)?, top.writer(&call)?), indices.writer(&call)?);
        let len = order.row_len().unwrap_or(keys.0.len() as usize);
        if I::try_from(len.saturating_sub(1)).is_err() {
            return Err(Error::NarrowIndices { len, index: std::any::type_name::<I>() });
        }
        // SAFETY: the borrows keep the outputs apart.
        unsafe {
            if const { size_of::<I>() == 4 && W::Writer::IS_SPAN } {
                top_k(&mut call, keys, (Indices::<u32>(PhantomData), as_span(indices)), order)
            } else {
                top_k(&mut call, keys, (Indices(PhantomData), indices), order)
            }
        }
    }
}

/// Reads keys as bits, so that one kernel serves every type of a size.
///
/// # Safety
/// All came from `call`, each key has a companion, and the outputs are apart from everything else.
#[track_caller]
unsafe fn top_k<K: RadixKey, R: Reader<Item = K>, C: Companion, O: TopOrder>(
    call: &mut Call,
    (keys, top): (R, impl Writer<Item = K>),
    (companion, values): (C, impl Writer<Item = C::Item>),
    order: O,
) -> Result<()> {
    let lens = (top.len() as usize, values.len() as usize);
    Error::unless_same_len(("key output", lens.0), ("value or index output", lens.1))?;
    let extent = Extent::new(keys.len(), order.row_len(), top.len())?;
    let (len, order) = (extent.len, order.into_sort_order().key_order::<K>()?);
    let chosen = Chosen { k: extent.k, companion, keys: top, values };
    // SAFETY: the caller's promise, and the lengths were just checked.
    unsafe {
        if const { R::IS_SPAN } {
            let rows = Rows { keys: as_span(keys).span(), len, order, ranking: order.ranking() };
            outputs::select::<O, _, _, _, _, _>(call, extent, rows, chosen)
        } else {
            let rows =
                Rows { keys: Map(keys, bytemuck::cast), len, order, ranking: order.ranking() };
            outputs::select::<O, _, _, _, _, _>(call, extent, rows, chosen)
        }
    }
}
