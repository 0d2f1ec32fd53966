//! Non-trivial runs, run-length decoding and batched copies.

use lanework::tuning::Algorithm;
use lanework::{Ranges, Result, first};
use lanework_tests::grid::{self, product};
use lanework_tests::segments::{self, between, spanned};
use lanework_tests::{Guarded, Number, assert_fails, data, sizes, stream, test_each};

fn non_trivial<T: Number>() {
    let shape = sizes::shape(Algorithm::ByKey, 8);
    grid::run(product(sizes::of_tiles(shape), [2, 1, 0, 5000]), |stream, &(len, mean), rng| {
        let mut items = data::runs::<T>(rng, len, mean.max(1));
        if let (0, Some(run)) = (mean, items.get_mut(shape.tile() as usize..)) {
            run.iter_mut().take(3).for_each(|item| *item = T::from_f64(101.0));
        }
        let mut end = 0;
        let runs = items.chunk_by(|a, b| a == b).map(|run| {
            end += run.len() as u32;
            (end - run.len() as u32, run.len() as u32)
        });
        let (starts, lens): (Vec<_>, Vec<_>) = runs.filter(|&(_, len)| len > 1).unzip();
        let input = Guarded::new(stream, &items, rng.usize(..4))?;
        let (mut offsets, mut lengths) =
            (Guarded::junk(stream, starts.len(), 0)?, Guarded::junk(stream, starts.len(), 1)?);
        let count =
            stream.non_trivial_runs(input.slice(), offsets.slice_mut(), lengths.slice_mut())?;
        assert_eq!(count.get()?, starts.len() as u64);
        offsets.assert_holds(stream, "the offsets", &starts)?;
        lengths.assert_holds(stream, "the lengths", &lens)
    });
}

fn cases() -> Vec<segments::Case> {
    segments::cases(sizes::shape(Algorithm::Transform, 4))
}

fn decodes<T: Number>() {
    grid::run(cases(), |stream, case, rng| {
        let lengths =
            Vec::from_iter(between(&case.offsets(rng)).iter().map(|run| run.len() as u32));
        let (values, count) = (
            data::any_bits::<T>(rng, lengths.len()),
            lengths.len().saturating_sub(case.margin % 4),
        );
        let runs = values.iter().zip(&lengths).take(count);
        let decoded = Vec::from_iter(
            runs.flat_map(|(&value, &len)| std::iter::repeat_n(value, len as usize)),
        );
        let before = data::any_bits::<T>(rng, case.len);
        let (mut output, count) =
            (Guarded::new(stream, &before, case.margin % 4)?, stream.upload(&[count as u32])?);
        let values = stream.upload(&values)?;
        let written = stream.run_length_decode(
            first(&count, &values),
            &stream.upload(&lengths)?,
            output.slice_mut(),
        )?;
        assert_eq!(written.get()?, decoded.len() as u64);
        output.assert_holds(stream, "the items", &[&decoded, &before[decoded.len()..]].concat())
    });
}

fn copies<T: Number>() {
    grid::run(cases(), |stream, case, rng| {
        let (places, ends) = case.ranges(rng);
        let targets = spanned(&places, &ends);
        let begins = Vec::from_iter(
            targets.iter().map(|target| rng.usize(..=case.len - target.len()) as u32),
        );
        let ends = Vec::from_iter(
            begins.iter().zip(&targets).map(|(begin, target)| begin + target.len() as u32),
        );
        let (items, mut expected) =
            (data::any_bits::<T>(rng, case.len), data::any_bits::<T>(rng, case.len));
        let (input, mut output) =
            (Guarded::new(stream, &items, 0)?, Guarded::new(stream, &expected, 0)?);
        let ranges = Ranges(&stream.upload(&begins)?, &stream.upload(&ends)?);
        stream.batched_copy(input.slice(), ranges, output.slice_mut(), &stream.upload(&places)?)?;
        for (from, to) in spanned(&begins, &ends).into_iter().zip(targets) {
            expected[to].copy_from_slice(&items[from]);
        }
        output.assert_holds(stream, "the copies", &expected)
    });
}

test_each!([u32 i32 f32]: non_trivial, decodes, copies);

#[test]
fn what_does_not_fit_is_an_error_and_touches_nothing_else() -> Result<()> {
    let stream = stream();
    let (input, mut output) = (stream.zeros::<u32>(20_000)?, Guarded::junk(&stream, 10_000, 0)?);
    for lengths in [[9000u32, 1001], [1, u32::MAX]] {
        stream.run_length_decode(
            input.slice(..2),
            &stream.upload(&lengths)?,
            output.slice_mut(),
        )?;
        assert_fails(stream.synchronize(), &["more results than its output has room for"]);
    }
    for [begin, end, place] in
        [[5u32, 4, 0], [19_999, 20_001, 0], [0, 9000, 1001], [0, 1, u32::MAX]]
    {
        let numbers = stream.upload(&[begin, end, place])?;
        let ranges = Ranges(numbers.slice(0..1), numbers.slice(1..2));
        stream.batched_copy(&input, ranges, output.slice_mut(), numbers.slice(2..))?;
        assert_fails(stream.synchronize(), &["pass the end"]);
    }
    let (range, mut nothing) = (stream.upload(&[0u32, 1])?, stream.zeros(0)?);
    stream.batched_copy(
        &input,
        Ranges(range.slice(..1), range.slice(1..)),
        &mut nothing,
        range.slice(..1),
    )?;
    assert_fails(stream.synchronize(), &["room for"]);
    output.read(&stream).map(drop)
}
