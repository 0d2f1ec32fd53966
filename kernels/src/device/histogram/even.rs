//! Bins of equal width, found exactly and without dividing.

use super::Binning;
use crate::Pod;
use crate::arch::fused_multiply_add;
use crate::shared::Arena;

/// An integer sample.
pub trait Integer: Pod {
    /// How far `self` is above `low`, wrapping at the type's size.
    fn above(self, low: Self) -> u64;
}

macro_rules! integers {
    ($($bits:ty: $($type:ty)*;)*) => {$($(
        impl Integer for $type {
            #[inline]
            fn above(self, low: Self) -> u64 {
                self.wrapping_sub(low) as $bits as u64
            }
        }
    )*)*};
}

integers! {
    u8: u8 i8;
    u16: u16 i16;
    u32: u32 i32;
    u64: u64 i64;
}

/// Puts a sample in bin `floor((sample - low) * bins / width)`.
///
/// `bins / width` is held in fixed point, rounded up, with twice the sample's bits of fraction. The
/// product is then too large by less than `1 / width`, which never reaches the next whole number.
#[derive(Clone, Copy, Debug)]
pub struct IntegerBins<T> {
    low: T,
    high: T,
    whole: u32,
    /// The high and low halves. Each has 32 bits unless samples have more.
    fraction: (u64, u64),
}

impl<T: Integer> IntegerBins<T> {
    const HALF_BITS: u32 = if size_of::<T>() > 4 { 64 } else { 32 };

    /// Cuts the values from `low` to `high`, both included, into `bins` bins.
    pub fn new(low: T, high: T, bins: u32) -> Self {
        let width = u128::from(high.above(low)) + 1;
        let upper = (u128::from(bins) % width) << Self::HALF_BITS;
        let lower = (upper % width) << Self::HALF_BITS;
        let fraction = ((upper / width) as u64, lower.div_ceil(width) as u64);
        Self { low, high, whole: (u128::from(bins) / width) as u32, fraction }
    }
}

impl<T: Integer> Binning for IntegerBins<T> {
    type Sample = T;
    type Table = ();

    fn table(&self, _: &mut Arena) {}

    fn bin(&self, (): &(), sample: T) -> Option<u32> {
        let offset = sample.above(self.low);
        if offset > self.high.above(self.low) {
            return None;
        }
        let (upper, lower) = self.fraction;
        let part = if Self::HALF_BITS == 64 {
            let times = |half: u64| u128::from(offset) * u128::from(half);
            ((times(upper) + (times(lower) >> 64)) >> 64) as u32
        } else {
            let times = |half: u64| offset * u64::from(half as u32);
            ((times(upper) + (times(lower) >> 32)) >> 32) as u32
        };
        Some(offset as u32 * self.whole + part)
    }
}

/// A floating-point sample.
pub trait Float:
    Pod
    + PartialOrd
    + Into<f64>
    + core::ops::Sub<Output = Self>
    + core::ops::Mul<Output = Self>
    + core::ops::Add<Output = Self>
{
    /// The gap between 1 and the next value.
    const EPSILON: f64;

    /// The nearest value.
    fn nearest(value: f64) -> Self;

    /// Whether it is finite, and neither zero nor subnormal.
    fn is_normal(self) -> bool;

    /// Rounds towards zero, saturating.
    fn truncate(self) -> u32;
}

macro_rules! floats {
    ($($type:ty)*) => {$(
        impl Float for $type {
            const EPSILON: f64 = <$type>::EPSILON as f64;

            fn nearest(value: f64) -> Self {
                value as Self
            }

            fn is_normal(self) -> bool {
                self.is_normal()
            }

            #[inline]
            fn truncate(self) -> u32 {
                self as u32
            }
        }
    )*};
}

floats!(f32 f64);

/// Puts a sample between the edges `low + i * (high - low) / bins`, as `f64` computes them.
///
/// An estimate in the sample's own precision settles nearly all. One that lands too close to an edge
/// is compared with the edge itself.
#[derive(Clone, Copy, Debug)]
pub struct FloatBins<T> {
    low: T,
    high: T,
    origin: T,
    scale: T,
    /// The most that the estimate can be off by, in bins.
    margin: T,
    bins: u32,
    reciprocal: f64,
    /// The width is their product. The second is 1, unless a multiple of the width would overflow.
    width: (f64, f64),
}

impl<T: Float> FloatBins<T> {
    /// Cuts `low..high` into `bins` bins. `None` unless their width is a normal positive `f64`.
    pub fn new(low: T, high: T, bins: u32) -> Option<Self> {
        let (count, width) = (f64::from(bins), high.into() - low.into());
        if !(width > 0.0 && (width / count).is_normal()) {
            return None;
        }
        let scale = count / width;
        let largest = low.into().abs().max(high.into().abs());
        let margin = 4.0 * (count * T::EPSILON + largest * scale * f64::EPSILON);
        // Where the estimate would overflow, every bin is a candidate.
        let estimable = T::nearest(scale).is_normal() && T::nearest(width).is_normal();
        let [origin, scale, margin] =
            if estimable { [low.into(), scale, margin] } else { [0.0, 0.0, f64::INFINITY] }
                .map(T::nearest);
        let stretch = if (width * count).is_finite() { 1.0 } else { (1u64 << 32) as f64 };
        let width = (width / stretch, stretch);
        Some(Self { width, low, high, origin, scale, margin, bins, reciprocal: 1.0 / count })
    }

    fn edge(&self, index: u32) -> f64 {
        // One correction by the exact remainder rounds a quotient by a 32-bit integer correctly.
        let dividend = f64::from(index) * self.width.0;
        let rough = dividend * self.reciprocal;
        let remainder = fused_multiply_add(-rough, self.bins.into(), dividend);
        self.low.into() + fused_multiply_add(remainder, self.reciprocal, rough) * self.width.1
    }
}

impl<T: Float> Binning for FloatBins<T> {
    type Sample = T;
    type Table = ();

    fn table(&self, _: &mut Arena) {}

    fn bin(&self, (): &(), sample: T) -> Option<u32> {
        if !(self.low <= sample && sample < self.high) {
            return None;
        }
        let estimate = (sample - self.origin) * self.scale;
        let mut last = (estimate + self.margin).truncate().min(self.bins - 1);
        let mut first = (estimate - self.margin).truncate();
        while first < last {
            let middle = last - (last - first) / 2;
            if self.edge(middle) <= sample.into() { first = middle } else { last = middle - 1 }
        }
        Some(last)
    }
}
