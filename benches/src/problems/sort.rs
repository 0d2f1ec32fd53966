//! Sorts of a whole input, and top-k.

use std::cmp::Ordering;

use bytemuck::{Pod, Zeroable};
use lanework::{Ascending, RadixKey};
use rayon::prelude::*;

use super::ascending;
use crate::data::{Item, below};
use crate::operand::Array;
use crate::problem::{PeerCall, Problem, problem};

pub fn sort_keys<K: Item + RadixKey + PartialOrd>(keys: Vec<K>) -> Box<dyn Problem> {
    let mut sorted = keys.clone();
    sorted.par_sort_unstable_by(ascending);
    let operands = Array::in_place(keys, sorted);
    problem(PeerCall::new::<K>("sort_keys", &[]), operands, |stream, keys| {
        stream.sort(keys, Ascending)
    })
}

/// Sorts by the low `bits`, above which the keys are zero. Each key's value is its index.
pub fn sort_pairs<K: Item + RadixKey + PartialOrd>(keys: Vec<K>, bits: u32) -> Box<dyn Problem> {
    let indices: Vec<u32> = (0..keys.len() as u32).collect();
    let mut pairs: Vec<_> = keys.par_iter().copied().zip(indices.par_iter().copied()).collect();
    pairs.par_sort_unstable_by(ascending);
    let (sorted, order) = pairs.into_par_iter().unzip();
    let operands = (Array::in_place(keys, sorted), Array::in_place(indices, order));
    problem(PeerCall::new::<K>("sort_pairs", &[bits.into()]), operands, move |stream, pairs| {
        stream.sort_pairs(&mut pairs.0, &mut pairs.1, Ascending.bits(0..bits))
    })
}

/// Sixteen bytes, of which the first half decides the order. Its alignment lets CUB move it in one access.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Record {
    key: u64,
    payload: u64,
}

impl Record {
    /// Keys repeat now and then, and each payload is its index, so that an unstable sort is noticed.
    pub fn random(len: usize) -> Vec<Self> {
        let keys = below(len, 16 * len as u64).into_iter();
        keys.zip(0..).map(|(key, payload)| Self { key, payload }).collect()
    }

    pub fn by_key(&self, other: &Self) -> Ordering {
        self.key.cmp(&other.key)
    }
}

pub fn merge_sort<T: Item>(
    items: Vec<T>,
    compare: impl Fn(&T, &T) -> Ordering + Copy + Send + Sync + 'static,
) -> Box<dyn Problem> {
    let mut sorted = items.clone();
    sorted.par_sort_by(compare);
    let operands = Array::in_place(items, sorted);
    problem(PeerCall::new::<T>("merge_sort", &[]), operands, move |stream, items| {
        stream.sort_by(items, compare)
    })
}

/// The `k` smallest keys, or all if there are fewer, in the input's order. CUB may give them in any.
pub fn smallest(keys: Vec<u32>, k: usize) -> Box<dyn Problem> {
    let k = k.min(keys.len());
    let ranked = || keys.iter().copied().zip(0u32..);
    let last = *ranked().collect::<Vec<_>>().select_nth_unstable(k - 1).1;
    let top = Array::output(ranked().filter(|&pair| pair <= last).map(|(key, _)| key).collect());
    problem(
        PeerCall::new::<u32>("smallest", &[]),
        (Array::input(keys), top),
        |stream, (keys, top)| stream.top_k(keys, top, Ascending),
    )
}
