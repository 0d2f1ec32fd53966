//! Stable partition in three, in one launch: [`select`](super::select) with two counts in place of one.

use core::cmp::Ordering;

use super::choice::{Matching, load_and_pick, pick};
use super::compact::write_out;
use super::deferred::Limit;
use super::look_back::LookBack;
use super::state::State;
use super::warp_start;
use crate::Pod;
use crate::block::{Block, BlockScan, Scanned};
use crate::io::{FaultWord, Reader, SpanMut, Writer, valid_from};
use crate::kernel::Kernel;
use crate::operator::{Monoid, Sum};
use crate::shared::{Arena, Shared};
use crate::team::Stage;
use crate::thread::Registers;
use crate::tuning::{Algorithm, Tuning};

/// The kernel. Launch a block per tile, and at least one.
#[derive(Clone, Copy)]
pub struct ThreeWay<R, F, A, B, C> {
    /// The items.
    pub input: R,
    /// How many of them count.
    pub limit: Limit,
    /// Says where each goes.
    pub classify: F,
    /// Other items, for those that are less, equal and greater.
    pub outputs: (A, B, C),
    /// One item each, for the numbers of the first two kinds.
    pub counts: [SpanMut<u64>; 2],
    /// Where an output that is too short is reported.
    pub fault: FaultWord,
    /// Room for a look-back over pairs of `u64`s.
    pub state: State,
}

#[derive(Clone, Copy)]
struct Sums;

impl Monoid<[u64; 2]> for Sums {
    const COMMUTATIVE: bool = true;

    fn identity(&self) -> [u64; 2] {
        [0; 2]
    }

    fn combine(&self, left: [u64; 2], right: [u64; 2]) -> [u64; 2] {
        [left[0] + right[0], left[1] + right[1]]
    }
}

impl<T, R, F, A, B, C> Kernel for ThreeWay<R, F, A, B, C>
where
    T: Pod,
    R: Reader<Item = T>,
    F: Fn(T) -> Ordering + Copy,
    A: Writer<Item = T>,
    B: Writer<Item = T>,
    C: Writer<Item = T>,
{
    type Storage = (Shared<T>, BlockScan<u32>, LookBack<[u64; 2]>);

    const TUNING: Tuning = Tuning::table(Algorithm::Select, size_of::<T>());

    fn storage(&self, arena: &mut Arena) -> Self::Storage {
        (arena.array(arena.shape().tile()), BlockScan::new(arena), LookBack::new(arena))
    }

    fn run(&self, block: &Block, (slots, mut block_scan, look_back): Self::Storage) {
        let Some((ref block, input)) = self.limit.tiled(block, self.input) else { return };
        let (shape, warp, tile) =
            (block.shape(), block.warp(), look_back.take_tile(block, &self.state));
        let (stage, start) =
            (Stage::new(warp, slots, shape.items), warp_start(block, tile.number()));
        let mut registers = Registers::new();
        let items = registers.items(shape.items);
        let is = |class| Matching(move |item| (self.classify)(item) == class);
        let less = load_and_pick((warp, &stage), &input, start, &is(Ordering::Less), items);
        let in_warp = valid_from(&input, start, stage.slots().len());
        let equal = pick(warp, &is(Ordering::Equal), (None, items), in_warp) & !less;

        // A tile has fewer than 2^16 items, so one word holds both counts.
        let Scanned { before, total } =
            block_scan.exclusive(block, less.count_ones() | equal.count_ones() << 16, &Sum);
        let [before, total] = [before, total].map(|both| [both & 0xFFFF, both >> 16]);
        let greater_start = total[0] + total[1];
        let earlier = tile.prefix(block, [0; 2], total.map(u64::from), &Sums, || {
            let (mut next_less, mut next_equal) = (before[0], total[0] + before[1]);
            let mut next_greater =
                greater_start + block.thread() * shape.items - before[0] - before[1];
            for (nth, &item) in items.iter().enumerate() {
                let (is_less, is_equal) = (less >> nth & 1, equal >> nth & 1);
                slots.set(
                    if is_less != 0 {
                        next_less
                    } else if is_equal != 0 {
                        next_equal
                    } else {
                        next_greater
                    },
                    item,
                );
                next_less += is_less;
                next_equal += is_equal;
                next_greater += 1 - is_less - is_equal;
            }
        });

        let (start, item) =
            (u64::from(tile.number()) * u64::from(shape.tile()), |place| slots.get(place));
        let greater = greater_start..valid_from(&input, start, shape.tile());
        write_out(block, (&self.outputs.0, self.fault), earlier[0], 0..total[0], item);
        write_out(block, (&self.outputs.1, self.fault), earlier[1], total[0]..greater_start, item);
        write_out(
            block,
            (&self.outputs.2, self.fault),
            start - earlier[0] - earlier[1],
            greater,
            item,
        );
        if tile.is_last(block) && block.thread() == 0 {
            for kind in 0..2 {
                // SAFETY: it has one item, and one thread of the launch gets here.
                unsafe { self.counts[kind].write(0, earlier[kind] + u64::from(total[kind])) };
            }
        }
    }
}
