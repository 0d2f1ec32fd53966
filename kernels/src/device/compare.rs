//! Orders that a kernel can take as an argument.

use core::cmp::Ordering;

use crate::Pod;
use crate::io::Function;
use crate::key::{Bits, Ranking};

/// A closure that compares, or a type that stands for one where the type needs a name.
pub trait Compare<A, B = A>: Copy {
    /// Calls it.
    fn compare(&self, a: &A, b: &B) -> Ordering;
}

impl<A, B, F: Fn(&A, &B) -> Ordering + Copy> Compare<A, B> for F {
    fn compare(&self, a: &A, b: &B) -> Ordering {
        self(a, b)
    }
}

/// The order of [`Ord`].
#[derive(Clone, Copy)]
pub struct Natural;

impl<T: Ord> Compare<T> for Natural {
    fn compare(&self, a: &T, b: &T) -> Ordering {
        a.cmp(b)
    }
}

impl<K: Pod, B: Bits> Function<K> for Ranking<B> {
    type Output = B;

    fn apply(&self, key: K) -> B {
        self.rank(crate::pod::cast(key))
    }
}

impl<K: Pod, B: Bits> Compare<K> for Ranking<B> {
    fn compare(&self, a: &K, b: &K) -> Ordering {
        self.apply(*a).cmp(&self.apply(*b))
    }
}
