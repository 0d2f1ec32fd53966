//! Moves keys and values as plain integers, so that one kernel serves every type of a size.

use std::marker::PhantomData;

use bytemuck::Pod;
use lanework_kernels::device::merge::Pairs;
use lanework_kernels::device::sort::{AsBits, Route};
use lanework_kernels::io::{Map, Reader, Span, as_span};
use lanework_kernels::key::{Bits, KeyOrder};

use crate::Result;
use crate::stream::Call;

/// The radix sort of a whole input, or of its segments.
pub(super) trait RadixSort: Sized {
    /// # Safety
    /// The route's memory came from `call`, and has the lengths that its type asks for. Its output is its
    /// input's own memory, or none of it.
    #[track_caller]
    unsafe fn sort_bits<K: Reader<Item: Bits>, V: Reader<Item: Pod>>(
        self,
        call: &mut Call,
        route: Route<K, V>,
        order: KeyOrder<K::Item>,
    ) -> Result<()>;

    /// # Safety
    /// As for [`Self::sort_bits`].
    #[track_caller]
    unsafe fn sort<B: Bits, K: Reader<Item: Pod>, V: Reader<Item: Pod>>(
        self,
        call: &mut Call,
        Route { from, to }: Route<K, V>,
        order: KeyOrder<B>,
    ) -> Result<()> {
        let to = Pairs { keys: to.keys.cast(), values: to.values };
        // SAFETY: the caller's promise.
        unsafe {
            if const { K::IS_SPAN } {
                let from = Pairs { keys: as_span(from.keys).span(), values: from.values };
                with_plain_values(self, call, Route { from, to }, order)
            } else {
                let from = Pairs { keys: Map(from.keys, AsBits(PhantomData)), values: from.values };
                with_plain_values(self, call, Route { from, to }, order)
            }
        }
    }
}

#[track_caller]
unsafe fn with_plain_values<K: Reader<Item: Bits>, V: Reader<Item: Pod>>(
    sort: impl RadixSort,
    call: &mut Call,
    route: Route<K, V>,
    order: KeyOrder<K::Item>,
) -> Result<()> {
    fn cast<U: Pod, K: Reader, V: Reader<Item: Pod>>(
        Route { from, to }: Route<K, V>,
    ) -> Route<K, Span<U>> {
        let from = Pairs { keys: from.keys, values: as_span(from.values).span() };
        Route { from, to: Pairs { keys: to.keys, values: to.values.cast() } }
    }
    // SAFETY: the caller's promise. An item of a buffer is aligned to its size, if that is 4 or 8.
    unsafe {
        if const { V::IS_SPAN && size_of::<V::Item>() == 4 } {
            sort.sort_bits(call, cast::<u32, _, _>(route), order)
        } else if const { V::IS_SPAN && size_of::<V::Item>() == 8 } {
            sort.sort_bits(call, cast::<u64, _, _>(route), order)
        } else {
            sort.sort_bits(call, route, order)
        }
    }
}
