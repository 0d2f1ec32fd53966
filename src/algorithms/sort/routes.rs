//! Checks a sort's arguments, and makes a [`Route`] of them.

use bytemuck::Pod;
use lanework_kernels::device::merge::Pairs;
use lanework_kernels::device::sort::Route;
use lanework_kernels::io::{Layout, Reader, Span, SpanMut, as_span};

use crate::{Error, Number, Result};

/// The type of an argsort's indices: an integer of 32 or 64 bits.
pub trait SortIndex: Number {
    /// The most items that it can number.
    #[doc(hidden)]
    const ITEMS: u64;
}

macro_rules! indices {
    ($($type:ty)*) => {$(
        impl SortIndex for $type {
            const ITEMS: u64 = (Self::MAX as u64).saturating_add(1);
        }
    )*};
}

indices!(u32 u64 i32 i64);

/// Items that take no memory.
pub(super) fn absent<T: Pod>(len: u64) -> SpanMut<T> {
    assert!(len == 0 || size_of::<T>() == 0);
    // SAFETY: just checked that this takes no memory.
    unsafe { SpanMut::new(align_of::<u128>() as u64, len) }
}

pub(super) fn keys<K: Reader<Item: Pod>>(
    from: K,
    to: SpanMut<K::Item>,
) -> Result<Route<K, Span<()>>> {
    let values = absent(from.len());
    pairs((from, values.span()), (to, values))
}

pub(super) fn pairs<K: Reader<Item: Pod>, V: Reader<Item: Pod>>(
    (keys, values): (K, V),
    to: (SpanMut<K::Item>, SpanMut<V::Item>),
) -> Result<Route<K, V>> {
    let others =
        [("value slice", values.len()), ("output", to.0.len()), ("value output", to.1.len())];
    for (name, len) in others {
        Error::unless_same_len(("key slice", keys.len() as usize), (name, len as usize))?;
    }
    Ok(Route { from: Pairs { keys, values }, to: Pairs { keys: to.0, values: to.1 } })
}

pub(super) fn keys_in_place<K: Pod>(items: SpanMut<K>) -> Result<Route<Span<K>, Span<()>>> {
    keys(items.span(), items)
}

pub(super) fn pairs_in_place<K: Pod, V: Pod>(
    keys: SpanMut<K>,
    values: SpanMut<V>,
) -> Result<Route<Span<K>, Span<V>>> {
    pairs((keys.span(), values.span()), (keys, values))
}

/// An argsort, in which no segment is longer than `longest`.
pub(super) fn indices<K: Reader<Item: Pod>, I: SortIndex>(
    keys: K,
    indices: SpanMut<I>,
    longest: u64,
) -> Result<Route<K, Span<I>>> {
    let len = keys.len() as usize;
    Error::unless_same_len(("key slice", len), ("index slice", indices.len() as usize))?;
    Error::unless_within("the keys for indices of this type", len.min(longest as usize), I::ITEMS)?;
    let from = Pairs { keys, values: absent(0).span() };
    Ok(Route { from, to: Pairs { keys: absent(0), values: indices } })
}

pub(super) fn is_in_place<K: Reader<Item: Pod>, V: Reader>(route: &Route<K, V>) -> bool {
    let address = |keys: SpanMut<K::Item>| keys.span().address();
    K::IS_SPAN && address(as_span(route.from.keys)) == address(route.to.keys)
}
