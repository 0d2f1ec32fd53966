//! A tile of shared memory that is filled from two sequences, in any proportion.

use core::ops::Range;

use crate::Pod;
use crate::arch::issue_loads;
use crate::block::Block;
use crate::io::{Layout, MAX_RUN, Reader, Writer, fit_registers, register_run, skew_from};
use crate::shared::{Arena, Shared};
use crate::team::Stage;
use crate::thread::Registers;
use crate::warp::Warp;

/// Each window is placed so that its runs are aligned here as they are in its sequence. Both sides of the
/// copy are then 16 bytes wide.
pub(super) struct TwoWindows<T>(Shared<T>);

/// Consecutive items of a sequence, and their places in the tile.
struct Window {
    /// Added to a place, with wrapping, this gives the item's index.
    origin: u64,
    places: Range<u32>,
    in_runs: Range<u32>,
}

impl Window {
    /// The `len` items from `start` on, placed less than a run after `free`.
    fn new(sequence: &impl Layout, (start, len): (u64, u32), free: u32, run: u32) -> Self {
        let skew = skew_from(sequence, start, run);
        let first = free + (free + skew.unwrap_or(0)).wrapping_neg() % run;
        let head = skew.map_or(len, |skew| skew.min(len));
        Self {
            origin: start.wrapping_sub(first.into()),
            places: first..first + len,
            in_runs: first + head..first + head + (len - head) / run * run,
        }
    }

    fn index(&self, place: u32) -> u64 {
        self.origin.wrapping_add(place.into())
    }

    fn loose(&self) -> u32 {
        (self.places.end - self.places.start) - (self.in_runs.end - self.in_runs.start)
    }

    fn nth_loose(&self, nth: u32) -> u32 {
        let place = self.places.start + nth;
        if place < self.in_runs.start {
            place
        } else {
            place - self.in_runs.start + self.in_runs.end
        }
    }
}

impl<T: Pod> TwoWindows<T> {
    pub fn new(arena: &mut Arena) -> Self {
        Self(arena.array(arena.shape().tile() + 2 * (fit_registers::<T>(MAX_RUN) - 1)))
    }

    pub fn slots(&self) -> Shared<T> {
        self.0
    }

    /// Copies in a window of each sequence, given as its first index and its length, and returns the places
    /// that they got. It does not wait for other threads.
    ///
    /// # Safety
    /// The windows are inside their sequences, and fill a tile at most.
    pub unsafe fn load<L: Reader<Item = T>, R: Reader<Item = T>>(
        &self,
        block: &Block,
        (left, of_left): (&L, (u64, u32)),
        (right, of_right): (&R, (u64, u32)),
    ) -> (Range<u32>, Range<u32>) {
        let run = register_run::<L, T>().max(register_run::<R, T>());
        let first = Window::new(left, of_left, 0, run);
        let second = Window::new(right, of_right, first.places.end, run);
        if size_of::<T>() == 0 {
            return (first.places, second.places);
        }

        // The runs of both are dealt to the threads as one row.
        let place_of = |step: u32| {
            let place = first.in_runs.start + (step * block.threads() + block.thread()) * run;
            let is_first = place < first.in_runs.end;
            let gap = second.in_runs.start - first.in_runs.end;
            (if is_first { place } else { place + gap }, is_first)
        };
        let (mut registers, steps) = (Registers::new(), block.shape().items.div_ceil(run));
        let items = registers.items(steps * run);
        for step in 0..steps {
            let take = |offset: u32, item| items[(step * run + offset) as usize] = item;
            // SAFETY: these are whole runs inside the windows.
            unsafe {
                match place_of(step) {
                    (place, true) => left.read_run(first.index(place), run, take),
                    (place, _) if place < second.in_runs.end => {
                        right.read_run(second.index(place), run, take)
                    }
                    _ => {}
                }
            }
        }
        issue_loads();

        // The few items at the windows' ends are read while the runs are on their way.
        let mut nth = block.thread();
        while nth < first.loose() + second.loose() {
            let is_first = nth < first.loose();
            let place =
                if is_first { first.nth_loose(nth) } else { second.nth_loose(nth - first.loose()) };
            // SAFETY: the place is inside that window.
            self.0.set(place, unsafe {
                if is_first {
                    left.read(first.index(place))
                } else {
                    right.read(second.index(place))
                }
            });
            nth += block.threads();
        }

        for step in 0..steps {
            let (place, _) = place_of(step);
            if place < second.in_runs.end {
                self.0.set_run(place, &items[(step * run) as usize..][..run as usize]);
            }
        }
        (first.places, second.places)
    }

    /// Writes a warp's blocked items from `start` on, through the tile, which no other warp is reading.
    pub fn store_blocked(&self, warp: &Warp, items: &[T], to: &impl Writer<Item = T>, start: u64) {
        if size_of::<T>() > 0 {
            let stage = Stage::new(warp, self.0, items.len() as u32);
            stage.write_blocked(items);
            warp.sync();
            stage.store(to, start);
        }
    }
}
