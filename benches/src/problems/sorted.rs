//! Calls on inputs that are sorted already.

use lanework::Ascending;
use rayon::prelude::*;

use crate::data::uniform;
use crate::operand::Array;
use crate::problem::{PeerCall, Problem, problem};

fn sorted(mut keys: Vec<u32>) -> Vec<u32> {
    keys.par_sort_unstable();
    keys
}

/// Merges the two halves of `keys`, each sorted.
pub fn merge(keys: Vec<u32>) -> Box<dyn Problem> {
    let (left, right) = keys.split_at(keys.len() / 2);
    let [left, right] = [left, right].map(|half| Array::input(sorted(half.into())));
    let operands = (left, right, Array::output(sorted(keys)));
    problem(PeerCall::new::<u32>("merge", &[]), operands, |stream, (left, right, merged)| {
        stream.merge(left, right, merged, Ascending)
    })
}

/// Searches for `len` random needles among as many other keys.
pub fn lower_bound(len: usize) -> Box<dyn Problem> {
    let mut needles = uniform(2 * len);
    let haystack = sorted(needles.split_off(len));
    let place = |needle| haystack.partition_point(|key| key < needle) as u32;
    let places = Array::output(needles.par_iter().map(place).collect());
    let operands = (Array::input(haystack), Array::input(needles), places);
    problem(
        PeerCall::new::<u32>("lower_bound", &[]),
        operands,
        |stream, (haystack, needles, places)| {
            stream.lower_bound(haystack, needles, places, Ascending)
        },
    )
}
