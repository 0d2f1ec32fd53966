//! Inputs past the limits of 32-bit indices. Run them on a GPU, with `--ignored --test-threads=1`.

use lanework::{Ascending, Buffer, Even, Max, Result, Stream, Sum};
use lanework_tests::{
    Guarded, Number, assert_fails, assert_same_bits, data, grid, reference, stream,
};

const LENS: [usize; 4] = [(1 << 30) + 1, (1 << 31) - 1, (1 << 32) - 1, (1 << 32) + 3];
/// The items that the host holds at a time.
const CHUNK: usize = 1 << 26;

fn chunks(len: usize) -> impl Iterator<Item = std::ops::Range<usize>> {
    (0..len).step_by(CHUNK).map(move |start| start..len.min(start + CHUNK))
}

fn upload<T: Number>(stream: &Stream, len: usize, item: impl Fn(usize) -> T) -> Result<Buffer<T>> {
    let mut buffer = stream.zeros(len)?;
    for chunk in chunks(len) {
        stream.upload_into(&Vec::from_iter(chunk.clone().map(&item)), buffer.slice_mut(chunk))?;
    }
    Ok(buffer)
}

fn assert_items<T: Number>(
    stream: &Stream,
    buffer: &Buffer<T>,
    item: impl Fn(usize) -> T,
) -> Result<()> {
    for chunk in chunks(buffer.len()) {
        let what = format!("items {chunk:?} of {}", buffer.len());
        let expected = Vec::from_iter(chunk.clone().map(&item));
        assert_same_bits(&what, &stream.download(buffer.slice(chunk))?, &expected);
    }
    Ok(())
}

#[test]
#[ignore = "needs a GPU with 10 GB"]
fn sort_moves_the_last_key_to_the_front() -> Result<()> {
    let stream = stream();
    for len in LENS {
        let mut keys = upload(&stream, len, |index| u8::from(index != len - 1))?;
        stream.sort(&mut keys, Ascending)?;
        assert_items(&stream, &keys, |index| u8::from(index != 0))?;
    }
    Ok(())
}

#[test]
#[ignore = "needs a GPU with 12 GB"]
fn sort_is_stable_across_portions() -> Result<()> {
    let (stream, each) = (stream(), (1 << 22) + 1);
    let mut keys = upload(&stream, 256 * each, |index| index as u8)?;
    let mut values = upload(&stream, 256 * each, |index| index as u32)?;
    stream.sort_pairs(&mut keys, &mut values, Ascending)?;
    assert_items(&stream, &keys, |index| (index / each) as u8)?;
    assert_items(&stream, &values, |index| (index % each * 256 + index / each) as u32)
}

#[test]
#[ignore = "needs a GPU with 5 GB"]
fn reduce_and_scan_reach_every_item() -> Result<()> {
    let stream = stream();
    for len in LENS {
        let mut items = upload(&stream, len, |_| 1u8)?;
        assert_eq!(stream.reduce(&items, Sum)?.get()?, len as u8);
        stream.inclusive_scan_in_place(&mut items, Sum)?;
        assert_items(&stream, &items, |index| (index + 1) as u8)?;

        drop(items);
        // A wrapping sum would not miss a multiple of 256 items.
        let last_only = upload(&stream, len, |index| u8::from(index == len - 1))?;
        assert_eq!(stream.reduce(&last_only, Max)?.get()?, 1);
    }
    Ok(())
}

#[test]
#[ignore = "needs a GPU with 5 GB"]
fn byte_offsets_pass_four_gigabytes() -> Result<()> {
    let (stream, len) = (stream(), (1 << 29) + 5);
    let mut items = upload(&stream, len, |index| 2 * index as u64 + 1)?;
    assert_eq!(stream.reduce(&items, Sum)?.get()?, (len as u64).pow(2));
    stream.exclusive_scan_in_place(&mut items, Sum)?;
    assert_items(&stream, &items, |index| (index as u64).pow(2))
}

#[test]
#[ignore = "needs a GPU with 5 GB"]
fn histogram_fills_a_counter_and_refuses_more() -> Result<()> {
    let stream = stream();
    let (samples, mut counts) = (stream.zeros::<u8>(1 << 32)?, Guarded::junk(&stream, 2, 0)?);
    let too_many = stream.histogram(&samples, counts.slice_mut(), Even(0..2));
    assert_fails(too_many, &["4294967296", "the limit is 4294967295", "split the work"]);
    counts.assert_untouched(&stream)?;
    stream.histogram(samples.slice(1..), counts.slice_mut(), Even(0..2))?;
    counts.assert_holds(&stream, "the counts", &[u32::MAX, 0])
}

#[test]
#[ignore = "needs a GPU to finish soon"]
fn histogram_passes_32_bits_in_wider_counts() -> Result<()> {
    let (stream, len) = (stream(), (1 << 33) + 3);
    let mut counts = Guarded::<u64>::junk(&stream, 2, 0)?;
    stream.histogram(lanework::constant(1u8, len), counts.slice_mut(), Even(0..2))?;
    counts.assert_holds(&stream, "the counts", &[0, len as u64])
}

/// The grids stop at 70 tiles, which a large GPU runs all at once.
#[test]
#[ignore = "needs a GPU to finish soon"]
fn random_items_outnumber_the_resident_blocks() {
    grid::run([30_000_001], |stream, &len, rng| {
        let mut items = data::any_bits::<u32>(rng, len);
        let mut input = Guarded::new(stream, &items, 1)?;
        let (mut sums, mut counts) =
            (Guarded::junk(stream, len, 2)?, Guarded::junk(stream, 999, 3)?);
        let total = stream.reduce(input.slice(), Sum)?;
        stream.inclusive_scan(input.slice(), sums.slice_mut(), Sum)?;
        stream.histogram(input.slice(), counts.slice_mut(), Even(0..=u32::MAX))?;
        stream.sort(input.slice_mut(), Ascending)?;

        let prefixes = reference::prefixes(&items, 0, u32::wrapping_add);
        assert_eq!(total.get()?, prefixes[len]);
        sums.assert_holds(stream, "the sums", &prefixes[1..])?;
        let expected = reference::integer_histogram(&items, 0..=u32::MAX, 999);
        counts.assert_holds(stream, "the counts", &expected)?;
        items.sort_unstable();
        input.assert_holds(stream, "the keys", &items)
    });
}
