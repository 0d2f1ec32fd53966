//! Random inputs, the same on every run.

use bytemuck::Pod;
use fastrand::Rng;
use half::f16;
use num_traits::AsPrimitive;
use rayon::prelude::*;

const ITEMS_PER_SEED: usize = 1 << 16;

/// What the rows' items have in common.
pub trait Item: Pod + Send + Sync {}
impl<T: Pod + Send + Sync> Item for T {}

fn generate<T: Item>(len: usize, draw: impl Fn(&mut Rng) -> T + Sync) -> Vec<T> {
    let mut items = vec![T::zeroed(); len];
    items.par_chunks_mut(ITEMS_PER_SEED).enumerate().for_each(|(seed, chunk)| {
        let mut random = Rng::with_seed(seed as u64).fork();
        chunk.fill_with(|| draw(&mut random));
    });
    items
}

/// Integers with every bit random.
pub fn uniform<T: Item>(len: usize) -> Vec<T>
where
    u64: AsPrimitive<T>,
{
    generate(len, |random| random.u64(..).as_())
}

/// Whole numbers in `0..limit`.
pub fn below<T: Item>(len: usize, limit: u64) -> Vec<T>
where
    u64: AsPrimitive<T>,
{
    generate(len, |random| random.u64(..limit).as_())
}

/// Whole numbers around zero. Their partial sums stay far below 2^24, so that an `f32` sum is exact
/// however it is grouped, and can be checked bit for bit.
pub fn small_integers<T: Item>(len: usize) -> Vec<T>
where
    i32: AsPrimitive<T>,
{
    generate(len, |random| random.i32(-64..=64).as_())
}

/// The steps between random whole numbers below 64. The sum of a stretch is such a step too, and that of any
/// 32 is below 2^11. So a scan is exact even in CUB, which adds in `f16` and reorders a thread's items.
pub fn half_steps(len: usize) -> Vec<f16> {
    let levels = below::<i16>(len + 1, 64);
    levels.par_windows(2).map(|pair| f16::from_f32((pair[1] - pair[0]).into())).collect()
}

/// The AND of five random words: 0.2 bits of entropy per bit.
pub fn low_entropy(len: usize) -> Vec<u32> {
    generate(len, |random| (0..5).fold(u32::MAX, |word, _| word & random.u32(..)))
}

/// Floats with these bits, but 0 for NaN and -0, which libraries order differently.
pub fn float_keys(bits: Vec<u32>) -> Vec<f32> {
    let keys = bits.into_iter().map(f32::from_bits);
    keys.map(|key| if key.is_nan() || key == 0.0 { 0.0 } else { key }).collect()
}

/// The edges 0, 1, 4, 9 and so on, of `bins` uneven bins.
pub fn squares(bins: u32) -> Vec<f32> {
    (0..=bins).map(|edge| (edge * edge) as f32).collect()
}

/// Keys in runs whose lengths average `mean`.
pub fn runs(len: usize, mean: u32) -> Vec<u32> {
    let mut key = 0;
    let mut keys = generate(len, |random| u32::from(random.u32(..mean) == 0));
    for step in &mut keys {
        key += std::mem::replace(step, key);
    }
    keys
}

/// The offsets of segments that cover `len` items. `length` is given each one's number.
fn offsets(len: usize, length: impl Fn(usize, &mut Rng) -> usize) -> Vec<u32> {
    let (mut random, mut end, mut offsets) = (Rng::with_seed(0), 0, vec![0]);
    while end < len {
        end = len.min(end + length(offsets.len() - 1, &mut random));
        offsets.push(end as u32);
    }
    offsets
}

/// Offsets of segments of one length.
pub fn even(len: usize, length: usize) -> Vec<u32> {
    offsets(len, |_, _| length)
}

/// Offsets of segments whose length is at least 1, and passes `n` once in `n` times.
pub fn power_law(len: usize) -> Vec<u32> {
    offsets(len, |_, random| (1.0 / (1.0 - random.f64())).min(1e6) as usize)
}

/// Offsets of one segment with half of the items, among segments of 8.
pub fn giant(len: usize) -> Vec<u32> {
    offsets(len, |nth, _| if nth == 9 { len / 2 } else { 8 })
}
