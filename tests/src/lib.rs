//! What the conformance suite is built from. The suite runs on whatever `LANEWORK_DEVICE` names.
//!
//! Most tests are a [grid] of cases, each checked against a naive [reference](mod@reference).
//! `LANEWORK_TEST_SHARE` is the percentage of those cases to run, and `LANEWORK_TEST_SEED` picks them
//! and their data. `scripts/conformance` runs the suite on every emulated and simulated GPU.

#[cfg(doctest)]
mod aliasing;
pub mod arrays;
mod compare;
pub mod data;
mod fixture;
pub mod grid;
mod guarded;
mod interval;
mod number;
mod operator;
pub mod reference;
pub mod segments;
mod settings;
pub mod sizes;
mod test_each;

pub use compare::{assert_fails, assert_same_bits};
pub use fixture::{device, stream};
pub use guarded::{Guarded, offsets};
pub use interval::{Interval, Join, join};
pub use number::Number;
pub use operator::Builtin;
