//! Copies strided arrays into row-major order.

use bytemuck::Pod;
use lanework_kernels::device::rearrange::{Dimension, MAX_RANK, Rearrange};
use lanework_kernels::io::{Reader, Span, Writer};

use super::Array;
use crate::stream::Call;
use crate::{Error, Result};

/// Rows of this many items fill whole lines of memory.
const LINE: u64 = 32;

/// Enqueues a row-major copy of the array in the workspace.
///
/// # Safety
/// The input came from `call`, and the array was checked against it.
#[track_caller]
pub(crate) unsafe fn densely<T: Pod>(
    call: &mut Call,
    input: impl Reader<Item = T>,
    array: &Array,
) -> Result<Span<T>> {
    let copy = call.arrays(|workspace| workspace.array(array.items()))?;
    // SAFETY: the caller's promise, and the copy is long enough and apart.
    unsafe { rearrange(call, input, array, copy) }.map(|()| copy.span())
}

/// Enqueues a copy of the array to `output`, in row-major order, that is coalesced at both ends.
///
/// # Safety
/// As for [`densely`], and the output came from `call`, has the array's items and is apart.
#[track_caller]
pub(crate) unsafe fn rearrange<T: Pod>(
    call: &mut Call,
    input: impl Reader<Item = T>,
    array: &Array,
    output: impl Writer<Item = T>,
) -> Result<()> {
    let loaded = call.load()?;
    if array.items() == 0 {
        return Ok(());
    }
    let [columns, mut rows @ ..] = merged(array);
    rows.sort_unstable_by_key(|row| (row.len == 1, row.from == 0, row.from));
    let row_count = array.items() / columns.len;

    // As wide as leaves room for a line of the input's quickest dimension, and then as high as fits.
    let shift_for = |len: u64| len.next_power_of_two().ilog2();
    let (shape, line_shift) = (
        loaded.shape(),
        if rows[0].from < columns.from { shift_for(rows[0].len.min(LINE)) } else { 0 },
    );
    let width_shift = shift_for(columns.len).min(shape.tile().ilog2().saturating_sub(line_shift));
    let height_shift = (shape.tile().ilog2() - width_shift).min(shape.threads.ilog2());
    let column_tiles = columns.len.div_ceil(1 << width_shift);
    let blocks = column_tiles * row_count.div_ceil(1 << height_shift);
    Error::unless_within("the array's tiles", blocks as usize, loaded.max_blocks().into())?;

    let column_tiles = column_tiles as u32;
    let kernel = Rearrange {
        input,
        output,
        columns,
        rows,
        row_count,
        width_shift,
        height_shift,
        column_tiles,
    };
    // SAFETY: the caller's promise, with a block per tile.
    unsafe { call.launch(&loaded, blocks as u32, kernel) }
}

/// The dimensions from the last to the first, with neighbours that are one in the input too made one.
fn merged(array: &Array) -> [Dimension; MAX_RANK] {
    let (mut merged, mut count) = ([Dimension { len: 1, from: 1, to: 1 }; MAX_RANK], 0usize);
    for &(len, from) in array.dimensions().iter().rev().filter(|&&(len, _)| len > 1) {
        let last = &mut merged[count.saturating_sub(1)];
        if count > 0 && from == last.len * last.from {
            last.len *= len;
        } else {
            merged[count] = Dimension { len, from, to: last.len * last.to };
            count += 1;
        }
    }
    merged
}
