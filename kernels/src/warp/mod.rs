//! What the lanes of a warp do together, through registers. [`team`](crate::team) has a warp's
//! loads, stores, exchanges, sorts and histograms.
//!
//! Every method that involves other lanes is a collective: all lanes of the hardware warp call it
//! at the same point, even where they belong to different logical warps.

mod scan;
mod vote;

use crate::Pod;
use crate::arch::Hardware;
use crate::pod::map_words;
use crate::team::Team;

/// One lane's handle on a hardware warp, or on a logical warp inside one.
#[derive(Clone, Copy)]
pub struct Warp<'a> {
    hardware: Hardware<'a>,
    /// The lanes that it would have if it were full.
    width: u32,
    size: u32,
    lane: u32,
    /// The hardware lane of its lane 0.
    first: u32,
    index: u32,
}

impl<'a> Warp<'a> {
    pub(crate) fn new(hardware: Hardware<'a>, thread: u32, width: u32) -> Self {
        let shape = hardware.shape();
        let (hardware_warp, hardware_lane) = (thread / shape.lanes, thread % shape.lanes);
        let first = hardware_lane / width * width;
        let all_full = shape.lanes.is_multiple_of(width) && shape.threads.is_multiple_of(width);
        let present = shape.lanes.min(shape.threads - hardware_warp * shape.lanes);
        Self {
            hardware,
            width,
            size: if all_full { width } else { width.min(present - first) },
            lane: hardware_lane - first,
            first,
            index: hardware_warp * shape.lanes.div_ceil(width) + hardware_lane / width,
        }
    }

    /// The number of lanes. A warp at the end of its block or of its hardware warp may have fewer than
    /// the others.
    pub fn size(&self) -> u32 {
        self.size
    }

    /// This thread's place in the warp.
    pub fn lane(&self) -> u32 {
        self.lane
    }

    /// The warp's place in its block.
    pub fn index(&self) -> u32 {
        self.index
    }

    /// Waits for the other lanes, and makes their writes visible.
    pub fn sync(&self) {
        self.hardware.sync_warp();
    }

    /// The value of lane `from`. Unspecified if there is no such lane.
    ///
    /// ```
    /// # use lanework::kernel::*;
    /// # unsafe { try_block::<32, _>(|_| (), |block, ()| {
    /// let warp = block.logical_warp(4);
    /// let value = [warp.lane() as u8; 3];
    /// assert_eq!(warp.shuffle(value, 3 - warp.lane()), value.map(|lane| 3 - lane));
    /// assert_eq!(warp.shuffle_up(warp.lane(), 1), warp.lane().checked_sub(1));
    /// assert_eq!(warp.shuffle_down(warp.lane(), 3), (warp.lane() == 0).then_some(3));
    /// assert_eq!(warp.shuffle_xor(warp.lane(), 1), Some(warp.lane() ^ 1));
    /// # }) };
    /// ```
    pub fn shuffle<T: Pod>(&self, value: T, from: u32) -> T {
        map_words(value, |_, word| self.hardware.shuffle(word, self.first.wrapping_add(from)))
    }

    /// The value from `distance` lanes below, if there is such a lane.
    pub fn shuffle_up<T: Pod>(&self, value: T, distance: u32) -> Option<T> {
        (distance <= self.lane).then_some(self.shuffle(value, self.lane.wrapping_sub(distance)))
    }

    /// The value from `distance` lanes above, if there is such a lane.
    pub fn shuffle_down<T: Pod>(&self, value: T, distance: u32) -> Option<T> {
        (distance < self.size - self.lane)
            .then_some(self.shuffle(value, self.lane.wrapping_add(distance)))
    }

    /// The value of the lane whose number differs from this one's in the bits of `mask`, if there is one.
    pub fn shuffle_xor<T: Pod>(&self, value: T, mask: u32) -> Option<T> {
        (self.lane ^ mask < self.size).then_some(self.shuffle(value, self.lane ^ mask))
    }

    /// The value of lane `from`, where all lanes of the warp name the same one.
    ///
    /// ```
    /// # use lanework::kernel::*;
    /// # unsafe { try_block::<32, _>(|_| (), |block, ()| {
    /// assert_eq!(block.warp().broadcast(f64::from(block.thread()), 5), 5.0);
    /// # }) };
    /// ```
    pub fn broadcast<T: Pod>(&self, value: T, from: u32) -> T {
        if !self.is_hardware_warp() {
            return self.shuffle(value, from);
        }
        map_words(value, |_, word| self.hardware.broadcast(word, from))
    }

    /// Gives way between two polls of memory that another block will write. Not a collective.
    pub fn pause(&self) {
        self.hardware.pause();
    }

    fn is_hardware_warp(&self) -> bool {
        self.width == self.hardware.shape().lanes
    }
}

impl crate::sealed::Sealed for Warp<'_> {}

impl Team for Warp<'_> {
    fn rank(&self) -> u32 {
        self.lane
    }

    fn size(&self) -> u32 {
        self.size
    }

    fn max_size(&self) -> u32 {
        self.width.min(self.hardware.shape().threads)
    }

    fn number(&self) -> u32 {
        self.index
    }

    fn first_thread(&self) -> u32 {
        let lanes = self.hardware.shape().lanes;
        self.hardware.thread() / lanes * lanes + self.first
    }

    fn sync(&self) {
        self.hardware.sync_warp();
    }
}
