//! For each algorithm, the right answer as the host works it out, and lanework's call.

pub mod elementwise;
pub mod fold;
pub mod histogram;
pub mod segmented;
pub mod select;
pub mod sort;
pub mod sorted;

fn ascending<T: PartialOrd>(a: &T, b: &T) -> std::cmp::Ordering {
    a.partial_cmp(b).expect("no key is NaN")
}

fn wrapping_sum(items: &[u32]) -> u32 {
    items.iter().copied().fold(0, u32::wrapping_add)
}
