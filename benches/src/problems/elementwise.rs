//! Calls whose outputs each depend on an input or two.

use lanework::Source;

use crate::data::Item;
use crate::operand::Array;
use crate::problem::{PeerCall, Problem, problem};

pub fn copy<T: Item>(items: Vec<T>) -> Box<dyn Problem> {
    let operands = (Array::input(items.clone()), Array::output(items));
    problem(PeerCall::new::<T>("copy", &[]), operands, |stream, (from, to)| stream.copy(from, to))
}

pub fn scramble(items: Vec<u32>) -> Box<dyn Problem> {
    let scramble = |item: u32| item.wrapping_mul(0x9e37_79b9).wrapping_add(1);
    let scrambled = Array::output(items.iter().copied().map(scramble).collect());
    let operands = (Array::input(items), scrambled);
    problem(PeerCall::new::<u32>("scramble", &[]), operands, move |stream, (items, scrambled)| {
        stream.transform((&*items).map(scramble), scrambled)
    })
}

pub fn differences(items: Vec<u32>) -> Box<dyn Problem> {
    let rest = items.windows(2).map(|pair| pair[1].wrapping_sub(pair[0]));
    let differences = Array::output([items[0]].into_iter().chain(rest).collect());
    let operands = (Array::input(items), differences);
    problem(PeerCall::new::<u32>("differences", &[]), operands, |stream, (items, differences)| {
        stream.adjacent_difference_left(items, differences, u32::wrapping_sub)
    })
}
