//! Seeded ways to cut items into segments.

use std::ops::Range;

use fastrand::Rng;
use lanework::manifest::Shape;

use crate::grid::product;
use crate::sizes;

/// How long segments are.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Lengths {
    UpTo(usize),
    MostlyEmpty,
    PowerLaw,
    GiantAmongTiny,
}

/// Items, and how they are cut up.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    /// The number of items.
    pub len: usize,
    /// The segments' lengths.
    pub lengths: Lengths,
    /// How many items at each end are in no segment.
    pub margin: usize,
}

/// Every kind of lengths at the sizes that matter to `shape`, and a million tiny segments.
pub fn cases(shape: Shape) -> Vec<Case> {
    use Lengths::*;
    let kinds = [UpTo(16), UpTo(2000), MostlyEmpty, PowerLaw, GiantAmongTiny];
    let all = product(product(sizes::of_tiles(shape), kinds), [3, 0, 7000]);
    let all = all.into_iter().chain([((1_500_000, UpTo(3)), 0)]);
    all.map(|((len, lengths), margin)| Case { len, lengths, margin }).collect()
}

impl Case {
    /// The offsets of its segments.
    pub fn offsets(&self, rng: &mut Rng) -> Vec<u32> {
        let margin = self.margin.min(self.len / 2);
        let (mut next, end) = (margin, self.len - margin);
        let mut offsets = vec![next as u32];
        while next < end || rng.bool() {
            next += match self.lengths {
                Lengths::UpTo(most) => rng.usize(..=most),
                Lengths::MostlyEmpty => usize::from(rng.usize(..50) == 0) * rng.usize(..100),
                Lengths::PowerLaw => (1.0 / (rng.f64() + 1e-5)) as usize,
                Lengths::GiantAmongTiny if offsets.len() == 20 => self.len / 2,
                Lengths::GiantAmongTiny => rng.usize(..4),
            };
            next = next.min(end);
            offsets.push(next as u32);
        }
        offsets
    }

    /// Most of its segments, shuffled: their begins and their ends.
    pub fn ranges(&self, rng: &mut Rng) -> (Vec<u32>, Vec<u32>) {
        let mut ranges =
            Vec::from_iter(self.offsets(rng).windows(2).map(|ends| (ends[0], ends[1])));
        ranges.retain(|_| rng.u8(..8) != 0);
        rng.shuffle(&mut ranges);
        ranges.into_iter().unzip()
    }

    /// A flag for each item, and the segments that they mark. The first flag is often zero.
    pub fn heads(&self, rng: &mut Rng) -> (Vec<u8>, Vec<Range<usize>>) {
        let mut flags = vec![0; self.len];
        for offset in self.offsets(rng).into_iter().filter(|&offset| (offset as usize) < self.len) {
            flags[offset as usize] = rng.u8(1..);
        }
        let starts = (0..self.len).filter(|&place| place == 0 || flags[place] != 0);
        let offsets = Vec::from_iter(starts.chain([self.len]).map(|place| place as u32));
        (flags, between(&offsets))
    }
}

/// The segments between neighbouring offsets.
pub fn between(offsets: &[u32]) -> Vec<Range<usize>> {
    spanned(offsets, &offsets[1..])
}

/// The segments with these begins and ends.
pub fn spanned(begins: &[u32], ends: &[u32]) -> Vec<Range<usize>> {
    begins.iter().zip(ends).map(|(&begin, &end)| begin as usize..end as usize).collect()
}

/// The segments of `Chunks(each)` in `len` items.
pub fn chunks(len: usize, each: usize) -> Vec<Range<usize>> {
    (0..len).step_by(each).map(|start| start..len.min(start + each)).collect()
}
