//! Histograms, with even bins and with explicit edges.

use std::ops::{Range, RangeInclusive};

use fastrand::Rng;
use lanework::tuning::Algorithm;
use lanework::{Bins, Edges, Even, Result, Stream, first};
use lanework_tests::grid::{self, product};
use lanework_tests::{Guarded, Number, data, device, offsets, reference, sizes, stream, test_each};

/// Everything about a case but where its bins lie.
#[derive(Clone, Copy, Debug)]
struct Layout {
    len: usize,
    bins: usize,
    sample_offset: usize,
    count_offset: usize,
}

impl Layout {
    fn aligned(len: usize, bins: usize) -> Self {
        Self { len, bins, sample_offset: 0, count_offset: 0 }
    }

    fn of_every_size_and_alignment<T>() -> Vec<Self> {
        let shape = sizes::shape(Algorithm::Histogram, size_of::<T>());
        let tile = shape.tile() as usize;
        let sized = product(sizes::of_tiles(shape), [37, more_than_fit::<u32>()]).into_iter();
        let skewed = product([5, tile + tile / 3], product(offsets::<T>(), offsets::<u32>()));
        let skewed = skewed.into_iter().map(|(len, (sample_offset, count_offset))| Self {
            len,
            bins: 37,
            sample_offset,
            count_offset,
        });
        sized.map(|(len, bins)| Self::aligned(len, bins)).chain(skewed).collect()
    }

    fn of_every_bin_count() -> Vec<Self> {
        let filling = sizes::around(more_than_fit::<u32>() - 1);
        let counts = [7, 1, 2, 3, 255, 256, 257, 1000, 70_001].into_iter().chain(filling);
        // Enough samples to land beside most of the edges.
        counts.map(|bins| Self::aligned((8 * bins).clamp(500, 40_000), bins)).collect()
    }

    /// Samples on and beside the edges, mixed with some from between them, from anywhere, and special.
    fn samples<T: Number>(&self, rng: &mut Rng, edges: &[T]) -> Vec<T> {
        let special = data::special();
        let sample = |_| {
            let bin = rng.usize(..self.bins);
            let [a, b] = [edges[bin], edges[bin + 1]].map(T::rank);
            match rng.u8(..8) {
                0 => special[rng.usize(..special.len())],
                1 => data::ordinary(rng),
                2 | 3 => T::from_rank(rng.u64(a.min(b)..=a.max(b))),
                _ => data::with_neighbours(edges[bin + rng.usize(..2)])[rng.usize(..3)],
            }
        };
        (0..self.len).map(sample).collect()
    }

    /// The counts start as junk, which the histogram must overwrite.
    fn check<T: Number>(
        &self,
        stream: &Stream,
        samples: &[T],
        bins: impl Bins<T>,
        expected: &[u32],
    ) -> Result<()> {
        let input = Guarded::new(stream, samples, self.sample_offset)?;
        let mut counts = Guarded::junk(stream, self.bins, self.count_offset)?;
        stream.histogram(input.slice(), counts.slice_mut(), bins)?;
        counts.assert_holds(stream, "the counts", expected)?;
        input.assert_untouched(stream)
    }
}

/// The fewest items that do not fit a block's shared memory.
fn more_than_fit<T>() -> usize {
    device().target().shared_bytes() / size_of::<T>() + 1
}

/// Every size and alignment with the first kind of bins, and every number of bins with each kind.
fn cases<T, B: Clone>(kinds: &[B]) -> Vec<(B, Layout)> {
    let layouts = product([kinds[0].clone()], Layout::of_every_size_and_alignment::<T>());
    [layouts, product(kinds.to_vec(), Layout::of_every_bin_count())].concat()
}

fn even_integer_bins<T: Number>()
where
    Even<Range<T>>: Bins<T>,
    Even<RangeInclusive<T>>: Bins<T>,
{
    let (top, mut rng) = (T::HIGHEST.rank(), grid::rng("ranges"));
    let (middle, anywhere) = (top / 2, rng.u64(..top / 2));
    let ranks = [
        (middle - 50, middle + 60),
        (0, top),
        (0, top - 1),
        (1, top),
        (0, 0),
        (top, top),
        (top - 9, top),
        (0, middle + 1),
        (top / 3, top - top / 5),
        (anywhere, rng.u64(anywhere..top)),
    ];
    let ranges = ranks.map(|(low, high)| T::from_rank(low)..=T::from_rank(high));

    grid::run(cases::<T, _>(&ranges), |stream, (range, layout), rng| {
        let (low, high, bins) = (range.start().rank(), range.end().rank(), layout.bins as u128);
        let width = u128::from(high - low) + 1;
        let edge = |i: u128| T::from_rank(low + (i * width).div_ceil(bins).min(width - 1) as u64);
        let samples = layout.samples(rng, &Vec::from_iter((0..=bins).map(edge)));
        let expected = reference::integer_histogram(&samples, range.clone(), layout.bins);
        layout.check(stream, &samples, Even(range.clone()), &expected)?;
        if high < top {
            let half_open = *range.start()..T::from_rank(high + 1);
            layout.check(stream, &samples, Even(half_open), &expected)?;
        }
        Ok(())
    });
}

fn even_float_bins<T: Number>()
where
    Even<Range<T>>: Bins<T>,
{
    let steps_from =
        |start: f64, steps| (start, T::from_rank(T::from_f64(start).rank() + steps).to_f64());
    // For `f64`, as far as a width can go and still be cut into all these bins.
    let (huge, tiny) = if T::BITS == 32 { (f32::MAX.into(), 1e-42) } else { (1e302, 1e-300) };
    let ends = [
        (-0.3, 1.7),
        (0.0, 1.0),
        (-1000.0, -0.0),
        (0.1, 0.7),
        (1e6, 1e6 + 3.0),
        (-huge, huge),
        (huge / 3.0, huge),
        (-1e-20, 1e20),
        (0.0, tiny),
        (-tiny, tiny),
        steps_from(1.0, 1),
        steps_from(-123.456, 100),
    ];
    let ranges = ends.map(|(low, high)| T::from_f64(low)..T::from_f64(high));

    grid::run(cases::<T, _>(&ranges), |stream, (range, layout), rng| {
        let edges = reference::float_edges(range.start.to_f64()..range.end.to_f64(), layout.bins);
        let samples = layout.samples(rng, &Vec::from_iter(edges.iter().map(|&x| T::from_f64(x))));
        let widened = Vec::from_iter(samples.iter().map(|sample| sample.to_f64()));
        layout.check(stream, &samples, Even(range.clone()), &reference::histogram(&widened, &edges))
    });
}

#[derive(Clone, Copy, Debug)]
enum Spacing {
    Random,
    /// Most bins are empty, since their two edges are equal.
    Duplicates,
    /// From one end of the type to the other, which for floats are the infinities.
    WholeType,
}

impl Spacing {
    fn edges<T: Number>(self, rng: &mut Rng, bins: usize) -> Vec<T> {
        let mut edges = Vec::from_iter((0..=bins).map(|_| data::ordinary::<T>(rng)));
        if let Self::Duplicates = self {
            edges = data::drawn_from(rng, bins + 1, &edges[..bins / 4 + 2]);
        }
        edges.sort_by(T::total_cmp);
        if matches!(self, Self::WholeType) || edges[0] == edges[bins] {
            (edges[0], edges[bins]) = (T::LOWEST, T::HIGHEST);
        }
        edges
    }
}

fn explicit_edges<T: Number>() {
    let spacings = [Spacing::Random, Spacing::Duplicates, Spacing::WholeType];
    let crowded = product(spacings, [Layout::aligned(40_000, more_than_fit::<T>())]);
    grid::run([cases::<T, _>(&spacings), crowded].concat(), |stream, (spacing, layout), rng| {
        let edges = spacing.edges::<T>(rng, layout.bins);
        let samples = layout.samples(rng, &edges);
        let on_device = Guarded::new(stream, &edges, rng.usize(offsets::<T>()))?;
        let expected = reference::histogram(&samples, &edges);
        layout.check(stream, &samples, Edges(on_device.slice()), &expected)?;
        on_device.assert_untouched(stream)
    });
}

test_each!(integers: even_integer_bins);
test_each!(floats: even_float_bins);
test_each!(numbers: explicit_edges);

#[test]
fn the_width_of_integer_bins_is_not_truncated() -> Result<()> {
    Layout::aligned(7, 3).check(&stream(), &[0, 3, 4, 6, 7, 9, 10], Even(0..10), &[2, 2, 2])
}

#[test]
fn a_count_passes_what_a_float_could_hold() {
    let tile = sizes::tile(Algorithm::Histogram, 4);
    grid::run([sizes::few_tiles(tile), (1 << 24) + 1], |stream, &len, _| {
        let expected = [0, len as u32, 0];
        Layout::aligned(len, 3).check(stream, &vec![0.5f32; len], Even(0.0..1.0), &expected)
    });
}

/// Here `i * (high - low)` overflows, though every edge is finite.
#[test]
fn a_range_near_the_largest_float_has_even_bins() -> Result<()> {
    let (stream, width) = (lanework_tests::stream(), 2f64.powi(1021));
    let edges = [1.0, 2.0, 3.0].map(|nth| nth * width);
    let samples = stream.upload(&[edges, edges.map(f64::next_down)].concat())?;
    let mut counts = stream.zeros::<u32>(4)?;
    stream.histogram(&samples, &mut counts, Even(0.0..4.0 * width))?;
    assert_eq!(stream.download(&counts)?, [1, 2, 2, 1]);
    Ok(())
}

#[test]
fn millions_of_bins_need_no_workspace() -> Result<()> {
    let (mut stream, layout) = (stream(), Layout::aligned(50_000, 3_000_001));
    let samples = data::any_bits::<u32>(&mut grid::rng("samples"), layout.len);
    let expected = reference::integer_histogram(&samples, 0..=u32::MAX, layout.bins);
    let mut none = stream.zeros::<u8>(0)?;
    stream.with_workspace(&mut none, |stream| {
        layout.check(stream, &samples, Even(0..=u32::MAX), &expected)
    })
}

#[test]
fn the_number_of_samples_may_come_from_the_device() {
    let shape = sizes::shape(Algorithm::Histogram, 4);
    grid::run(product(sizes::of_tiles(shape), [9000, 0]), |stream, &(len, spare), rng| {
        let samples = data::any_bits::<u32>(rng, len + spare);
        let (input, count) = (Guarded::new(stream, &samples, 1)?, stream.upload(&[len as u64])?);
        let mut counts = Guarded::junk(stream, 37, 0)?;
        stream.histogram(first(&count, input.slice()), counts.slice_mut(), Even(0..=u32::MAX))?;
        let expected = reference::integer_histogram(&samples[..len], 0..=u32::MAX, 37);
        counts.assert_holds(stream, "the counts", &expected)
    });
}
