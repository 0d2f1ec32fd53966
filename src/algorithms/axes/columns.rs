//! Reductions and scans down the columns of matrices.

use bytemuck::Pod;
use lanework_kernels::device::columns::{Bands, Columns, Writes};
use lanework_kernels::device::deferred::Seed;
use lanework_kernels::io::{Reader, Span, SpanMut, Writer};
use lanework_kernels::operator::Monoid;
use lanework_kernels::tuning::{Algorithm, Tuning};

use crate::stream::Call;
use crate::{Error, Result};

/// Row-major matrices that follow one another. None of the numbers is zero.
#[derive(Clone, Copy)]
pub(super) struct Matrices {
    pub count: u64,
    pub rows: u64,
    pub columns: u64,
}

impl Matrices {
    /// Low bands where they are staged, and otherwise only as many as keep the device busy.
    fn bands<T>(self, call: &mut Call) -> Bands {
        let Self { count, rows, columns } = self;
        let tuned = call.tuned(Tuning::table(Algorithm::Columns, size_of::<T>()));
        let (shape, blocks) = (tuned.shape, tuned.blocks * call.properties().multiprocessors);
        // One item per thread would never shrink the matrices.
        let are_staged = columns < shape.lanes.into() && shape.items > 1;
        let wanted = u64::from(blocks * shape.threads).div_ceil(count * columns);
        let height =
            if are_staged { 0 } else { rows.div_ceil(wanted) }.max(shape.items.max(2).into());
        let per_block =
            if are_staged { shape.threads - shape.threads % columns as u32 } else { shape.threads };
        let per_matrix = rows.div_ceil(height);
        Bands {
            rows,
            columns,
            height,
            per_matrix,
            count: count * per_matrix,
            per_block,
            are_staged,
        }
    }
}

/// Writes what `writes` says for whole columns. If they are cut into bands, the bands' totals are reduced or
/// scanned in the same way, in the workspace.
///
/// # Safety
/// Both came from `call`. The input is the matrices, and the output has room, and is apart or for a scan the same.
#[track_caller]
pub(super) unsafe fn combine<T: Pod>(
    call: &mut Call,
    (input, matrices): (impl Reader<Item = T>, Matrices),
    (output, writes): (impl Writer<Item = T>, Writes),
    (operator, seed): (impl Monoid<T>, Seed<T>),
) -> Result<()> {
    let bands = matrices.bands::<T>(call);
    // SAFETY: the caller's promise, and there is a total for each column of each band.
    unsafe {
        let none = SpanMut::new(0, 0).span();
        if bands.per_matrix == 1 {
            return launch(call, (input, bands), (output, writes), (operator, seed), none);
        }
        let totals = call.arrays(|workspace| workspace.array(bands.count * bands.columns))?;
        launch(
            call,
            (input, bands),
            (totals, Writes::Totals),
            (operator, Seed::new(operator.identity())),
            none,
        )?;
        let smaller = (totals.span(), Matrices { rows: bands.per_matrix, ..matrices });
        if writes == Writes::Totals {
            return combine(call, smaller, (output, writes), (operator, seed));
        }
        combine(call, smaller, (totals, Writes::Exclusive), (operator, seed))?;
        launch(call, (input, bands), (output, writes), (operator, seed), totals.span())
    }
}

/// # Safety
/// All came from `call`, and are as [`Columns`] asks.
#[track_caller]
unsafe fn launch<T: Pod>(
    call: &mut Call,
    (input, bands): (impl Reader<Item = T>, Bands),
    (output, writes): (impl Writer<Item = T>, Writes),
    (operator, seed): (impl Monoid<T>, Seed<T>),
    prefixes: Span<T>,
) -> Result<()> {
    let (loaded, blocks) =
        (call.load()?, (bands.count * bands.columns).div_ceil(bands.per_block.into()));
    Error::unless_within("the array's tiles", blocks as usize, loaded.max_blocks().into())?;
    // SAFETY: the caller's promise, with blocks for all columns.
    unsafe {
        call.launch(
            &loaded,
            blocks as u32,
            Columns { input, bands, output, writes, operator, prefixes, seed },
        )
    }
}
