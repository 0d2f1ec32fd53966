//! The first keys of a whole input and of each row.

use fastrand::Rng;
use lanework::tuning::Algorithm;
use lanework::{
    Ascending, Descending, Order, PerRow, Result, Sorted, Source, Stream, counting, reversed,
};
use lanework_tests::grid::{self, product};
use lanework_tests::{Guarded, Number, assert_fails, data, reference, sizes, stream};

#[derive(Clone, Copy, Debug)]
enum Keys {
    Random,
    Special,
    FewDistinct,
    AllEqual,
    Rising,
    /// The best keys are just the ones that are sampled, which leaves too few candidates.
    OnlySamples,
    /// The samples are the worst, which leaves too many.
    NoSamples,
}

/// Where the library samples a row with a stride of 64. If that changes, two kinds of keys lose their point.
fn is_sampled(index: usize) -> bool {
    let mixed = (index as u32 / 64 + 1).wrapping_mul(0x9E37_79B9);
    index as u32 % 64 == (mixed ^ mixed >> 15).wrapping_mul(0x85EB_CA6B) >> 26
}

#[derive(Clone, Debug)]
struct Case {
    rows: usize,
    len: usize,
    k: usize,
    keys: Keys,
}

impl Case {
    fn make<K: Number>(&self, rng: &mut Rng, descending: bool) -> Vec<K> {
        let len = self.rows * self.len;
        let choices = data::any_bits::<K>(rng, 3);
        let mut favouring = |sampled: bool| {
            let half = |index| u64::from((is_sampled(index % self.len) == sampled) == descending);
            let rank = |index| half(index) << (K::BITS - 1) | rng.u64(..) >> (65 - K::BITS);
            (0..len).map(rank).map(K::from_rank).collect()
        };
        match self.keys {
            Keys::OnlySamples => favouring(true),
            Keys::NoSamples => favouring(false),
            Keys::Random => data::any_bits(rng, len),
            Keys::Special => data::drawn_from(rng, len, &data::special()),
            Keys::FewDistinct => data::drawn_from(rng, len, &choices),
            Keys::AllEqual => vec![choices[0]; len],
            Keys::Rising => (0..len as u64).map(K::from_rank).collect(),
        }
    }

    /// Where in the input each result comes from.
    fn sources<K: Copy, R: Ord>(
        &self,
        keys: &[K],
        sorted: bool,
        rank: impl Fn(K) -> R,
    ) -> Vec<usize> {
        let of_row = |row: usize| {
            let mut sources = Vec::from_iter(row * self.len..(row + 1) * self.len);
            sources.sort_by_key(|&index| rank(keys[index]));
            sources.truncate(self.k);
            if !sorted {
                sources.sort_unstable();
            }
            sources
        };
        (0..self.rows).flat_map(of_row).collect()
    }
}

/// Each case draws its direction, bits, alignment, companion and whether it is sorted.
fn check<K: Number>(stream: &Stream, case: &Case, rng: &mut Rng) -> Result<()> {
    let (descending, sorted) = (rng.bool(), rng.u8(..3) == 0);
    let bits = rng.choice([0..K::BITS, 0..K::BITS, 0..K::BITS, 3..K::BITS - 2, 5..5]).unwrap();
    let bits =
        if matches!(case.keys, Keys::OnlySamples | Keys::NoSamples) { 0..K::BITS } else { bits };
    let order: Order =
        if descending { Descending.bits(bits.clone()) } else { Ascending.bits(bits.clone()) };
    let (items, values) =
        (case.make::<K>(rng, descending), data::any_bits::<f32>(rng, case.rows * case.len));
    let flip = if descending { u128::MAX } else { 0 };
    let sources = case.sources(&items, sorted, |key| reference::key_bits(key, &bits) ^ flip);

    let keys = Guarded::new(stream, &items, rng.usize(..4))?;
    let mut top = Guarded::<K>::junk(stream, sources.len(), rng.usize(..4))?;
    macro_rules! run {
        ($method:ident($($argument:expr),*)) => {
            match (case.rows, sorted) {
                (1, false) => stream.$method($($argument),*, order),
                (1, true) => stream.$method($($argument),*, Sorted(order)),
                (_, false) => stream.$method($($argument),*, PerRow(case.len, order)),
                (_, true) => stream.$method($($argument),*, PerRow(case.len, Sorted(order))),
            }?
        };
    }
    match rng.u8(..3) {
        0 => run!(top_k(keys.slice(), top.slice_mut())),
        1 => {
            let (all, mut chosen) =
                (stream.upload(&values)?, Guarded::junk(stream, sources.len(), 1)?);
            run!(top_k_pairs(keys.slice(), &all, top.slice_mut(), chosen.slice_mut()));
            chosen.assert_holds(stream, "the values", &reference::gather(&values, &sources))?;
        }
        _ => {
            let mut indices = Guarded::<i32>::junk(stream, sources.len(), 3)?;
            run!(top_k_indices(keys.slice(), top.slice_mut(), indices.slice_mut()));
            let expected = Vec::from_iter(sources.iter().map(|index| (index % case.len) as i32));
            indices.assert_holds(stream, "the indices", &expected)?;
        }
    }
    top.assert_holds(stream, "the keys", &reference::gather(&items, &sources))
}

fn cases(shapes: &[(usize, usize)], ks: fn(usize) -> Vec<usize>, keys: &[Keys]) -> Vec<Case> {
    let of_shape = |&(rows, len): &(usize, usize)| {
        product(ks(len), keys).into_iter().map(move |(k, &keys)| Case {
            rows,
            len,
            k: k.min(len),
            keys,
        })
    };
    shapes.iter().flat_map(of_shape).collect()
}

fn every_k(len: usize) -> Vec<usize> {
    vec![len.div_ceil(3), 0, 1, len.saturating_sub(1), len]
}

const ORDINARY: [Keys; 5] =
    [Keys::Random, Keys::Special, Keys::FewDistinct, Keys::AllEqual, Keys::Rising];

fn tile() -> usize {
    sizes::tile(Algorithm::TopK, 4)
}

#[test]
fn short_rows() {
    let shapes =
        [(700, 8), (1, 0), (0, 5), (1, 1), (300, 1), (99, 7), (50, 9), (33, 100), (9, 256)];
    grid::run(cases(&shapes, every_k, &ORDINARY), check::<f32>);
}

#[test]
fn a_block_for_each_row() {
    let [below, at, above] = sizes::around(tile());
    let shapes =
        [(2, sizes::few_tiles(at)), (5, 257), (1, below), (1, at), (2, above), (1, 4 * at)];
    grid::run(cases(&shapes, every_k, &ORDINARY), check::<u32>);
}

#[test]
fn several_blocks_for_each_row() {
    let shapes = [(1, 4 * tile() + 1), (2, 9 * tile() + 5)];
    grid::run(cases(&shapes, every_k, &ORDINARY), check::<i32>);
}

#[test]
fn thinned_rows() {
    let shapes = [(3, 5 * tile() + 1), (9, 4 * tile() + 2), (1, 70 * tile() + 3)];
    grid::run(cases(&shapes, |len| vec![50, 1, len / 100], &ORDINARY), check::<f32>);
    // So many candidates that they take several blocks.
    grid::run(cases(&[(1, 140 * tile())], |_| vec![4 * tile()], &ORDINARY[..3]), check::<f32>);
}

#[test]
fn misleading_samples_change_no_result() {
    let shapes = [(1, 6 * tile() + 1), (3, 5 * tile()), (9, 5 * tile())];
    for keys in [Keys::OnlySamples, Keys::NoSamples] {
        grid::run(cases(&shapes, |_| vec![50], &[keys]), check::<u32>);
    }
}

/// One length for each route.
fn routes() -> [usize; 3] {
    [6 * tile() + 1, 100, 1000]
}

#[test]
fn any_source_and_sink() {
    for len in routes() {
        grid::run(product([len], [40, len / 2]), |stream, &(len, k), rng| {
            let items = data::drawn_from::<f32>(rng, len, &data::special());
            let (keys, mut top) = (stream.upload(&items)?, Guarded::<f64>::junk(stream, k, 1)?);
            let mut indices = Guarded::<u64>::junk(stream, k, 0)?;
            let (wide, order) = (keys.map(f64::from), Sorted(Descending.numpy()));
            stream.top_k_indices(wide, top.slice_mut(), reversed(indices.slice_mut()), order)?;

            let rank = |key: f32| !if key.is_nan() { u64::MAX } else { (key + 0.0).rank() };
            let sources = Case { rows: 1, len, k, keys: Keys::Special }.sources(&items, true, rank);
            let expected = Vec::from_iter(sources.iter().rev().map(|&index| index as u64));
            top.read(stream)?;
            indices.assert_holds(stream, "the indices", &expected)
        });
    }
}

#[test]
fn narrow_keys_and_computed_values() {
    grid::run(routes(), |stream, &len, rng| {
        let (items, k) = (data::any_bits::<i8>(rng, len), 30);
        let (keys, mut top) = (Guarded::new(stream, &items, 5)?, Guarded::junk(stream, k, 0)?);
        let (values, mut chosen) = (counting(0..len as u64), Guarded::junk(stream, k, 0)?);
        stream.top_k_pairs(
            keys.slice(),
            values,
            reversed(top.slice_mut()),
            chosen.slice_mut(),
            Ascending,
        )?;
        let mut sources =
            Case { rows: 1, len, k, keys: Keys::Random }.sources(&items, false, |key| key);
        chosen.assert_holds(
            stream,
            "the values",
            &Vec::from_iter(sources.iter().map(|&i| i as u64)),
        )?;
        sources.reverse();
        top.assert_holds(stream, "the keys", &reference::gather(&items, &sources))
    });
}

#[test]
fn a_graph_replays_in_a_lent_workspace_of_junk() {
    let kinds = [Keys::Random, Keys::NoSamples, Keys::AllEqual];
    grid::run([50, 2 * tile()], |_, &k, rng| {
        let (mut stream, len) = (stream(), 6 * tile());
        let (mut keys, mut top) =
            (stream.zeros::<u32>(2 * len)?, Guarded::junk(&stream, 2 * k, 0)?);
        let mut call =
            |stream: &Stream| stream.top_k(&keys, top.slice_mut(), PerRow(len, Sorted(Ascending)));
        let mut workspace = Guarded::<u8>::junk(&stream, stream.workspace_bytes(&mut call)?, 1)?;
        let (graph, ()) =
            stream.with_workspace(workspace.slice_mut(), |stream| stream.capture(call))?;
        for kind in kinds {
            let case = Case { rows: 2, len, k, keys: kind };
            let items = case.make::<u32>(rng, false);
            stream.upload_into(&items, &mut keys)?;
            graph.replay()?;
            let expected = reference::gather(&items, &case.sources(&items, true, |key| key));
            top.assert_holds(&stream, "the keys", &expected)?;
        }
        workspace.read(&stream).map(drop)
    });
}

#[test]
fn the_workspace_of_a_small_k_is_small() -> Result<()> {
    let stream = stream();
    for (len, k) in product([1 << 20, 1 << 24, 1 << 28], [50, 10_000]) {
        let mut top = stream.zeros::<u32>(k)?;
        let call = |stream: &Stream| stream.top_k(counting(0..len), &mut top, Descending);
        assert!(stream.workspace_bytes(call)? <= (len as usize * 4 / 100).max(1 << 20));
    }
    Ok(())
}

#[test]
fn lengths_that_do_not_fit_are_refused() -> Result<()> {
    let stream = stream();
    let (keys, mut top) = (stream.zeros::<u32>(6)?, Guarded::<u32>::junk(&stream, 8, 0)?);
    let mut values = stream.zeros::<u32>(7)?;
    assert_fails(stream.top_k(&keys, top.slice_mut(), Ascending), &["top 8 of 6", "no longer"]);
    assert_fails(stream.top_k(&keys, top.slice_mut(), PerRow(3, Ascending)), &["top 4 of 3"]);
    for row_len in [0, 2, 4] {
        assert_fails(
            stream.top_k(&keys, top.slice_mut(), PerRow(row_len, Ascending)),
            &["divide evenly"],
        );
    }
    assert_fails(
        stream.top_k_indices(&keys, top.slice_mut(), &mut values, Ascending),
        &["equal length"],
    );
    let order = PerRow(1 << 33, Ascending);
    assert_fails(
        stream.top_k_indices(&keys, top.slice_mut(), &mut values, order),
        &["`u32`", "wider"],
    );
    top.assert_untouched(&stream)
}
