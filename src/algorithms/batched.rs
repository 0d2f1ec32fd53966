//! Many copies in one call.

use bytemuck::Pod;
use lanework_kernels::device::segmented::{Scattered, Segmentation, SegmentedCopy};
use lanework_kernels::io::{Index, Layout, Reader, Writer};

use crate::stream::Call;
use crate::{Error, Ranges, Result, Scalar, Segments, Sink, Source, Stream};

impl Stream {
    /// Copies each range of `input` to `output`, from the place that `destinations` gives for it.
    ///
    /// The ranges may overlap. The copies may not: where they do, those items are unspecified, and it may be an
    /// error. A range or a copy that is out of bounds is an error at the next wait. Work is shared evenly,
    /// whatever the lengths. Two launches, and 8 bytes of workspace for each range.
    ///
    /// ```
    /// # use lanework::{Device, Ranges};
    /// # let stream = Device::emulator().stream()?;
    /// let (text, mut output) = (stream.upload(b"lanework")?, stream.upload(b"........")?);
    /// let (begins, ends) = (stream.upload(&[4u32, 0])?, stream.upload(&[8u32, 3])?);
    /// stream.batched_copy(&text, Ranges(&begins, &ends), &mut output, &stream.upload(&[0u32, 5])?)?;
    /// assert_eq!(stream.download(&output)?, b"work.lan");
    /// # Ok::<(), lanework::Error>(())
    /// ```
    #[doc(alias = "DeviceMemcpy", alias = "DeviceCopy")]
    #[track_caller]
    pub fn batched_copy<T: Pod>(
        &self,
        input: impl Source<Item = T>,
        ranges: Ranges<impl Source<Item: Index>, impl Source<Item: Index>>,
        output: impl Sink<Item = T>,
        destinations: impl Source<Item: Index>,
    ) -> Result<()> {
        let mut call = self.call();
        let (input, output, begins) =
            (input.reader(&call)?, output.writer(&call)?, destinations.reader(&call)?);
        let (from, count) = ranges.lower(&mut call, input.len())?;
        Error::unless_same_len(
            ("begin slice", count as usize),
            ("destination slice", begins.len() as usize),
        )?;
        let to = Scattered { packed: from.packed, begins };
        // SAFETY: the offsets are the same, and the borrows keep the output apart.
        unsafe { copy_segments(&mut call, (input, from), (output, to)) }.map(drop)
    }
}

/// Returns the number of items.
///
/// # Safety
/// All came from `call`, the two segmentations have the same offsets, and the output is apart.
#[track_caller]
pub(super) unsafe fn copy_segments<T: Pod>(
    call: &mut Call,
    (input, from): (impl Reader<Item = T>, impl Segmentation),
    (output, to): (impl Writer<Item = T>, impl Segmentation),
) -> Result<Scalar<u64>> {
    let (loaded, (scalar, count)) = (call.load()?, call.scalar()?);
    let (tiles, fault) = (loaded.tiles(output.len() as usize)?.max(1), call.fault_word());
    // SAFETY: the caller's promise, with a block per tile.
    unsafe { call.launch(&loaded, tiles, SegmentedCopy { input, from, output, to, count, fault }) }
        .map(|()| scalar)
}
