//! Calls that keep some of their items, or one for each run.

use lanework::Sum;

use super::wrapping_sum;
use crate::data::uniform;
use crate::operand::{Array, Either, Returned};
use crate::problem::{PeerCall, Problem, problem};

/// Keeps this percentage of uniform items.
fn lowest(percent: u32) -> impl Fn(u32) -> bool + Copy + Send + Sync {
    let limit = u32::MAX / 100 * percent;
    move |item| item < limit
}

pub fn select_lowest(items: Vec<u32>, percent: u32) -> Box<dyn Problem> {
    let keep = lowest(percent);
    let kept: Vec<_> = items.iter().copied().filter(|&item| keep(item)).collect();
    let count = Returned(kept.len() as u64);
    let operands = (Array::input(items), Array::output(kept), count);
    let call = PeerCall::new::<u32>("select_lowest", &[percent.into()]);
    problem(call, operands, move |stream, (items, kept, count)| {
        stream.select(items, kept, keep).map(|scalar| *count = Some(scalar))
    })
}

pub fn partition_lowest(items: Vec<u32>, percent: u32) -> Box<dyn Problem> {
    let keep = lowest(percent);
    let (kept, rejected): (Vec<_>, Vec<_>) = items.iter().partition(|&&item| keep(item));
    let count = Returned(kept.len() as u64);
    let outputs = Either {
        // CUB fills one array from both ends.
        peer: Array::<u32>::output(kept.iter().chain(rejected.iter().rev()).copied().collect()),
        ours: (Array::output(kept), Array::output(rejected)),
    };
    let call = PeerCall::new::<u32>("partition_lowest", &[percent.into()]);
    problem(
        call,
        (Array::input(items), outputs, count),
        move |stream, (items, (kept, rejected), count)| {
            stream.partition(items, kept, rejected, keep).map(|scalar| *count = Some(scalar))
        },
    )
}

/// The first key of each run, and their number.
fn heads(keys: &[u32]) -> (Array<u32>, Returned<u64>) {
    let heads: Vec<_> = keys.chunk_by(u32::eq).map(|run| run[0]).collect();
    let count = Returned(heads.len() as u64);
    (Array::output(heads), count)
}

pub fn unique(keys: Vec<u32>) -> Box<dyn Problem> {
    let (heads, count) = heads(&keys);
    problem(
        PeerCall::new::<u32>("unique", &[]),
        (Array::input(keys), heads, count),
        |stream, (keys, heads, count)| {
            stream.unique(keys, heads).map(|scalar| *count = Some(scalar))
        },
    )
}

pub fn run_length_encode(keys: Vec<u32>) -> Box<dyn Problem> {
    let lengths = Array::output(keys.chunk_by(u32::eq).map(|run| run.len() as u32).collect());
    let (heads, count) = heads(&keys);
    let operands = (Array::input(keys), heads, lengths, count);
    problem(
        PeerCall::new::<u32>("run_length_encode", &[]),
        operands,
        |stream, (keys, heads, lengths, count)| {
            stream.run_length_encode(keys, heads, lengths).map(|scalar| *count = Some(scalar))
        },
    )
}

pub fn sum_by_key(keys: Vec<u32>) -> Box<dyn Problem> {
    let values = uniform::<u32>(keys.len());
    let mut rest = &values[..];
    let mut sum_next = |len| wrapping_sum(rest.split_off(..len).expect("each key has a value"));
    let sums = Array::output(keys.chunk_by(u32::eq).map(|run| sum_next(run.len())).collect());
    let (heads, count) = heads(&keys);
    let operands = (Array::input(keys), Array::input(values), heads, sums, count);
    problem(
        PeerCall::new::<u32>("sum_by_key", &[]),
        operands,
        |stream, (keys, values, heads, sums, count)| {
            stream.reduce_by_key(keys, values, heads, sums, Sum).map(|scalar| *count = Some(scalar))
        },
    )
}
