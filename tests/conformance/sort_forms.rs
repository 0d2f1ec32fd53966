//! Argsorts, sorts that leave their input alone, and sorts whose length is on the device.

use std::cmp::Reverse;
use std::ops::Range;

use lanework::tuning::Algorithm;
use lanework::{Ascending, Descending, Result, Source, first};
use lanework_tests::grid::{self, product};
use lanework_tests::reference::{argsort, gather, key_bits};
use lanework_tests::{Guarded, Number, assert_fails, data, sizes, stream};

/// Lengths on both sides of the small sort, with bit ranges of every parity of passes.
fn cases() -> Vec<(usize, Range<u32>)> {
    let (small, tile) = (sizes::tile(Algorithm::SortSmall, 8), sizes::tile(Algorithm::SortPass, 8));
    let lens = [small.max(tile) + 1, 0, 1, 33, small, small + 1, 2 * tile, sizes::few_tiles(tile)];
    product(lens, [0..32, 3..23, 30..32, 4..20, 32..32])
}

fn falling<K: Number>(keys: &[K], bits: &Range<u32>) -> Vec<usize> {
    argsort(keys, |&a, &b| key_bits(b, bits).cmp(&key_bits(a, bits)))
}

#[test]
fn an_argsort_leaves_its_keys_alone() {
    grid::run(cases(), |stream, (len, bits), rng| {
        let items = data::any_bits::<f32>(rng, *len);
        let (keys, order) = (Guarded::new(stream, &items, len % 4)?, falling(&items, bits));
        let (mut narrow, mut wide) =
            (Guarded::junk(stream, *len, 1)?, Guarded::junk(stream, *len, 0)?);
        stream.argsort(keys.slice(), narrow.slice_mut(), Descending.bits(bits.clone()))?;
        stream.argsort(keys.slice(), wide.slice_mut(), Descending.bits(bits.clone()))?;
        narrow.assert_holds(
            stream,
            "the u32s",
            &Vec::from_iter(order.iter().map(|&n| n as u32)),
        )?;
        wide.assert_holds(stream, "the i64s", &Vec::from_iter(order.iter().map(|&n| n as i64)))?;
        keys.assert_untouched(stream)
    });
}

#[test]
fn copying_sorts_fill_their_outputs() {
    grid::run(cases(), |stream, (len, bits), rng| {
        let (items, tags) = (data::any_bits::<i32>(rng, *len), data::any_bits::<f32>(rng, *len));
        let (keys, values) = (Guarded::new(stream, &items, 1)?, Guarded::new(stream, &tags, 2)?);
        let (mut alone, mut sorted) =
            (Guarded::junk(stream, *len, 0)?, Guarded::junk(stream, *len, 3)?);
        let (mut moved, order) = (Guarded::junk(stream, *len, 1)?, Descending.bits(bits.clone()));
        stream.sort_into(keys.slice(), alone.slice_mut(), order.clone())?;
        stream.sort_pairs_into(
            keys.slice(),
            values.slice(),
            sorted.slice_mut(),
            moved.slice_mut(),
            order,
        )?;
        let order = falling(&items, bits);
        alone.assert_holds(stream, "the keys alone", &gather(&items, &order))?;
        sorted.assert_holds(stream, "the keys", &gather(&items, &order))?;
        moved.assert_holds(stream, "the values", &gather(&tags, &order))?;
        keys.assert_untouched(stream).and(values.assert_untouched(stream))
    });
}

#[test]
fn any_source_can_be_sorted() {
    grid::run(cases(), |stream, (len, bits), rng| {
        let items = data::any_bits::<u16>(rng, *len);
        let (input, mut indices) =
            (Guarded::new(stream, &items, 3)?, Guarded::junk(stream, *len, 0)?);
        let key = |item: u16| i32::from(item).wrapping_mul(-1_234_567);
        stream.argsort(
            input.slice().rev().map(key),
            indices.slice_mut(),
            Descending.bits(bits.clone()),
        )?;
        let order = falling(&Vec::from_iter(items.into_iter().rev().map(key)), bits);
        indices.assert_holds(
            stream,
            "the indices",
            &Vec::from_iter(order.iter().map(|&n| n as u32)),
        )
    });
}

#[test]
fn radix_sorts_stop_at_the_count() {
    let spares = [2 * sizes::tile(Algorithm::SortPass, 8), 0, 5];
    grid::run(product(cases(), spares), |stream, ((count, bits), spare), rng| {
        let (len, stored) = (count + spare, stream.upload(&[*count as u32])?);
        let (items, tags) = (data::any_bits::<u32>(rng, len), data::any_bits::<u32>(rng, len));
        let (mut keys, mut values) =
            (Guarded::new(stream, &items, 1)?, Guarded::new(stream, &tags, 0)?);
        let (mut indices, order) = (Guarded::new(stream, &tags, 2)?, Descending.bits(bits.clone()));
        stream.argsort(first(&stored, keys.slice()), indices.slice_mut(), order.clone())?;
        stream.sort_pairs(first(&stored, keys.slice_mut()), values.slice_mut(), order)?;

        let order = falling(&items[..*count], bits);
        let places = order.iter().map(|&n| n as u32).chain(tags[*count..].iter().copied());
        indices.assert_holds(stream, "the indices", &Vec::from_iter(places))?;
        let order = [order, Vec::from_iter(*count..len)].concat();
        keys.assert_holds(stream, "the keys", &gather(&items, &order))?;
        values.assert_holds(stream, "the values", &gather(&tags, &order))
    });
}

#[test]
fn merge_sorts_of_pairs_and_of_copies_stop_at_the_count() {
    let tile = sizes::tile(Algorithm::MergeSort, 6);
    let counts = [sizes::few_tiles(tile), 0, 1, 100, tile, tile + 1, 4 * tile, 5 * tile + 7];
    grid::run(product(counts, [2 * tile, 0, 1]), |stream, &(count, spare), rng| {
        let (len, stored) = (count + spare, stream.upload(&[count as u64])?);
        let (items, tags) = (data::any_bits::<u32>(rng, len), data::any_bits::<u16>(rng, len));
        let (mut keys, mut values) =
            (Guarded::new(stream, &items, 1)?, Guarded::new(stream, &tags, 3)?);
        let (mut copy, compare) =
            (Guarded::new(stream, &items, 2)?, |a: &u32, b: &u32| (a % 64).cmp(&(b % 64)));
        stream.transform(lanework::constant(0, count), copy.slice_mut().slice_mut(..count))?;
        stream.sort_by_into(first(&stored, keys.slice()), copy.slice_mut(), compare)?;
        stream.sort_pairs_by(first(&stored, keys.slice_mut()), values.slice_mut(), compare)?;
        let order = [argsort(&items[..count], compare), Vec::from_iter(count..len)].concat();
        copy.assert_holds(stream, "the copy", &gather(&items, &order))?;
        keys.assert_holds(stream, "the keys", &gather(&items, &order))?;
        values.assert_holds(stream, "the values", &gather(&tags, &order))
    });
}

#[test]
fn a_sort_by_key_stops_at_the_count() {
    let large = sizes::few_tiles(sizes::tile(Algorithm::SortPass, 5));
    grid::run([(large / 2, large), (3, 9)], |stream, &(count, len), rng| {
        let mut expected = data::any_bits::<u32>(rng, len);
        let (mut items, stored) =
            (Guarded::new(stream, &expected, 0)?, stream.upload(&[count as u32])?);
        stream.sort_by_key(first(&stored, items.slice_mut()), |item| item as u8, Descending)?;
        expected[..count].sort_by_key(|&item| Reverse(item as u8));
        items.assert_holds(stream, "the items", &expected)
    });
}

#[test]
fn wrong_lengths_are_errors() -> Result<()> {
    let stream = stream();
    let (keys, mut short) = (stream.zeros::<u32>(5)?, Guarded::<u32>::junk(&stream, 4, 0)?);
    assert_fails(stream.argsort(&keys, short.slice_mut(), Ascending), &["has 5", "has 4"]);
    assert_fails(stream.sort_into(&keys, short.slice_mut(), Ascending), &["has 5", "has 4"]);
    short.assert_untouched(&stream)?;

    for len in [0, 4, sizes::tile(Algorithm::SortSmall, 4) + 1] {
        let (mut keys, count) =
            (Guarded::<u32>::junk(&stream, len, 0)?, stream.upload(&[len as u32 + 1])?);
        stream.sort(first(&count, keys.slice_mut()), Ascending)?;
        assert_fails(stream.synchronize(), &["more than its input has"]);
        assert!(keys.read(&stream)?.is_sorted());
    }
    Ok(())
}
