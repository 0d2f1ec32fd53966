//! Neighbouring items, as arrays.

use super::{Layout, Reader, empty_run};
use crate::Pod;
use crate::pod::zeroed;

/// Each `N` items of a sequence as one array. Items that fill no array are left out.
#[derive(Clone, Copy, Debug)]
pub struct ArrayChunks<S, const N: usize>(pub S);

// SAFETY: the arrays are inside the inner sequence, and each run of them is whole runs of that.
unsafe impl<S: Layout, const N: usize> Layout for ArrayChunks<S, N> {
    const RUN: u32 = S::RUN >> (N as u32 | S::RUN).trailing_zeros();

    fn len(&self) -> u64 {
        self.0.len() / N as u64
    }

    fn skew(&self) -> Option<u32> {
        super::solve_skew(self.0.skew()?, N as u32, S::RUN)
    }
}

impl<S: Reader<Item: Pod>, const N: usize> Reader for ArrayChunks<S, N> {
    type Item = [S::Item; N];

    unsafe fn read(&self, index: u64) -> Self::Item {
        let mut array = [zeroed(); N];
        for (nth, item) in array.iter_mut().enumerate() {
            // SAFETY: the caller's promise.
            *item = unsafe { self.0.read(index * N as u64 + nth as u64) };
        }
        array
    }

    unsafe fn read_run(&self, index: u64, len: u32, mut take: impl FnMut(u32, Self::Item)) {
        let mut arrays = empty_run::<Self::Item>();
        let (items, total) = (arrays.as_mut_ptr().cast::<S::Item>(), len * N as u32);
        let step = S::RUN.min(1 << total.trailing_zeros());
        // SAFETY: the caller's promise. The steps divide the total, so all `len` arrays are set.
        unsafe {
            for nth in 0..total / step {
                let first = nth * step;
                self.0.read_run(index * N as u64 + u64::from(first), step, |offset, item| {
                    *items.add((first + offset) as usize) = item
                });
            }
            for offset in 0..len {
                take(offset, arrays[offset as usize].assume_init());
            }
        }
    }
}
