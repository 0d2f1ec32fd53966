//! Selection, partition and removal of repeats.

use fastrand::Rng;
use lanework::tuning::Algorithm;
use lanework::{Result, Scalar, Stream, bit_mask, grouped_by};
use lanework_tests::grid::{self, product};
use lanework_tests::{Guarded, Number, assert_fails, data, offsets, sizes, stream, test_each};

/// A length, about how many items there are to each one that is picked, and the slices' offset.
type Case = ((usize, usize), usize);

fn cases(item_bytes: usize) -> Vec<Case> {
    let shape = sizes::shape(Algorithm::Select, item_bytes);
    let aligned = product(product(sizes::of_look_back(shape), [2, 1, 100]), [0]);
    [aligned, product([(sizes::few_tiles(shape.tile() as usize), 2)], offsets::<u32>())].concat()
}

fn flags(rng: &mut Rng, len: usize, one_in: usize) -> Vec<u8> {
    (0..len).map(|_| if rng.usize(..one_in) == 0 { rng.u8(1..) } else { 0 }).collect()
}

/// The output has exactly the room that the result needs, so its guards show any stray write.
fn check<T: Number>(
    stream: &Stream,
    (expected, offset): (&[T], usize),
    call: impl FnOnce(&mut Guarded<T>) -> Result<Scalar<u64>>,
) -> Result<()> {
    let mut output = Guarded::junk(stream, expected.len(), offset)?;
    assert_eq!(call(&mut output)?.get()?, expected.len() as u64);
    output.assert_holds(stream, "the picked items", expected)
}

fn picked<T: Copy>(items: &[T], is_picked: impl Fn(usize) -> bool) -> Vec<T> {
    (0..items.len()).filter(|&index| is_picked(index)).map(|index| items[index]).collect()
}

#[test]
fn by_predicate_in_place_and_in_two() {
    grid::run(cases(4), |stream, &((len, one_in), offset), rng| {
        let (items, limit) = (data::any_bits::<u32>(rng, len), u32::MAX / one_in as u32);
        let keep = move |item| item <= limit;
        let (kept, rejected): (Vec<_>, Vec<_>) = items.iter().partition(|&&item| keep(item));
        let (mut input, mut others) =
            (Guarded::new(stream, &items, offset)?, Guarded::junk(stream, rejected.len(), 1)?);

        check(stream, (&kept, 0), |output| stream.select(input.slice(), output.slice_mut(), keep))?;
        check(stream, (&kept, offset), |output| {
            stream.partition(input.slice(), output.slice_mut(), others.slice_mut(), keep)
        })?;
        others.assert_holds(stream, "the rejected items", &rejected)?;
        assert_eq!(stream.select_in_place(input.slice_mut(), keep)?.get()?, kept.len() as u64);
        input.assert_holds(stream, "the items", &[&kept, &items[kept.len()..]].concat())
    });
}

fn by_flags<T: Number>() {
    grid::run(cases(5), |stream, &((len, one_in), offset), rng| {
        let (items, flags) = (data::any_bits::<T>(rng, len), flags(rng, len, one_in));
        let (input, marks) =
            (Guarded::new(stream, &items, offset)?, Guarded::new(stream, &flags, 5 * offset)?);
        let expected = picked(&items, |index| flags[index] != 0);
        check(stream, (&expected, offset), |output| {
            stream.select_flagged(input.slice(), marks.slice(), output.slice_mut())
        })?;
        let rejected = picked(&items, |index| flags[index] == 0);
        let (mut input, mut others) = (input, Guarded::junk(stream, rejected.len(), 1)?);
        check(stream, (&expected, 0), |output| {
            stream.partition_flagged(
                input.slice(),
                marks.slice(),
                output.slice_mut(),
                others.slice_mut(),
            )
        })?;
        others.assert_holds(stream, "the rejected items", &rejected)?;
        stream.select_flagged_in_place(input.slice_mut(), marks.slice())?;
        input.assert_holds(stream, "the items", &[&expected, &items[expected.len()..]].concat())
    });
}

#[test]
fn by_bit_mask() {
    grid::run(cases(5), |stream, &((len, _), offset), rng| {
        let (items, words) =
            (data::any_bits::<u32>(rng, len), data::any_bits::<u8>(rng, len.div_ceil(8)));
        let expected = picked(&items, |index| words[index / 8] >> (index % 8) & 1 == 1);
        let (input, words) = (Guarded::new(stream, &items, offset)?, stream.upload(&words)?);
        check(stream, (&expected, 0), |output| {
            stream.select_flagged(input.slice(), bit_mask(&words, len), output.slice_mut())
        })
    });
}

fn unique<T: Number>() {
    grid::run(cases(4), |stream, &((len, mean), offset), rng| {
        let items = data::runs::<T>(rng, len, mean);
        let (input, mut expected) = (Guarded::new(stream, &items, offset)?, items);
        expected.dedup();
        check(stream, (&expected, offset), |output| {
            stream.unique(input.slice(), output.slice_mut())
        })
    });
}

fn unique_by_key<T: Number>() {
    grid::run(cases(8), |stream, &((len, mean), offset), rng| {
        let (keys, values) = (data::runs::<u32>(rng, len, mean), data::any_bits::<T>(rng, len));
        let is_head = |index: usize| index == 0 || keys[index - 1] != keys[index];
        let input = (stream.upload(&keys)?, Guarded::new(stream, &values, offset)?);
        let (heads, expected) = (picked(&keys, is_head), picked(&values, is_head));
        let mut kept_keys = Guarded::junk(stream, heads.len(), 0)?;
        check(stream, (&expected, 0), |output| {
            stream.unique_by_key(
                &input.0,
                input.1.slice(),
                kept_keys.slice_mut(),
                output.slice_mut(),
            )
        })?;
        kept_keys.assert_holds(stream, "the keys", &heads)
    });
}

test_each!([u32 i32 f32]: by_flags, unique, unique_by_key);

#[test]
fn repeats_are_found_by_equality_or_by_the_callers_function() -> Result<()> {
    let stream = stream();
    let floats = stream.upload(&[0.0, -0.0, f32::NAN, f32::NAN])?;
    check(&stream, (&[0.0, f32::NAN, f32::NAN], 0), |output| {
        stream.unique(&floats, output.slice_mut())
    })?;
    let near = stream.upload(&[1u64, 2, 3, 9, 10, 5])?;
    check(&stream, (&[1, 9, 5], 0), |output| {
        stream.unique(grouped_by(&near, |a, b| a + 1 == b), output.slice_mut())
    })
}

#[test]
fn a_short_output_is_an_error_at_the_next_wait() -> Result<()> {
    let stream = stream();
    let items = stream.upload(&Vec::from_iter(0..30_000u32))?;
    let mut output = Guarded::junk(&stream, 10_000, 0)?;
    assert_fails(
        stream.unique(&items, output.slice_mut())?.get(),
        &["more results", "longer output"],
    );
    output.assert_holds(&stream, "what fits", &Vec::from_iter(0..10_000))
}

#[test]
fn flags_of_another_length_are_refused() -> Result<()> {
    let stream = stream();
    let (items, flags, mut output) =
        (stream.zeros::<u32>(3)?, stream.zeros::<u8>(2)?, Guarded::junk(&stream, 3, 0)?);
    assert_fails(stream.select_flagged(&items, &flags, output.slice_mut()), &["equal length"]);
    output.assert_untouched(&stream)
}

#[test]
fn three_ways_each_keep_their_order() {
    let lens = sizes::of_look_back(sizes::shape(Algorithm::Select, 4));
    grid::run(product(lens, [1, 0, 2, 3]), |stream, &(len, pivot), rng| {
        let (items, classify) =
            (data::any_bits::<u32>(rng, len), move |item: u32| (item % 3).cmp(&pivot));
        let expected = [-1, 0, 1].map(|class| {
            Vec::from_iter(items.iter().copied().filter(|&item| classify(item) as i8 == class))
        });
        let room = |nth: usize| Guarded::junk(stream, expected[nth].len(), nth);
        let (input, mut outputs) =
            (Guarded::new(stream, &items, pivot as usize)?, [room(0)?, room(1)?, room(2)?]);
        let [less, equal, greater] = outputs.each_mut().map(Guarded::slice_mut);
        let counts = stream.partition_three_way(input.slice(), (less, equal, greater), classify)?;
        assert_eq!(
            [counts[0].get()?, counts[1].get()?],
            [0, 1].map(|nth| expected[nth].len() as u64)
        );
        outputs
            .iter()
            .zip(&expected)
            .try_for_each(|(output, items)| output.assert_holds(stream, "a part", items))
    });
}
