//! Differences between neighbours.

use std::num::NonZeroU64;

use bytemuck::Pod;
use lanework_kernels::device::adjacent::AdjacentDifference;
use lanework_kernels::io::{Layout, Reader, Reversed, Strided, Window, Writer};
use lanework_kernels::tuning::{Algorithm, Tuning};

use super::transform;
use crate::stream::Call;
use crate::{Error, Result, Sink, SliceMut, Source, Stream};

impl Stream {
    /// Sets each output to `difference(item, the item before)`. The first is the first item. One launch.
    ///
    /// ```
    /// # use lanework::Device;
    /// # let stream = Device::emulator().stream()?;
    /// let (mut times, mut gaps) = (stream.upload(&[10, 13, 19])?, stream.zeros(3)?);
    /// stream.adjacent_difference_left(&times, &mut gaps, |time, before| time - before)?;
    /// assert_eq!(stream.download(&gaps)?, [10, 3, 6]);
    /// stream.adjacent_difference_right_in_place(&mut times, |time, after| after - time)?;
    /// assert_eq!(stream.download(&times)?, [3, 6, 19]);
    /// # Ok::<(), lanework::Error>(())
    /// ```
    #[doc(alias = "DeviceAdjacentDifference", alias = "diff")]
    #[track_caller]
    pub fn adjacent_difference_left<T: Pod>(
        &self,
        input: impl Source<Item = T>,
        output: impl Sink<Item = T>,
        difference: impl Fn(T, T) -> T + Copy + Send + Sync,
    ) -> Result<()> {
        let mut call = self.call();
        let (input, output) = (input.reader(&call)?, output.writer(&call)?);
        let edges = edges(&mut call, input);
        // SAFETY: the borrows keep the two apart.
        unsafe { launch(&mut call, (input, edges), output, difference) }
    }

    /// Sets each output to `difference(item, the item after)`. The last is the last item.
    #[track_caller]
    pub fn adjacent_difference_right<T: Pod>(
        &self,
        input: impl Source<Item = T>,
        output: impl Sink<Item = T>,
        difference: impl Fn(T, T) -> T + Copy + Send + Sync,
    ) -> Result<()> {
        self.adjacent_difference_left(Reversed(input), Reversed(output), difference)
    }

    /// An [adjacent difference](Self::adjacent_difference_left) that overwrites its input. It takes a second
    /// launch, and a workspace for one item in some hundreds.
    #[track_caller]
    pub fn adjacent_difference_left_in_place<'a, T: Pod>(
        &self,
        items: impl Into<SliceMut<'a, T>>,
        difference: impl Fn(T, T) -> T + Copy + Send + Sync,
    ) -> Result<()> {
        let mut call = self.call();
        let items = items.into().writer(&call)?;
        // SAFETY: the two are the same items.
        unsafe { overwrite(&mut call, items.span(), items, difference) }
    }

    /// The same, for [`Self::adjacent_difference_right`].
    #[track_caller]
    pub fn adjacent_difference_right_in_place<'a, T: Pod>(
        &self,
        items: impl Into<SliceMut<'a, T>>,
        difference: impl Fn(T, T) -> T + Copy + Send + Sync,
    ) -> Result<()> {
        let mut call = self.call();
        let items = items.into().writer(&call)?;
        // SAFETY: the two are the same items.
        unsafe { overwrite(&mut call, Reversed(items.span()), Reversed(items), difference) }
    }
}

/// The items that one warp writes and the next reads.
fn edges<R: Reader>(call: &mut Call, input: R) -> Strided<Window<R>> {
    let shape = call.tuned(Tuning::table(Algorithm::Adjacent, size_of::<R::Item>())).shape;
    let each = NonZeroU64::new((shape.lanes * shape.items).into()).expect("a warp has items");
    Strided::new(Window::new(input, each.get() - 1..u64::MAX), each)
}

/// # Safety
/// Both came from `call`, and are the same items.
#[track_caller]
unsafe fn overwrite<T: Pod>(
    call: &mut Call,
    input: impl Reader<Item = T>,
    output: impl Writer<Item = T>,
    difference: impl Fn(T, T) -> T + Copy,
) -> Result<()> {
    let edges = (edges(call, input), call.no_limit());
    let copy = call.arrays(|workspace| workspace.array(edges.0.len()))?;
    // SAFETY: the caller's promise, and the copy is apart.
    unsafe {
        transform::launch(call, edges, copy)?;
        launch(call, (input, copy.span()), output, difference)
    }
}

/// # Safety
/// All came from `call`. The output is the input or apart from it, and is apart from its [`edges`].
#[track_caller]
unsafe fn launch<T: Pod>(
    call: &mut Call,
    (input, edges): (impl Reader<Item = T>, impl Reader<Item = T>),
    output: impl Writer<Item = T>,
    difference: impl Fn(T, T) -> T + Copy,
) -> Result<()> {
    let (loaded, len) = (call.load()?, input.len() as usize);
    Error::unless_same_len(("input", len), ("output", output.len() as usize))?;
    // SAFETY: the caller's promise, with a block per tile.
    unsafe {
        call.launch(
            &loaded,
            loaded.tiles(len)?,
            AdjacentDifference { input, edges, output, difference },
        )
    }
}
