//! Run-length encoding, and reductions and scans by key.

use std::fmt::Debug;

use bytemuck::Pod;
use lanework::tuning::Algorithm;
use lanework::{Operator, Result, Source, Stream, Sum, counting, grouped_by};
use lanework_tests::grid::{self, product};
use lanework_tests::{
    Guarded, Interval, Number, assert_fails, data, join, reference, sizes, stream, test_each,
};

/// A length, and the mean length of a run.
fn cases(item_bytes: usize) -> Vec<(usize, usize)> {
    product(sizes::of_look_back(sizes::shape(Algorithm::ByKey, item_bytes)), [2, 1, 100, 50_000])
}

/// `prefixes` gives a run's running results, with its seed first.
#[track_caller]
fn check<T: Pod + Debug, O: Operator<T>>(
    stream: &Stream,
    keys: &[u32],
    values: impl Source<Item = T> + Copy,
    operator: impl Fn() -> O,
    prefixes: impl Fn(std::ops::Range<usize>) -> Vec<T>,
) -> Result<()> {
    let (mut start, mut heads, mut totals, mut scans) = (0, vec![], vec![], [vec![], vec![]]);
    for run in keys.chunk_by(u32::eq) {
        let results = prefixes(start..start + run.len());
        heads.push(run[0]);
        totals.push(results[run.len()]);
        scans[0].extend(&results[1..]);
        scans[1].extend(&results[..run.len()]);
        start += run.len();
    }
    let (keys, offset) = (Guarded::new(stream, keys, keys.len() % 4)?, keys.len() % 3);
    let mut outputs =
        (Guarded::junk(stream, heads.len(), 0)?, Guarded::junk(stream, heads.len(), offset)?);
    let runs = stream.reduce_by_key(
        keys.slice(),
        values,
        outputs.0.slice_mut(),
        outputs.1.slice_mut(),
        operator(),
    )?;
    assert_eq!(runs.get()?, heads.len() as u64);
    outputs.0.assert_holds(stream, "the keys", &heads)?;
    outputs.1.assert_holds(stream, "the totals", &totals)?;

    let mut output = Guarded::junk(stream, start, offset)?;
    stream.inclusive_scan_by_key(keys.slice(), values, output.slice_mut(), operator())?;
    output.assert_holds(stream, "the inclusive scan", &scans[0])?;
    stream.exclusive_scan_by_key(keys.slice(), values, output.slice_mut(), operator())?;
    output.assert_holds(stream, "the exclusive scan", &scans[1])
}

fn seeded_sums<T: Number>() {
    grid::run(cases(8), |stream, &(len, mean), rng| {
        let (keys, values, seed) =
            (data::runs(rng, len, mean), data::summable::<T>(rng, len), T::from_f64(3.0));
        let (uploaded, prefixes) =
            (stream.upload(&values)?, |run| reference::prefixes(&values[run], seed, T::plus));
        check(stream, &keys, &uploaded, || Sum.starting_at(seed), prefixes)
    });
}

fn run_lengths<T: Number>() {
    grid::run(cases(8), |stream, &(len, mean), rng| {
        let items = data::runs::<T>(rng, len, mean);
        let (heads, lengths): (Vec<_>, Vec<_>) =
            items.chunk_by(T::eq).map(|run| (run[0], run.len() as u32)).unzip();
        let mut outputs =
            (Guarded::junk(stream, heads.len(), 0)?, Guarded::junk(stream, heads.len(), 0)?);
        let runs = stream.run_length_encode(
            &stream.upload(&items)?,
            outputs.0.slice_mut(),
            outputs.1.slice_mut(),
        )?;
        assert_eq!(runs.get()?, heads.len() as u64);
        outputs.0.assert_holds(stream, "the items", &heads)?;
        outputs.1.assert_holds(stream, "the lengths", &lengths)
    });
}

test_each!([u32 i32 f32]: seeded_sums, run_lengths);

#[test]
fn operands_keep_their_order() {
    grid::run(cases(12), |stream, &(len, mean), rng| {
        let intervals = counting(0..len).map(Interval::at);
        let prefixes = |run: std::ops::Range<usize>| {
            (run.start..=run.end).map(|end| Interval::new(run.start, end)).collect()
        };
        check(stream, &data::runs(rng, len, mean), intervals, join, prefixes)
    });
}

#[test]
fn a_function_may_group_the_keys_of_a_scan_in_place() {
    grid::run(cases(8), |stream, &(len, mean), rng| {
        let (keys, exclusive) = (data::runs::<u32>(rng, len, mean), rng.bool());
        let (uploaded, mut ones) =
            (stream.upload(&keys)?, Guarded::new(stream, &vec![1u32; len], len % 4)?);
        let rising = grouped_by(&uploaded, |previous, key| previous <= key);
        match exclusive {
            true => stream.exclusive_scan_by_key_in_place(
                rising,
                ones.slice_mut(),
                Sum.starting_at(1),
            )?,
            false => stream.inclusive_scan_by_key_in_place(rising, ones.slice_mut(), Sum)?,
        }
        let ranks = keys.chunk_by(u32::le).flat_map(|run| 1..=run.len() as u32);
        ones.assert_holds(stream, "the ranks", &Vec::from_iter(ranks))
    });
}

#[test]
fn an_output_one_run_short_is_an_error_at_the_next_wait() -> Result<()> {
    let stream = stream();
    let items = stream.upload(&[1u32, 1, 2, 3])?;
    let (mut distinct, mut lengths) = (stream.zeros(3)?, Guarded::<u32>::junk(&stream, 2, 0)?);
    assert_fails(
        stream.run_length_encode(&items, &mut distinct, lengths.slice_mut())?.get(),
        &["longer output"],
    );
    lengths.assert_holds(&stream, "what fits", &[2, 1])
}
