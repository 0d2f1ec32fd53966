//! What a warm call costs the host, on a device that does nothing. It needs no GPU.

use criterion::Criterion;
use lanework::{Ascending, Device, Even, Offsets, Result, Sum};

const LEN: usize = 1 << 20;

fn time(criterion: &mut Criterion) -> Result<()> {
    let stream = Device::idle().stream()?;
    let (mut keys, mut values) = (stream.zeros::<u32>(LEN)?, stream.zeros::<u32>(LEN)?);
    let (offsets, mut few) = (stream.zeros::<u32>(257)?, stream.zeros::<u32>(256)?);
    let mut group = criterion.benchmark_group("host");
    let mut case = |name, call: &mut dyn FnMut() -> Result<()>| {
        group.bench_function(name, |bencher| bencher.iter(|| call().expect("the call is sound")));
    };
    case("reduce", &mut || stream.reduce(&keys, Sum).map(drop));
    case("scan", &mut || stream.inclusive_scan(&keys, &mut values, Sum));
    case("unique", &mut || stream.unique(&keys, &mut values).map(drop));
    case("histogram", &mut || stream.histogram(&keys, &mut few, Even(0..1000)));
    case("segmented reduce", &mut || {
        stream.segmented_reduce(&keys, Offsets(&offsets), &mut few, Sum)
    });
    case("sort", &mut || stream.sort_pairs(&mut keys, &mut values, Ascending));
    case("segmented sort", &mut || stream.segmented_sort(&mut keys, Offsets(&offsets), Ascending));
    case("top-k", &mut || stream.top_k(&keys, &mut few, Ascending));
    Ok(())
}

fn main() -> Result<()> {
    let mut criterion = Criterion::default().configure_from_args();
    time(&mut criterion)?;
    criterion.final_summary();
    Ok(())
}
