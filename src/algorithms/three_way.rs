//! Partition in three.

use std::cmp::Ordering;

use bytemuck::Pod;
use lanework_kernels::device::three_way::ThreeWay;
use lanework_kernels::io::Layout;

use crate::{Input, Result, Scalar, Sink, Stream};

impl Stream {
    /// Writes the items that `classify` calls less, equal and greater to the starts of three outputs, each in
    /// order. Returns the numbers of the first two kinds.
    ///
    /// An output that turns out too short is an error at the next wait. One launch.
    ///
    /// ```
    /// # use lanework::Device;
    /// # let stream = Device::emulator().stream()?;
    /// let items = stream.upload(&[9u32, 1, 5, 7, 2])?;
    /// let (mut low, mut pivots, mut high) = (stream.zeros(2)?, stream.zeros(1)?, stream.zeros(2)?);
    /// let [lows, _] = stream.partition_three_way(&items, (&mut low, &mut pivots, &mut high), |n| n.cmp(&5))?;
    /// assert_eq!((lows.get()?, stream.download(&high)?), (2, vec![9, 7]));
    /// # Ok::<(), lanework::Error>(())
    /// ```
    #[track_caller]
    pub fn partition_three_way<T: Pod>(
        &self,
        input: impl Input<Item = T>,
        (less, equal, greater): (impl Sink<Item = T>, impl Sink<Item = T>, impl Sink<Item = T>),
        classify: impl Fn(T) -> Ordering + Copy + Send + Sync,
    ) -> Result<[Scalar<u64>; 2]> {
        let mut call = self.call();
        let ((input, limit), loaded) = (input.limited_reader(&call)?, call.load()?);
        let outputs = (less.writer(&call)?, equal.writer(&call)?, greater.writer(&call)?);
        let tiles = loaded.tiles(input.len() as usize)?.max(1);
        let (state, fault) =
            (call.look_back_state::<[u64; 2]>(loaded.shape(), tiles)?, call.fault_word());
        let (first, second) = (call.scalar()?, call.scalar()?);
        let kernel =
            ThreeWay { input, limit, classify, outputs, counts: [first.1, second.1], fault, state };
        // SAFETY: there is a block per tile, and the borrows keep the outputs apart.
        unsafe { call.launch(&loaded, tiles, kernel) }.map(|()| [first.0, second.0])
    }
}
