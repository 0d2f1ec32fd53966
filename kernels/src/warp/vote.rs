//! Ballots and lane masks. Bit `n` of a mask stands for the warp's lane `n`.

use super::Warp;

/// Up to this many bits, a ballot for each is quicker than NVIDIA's `match`, which loops over the
/// distinct labels. CUB ranks its 8-bit digits the same way.
const MOST_BITS_BY_BALLOT: u32 = 8;

impl Warp<'_> {
    /// A bit for each lane that votes `true`.
    ///
    /// ```
    /// # use lanework::kernel::*;
    /// # unsafe { try_block::<32, _>(|_| (), |block, ()| {
    /// let warp = block.logical_warp(4);
    /// let odd = warp.ballot(warp.lane() % 2 == 1);
    /// assert_eq!(odd, 0b1010);
    /// assert_eq!((odd & warp.lanes_below()).count_ones(), warp.lane() / 2);
    /// assert!(warp.any(warp.lane() == 3) && !warp.all(warp.lane() == 3));
    /// # }) };
    /// ```
    pub fn ballot(&self, vote: bool) -> u64 {
        self.own_part(self.hardware.ballot(vote))
    }

    /// Whether any lane votes `true`.
    pub fn any(&self, vote: bool) -> bool {
        self.ballot(vote) != 0
    }

    /// Whether every lane votes `true`.
    pub fn all(&self, vote: bool) -> bool {
        !self.any(!vote)
    }

    /// A bit for each lane. Not a collective.
    pub fn lanes(&self) -> u64 {
        u64::MAX >> (64 - self.size)
    }

    /// A bit for each lane below this one. Not a collective.
    pub fn lanes_below(&self) -> u64 {
        // A 32-lane warp is spared the 64-bit shift.
        if self.width <= 32 { ((1u32 << self.lane) - 1).into() } else { (1 << self.lane) - 1 }
    }

    /// A bit for each lane above this one. Not a collective.
    pub fn lanes_above(&self) -> u64 {
        !self.lanes_below() << 1 & self.lanes()
    }

    /// A bit for each lane whose `label` has the same low `bits` bits as this lane's. `bits` is 1 to 32.
    ///
    /// ```
    /// # use lanework::kernel::*;
    /// # unsafe { try_block::<32, _>(|_| (), |block, ()| {
    /// let warp = block.warp();
    /// assert_eq!(warp.match_any(warp.lane(), 1), 0x5555_5555 << (warp.lane() % 2));
    /// # }) };
    /// ```
    pub fn match_any(&self, label: u32, bits: u32) -> u64 {
        if bits > MOST_BITS_BY_BALLOT && self.hardware.has_match() {
            return self.own_part(self.hardware.match_any(label << (32 - bits)).into());
        }
        let mut unlike = 0;
        for bit in 0..bits {
            unlike |= self.hardware.lanes_unlike(label, bit);
        }
        self.own_part(!unlike)
    }

    /// The number of lanes in `mask`. Not a collective.
    pub fn count_lanes(&self, mask: u64) -> u32 {
        if self.width <= 32 { (mask as u32).count_ones() } else { mask.count_ones() }
    }

    /// The highest lane in `mask`, or 0 if it has none. Not a collective.
    pub fn last_lane(&self, mask: u64) -> u32 {
        self.last_of_some(mask | 1)
    }

    /// The highest lane in `mask`, which has one.
    pub(crate) fn last_of_some(&self, mask: u64) -> u32 {
        if self.width <= 32 {
            (mask as u32).leading_zeros() ^ 31
        } else {
            mask.leading_zeros() ^ 63
        }
    }

    fn own_part(&self, hardware_mask: u64) -> u64 {
        hardware_mask >> self.first & self.lanes()
    }
}
