//! Radix sorts of keys and of pairs.

use std::ops::Range;

use fastrand::Rng;
use lanework::tuning::Algorithm;
use lanework::{Ascending, Descending, Order, Result, Stream};
use lanework_tests::grid::{self, product};
use lanework_tests::{Guarded, Number, data, offsets, reference, sizes, stream, test_each};

/// Zero is a sort of keys alone.
const VALUE_BYTES: [usize; 3] = [0, 4, 8];

#[derive(Clone, Copy, Debug)]
enum Keys {
    Random,
    /// Zeros, NaNs, and the ends of the type, which are what a partial tile is padded with.
    Special,
    FewDistinct,
    /// Most bits are clear, so that some digits are far more common than others.
    LowEntropy,
    AllEqual,
    Rising,
    Falling,
}

impl Keys {
    fn make<K: Number>(self, rng: &mut Rng, len: usize) -> Vec<K> {
        let mut distinct = |count| {
            let choices = data::any_bits::<K>(rng, count);
            data::drawn_from(rng, len, &choices)
        };
        let ranks = (0..len as u128).map(|index| ((index << K::BITS) / len as u128) as u64);
        match self {
            Self::FewDistinct => distinct(5),
            Self::AllEqual => distinct(1),
            Self::Random => data::any_bits(rng, len),
            Self::Special => data::drawn_from(rng, len, &data::special()),
            Self::LowEntropy => (0..len)
                .map(|_| K::from_rank((0..4).fold(u64::MAX, |bits, _| bits & rng.u64(..))))
                .collect(),
            Self::Rising => ranks.map(K::from_rank).collect(),
            Self::Falling => ranks.rev().map(K::from_rank).collect(),
        }
    }
}

#[derive(Clone, Debug)]
struct Case {
    len: usize,
    value_bytes: usize,
    keys: Keys,
    descending: bool,
    bits: Option<Range<u32>>,
    key_offset: usize,
    value_offset: usize,
    portion_limit: Option<u32>,
}

impl Case {
    fn new(len: usize, value_bytes: usize, descending: bool) -> Self {
        Self {
            len,
            value_bytes,
            keys: Keys::Random,
            descending,
            bits: None,
            key_offset: 0,
            value_offset: 0,
            portion_limit: None,
        }
    }

    fn order(&self) -> Order {
        match (self.descending, self.bits.clone()) {
            (false, None) => Ascending.into(),
            (true, None) => Descending.into(),
            (false, Some(bits)) => Ascending.bits(bits),
            (true, Some(bits)) => Descending.bits(bits),
        }
    }

    fn argsort<K: Number>(&self, keys: &[K]) -> Vec<usize> {
        reference::argsort(keys, |a, b| {
            let order = match &self.bits {
                Some(bits) => reference::key_bits(*a, bits).cmp(&reference::key_bits(*b, bits)),
                None => a.total_cmp(b),
            };
            if self.descending { order.reverse() } else { order }
        })
    }
}

fn check<K: Number>(stream: &Stream, case: &Case, rng: &mut Rng) -> Result<()> {
    let items = case.keys.make::<K>(rng, case.len);
    let sources = case.argsort(&items);
    let mut keys = Guarded::new(stream, &items, case.key_offset)?;
    match case.value_bytes {
        0 => stream.sort(keys.slice_mut(), case.order())?,
        4 => check_values::<K, u32>(stream, case, rng, &mut keys, &sources)?,
        _ => check_values::<K, f64>(stream, case, rng, &mut keys, &sources)?,
    }
    keys.assert_holds(stream, "the keys", &reference::gather(&items, &sources))
}

/// Random values are all but distinct, so they show any pair of equal keys that has swapped.
fn check_values<K: Number, V: Number>(
    stream: &Stream,
    case: &Case,
    rng: &mut Rng,
    keys: &mut Guarded<K>,
    sources: &[usize],
) -> Result<()> {
    let items = data::any_bits::<V>(rng, case.len);
    let mut values = Guarded::new(stream, &items, case.value_offset)?;
    let (keys, order) = (keys.slice_mut(), case.order());
    match case.portion_limit {
        Some(limit) => stream.sort_pairs_in_portions(keys, values.slice_mut(), order, limit)?,
        None => stream.sort_pairs(keys, values.slice_mut(), order)?,
    }
    values.assert_holds(stream, "the values", &reference::gather(&items, sources))
}

/// The most pairs that one block sorts alone.
fn small_limit<K>(value_bytes: usize) -> usize {
    sizes::tile(Algorithm::SortSmall, size_of::<K>() + value_bytes)
}

fn pass_tile<K>(value_bytes: usize) -> usize {
    sizes::tile(Algorithm::SortPass, size_of::<K>() + value_bytes)
}

/// Cases that end in a partial tile, on each of the two routes, with and without values.
fn both_routes<K>() -> Vec<Case> {
    let lens = |bytes| {
        let small = small_limit::<K>(bytes);
        [small / 3, small.max(pass_tile::<K>(bytes)) + small / 3]
    };
    let mut rng = grid::rng("directions");
    let cases = |bytes| lens(bytes).map(|len| Case::new(len, bytes, rng.bool()));
    VALUE_BYTES.into_iter().rev().flat_map(cases).collect()
}

fn every_kernel<K: Number>() {
    for case in both_routes::<K>() {
        grid::run([case], check::<K>);
    }
}

fn every_size<K: Number>() {
    let cases = |bytes| {
        let lens = [
            &sizes::around(small_limit::<K>(bytes))[..],
            &sizes::around(sizes::tile(Algorithm::SortCount, size_of::<K>())),
            &sizes::of_tiles(sizes::shape(Algorithm::SortPass, size_of::<K>() + bytes)),
        ];
        let cases = product(lens.concat(), [false, true]).into_iter();
        cases.map(move |(len, descending)| Case::new(len, bytes, descending))
    };
    grid::run(VALUE_BYTES.into_iter().flat_map(cases), check::<K>);
}

fn every_distribution<K: Number>() {
    use Keys::*;
    let all = [Special, FewDistinct, LowEntropy, AllEqual, Rising, Falling];
    let cases = product(product(all, [false, true]), both_routes::<K>()).into_iter();
    let case = |((keys, descending), base)| Case { keys, descending, ..base };
    grid::run(cases.map(case), check::<K>);
}

fn bit_ranges<K: Number>() {
    let top = K::BITS;
    // Up to three passes or all of them, with whole and partial digits, at each end of the key and
    // across the seam of a 64-bit one.
    let inside = [1..6, 0..1, 0..8, 3..12, 0..16, 5..22, 8..32, 27..38, 31..56];
    let at_the_top = [0..top, 1..top, 0..top - 1, top - 1..top, top - 7..top];
    let empty = [0..0, 5..5, top..top];
    let ranges = inside.into_iter().chain(at_the_top).chain(empty).filter(|bits| bits.end <= top);
    let cases = product(ranges, both_routes::<K>()).into_iter();
    grid::run(cases.map(|(bits, base)| Case { bits: Some(bits), ..base }), check::<K>);
}

fn every_alignment<K: Number>() {
    let cases = |base: Case| {
        let value_offsets = 0..16usize.checked_div(base.value_bytes).unwrap_or(1);
        // An odd number of passes ends with a copy, and an even one with a pass.
        let ranges = [0..8, 0..16].into_iter().filter(|bits| bits.end <= K::BITS);
        product(product(offsets::<K>().rev(), value_offsets), ranges).into_iter().map(
            move |((key_offset, value_offset), bits)| Case {
                key_offset,
                value_offset,
                bits: Some(bits),
                ..base.clone()
            },
        )
    };
    grid::run(both_routes::<K>().into_iter().flat_map(cases), check::<K>);
}

/// The route of sorts past 2^30 keys, with portions of one, two and four tiles.
fn in_portions<K: Number>() {
    let cases = |bytes| {
        let tile = pass_tile::<K>(bytes);
        let lens = [sizes::few_tiles(tile), 4 * tile, 4 * tile + 1, 9 * tile - 1];
        let limits = [1, 2 * tile + 1, 4 * tile + 1].map(|limit| Some(limit as u32));
        product(product(lens, limits), [Keys::Random, Keys::AllEqual]).into_iter().map(
            move |((len, portion_limit), keys)| Case {
                keys,
                portion_limit,
                ..Case::new(len, bytes, len % 2 == 0)
            },
        )
    };
    grid::run([4, 8].into_iter().flat_map(cases), check::<K>);
}

fn special_keys_at_every_size<K: Number>() {
    let lens = [5, 129, 100_000].into_iter().chain(sizes::around(small_limit::<K>(4)));
    let cases = product(lens, [false, true]).into_iter();
    let case = |(len, descending)| Case { keys: Keys::Special, ..Case::new(len, 4, descending) };
    grid::run(cases.map(case), check::<K>);
}

test_each!(numbers: every_size, every_distribution, bit_ranges);
// Kernels see only a key's size, so these need one type of each.
test_each!([u8 i16 f32 u64]: every_kernel, every_alignment, in_portions);
test_each!([u32 f32 f64]: special_keys_at_every_size);

/// For examples worked by hand, which pin the order down without the reference.
fn argsort<K: Number>(keys: &[K], order: impl Into<Order>) -> Result<Vec<u32>> {
    let stream = stream();
    let mut indices = stream.upload(&Vec::from_iter(0..keys.len() as u32))?;
    stream.sort_pairs(&mut stream.upload(keys)?, &mut indices, order.into())?;
    stream.download(&indices)
}

#[test]
fn negative_zero_comes_before_zero() -> Result<()> {
    let keys = [0.0f32, -0.0, 1.0, 0.0, -0.0, -1.0];
    assert_eq!(argsort(&keys, Ascending)?, [5, 1, 4, 0, 3, 2]);
    assert_eq!(argsort(&keys, Descending)?, [2, 0, 3, 1, 4, 5]);
    Ok(())
}

#[test]
fn a_nan_goes_to_the_end_that_its_sign_names() -> Result<()> {
    let nan = f32::from_bits(0x7FC0_0000);
    let keys = [1.0, -nan, f32::NEG_INFINITY, nan, f32::INFINITY];
    assert_eq!(argsort(&keys, Ascending)?, [1, 2, 0, 4, 3]);
    Ok(())
}

#[test]
fn padding_displaces_no_key() -> Result<()> {
    let floats = [0x7FFF_FFFF, 0x3F80_0000, 0x7FC0_0000].map(f32::from_bits);
    assert_eq!(argsort(&floats, Ascending)?, [1, 2, 0]);
    assert_eq!(argsort(&[u32::MAX, 0, u32::MAX], Ascending)?, [1, 0, 2]);
    assert_eq!(argsort(&[u32::MAX, 0, u32::MAX], Descending)?, [0, 2, 1]);
    Ok(())
}

#[test]
fn an_empty_bit_range_moves_nothing_in_a_large_sort() -> Result<()> {
    let keys = [3u32, 1, 2].repeat(pass_tile::<u32>(4));
    assert!(argsort(&keys, Ascending.bits(0..0))?.into_iter().eq(0..keys.len() as u32));
    Ok(())
}
