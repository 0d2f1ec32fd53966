//! The passes of a whole sort, as the device decides them.
//!
//! A digit that all keys share needs no pass, and the count has found those. So only the device knows how many
//! *steps* there are, and which memory each reads and writes. A step is a pass, or the copy that lets an odd number
//! of them end where they began. One launch can take several steps: its tickets then run through the tiles of
//! one step after another, and a tile waits for all of the step before.

use super::pass::PassStorage;
use super::{Bits, KeyOrder, Progress, Route, Segment, SortPass, Spare};
use crate::Pod;
use crate::arch::Scope::Device;
use crate::atomic::Atomic;
use crate::block::Block;
use crate::device::deferred::{Limit, tiles_in};
use crate::device::merge::Pairs;
use crate::device::state::{State, TicketBooth};
use crate::device::warp_start;
use crate::io::{Reader, SpanMut, Window, from_span};
use crate::kernel::Kernel;
use crate::pod::zeroed;
use crate::shared::{Arena, Shared};
use crate::team::Stage;
use crate::tuning::Tuning;

/// Two words, which the count sets.
#[derive(Clone, Copy)]
pub struct Schedule(pub SpanMut<u32>);

impl Schedule {
    /// A bit for each pass in which all keys have one digit.
    pub(super) fn needless(&self) -> Atomic<'_, u32> {
        // SAFETY: there are two words, and every access is atomic.
        unsafe { self.0.atomic(0, Device) }
    }

    /// The tiles that a launch of several steps has finished. A sort has at most one such launch.
    pub(super) fn finished(&self) -> Atomic<'_, u32> {
        // SAFETY: as above.
        unsafe { self.0.atomic(1, Device) }
    }
}

/// The kernel. Launch a block per tile for each of its steps.
#[derive(Clone, Copy)]
pub struct SortSteps<K: Reader, V: Reader> {
    /// The whole sort's. Unless its input is plain memory, this launch takes only the first step.
    pub route: Route<K, V>,
    /// Whether its output is its input.
    pub is_in_place: bool,
    /// Laid out for the route.
    pub spare: Spare<K::Item, V::Item>,
    /// How many keys count.
    pub limit: Limit,
    /// Their order.
    pub order: KeyOrder<K::Item>,
    /// The first step to take.
    pub first_step: u32,
    /// How many, as far as there are any.
    pub steps: u32,
    /// The tiles that the route has room for.
    pub tiles: u32,
    /// As the count left it.
    pub schedule: Schedule,
    /// As the launch before left it.
    pub progress: Progress,
    /// The stream's state.
    pub state: State,
}

impl<B: Bits, V: Pod, R: Reader<Item = B>, S: Reader<Item = V>> Kernel for SortSteps<R, S> {
    type Storage = (TicketBooth, PassStorage<B, V>);

    const TUNING: Tuning = SortPass::<R, S, Limit>::TUNING;

    fn storage(&self, arena: &mut Arena) -> Self::Storage {
        (TicketBooth::new(arena), PassStorage::new(arena))
    }

    fn run(&self, block: &Block, (booth, mut shared): Self::Storage) {
        let Self { order, progress, state, limit: tiling, .. } = *self;
        let len = self.limit.len(block, self.route.from.keys.len());
        let tiles = if self.limit.is_none() { self.tiles } else { tiles_in(block, len) };
        let needed = !self.schedule.needless().load() & ((1 << progress.passes) - 1);
        // Keys that are in order already still have to reach another output.
        let needed = if self.is_in_place { needed } else { needed.max(1) };
        let copies = if self.is_in_place { needed.count_ones() % 2 } else { 0 };
        let all_steps = needed.count_ones() + copies;
        let steps = all_steps.saturating_sub(self.first_step).min(self.steps);
        let Some(block) = &block.among_first(steps * tiles) else { return };

        let ticket = booth.share(block, || {
            let ticket = state.draw(block, 0);
            if ticket.number() >= tiles {
                while self.schedule.finished().load() < ticket.number() - ticket.number() % tiles {
                    block.warp().pause();
                }
                block.fence(Device);
            }
            ticket
        });
        let round = if steps == 1 { 0 } else { ticket.number() / tiles };
        let (step, tile) = (self.first_step + round, ticket.number() - round * tiles);

        let route = self.route_of(step, all_steps);
        if step < copies {
            let start = warp_start(block, tile);
            copy(block, shared.keys, (route.from.keys, route.to.keys), start, len);
            if size_of::<V>() > 0 {
                copy(block, shared.values, (route.from.values, route.to.values), start, len);
            }
        } else {
            let turn = step - copies;
            let pass = (0..turn).fold(needed, |later, _| later & (later - 1)).trailing_zeros();
            let segment = Segment { start: 0, len, first_tile: 0, tiles, first_portion: 0 };
            SortPass { route, tiling, order, pass, progress, state }.move_tile(
                block,
                &mut shared,
                (&segment, tile),
                pass - turn,
            );
        }

        if round + 1 < steps {
            // Every thread has a fence, since on gfx9 a barrier does not wait for stores that are still in flight.
            block.fence(Device);
            block.barrier();
            if block.thread() == 0 {
                block.fence(Device);
                self.schedule.finished().fetch_add(1);
            }
        }
    }
}

impl<B: Bits, V: Pod, R: Reader<Item = B>, S: Reader<Item = V>> SortSteps<R, S> {
    fn route_of(&self, step: u32, all_steps: u32) -> Route<R, S> {
        let written_with = |steps_left| self.spare.written_with(&self.route, steps_left);
        let mut from = self.route.from;
        if const { R::IS_SPAN && S::IS_SPAN } && step > 0 {
            let before = written_with(all_steps - step);
            from = Pairs { keys: from_span(before.keys), values: from_span(before.values) };
        }
        Route { from, to: written_with(all_steps - step - 1) }
    }
}

fn copy<T: Pod>(
    block: &Block,
    tile: Shared<T>,
    (from, to): (impl Reader<Item = T>, SpanMut<T>),
    start: u64,
    len: u64,
) {
    let stage = Stage::new(block.warp(), tile, block.shape().items);
    stage.load(&Window::new(from, 0..len), start, zeroed());
    block.warp().sync();
    stage.store(&to.part(0, len), start);
}
