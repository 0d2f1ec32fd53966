//! Keys of several fields, packed into one unsigned integer.

use super::{Bits, RadixKey};
use crate::sealed::Sealed;

/// A [`RadixKey`], or a tuple of two to four with up to 128 bits in all. The first field counts most.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a radix sort key",
    note = "keys are integers, floats, and tuples of two to four of those"
)]
pub trait KeyFields: Sealed + Copy {
    /// The bits of all fields together.
    const WIDTH: u32;

    /// The fields' unsigned forms side by side, with floats in NumPy's order if `numpy`.
    #[doc(hidden)]
    fn pack(self, numpy: bool) -> u128;
}

impl<K: RadixKey> KeyFields for K {
    const WIDTH: u32 = 8 * size_of::<K>() as u32;

    fn pack(self, numpy: bool) -> u128 {
        if numpy { unsigned::<K::InNumPyOrder>(crate::pod::cast(self)) } else { unsigned(self) }
    }
}

fn unsigned<K: RadixKey>(key: K) -> u128 {
    let bits = K::Bits::from_key(key).canonical();
    (bits ^ if bits.is_negative() { K::FLIP_NEGATIVE } else { K::FLIP }).widen()
}

macro_rules! tuples {
    ($(($($field:ident $nth:tt),*))*) => {$(
        impl<$($field: RadixKey),*> Sealed for ($($field,)*) {}

        impl<$($field: RadixKey),*> KeyFields for ($($field,)*) {
            const WIDTH: u32 = 0 $(+ $field::WIDTH)*;

            fn pack(self, numpy: bool) -> u128 {
                let mut packed = 0u128;
                $(packed = packed.unbounded_shl($field::WIDTH) | self.$nth.pack(numpy);)*
                packed
            }
        }
    )*};
}

tuples!((A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3));
