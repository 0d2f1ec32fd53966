//! Reduction in one launch.
//!
//! Each block reduces a share of the input that depends only on its index, and publishes the result.
//! The block that finishes last combines those in order, so the bits never depend on the schedule.

use super::deferred::{Limit, Seed};
use super::state::{State, Status, Ticket, TicketBooth};
use super::sweep::{Cut, sweep};
use crate::Pod;
use crate::block::{Block, BlockScan};
use crate::io::{Layout, Reader, Window, Writer};
use crate::kernel::Kernel;
use crate::laws::Examined;
use crate::operator::Monoid;
use crate::shared::Arena;
use crate::thread;
use crate::tuning::{Algorithm, Tuning};

/// The reduction kernel. Launch any number of blocks.
#[derive(Clone, Copy)]
pub struct Reduce<R: Reader, W, M> {
    /// The items.
    pub input: R,
    /// How many of them count.
    pub limit: Limit,
    /// The operator.
    pub operator: M,
    /// What comes before the first item.
    pub seed: Seed<R::Item>,
    /// One item.
    pub output: W,
    /// Words for one item per block.
    pub state: State,
}

impl<T: Pod, R: Reader<Item = T>, W: Writer<Item = T>, M: Monoid<T>> Kernel for Reduce<R, W, M> {
    type Storage = (BlockScan<T>, TicketBooth);

    const TUNING: Tuning = Tuning::table(Algorithm::Reduce, size_of::<T>());

    fn storage(&self, arena: &mut Arena) -> Self::Storage {
        (BlockScan::new(arena), TicketBooth::new(arena))
    }

    fn run(&self, block: &Block, (mut block_scan, booth): Self::Storage) {
        let operator = &Examined::new(self.operator);
        let input = &self.limit.cut(block, self.input);
        let mine = if const { M::COMMUTATIVE } || operator.commutes {
            self.in_any_order(block, input)
        } else {
            self.in_order(block, input)
        };
        let mut total = block_scan.reduce_to_first_warp(block, mine, operator);

        if block.count() > 1 {
            let ticket = booth.share(block, || {
                let ticket = self.state.draw(block, State::words_for::<T>(block.count().into()));
                let total = total.unwrap_or(operator.identity());
                // SAFETY: the state has a slot for each block.
                unsafe { self.state.publish(ticket, block.index(), Status::PARTIAL, total) };
                ticket
            });
            if ticket.number() != block.count() - 1 {
                return;
            }
            total =
                block_scan.reduce_to_first_warp(block, self.block_totals(block, ticket), operator);
        }
        if let Some(total) = total.filter(|_| block.thread() == 0) {
            // SAFETY: the output has one item, and one thread of the launch gets here.
            unsafe { self.output.write(0, operator.combine(self.seed.get(), total)) };
        }
    }
}

impl<T: Pod, R: Reader<Item = T>, W: Writer<Item = T>, M: Monoid<T>> Reduce<R, W, M> {
    fn in_any_order(&self, block: &Block, input: &Window<R>) -> T {
        let mut total = self.operator.identity();
        sweep(block, input, |items| total = thread::reduce(total, items, &self.operator));
        total
    }

    /// Each warp takes a stretch of the input, and returns its total in lane 0.
    fn in_order(&self, block: &Block, input: &Window<R>) -> T {
        let (warp, operator) = (block.warp(), &self.operator);
        let warps = block.count() * block.shape().warps();
        let rank = block.index() * block.shape().warps() + warp.index();
        let cut = Cut::new(block, input);
        let step = u64::from(warp.size() * cut.depth);
        let steps = cut.runs / step;
        // What does not fill a step goes to the two ends, unless nothing is aligned at all.
        let head = if steps == 0 { 0 } else { cut.head };
        let tail = if steps == 0 { 0 } else { cut.start_of(steps * step) };
        let stretch = |total: u64| {
            let each = total.div_ceil(warps.into());
            total.min(each * u64::from(rank))..total.min(each * u64::from(rank + 1))
        };
        let loose_stretch = match steps {
            0 => stretch(input.len()),
            _ if rank == warps - 1 => tail..input.len(),
            _ => 0..0,
        };

        let mut total = self.loose_items(
            block,
            input,
            operator.identity(),
            0..if rank == 0 { head } else { 0 },
        );
        for nth in stretch(steps) {
            let mut mine = operator.identity();
            let first = nth * step + u64::from(warp.lane() * cut.depth);
            // SAFETY: the whole step is among the runs.
            unsafe {
                cut.load(input, first, 1, cut.depth, &mut |items| {
                    mine = thread::reduce(mine, items, operator)
                })
            };
            total = operator.combine(total, warp.reduce(mine, operator));
        }
        total = self.loose_items(block, input, total, loose_stretch);
        if warp.lane() == 0 { total } else { operator.identity() }
    }

    fn loose_items(
        &self,
        block: &Block,
        input: &Window<R>,
        mut total: T,
        mut indices: core::ops::Range<u64>,
    ) -> T {
        let (warp, operator) = (block.warp(), &self.operator);
        while indices.start < indices.end {
            let index = indices.start + u64::from(warp.lane());
            let mut item = operator.identity();
            if index < indices.end {
                // SAFETY: the range is inside the input.
                item = unsafe { input.read(index) };
            }
            total = operator.combine(total, warp.reduce(item, operator));
            indices.start += u64::from(warp.size());
        }
        total
    }

    /// Combines this thread's share of the blocks' totals. All of them have drawn their tickets, so
    /// any that is missing is about to arrive.
    fn block_totals(&self, block: &Block, ticket: Ticket) -> T {
        let each = block.count().div_ceil(block.threads());
        let mut slot = block.thread() * each;
        let end = block.count().min(slot + each);
        let mut total = self.operator.identity();
        while slot < end {
            // SAFETY: the state has a slot for each block.
            let (status, value) = unsafe { self.state.poll(ticket, slot) };
            if status == Status::EMPTY {
                block.warp().pause();
            } else {
                total = self.operator.combine(total, value);
                slot += 1;
            }
        }
        total
    }
}
