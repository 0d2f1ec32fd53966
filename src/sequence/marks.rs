//! Inputs that mark items out: flags, and keys whose runs count.

use bytemuck::Pod;
use lanework_kernels::device::choice::{Byte, Choice, Distinct, DistinctBy};
use lanework_kernels::device::deferred::Limit;
use lanework_kernels::io::{Map, Reader};

use super::{Input, Sealed};
use crate::Result;
use crate::stream::Call;

/// A `u8`, which is set unless it is zero, or a `bool` such as those of a [`bit_mask`](crate::bit_mask).
pub trait Flag: Sealed + Copy {
    #[doc(hidden)]
    type Bytes<R: Reader<Item = Self>>: Reader<Item = u8>;

    #[doc(hidden)]
    fn bytes<R: Reader<Item = Self>>(flags: R) -> Self::Bytes<R>;
}

impl Flag for u8 {
    type Bytes<R: Reader<Item = u8>> = R;

    fn bytes<R: Reader<Item = u8>>(flags: R) -> R {
        flags
    }
}

impl Sealed for bool {}

impl Flag for bool {
    type Bytes<R: Reader<Item = bool>> = Map<R, Byte>;

    fn bytes<R: Reader<Item = bool>>(flags: R) -> Map<R, Byte> {
        Map(flags, Byte)
    }
}

/// Keys in runs: an [`Input`] whose neighbours are compared with `==`, or one from [`grouped_by`].
pub trait Keys: Sealed {
    /// Their type.
    type Item: Pod;

    #[doc(hidden)]
    fn marks(
        &self,
        call: &Call,
    ) -> Result<
        Marks<impl Reader<Item = Self::Item> + use<Self>, impl Choice<Self::Item> + use<Self>>,
    >;
}

/// What picks items, inside a kernel.
pub struct Marks<K, C> {
    /// What errors call them.
    pub name: &'static str,
    pub reader: K,
    pub limit: Limit,
    pub choice: C,
}

impl<I: Input<Item: Pod + PartialEq>> Keys for I {
    type Item = I::Item;

    fn marks(
        &self,
        call: &Call,
    ) -> Result<Marks<impl Reader<Item = I::Item> + use<I>, impl Choice<I::Item> + use<I>>> {
        self.limited_reader(call).map(|(reader, limit)| Marks {
            name: "key slice",
            reader,
            limit,
            choice: Distinct,
        })
    }
}

/// See [`grouped_by`].
#[derive(Clone, Copy)]
pub struct GroupedBy<I, F>(I, F);

/// Keys whose run goes on for as long as `same(previous, key)` holds, where `previous` is the key's neighbour.
///
/// ```
/// # use lanework::{Device, grouped_by};
/// # let stream = Device::emulator().stream()?;
/// let (years, mut firsts) = (stream.upload(&[1994u32, 1998, 2003])?, stream.zeros(2)?);
/// stream.unique(grouped_by(&years, |a, b| a / 10 == b / 10), &mut firsts)?;
/// assert_eq!(stream.download(&firsts)?, [1994, 2003]);
/// # Ok::<(), lanework::Error>(())
/// ```
pub fn grouped_by<I: Input, F: Fn(I::Item, I::Item) -> bool + Copy + Send + Sync>(
    keys: I,
    same: F,
) -> GroupedBy<I, F> {
    GroupedBy(keys, same)
}

impl<I, F> Sealed for GroupedBy<I, F> {}

impl<I: Input<Item: Pod>, F: Fn(I::Item, I::Item) -> bool + Copy + Send + Sync> Keys
    for GroupedBy<I, F>
{
    type Item = I::Item;

    fn marks(
        &self,
        call: &Call,
    ) -> Result<Marks<impl Reader<Item = I::Item> + use<I, F>, impl Choice<I::Item> + use<I, F>>>
    {
        let (reader, limit) = self.0.limited_reader(call)?;
        Ok(Marks { name: "key slice", reader, limit, choice: DistinctBy(self.1) })
    }
}
