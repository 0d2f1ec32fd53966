//! Visits every item once, in no useful order, with as few and as wide loads as can be.

use crate::Pod;
use crate::arch::Shape;
use crate::block::Block;
use crate::io::{Reader, register_run};
use crate::thread::Registers;

/// By the row's bytes and not its items, so that a widening map keeps as many loads in flight.
fn depth<R: Reader<Item: Pod>>(shape: Shape) -> u32 {
    let loads = (shape.items * size_of::<R::Item>() as u32 / 16).min(shape.items);
    loads.min(Registers::<R::Item>::CAPACITY / register_run::<R, R::Item>()).max(1)
}

/// The items that a block reads from `R` at a time. A widening map makes that more than its shape's tile.
pub fn swept_at_once<R: Reader<Item: Pod>>(_: &R, shape: Shape) -> u32 {
    shape.threads * depth::<R>(shape) * register_run::<R, R::Item>()
}

/// An input, cut where its aligned runs begin and end.
#[derive(Clone, Copy)]
pub struct Cut {
    /// The items before the first run.
    pub head: u64,
    /// The number of runs.
    pub runs: u64,
    /// The items in a run.
    pub run: u32,
    /// The runs that a thread loads at once.
    pub depth: u32,
}

impl Cut {
    pub fn new<R: Reader<Item: Pod>>(block: &Block, reader: &R) -> Self {
        let len = reader.len();
        let run = register_run::<R, R::Item>();
        let head = reader.skew().map_or(len, |skew| len.min(skew.into()));
        Self { head, runs: (len - head) / u64::from(run), run, depth: depth::<R>(block.shape()) }
    }

    /// The index at which run number `run` starts.
    pub fn start_of(&self, run: u64) -> u64 {
        self.head + run * u64::from(self.run)
    }

    /// Loads `count` runs, `stride` runs apart, and passes their items on.
    ///
    /// # Safety
    /// They are among the input's runs.
    pub unsafe fn load<R: Reader<Item: Pod>>(
        &self,
        reader: &R,
        first: u64,
        stride: u32,
        count: u32,
        visit: &mut impl FnMut(&[R::Item]),
    ) {
        let mut registers = Registers::new();
        let items = registers.items(count * self.run);
        for nth in 0..count {
            let (before, index) =
                (nth * self.run, self.start_of(first) + u64::from(nth * stride * self.run));
            // SAFETY: the caller's promise.
            unsafe {
                reader.read_run(index, self.run, |offset, item| {
                    items[(before + offset) as usize] = item
                })
            };
        }
        visit(items);
    }
}

/// A block's place among those that share some work.
#[derive(Clone, Copy)]
pub struct Share {
    pub index: u32,
    pub blocks: u32,
}

impl Share {
    /// The block works alone.
    pub const ALL: Self = Self { index: 0, blocks: 1 };

    pub fn of_launch(block: &Block) -> Self {
        Self { index: block.index(), blocks: block.count() }
    }

    /// This thread's place among the threads of those blocks, and their number.
    pub fn threads(self, block: &Block) -> (u64, u64) {
        let threads = u64::from(block.threads());
        (
            u64::from(self.index) * threads + u64::from(block.thread()),
            u64::from(self.blocks) * threads,
        )
    }
}

/// Shares the items among the threads of the launch, the same way every time.
pub fn sweep<R: Reader<Item: Pod>>(block: &Block, reader: &R, visit: impl FnMut(&[R::Item])) {
    sweep_until(block, Share::of_launch(block), reader, |_| false, visit);
}

/// The same among any blocks, and a thread may leave out its items from an index on, once `is_done` with that index.
pub fn sweep_until<R: Reader<Item: Pod>>(
    block: &Block,
    share: Share,
    reader: &R,
    is_done: impl Fn(u64) -> bool,
    mut visit: impl FnMut(&[R::Item]),
) {
    let (cut, len) = (Cut::new(block, reader), reader.len());
    let (threads, thread) = (u64::from(block.threads()), u64::from(block.thread()));
    let (blocks, index) = (u64::from(share.blocks), u64::from(share.index));

    let tile = threads * u64::from(cut.depth);
    let in_tiles = cut.runs - cut.runs % tile;
    let mut run = index * tile + thread;
    while run < in_tiles && !is_done(cut.start_of(run)) {
        // SAFETY: the whole tile is among the runs.
        unsafe { cut.load(reader, run, block.threads(), cut.depth, &mut visit) };
        run += blocks * tile;
    }

    // The last blocks have had the fewest tiles, so they are first in line for what is left.
    let rank = (blocks - 1 - index) * threads + thread;
    let mut run = in_tiles + rank;
    while run < cut.runs {
        // SAFETY: just checked.
        unsafe { cut.load(reader, run, 0, 1, &mut visit) };
        run += blocks * threads;
    }

    let in_runs = cut.runs * u64::from(cut.run);
    let mut loose = rank;
    while loose < len - in_runs && !is_done(loose) {
        // SAFETY: this is an item of the head or of the tail.
        visit(&[unsafe { reader.read(if loose < cut.head { loose } else { loose + in_runs }) }]);
        loose += blocks * threads;
    }
}
