//! The launch wrappers: each checks its arguments, and then launches kernels that cannot go wrong.

pub mod axes;
mod by_key;
pub mod histogram;
mod reduce;
mod scan;
mod segmented;
pub mod segments;
mod select;
pub mod sort;
mod transform;
