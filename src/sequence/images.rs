//! Sources for images: rows that have a pitch, and pixels of several samples.

use bytemuck::Pod;
use lanework_kernels::io::{ArrayChunks, Layout, Pitched};

use super::{Sealed, Source};
use crate::stream::Call;
use crate::{Error, Result};

/// See [`Source::pitched`].
#[derive(Clone, Copy, Debug)]
pub struct Rows<S> {
    pub(super) items: S,
    pub(super) width: usize,
    pub(super) pitch: usize,
}

impl<S> Sealed for Rows<S> {}
impl<S, const N: usize> Sealed for ArrayChunks<S, N> {}

impl<S: Source> Source for Rows<S> {
    type Item = S::Item;
    type Reader = Pitched<S::Reader>;

    fn reader(&self, call: &Call) -> Result<Self::Reader> {
        let Self { width, pitch, .. } = *self;
        Pitched::new(self.items.reader(call)?, width as u64, pitch as u64)
            .ok_or(Error::BadPitch { width, pitch })
    }
}

impl<S: Source<Item: Pod>, const N: usize> Source for ArrayChunks<S, N> {
    type Item = [S::Item; N];
    type Reader = ArrayChunks<S::Reader, N>;

    fn reader(&self, call: &Call) -> Result<Self::Reader> {
        const { assert!(N > 0, "a chunk has at least one item") };
        let items = self.0.reader(call)?;
        if !items.len().is_multiple_of(N as u64) {
            return Err(Error::PartialChunk { len: items.len(), chunk: N });
        }
        Ok(ArrayChunks(items))
    }
}
