//! What a search can tell.

use core::cmp::Ordering;
use core::marker::PhantomData;

use crate::Pod;
use crate::device::counter::Counter;

/// What a search is to tell.
pub trait Question: Copy {
    /// The result for one needle.
    type Answer: Pod;

    /// The longest haystack for which an answer has room.
    const MAX_ITEMS: u64 = u64::MAX;

    /// Whether the search passes an item that compares like this with the needle.
    fn passes(order: Ordering) -> bool {
        order.is_lt()
    }

    /// The result, given the items passed and whether the search met an equal one.
    fn answer(passed: u64, met_equal: bool) -> Self::Answer;
}

/// How many items are less than the needle.
#[derive(Clone, Copy)]
pub struct LowerBound<C>(PhantomData<C>);

/// How many items are not greater than the needle.
#[derive(Clone, Copy)]
pub struct UpperBound<C>(PhantomData<C>);

/// Whether an item equals the needle.
#[derive(Clone, Copy)]
pub struct Contains;

impl<C: Counter> Question for LowerBound<C> {
    type Answer = C;

    const MAX_ITEMS: u64 = C::LIMIT;

    fn answer(passed: u64, _: bool) -> C {
        C::wrapping_from(passed)
    }
}

impl<C: Counter> Question for UpperBound<C> {
    type Answer = C;

    const MAX_ITEMS: u64 = C::LIMIT;

    fn passes(order: Ordering) -> bool {
        order.is_le()
    }

    fn answer(passed: u64, _: bool) -> C {
        C::wrapping_from(passed)
    }
}

impl Question for Contains {
    type Answer = u8;

    fn answer(_: u64, met_equal: bool) -> u8 {
        met_equal.into()
    }
}
