//! Selection, partition and removal of repeats.

use std::marker::PhantomData;

use bytemuck::Pod;
use lanework_kernels::device::choice::{Choice, Distinct, DistinctBy, Matching, NonZero};
use lanework_kernels::device::compact::Nowhere;
use lanework_kernels::device::deferred::Limit;
use lanework_kernels::device::select::{Column, Select, Split};
use lanework_kernels::io::{Constant, Layout, SpanMut};

use crate::stream::Call;
use crate::{Error, InPlace, Input, Result, Scalar, Sink, Source, Stream};

impl Stream {
    /// Writes the items that `keep` accepts to the start of `output`, in order, and returns their number.
    ///
    /// An output that turns out too short is an error at the next wait. One launch.
    ///
    /// ```
    /// # use lanework::{Device, counting};
    /// # let stream = Device::emulator().stream()?;
    /// let mut output = stream.zeros(4)?;
    /// let kept = stream.select(counting(0..10u32), &mut output, |n| n % 4 == 1)?;
    /// assert_eq!((kept.get()?, stream.download(&output)?), (3, vec![1, 5, 9, 0]));
    /// # Ok::<(), lanework::Error>(())
    /// ```
    #[doc(alias = "DeviceSelect", alias = "filter", alias = "compact")]
    #[track_caller]
    pub fn select<T: Pod>(
        &self,
        input: impl Input<Item = T>,
        output: impl Sink<Item = T>,
        keep: impl Fn(T) -> bool + Copy + Send + Sync,
    ) -> Result<Scalar<u64>> {
        self.pick(input, output, Matching(keep))
    }

    /// A [selection](Self::select) that overwrites the start of its input. The rest stays as it was.
    #[track_caller]
    pub fn select_in_place<T: Pod>(
        &self,
        items: impl InPlace<Item = T>,
        keep: impl Fn(T) -> bool + Copy + Send + Sync,
    ) -> Result<Scalar<u64>> {
        let mut call = self.call();
        let (items, limit) = items.limited_items(&call)?;
        // SAFETY: the picked items go to the input's own.
        unsafe {
            launch_keys(&mut call, (Split(items.span(), items, nowhere()), limit), Matching(keep))
        }
    }

    /// A [selection](Self::select) of the items whose flag is not zero. For `bool`s, such as those of a
    /// [`bit_mask`](crate::bit_mask), pass `flags.map(u8::from)`.
    ///
    /// ```
    /// # use lanework::Device;
    /// # let stream = Device::emulator().stream()?;
    /// let (items, flags) = (stream.upload(&[1.5f32, 2.5, 3.5])?, stream.upload(&[1, 0, 9])?);
    /// let mut output = stream.zeros(2)?;
    /// stream.select_flagged(&items, &flags, &mut output)?;
    /// assert_eq!(stream.download(&output)?, [1.5, 3.5]);
    /// # Ok::<(), lanework::Error>(())
    /// ```
    #[track_caller]
    pub fn select_flagged<T: Pod>(
        &self,
        input: impl Input<Item = T>,
        flags: impl Source<Item = u8>,
        output: impl Sink<Item = T>,
    ) -> Result<Scalar<u64>> {
        let mut call = self.call();
        let (input, limit) = input.limited_reader(&call)?;
        let (flags, values) = (
            Split(flags.reader(&call)?, nowhere(), nowhere()),
            Split(input, output.writer(&call)?, nowhere()),
        );
        // SAFETY: the borrows keep the output apart.
        unsafe { launch(&mut call, ("flag slice", flags, limit), NonZero, values) }
    }

    /// Like [`Self::select`], and writes the other items to the start of `rejected`, in order too.
    ///
    /// ```
    /// # use lanework::{Device, counting};
    /// # let stream = Device::emulator().stream()?;
    /// let (mut even, mut odd) = (stream.zeros(3)?, stream.zeros(2)?);
    /// stream.partition(counting(0..5u32), &mut even, &mut odd, |n| n % 2 == 0)?;
    /// assert_eq!((stream.download(&even)?, stream.download(&odd)?), (vec![0, 2, 4], vec![1, 3]));
    /// # Ok::<(), lanework::Error>(())
    /// ```
    #[doc(alias = "DevicePartition")]
    #[track_caller]
    pub fn partition<T: Pod>(
        &self,
        input: impl Input<Item = T>,
        kept: impl Sink<Item = T>,
        rejected: impl Sink<Item = T>,
        keep: impl Fn(T) -> bool + Copy + Send + Sync,
    ) -> Result<Scalar<u64>> {
        let mut call = self.call();
        let (input, limit) = input.limited_reader(&call)?;
        let keys = Split(input, kept.writer(&call)?, rejected.writer(&call)?);
        // SAFETY: the borrows keep the outputs apart.
        unsafe { launch_keys(&mut call, (keys, limit), Matching(keep)) }
    }

    /// [Selects](Self::select) each item that is not `==` to the one before it.
    ///
    /// ```
    /// # use lanework::Device;
    /// # let stream = Device::emulator().stream()?;
    /// let (items, mut output) = (stream.upload(&[7u32, 7, 2, 7])?, stream.zeros(3)?);
    /// stream.unique(&items, &mut output)?;
    /// assert_eq!(stream.download(&output)?, [7, 2, 7]);
    /// # Ok::<(), lanework::Error>(())
    /// ```
    #[doc(alias = "dedup")]
    #[track_caller]
    pub fn unique<T: Pod + PartialEq>(
        &self,
        input: impl Input<Item = T>,
        output: impl Sink<Item = T>,
    ) -> Result<Scalar<u64>> {
        self.pick(input, output, Distinct)
    }

    /// Like [`Self::unique`], and drops each item for which `same(previous, item)` holds, where `previous`
    /// is its neighbour in the input.
    #[track_caller]
    pub fn unique_by<T: Pod>(
        &self,
        input: impl Input<Item = T>,
        output: impl Sink<Item = T>,
        same: impl Fn(T, T) -> bool + Copy + Send + Sync,
    ) -> Result<Scalar<u64>> {
        self.pick(input, output, DistinctBy(same))
    }

    /// Like [`Self::unique`] on the keys, and keeps the value of each key that it keeps.
    #[track_caller]
    pub fn unique_by_key<K: Pod + PartialEq, V: Pod>(
        &self,
        keys: impl Input<Item = K>,
        values: impl Source<Item = V>,
        kept_keys: impl Sink<Item = K>,
        kept_values: impl Sink<Item = V>,
    ) -> Result<Scalar<u64>> {
        let mut call = self.call();
        let (keys, limit) = keys.limited_reader(&call)?;
        let keys = Split(keys, kept_keys.writer(&call)?, nowhere());
        let values = Split(values.reader(&call)?, kept_values.writer(&call)?, nowhere());
        // SAFETY: the borrows keep the outputs apart.
        unsafe { launch(&mut call, ("key slice", keys, limit), Distinct, values) }
    }

    #[track_caller]
    fn pick<T: Pod>(
        &self,
        input: impl Input<Item = T>,
        output: impl Sink<Item = T>,
        choice: impl Choice<T>,
    ) -> Result<Scalar<u64>> {
        let mut call = self.call();
        let (input, limit) = input.limited_reader(&call)?;
        let keys = Split(input, output.writer(&call)?, nowhere());
        // SAFETY: the borrows keep the output apart.
        unsafe { launch_keys(&mut call, (keys, limit), choice) }
    }
}

pub(super) fn nowhere<T>() -> Nowhere<T> {
    Nowhere(PhantomData)
}

/// # Safety
/// As for [`launch`].
#[track_caller]
unsafe fn launch_keys<K: Column>(
    call: &mut Call,
    (keys, limit): (K, Limit),
    choice: impl Choice<K::Item>,
) -> Result<Scalar<u64>> {
    let no_values = Split(Constant { value: (), len: keys.input().len() }, nowhere(), nowhere());
    // SAFETY: the caller's promise.
    unsafe { launch(call, ("input", keys, limit), choice, no_values) }
}

/// # Safety
/// All came from `call`. Outputs are apart from the inputs, except that picked keys may go to the keys' own.
#[track_caller]
unsafe fn launch<K: Column>(
    call: &mut Call,
    keys: (&'static str, K, Limit),
    choice: impl Choice<K::Item>,
    values: impl Column,
) -> Result<Scalar<u64>> {
    let (scalar, count) = call.scalar()?;
    // SAFETY: the caller's promise, and a scalar is one item.
    unsafe { launch_counting_into(call, keys, choice, values, count) }.map(|()| scalar)
}

/// # Safety
/// As for [`launch`], and `count` is one item.
#[track_caller]
pub(super) unsafe fn launch_counting_into<K: Column>(
    call: &mut Call,
    (name, keys, limit): (&'static str, K, Limit),
    choice: impl Choice<K::Item>,
    values: impl Column,
    count: SpanMut<u64>,
) -> Result<()> {
    let len = keys.input().len() as usize;
    Error::unless_same_len((name, len), ("value slice", values.input().len() as usize))?;
    let loaded = call.load()?;
    let tiles = loaded.tiles(len)?.max(1);
    let state = call.look_back_state::<u64>(loaded.shape(), tiles)?;
    let kernel = Select { keys, limit, choice, values, count, fault: call.fault_word(), state };
    // SAFETY: the caller's promise, with a block per tile and the state that they need.
    unsafe { call.launch(&loaded, tiles, kernel) }
}
