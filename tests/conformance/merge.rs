//! Merges of keys and of pairs.

use lanework::tuning::Algorithm;
use lanework::{Ascending, Descending, Order, Result, Source, counting, reversed};
use lanework_tests::grid::{self, product};
use lanework_tests::{
    Guarded, Number, assert_fails, data, offsets, reference, sizes, stream, test_each,
};

/// How the two sides' keys lie to each other.
#[derive(Clone, Copy, Debug)]
enum Mix {
    Random,
    /// Long stretches of equal keys. For floats, these include the zeros and NaNs.
    Special,
    LeftFirst,
    RightFirst,
}

/// The length of the result, the thousandths of it that are on the left, and the keys.
fn cases(item_bytes: usize) -> Vec<(usize, (usize, Mix))> {
    let mixed = product([500, 0, 1, 900, 1000], [Mix::Random, Mix::Special]);
    let splits = [mixed, product([500, 333], [Mix::LeftFirst, Mix::RightFirst])].concat();
    product(sizes::of_tiles(sizes::shape(Algorithm::Merge, item_bytes)), splits)
}

/// An order, and what it sorts a key by.
fn any_order<T: Number>(rng: &mut fastrand::Rng) -> (Order, impl Fn(&T) -> u128 + use<T>) {
    let (bits, descends) = (if rng.u8(..4) == 0 { 7..20 } else { 0..T::BITS }, rng.bool());
    let order = if descends { Descending.bits(bits.clone()) } else { Ascending.bits(bits.clone()) };
    (order, move |&key| reference::key_bits(key, &bits) ^ if descends { u128::MAX } else { 0 })
}

/// The left keys and then the right ones, each side sorted.
fn sides<T: Number>(
    rng: &mut fastrand::Rng,
    (len, middle, mix): (usize, usize, Mix),
    rank: impl Fn(&T) -> u128,
) -> Vec<T> {
    let mut keys = match mix {
        Mix::Special => data::drawn_from(rng, len, &data::special()),
        _ => data::any_bits(rng, len),
    };
    if let Mix::LeftFirst | Mix::RightFirst = mix {
        keys.sort_by_key(&rank);
    }
    if let Mix::RightFirst = mix {
        keys.rotate_right(middle);
    }
    keys[..middle].sort_by_key(&rank);
    keys[middle..].sort_by_key(&rank);
    keys
}

fn keys<T: Number>() {
    grid::run(cases(size_of::<T>()), |stream, &(len, (share, mix)), rng| {
        let ((order, rank), middle) = (any_order::<T>(rng), len * share / 1000);
        let mut keys = sides(rng, (len, middle, mix), &rank);
        let left = Guarded::new(stream, &keys[..middle], rng.usize(offsets::<T>()))?;
        let right = Guarded::new(stream, &keys[middle..], rng.usize(offsets::<T>()))?;
        let mut merged = Guarded::junk(stream, len, rng.usize(offsets::<T>()))?;
        stream.merge(left.slice(), right.slice(), merged.slice_mut(), order)?;
        keys.sort_by_key(rank);
        merged.assert_holds(stream, "the keys", &keys)
    });
}

fn pairs<T: Number>() {
    grid::run(cases(2 * size_of::<T>()), |stream, &(len, (share, mix)), rng| {
        let ((order, rank), middle) = (any_order::<T>(rng), len * share / 1000);
        let (keys, values) = (sides(rng, (len, middle, mix), &rank), data::any_bits::<T>(rng, len));
        let mut upload = |items: &[T]| Guarded::new(stream, items, rng.usize(offsets::<T>()));
        let left = (upload(&keys[..middle])?, upload(&values[..middle])?);
        let right = (upload(&keys[middle..])?, upload(&values[middle..])?);
        let mut merged = (upload(&values)?, upload(&keys)?);
        stream.merge_pairs(
            (left.0.slice(), left.1.slice()),
            (right.0.slice(), right.1.slice()),
            (merged.0.slice_mut(), merged.1.slice_mut()),
            order,
        )?;
        let origins = reference::argsort(&keys, |a, b| rank(a).cmp(&rank(b)));
        merged.0.assert_holds(stream, "the keys", &reference::gather(&keys, &origins))?;
        merged.1.assert_holds(stream, "the values", &reference::gather(&values, &origins))
    });
}

test_each!([u32 i32 f32]: keys);
test_each!([f32]: pairs);

/// The keys have an odd size, and no two sequences have the same kind of runs.
#[test]
fn by_comparison_takes_any_sources_and_sinks() {
    let lens = sizes::of_tiles(sizes::shape(Algorithm::Merge, 11));
    grid::run(product(lens, [1, 0, 3]), |stream, &(len, share), rng| {
        let (mut keys, middle) =
            (Vec::from_iter((0..len).map(|_| [rng.u8(..), rng.u8(..), 7])), len * share / 3);
        keys[..middle].sort_by_key(|key| key[1]);
        keys[middle..].sort_by_key(|key| key[1]);
        let backwards = Vec::from_iter(keys[middle..].iter().rev().copied());
        let left = Guarded::new(stream, &keys[..middle], rng.usize(..16))?;
        let right = Guarded::new(stream, &backwards, rng.usize(..16))?;
        let places = Guarded::new(stream, &Vec::from_iter(middle..len), rng.usize(..2))?;
        let mut merged = (Guarded::junk(stream, len, 5)?, Guarded::junk(stream, len, 1)?);
        stream.merge_pairs_by(
            (left.slice(), counting(0..middle)),
            (right.slice().rev(), places.slice()),
            (merged.0.slice_mut(), reversed(merged.1.slice_mut())),
            |a, b| {
                assert!(a[2] == 7 && b[2] == 7, "only real keys are compared");
                a[1].cmp(&b[1])
            },
        )?;
        let mut origins = reference::argsort(&keys, |a, b| a[1].cmp(&b[1]));
        merged.0.assert_holds(stream, "the keys", &reference::gather(&keys, &origins))?;
        origins.reverse();
        merged.1.assert_holds(stream, "the values", &origins)
    });
}

#[test]
fn zeros_tie_in_numpys_order() -> Result<()> {
    let stream = stream();
    let (left, right) = (stream.upload(&[0.0, -f32::NAN])?, stream.upload(&[-0.0, 1.0])?);
    let mut merged = Guarded::junk(&stream, 4, 0)?;
    stream.merge(&left, &right, merged.slice_mut(), Ascending.numpy())?;
    merged.assert_holds(&stream, "the keys", &[0.0, -0.0, 1.0, -f32::NAN])
}

#[test]
fn unsorted_inputs_give_only_their_own_keys() {
    let tile = sizes::tile(Algorithm::Merge, 4);
    grid::run(product([9 * tile + 1, 5, 2 * tile], [2, 1, 50]), |stream, &(len, parts), rng| {
        let mut keys = data::any_bits::<u32>(rng, len);
        let left = Guarded::new(stream, &keys[..len / parts], 1)?;
        let right = Guarded::new(stream, &keys[len / parts..], 2)?;
        let mut merged = Guarded::junk(stream, len, 3)?;
        stream.merge(left.slice(), right.slice(), merged.slice_mut(), Ascending)?;
        keys.sort_unstable();
        assert!(merged.read(stream)?.iter().all(|key| keys.binary_search(key).is_ok()));
        Ok(())
    });
}

#[test]
fn lengths_that_disagree_are_refused() -> Result<()> {
    let stream = stream();
    let (two, three) = (stream.zeros::<u32>(2)?, stream.zeros::<u32>(3)?);
    let (mut keys, mut values) = (Guarded::junk(&stream, 4, 0)?, Guarded::junk(&stream, 4, 0)?);
    let result = stream.merge(&two, &three, keys.slice_mut(), Ascending);
    assert_fails(result, &["the merge has 5 items", "the output has 4"]);
    let output = (keys.slice_mut(), values.slice_mut());
    let result = stream.merge_pairs((&two, &two), (&two, &three), output, Ascending);
    assert_fails(result, &["key slice has 2 items", "value slice has 3"]);
    keys.assert_untouched(&stream)?;
    values.assert_untouched(&stream)
}
