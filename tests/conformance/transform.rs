//! Elementwise work.

use lanework::kernel::Scope;
use lanework::tuning::Algorithm;
use lanework::{Source, counting};
use lanework_tests::grid::{self, product};
use lanework_tests::{Guarded, Number, data, offsets, sizes, test_each};

fn cases() -> Vec<(usize, usize)> {
    product(sizes::of_tiles(sizes::shape(Algorithm::Transform, 4)), offsets::<u32>())
}

#[test]
fn several_inputs_make_one_output() {
    grid::run(cases(), |stream, &(len, offset), rng| {
        let (wide, narrow) = (data::any_bits::<u32>(rng, len), data::any_bits::<u8>(rng, len));
        let inputs = (
            Guarded::new(stream, &wide, offset)?,
            Guarded::new(stream, &narrow, rng.usize(..2) * offset)?,
        );
        let (mut output, mix) =
            (Guarded::junk(stream, len, rng.usize(..4))?, |(a, b): (u32, u8)| {
                a.rotate_left(b.into())
            });
        stream.transform(inputs.0.slice().zip(inputs.1.slice()).map(mix), output.slice_mut())?;
        output.assert_holds(
            stream,
            "the results",
            &Vec::from_iter(wide.into_iter().zip(narrow).map(mix)),
        )
    });
}

fn fill<T: Number>() {
    grid::run(cases(), |stream, &(len, offset), rng| {
        let (value, mut output) = (data::ordinary::<T>(rng), Guarded::junk(stream, len, offset)?);
        stream.fill(output.slice_mut(), value)?;
        output.assert_holds(stream, "the filled items", &vec![value; len])
    });
}

test_each!([u32 i32 f32]: fill);

#[test]
fn each_item_is_replaced_or_visited_once() {
    grid::run(cases(), |stream, &(len, offset), _| {
        let mut items = Guarded::new(stream, &Vec::from_iter(0..len as u32), offset)?;
        stream.transform_in_place(items.slice_mut(), |item| 3 * item)?;
        let view = items.slice_mut().into_view_mut();
        let add_one = move |place| _ = view.atomic(place, Scope::Device).fetch_add(1);
        // SAFETY: every access is atomic.
        unsafe { stream.for_each(counting(0..len), add_one)? };
        items.assert_holds(
            stream,
            "the items",
            &Vec::from_iter((0..len as u32).map(|item| 3 * item + 1)),
        )
    });
}

#[test]
fn differences_see_only_neighbours() {
    let lens = sizes::of_tiles(sizes::shape(Algorithm::Adjacent, 4));
    grid::run(product(lens, 0..4), |stream, &(len, form), rng| {
        // No item is zero, so a division by padding would panic.
        let (items, mix) =
            (Vec::from_iter((0..len).map(|_| rng.u32(1..))), |a: u32, b: u32| (a % b) ^ (b / a));
        let (input, mut output) = (
            Guarded::new(stream, &items, rng.usize(..4))?,
            Guarded::new(stream, &items, rng.usize(..4))?,
        );
        match form {
            0 => stream.adjacent_difference_left_in_place(output.slice_mut(), mix),
            1 => stream.adjacent_difference_right_in_place(output.slice_mut(), mix),
            2 => stream.adjacent_difference_left(input.slice(), output.slice_mut(), mix),
            _ => stream.adjacent_difference_right(input.slice(), output.slice_mut(), mix),
        }?;
        let neighbour =
            |place: usize| items.get(if form % 2 == 0 { place.wrapping_sub(1) } else { place + 1 });
        let expected = (0..len)
            .map(|place| neighbour(place).map_or(items[place], |&other| mix(items[place], other)));
        output.assert_holds(stream, "the differences", &Vec::from_iter(expected))
    });
}
