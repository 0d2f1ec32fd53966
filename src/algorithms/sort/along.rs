//! Argsort along an axis of an array.

use lanework_kernels::io::{Layout, Reader, SpanMut};
use lanework_kernels::key::{Bits, KeyOrder, RadixKey};

use super::segmented::Each;
use super::{RadixSort, SortIndex, SortOrder, routes};
use crate::algorithms::axes::Array;
use crate::algorithms::axes::rearrange::{densely, rearrange};
use crate::stream::Call;
use crate::{Axis, Chunks, Error, Result, Sink, SliceMut, Source, Stream};

impl Stream {
    /// The [argsort](Self::argsort) along one axis of an array. The indices have its shape, in row-major order.
    ///
    /// It is a [`Self::segmented_argsort`] of rows. Keys that do not lie in such rows are first copied to the
    /// workspace, and along any axis but the last the indices are copied out of it.
    ///
    /// ```
    /// # use lanework::{Ascending, Axis, Device};
    /// # let stream = Device::emulator().stream()?;
    /// let (cells, mut indices) = (stream.upload(&[3.0f32, 4.0, 1.0, 6.0, 2.0, 5.0])?, stream.zeros::<u32>(6)?);
    /// stream.argsort_along(&cells, Axis::new(&[3, 2], 0), &mut indices, Ascending)?;
    /// assert_eq!(stream.download(&indices)?, [1, 0, 2, 2, 0, 1]);
    /// # Ok::<(), lanework::Error>(())
    /// ```
    #[doc(alias = "argsort_dim")]
    #[track_caller]
    pub fn argsort_along<'a, K: RadixKey, I: SortIndex>(
        &self,
        keys: impl Source<Item = K>,
        axis: Axis,
        indices: impl Into<SliceMut<'a, I>>,
        order: impl SortOrder,
    ) -> Result<()> {
        let (mut call, order) = (self.call(), order.key_order::<K>()?);
        let (keys, indices) = (keys.reader(&call)?, indices.into().writer(&call)?);
        let array = axis.over(keys.len())?;
        Error::unless_same_len(
            ("array", array.items() as usize),
            ("index slice", indices.len() as usize),
        )?;
        let rows = array.with_axis_last();
        // SAFETY: the array and the indices were just checked, and the borrows keep them apart.
        unsafe {
            if rows.is_dense() {
                return argsort_rows(&mut call, (keys, &array), indices, order);
            }
            let copy = densely(&mut call, keys, &rows)?;
            argsort_rows(&mut call, (copy, &array), indices, order)
        }
    }
}

/// # Safety
/// Both came from `call`, are apart, and have the array's items. The keys are its lines along the axis.
#[track_caller]
unsafe fn argsort_rows<I: SortIndex, B: Bits>(
    call: &mut Call,
    (keys, array): (impl Reader<Item: RadixKey>, &Array),
    indices: SpanMut<I>,
    order: KeyOrder<B>,
) -> Result<()> {
    let are_rows = array.inner() == 1 || array.len() == 1;
    let in_rows =
        if are_rows { indices } else { call.arrays(|workspace| workspace.array(array.items()))? };
    let route = routes::indices(keys, in_rows, array.len())?;
    // SAFETY: the caller's promise, and the workspace is apart from both.
    unsafe {
        Each::of(Chunks(array.len() as usize)).sort(call, route, order)?;
        if are_rows { Ok(()) } else { rearrange(call, in_rows.span(), &array.of_rows(), indices) }
    }
}
