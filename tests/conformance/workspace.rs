//! The memory that a sort works in: the stream's own, and the caller's.

use lanework::tuning::Algorithm;
use lanework::{Ascending, Result, Stream};
use lanework_tests::grid::{self, product};
use lanework_tests::{Guarded, assert_fails, sizes, stream};

/// Keys that count down, and sort to `0..len`.
fn reversed(stream: &Stream, len: usize) -> Result<Guarded<u32>> {
    Guarded::new(stream, &Vec::from_iter((0..len as u32).rev()), 0)
}

#[track_caller]
fn assert_sorted(stream: &Stream, keys: &Guarded<u32>) -> Result<()> {
    keys.assert_holds(stream, "the keys", &Vec::from_iter(0..keys.slice().len() as u32))
}

/// The fewest keys that need a workspace, given the bytes of a key and its value.
fn first_large(item_bytes: usize) -> usize {
    sizes::tile(Algorithm::SortSmall, item_bytes) + 1
}

#[test]
fn exactly_the_size_asked_for_is_enough_wherever_it_starts() {
    let many = sizes::few_tiles(sizes::tile(Algorithm::SortPass, 8));
    let lens = [first_large(4).max(first_large(8)), 0, 3, first_large(4) - 1, many];
    let cases = product(product(lens, [1, 0, 16, 193]), [0xFF, 0x00, 0x80]);
    grid::run(cases, |_, &((len, offset), junk), _| {
        let mut stream = stream();
        let lend = |stream: &Stream, bytes| Guarded::new(stream, &vec![junk; bytes], offset);
        let mut for_keys = lend(&stream, stream.sort_workspace_bytes::<u32, ()>(len)?)?;
        let mut for_pairs = lend(&stream, stream.sort_workspace_bytes::<u32, u32>(len)?)?;
        let [mut alone, mut keys, mut values] =
            [reversed(&stream, len)?, reversed(&stream, len)?, reversed(&stream, len)?];
        stream.with_workspace(for_keys.slice_mut(), |stream| {
            stream.sort(alone.slice_mut(), Ascending)
        })?;
        stream.with_workspace(for_pairs.slice_mut(), |stream| {
            stream.sort_pairs(keys.slice_mut(), values.slice_mut(), Ascending)
        })?;
        [alone, keys, values].iter().try_for_each(|sorted| assert_sorted(&stream, sorted))?;
        [for_keys, for_pairs].iter().try_for_each(|workspace| workspace.read(&stream).map(drop))
    });
}

#[test]
fn no_bytes_are_enough_when_none_are_asked_for() -> Result<()> {
    let mut stream = stream();
    assert_eq!(stream.sort_workspace_bytes::<u32, ()>(3)?, 0);
    let (mut nothing, mut keys) = (stream.zeros(0)?, reversed(&stream, 3)?);
    stream.with_workspace(&mut nothing, |stream| stream.sort(keys.slice_mut(), Ascending))?;
    assert_sorted(&stream, &keys)
}

#[test]
fn one_byte_short_is_an_error_and_the_loan_ends() -> Result<()> {
    let (mut stream, len) = (stream(), first_large(4));
    let needed = stream.sort_workspace_bytes::<u32, ()>(len)?;
    let (mut short, mut keys) = (Guarded::junk(&stream, needed - 1, 0)?, reversed(&stream, len)?);
    assert_fails(
        stream.with_workspace(short.slice_mut(), |stream| stream.sort(keys.slice_mut(), Ascending)),
        &[&format!("{needed} bytes"), &format!("lent {}", needed - 1), "lend a larger one"],
    );
    keys.assert_untouched(&stream)?;

    stream.sort(keys.slice_mut(), Ascending)?;
    assert_sorted(&stream, &keys)?;
    short.assert_untouched(&stream)
}

#[test]
fn the_streams_own_grows_with_work_in_flight() {
    let large = first_large(4);
    grid::run([2 * large, 100_000], |_, &longest, _| {
        let stream = stream();
        // Uploads wait, so they all come first.
        let all = [10, large, longest, large].into_iter().map(|len| reversed(&stream, len));
        let mut all = all.collect::<Result<Vec<_>>>()?;
        all.iter_mut().try_for_each(|keys| stream.sort(keys.slice_mut(), Ascending))?;
        stream.reserve_workspace(2 * stream.sort_workspace_bytes::<u32, ()>(longest)?)?;
        all.iter().try_for_each(|keys| assert_sorted(&stream, keys))
    });
}

#[test]
fn a_rehearsal_runs_nothing_and_finds_what_is_enough() -> Result<()> {
    let (mut stream, len) = (stream(), 3 * first_large(4));
    let mut keys = reversed(&stream, len)?;
    let needed = stream.workspace_bytes(|stream| stream.sort(keys.slice_mut(), Ascending))?;
    assert_eq!(needed, stream.sort_workspace_bytes::<u32, ()>(len)?);
    keys.assert_untouched(&stream)?;
    let mut workspace = Guarded::junk(&stream, needed, 1)?;
    stream
        .with_workspace(workspace.slice_mut(), |stream| stream.sort(keys.slice_mut(), Ascending))?;
    workspace.read(&stream).and(assert_sorted(&stream, &keys))
}
