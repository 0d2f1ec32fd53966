//! Copies a source to a sink, which with their adaptors is any elementwise work.

use super::deferred::Limit;
use super::warp_start;
use crate::Pod;
use crate::block::Block;
use crate::io::{Layout, Reader, Window, Writer};
use crate::kernel::Kernel;
use crate::pod::zeroed;
use crate::shared::{Arena, Shared};
use crate::team::Stage;
use crate::tuning::{Algorithm, Tuning};

/// The kernel. Launch a block per tile.
#[derive(Clone, Copy)]
pub struct Transform<R, W> {
    /// The items.
    pub input: R,
    /// How many of them count.
    pub limit: Limit,
    /// As many: either the input's own, or none of them.
    pub output: W,
}

impl<T: Pod, R: Reader<Item = T>, W: Writer<Item = T>> Kernel for Transform<R, W> {
    type Storage = Shared<T>;

    const TUNING: Tuning = Tuning::table(Algorithm::Transform, size_of::<T>());

    fn storage(&self, arena: &mut Arena) -> Shared<T> {
        arena.array(arena.shape().tile())
    }

    /// Staging keeps both sides 16 bytes wide, however differently they are aligned.
    fn run(&self, block: &Block, tile: Shared<T>) {
        let input = self.limit.cut(block, self.input);
        let (warp, start) = (block.warp(), warp_start(block, block.index()));
        if start >= input.len() {
            return;
        }
        let stage = Stage::new(warp, tile, block.shape().items);
        stage.load(&input, start, zeroed());
        warp.sync();
        stage.store(&Window::new(self.output, 0..input.len()), start);
    }
}
