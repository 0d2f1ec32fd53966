//! Wrapping sums of 8 and 16-bit integers, a 32-bit word at a time.
//!
//! A GPU has no narrow registers, so cutting each item out of its word and putting it back would cost
//! several times the addition itself.

use crate::Pod;
use crate::arch::{add_bytes, pick_bytes};
use crate::pod::{first_word, map_words};

const EVEN_BYTES: u32 = 0x00ff_00ff;
/// Multiplying by it adds a word's low half to its high half.
const HALVES: u32 = 0x0001_0001;

/// Whether `items` are narrow and fill whole words.
pub fn suits<T>(items: &[T]) -> bool {
    size_of::<T>() < 4 && size_of_val(items).is_multiple_of(4)
}

pub fn sum<T: Pod>(seed: T, items: &[T]) -> T {
    // What overflows an item's bits is dropped at the end.
    let mut total = 0u32;
    for index in 0..size_of_val(items) / 4 {
        // SAFETY: the word is inside the slice, and a `Pod` has no padding.
        let word = unsafe { items.as_ptr().cast::<u32>().add(index).read_unaligned() };
        total = if size_of::<T>() == 1 {
            add_bytes(word, total)
        } else {
            total.wrapping_add(word).wrapping_add(word >> 16)
        };
    }
    map_words(seed, |_, seed| seed.wrapping_add(total))
}

pub fn scan<T: Pod>(seed: T, items: &mut [T], exclusive: bool) -> T {
    let bits = 8 * size_of::<T>() as u32;
    let mut running = first_word(seed);
    for index in 0..size_of_val(items) / 4 {
        // SAFETY: the word is inside the slice, and any bits are valid items.
        unsafe {
            let place = items.as_mut_ptr().cast::<u32>().add(index);
            let sums = scan_word(running, place.read_unaligned(), bits);
            place.write_unaligned(if exclusive { sums << bits | running } else { sums });
            running = sums >> (32 - bits);
        }
    }
    map_words(seed, |_, _| running)
}

fn scan_word(before: u32, word: u32, bits: u32) -> u32 {
    if bits == 16 {
        return (word & 0xffff_0000 | word.wrapping_add(before) & 0xffff).wrapping_mul(HALVES);
    }
    // Each byte gets half a word, which leaves room for its carries.
    let (even, odd) = (word & EVEN_BYTES, pick_bytes(word, 0, 0x04_03_04_01));
    let up_to_odd = (even + odd + before).wrapping_mul(HALVES);
    pick_bytes(up_to_odd - odd, up_to_odd, 0x06_02_04_00)
}
