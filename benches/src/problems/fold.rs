//! Reductions and scans.

use std::ops::Add;

use bytemuck::{Pod, Zeroable};
use half::f16;
use lanework::{Number, Sum, monoid};

use crate::data::{Item, uniform};
use crate::operand::{Array, Found, Returned};
use crate::problem::{PeerCall, Problem, problem};

/// Addition that owes nothing to the library under test.
pub trait Summand: Item + Number {
    fn plus(self, other: Self) -> Self;
}

macro_rules! summands {
    ($($add:ident: $($type:ty)*;)*) => {$($(
        impl Summand for $type {
            fn plus(self, other: Self) -> Self {
                self.$add(other)
            }
        }
    )*)*};
}

summands! {
    wrapping_add: u8 u32 u64 i32;
    add: f16 f32 f64;
}

pub fn sum<T: Summand>(items: Vec<T>) -> Box<dyn Problem> {
    let total = items.iter().copied().fold(T::zeroed(), T::plus);
    let operands = (Array::input(items), Returned(total));
    problem(PeerCall::new::<T>("sum", &[]), operands, |stream, (items, total)| {
        stream.reduce(items, Sum).map(|scalar| *total = Some(scalar))
    })
}

pub fn argmin(items: Vec<i32>) -> Box<dyn Problem> {
    let (value, index) = items.iter().copied().zip(0..).min().expect("there is an item");
    let operands = (Array::input(items), Found { index, value });
    problem(PeerCall::new::<i32>("argmin", &[]), operands, |stream, (items, least)| {
        stream.argmin(items).map(|scalar| *least = Some(scalar))
    })
}

fn prefixes<T: Copy>(items: &[T], identity: T, combine: impl Fn(T, T) -> T) -> Array<T> {
    let mut total = identity;
    let prefixes = items.iter().map(|&item| {
        total = combine(total, item);
        total
    });
    Array::output(prefixes.collect())
}

pub fn inclusive_sum<T: Summand>(items: Vec<T>) -> Box<dyn Problem> {
    let sums = prefixes(&items, T::zeroed(), T::plus);
    let operands = (Array::input(items), sums);
    problem(PeerCall::new::<T>("inclusive_sum", &[]), operands, |stream, (items, sums)| {
        stream.inclusive_scan(items, sums, Sum)
    })
}

/// The map from `x` to `scale * x + shift`. Its alignment lets CUB move it in one access.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(8))]
struct Affine {
    scale: u32,
    shift: u32,
}

impl Affine {
    const IDENTITY: Self = Self { scale: 1, shift: 0 };

    fn then(self, next: Self) -> Self {
        Self {
            scale: self.scale.wrapping_mul(next.scale),
            shift: self.shift.wrapping_mul(next.scale).wrapping_add(next.shift),
        }
    }
}

/// Scans random maps by composing them, which does not commute.
pub fn compose(len: usize) -> Box<dyn Problem> {
    // An even scale would in time shift out all that came before it.
    let map = |bits: u64| Affine { scale: bits as u32 | 1, shift: (bits >> 32) as u32 };
    let maps: Vec<_> = uniform(len).into_iter().map(map).collect();
    let composed = prefixes(&maps, Affine::IDENTITY, Affine::then);
    let operands = (Array::input(maps), composed);
    problem(PeerCall::new::<Affine>("compose", &[]), operands, |stream, (maps, composed)| {
        stream.inclusive_scan(maps, composed, monoid(Affine::IDENTITY, Affine::then))
    })
}
