//! Where a histogram's bins lie.

use std::fmt::Debug;
use std::ops::{Range, RangeInclusive};

use bytemuck::Pod;
use lanework_kernels::device::histogram::{
    Binning, EdgeBins, Float, FloatBins, Integer, IntegerBins,
};
use num_traits::PrimInt;

use crate::sequence::Sealed;
use crate::stream::Call;
use crate::{Error, Result, Slice};

/// Bins of equal width over a range: `Even(0.0..1.0)`, `Even(0..40)` or `Even(0..=255)`.
///
/// An integer `x` goes to bin `(x - start) * bins / width`, computed exactly. A float goes to the bin
/// whose edges enclose it, where edge `i` is `start + i * (end - start) / bins` in `f64`, and the last
/// is `end`.
#[derive(Clone, Debug)]
pub struct Even<R>(pub R);

/// Bins between edges on the device: `Edges(&buffer)`, or a slice. There is one more edge than bins.
///
/// Edges that decrease, include NaN or are all equal are an error at the stream's next wait.
#[derive(Clone, Copy, Debug)]
pub struct Edges<E>(pub E);

/// A histogram's bins, for samples of type `T`: [`Even`] or [`Edges`].
pub trait Bins<T>: Sealed {
    #[doc(hidden)]
    type Binning: Binning<Sample = T>;

    /// The rule for `bins` bins, which may use `shared_bytes` of shared memory.
    #[doc(hidden)]
    fn binning(self, call: &Call, bins: u32, shared_bytes: usize) -> Result<Self::Binning>;
}

impl<R> Sealed for Even<R> {}
impl<E> Sealed for Edges<E> {}

impl<T: Integer + PrimInt + Debug> Bins<T> for Even<RangeInclusive<T>> {
    type Binning = IntegerBins<T>;

    fn binning(self, _: &Call, bins: u32, _: usize) -> Result<IntegerBins<T>> {
        if self.0.is_empty() {
            return Err(Error::EmptyRange { range: format!("{:?}", self.0) });
        }
        Ok(IntegerBins::new(*self.0.start(), *self.0.end(), bins))
    }
}

impl<T: Sample> Bins<T> for Even<Range<T>> {
    type Binning = T::EvenBins;

    fn binning(self, _: &Call, bins: u32, _: usize) -> Result<T::EvenBins> {
        if self.0.is_empty() {
            return Err(Error::EmptyRange { range: format!("{:?}", self.0) });
        }
        let bad_width =
            || Error::BadBinWidth { range: format!("{:?}", self.0), bins: bins as usize };
        T::even_bins(self.0.clone(), bins).ok_or_else(bad_width)
    }
}

impl<'a, T: Pod + PartialOrd, E: Into<Slice<'a, T>>> Bins<T> for Edges<E> {
    type Binning = EdgeBins<T>;

    fn binning(self, call: &Call, bins: u32, shared_bytes: usize) -> Result<EdgeBins<T>> {
        let edges = self.0.into();
        if edges.len() != bins as usize + 1 {
            return Err(Error::EdgeCount { edges: edges.len(), bins: bins as usize });
        }
        Ok(EdgeBins::new(call.read(edges)?, shared_bytes, call.fault_word()))
    }
}

/// A number whose half-open ranges can be cut into even bins.
pub trait Sample: Sealed + PartialOrd + Copy + Debug {
    type EvenBins: Binning<Sample = Self>;

    /// `range` is not empty.
    fn even_bins(range: Range<Self>, bins: u32) -> Option<Self::EvenBins>;
}

fn integer_bins<T: Integer + PrimInt>(range: Range<T>, bins: u32) -> Option<IntegerBins<T>> {
    Some(IntegerBins::new(range.start, range.end - T::one(), bins))
}

fn float_bins<T: Float>(range: Range<T>, bins: u32) -> Option<FloatBins<T>> {
    FloatBins::new(range.start, range.end, bins)
}

macro_rules! samples {
    ($($bins:ident from $make:ident: $($type:ty)*;)*) => {$($(
        impl Sample for $type {
            type EvenBins = $bins<Self>;

            fn even_bins(range: Range<Self>, bins: u32) -> Option<$bins<Self>> {
                $make(range, bins)
            }
        }
    )*)*};
}

samples! {
    IntegerBins from integer_bins: u8 u16 u32 u64 i8 i16 i32 i64;
    FloatBins from float_bins: f32 f64;
}
