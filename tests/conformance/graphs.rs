//! Capture and replay, and the promise behind it: no call waits or allocates once its memory is reserved.

use lanework::{
    Ascending, Axis, Buffer, Chunks, Descending, Device, Even, Heads, Max, Offsets, PerRow, Ranges,
    Result, Scalar, Sorted, Source, Stream, Sum, counting, first,
};
use lanework_tests::grid;
use lanework_tests::{assert_fails, data, stream};

/// Several tiles of every kernel.
const LEN: usize = 120 * 200;
const SEGMENTS: usize = 501;

/// What any call below may read and write.
struct Operands {
    items: Buffer<u32>,
    flags: Buffer<u8>,
    pixels: Buffer<[u8; 4]>,
    offsets: Buffer<u32>,
    count: Buffer<u32>,
    out: [Buffer<u32>; 3],
    counts: Vec<Scalar<u64>>,
}

impl Operands {
    fn new(stream: &Stream) -> Result<Self> {
        let words = || stream.zeros(LEN);
        let (offsets, count) = (stream.zeros(SEGMENTS + 1)?, stream.zeros(1)?);
        Ok(Self {
            items: words()?,
            flags: stream.zeros(LEN)?,
            pixels: stream.zeros(LEN)?,
            offsets,
            count,
            out: [words()?, words()?, words()?],
            counts: Vec::new(),
        })
    }

    fn refill(&mut self, stream: &Stream, round: u32) -> Result<()> {
        let rng = &mut grid::rng(round);
        let mut offsets = Vec::from_iter((0..=SEGMENTS).map(|_| rng.u32(..LEN as u32 / 2)));
        offsets.sort_unstable();
        offsets[SEGMENTS] = LEN as u32;
        stream.upload_into(&data::runs(rng, LEN, 3), &mut self.items)?;
        stream.upload_into(&data::drawn_from(rng, LEN, &[0, 0, 1]), &mut self.flags)?;
        stream.upload_into(&data::any_bits(rng, LEN), &mut self.pixels)?;
        stream.upload_into(&offsets, &mut self.offsets)?;
        stream.upload_into(&[rng.u32(1..=LEN as u32)], &mut self.count)?;
        self.out.iter_mut().try_for_each(|out| stream.upload_into(&data::any_bits(rng, LEN), out))
    }

    fn results(&self, stream: &Stream) -> Result<(Vec<Vec<u32>>, Vec<u64>)> {
        let buffers = self.out.iter().chain([&self.items]).map(|buffer| stream.download(buffer));
        Ok((
            buffers.collect::<Result<_>>()?,
            self.counts.iter().map(Scalar::get).collect::<Result<_>>()?,
        ))
    }
}

/// Enqueues, with no wait, and gives a replay on new data the results of the plain call.
fn check(calls: impl Fn(&Stream, &mut Operands) -> Result<()>) -> Result<()> {
    // A device of its own, so that other tests do not add to its count.
    let stream = Device::open_or_emulate()?.stream()?;
    let (mut plain, mut captured) = (Operands::new(&stream)?, Operands::new(&stream)?);
    stream.reserve(|stream| calls(stream, &mut plain))?;
    let (graph, ()) = stream.capture(|stream| calls(stream, &mut captured))?;
    for round in 0..2 {
        plain.refill(&stream, round).and(captured.refill(&stream, round))?;
        plain.counts.clear();
        let (untouched, stalls) = (plain.results(&stream)?, stream.device().stalls());
        calls(&stream, &mut plain)?;
        graph.replay()?;
        assert_eq!(stream.device().stalls(), stalls, "something waited or allocated");
        assert!(plain.results(&stream)? != untouched, "the calls did nothing");
        assert!(
            plain.results(&stream)? == captured.results(&stream)?,
            "the replay differs in round {round}"
        );
    }
    Ok(())
}

/// Each test's body has the fields of [`Operands`] by these names, and `out` as three buffers.
macro_rules! replayed {
    (|$stream:ident, $items:ident, $flags:ident, $pixels:ident, $offsets:ident, $count:ident, $out:pat, $counts:ident| $($name:ident: $body:expr;)*) => {$(
        #[test]
        #[allow(unused_variables, reason = "each call takes only some operands")]
        fn $name() -> Result<()> {
            check(|$stream, Operands { items: $items, flags: $flags, pixels: $pixels, offsets: $offsets, count: $count, out: $out, counts: $counts }| $body)
        }
    )*};
}

replayed! {
    |stream, items, flags, pixels, offsets, count, [a, b, c], counts|
    reduce_then_scan: {
        let largest = stream.reduce(first(&*count, &*items), Max)?;
        stream.exclusive_scan(&*items, a, Sum.starting_at(&largest))
    };
    extremes: {
        let (least, both) = (stream.argmin(&*items)?, stream.min_max(&*items)?);
        stream.transform(least.as_slice().map(|least| least.get().map_or(0, |(index, _)| index as u32)), a.slice_mut(..1))?;
        stream.transform(both.as_slice().map(|[_, greatest]| greatest), b.slice_mut(..1))
    };
    position: stream.position(items, |item| item == 7).map(|index| counts.push(index));
    histogram: stream.histogram(items, a.slice_mut(..50), Even(0..100));
    histogram_channels: {
        let counts = [a.slice_mut(..256), b.slice_mut(..10), c.slice_mut(..1000)];
        stream.histogram_channels(pixels, counts, [Even(0..=255), Even(0..=99), Even(7..=200)])
    };
    sort: stream.sort_pairs(items, a, Ascending.bits(0..24));
    sort_by_key: stream.sort_by_key(a, |item| item as u8, Ascending);
    sort_by: stream.sort_by(a, |x, y| y.cmp(x));
    argsort: stream.argsort(first(&*count, items), a, Ascending);
    segmented_sort: {
        stream.segmented_argsort(&*b, Chunks(77), c, Ascending)?;
        stream.segmented_sort_pairs(a, b, Offsets(offsets), Ascending)
    };
    segmented_sort_by: stream.segmented_sort_by(a, Offsets(offsets), |x, y| y.cmp(x));
    argsort_along: stream.argsort_along(items, Axis::new(&[LEN / 2, 2], 0), a, Ascending);
    top_k: {
        stream.top_k(&*c, a.slice_mut(..5), Descending)?;
        stream.top_k_pairs(&*c, &*items, a.slice_mut(5..5005), b.slice_mut(..5000), Sorted(Ascending))?;
        stream.top_k_indices(&*c, a.slice_mut(6000..6360), b.slice_mut(6000..6360), PerRow(200, Sorted(Ascending)))
    };
    merge: {
        let (left, right) = (offsets.slice(..), offsets.slice(1..));
        stream.merge(left, right, a.slice_mut(..2 * SEGMENTS + 1), Ascending)?;
        stream.sort(&mut *c, Descending)?;
        let (left, right) = ((c.slice(..9000), items.slice(..9000)), (c.slice(..5000), items.slice(9000..14_000)));
        stream.merge_pairs(left, right, (a.slice_mut(10_000..), b.slice_mut(10_000..)), Descending)
    };
    search: {
        stream.lower_bound(&*offsets, first(&*count, &*items), a, Ascending)?;
        stream.upper_bound(&*offsets, &*items, b, Ascending)?;
        stream.contains(&*offsets, &*items, &mut *flags, Ascending)?;
        stream.select_flagged(items, flags, c).map(|kept| counts.push(kept))
    };
    select: stream.select_in_place(items, |item| item < 30).map(|kept| counts.push(kept));
    select_flagged: stream.select_flagged(items, flags, a).map(|kept| counts.push(kept));
    partition: stream.partition(items, a, b, |item| item < 30).map(|kept| counts.push(kept));
    partition_three_way: stream.partition_three_way(items, (a, b, c), |item| item.cmp(&30)).map(|both| counts.extend(both));
    unique_by_key: stream.unique_by_key(items, c, a, b).map(|kept| counts.push(kept));
    reduce_by_key: stream.reduce_by_key(items, c, a, b, Sum).map(|runs| counts.push(runs));
    scan_by_key: stream.inclusive_scan_by_key(items, c, a, Sum);
    encode_then_decode: {
        let runs = stream.run_length_encode(first(&*count, items), &mut *a, &mut *b)?;
        stream.run_length_decode(first(&runs, a), b, c).map(|written| counts.extend([runs, written]))
    };
    non_trivial_runs: stream.non_trivial_runs(items, a, b).map(|runs| counts.push(runs));
    segmented_reduce: {
        let ranges = Ranges(offsets.slice(..SEGMENTS), offsets.slice(1..));
        stream.segmented_reduce(&*items, Offsets(&*offsets), a.slice_mut(..SEGMENTS), Sum)?;
        stream.segmented_reduce(&*items, ranges, b.slice_mut(..SEGMENTS), Sum)?;
        stream.segmented_reduce(items, Heads(flags), c, Sum)
    };
    segmented_scan: {
        stream.segmented_inclusive_scan(&*items, Offsets(offsets), a, Sum)?;
        stream.segmented_exclusive_scan_in_place(items, Chunks(77), Sum)
    };
    axes: {
        stream.reduce_along(&*items, Axis::new(&[LEN / 3, 3], 0), a.slice_mut(..3), Sum)?;
        stream.inclusive_scan_along(items, Axis::new(&[120, 200], 0).strides(&[1, 120]), b, Sum)
    };
    fill_and_copy: stream.fill(a, 5).and(stream.copy(items, b));
    // SAFETY: each call has an item to itself.
    for_each: unsafe {
        let view = a.view_mut();
        stream.for_each(items.enumerate(), move |(place, item)| view.set(place, item))
    };
    adjacent_difference: stream.adjacent_difference_left_in_place(items, u32::wrapping_sub);
    batched_copy: {
        let ranges = Ranges(offsets.slice(..SEGMENTS), offsets.slice(1..));
        stream.batched_copy(items, ranges, a, offsets.slice(..SEGMENTS))
    };
}

#[test]
fn the_workspace_may_grow_within_a_capture() -> Result<()> {
    let (stream, lens) = (stream(), [10, 20_000, 100_000]);
    let mut all = lens.iter().map(|&len| stream.zeros::<u32>(len)).collect::<Result<Vec<_>>>()?;
    let (graph, ()) = stream
        .capture(|stream| all.iter_mut().try_for_each(|keys| stream.sort(keys, Ascending)))?;
    all.iter_mut().try_for_each(|keys| {
        stream.upload_into(&Vec::from_iter((0..keys.len() as u32).rev()), keys)
    })?;
    graph.replay()?;
    for keys in &all {
        assert_eq!(stream.download(keys)?, Vec::from_iter(0..keys.len() as u32));
    }
    Ok(())
}

#[test]
fn a_graph_outlives_its_stream_buffers_views_and_scalars() -> Result<()> {
    let (graph, total) = {
        let stream = stream();
        let (table, ones) = (stream.upload(&[5u32, 7])?, stream.upload(&[1u32; 3])?);
        let (view, seed) = (table.view(), stream.reduce(&ones, Sum)?);
        let captured = stream.capture(|stream| {
            let mut sums = stream.zeros::<u32>(2)?;
            stream.inclusive_scan_in_place(&mut sums, Sum.starting_at(&seed))?;
            stream.reduce(counting(0..2).zip(&sums).map(move |(place, sum)| view[place] * sum), Sum)
        })?;
        // It would take the seed's place, if that were free.
        drop(seed);
        stream.reduce(&table, Sum)?;
        captured
    };
    assert_fails(total.get(), &["replay its graph first"]);
    for _ in 0..2 {
        graph.replay()?;
        assert_eq!(total.get()?, 36);
    }
    Ok(())
}

#[test]
fn what_waits_is_refused_and_a_fault_reaches_the_stream() -> Result<()> {
    let stream = stream();
    let (mut items, count) = (stream.upload(&[1u32, 2])?, stream.upload(&[3u32])?);
    assert_fails(
        stream.capture(|stream| stream.download(&items)),
        &["a download cannot be part of a capture"],
    );
    assert_fails(stream.capture(|stream| stream.upload(&[1])), &["an upload"]);
    assert_fails(stream.capture(Stream::synchronize), &["a wait"]);
    assert_fails(stream.capture(|stream| stream.reduce(&items, Sum)?.get()), &["has not run"]);
    stream.capture(|_| Ok(()))?.0.replay()?;

    let (graph, ()) =
        stream.capture(|stream| stream.inclusive_scan_in_place(first(&count, &mut items), Sum))?;
    assert_eq!(stream.download(&items)?, [1, 2]);
    graph.replay()?;
    assert_fails(stream.synchronize(), &["more than its input has"]);
    Ok(())
}

#[test]
fn replays_take_turns_with_another_threads_calls_on_the_same_buffer() -> Result<()> {
    let (one, other) = (stream(), stream());
    let mut keys = one.upload(&Vec::from_iter(0..LEN as u32))?;
    let (graph, ()) = one.capture(|stream| stream.sort(&mut keys, Descending))?;
    std::thread::scope(|scope| {
        let replays = scope.spawn(|| (0..3).try_for_each(|_| graph.replay()));
        (0..3)
            .try_for_each(|_| other.sort(&mut keys, Ascending))
            .and(replays.join().expect("no panic"))
    })?;
    other.sort(&mut keys, Ascending)?;
    assert_eq!(other.download(&keys)?, Vec::from_iter(0..LEN as u32));
    Ok(())
}

#[test]
fn a_download_never_sees_half_of_another_threads_replay() -> Result<()> {
    let device = Device::open_or_emulate()?;
    let (one, other) = (device.stream()?, device.stream()?);
    let (mut items, ones) = (one.zeros::<u32>(LEN)?, one.upload(&[1u32; LEN])?);
    let (graph, ()) = one.capture(|stream| {
        stream.copy(&ones, &mut items)?;
        stream.inclusive_scan_in_place(&mut items, Sum)
    })?;
    graph.replay()?;
    let sums = Vec::from_iter(1..=LEN as u32);
    std::thread::scope(|scope| {
        let replays = scope.spawn(|| (0..5).try_for_each(|_| graph.replay()));
        while !replays.is_finished() {
            assert!(other.download(&items)? == sums, "it saw a replay under way");
        }
        replays.join().expect("no panic")
    })
}

#[test]
fn every_scalar_is_reserved() -> Result<()> {
    let stream = Device::open_or_emulate()?.stream()?;
    let items = stream.zeros::<u32>(1)?;
    let calls =
        |stream: &Stream| (0..65).map(|_| stream.reduce(&items, Sum)).collect::<Result<Vec<_>>>();
    stream.reserve(calls)?;
    let stalls = stream.device().stalls();
    calls(&stream)?;
    assert_eq!(stream.device().stalls(), stalls, "something waited or allocated");
    Ok(())
}

#[test]
fn another_thread_may_allocate_during_a_capture() -> Result<()> {
    let (one, other) = (stream(), stream());
    let mut items = one.zeros::<u32>(1)?;
    std::thread::scope(|scope| {
        let allocations =
            scope.spawn(|| (0..2000).try_for_each(|_| other.zeros::<u32>(1).map(drop)));
        while !allocations.is_finished() {
            one.capture(|stream| (0..20).try_for_each(|n| stream.fill(&mut items, n)))?;
        }
        allocations.join().expect("no panic")
    })
}
