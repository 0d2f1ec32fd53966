//! Reductions and scans along an axis.

use lanework::{Axis, Result, Seeded, Source, Sum, counting};
use lanework_tests::arrays;
use lanework_tests::{
    Builtin, Guarded, Interval, Number, assert_fails, grid, join, stream, test_each,
};

fn reduces<T: Number, M: Builtin<T>>() {
    grid::run(arrays::cases(), |stream, array, rng| {
        let ((strides, len), shape) = (array.strides(rng), &array.shape);
        let (items, seed, lines) = (M::items(rng, len), M::seed(rng), array.lines(&strides));
        let (input, mut output) =
            (Guarded::new(stream, &items, len % 4)?, Guarded::junk(stream, lines.len(), 0)?);
        let axis = Axis::new(shape, array.axis).strides(&strides);
        stream.reduce_along(
            input.slice(),
            axis,
            output.slice_mut(),
            Seeded { monoid: M::OPERATOR, seed },
        )?;
        let totals =
            lines.iter().map(|line| line.iter().map(|&(from, _)| items[from]).fold(seed, M::of));
        output.assert_holds(stream, "the totals", &Vec::from_iter(totals))
    });
}

test_each!([u32 i32 f32] and operators: reduces);

fn scans<T: Number>()
where
    Sum: Builtin<T>,
{
    grid::run(arrays::cases(), |stream, array, rng| {
        let ((strides, len), shape) = (array.strides(rng), &array.shape);
        let (items, seed, exclusive) = (Sum::items(rng, len), Sum::seed(rng), rng.bool());
        let mut expected = vec![seed; shape.iter().product()];
        let (input, mut output) =
            (Guarded::new(stream, &items, len % 4)?, Guarded::junk(stream, expected.len(), 1)?);
        let (axis, operator) =
            (Axis::new(shape, array.axis).strides(&strides), Sum.starting_at(seed));
        match exclusive {
            true => {
                stream.exclusive_scan_along(input.slice(), axis, output.slice_mut(), operator)?
            }
            false => {
                stream.inclusive_scan_along(input.slice(), axis, output.slice_mut(), operator)?
            }
        }
        for line in array.lines(&strides) {
            line.into_iter().fold(seed, |before, (from, to)| {
                let after = Sum::of(before, items[from]);
                expected[to] = if exclusive { before } else { after };
                after
            });
        }
        output.assert_holds(stream, "the sums", &expected)
    });
}

test_each!([u32 i32 f32]: scans);

#[test]
fn operands_keep_their_order_down_columns() {
    grid::run(
        [[1, 3000, 3], [2, 700, 70], [300, 5, 2]],
        |stream, shape @ &[count, rows, columns], _| {
            let cells = counting(0..count * rows * columns)
                .map(move |place| Interval::at(place / columns % rows));
            let mut output = Guarded::junk(stream, count * rows * columns, 0)?;
            stream.inclusive_scan_along(cells, Axis::new(shape, 1), output.slice_mut(), join())?;
            let prefixes = (0..count * rows * columns)
                .map(|place| Interval::new(0, place / columns % rows + 1));
            output.assert_holds(stream, "the prefixes", &Vec::from_iter(prefixes))
        },
    );
}

#[test]
fn a_mistaken_axis_is_refused() -> Result<()> {
    let stream = stream();
    let (input, mut output) = (stream.zeros::<u32>(6)?, Guarded::junk(&stream, 3, 0)?);
    for (axis, cause) in [
        (Axis::new(&[2, 3], 2), "no axis 2"),
        (Axis::new(&[], 0), "no axis 0"),
        (Axis::new(&[1, 1, 1, 1, 1, 1, 1, 2, 3], 7), "more than 8"),
        (Axis::new(&[2, 3], 0).strides(&[1]), "one for each"),
        (Axis::new(&[1, 3], 0), "takes 3 items, and the input has 6"),
        (Axis::new(&[2, 3], 0).strides(&[4, 1]), "takes 7 items"),
        (Axis::new(&[2, 3], 0).strides(&[usize::MAX, usize::MAX]), "the input has 6"),
        (Axis::new(&[usize::MAX, 3], 0).strides(&[0, 1]), "the limit"),
        (Axis::new(&[2, 3], 1), "has 2 items and the output has 3"),
    ] {
        assert_fails(stream.reduce_along(&input, axis, output.slice_mut(), Sum), &[cause]);
    }
    output.assert_untouched(&stream)
}

#[test]
fn an_empty_array_is_no_work_however_many_lines_it_has() -> Result<()> {
    let stream = stream();
    let (input, mut output) = (stream.zeros::<u32>(0)?, Guarded::junk(&stream, 0, 0)?);
    stream.inclusive_scan_along(&input, Axis::new(&[1 << 47, 0], 1), output.slice_mut(), Sum)?;
    output.assert_untouched(&stream)
}
