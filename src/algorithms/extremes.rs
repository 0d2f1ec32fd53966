//! Reductions that look for particular items.

use lanework_kernels::device::deferred::Seed;
use lanework_kernels::device::position::Position;
use lanework_kernels::extremes::{ArgMax, ArgMin, Located, MinMax, Twice};
use lanework_kernels::io::{Layout, Map};
use lanework_kernels::operator::{Monoid, Primitive};

use super::reduce;
use crate::sequence::located;
use crate::{Error, Input, Result, Scalar, Stream};

impl Stream {
    /// Finds the least item and its index: the lowest, if there are several. It skips NaN. One launch.
    ///
    /// For each segment or line of an array, reduce [`Source::located`](crate::Source::located) items with
    /// [`ArgMin`]. Map `f16` and `bf16` to `f32` first.
    ///
    /// ```
    /// # use lanework::Device;
    /// # let stream = Device::emulator().stream()?;
    /// let items = stream.upload(&[3.0, f32::NAN, 1.0, 1.0])?;
    /// assert_eq!(stream.argmin(&items)?.get()?.get(), Some((2, 1.0)));
    /// # Ok::<(), lanework::Error>(())
    /// ```
    #[track_caller]
    pub fn argmin<T: Primitive + PartialOrd>(
        &self,
        input: impl Input<Item = T>,
    ) -> Result<Scalar<Located<T>>> {
        self.locate(input, ArgMin)
    }

    /// Like [`Self::argmin`], for the greatest item.
    #[track_caller]
    pub fn argmax<T: Primitive + PartialOrd>(
        &self,
        input: impl Input<Item = T>,
    ) -> Result<Scalar<Located<T>>> {
        self.locate(input, ArgMax)
    }

    /// What [reductions](Self::reduce) with [`Min`](crate::Min) and [`Max`](crate::Max) give, in one pass.
    ///
    /// ```
    /// # use lanework::Device;
    /// # let stream = Device::emulator().stream()?;
    /// assert_eq!(stream.min_max(&stream.upload(&[3, -1, 4])?)?.get()?, [-1, 4]);
    /// # Ok::<(), lanework::Error>(())
    /// ```
    #[track_caller]
    pub fn min_max<T: Primitive>(&self, input: impl Input<Item = T>) -> Result<Scalar<[T; 2]>> {
        let mut call = self.call();
        let ((input, limit), (scalar, output)) = (input.limited_reader(&call)?, call.scalar()?);
        let operator = (MinMax, Seed::new(MinMax.identity()));
        // SAFETY: a scalar is one item.
        unsafe { reduce::launch(&mut call, (Map(input, Twice), limit), output, operator) }
            .map(|()| scalar)
    }

    /// The index of the first item that `matches`, or the number of items if none does. One launch, which stops
    /// reading soon after that item.
    ///
    /// ```
    /// # use lanework::{Device, counting};
    /// # let stream = Device::emulator().stream()?;
    /// assert_eq!(stream.position(counting(0..1000u32), |n| n * n > 50)?.get()?, 8);
    /// # Ok::<(), lanework::Error>(())
    /// ```
    #[doc(alias = "FindIf", alias = "find_if")]
    #[track_caller]
    pub fn position<T: Copy>(
        &self,
        input: impl Input<Item = T>,
        matches: impl Fn(T) -> bool + Copy + Send + Sync,
    ) -> Result<Scalar<u64>> {
        let mut call = self.call();
        let ((input, limit), loaded) = (input.limited_reader(&call)?, call.load()?);
        Error::unless_within("the items", input.len() as usize, reduce::MAX_ITEMS)?;
        let blocks =
            loaded.looping_blocks(input.len() as usize, loaded.blocks_per_multiprocessor());
        let (state, (scalar, output)) = (call.state(0)?, call.scalar()?);
        let kernel =
            Position { matches: Map(input, matches), limit, best: call.totals(), output, state };
        // SAFETY: a scalar is one item, and the totals are zeros.
        unsafe { call.launch(&loaded, blocks, kernel) }.map(|()| scalar)
    }

    #[track_caller]
    fn locate<T: Primitive>(
        &self,
        input: impl Input<Item = T>,
        operator: impl Monoid<Located<T>>,
    ) -> Result<Scalar<Located<T>>> {
        let mut call = self.call();
        let ((input, limit), (scalar, output)) = (input.limited_reader(&call)?, call.scalar()?);
        let operator = (operator, Seed::new(operator.identity()));
        // SAFETY: a scalar is one item.
        unsafe { reduce::launch(&mut call, (located(input), limit), output, operator) }
            .map(|()| scalar)
    }
}
