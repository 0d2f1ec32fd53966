//! Elementwise work.

use bytemuck::Pod;
use lanework_kernels::device::deferred::Limit;
use lanework_kernels::device::for_each::ForEach;
use lanework_kernels::device::transform::Transform;
use lanework_kernels::io::{Layout, Map, Reader, Writer};

use crate::stream::Call;
use crate::{Error, InPlace, Input, Result, Sink, Stream, constant};

impl Stream {
    /// Writes each item of `input` to `output`. The work is in their adaptors: `map` and `zip` compute,
    /// and `gather` and [`scatter`](crate::scatter) permute. One launch.
    ///
    /// ```
    /// # use lanework::{Device, Source};
    /// # let stream = Device::emulator().stream()?;
    /// let (x, y) = (stream.upload(&[1.0f32, 2.0])?, stream.upload(&[10.0f32, 20.0])?);
    /// let mut sums = stream.zeros(2)?;
    /// stream.transform(x.zip(&y).map(|(x, y)| 2.0 * x + y), &mut sums)?;
    /// assert_eq!(stream.download(&sums)?, [12.0, 24.0]);
    /// # Ok::<(), lanework::Error>(())
    /// ```
    #[doc(alias = "DeviceTransform")]
    #[track_caller]
    pub fn transform<T: Pod>(
        &self,
        input: impl Input<Item = T>,
        output: impl Sink<Item = T>,
    ) -> Result<()> {
        let mut call = self.call();
        let (input, output) = (input.limited_reader(&call)?, output.writer(&call)?);
        // SAFETY: the borrows keep the two apart.
        unsafe { launch(&mut call, input, output) }
    }

    /// Replaces each item with `function` of it, which may be called more than once for an item.
    ///
    /// ```
    /// # use lanework::Device;
    /// # let stream = Device::emulator().stream()?;
    /// let mut items = stream.zeros::<u32>(3)?;
    /// stream.fill(items.slice_mut(1..), 4)?;
    /// stream.transform_in_place(&mut items, |item| item + 1)?;
    /// assert_eq!(stream.download(&items)?, [1, 5, 5]);
    /// # Ok::<(), lanework::Error>(())
    /// ```
    #[track_caller]
    pub fn transform_in_place<T: Pod>(
        &self,
        items: impl InPlace<Item = T>,
        function: impl Fn(T) -> T + Copy + Send + Sync,
    ) -> Result<()> {
        let mut call = self.call();
        let (items, limit) = items.limited_items(&call)?;
        // SAFETY: the two are the same items.
        unsafe { launch(&mut call, (Map(items.span(), function), limit), items) }
    }

    /// Writes `value` to all of `output`.
    #[track_caller]
    pub fn fill<T: Pod + Send + Sync>(&self, output: impl Sink<Item = T>, value: T) -> Result<()> {
        let mut call = self.call();
        let output = output.writer(&call)?;
        let input = (constant(value, output.len() as usize), call.no_limit());
        // SAFETY: the input has no memory.
        unsafe { launch(&mut call, input, output) }
    }

    /// Calls `visit` once for each item, in no order. It may capture [`ViewMut`](crate::ViewMut)s and write them.
    ///
    /// ```
    /// # use lanework::{Device, Source, kernel::Scope};
    /// # let stream = Device::emulator().stream()?;
    /// let (shops, sales) = (stream.upload(&[1u8, 0, 1])?, stream.upload(&[5u32, 6, 7])?);
    /// let mut totals = stream.zeros::<u32>(2)?;
    /// let view = totals.view_mut();
    /// let add = move |(shop, sale): (u8, u32)| _ = view.atomic(shop.into(), Scope::Device).fetch_add(sale);
    /// // SAFETY: every access is atomic.
    /// unsafe { stream.for_each(shops.zip(&sales), add)? };
    /// assert_eq!(stream.download(&totals)?, [6, 12]);
    /// # Ok::<(), lanework::Error>(())
    /// ```
    ///
    /// # Safety
    /// No call of `visit` writes an item that another accesses, unless both do so atomically, or waits for another.
    #[doc(alias = "DeviceFor")]
    #[track_caller]
    pub unsafe fn for_each<T>(
        &self,
        input: impl Input<Item = T>,
        visit: impl Fn(T) + Copy,
    ) -> Result<()> {
        let mut call = self.call();
        let ((input, limit), loaded) = (input.limited_reader(&call)?, call.load()?);
        // SAFETY: the caller's promise, with a block per tile.
        unsafe {
            call.launch(
                &loaded,
                loaded.limited_tiles(input.len() as usize, limit)?,
                ForEach { input, limit, visit },
            )
        }
    }
}

/// # Safety
/// Both came from `call`, and are the same items or apart.
#[track_caller]
pub(super) unsafe fn launch<T: Pod>(
    call: &mut Call,
    (input, limit): (impl Reader<Item = T>, Limit),
    output: impl Writer<Item = T>,
) -> Result<()> {
    let loaded = call.load()?;
    Error::unless_same_len(("input", input.len() as usize), ("output", output.len() as usize))?;
    // SAFETY: the caller's promise, with a block per tile.
    unsafe {
        call.launch(
            &loaded,
            loaded.limited_tiles(input.len() as usize, limit)?,
            Transform { input, limit, output },
        )
    }
}
