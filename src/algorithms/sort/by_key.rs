//! Radix sort by a key that a function finds in each item.

use bytemuck::Pod;
use lanework_kernels::device::deferred::Limit;
use lanework_kernels::io::{Counting, Layout, Map, Reader, SpanMut};
use lanework_kernels::key::{Bits, KeyFields, KeyOrder};

use super::{RadixSort, SortOrder, Whole, routes, workspace_bytes};
use crate::algorithms::transform;
use crate::stream::{Call, Workspace};
use crate::{Error, InPlace, Result, Stream};

/// Past a sector of memory, gathering an item once moves fewer bytes than taking it through each pass.
const WIDEST_MOVED_ITEM: usize = 32;

impl Stream {
    /// Sorts items of any size in place by `key`, as [`Self::sort_pairs`] would with the keys beside them.
    /// Items with equal keys keep their order.
    ///
    /// The key may be a tuple of two to four numbers with up to 128 bits in all, which takes a pass for
    /// each 8 of them. A bit range counts from the lowest bit of the last field.
    ///
    /// `key` is called before the sort starts. The [workspace](Self::sort_by_key_workspace_bytes) holds the
    /// keys too. Items of more than 32 bytes move only at the end, and can number up to 2^32.
    ///
    /// ```
    /// # use lanework::{Ascending, Descending, Device};
    /// # let stream = Device::emulator().stream()?;
    /// let mut points = stream.upload(&[[1.0f32, 5.0], [2.0, 9.0], [1.0, 7.0]])?;
    /// stream.sort_by_key(&mut points, |point| point[1], Descending)?;
    /// assert_eq!(stream.download(&points)?, [[2.0, 9.0], [1.0, 7.0], [1.0, 5.0]]);
    /// stream.sort_by_key(&mut points, |[x, y]| (x as u8, y), Ascending)?;
    /// assert_eq!(stream.download(&points)?, [[1.0, 5.0], [1.0, 7.0], [2.0, 9.0]]);
    /// # Ok::<(), lanework::Error>(())
    /// ```
    #[doc(alias = "decomposer")]
    #[track_caller]
    pub fn sort_by_key<T: Pod, K: KeyFields, O: SortOrder>(
        &self,
        items: impl InPlace<Item = T>,
        key: impl Fn(T) -> K + Copy + Send + Sync,
        order: O,
    ) -> Result<()> {
        let mut call = self.call();
        let (items, limit) = items.limited_items(&call)?;
        with_packed!(K, B => {
            let order = order.into_order().for_low_bits::<B>(K::WIDTH)?;
            let keys = Map(items.span(), move |item| B::truncate(key(item).pack(O::IS_NUMPY)));
            // SAFETY: the items came from this call, and there is a key for each.
            unsafe { sort_items(&mut call, (items, limit), keys, order) }
        })
    }

    /// The workspace that is enough to sort `len` items of type `T` by a key of type `K`.
    pub fn sort_by_key_workspace_bytes<T: Pod, K: KeyFields>(&self, len: usize) -> Result<usize> {
        with_packed!(K, B => {
            Room::<T, B>::measure(&mut self.call(), len).map(|(kept, rest)| kept + rest)
        })
    }
}

/// Evaluates `$body` with the narrowest `$bits` that holds a `$key`. No other branch is compiled.
macro_rules! with_packed {
    ($key:ty, $bits:ident => $body:block) => {
        with_packed!($key, $bits => $body, u8 u16 u32 u64 u128)
    };
    ($key:ty, $bits:ident => $body:block, $($type:ty)*) => {
        $(if const { <$key>::WIDTH <= <$type>::BITS } {
            type $bits = $type;
            $body
        } else)* {
            const { assert!(<$key>::WIDTH <= 128, "a key has at most 128 bits: use `sort_by`") };
            unreachable!()
        }
    };
}
use with_packed;

/// What lies in the workspace while the sort uses the rest.
struct Room<T, B> {
    keys: SpanMut<B>,
    /// Where each wide item comes from.
    sources: SpanMut<u32>,
    item: std::marker::PhantomData<T>,
}

impl<T: Pod, B: Bits> Room<T, B> {
    const GATHERS: bool = size_of::<T>() > WIDEST_MOVED_ITEM;

    fn lay_out(workspace: &mut Workspace, len: u64) -> Self {
        let sources = workspace.array(if Self::GATHERS { len } else { 0 });
        Self { sources, keys: workspace.array(len), item: std::marker::PhantomData }
    }

    /// Its own bytes, and those of the rest.
    fn measure(call: &mut Call, len: usize) -> Result<(usize, usize)> {
        let rest = if Self::GATHERS {
            Error::unless_within("the wide items", len, 1 << u32::BITS)?;
            let gathered = Workspace::measure(|workspace| workspace.array::<T>(len as u64));
            workspace_bytes::<B, u32>(call, len)?.max(gathered)
        } else {
            workspace_bytes::<B, T>(call, len)?
        };
        Ok((Workspace::measure(|workspace| Self::lay_out(workspace, len as u64)), rest))
    }
}

/// # Safety
/// `items` came from `call`, and `keys` are as many.
#[track_caller]
unsafe fn sort_items<T: Pod, B: Bits>(
    call: &mut Call,
    (items, limit): (SpanMut<T>, Limit),
    keys: impl Reader<Item = B>,
    order: KeyOrder<B>,
) -> Result<()> {
    // All of it is asked for at once, since growing it would lose the keys.
    let (kept, rest) = Room::<T, B>::measure(call, items.len() as usize)?;
    let room = Room::<T, B>::lay_out(&mut call.workspace(kept + rest)?, items.len());
    call.keep_workspace(kept);
    // SAFETY: all are equally long and apart. Sorting leaves the sources a permutation. A buffer's items
    // are aligned to 4 bytes if their size is a multiple of that.
    unsafe {
        transform::launch(call, (keys, limit), room.keys)?;
        if const { !Room::<T, B>::GATHERS } {
            return Whole::up_to(limit).sort(
                call,
                routes::pairs_in_place(room.keys, items)?,
                order,
            );
        }
        // Items past the limit keep their own places as their sources.
        transform::launch(
            call,
            (Counting { start: 0, len: items.len() }, call.no_limit()),
            room.sources,
        )?;
        Whole::up_to(limit).sort(call, routes::pairs_in_place(room.keys, room.sources)?, order)?;
        let gathered = call.workspace(rest)?.array(items.len());
        if const { size_of::<T>().is_multiple_of(4) } {
            gather::<T, u32>(call, items, room.sources, gathered)?;
        } else {
            gather::<T, u8>(call, items, room.sources, gathered)?;
        }
        call.copy(gathered.span(), items)
    }
}

/// Moves a word per thread, so that no item has to fit in registers or shared memory.
///
/// # Safety
/// All came from `call`, are equally long and apart, and hold whole, aligned words. `sources` name items.
#[track_caller]
unsafe fn gather<T: Pod, Word: Pod>(
    call: &mut Call,
    items: SpanMut<T>,
    sources: SpanMut<u32>,
    gathered: SpanMut<T>,
) -> Result<()> {
    let width = || (size_of::<T>() / size_of::<Word>()) as u64;
    let len = items.len() * width();
    // SAFETY: the caller's promise.
    unsafe {
        let words = |items: SpanMut<T>| SpanMut::<Word>::new(items.span().address(), len);
        let (from, sources) = (words(items).span(), sources.span());
        let word = move |index: u64| {
            from.read(u64::from(sources.read(index / width())) * width() + index % width())
        };
        transform::launch(
            call,
            (Map(Counting { start: 0, len }, word), call.no_limit()),
            words(gathered),
        )
    }
}
