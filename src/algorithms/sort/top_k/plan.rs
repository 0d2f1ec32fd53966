//! Chooses the route of a selection, and launches it.

use lanework_kernels::device::top_k::{
    Boards, Candidates, Chosen, Companion, Rows, TopKFilter, TopKSample, TopKSelect, TopKShort,
};
use lanework_kernels::io::{Layout, Reader, Span, Writer};
use lanework_kernels::kernel::Kernel;
use lanework_kernels::key::Bits;

use crate::algorithms::sort::MAX_KEYS;
use crate::stream::{Call, Workspace};
use crate::{Error, Result};

/// A sample costs a sector of memory, so they are at least this many keys apart.
const MIN_STRIDE: u64 = 64;
/// A row is thinned if its candidates need no more than one part in this many.
const MIN_THINNING: u64 = 16;

/// The sizes of a selection.
#[derive(Clone, Copy)]
pub struct Extent {
    pub rows: u64,
    pub len: u64,
    pub k: u64,
}

impl Extent {
    pub fn new(keys: u64, row_len: Option<usize>, top: u64) -> Result<Self> {
        Error::unless_within("the keys", keys as usize, MAX_KEYS)?;
        let len = row_len.map_or(keys, |len| len as u64);
        let rows = keys.checked_div(len).unwrap_or(0);
        let k = top.checked_div(rows).unwrap_or(top);
        if rows * len != keys || rows * k != top && row_len.is_some() {
            return Err(Error::UnevenRows { keys, row_len: len, top });
        }
        if k > len {
            return Err(Error::TooFewKeys { k, len });
        }
        Ok(Self { rows, len, k })
    }
}

/// How rows are sampled, and the room for each one's candidates.
#[derive(Clone, Copy)]
struct Thinning {
    stride: u32,
    rank: u32,
    room: u32,
}

impl Thinning {
    /// The samples among the first `k` keys vary no more than a Poisson count. Each margin fails for about
    /// one row in ten thousand, which then takes the slow route.
    fn new(Extent { len, k, .. }: Extent, tile: u64) -> Option<Self> {
        let stride = len.div_ceil(tile).max(MIN_STRIDE);
        let expected = k as f64 / stride as f64;
        let rank = (expected + 3.5 * expected.sqrt() + 2.0).ceil();
        let room = ((rank + 4.0 * rank.sqrt() + 5.0) as u64 * stride).next_multiple_of(64);
        (len <= u32::MAX.into() && room <= len / MIN_THINNING).then_some(Self {
            stride: stride as u32,
            rank: rank as u32,
            room: room as u32,
        })
    }
}

/// The route of rows that are too long for a warp.
struct Plan {
    rows: u64,
    parts: u32,
    thinning: Option<Thinning>,
}

impl Plan {
    fn new<B: Bits>(call: &mut Call, extent: Extent) -> Self {
        let tuned = call.tuned(TopKSample::<Span<B>>::TUNING);
        let (rows, tile) = (extent.rows, tuned.shape.tile().into());
        let tiles = extent.len.div_ceil(tile);
        if tiles <= TopKSelect::<Span<B>, ()>::LONE_TILES.into() {
            return Self { rows, parts: 1, thinning: None };
        }
        let resident = u64::from(call.properties().multiprocessors * tuned.blocks);
        let parts = (resident / rows).min(tiles).max((extent.len >> 31) + 1) as u32;
        Self { rows, parts, thinning: Thinning::new(extent, tile) }
    }

    fn lay_out<B: Bits>(&self, workspace: &mut Workspace, passes: u32) -> (Boards, Candidates<B>) {
        let Self { rows, parts, thinning } = *self;
        let words = workspace.array(rows * u64::from(Boards::words_per_row(parts, passes)));
        let (rows, room) = thinning.map_or((0, 0), |thinning| (rows, thinning.room));
        let candidates = Candidates {
            room,
            cuts: workspace.array(rows),
            last_ties: workspace.array(rows),
            counts: workspace.array(rows),
            keys: workspace.array(rows * u64::from(room)),
            indices: workspace.array(rows * u64::from(room)),
        };
        (Boards { words, parts, passes }, candidates)
    }

    fn bytes<B: Bits>(&self, passes: u32) -> usize {
        if self.parts == 1 && self.thinning.is_none() {
            return 0;
        }
        Workspace::measure(|workspace| self.lay_out::<B>(workspace, passes))
    }
}

/// # Safety
/// All came from `call`, the outputs are apart from everything else, and `extent` describes them.
#[track_caller]
pub unsafe fn select<B: Bits, C: Companion>(
    call: &mut Call,
    extent: Extent,
    rows: Rows<impl Reader<Item = B>>,
    chosen: Chosen<C, impl Writer<Item = B>, impl Writer<Item = C::Item>>,
) -> Result<()> {
    let blocks = |count: u64, limit: u32| {
        Error::unless_within("the blocks", count as usize, limit.into()).map(|()| count as u32)
    };
    if extent.len <= TopKShort::<Span<B>, ()>::LONGEST {
        let (short, kernel) = (call.load()?, TopKShort { rows, chosen });
        let threads = if extent.k == 0 { 0 } else { extent.rows * u64::from(kernel.lanes()) };
        let blocks = blocks(threads.div_ceil(short.shape().threads.into()), short.max_blocks())?;
        // SAFETY: the caller's promise, and the rows are short enough.
        return unsafe { call.launch(&short, blocks, kernel) };
    }

    let select = call.load()?;
    if extent.k == 0 {
        return Ok(());
    }
    select.tiles(extent.len as usize)?;
    let (plan, passes) = (Plan::new::<B>(call, extent), rows.order.passes());
    let select_blocks = blocks(extent.rows * u64::from(plan.parts), select.max_blocks())?;
    let (boards, candidates) = plan.lay_out(&mut call.workspace(plan.bytes::<B>(passes))?, passes);
    // SAFETY: the caller's promise, with a workspace laid out by the plan. Only the last launch writes outside it.
    unsafe {
        if let Some(Thinning { stride, rank, .. }) = plan.thinning {
            let (sample, filter) = (call.load()?, call.load()?);
            let tiles = filter.tiles(extent.len as usize)?;
            let filter_blocks = blocks(extent.rows * u64::from(tiles), filter.max_blocks())?;
            let state = call.look_back_state::<u32>(filter.shape(), filter_blocks)?;
            let kernel = TopKSample { rows, stride, rank, candidates, boards };
            call.launch(&sample, extent.rows as u32, kernel)?;
            call.launch(&filter, filter_blocks, TopKFilter { rows, tiles, candidates, state })?;
        } else if boards.words.len() > 0 {
            call.zero(boards.words)?;
        }
        call.launch(&select, select_blocks, TopKSelect { rows, candidates, boards, chosen })
    }
}
