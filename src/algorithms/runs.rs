//! Run-length encoding and decoding.

use std::marker::PhantomData;

use bytemuck::Pod;
use lanework_kernels::device::repeats::{InRun, Repeats, RunStart};
use lanework_kernels::device::segmented::Repeated;
use lanework_kernels::io::{Constant, Fault, Index, Layout, Map, Zip};

use super::batched::copy_segments;
use super::by_key::reduce_runs;
use super::segments::pack;
use crate::sequence::Marks;
use crate::{Count, Error, Input, Keys, Result, Scalar, Sink, Source, Stream, Sum, constant};

impl Stream {
    /// For each run of [`Keys`], writes its first item and its length, as `u32` or
    /// `u64`. Returns the number of runs.
    ///
    /// ```
    /// # use lanework::Device;
    /// # let stream = Device::emulator().stream()?;
    /// let (mut distinct, mut lengths) = (stream.zeros(2)?, stream.zeros::<u32>(2)?);
    /// stream.run_length_encode(&stream.upload(&[5, 5, 5, 1])?, &mut distinct, &mut lengths)?;
    /// assert_eq!((stream.download(&distinct)?, stream.download(&lengths)?), (vec![5, 1], vec![3, 1]));
    /// # Ok::<(), lanework::Error>(())
    /// ```
    #[doc(alias = "DeviceRunLengthEncode")]
    #[track_caller]
    pub fn run_length_encode<T: Pod, N: Count>(
        &self,
        input: impl Keys<Item = T>,
        distinct: impl Sink<Item = T>,
        lengths: impl Sink<Item = N>,
    ) -> Result<Scalar<u64>> {
        let mut call = self.call();
        let keys = input.marks(&call)?;
        let len = keys.reader.len() as usize;
        expect_countable::<N>(len as u64)?;
        let outputs = (distinct.writer(&call)?, lengths.writer(&call)?);
        // SAFETY: the borrows keep the outputs apart.
        unsafe { reduce_runs(&mut call, (keys, constant(N::from(1), len)), outputs, Sum) }
    }

    /// For each run of two or more neighbouring items that are `==`, writes its offset and its length. Returns
    /// the number of such runs. One launch.
    ///
    /// ```
    /// # use lanework::Device;
    /// # let stream = Device::emulator().stream()?;
    /// let (mut offsets, mut lengths) = (stream.zeros::<u32>(2)?, stream.zeros(2)?);
    /// stream.non_trivial_runs(&stream.upload(&[1, 5, 5, 5, 2, 7, 7])?, &mut offsets, &mut lengths)?;
    /// assert_eq!((stream.download(&offsets)?, stream.download(&lengths)?), (vec![1, 5], vec![3, 2]));
    /// # Ok::<(), lanework::Error>(())
    /// ```
    #[doc(alias = "NonTrivialRuns")]
    #[track_caller]
    pub fn non_trivial_runs<N: Count>(
        &self,
        input: impl Source<Item: Pod + PartialEq>,
        offsets: impl Sink<Item = N>,
        lengths: impl Sink<Item = N>,
    ) -> Result<Scalar<u64>> {
        let mut call = self.call();
        let (items, heads) = (Repeats(input.reader(&call)?), RunStart(PhantomData));
        expect_countable::<N>(items.len())?;
        let keys = Marks {
            name: "input",
            reader: Map(items, heads),
            limit: call.no_limit(),
            choice: heads,
        };
        let outputs = (offsets.writer(&call)?, lengths.writer(&call)?);
        // SAFETY: the borrows keep the outputs apart.
        unsafe { reduce_runs(&mut call, (keys, Map(items, InRun(PhantomData))), outputs, Sum) }
    }

    /// Writes each of `values` as many times as its length says, from the start of `output`. Returns the number
    /// written.
    ///
    /// An output that turns out too short is an error at the next wait. Work is shared evenly, whatever the
    /// lengths. Two launches, and 8 bytes of workspace for each run.
    ///
    /// ```
    /// # use lanework::Device;
    /// # let stream = Device::emulator().stream()?;
    /// let (values, lengths) = (stream.upload(&[5, 6, 1])?, stream.upload(&[3u32, 0, 1])?);
    /// let mut output = stream.zeros(5)?;
    /// assert_eq!(stream.run_length_decode(&values, &lengths, &mut output)?.get()?, 4);
    /// assert_eq!(stream.download(&output)?, [5, 5, 5, 1, 0]);
    /// # Ok::<(), lanework::Error>(())
    /// ```
    #[doc(alias = "repeat_interleave")]
    #[track_caller]
    pub fn run_length_decode<T: Pod>(
        &self,
        values: impl Input<Item = T>,
        lengths: impl Source<Item: Index>,
        output: impl Sink<Item = T>,
    ) -> Result<Scalar<u64>> {
        let mut call = self.call();
        let ((values, limit), lengths) = (values.limited_reader(&call)?, lengths.reader(&call)?);
        Error::unless_same_len(
            ("value slice", values.len() as usize),
            ("length slice", lengths.len() as usize),
        )?;
        let (output, ranges) =
            (output.writer(&call)?, Zip(Constant { value: 0u32, len: lengths.len() }, lengths));
        let packed = pack(&mut call, (ranges, limit), (output.len(), Fault::OutputTooShort))?;
        // SAFETY: the offsets are the same, and the borrows keep the output apart.
        unsafe { copy_segments(&mut call, (values, Repeated(packed)), (output, packed)) }
    }
}

fn expect_countable<N: Count>(len: u64) -> Result<()> {
    Error::unless_within(
        "the items, which one run's length must hold,",
        len as usize,
        N::MAX.into(),
    )
}
