//! The kernels that are compiled into `lanework` itself.

use crate::device::by_key::{ReduceByKey, ScanByKey};
use crate::device::choice::{Distinct, NonZero};
use crate::device::columns::Columns;
use crate::device::compact::Nowhere;
use crate::device::histogram::{EdgeBins, FloatBins, Histogram, IntegerBins};
use crate::device::rearrange::Rearrange;
use crate::device::reduce::Reduce;
use crate::device::scan::Scan;
use crate::device::segmented::{Chunked, Listed, SegmentedReduce, SegmentedScan};
use crate::device::select::{Select, Split};
use crate::device::sort::{SortCount, SortPass, SortSmall};
use crate::device::transform::Transform;
use crate::io::{Constant, Span, SpanMut};
use crate::kernel::Kernel;
use crate::operator::{Max, Min, Sum};

/// Whether the kernel whose type has this name is built in.
pub fn contains(name: &str) -> bool {
    let mut found = false;
    list(&mut |builtin| found |= builtin == name);
    found
}

/// Naming a kernel's entry is what makes the compiler build it.
fn build<K: Kernel>(visit: &mut dyn FnMut(&str)) {
    #[cfg(lanework_builtins)]
    core::hint::black_box(crate::kernel::entry_of::<K>());
    visit(core::any::type_name::<K>());
}

macro_rules! for_each {
    ($name:ident in [$($type:ty),*] $body:block) => {$({
        type $name = $type;
        $body
    })*};
}

fn list(visit: &mut dyn FnMut(&str)) {
    for_each!(T in [u8, u16, u32, u64, i8, i16, i32, i64, f32, f64] {
        for_each!(M in [Sum, Min, Max] {
            build::<Reduce<Span<T>, SpanMut<T>, M>>(visit);
            build::<Scan<Span<T>, SpanMut<T>, M>>(visit);
        });
        build::<Histogram<Span<T>, EdgeBins<T>>>(visit);
    });
    for_each!(T in [u8, u16, u32, u64, i8, i16, i32, i64] {
        build::<Histogram<Span<T>, IntegerBins<T>>>(visit);
    });
    for_each!(T in [f32, f64] {
        build::<Histogram<Span<T>, FloatBins<T>>>(visit);
    });
    for_each!(T in [u32, i32, f32] {
        type Kept = Split<Span<T>, SpanMut<T>, Nowhere<T>>;
        build::<Select<Kept, Distinct, Split<Constant<()>, Nowhere<()>, Nowhere<()>>>>(visit);
        build::<Select<Split<Span<u8>, Nowhere<u8>, Nowhere<u8>>, NonZero, Kept>>(visit);
        build::<Select<Split<Span<u32>, SpanMut<u32>, Nowhere<u32>>, Distinct, Kept>>(visit);
        build::<ReduceByKey<Span<T>, Distinct, Constant<u32>, Sum, SpanMut<T>, SpanMut<u32>>>(visit);
        build::<Transform<Constant<T>, SpanMut<T>>>(visit);
        build::<ReduceByKey<Span<u32>, Distinct, Span<T>, Sum, SpanMut<u32>, SpanMut<T>>>(visit);
        build::<ScanByKey<Span<u32>, Distinct, Span<T>, Sum, SpanMut<T>>>(visit);
        for_each!(M in [Sum, Min, Max] {
            build::<SegmentedReduce<Span<T>, Listed<Span<u32>>, SpanMut<T>, M>>(visit);
            build::<SegmentedReduce<Span<T>, Chunked, SpanMut<T>, M>>(visit);
            build::<Columns<Span<T>, SpanMut<T>, M>>(visit);
        });
        build::<Rearrange<Span<T>, SpanMut<T>>>(visit);
        build::<SegmentedScan<Span<T>, Listed<Span<u32>>, SpanMut<T>, Sum>>(visit);
        build::<SegmentedScan<Span<T>, Chunked, SpanMut<T>, Sum>>(visit);
    });
    for_each!(B in [u8, u16, u32, u64] {
        build::<SortCount<B>>(visit);
        for_each!(V in [(), u32, u64] {
            build::<SortPass<B, V>>(visit);
            build::<SortSmall<B, V>>(visit);
        });
    });
}
