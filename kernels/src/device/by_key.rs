//! Reduces or scans each run of equal keys by itself, in one launch.
//!
//! Work is split over items, whatever the runs' lengths. A scan that starts again at each run's head
//! brings every thread the part of its first run that lies before it.

use super::carry::{Carry, CarryScan, Restarting};
use super::choice::{Choice, load_and_pick};
use super::compact::write_out;
use super::deferred::{Limit, Seed};
use super::look_back::Tile;
use super::state::State;
use super::warp_start;
use crate::Pod;
use crate::arch::opaque;
use crate::block::Block;
use crate::io::{Fault, FaultWord, Layout, Reader, SpanMut, Window, Writer};
use crate::kernel::Kernel;
use crate::operator::Monoid;
use crate::shared::{Arena, Shared};
use crate::team::Stage;
use crate::thread::Registers;
use crate::tuning::{Algorithm, Tuning};
use crate::warp::Warp;

/// Values in runs.
#[derive(Clone, Copy)]
pub struct Runs<K, C, V: Reader, M> {
    /// The keys.
    pub keys: K,
    /// How many of them count.
    pub limit: Limit,
    /// Picks each key that starts a run, the first among them.
    pub heads: C,
    /// As many values.
    pub values: V,
    /// The operator.
    pub operator: M,
    /// What comes before each run's first value.
    pub seed: Seed<V::Item>,
    /// Room for a look-back over [`Carry`]s of a `u64` and a value.
    pub state: State,
}

type Storage<K, T> = (Shared<K>, Shared<T>, CarryScan<T>);

/// One thread's part of a tile.
struct Part<'a, T> {
    tile: Tile<Carry<u64, T>>,
    /// Its warp's values.
    values: Stage<'a, Warp<'a>, T>,
    /// A bit for each key that starts a run.
    heads: u32,
}

impl<T: Pod, K: Reader<Item: Pod>, C: Choice<K::Item>, V: Reader<Item = T>, M: Monoid<T>>
    Runs<K, C, V, M>
{
    const TUNING: Tuning = Tuning::table(Algorithm::ByKey, size_of::<K::Item>() + size_of::<T>());

    fn storage(arena: &mut Arena) -> Storage<K::Item, T> {
        let tile = arena.shape().tile();
        (arena.array(tile), arena.array(tile), CarryScan::new(arena))
    }

    /// Takes a tile of `input`, which is the keys that count. Loads the thread's keys, and stages its values.
    fn load<'a>(
        &self,
        block: &'a Block,
        (key_tile, value_tile, scan): &Storage<K::Item, T>,
        input: &Window<K>,
        keys: &mut [K::Item],
    ) -> Part<'a, T> {
        let (warp, items) = (block.warp(), block.shape().items);
        let tile = scan.look_back.take_tile(block, &self.state);
        let (start, values) =
            (warp_start(block, tile.number()), Stage::new(warp, *value_tile, items));
        values.load(&Window::new(self.values, 0..input.len()), start, self.operator.identity());
        let key_stage = Stage::new(warp, *key_tile, items);
        Part {
            tile,
            values,
            heads: load_and_pick((warp, &key_stage), input, start, &self.heads, keys),
        }
    }

    fn restarting(&self) -> Restarting<T, M> {
        Restarting { operator: self.operator, seed: self.seed.get() }
    }
}

/// Writes each run's first key and its total. Launch a block per tile, and at least one.
#[derive(Clone, Copy)]
pub struct ReduceByKey<K, C, V: Reader, M, D, W> {
    /// The input.
    pub runs: Runs<K, C, V, M>,
    /// Where the keys go.
    pub distinct: D,
    /// Where the totals go.
    pub totals: W,
    /// One item, for the number of runs.
    pub count: SpanMut<u64>,
    /// Where an output that is too short is reported.
    pub fault: FaultWord,
}

impl<T, K, C, V, M, D, W> Kernel for ReduceByKey<K, C, V, M, D, W>
where
    T: Pod,
    K: Reader<Item: Pod>,
    C: Choice<K::Item>,
    V: Reader<Item = T>,
    M: Monoid<T>,
    D: Writer<Item = K::Item>,
    W: Writer<Item = T>,
{
    type Storage = Storage<K::Item, T>;

    const TUNING: Tuning = Runs::<K, C, V, M>::TUNING;

    fn storage(&self, arena: &mut Arena) -> Self::Storage {
        Runs::<K, C, V, M>::storage(arena)
    }

    fn run(&self, block: &Block, mut storage: Self::Storage) {
        let Some((ref block, input)) = self.runs.limit.tiled(block, self.runs.keys) else { return };
        let (mut keys, mut values) = (Registers::new(), Registers::new());
        let (keys, values) = (keys.items(block.shape().items), values.items(block.shape().items));
        let Part { tile, values: stage, heads } = self.runs.load(block, &storage, &input, keys);
        stage.read_blocked(values);

        let ((key_tile, total_tile, scan), runs) = (&mut storage, self.runs.restarting());
        let value = runs.walk(heads, runs.operator.identity(), values, |_, _, _, _| {});
        let carried =
            scan.scan(block, &tile, Carry { heads: heads.count_ones(), value }, &runs.operator);
        // Hidden, or a lane mask for each bit would be kept in registers all through the scan.
        let heads = opaque(heads);

        // Each head has its own run's key, and the total of the run before.
        let mut place = carried.heads.before;
        let last_total = runs.walk(heads, carried.value, values, |nth, _, total, _| {
            if heads & (1 << nth) != 0 {
                key_tile.set(place, keys[nth]);
                total_tile.set(place, total);
                place += 1;
            }
        });
        block.barrier();

        let (earlier, here) = (carried.earlier_heads, carried.heads.total);
        write_out(block, (&self.distinct, self.fault), earlier, 0..here, |place| {
            key_tile.get(place)
        });
        let ended = u32::from(earlier == 0)..here;
        write_out(block, (&self.totals, self.fault), earlier.saturating_sub(1), ended, |place| {
            total_tile.get(place)
        });

        if tile.is_last(block) && block.thread() == block.threads() - 1 {
            let runs = earlier + u64::from(here);
            // SAFETY: one thread of the launch gets here, and the last total is checked to fit.
            unsafe {
                self.count.write(0, runs);
                if runs > self.totals.len() {
                    self.fault.report(Fault::OutputTooShort);
                } else if runs > 0 {
                    self.totals.write(runs - 1, last_total);
                }
            }
        }
    }
}

/// Writes the running result within each run. Launch a block per tile.
#[derive(Clone, Copy)]
pub struct ScanByKey<K, C, V: Reader, M, W> {
    /// The input.
    pub runs: Runs<K, C, V, M>,
    /// As many items: the values' own, or none of the input's.
    pub output: W,
    /// Whether a value's result leaves that value out.
    pub exclusive: bool,
}

impl<T, K, C, V, M, W> Kernel for ScanByKey<K, C, V, M, W>
where
    T: Pod,
    K: Reader<Item: Pod>,
    C: Choice<K::Item>,
    V: Reader<Item = T>,
    M: Monoid<T>,
    W: Writer<Item = T>,
{
    type Storage = Storage<K::Item, T>;

    const TUNING: Tuning = Runs::<K, C, V, M>::TUNING;

    fn storage(&self, arena: &mut Arena) -> Self::Storage {
        Runs::<K, C, V, M>::storage(arena)
    }

    fn run(&self, block: &Block, mut storage: Self::Storage) {
        let Some((ref block, input)) = self.runs.limit.tiled(block, self.runs.keys) else { return };
        let mut keys = Registers::new();
        let Part { tile, values, heads } =
            self.runs.load(block, &storage, &input, keys.items(block.shape().items));
        self.runs.restarting().scan_stage(
            block,
            (&mut storage.2, &tile),
            &values,
            heads,
            self.exclusive,
        );
        values.store(&Window::new(self.output, 0..input.len()), warp_start(block, tile.number()));
    }
}
