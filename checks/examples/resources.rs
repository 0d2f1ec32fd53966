//! Prints the registers and shared memory of the built-in kernels whose symbols contain a word.
//!
//! `cargo run -p lanework-checks --example resources -- scan_u32`, with `ptxas` and LLVM 22.

use std::collections::HashMap;

use lanework::manifest::{self, Shape};
use lanework::{Max, Min, Sum};
use lanework_checks::emitted::{Inspected, inspect};
use lanework_kernels::device::reduce::Reduce;
use lanework_kernels::device::scan::Scan;
use lanework_kernels::device::sort::{SortCount, SortSmall, SortSteps};
use lanework_kernels::io::{Span, SpanMut};
use lanework_kernels::kernel::{Kernel, shared_bytes};

type SharedBytes = fn(Shape) -> usize;

fn entry<K: Kernel>() -> (&'static str, SharedBytes) {
    // SAFETY: the kernels below hold only numbers and flags.
    (std::any::type_name::<K>(), |shape| shared_bytes(&unsafe { std::mem::zeroed::<K>() }, shape))
}

/// Shared memory is granted at launch, so the code does not tell its size; the kernel's type does.
/// A histogram's depends on its bins too.
fn shared_bytes_by_name() -> HashMap<&'static str, SharedBytes> {
    macro_rules! folds {
        ($($item:ty),*) => {[$(folds!($item => Sum), folds!($item => Min), folds!($item => Max)),*]};
        ($item:ty => $operator:ty) => {[
            entry::<Reduce<Span<$item>, SpanMut<$item>, $operator>>(),
            entry::<Scan<Span<$item>, SpanMut<$item>, $operator>>(),
        ]};
    }
    macro_rules! sorts {
        ($($key:ty),*) => {[$(sorts!($key => ()), sorts!($key => u32), sorts!($key => u64)),*]};
        ($key:ty => $value:ty) => {[
            entry::<SortCount<Span<$key>>>(),
            entry::<SortSteps<Span<$key>, Span<$value>>>(),
            entry::<SortSmall<Span<$key>, Span<$value>>>(),
        ]};
    }
    let folds = folds!(u8, u16, u32, u64, i8, i16, i32, i64, f32, f64).into_iter().flatten();
    folds.chain(sorts!(u8, u16, u32, u64).into_iter().flatten()).collect()
}

fn main() {
    let word = std::env::args().nth(1).unwrap_or_default();
    let shared_bytes = shared_bytes_by_name();
    println!("{:36} target  threads items registers stack shared", "kernel");
    for Inspected { kernel, image, facts } in
        inspect(manifest::kernels().filter(|kernel| kernel.symbol.contains(&word)))
    {
        let shape = image.tuned.shape;
        let shared =
            shared_bytes.get(kernel.name).map_or("-".into(), |bytes| bytes(shape).to_string());
        println!(
            "{:36} {:7} {:7} {:5} {:9} {:5} {shared:>6}",
            kernel.symbol,
            image.target.to_string(),
            shape.threads,
            shape.items,
            facts.registers,
            facts.stack_bytes,
        );
    }
}
