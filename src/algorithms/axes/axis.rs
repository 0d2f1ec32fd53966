//! Strided arrays, and one of their axes.

use lanework_kernels::device::rearrange::MAX_RANK;

use crate::{Error, Result};

/// An array of up to 8 dimensions that lies in a call's input, and the axis to work along.
///
/// Outputs are row-major whatever the input's strides. A mistake in it is an error of the call that takes it.
///
/// ```
/// # use lanework::{Axis, Device, Sum};
/// # let stream = Device::emulator().stream()?;
/// let (cells, mut sums) = (stream.upload(&[1u32, 2, 3, 4, 5, 6])?, stream.zeros(3)?);
/// stream.reduce_along(&cells, Axis::new(&[2, 3], 0), &mut sums, Sum)?;
/// assert_eq!(stream.download(&sums)?, [5, 7, 9]);
/// // The same cells as a column-major matrix.
/// stream.reduce_along(&cells, Axis::new(&[2, 3], 0).strides(&[1, 2]), &mut sums, Sum)?;
/// assert_eq!(stream.download(&sums)?, [3, 7, 11]);
/// # Ok::<(), lanework::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Axis<'a> {
    shape: &'a [usize],
    strides: Option<&'a [usize]>,
    axis: usize,
}

impl<'a> Axis<'a> {
    /// Dimension `axis` of a row-major array of this shape, which is the whole input.
    pub fn new(shape: &'a [usize], axis: usize) -> Self {
        Self { shape, strides: None, axis }
    }

    /// Gives the distance, in items, between neighbours along each dimension. Zero repeats an item, and the
    /// input may have items that the array does not.
    pub fn strides(self, strides: &'a [usize]) -> Self {
        Self { strides: Some(strides), ..self }
    }

    /// Checks it against an input of `items` items.
    pub(crate) fn over(self, items: u64) -> Result<Array> {
        let Self { shape, strides, axis } = self;
        let bad = |problem| Error::BadAxis { shape: shape.into(), problem };
        if shape.len() > MAX_RANK {
            return Err(bad(format!("has more than {MAX_RANK} dimensions: merge some")));
        }
        if axis >= shape.len() {
            return Err(bad(format!("has no axis {axis}: they count from 0")));
        }
        if let Some(strides) = strides.filter(|strides| strides.len() != shape.len()) {
            return Err(bad(format!("has the strides {strides:?}: pass one for each dimension")));
        }
        // Leaving zeros out bounds every product of lengths.
        let bound =
            shape.iter().fold(1u64, |product, &len| product.saturating_mul(len.max(1) as u64));
        Error::unless_within("the array's items", bound as usize, MAX_ITEMS)?;

        let mut array =
            Array { dimensions: [(1, 0); MAX_RANK], rank: shape.len(), axis, input_len: items };
        for (nth, &len) in shape.iter().enumerate() {
            let stride = strides.map_or(shape[nth + 1..].iter().product(), |strides| strides[nth]);
            array.dimensions[nth] = (len as u64, stride as u64);
        }
        let reach = |end: u64, &(len, stride): &(u64, u64)| {
            end.saturating_add((len - 1).saturating_mul(stride))
        };
        let needed = if array.items() == 0 { 0 } else { array.dimensions().iter().fold(1, reach) };
        if needed > items || needed < items && strides.is_none() {
            return Err(bad(format!(
                "takes {needed} items, and the input has {items}: correct one of them"
            )));
        }
        Ok(array)
    }
}

const MAX_ITEMS: u64 = 1 << 48;

/// An [`Axis`] whose places are all inside its input.
#[derive(Clone, Copy)]
pub(crate) struct Array {
    /// Each one's length and stride.
    dimensions: [(u64, u64); MAX_RANK],
    rank: usize,
    axis: usize,
    input_len: u64,
}

impl Array {
    pub fn dimensions(&self) -> &[(u64, u64)] {
        &self.dimensions[..self.rank]
    }

    pub fn items(&self) -> u64 {
        product(self.dimensions())
    }

    /// The items along the axis.
    pub fn len(&self) -> u64 {
        self.dimensions[self.axis].0
    }

    /// The product of the lengths before the axis.
    pub fn outer(&self) -> u64 {
        product(&self.dimensions()[..self.axis])
    }

    /// The product of the lengths after it.
    pub fn inner(&self) -> u64 {
        product(&self.dimensions()[self.axis + 1..])
    }

    /// Whether it is its whole input, in row-major order.
    pub fn is_dense(&self) -> bool {
        let is_in_order =
            |(nth, &(len, stride))| len == 1 || stride == product(&self.dimensions()[nth + 1..]);
        self.items() == self.input_len && self.dimensions().iter().enumerate().all(is_in_order)
    }

    /// The same items, with the axis at each place among the other dimensions in turn.
    pub fn with_axis_moved(self) -> impl DoubleEndedIterator<Item = Self> {
        (0..self.rank).map(move |place| {
            let mut moved = self;
            moved.axis = place;
            moved.dimensions[self.axis..self.rank].rotate_left(1);
            moved.dimensions[place..self.rank].rotate_right(1);
            moved
        })
    }

    pub fn with_axis_last(self) -> Self {
        self.with_axis_moved().next_back().expect("there is an axis")
    }

    /// An array of this shape whose items lie as those of [`Self::with_axis_last`] do in row-major order.
    pub fn of_rows(&self) -> Self {
        let (len, inner) = (self.len(), self.inner());
        let mut dimensions = [(1, 0); MAX_RANK];
        dimensions[..3].copy_from_slice(&[(self.outer(), inner * len), (len, 1), (inner, len)]);
        Self { dimensions, rank: 3, axis: 1, input_len: self.items() }
    }
}

fn product(dimensions: &[(u64, u64)]) -> u64 {
    dimensions.iter().map(|&(len, _)| len).product()
}
