//! Argmin, argmax, both extremes at once, and the first match.

use lanework::kernel::Primitive;
use lanework::tuning::Algorithm;
use lanework::{ArgMax, Chunks, Max, Min, Source, counting, first};
use lanework_tests::grid::{self, product};
use lanework_tests::{Builtin, Guarded, Number, assert_same_bits, data, sizes, test_each};

/// The first item that no other beats, NaN aside.
fn best<T: PartialOrd + Copy>(items: &[T], beats: impl Fn(&T, &T) -> bool) -> Option<(usize, T)> {
    let numbers =
        items.iter().copied().enumerate().filter(|(_, item)| item.partial_cmp(item).is_some());
    numbers.reduce(|held, other| if beats(&other.1, &held.1) { other } else { held })
}

fn extremes<T: Number + Primitive>()
where
    Min: Builtin<T>,
    Max: Builtin<T>,
{
    let lens = sizes::of_tiles(sizes::shape(Algorithm::Reduce, 8 + size_of::<T>()));
    grid::run(product(lens, 0..5), |stream, &(len, kind), rng| {
        let items = match kind {
            0 | 1 => data::drifting(rng, len, kind == 0),
            2 => data::drawn_from(rng, len, &data::special::<T>()),
            3 => vec![T::NAN.unwrap_or(T::HIGHEST); len],
            _ => data::drawn_from(rng, len, &[T::from_f64(0.0), T::from_f64(-0.0)]),
        };
        let input = Guarded::new(stream, &items, kind % 4)?;
        assert_eq!(stream.argmin(input.slice())?.get()?.get(), best(&items, T::lt));
        assert_eq!(stream.argmax(input.slice())?.get()?.get(), best(&items, T::gt));
        if kind < 2 {
            let (least, greatest) = (best(&items, T::lt), best(&items, T::gt));
            let expected = [
                least.map_or(Min::of_nothing(), |it| it.1),
                greatest.map_or(Max::of_nothing(), |it| it.1),
            ];
            assert_same_bits("the extremes", &stream.min_max(input.slice())?.get()?, &expected);
        }
        Ok(())
    });
}

test_each!([u32 i32 f32]: extremes);

#[test]
fn each_row_has_its_own_argmax() {
    grid::run([700, 1, 9000], |stream, &each, rng| {
        let items = data::drawn_from(rng, 9 * each, &[1.0, f32::NAN, 2.0, -3.0]);
        let mut found = stream.zeros(9)?;
        stream.segmented_reduce(
            stream.upload(&items)?.located(),
            Chunks(each),
            &mut found,
            ArgMax,
        )?;
        for (nth, (found, row)) in
            stream.download(&found)?.iter().zip(items.chunks(each)).enumerate()
        {
            assert_eq!(
                found.get(),
                best(row, f32::gt).map(|(index, item)| (nth * each + index, item))
            );
        }
        Ok(())
    });
}

#[test]
fn the_first_match_is_found_or_else_the_length() {
    let lens = sizes::of_tiles(sizes::shape(Algorithm::Position, 8));
    grid::run(product(lens, 0..4), |stream, &(len, offset), rng| {
        let from = [rng.usize(..=len), len, 0, len.saturating_sub(1)][offset];
        let items = Vec::from_iter(
            (0..len).map(|place| u32::from(place == from || place > from && rng.bool())),
        );
        let (input, count) =
            (Guarded::new(stream, &items, rng.usize(..4))?, rng.usize(len / 2..=len));
        let found = stream
            .position(first(&stream.upload(&[count as u64])?, input.slice()), |item| item == 1)?;
        assert_eq!(found.get()?, from.min(count) as u64);
        Ok(())
    });
}

#[test]
fn the_search_stops_soon_after_a_match() -> lanework::Result<()> {
    // Reading them all would take days without a GPU. Every block has a match, since any may run first.
    let found = lanework_tests::stream().position(counting(0..1u64 << 44), |n| n >= 1000)?;
    assert_eq!(found.get()?, 1000);
    Ok(())
}
