//! Stable sort of each of many segments, with the work split over items whatever their lengths.
//!
//! [`ListSegments`] checks the segments and divides them by length. The short ones it writes into
//! [`Marks`], from which each block of [`SortShort`] takes those that start in its window of items, and
//! sorts them in shared memory. The long ones it cuts into the tiles of a [`Table`], which the kernels of
//! the whole radix or merge sort then work through. Bad segments stop all later launches.

mod list;
mod marks;
mod outline;
mod short;
mod table;
mod tile_sort;

pub use list::{ClaimLong, ListSegments, Windows};
pub use marks::Marks;
pub use short::{Cuts, SortShort, tuning as short_tuning};
pub use table::{Table, Verdict};
