//! Makes runs of two or more equal items a [reduction by key](super::by_key): each such run's start is a head,
//! and only the items of such runs count.

use core::marker::PhantomData;

use super::choice::Choice;
use crate::Pod;
use crate::io::{Function, Layout, MAX_RUN, Reader, Step};
use crate::pod::zeroed;

/// An item's index, and whether the item is `==` to each neighbour.
#[derive(Clone, Copy)]
pub struct Repeat {
    index: u64,
    follows_equal: bool,
    precedes_equal: bool,
}

/// Reads each item as a [`Repeat`].
#[derive(Clone, Copy)]
pub struct Repeats<R>(pub R);

// SAFETY: neighbours are checked to be inside.
unsafe impl<R: Layout> Layout for Repeats<R> {
    const RUN: u32 = R::RUN;

    fn len(&self) -> u64 {
        self.0.len()
    }

    fn skew(&self) -> Option<u32> {
        self.0.skew()
    }
}

impl<T: Pod + PartialEq, R: Reader<Item = T>> Repeats<R> {
    /// # Safety
    /// `items` are those from `index` on, and there is at least one.
    unsafe fn compare(&self, index: u64, items: &[T], mut take: impl FnMut(u32, Repeat)) {
        let end = index + items.len() as u64;
        // SAFETY: the caller's promise. At an end of the sequence an item is read again, which spares a branch.
        let (before, after) =
            unsafe { (self.0.read(index.max(1) - 1), self.0.read(end.min(self.len() - 1))) };
        let mut follows_equal = index > 0 && before == items[0];
        for (nth, item) in items.iter().enumerate() {
            let precedes_equal =
                items.get(nth + 1).map_or(end < self.len() && *item == after, |next| item == next);
            take(nth as u32, Repeat { index: index + nth as u64, follows_equal, precedes_equal });
            follows_equal = precedes_equal;
        }
    }
}

impl<T: Pod + PartialEq, R: Reader<Item = T>> Reader for Repeats<R> {
    type Item = Repeat;

    unsafe fn read(&self, index: u64) -> Repeat {
        let mut only = Repeat { index, follows_equal: false, precedes_equal: false };
        // SAFETY: the caller's promise.
        unsafe { self.compare(index, &[self.0.read(index)], |_, repeat| only = repeat) };
        only
    }

    unsafe fn read_run(&self, index: u64, len: u32, take: impl FnMut(u32, Repeat)) {
        let mut items = [zeroed(); MAX_RUN as usize];
        // SAFETY: the caller's promise.
        unsafe {
            self.0.read_run(index, len, |offset, item| items[offset as usize] = item);
            self.compare(index, &items[..len as usize], take);
        }
    }
}

/// Gives the index of an item that starts a run of two or more, and for any other the largest `N`. As a choice,
/// it picks the former.
#[derive(Clone, Copy)]
pub struct RunStart<N>(pub PhantomData<N>);

impl<N: Pod + Step> Function<Repeat> for RunStart<N> {
    type Output = N;

    fn apply(&self, item: Repeat) -> N {
        zeroed::<N>().forward(if item.precedes_equal && !item.follows_equal {
            item.index
        } else {
            u64::MAX
        })
    }
}

impl<N: Pod + Step + PartialEq> Choice<N> for RunStart<N> {
    fn picks(&self, _: Option<N>, start: N) -> bool {
        start != zeroed::<N>().forward(u64::MAX)
    }
}

/// Gives one for an item of a run of two or more, and zero for any other.
#[derive(Clone, Copy)]
pub struct InRun<N>(pub PhantomData<N>);

impl<N: Pod + Step> Function<Repeat> for InRun<N> {
    type Output = N;

    fn apply(&self, item: Repeat) -> N {
        zeroed::<N>().forward((item.follows_equal || item.precedes_equal).into())
    }
}
