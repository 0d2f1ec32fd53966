//! Radix sorts of wide, narrow and compound keys, in NumPy's order, and of wide items.

use std::cmp::Ordering;
use std::fmt::Debug;

use bytemuck::Pod;
use fastrand::Rng;
use half::{bf16, f16};
use lanework::tuning::Algorithm;
use lanework::{Ascending, Descending, Order, RadixKey, Result, SortOrder, Stream};
use lanework_tests::grid::{self, product};
use lanework_tests::{Guarded, Number, assert_fails, data, reference, sizes, stream};

/// Lengths on both routes and around the seam between them. The first takes the passes.
fn lens(item_bytes: usize) -> Vec<usize> {
    let small = sizes::tile(Algorithm::SortSmall, item_bytes);
    let large = small.max(sizes::tile(Algorithm::SortPass, item_bytes)) + small / 3;
    [large, 0, 5, 129].into_iter().chain(sizes::around(small)).collect()
}

fn direction(descending: bool) -> Order {
    if descending { Descending.into() } else { Ascending.into() }
}

fn directed(order: Ordering, descending: bool) -> Ordering {
    if descending { order.reverse() } else { order }
}

#[track_caller]
fn check_pairs<K: RadixKey + Debug>(
    stream: &Stream,
    items: &[K],
    order: impl SortOrder,
    compare: impl Fn(&K, &K) -> Ordering,
) -> Result<()> {
    let sources = reference::argsort(items, compare);
    let mut keys = Guarded::new(stream, items, items.len() % 2)?;
    let mut places = Guarded::new(stream, &Vec::from_iter(0..items.len() as u32), 0)?;
    stream.sort_pairs(keys.slice_mut(), places.slice_mut(), order)?;
    keys.assert_holds(stream, "the keys", &reference::gather(items, &sources))?;
    places.assert_holds(stream, "the places", &Vec::from_iter(sources.iter().map(|&i| i as u32)))
}

/// Random keys, with repeats and with the keys that tiles are padded with.
fn repeating<K: Pod>(rng: &mut Rng, len: usize, ends: [K; 2]) -> Vec<K> {
    let choices = [data::any_bits(rng, len / 4), ends.repeat(1 + len / 50)].concat();
    data::drawn_from(rng, len, &choices)
}

fn check_type<K: RadixKey + Debug>(ends: [K; 2], compare: fn(&K, &K) -> Ordering) {
    grid::run(product(lens(size_of::<K>() + 4), [true, false]), |stream, &(len, down), rng| {
        let keys = repeating(rng, len, ends);
        check_pairs(stream, &keys, direction(down), |a, b| directed(compare(a, b), down))
    });
}

#[test]
fn keys_of_128_bits() {
    check_type([i128::MIN, i128::MAX], i128::cmp);
    grid::run(product(lens(20), [59..70, 120..128]), |stream, (len, bits), rng| {
        let part = |key: &u128| key << (128 - bits.end) >> (128 - bits.len());
        let keys = repeating(rng, *len, [0, u128::MAX]);
        check_pairs(stream, &keys, Ascending.bits(bits.clone()), |a, b| part(a).cmp(&part(b)))
    });
}

#[test]
fn keys_that_share_built_in_kernels() {
    check_type([0x7FFF, 0xFFFF].map(f16::from_bits), f16::total_cmp);
    check_type([0x7FFF, 0xFFFF].map(bf16::from_bits), bf16::total_cmp);
    check_type([usize::MIN, usize::MAX], usize::cmp);
    check_type([isize::MIN, isize::MAX], isize::cmp);
}

fn as_numpy(a: f64, b: f64) -> Ordering {
    a.partial_cmp(&b).unwrap_or(a.is_nan().cmp(&b.is_nan()))
}

fn special_floats(rng: &mut Rng, len: usize) -> Vec<f32> {
    let choices = [data::special(), data::any_bits(rng, 20)].concat();
    data::drawn_from(rng, len, &choices)
}

#[test]
fn numpy_order_is_the_same_at_every_size() {
    let lens = lens(8).into_iter().chain([100_000]);
    grid::run(product(lens, [true, false]), |stream, &(len, down), rng| {
        let compare = |a: &f32, b: &f32| directed(as_numpy(a.to_f64(), b.to_f64()), down);
        check_pairs(stream, &special_floats(rng, len), direction(down).numpy(), compare)
    });
}

#[test]
fn numpy_order_takes_a_bit_range() {
    let cases = product(product(lens(8), [true, false]), [3..12, 16..32]);
    grid::run(cases, |stream, &((len, down), ref bits), rng| {
        let part = |&key: &f32| {
            let key = match key {
                f32::NEG_INFINITY => f32::from_rank(0),
                _ if key.is_nan() => f32::from_rank(u64::MAX),
                0.0 => 0.0,
                _ => key,
            };
            reference::key_bits(key, bits)
        };
        let (keys, order) = (special_floats(rng, len), direction(down).numpy().bits(bits.clone()));
        check_pairs(stream, &keys, order, |a, b| directed(part(a).cmp(&part(b)), down))
    });
}

#[test]
fn numpy_order_by_hand() -> Result<()> {
    let (stream, nan, infinity) = (stream(), f32::from_bits(0x7FC0_0000), f32::INFINITY);
    let (zeros, nans) = ([0.0, -0.0, 1.0, 0.0, -0.0, -1.0], [1.0, -nan, -infinity, nan, infinity]);
    for (keys, down, expected) in [
        (&zeros[..], false, &[5, 0, 1, 3, 4, 2][..]),
        (&zeros, true, &[2, 0, 1, 3, 4, 5]),
        (&nans, false, &[2, 0, 4, 1, 3]),
        (&nans, true, &[1, 3, 4, 0, 2]),
    ] {
        let mut places = stream.upload(&Vec::from_iter(0..keys.len() as u32))?;
        stream.sort_pairs(&mut stream.upload(keys)?, &mut places, direction(down).numpy())?;
        assert_eq!(stream.download(&places)?, expected);
    }
    Ok(())
}

/// Sorts random items in a workspace of just the size that the library names.
macro_rules! check_by_key {
    ($item:ty, $key:ty, $function:expr, $order:expr, $compare:expr) => {
        grid::run(lens(size_of::<$key>() + 4), |stream, &len, rng| {
            let mut expected = data::any_bits::<$item>(rng, len);
            let mut items = Guarded::new(stream, &expected, len % 2)?;
            let bytes = stream.sort_by_key_workspace_bytes::<$item, $key>(len)?;
            let (mut workspace, key) = (Guarded::<u8>::junk(stream, bytes, 1)?, $function);
            lanework_tests::stream().with_workspace(workspace.slice_mut(), |stream| {
                stream.sort_by_key(items.slice_mut(), key, $order)
            })?;
            workspace.read(stream)?;
            let compare: fn($key, $key) -> Ordering = $compare;
            expected.sort_by(|a, b| compare(key(*a), key(*b)));
            items.assert_holds(stream, "the items", &expected)
        })
    };
}

#[test]
fn tuples_order_field_by_field() {
    let key = |item: u64| (item as i8 % 3, f16::from_bits((item >> 8) as u16 & 0xFE01));
    check_by_key!(u64, (i8, f16), key, Descending.numpy(), |a, b| {
        b.0.cmp(&a.0).then(as_numpy(b.1.to_f64(), a.1.to_f64()))
    });
    let key = |item: u32| (item as u8 % 2, i64::from(item as i32 >> 29), item as i16 >> 13, item);
    check_by_key!(u32, (u8, i64, i16, u32), key, Ascending, |a, b| a.cmp(&b));
}

#[test]
fn a_bit_range_ends_where_the_tuple_does() -> Result<()> {
    let stream = stream();
    let mut items = stream.upload(&[0x0102u32, 0x0201, 0x0003])?;
    let mut sort =
        |bits| stream.sort_by_key(&mut items, |item| (item as u8, 0u16), Ascending.bits(bits));
    assert_fails(sort(16..25), &["a key of 24 bits"]);
    sort(16..24)?;
    assert_eq!(stream.download(&items)?, [0x0201, 0x0102, 0x0003]);
    Ok(())
}

#[test]
fn items_of_any_size() {
    let key = |item: [u32; 75]| item[70] as i8;
    check_by_key!([u32; 75], i8, key, Descending, |a, b| b.cmp(&a));
    let key = |item: [u8; 33]| (item[32], item[0] % 2);
    check_by_key!([u8; 33], (u8, u8), key, Ascending, |a, b| a.cmp(&b));
}
