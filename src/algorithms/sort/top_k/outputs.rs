//! Brings a selection's results to the caller's sinks, in order if that is asked for.

use std::marker::PhantomData;

use bytemuck::Pod;
use lanework_kernels::device::top_k::{Chosen, Companion, Rows};
use lanework_kernels::device::transform::Transform;
use lanework_kernels::io::{Map, MapOnWrite, Reader, Writer, as_span};
use lanework_kernels::key::Bits;

use super::TopOrder;
use super::plan::{self, Extent};
use crate::algorithms::sort::segmented::Each;
use crate::algorithms::sort::{RadixSort, Whole, routes};
use crate::algorithms::transform;
use crate::stream::Call;
use crate::{Chunks, Result};

/// # Safety
/// As for [`plan::select`].
#[track_caller]
pub unsafe fn select<O, B, K, C, KW, VW>(
    call: &mut Call,
    extent: Extent,
    rows: Rows<impl Reader<Item = B>>,
    Chosen { k, companion, keys, values }: Chosen<C, KW, VW>,
) -> Result<()>
where
    O: TopOrder,
    B: Bits,
    K: Pod,
    C: Companion,
    KW: Writer<Item = K>,
    VW: Writer<Item = C::Item>,
{
    // SAFETY: the caller's promise, and the arrays of the workspace are as long as the sinks.
    unsafe {
        if const { !O::IS_SORTED && KW::IS_SPAN } {
            return plan::select(
                call,
                extent,
                rows,
                Chosen { k, companion, keys: as_span(keys), values },
            );
        } else if const { !O::IS_SORTED } {
            let keys = MapOnWrite(keys, bytemuck::cast::<B, K>, PhantomData);
            return plan::select(call, extent, rows, Chosen { k, companion, keys, values });
        }

        // By way of the workspace, so that a sort that is refused leaves the sinks untouched.
        let len = extent.rows * k;
        let staged = call.arrays(|room| (room.array::<B>(len), room.array::<C::Item>(len)))?;
        plan::select(
            call,
            extent,
            rows,
            Chosen { k, companion, keys: staged.0, values: staged.1 },
        )?;
        let to = if KW::IS_SPAN && VW::IS_SPAN { (as_span(keys), as_span(values)) } else { staged };
        let route = routes::pairs((staged.0.span(), staged.1.span()), to)?;
        if const { O::IS_PER_ROW } {
            Each::of(Chunks(k as usize)).sort(call, route, rows.order)?;
        } else {
            Whole::up_to(call.no_limit()).sort(call, route, rows.order)?;
        }
        if const { !(KW::IS_SPAN && VW::IS_SPAN) } {
            let sorted = Map(staged.0.span(), bytemuck::cast::<B, K>);
            if const { size_of::<C::Item>() > 0 } {
                // If their sink is refused, the keys' must not have been written.
                let (loaded, limit) = (call.load()?, call.no_limit());
                call.admit(&loaded, &Transform { input: staged.1.span(), limit, output: values })?;
            }
            transform::launch(call, (sorted, call.no_limit()), keys)?;
            if const { size_of::<C::Item>() > 0 } {
                transform::launch(call, (staged.1.span(), call.no_limit()), values)?;
            }
        }
    }
    Ok(())
}
