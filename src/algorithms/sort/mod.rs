//! Radix sort.

mod by_comparison;
mod by_key;
mod order;

use bytemuck::Pod;
use lanework_kernels::device::sort::{DIGITS, Progress, SortCount, SortPass, SortSmall};
use lanework_kernels::io::{Layout, SpanMut};
use lanework_kernels::kernel::Kernel;
use lanework_kernels::key::{Bits, DIGIT_BITS, KeyOrder, RadixKey};

pub use order::{Ascending, Descending, NumPyOrder, Order, SortOrder};

use crate::stream::{Call, Workspace};
use crate::{Error, Result, Slice, SliceMut, Stream};

/// Far more than any GPU holds, and small enough that no size below overflows.
const MAX_KEYS: u64 = 1 << 40;

impl Stream {
    /// Sorts keys in place. Floats order as [`f32::total_cmp`] does, and keep their bits.
    ///
    /// A few thousand keys take one launch. More take one launch, one more for each 8 bits, and a
    /// [workspace](Self::sort_workspace_bytes) a little larger than the keys.
    ///
    /// ```
    /// # use lanework::{Descending, Device};
    /// # let stream = Device::emulator().stream()?;
    /// let mut keys = stream.upload(&[0.5f32, -2.0, 7.0])?;
    /// stream.sort(&mut keys, Descending)?;
    /// assert_eq!(stream.download(&keys)?, [7.0, 0.5, -2.0]);
    /// # Ok::<(), lanework::Error>(())
    /// ```
    #[doc(alias = "DeviceRadixSort", alias = "radix_sort")]
    #[track_caller]
    pub fn sort<'a, K: RadixKey>(
        &self,
        keys: impl Into<SliceMut<'a, K>>,
        order: impl SortOrder,
    ) -> Result<()> {
        let (keys, order) = (Slice::from(keys.into()), order.key_order::<K>()?);
        let mut call = self.call();
        let keys = call.write(keys)?.cast();
        // SAFETY: values of no size need no memory.
        unsafe {
            sort(
                &mut call,
                (keys, SpanMut::<()>::new(1, keys.len())),
                order,
                Progress::PORTION_LIMIT,
            )
        }
    }

    /// Sorts keys as [`Self::sort`] does, and moves each value with its key. Equal keys keep their order.
    ///
    /// ```
    /// # use lanework::{Ascending, Device};
    /// # let stream = Device::emulator().stream()?;
    /// let mut keys = stream.upload(&[0x21u8, 0x13, 0x11])?;
    /// let mut values = stream.upload(&[0u32, 1, 2])?;
    /// stream.sort_pairs(&mut keys, &mut values, Ascending.bits(4..8))?;
    /// assert_eq!(stream.download(&values)?, [1, 2, 0]);
    /// # Ok::<(), lanework::Error>(())
    /// ```
    #[track_caller]
    pub fn sort_pairs<'a, 'b, K: RadixKey, V: Pod>(
        &self,
        keys: impl Into<SliceMut<'a, K>>,
        values: impl Into<SliceMut<'b, V>>,
        order: impl SortOrder,
    ) -> Result<()> {
        self.sort_pairs_in_portions(keys, values, order, Progress::PORTION_LIMIT)
    }

    /// Lets tests reach with small inputs the path that takes over at 2^30 keys.
    #[doc(hidden)]
    #[track_caller]
    pub fn sort_pairs_in_portions<'a, 'b, K: RadixKey, V: Pod>(
        &self,
        keys: impl Into<SliceMut<'a, K>>,
        values: impl Into<SliceMut<'b, V>>,
        order: impl SortOrder,
        portion_limit: u32,
    ) -> Result<()> {
        let (keys, values) = (Slice::from(keys.into()), Slice::from(values.into()));
        Error::unless_same_len(("key slice", keys.len()), ("value slice", values.len()))?;
        let order = order.key_order::<K>()?;
        let mut call = self.call();
        let (keys, values) = (call.write(keys)?.cast(), call.write(values)?);
        // SAFETY: both came from this call and are equally long, and the borrows keep them apart.
        unsafe { sort_as_bytes(&mut call, (keys, values), order, portion_limit) }
    }

    /// The workspace that is enough to sort `len` keys of type `K` with values of type `V`, which is
    /// `()` for keys alone.
    pub fn sort_workspace_bytes<K: RadixKey, V: Pod>(&self, len: usize) -> Result<usize> {
        workspace_bytes::<K::Bits, V>(&mut self.call(), len)
    }
}

fn workspace_bytes<B: Bits, V: Pod>(call: &mut Call, len: usize) -> Result<usize> {
    Error::unless_within("the keys", len, MAX_KEYS)?;
    if len <= call.tuned(SortSmall::<B, V>::TUNING).shape.tile() as usize {
        return Ok(0);
    }
    let plan = Plan::new(
        len as u64,
        call.tuned(SortPass::<B, V>::TUNING).shape.tile(),
        Progress::PORTION_LIMIT,
    );
    Ok(Workspace::measure(|workspace| {
        plan.lay_out::<B, V>(workspace, 8 * size_of::<B>() as u32 / DIGIT_BITS)
    }))
}

type Pairs<B, V> = (SpanMut<B>, SpanMut<V>);

/// How a large sort is cut up.
struct Plan {
    len: u64,
    tiles: u64,
    portion_shift: u32,
}

impl Plan {
    fn new(len: u64, tile: u32, portion_limit: u32) -> Self {
        let portion_tiles = portion_limit.min(Progress::PORTION_LIMIT).saturating_sub(1) / tile;
        Self { len, tiles: len.div_ceil(tile.into()), portion_shift: portion_tiles.max(1).ilog2() }
    }

    fn lay_out<B: Bits, V: Pod>(
        &self,
        workspace: &mut Workspace,
        passes: u32,
    ) -> (Pairs<B, V>, Progress) {
        let portions = self.tiles.div_ceil(1 << self.portion_shift);
        let counts = workspace.array(self.tiles * u64::from(DIGITS));
        let starts = workspace.array(portions * u64::from(passes * DIGITS));
        let spare = (workspace.array(self.len), workspace.array(self.len));
        (spare, Progress { counts, starts, passes, portion_shift: self.portion_shift })
    }
}

/// Moves values as bytes, so that one kernel serves every type of a size.
///
/// # Safety
/// As for [`sort`].
#[track_caller]
unsafe fn sort_as_bytes<B: Bits, V: Pod>(
    call: &mut Call,
    (keys, values): Pairs<B, V>,
    order: KeyOrder<B>,
    portion_limit: u32,
) -> Result<()> {
    // SAFETY: the caller's promise. An item of a buffer is aligned to its size, if that is 4 or 8.
    unsafe {
        if const { size_of::<V>() == 4 } {
            sort(call, (keys, values.cast::<u32>()), order, portion_limit)
        } else if const { size_of::<V>() == 8 } {
            sort(call, (keys, values.cast::<u64>()), order, portion_limit)
        } else {
            sort(call, (keys, values), order, portion_limit)
        }
    }
}

/// # Safety
/// The keys and values came from `call`, are equally long, and are apart.
#[track_caller]
unsafe fn sort<B: Bits, V: Pod>(
    call: &mut Call,
    pairs: Pairs<B, V>,
    order: KeyOrder<B>,
    portion_limit: u32,
) -> Result<()> {
    let (len, passes) = (pairs.0.len(), order.passes());
    // Asking for the shape loads nothing, so a large sort does not wait for the small kernel's compilation.
    if len <= call.tuned(SortSmall::<B, V>::TUNING).shape.tile().into() {
        let small = call.load()?;
        if len < 2 || passes == 0 {
            return Ok(());
        }
        // SAFETY: the caller's promise, and they fit a tile.
        return unsafe {
            call.launch(&small, 1, SortSmall { keys: pairs.0, values: pairs.1, order })
        };
    }

    let (count, pass) = (call.load()?, call.load()?);
    let tiles = pass.tiles(len as usize)?;
    if passes == 0 {
        return Ok(());
    }
    let plan = Plan::new(len, pass.shape().tile(), portion_limit);
    let mut workspace =
        call.workspace(Workspace::measure(|workspace| plan.lay_out::<B, V>(workspace, passes)))?;
    let (spare, progress) = plan.lay_out(&mut workspace, passes);
    let (state, totals) = (call.state(0)?, call.totals());
    let count_blocks = count
        .looping_blocks(len as usize, count.blocks_per_multiprocessor())
        .max((len >> 31) as u32 + 1);

    // SAFETY: the caller's promise, with a workspace laid out for these keys and passes.
    unsafe {
        call.launch(
            &count,
            count_blocks,
            SortCount { keys: pairs.0.span(), order, totals, progress, state },
        )?;
        let (mut from, mut to) = (pairs, spare);
        for number in 0..passes {
            let kernel = SortPass {
                from: (from.0.span(), from.1.span()),
                to,
                order,
                pass: number,
                progress,
                state,
            };
            call.launch(&pass, tiles, kernel)?;
            (from, to) = (to, from);
        }
        if passes % 2 == 1 {
            call.copy(spare.0.span(), pairs.0)?;
            call.copy(spare.1.span(), pairs.1)?;
        }
    }
    Ok(())
}
