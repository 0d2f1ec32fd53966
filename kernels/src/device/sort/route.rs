//! Where a sort reads its pairs, and where it leaves them.

use crate::Pod;
use crate::device::merge::Pairs;
use crate::io::{Function, Layout, Reader, Span, SpanMut};
use crate::pod::{cast, map_words, zeroed};

/// Keys and as many values, in memory.
pub type Stored<K, V> = Pairs<SpanMut<K>, SpanMut<V>>;

impl<K: Pod, V: Pod> Stored<K, V> {
    /// The same pairs, to read.
    pub fn spans(&self) -> Pairs<Span<K>, Span<V>> {
        Pairs { keys: self.keys.span(), values: self.values.span() }
    }
}

/// The input and the output of a sort, or of one of its steps. All are as long as the input's keys, except
/// that an argsort has no values to read and no keys to write. Values are `()` for keys alone.
#[derive(Clone, Copy)]
pub struct Route<K: Reader, V: Reader> {
    /// The input.
    pub from: Pairs<K, V>,
    /// The output.
    pub to: Stored<K::Item, V::Item>,
}

impl<K: Reader<Item: Pod>, V: Reader<Item: Pod>> Route<K, V> {
    /// Other kernels are spared the code of an argsort.
    const HAS_INDEX_SIZE: bool = matches!(size_of::<V::Item>(), 4 | 8);

    /// Whether each value is its key's place in its segment, and is not read.
    pub fn numbers_values(&self) -> bool {
        Self::HAS_INDEX_SIZE && self.from.values.len() == 0
    }

    /// Where the keys are written, if they are.
    pub fn kept_keys(&self) -> Option<SpanMut<K::Item>> {
        self.keeps_keys().then_some(self.to.keys)
    }

    /// Whether the keys are written.
    pub fn keeps_keys(&self) -> bool {
        !Self::HAS_INDEX_SIZE || self.to.keys.len() != 0
    }
}

/// What the passes write besides the output.
#[derive(Clone, Copy)]
pub struct Spare<B, V> {
    /// As many as the input.
    pub pairs: Stored<B, V>,
    /// The output's keys, or as many others if it has none.
    pub keys: SpanMut<B>,
}

impl<B: Pod, V: Pod> Spare<B, V> {
    /// What a pass writes when `steps_left` more follow it, so that the last writes the output.
    pub fn written_with<K: Reader<Item = B>, S: Reader<Item = V>>(
        &self,
        route: &Route<K, S>,
        steps_left: u32,
    ) -> Stored<B, V> {
        let Pairs { keys, values } = self.pairs;
        let (keys, values) = (
            keys.or(steps_left.is_multiple_of(2), self.keys),
            values.or(steps_left.is_multiple_of(2), route.to.values),
        );
        Pairs {
            keys: if steps_left > 0 || route.keeps_keys() { keys } else { keys.part(0, 0) },
            values,
        }
    }
}

/// The integer `V` that stands for `place`.
pub(crate) fn number<V: Pod>(place: u64) -> V {
    map_words(zeroed(), |position, _| if position == 0 { place } else { place >> 32 } as u32)
}

/// Takes a key's bytes for a `B`.
#[derive(Clone, Copy)]
pub struct AsBits<B>(pub core::marker::PhantomData<B>);

impl<K: Pod, B: Pod> Function<K> for AsBits<B> {
    type Output = B;

    fn apply(&self, key: K) -> B {
        cast(key)
    }
}
