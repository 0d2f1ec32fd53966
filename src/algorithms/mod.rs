//! The launch wrappers: each checks its arguments, and then launches kernels that cannot go wrong.

mod adjacent;
pub mod axes;
mod batched;
mod by_key;
mod extremes;
pub mod histogram;
mod merge;
mod reduce;
mod runs;
mod scan;
mod search;
mod segmented;
pub mod segments;
mod select;
pub mod sort;
mod three_way;
mod transform;
