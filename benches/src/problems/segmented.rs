//! Calls on each of many segments, which `offsets` mark out among random items.

use std::iter::repeat_n;
use std::ops::Range;

use lanework::{Ascending, Chunks, Offsets, Sum};
use rayon::prelude::*;

use super::{ascending, wrapping_sum};
use crate::data::{even, uniform};
use crate::operand::{Array, Either};
use crate::problem::{PeerCall, Problem, problem};

fn random_items(offsets: &[u32]) -> Vec<u32> {
    uniform(offsets[offsets.len() - 1] as usize)
}

fn segments(offsets: &[u32]) -> impl Iterator<Item = Range<usize>> {
    offsets.windows(2).map(|ends| ends[0] as usize..ends[1] as usize)
}

pub fn segmented_sum(offsets: Vec<u32>) -> Box<dyn Problem> {
    let items = random_items(&offsets);
    let sums = segments(&offsets).map(|segment| wrapping_sum(&items[segment])).collect();
    let operands = (Array::input(items), Array::input(offsets), Array::output(sums));
    problem(
        PeerCall::new::<u32>("segmented_sum", &[]),
        operands,
        |stream, (items, offsets, sums)| {
            stream.segmented_reduce(items, Offsets(offsets), sums, Sum)
        },
    )
}

/// CUB scans by key, and each item's key is its segment's number.
pub fn segmented_inclusive_sum(offsets: Vec<u32>) -> Box<dyn Problem> {
    let items = random_items(&offsets);
    let mut sums = items.clone();
    for index in segments(&offsets).flat_map(|segment| segment.skip(1)) {
        sums[index] = sums[index].wrapping_add(sums[index - 1]);
    }
    let keys =
        segments(&offsets).zip(0u32..).flat_map(|(segment, key)| repeat_n(key, segment.len()));
    let segments = Either { peer: Array::input(keys.collect()), ours: Array::input(offsets) };
    let operands = (Array::input(items), segments, Array::output(sums));
    let call = PeerCall::new::<u32>("segmented_inclusive_sum", &[]);
    problem(call, operands, |stream, (items, offsets, sums)| {
        stream.segmented_inclusive_scan(items, Offsets(offsets), sums, Sum)
    })
}

pub fn segmented_sort(offsets: Vec<u32>) -> Box<dyn Problem> {
    let keys = random_items(&offsets);
    let mut sorted = keys.clone();
    segments(&offsets).for_each(|segment| sorted[segment].par_sort_unstable());
    let operands = (Array::in_place(keys, sorted), Array::input(offsets));
    problem(PeerCall::new::<u32>("segmented_sort", &[]), operands, |stream, (keys, offsets)| {
        stream.segmented_sort(keys, Offsets(offsets), Ascending)
    })
}

/// The last row may be shorter. CUB has no argsort, so it is given the indices to sort as values.
pub fn argsort_rows(keys: Vec<f32>, row_len: usize) -> Box<dyn Problem> {
    let indices: Vec<_> = (0..keys.len()).map(|index| (index % row_len) as u32).collect();
    let mut order = indices.clone();
    order.par_chunks_mut(row_len).zip(keys.par_chunks(row_len)).for_each(|(order, row)| {
        order.sort_by(|&a, &b| ascending(&row[a as usize], &row[b as usize]));
    });
    let rest = Either {
        ours: Array::output(order.clone()),
        peer: (Array::in_place(indices, order), Array::input(even(keys.len(), row_len))),
    };
    let operands = (Array::input(keys), rest);
    problem(PeerCall::new::<f32>("argsort_rows", &[]), operands, move |stream, (keys, order)| {
        stream.segmented_argsort(keys, Chunks(row_len), order, Ascending)
    })
}
