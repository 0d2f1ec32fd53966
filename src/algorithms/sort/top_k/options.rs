//! What a top-k call is asked for.

use crate::SortOrder;

/// Makes a [top-k](crate::Stream::top_k) call put its results in order. Equal keys keep the input's.
#[derive(Clone, Copy, Debug)]
pub struct Sorted<O>(pub O);

/// Makes a [top-k](crate::Stream::top_k) call choose in each row of this many keys. The output has as many
/// rows as the input, and their length is `k`.
#[derive(Clone, Copy, Debug)]
pub struct PerRow<O>(pub usize, pub O);

/// An order for one row, so that rows cannot be nested.
pub trait OfOneRow: TopOrder {}

impl<O: SortOrder> OfOneRow for O {}
impl<O: SortOrder> OfOneRow for Sorted<O> {}

/// A [`SortOrder`] or [`Sorted`] one, alone or [`PerRow`].
pub trait TopOrder: Sized {
    #[doc(hidden)]
    type Order: SortOrder;
    #[doc(hidden)]
    const IS_SORTED: bool = false;
    #[doc(hidden)]
    const IS_PER_ROW: bool = false;

    #[doc(hidden)]
    fn into_sort_order(self) -> Self::Order;

    /// `None` if the whole input is one row.
    #[doc(hidden)]
    fn row_len(&self) -> Option<usize> {
        None
    }
}

impl<O: SortOrder> TopOrder for O {
    type Order = O;

    fn into_sort_order(self) -> O {
        self
    }
}

impl<O: SortOrder> TopOrder for Sorted<O> {
    type Order = O;
    const IS_SORTED: bool = true;

    fn into_sort_order(self) -> O {
        self.0
    }
}

impl<O: OfOneRow> TopOrder for PerRow<O> {
    type Order = O::Order;
    const IS_SORTED: bool = O::IS_SORTED;
    const IS_PER_ROW: bool = true;

    fn into_sort_order(self) -> O::Order {
        self.1.into_sort_order()
    }

    fn row_len(&self) -> Option<usize> {
        Some(self.0)
    }
}
