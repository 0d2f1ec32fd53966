//! Bins with explicit edges.

use super::Binning;
use crate::Pod;
use crate::block::Block;
use crate::device::search_tree::SearchTree;
use crate::io::{Fault, FaultWord, Layout, Reader, Span};
use crate::shared::{Arena, Shared};

/// Finds a sample's bin by binary search. The first steps, and usually all, are in shared memory.
#[derive(Clone, Copy, Debug)]
pub struct EdgeBins<T> {
    edges: Span<T>,
    levels: u32,
    shared_levels: u32,
    fault: FaultWord,
}

impl<T: Pod + PartialOrd> EdgeBins<T> {
    /// Bins between `edges`, of which there are 2 to 2^31, using up to `shared_bytes` of shared memory.
    pub fn new(edges: Span<T>, shared_bytes: usize, fault: FaultWord) -> Self {
        let levels = (edges.len() - 1).next_power_of_two().ilog2();
        let shared_levels = levels.min(SearchTree::<T>::levels_in(shared_bytes));
        Self { edges, levels, shared_levels, fault }
    }

    fn bins(&self) -> u32 {
        self.edges.len() as u32 - 1
    }

    /// Past the end it is the last edge, which no counted sample reaches.
    fn edge(&self, index: u32) -> T {
        // SAFETY: there is one more edge than bins.
        unsafe { self.edges.read(index.min(self.bins()).into()) }
    }
}

impl<T: Pod + PartialOrd> Binning for EdgeBins<T> {
    type Sample = T;
    /// The two outer edges, and some of the others.
    type Table = (Shared<T>, SearchTree<T>);

    fn table(&self, arena: &mut Arena) -> Self::Table {
        (arena.array(2), SearchTree::new(arena, self.shared_levels))
    }

    fn prepare(&self, block: &Block, (ends, tree): &Self::Table) {
        tree.fill(block, |part| self.edge(part << (self.levels - self.shared_levels)));

        let mut rising = true;
        if block.thread() == 0 {
            let (low, high) = (self.edge(0), self.edge(self.bins()));
            ends.set(0, low);
            ends.set(1, high);
            rising = low < high;
        }
        let mut bin = block.index() * block.threads() + block.thread();
        while bin < self.bins() {
            rising &= self.edge(bin) <= self.edge(bin + 1);
            bin += block.count() * block.threads();
        }
        if !rising {
            self.fault.report(Fault::BadEdges);
        }
    }

    fn bin(&self, (ends, tree): &Self::Table, sample: T) -> Option<u32> {
        if !(ends.get(0) <= sample && sample < ends.get(1)) {
            return None;
        }
        let mut part = [SearchTree::<T>::ROOT];
        tree.descend(&mut part, |_, edge| edge <= sample);
        let mut span = 1 << (self.levels - self.shared_levels);
        let mut bin = part[0] * span;
        while span > 1 {
            span /= 2;
            if self.edge(bin + span) <= sample {
                bin += span;
            }
        }
        // Only a lawless comparison could have gone further.
        Some(bin.min(self.bins() - 1))
    }
}
