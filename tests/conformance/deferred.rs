//! Lengths and seeds that only the device knows.

use lanework::tuning::Algorithm;
use lanework::{Result, Source, Sum, counting, first};
use lanework_tests::grid::{self, product};
use lanework_tests::{Guarded, Interval, assert_fails, data, join, sizes, stream};

/// A count, and the items past it.
fn cases(algorithm: Algorithm, item_bytes: usize) -> Vec<(usize, usize)> {
    let shape = sizes::shape(algorithm, item_bytes);
    product(sizes::of_tiles(shape), [3 * shape.tile() as usize, 0, 1])
}

fn running_sums(seed: u32, items: &[u32]) -> Vec<u32> {
    let mut sum = seed;
    Vec::from_iter(items.iter().map(|&item| {
        sum = sum.wrapping_add(item);
        sum
    }))
}

#[test]
fn a_scan_continues_from_a_reduction_and_stops_at_the_count() {
    grid::run(cases(Algorithm::Scan, 4), |stream, &(count, spare), rng| {
        let items = data::any_bits::<u32>(rng, count + spare);
        let (mut buffer, stored) =
            (Guarded::new(stream, &items, spare % 4)?, stream.upload(&[count as u32])?);
        let total = stream.reduce(first(&stored, buffer.slice()), Sum.starting_at(7))?;
        stream
            .inclusive_scan_in_place(first(&stored, buffer.slice_mut()), Sum.starting_at(&total))?;
        let seed = items[..count].iter().fold(7u32, |sum, &item| sum.wrapping_add(item));
        assert_eq!(total.get()?, seed);
        buffer.assert_holds(
            stream,
            "the sums",
            &[&running_sums(seed, &items[..count]), &items[count..]].concat(),
        )
    });
}

#[test]
fn runs_and_selections_stop_at_the_count() {
    grid::run(cases(Algorithm::ByKey, 8), |stream, &(count, spare), rng| {
        let keys = data::runs::<u32>(rng, count + spare, 3);
        let runs = Vec::from_iter(keys[..count].chunk_by(|a, b| a == b));
        let (input, stored) = (stream.upload(&keys)?, stream.upload(&[count as u64])?);
        let (mut distinct, mut lengths) =
            (Guarded::junk(stream, runs.len(), 0)?, Guarded::junk(stream, runs.len(), 0)?);
        let firsts = Vec::from_iter(runs.iter().map(|run| run[0]));

        let found = stream.run_length_encode(
            first(&stored, &input),
            distinct.slice_mut(),
            lengths.slice_mut(),
        )?;
        assert_eq!(found.get()?, runs.len() as u64);
        distinct.assert_holds(stream, "the keys", &firsts)?;
        lengths.assert_holds(
            stream,
            "the lengths",
            &Vec::from_iter(runs.iter().map(|run| run.len() as u32)),
        )?;

        assert_eq!(
            stream.unique(first(&stored, &input), lengths.slice_mut())?.get()?,
            runs.len() as u64
        );
        lengths.assert_holds(stream, "the unique keys", &firsts)?;

        let mut sums = Guarded::new(stream, &keys, 0)?;
        stream.inclusive_scan_by_key(first(&stored, &input), &input, sums.slice_mut(), Sum)?;
        let expected =
            runs.iter().flat_map(|run| running_sums(0, run)).chain(keys[count..].iter().copied());
        sums.assert_holds(stream, "the sums", &Vec::from_iter(expected))
    });
}

#[test]
fn closures_and_operators_see_nothing_past_the_count() {
    grid::run(cases(Algorithm::Transform, 8), |stream, &(count, spare), _| {
        let (stored, len) = (stream.upload(&[count as u64])?, count + spare);
        let checked = counting(0..len).map(move |place| {
            assert!(place < count);
            Interval::at(place)
        });
        assert_eq!(stream.reduce(first(&stored, checked), join())?.get()?, Interval::new(0, count));

        let mut expected = vec![Interval::JUNK; len];
        let (mut copied, mut rejected) =
            (Guarded::new(stream, &expected, 0)?, Guarded::new(stream, &expected, 0)?);
        stream.transform(first(&stored, checked), copied.slice_mut())?;
        stream.partition(
            first(&stored, checked),
            lanework::discard(0),
            rejected.slice_mut(),
            |_| false,
        )?;
        (0..count).for_each(|place| expected[place] = Interval::at(place));
        copied.assert_holds(stream, "the copy", &expected)?;
        rejected.assert_holds(stream, "the rejected items", &expected)
    });
}

#[test]
fn a_bad_count_is_an_error() -> Result<()> {
    let stream = stream();
    let (mut items, counts) =
        (Guarded::new(&stream, &[1u32; 3], 0)?, stream.upload(&[4u64, u64::MAX])?);
    assert_fails(
        stream.reduce(first(&counts, items.slice()), Sum),
        &["slice of 2 items", "Scalar"],
    );
    for nth in 0..2 {
        stream.inclusive_scan_in_place(first(counts.slice(nth..=nth), items.slice_mut()), Sum)?;
        assert_fails(stream.synchronize(), &["more than its input has", "longer buffers"]);
    }
    items.assert_holds(&stream, "the sums of sums", &[1, 3, 6])
}

#[test]
fn a_count_past_an_empty_input_is_an_error_too() -> Result<()> {
    let stream = stream();
    let (one, none) = (stream.upload(&[1u32])?, stream.zeros::<u32>(0)?);
    let (input, mut output) = (first(&one, &none), stream.zeros::<u32>(0)?);
    let fails = |()| assert_fails(stream.synchronize(), &["more than its input has"]);
    fails(stream.inclusive_scan(input, &mut output, Sum)?);
    fails(stream.inclusive_scan_by_key(input, &none, &mut output, Sum)?);
    fails(stream.transform(input, &mut output)?);
    fails(stream.unique(input, &mut output).map(drop)?);
    Ok(())
}
