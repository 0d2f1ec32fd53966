//! Histograms.

use std::ops::RangeInclusive;

use lanework::{Bins, Edges, Even};
use num_traits::{AsPrimitive, Zero};
use rayon::prelude::*;

use crate::data::Item;
use crate::operand::Array;
use crate::problem::{PeerCall, Problem, problem};

fn tally<T: Item>(samples: &[T], bins: usize, bin_of: impl Fn(T) -> usize + Sync) -> Array<u32> {
    let mut counts = vec![0; bins];
    let hits: Vec<u32> = samples.par_iter().map(|&sample| bin_of(sample) as u32).collect();
    hits.into_iter().for_each(|bin| counts[bin as usize] += 1);
    Array::output(counts)
}

/// Counts integers in even bins over `0..end`, which holds them all.
pub fn histogram_even<T>(samples: Vec<T>, bins: u64, end: u64) -> Box<dyn Problem>
where
    T: Item + Zero + AsPrimitive<u64>,
    u64: AsPrimitive<T>,
    Even<RangeInclusive<T>>: Bins<T>,
{
    let counts = tally(&samples, bins as usize, |sample| (sample.as_() * bins / end) as usize);
    let (operands, last) = ((Array::input(samples), counts), (end - 1).as_());
    problem(PeerCall::new::<T>("histogram_even", &[end]), operands, move |stream, arrays| {
        stream.histogram(&arrays.0, &mut arrays.1, Even(T::zero()..=last))
    })
}

/// Counts samples between `edges`, which enclose them all.
pub fn histogram_edges(samples: Vec<f32>, edges: Vec<f32>) -> Box<dyn Problem> {
    let bin_of = |sample| edges.partition_point(|&edge| edge <= sample) - 1;
    let counts = tally(&samples, edges.len() - 1, bin_of);
    let operands = (Array::input(samples), Array::input(edges), counts);
    let call = PeerCall::new::<f32>("histogram_edges", &[]);
    problem(call, operands, |stream, (samples, edges, counts)| {
        stream.histogram(samples, counts, Edges(edges))
    })
}
