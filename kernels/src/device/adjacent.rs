//! Combines each item with the one before it.

use super::warp_start;
use crate::Pod;
use crate::block::Block;
use crate::io::{Reader, Writer};
use crate::kernel::Kernel;
use crate::pod::zeroed;
use crate::shared::{Arena, Shared};
use crate::team::Stage;
use crate::tuning::{Algorithm, Tuning};

/// The kernel. Launch a block per tile.
#[derive(Clone, Copy)]
pub struct AdjacentDifference<R, E, W, F> {
    /// The items.
    pub input: R,
    /// The last item of each warp's full part of a tile. If the output is the input, these are a copy.
    pub edges: E,
    /// As many items: either the input's own, or none of them. The first is the input's.
    pub output: W,
    /// Takes an item and the one before it.
    pub difference: F,
}

impl<T, R, E, W, F> Kernel for AdjacentDifference<R, E, W, F>
where
    T: Pod,
    R: Reader<Item = T>,
    E: Reader<Item = T>,
    W: Writer<Item = T>,
    F: Fn(T, T) -> T + Copy,
{
    type Storage = Shared<T>;

    const TUNING: Tuning = Tuning::table(Algorithm::Adjacent, size_of::<T>());

    fn storage(&self, arena: &mut Arena) -> Shared<T> {
        arena.array(arena.shape().tile())
    }

    fn run(&self, block: &Block, tile: Shared<T>) {
        let (shape, warp, start) = (block.shape(), block.warp(), warp_start(block, block.index()));
        if start >= self.input.len() {
            return;
        }
        let (stage, mine) = (Stage::new(warp, tile, shape.items), warp.lane() * shape.items);
        let mut previous = zeroed();
        if start > 0 && mine == 0 {
            let nth = u64::from(block.index()) * u64::from(shape.warps()) + u64::from(warp.index());
            // SAFETY: the warp before this one has a full part.
            previous = unsafe { self.edges.read(nth - 1) };
        }
        let valid = stage.load(&self.input, start, zeroed());
        warp.sync();
        if mine > 0 {
            previous = stage.slots().get(mine - 1);
        }
        warp.sync();

        let (with_neighbour, mut place) = (u32::from(start == 0)..valid, mine);
        let mut subtract = |are_all: bool| {
            stage.update_runs(|items| {
                for item in items {
                    let before = core::mem::replace(&mut previous, *item);
                    if are_all || with_neighbour.contains(&place) {
                        *item = (self.difference)(*item, before);
                    }
                    place += 1;
                }
            })
        };
        if start > 0 && valid == stage.slots().len() {
            subtract(true)
        } else {
            subtract(false)
        }
        warp.sync();
        stage.store(&self.output, start);
    }
}
