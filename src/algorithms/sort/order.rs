//! The orders that a radix sort can produce.

use std::ops::Range;

use lanework_kernels::key::{KeyOrder, RadixKey};

use crate::sequence::Sealed;
use crate::{Error, Result};

/// Smallest key first.
#[derive(Clone, Copy, Debug)]
pub struct Ascending;

/// Largest key first. Equal keys keep their order here too.
#[derive(Clone, Copy, Debug)]
pub struct Descending;

/// A direction, and perhaps a range of bits. [`Ascending`] and [`Descending`] convert to it.
#[derive(Clone, Debug)]
pub struct Order {
    descending: bool,
    bits: Option<Range<u32>>,
}

/// An [`Order`] in which both zeros are equal, and so are all NaNs, which count as larger than any
/// number: last when ascending, as in NumPy, and first when descending, as in PyTorch. Keys keep their bits.
///
/// In the unsigned form that a bit range looks at, `-0.0` is `0.0`, a NaN has every bit set, and the
/// negative infinity has none. Integers order as ever. For floats the kernels are not built in.
///
/// ```
/// # use lanework::{Ascending, Device};
/// # let stream = Device::emulator().stream()?;
/// let mut keys = stream.upload(&[-f32::NAN, 0.0, -0.0, -1.0])?;
/// let mut places = stream.upload(&[0u32, 1, 2, 3])?;
/// stream.sort_pairs(&mut keys, &mut places, Ascending.numpy())?;
/// assert_eq!(stream.download(&places)?, [3, 1, 2, 0]);
/// # Ok::<(), lanework::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct NumPyOrder(Order);

/// [`Ascending`], [`Descending`], or what their methods make of them.
pub trait SortOrder: Sealed + Sized {
    /// What kernels take a `K` for.
    #[doc(hidden)]
    type Key<K: RadixKey>: RadixKey;
    #[doc(hidden)]
    const IS_NUMPY: bool;

    /// The direction and the bits.
    #[doc(hidden)]
    fn into_order(self) -> Order;

    #[doc(hidden)]
    fn key_order<K: RadixKey>(self) -> Result<KeyOrder<<Self::Key<K> as RadixKey>::Bits>> {
        self.into_order().for_keys::<Self::Key<K>>()
    }
}

impl<O: Into<Order> + Sealed> SortOrder for O {
    type Key<K: RadixKey> = K;
    const IS_NUMPY: bool = false;

    fn into_order(self) -> Order {
        self.into()
    }
}

impl SortOrder for NumPyOrder {
    type Key<K: RadixKey> = K::InNumPyOrder;
    const IS_NUMPY: bool = true;

    fn into_order(self) -> Order {
        self.0
    }
}

impl Sealed for Order {}
impl Sealed for NumPyOrder {}

macro_rules! directions {
    ($($direction:ty: $descending:literal),*) => {$(
        impl $direction {
            /// Orders by these bits alone, which saves a pass for each 8 that are left out.
            ///
            /// They are bits of the key's unsigned form: a signed integer with its sign bit flipped, or a
            /// float with its sign bit flipped and, if it is negative, all the others too.
            pub fn bits(self, bits: Range<u32>) -> Order {
                Order { descending: $descending, bits: Some(bits) }
            }

            /// Orders floats [as NumPy does](NumPyOrder).
            pub fn numpy(self) -> NumPyOrder {
                NumPyOrder(self.into())
            }
        }

        impl Sealed for $direction {}

        impl From<$direction> for Order {
            fn from(_: $direction) -> Self {
                Self { descending: $descending, bits: None }
            }
        }
    )*};
}

directions!(Ascending: false, Descending: true);

impl NumPyOrder {
    /// Orders by these bits alone, as [`Ascending::bits`] does.
    pub fn bits(self, bits: Range<u32>) -> Self {
        Self(Order { bits: Some(bits), ..self.0 })
    }
}

impl Order {
    /// Orders floats [as NumPy does](NumPyOrder).
    pub fn numpy(self) -> NumPyOrder {
        NumPyOrder(self)
    }

    pub(super) fn for_keys<K: RadixKey>(self) -> Result<KeyOrder<K::Bits>> {
        self.for_low_bits::<K>(8 * size_of::<K>() as u32)
    }

    /// For keys that fill only the lowest `key_bits` of a `K`.
    pub(super) fn for_low_bits<K: RadixKey>(self, key_bits: u32) -> Result<KeyOrder<K::Bits>> {
        let bits = self.bits.unwrap_or(0..key_bits);
        if bits.start > bits.end || bits.end > key_bits {
            return Err(Error::BadBitRange { bits, key_bits });
        }
        Ok(KeyOrder::new::<K>(self.descending, bits))
    }
}
