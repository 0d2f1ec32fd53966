//! Elementwise work.

use bytemuck::Pod;
use lanework_kernels::device::deferred::Limit;
use lanework_kernels::device::transform::Transform;
use lanework_kernels::io::{Reader, Writer};

use crate::stream::Call;
use crate::{Error, Input, Result, Sink, Stream};

impl Stream {
    /// Writes each item of `input` to `output`. The work is in their adaptors: `map` and `zip` compute,
    /// [`constant`](crate::constant) fills, and `gather` and [`scatter`](crate::scatter) permute. One launch.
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
    #[doc(alias = "DeviceTransform", alias = "fill")]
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
            loaded.tiles(input.len() as usize)?,
            Transform { input, limit, output },
        )
    }
}
