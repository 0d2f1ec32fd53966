//! Calls a function once for each item.

use super::deferred::Limit;
use crate::block::Block;
use crate::io::{Layout, Reader};
use crate::kernel::Kernel;
use crate::shared::Arena;
use crate::tuning::{Algorithm, Tuning};

/// The kernel. Launch a block per tile.
#[derive(Clone, Copy)]
pub struct ForEach<R, F> {
    /// The items.
    pub input: R,
    /// How many of them count.
    pub limit: Limit,
    /// The function, which has no race with itself.
    pub visit: F,
}

impl<R: Reader, F: Fn(R::Item) + Copy> Kernel for ForEach<R, F> {
    type Storage = ();

    const TUNING: Tuning = Tuning::table(Algorithm::ForEach, size_of::<R::Item>());

    fn storage(&self, _: &mut Arena) {}

    fn run(&self, block: &Block, (): ()) {
        let (shape, input) = (block.shape(), self.limit.cut(block, self.input));
        let first = u64::from(block.index()) * u64::from(shape.tile()) + u64::from(block.thread());
        for row in 0..shape.items {
            let index = first + u64::from(row * shape.threads);
            if index < input.len() {
                // SAFETY: just checked.
                (self.visit)(unsafe { input.read(index) });
            }
        }
    }
}
