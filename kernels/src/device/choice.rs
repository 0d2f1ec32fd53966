//! Rules that pick items: those to keep, or those that start a run.

use crate::Pod;
use crate::io::{Function, Reader};
use crate::pod::zeroed;
use crate::team::Stage;
use crate::warp::Warp;

/// Picks items of type `T`.
pub trait Choice<T>: Copy {
    /// Whether it looks at the item before.
    const COMPARES: bool = false;

    /// Whether `item` is picked. `previous` is `None` for the first, and if the rule does not compare.
    fn picks(&self, previous: Option<T>, item: T) -> bool;
}

/// Picks what a predicate accepts.
#[derive(Clone, Copy)]
pub struct Matching<F>(pub F);

impl<T, F: Fn(T) -> bool + Copy> Choice<T> for Matching<F> {
    fn picks(&self, _: Option<T>, item: T) -> bool {
        self.0(item)
    }
}

/// Makes a `bool` a flag, which shared memory can hold.
#[derive(Clone, Copy)]
pub struct Byte;

impl Function<bool> for Byte {
    type Output = u8;

    fn apply(&self, flag: bool) -> u8 {
        flag.into()
    }
}

/// Picks the flags that are set.
#[derive(Clone, Copy)]
pub struct NonZero;

impl Choice<u8> for NonZero {
    fn picks(&self, _: Option<u8>, flag: u8) -> bool {
        flag != 0
    }
}

/// Picks the flags that are set, and the first whatever it is.
#[derive(Clone, Copy)]
pub struct FirstOrNonZero;

impl Choice<u8> for FirstOrNonZero {
    const COMPARES: bool = true;

    fn picks(&self, previous: Option<u8>, flag: u8) -> bool {
        previous.is_none() || flag != 0
    }
}

/// Picks each item that is not `==` to the one before.
#[derive(Clone, Copy)]
pub struct Distinct;

impl<T: PartialEq> Choice<T> for Distinct {
    const COMPARES: bool = true;

    fn picks(&self, previous: Option<T>, item: T) -> bool {
        previous != Some(item)
    }
}

/// Picks each item that a function does not call the same as the one before.
#[derive(Clone, Copy)]
pub struct DistinctBy<F>(pub F);

impl<T, F: Fn(T, T) -> bool + Copy> Choice<T> for DistinctBy<F> {
    const COMPARES: bool = true;

    fn picks(&self, previous: Option<T>, item: T) -> bool {
        previous.is_none_or(|previous| !self.0(previous, item))
    }
}

/// Fills `items`, of which there are up to 32, with this lane's blocked items from `start` on. Returns a
/// bit for each that is picked.
pub(super) fn load_and_pick<T: Pod, C: Choice<T>>(
    (warp, stage): (&Warp, &Stage<Warp, T>),
    reader: &impl Reader<Item = T>,
    start: u64,
    choice: &C,
    items: &mut [T],
) -> u32 {
    let mut previous = None;
    if C::COMPARES && warp.lane() == 0 && start > 0 && start < reader.len() {
        // SAFETY: just checked.
        previous = Some(unsafe { reader.read(start - 1) });
    }
    let valid = stage.load(reader, start, zeroed());
    warp.sync();
    stage.read_blocked(items);
    if C::COMPARES {
        previous = warp.shuffle_up(items[items.len() - 1], 1).or(previous);
    }
    pick(warp, choice, (previous, items), valid)
}

/// A bit for each of this lane's `items` that is picked, where the warp's first `valid` count.
pub(super) fn pick<T: Pod, C: Choice<T>>(
    warp: &Warp,
    choice: &C,
    (mut previous, items): (Option<T>, &[T]),
    valid: u32,
) -> u32 {
    let mine = valid.saturating_sub(warp.lane() * items.len() as u32);
    let mut pick = |all_valid: bool| {
        let mut picked = 0;
        for (nth, &item) in (0..).zip(items) {
            if (all_valid || nth < mine) && choice.picks(previous, item) {
                picked |= 1 << nth;
            }
            previous = C::COMPARES.then_some(item);
        }
        picked
    };
    if valid == warp.size() * items.len() as u32 { pick(true) } else { pick(false) }
}
