//! The tiles of the long segments.

use crate::arch::Scope::Device;
use crate::block::Block;
use crate::device::sort::{Segment, Tiling};
use crate::device::state::State;
use crate::io::{Fault, FaultWord, Layout, Reader, SpanMut, Writer};
use crate::shared::{Arena, Shared};
use crate::warp::Warp;

/// Whether the segments are fit to be sorted.
#[derive(Clone, Copy)]
pub struct Verdict {
    /// One word, zero at first.
    pub word: SpanMut<u32>,
    /// Where the host learns of bad segments.
    pub fault: FaultWord,
}

impl Verdict {
    pub(super) fn reject(&self) {
        // SAFETY: there is one word.
        unsafe { self.word.atomic(0, Device).store(1) };
        self.fault.report(Fault::BadOffsets);
    }

    pub(super) fn is_rejected(&self) -> bool {
        // SAFETY: there is one word.
        unsafe { self.word.atomic(0, Device).load() != 0 }
    }
}

/// For each tile, the segment that it is part of. Segments are in no particular order.
#[derive(Clone, Copy)]
pub struct Table {
    /// One word, zero at first: the portions that are taken, above the tiles that are.
    pub taken: SpanMut<u64>,
    /// Room for each tile's segment: its start, its length, `taken` as it found that, and its tiles.
    pub entries: SpanMut<[u64; 4]>,
    /// The items in a tile.
    pub tile: u32,
    /// The logarithm of the tiles per portion. A segment of one tile takes no portion.
    pub portion_shift: u32,
    /// The portions that there is room for.
    pub portions: u32,
    /// Once it rejects, the table reads as empty.
    pub verdict: Verdict,
}

impl Table {
    /// Lists each lane's segment that has any items. The whole warp writes the entries.
    ///
    /// # Safety
    /// The segments are inside the input.
    pub(super) unsafe fn list(&self, warp: &Warp, start: u64, len: u64) {
        let (mut tiles, mut taken) = (0, 0);
        if len != 0 {
            tiles = len.div_ceil(self.tile.into());
            let portions = if tiles == 1 { 0 } else { ((tiles - 1) >> self.portion_shift) + 1 };
            // SAFETY: there is one word.
            taken = unsafe { self.taken.atomic(0, Device).fetch_add(portions << 32 | tiles) };
            // Only segments that overlap can run out of room.
            if u64::from(taken as u32) + tiles > self.entries.len()
                || (taken >> 32) + portions > self.portions.into()
            {
                self.verdict.reject();
                tiles = 0;
            }
        }
        let mut waiting = warp.ballot(tiles != 0);
        while waiting != 0 {
            let lane = warp.last_lane(waiting);
            waiting ^= 1 << lane;
            let entry @ [.., taken, tiles] = warp.shuffle([start, len, taken, tiles], lane);
            let mut nth = u64::from(warp.lane());
            while nth < tiles {
                // SAFETY: the room was checked.
                unsafe { self.entries.write(u64::from(taken as u32) + nth, entry) };
                nth += u64::from(warp.size());
            }
        }
    }

    /// The number of tiles. The whole warp calls this.
    pub(crate) fn tiles(&self, warp: &Warp) -> u32 {
        let mut tiles = 0;
        if warp.lane() == 0 {
            // SAFETY: there is one word.
            let taken = unsafe { self.taken.span().read(0) };
            tiles = if self.verdict.is_rejected() { 0 } else { taken as u32 };
        }
        warp.broadcast(tiles, 0)
    }

    /// The segment that `tile` is part of.
    ///
    /// # Safety
    /// `tile` is below the number of tiles.
    pub(crate) unsafe fn segment(&self, tile: u32) -> Segment {
        // SAFETY: the caller's promise.
        unpack(unsafe { self.entries.span().read(tile.into()) })
    }
}

fn unpack([start, len, taken, tiles]: [u64; 4]) -> Segment {
    let (first_tile, first_portion) = (taken as u32, (taken >> 32) as u32);
    Segment { start, len, first_tile, tiles: tiles as u32, first_portion }
}

/// Launch any number of blocks. They loop, so that a table that turns out empty costs one wave of them.
// SAFETY: `list` is given segments inside the input, and rejects the table unless each gets its share.
unsafe impl Tiling for Table {
    const IS_WHOLE: bool = false;

    /// The block's next tile, and its entry.
    type Storage = (Shared<u32>, Shared<[u64; 4]>);

    fn storage(arena: &mut Arena) -> Self::Storage {
        (arena.array(1), arena.array(1))
    }

    fn for_my_tiles(
        &self,
        block: &Block,
        (next, entry): Self::Storage,
        _: impl Layout,
        state: Option<&State>,
        mut work: impl FnMut(&Block, &Segment, u32),
    ) {
        const DONE: u32 = u32::MAX;
        let (tiles, mut in_turn) = (self.tiles(block.warp()), block.index());
        if block.index() >= tiles {
            return;
        }
        loop {
            let block = &block.afresh(in_turn);
            if block.thread() == 0 {
                // Each block ends with one ticket that is past the tiles.
                let tile = match state {
                    Some(state) => state.draw_among(tiles + tiles.min(block.count()), 0).number(),
                    None => in_turn,
                };
                next.set(0, if tile < tiles { tile } else { DONE });
                if tile < tiles {
                    // SAFETY: just checked.
                    entry.set(0, unsafe { self.entries.span().read(tile.into()) });
                }
            }
            block.barrier();
            let tile = next.get(0);
            if tile == DONE {
                return;
            }
            let segment = unpack(entry.get(0));
            block.barrier();
            work(block, &segment, tile - segment.first_tile);
            in_turn += block.count();
        }
    }
}
