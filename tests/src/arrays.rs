//! Seeded strided arrays.

use fastrand::Rng;

/// How an array's items lie.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Order {
    RowMajor,
    Permuted,
    PaddedOrRepeated,
}

/// A shape, one of its axes, and a kind of strides.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Array {
    pub shape: Vec<usize>,
    pub axis: usize,
    pub order: Order,
}

/// Long, wide, narrow, empty and many-dimensional arrays, along every axis and in every order.
pub fn cases() -> Vec<Array> {
    let shapes: [&[usize]; 12] = [
        &[70, 3, 45],
        &[9000],
        &[20_000, 3],
        &[2, 9000],
        &[300, 257],
        &[3000, 33],
        &[2000, 4, 2],
        &[2, 3, 2, 5, 2, 3, 2, 7],
        &[1, 40, 1, 50],
        &[1],
        &[0, 5],
        &[3, 0, 2],
    ];
    let along = |shape: &'static [usize]| {
        let orders = [Order::Permuted, Order::RowMajor, Order::PaddedOrRepeated];
        (0..shape.len())
            .flat_map(move |axis| orders.map(|order| Array { shape: shape.into(), axis, order }))
    };
    shapes.into_iter().flat_map(along).collect()
}

impl Array {
    /// Strides of its kind, and the length of an input that holds it.
    pub fn strides(&self, rng: &mut Rng) -> (Vec<usize>, usize) {
        let mut quickest_first = Vec::from_iter((0..self.shape.len()).rev());
        if self.order != Order::RowMajor {
            rng.shuffle(&mut quickest_first);
        }
        let (mut strides, mut len) = (vec![0; self.shape.len()], 1);
        for nth in quickest_first {
            match if self.order == Order::PaddedOrRepeated { rng.u8(..6) } else { 5 } {
                0 => continue,
                1 | 2 => len += 1,
                _ => {}
            }
            strides[nth] = len;
            len *= self.shape[nth];
        }
        (strides, len)
    }

    /// Its lines along the axis, in row-major order of the other dimensions. Each item is its place in the
    /// input, and its place in a row-major output.
    pub fn lines(&self, strides: &[usize]) -> Vec<Vec<(usize, usize)>> {
        let step = |(from, to): (usize, usize), nth: usize, index: usize| {
            (
                from + index * strides[nth],
                to + index * self.shape[nth + 1..].iter().product::<usize>(),
            )
        };
        let along =
            |start, nth: usize| (0..self.shape[nth]).map(move |index| step(start, nth, index));
        let kept = (0..self.shape.len()).filter(|&nth| nth != self.axis);
        let starts = kept.fold(vec![(0, 0)], |starts, nth| {
            starts.into_iter().flat_map(|start| along(start, nth)).collect()
        });
        starts.into_iter().map(|start| along(start, self.axis).collect()).collect()
    }
}
