//! Work in flight: calls in a row, several streams and threads, early drops, and events.
//!
//! The emulator and the simulators finish work as it is submitted, so only a GPU shows a missing wait.

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use lanework::tuning::Algorithm;
use lanework::{Ascending, Buffer, Descending, Even, Max, Result, Stream, Sum};
use lanework_tests::{Number, assert_same_bits, data, device, grid, reference, sizes, stream};

/// Far longer than any device takes.
const WATCHDOG: Duration = Duration::from_secs(1800);

/// More than one tile of every algorithm but the histogram.
fn len() -> usize {
    sizes::few_tiles(sizes::tile(Algorithm::Scan, 4))
}

/// A buffer that will hold `1..=len`, once the stream has got there.
fn counting(stream: &Stream, len: usize) -> Result<Buffer<u32>> {
    let mut items = stream.upload(&vec![1; len])?;
    stream.inclusive_scan_in_place(&mut items, Sum).map(|()| items)
}

#[track_caller]
fn assert_counts(stream: &Stream, items: &Buffer<u32>) -> Result<()> {
    let expected = Vec::from_iter(1..=items.len() as u32);
    assert_same_bits("the running count", &stream.download(items)?, &expected);
    Ok(())
}

#[test]
fn each_call_leaves_the_stream_fit_for_any_other() {
    grid::run([12, 50, 100, 300], |stream, &calls, rng| {
        // Lengths and item sizes vary, so that a call meets state that was laid out differently.
        let narrow = data::any_bits::<u16>(rng, 2 * len());
        let wide = data::any_bits::<u64>(rng, len());
        let (narrow_input, wide_input) = (stream.upload(&narrow)?, stream.upload(&wide)?);
        let mut checks = Vec::<Box<dyn Fn() -> Result<()>>>::new();
        let mut kinds = Vec::from_iter((0..calls).map(|call| call % 4));
        rng.shuffle(&mut kinds);
        for kind in kinds {
            let (narrow, wide) = (&narrow[rng.usize(..len())..], &wide[rng.usize(..len())..]);
            let narrow_input = narrow_input.slice(narrow_input.len() - narrow.len()..);
            let wide_input = wide_input.slice(wide_input.len() - wide.len()..);
            checks.push(match kind {
                0 => {
                    let sum = stream.reduce(wide_input, Sum)?;
                    let expected = wide.iter().copied().fold(0, u64::wrapping_add);
                    Box::new(move || sum.get().map(|sum| assert_eq!(sum, expected)))
                }
                1 => {
                    let mut sums = stream.zeros(wide.len())?;
                    stream.inclusive_scan(wide_input, &mut sums, Sum)?;
                    let expected = reference::prefixes(wide, 0, u64::wrapping_add);
                    check_later(stream, "a scan", sums, expected[1..].to_vec())
                }
                2 => {
                    let (mut keys, mut expected) = (stream.zeros(narrow.len())?, narrow.to_vec());
                    stream.copy(narrow_input, &mut keys)?;
                    stream.sort(&mut keys, Ascending)?;
                    expected.sort();
                    check_later(stream, "a sort", keys, expected)
                }
                _ => {
                    let mut counts = stream.zeros::<u32>(10)?;
                    stream.histogram(narrow_input, &mut counts, Even(0..=u16::MAX))?;
                    let expected = reference::integer_histogram(narrow, 0..=u16::MAX, 10);
                    check_later(stream, "a histogram", counts, expected)
                }
            });
        }
        checks.iter().try_for_each(|check| check())
    });
}

fn check_later<'a, T: Number>(
    stream: &'a Stream,
    what: &'a str,
    output: Buffer<T>,
    expected: Vec<T>,
) -> Box<dyn Fn() -> Result<()> + 'a> {
    Box::new(move || stream.download(&output).map(|got| assert_same_bits(what, &got, &expected)))
}

#[test]
fn eight_threads_with_a_stream_each_all_finish() {
    let group = sizes::shape(Algorithm::Scan, 4).lanes as usize * sizes::tile(Algorithm::Scan, 4);
    grid::run([len(), group + 1, 1 << 24], |_, &scanned, _| {
        let work = move || {
            let stream = stream();
            let mut items = counting(&stream, scanned)?;
            stream.sort(items.slice_mut(..len()), Descending.bits(0..16))?;
            stream.sort(items.slice_mut(..len()), Ascending.bits(0..16))?;
            assert_counts(&stream, &items)
        };
        let (done, results) = mpsc::channel();
        // Not scoped, since a scope would wait for a thread that hangs.
        for done in vec![done; 8] {
            thread::spawn(move || done.send(work()));
        }
        (0..8).try_for_each(|_| results.recv_timeout(WATCHDOG).expect("a thread hung or panicked"))
    });
}

#[test]
fn threads_share_a_stream() -> Result<()> {
    let stream = stream();
    thread::scope(|scope| {
        let work = || assert_counts(&stream, &counting(&stream, len())?);
        [(); 4].map(|()| scope.spawn(work)).into_iter().try_for_each(|it| it.join().unwrap())
    })
}

#[test]
fn another_stream_reads_after_the_write() -> Result<()> {
    let (writer, reader) = (stream(), stream());
    let items = counting(&writer, len())?;
    assert_eq!(reader.reduce(&items, Max)?.get()?, len() as u32);
    assert_counts(&reader, &items)
}

#[test]
fn another_stream_writes_after_the_read() -> Result<()> {
    let (reader, writer) = (stream(), stream());
    let mut items = reader.upload(&vec![1u32; len()])?;
    let sum = reader.reduce(&items, Sum)?;
    writer.inclusive_scan_in_place(&mut items, Sum)?;
    assert_eq!(sum.get()?, len() as u32);
    assert_counts(&reader, &items)
}

#[test]
fn an_input_is_dropped_with_work_in_flight() -> Result<()> {
    let (stream, other) = (stream(), stream());
    let (ones, mut sums) = (other.upload(&vec![1; len()])?, stream.zeros(len())?);
    stream.inclusive_scan(&ones, &mut sums, Sum)?;
    drop(ones);
    // This is likely to get the memory that was just freed.
    let _successor = other.zeros::<u32>(len())?;
    assert_counts(&stream, &sums)
}

#[test]
fn an_output_is_dropped_with_work_in_flight() -> Result<()> {
    let (stream, other) = (stream(), stream());
    drop(counting(&stream, len())?);
    let successor = other.zeros::<u32>(len())?;
    stream.synchronize()?;
    assert_same_bits("the next buffer", &other.download(&successor)?, &vec![0; len()]);
    Ok(())
}

#[test]
fn buffers_scalars_and_events_outlive_their_stream() -> Result<()> {
    let (gone, other) = (stream(), stream());
    let items = counting(&gone, len())?;
    let (largest, event) = (gone.reduce(&items, Max)?, gone.record()?);
    drop(gone);
    other.follow(&event)?;
    event.synchronize()?;
    assert_eq!(largest.get()?, len() as u32);
    assert_eq!(other.reduce(largest.as_slice(), Sum.starting_at(1))?.get()?, len() as u32 + 1);
    assert_counts(&other, &items)
}

#[test]
fn live_scalars_keep_their_values_while_others_are_recycled() -> Result<()> {
    let stream = stream();
    let (zero, mut kept) = (stream.zeros::<u64>(1)?, Vec::new());
    // Enough to make the pool grow.
    for seed in 0..100 {
        let scalar = stream.reduce(&zero, Sum.starting_at(seed))?;
        kept.extend((seed % 4 != 0).then_some((seed, scalar)));
    }
    kept.iter().try_for_each(|(seed, scalar)| scalar.get().map(|value| assert_eq!(value, *seed)))
}

#[test]
fn events_order_streams_and_bracket_work() -> Result<()> {
    let (first, second) = (stream(), stream());
    let start = first.record()?;
    let items = counting(&first, len())?;
    second.follow(&first.record()?)?;
    let end = second.record()?;
    let (forwards, backwards) = (end.elapsed_since(&start)?, start.elapsed_since(&end)?);
    assert!(forwards.is_none_or(|time| !time.is_zero() && !device().is_emulator()));
    assert_eq!(backwards, forwards.map(|_| Duration::ZERO));
    assert_counts(&second, &items)
}
