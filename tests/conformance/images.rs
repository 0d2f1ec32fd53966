//! Histograms of several channels, and rows that have a pitch.

use bytemuck::Pod;
use lanework::tuning::Algorithm;
use lanework::{Edges, Even, Result, Source};
use lanework_tests::grid::{self, product};
use lanework_tests::{Guarded, assert_fails, data, device, reference, sizes, stream};

fn channel<T: Copy, const N: usize>(pixels: &[[T; N]], nth: usize) -> Vec<T> {
    pixels.iter().map(|pixel| pixel[nth]).collect()
}

fn byte_pixels<const CHANNELS: usize, const COUNTED: usize>()
where
    [u8; CHANNELS]: Pod,
{
    let lens = sizes::of_tiles(sizes::shape(Algorithm::Histogram, CHANNELS));
    grid::run(lens, |stream, &len, rng| {
        let pixels = data::any_bits::<[u8; CHANNELS]>(rng, len);
        let input = Guarded::new(stream, &pixels, rng.usize(..16))?;
        let ranges: [_; COUNTED] = std::array::from_fn(|_| rng.u8(..50)..=rng.u8(200..));
        let mut counts: [_; COUNTED] =
            std::array::from_fn(|nth| Guarded::junk(stream, rng.usize(1..280), nth).expect("room"));
        let outputs = counts.each_mut().map(Guarded::slice_mut);
        stream.histogram_channels(input.slice(), outputs, ranges.clone().map(Even))?;
        for (nth, (counts, range)) in counts.iter().zip(ranges).enumerate() {
            let expected =
                reference::integer_histogram(&channel(&pixels, nth), range, counts.slice().len());
            counts.assert_holds(stream, &format!("channel {nth}"), &expected)?;
        }
        Ok(())
    });
}

#[test]
fn rgb() {
    byte_pixels::<3, 3>()
}

#[test]
fn rgba() {
    byte_pixels::<4, 4>()
}

#[test]
fn rgba_without_its_alpha() {
    byte_pixels::<4, 3>()
}

/// An image's width and gap in items, its rows, and its offset.
#[derive(Clone, Copy, Debug)]
struct Image {
    width: usize,
    gap: usize,
    rows: usize,
    offset: usize,
}

impl Image {
    /// Rows of a multiple of `chunk` items: with runs in every row, in some, and in none.
    fn all(chunk: usize) -> Vec<Self> {
        let sizes = [(333, 41), (64, 300), (1, 700), (5, 1), (9000, 2), (7, 0), (0, 3)];
        let image =
            |((width, rows), (gap, offset))| Self { width: width * chunk, gap, rows, offset };
        product(sizes, product([16, 0, 1, 7], [1, 0])).into_iter().map(image).collect()
    }

    /// The rows' items, and those with the gaps between them on the device.
    fn upload<T: Pod + std::fmt::Debug>(
        self,
        stream: &lanework::Stream,
        rng: &mut fastrand::Rng,
    ) -> Result<(Vec<T>, Guarded<T>)> {
        let pitch = self.width + self.gap;
        let len = (self.rows * pitch).saturating_sub(rng.usize(..=self.gap));
        let all = data::any_bits(rng, len);
        let rows =
            (0..self.rows).flat_map(|row| &all[(row * pitch).min(all.len())..][..self.width]);
        Ok((rows.copied().collect(), Guarded::new(stream, &all, self.offset)?))
    }
}

#[test]
fn pitched_rows_and_their_chunks_keep_their_order() {
    grid::run(Image::all(6), |stream, &image, rng| {
        let (items, input) = image.upload::<u8>(stream, rng)?;
        let mut output = Guarded::<[u8; 6]>::junk(stream, items.len() / 6, 0)?;
        let rows = input.slice().pitched(image.width, image.width + image.gap);
        stream.transform(rows.array_chunks(), output.slice_mut())?;
        output.assert_holds(stream, "the chunks", items.as_chunks().0)
    });
}

/// The first channel has more bins than fit, and so leaves the second only its share.
#[test]
fn each_channel_of_a_pitched_image_has_its_own_edges_and_wide_counts() {
    let most = device().target().shared_bytes() / 4;
    grid::run(product([[most, 9], [40, 1]], Image::all(3)), |stream, &(bins, image), rng| {
        let (samples, input) = image.upload::<u32>(stream, rng)?;
        let edges = bins.map(|bins| {
            let mut edges = data::any_bits::<u32>(rng, bins + 1);
            edges.sort_unstable();
            edges
        });
        let on_device = [stream.upload(&edges[0])?, stream.upload(&edges[1])?];
        let mut counts =
            [Guarded::<u64>::junk(stream, bins[0], 1)?, Guarded::junk(stream, bins[1], 0)?];
        stream.histogram_channels(
            input.slice().pitched(image.width, image.width + image.gap).array_chunks::<3>(),
            counts.each_mut().map(Guarded::slice_mut),
            on_device.each_ref().map(Edges),
        )?;
        for (nth, (counts, edges)) in counts.iter().zip(&edges).enumerate() {
            let expected = reference::histogram(&channel(samples.as_chunks::<3>().0, nth), edges);
            let expected = Vec::from_iter(expected.into_iter().map(u64::from));
            counts.assert_holds(stream, &format!("channel {nth}"), &expected)?;
        }
        Ok(())
    });
}

#[test]
fn overlapping_rows_and_partial_chunks_are_refused() -> Result<()> {
    let stream = stream();
    let (items, mut output) = (stream.zeros::<u8>(14)?, Guarded::<[u8; 6]>::junk(&stream, 2, 0)?);
    let mut copy = |width, pitch| {
        stream.transform(items.pitched(width, pitch).array_chunks(), output.slice_mut())
    };
    assert_fails(copy(6, 5), &["rows of 6 items at a pitch of 5", "at least the width"]);
    assert_fails(copy(7, 7), &["14 items do not fill chunks of 6", "a multiple"]);
    output.assert_untouched(&stream)
}

#[test]
fn a_bad_channel_leaves_the_others_untouched() -> Result<()> {
    let stream = stream();
    let pixels = stream.zeros::<[u8; 3]>(100_000)?;
    let mut counts = [4, 4, 0].map(|bins| Guarded::<u32>::junk(&stream, bins, 0).expect("room"));
    let outputs = counts.each_mut().map(Guarded::slice_mut);
    assert_fails(
        stream.histogram_channels(&pixels, outputs, [0..4, 0..4, 0..4].map(Even)),
        &["no bins"],
    );
    counts.iter().try_for_each(|counts| counts.assert_untouched(&stream))
}
