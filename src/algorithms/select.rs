//! Selection, partition and removal of repeats.

use std::marker::PhantomData;

use bytemuck::Pod;
use lanework_kernels::device::choice::{Choice, Matching, NonZero};
use lanework_kernels::device::compact::Nowhere;
use lanework_kernels::device::deferred::Limit;
use lanework_kernels::device::select::{Column, Select, Split};
use lanework_kernels::io::{Constant, Layout, Reader, SpanMut, Writer};

use crate::sequence::Marks;
use crate::stream::Call;
use crate::{Error, Flag, InPlace, Input, Keys, Result, Scalar, Sink, Source, Stream};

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
        let mut call = self.call();
        let (input, output) = (matching(input.limited_reader(&call)?, keep), output.writer(&call)?);
        // SAFETY: the borrows keep the output apart.
        unsafe { launch_keys(&mut call, input, (output, nowhere())) }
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
        unsafe { launch_keys(&mut call, matching((items.span(), limit), keep), (items, nowhere())) }
    }

    /// A [selection](Self::select) of the items whose [`Flag`] is set.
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
        flags: impl Source<Item: Flag>,
        output: impl Sink<Item = T>,
    ) -> Result<Scalar<u64>> {
        let mut call = self.call();
        let (input, limit) = input.limited_reader(&call)?;
        let values = Split(input, output.writer(&call)?, nowhere());
        // SAFETY: the borrows keep the output apart.
        unsafe { launch_flagged(&mut call, (flags, limit), values) }
    }

    /// A [selection by flags](Self::select_flagged) that overwrites the start of its input.
    #[track_caller]
    pub fn select_flagged_in_place<T: Pod>(
        &self,
        items: impl InPlace<Item = T>,
        flags: impl Source<Item: Flag>,
    ) -> Result<Scalar<u64>> {
        let mut call = self.call();
        let (items, limit) = items.limited_items(&call)?;
        // SAFETY: the picked items go to the input's own.
        unsafe { launch_flagged(&mut call, (flags, limit), Split(items.span(), items, nowhere())) }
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
        let input = matching(input.limited_reader(&call)?, keep);
        let outputs = (kept.writer(&call)?, rejected.writer(&call)?);
        // SAFETY: the borrows keep the outputs apart.
        unsafe { launch_keys(&mut call, input, outputs) }
    }

    /// A [partition](Self::partition) that keeps the items whose [`Flag`] is set.
    #[track_caller]
    pub fn partition_flagged<T: Pod>(
        &self,
        input: impl Input<Item = T>,
        flags: impl Source<Item: Flag>,
        kept: impl Sink<Item = T>,
        rejected: impl Sink<Item = T>,
    ) -> Result<Scalar<u64>> {
        let mut call = self.call();
        let (input, limit) = input.limited_reader(&call)?;
        let values = Split(input, kept.writer(&call)?, rejected.writer(&call)?);
        // SAFETY: the borrows keep the outputs apart.
        unsafe { launch_flagged(&mut call, (flags, limit), values) }
    }

    /// [Selects](Self::select) the first of each run of [`Keys`].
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
    pub fn unique<T: Pod>(
        &self,
        input: impl Keys<Item = T>,
        output: impl Sink<Item = T>,
    ) -> Result<Scalar<u64>> {
        let mut call = self.call();
        let (input, output) = (input.marks(&call)?, output.writer(&call)?);
        // SAFETY: the borrows keep the output apart.
        unsafe { launch_keys(&mut call, input, (output, nowhere())) }
    }

    /// Like [`Self::unique`] on the keys, and keeps the value of each key that it keeps.
    #[track_caller]
    pub fn unique_by_key<K: Pod, V: Pod>(
        &self,
        keys: impl Keys<Item = K>,
        values: impl Source<Item = V>,
        kept_keys: impl Sink<Item = K>,
        kept_values: impl Sink<Item = V>,
    ) -> Result<Scalar<u64>> {
        let mut call = self.call();
        let (keys, kept_keys) = (keys.marks(&call)?, kept_keys.writer(&call)?);
        let values = Split(values.reader(&call)?, kept_values.writer(&call)?, nowhere());
        // SAFETY: the borrows keep the outputs apart.
        unsafe { launch(&mut call, keys, (kept_keys, nowhere()), values) }
    }
}

pub(super) fn nowhere<T>() -> Nowhere<T> {
    Nowhere(PhantomData)
}

fn matching<R, F>((reader, limit): (R, Limit), keep: F) -> Marks<R, Matching<F>> {
    Marks { name: "input", reader, limit, choice: Matching(keep) }
}

pub(super) type FlagBytes<S> = <<S as Source>::Item as Flag>::Bytes<<S as Source>::Reader>;

pub(super) fn flag_marks<S: Source<Item: Flag>, C>(
    call: &Call,
    flags: &S,
    limit: Limit,
    choice: C,
) -> Result<Marks<FlagBytes<S>, C>> {
    Ok(Marks { name: "flag slice", reader: Flag::bytes(flags.reader(call)?), limit, choice })
}

/// # Safety
/// As for [`launch`].
#[track_caller]
unsafe fn launch_flagged(
    call: &mut Call,
    (flags, limit): (impl Source<Item: Flag>, Limit),
    values: impl Column,
) -> Result<Scalar<u64>> {
    let flags = flag_marks(call, &flags, limit, NonZero)?;
    // SAFETY: the caller's promise.
    unsafe { launch(call, flags, (nowhere(), nowhere()), values) }
}

/// # Safety
/// As for [`launch`].
#[track_caller]
unsafe fn launch_keys<T: Pod>(
    call: &mut Call,
    keys: Marks<impl Reader<Item = T>, impl Choice<T>>,
    outputs: (impl Writer<Item = T>, impl Writer<Item = T>),
) -> Result<Scalar<u64>> {
    let no_values = Split(Constant { value: (), len: keys.reader.len() }, nowhere(), nowhere());
    // SAFETY: the caller's promise.
    unsafe { launch(call, keys, outputs, no_values) }
}

/// # Safety
/// All came from `call`. Outputs are apart from the inputs, except that picked items may go to their input's own
/// if the choice compares none.
#[track_caller]
unsafe fn launch<T: Pod>(
    call: &mut Call,
    keys: Marks<impl Reader<Item = T>, impl Choice<T>>,
    outputs: (impl Writer<Item = T>, impl Writer<Item = T>),
    values: impl Column,
) -> Result<Scalar<u64>> {
    let (scalar, count) = call.scalar()?;
    // SAFETY: the caller's promise, and a scalar is one item.
    unsafe { launch_counting_into(call, keys, outputs, values, count) }.map(|()| scalar)
}

/// # Safety
/// As for [`launch`], and `count` is one item.
#[track_caller]
pub(super) unsafe fn launch_counting_into<T: Pod>(
    call: &mut Call,
    Marks { name, reader, limit, choice }: Marks<impl Reader<Item = T>, impl Choice<T>>,
    (picked, others): (impl Writer<Item = T>, impl Writer<Item = T>),
    values: impl Column,
    count: SpanMut<u64>,
) -> Result<()> {
    let (len, keys) = (reader.len() as usize, Split(reader, picked, others));
    Error::unless_same_len((name, len), ("value slice", values.input().len() as usize))?;
    let loaded = call.load()?;
    let tiles = loaded.tiles(len)?.max(1);
    let state = call.look_back_state::<u64>(loaded.shape(), tiles)?;
    let kernel = Select { keys, limit, choice, values, count, fault: call.fault_word(), state };
    // SAFETY: the caller's promise, with a block per tile and the state that they need.
    unsafe { call.launch(&loaded, tiles, kernel) }
}
