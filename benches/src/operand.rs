//! What a call reads and writes, and what it must leave there.

use bytemuck::{Pod, bytes_of, cast_slice};
use lanework::{Buffer, Located, Result, Scalar, Stream};

/// What outputs hold before a call, so that an item which was not written is noticed.
const JUNK: u8 = 0xa5;
const CHUNK_BYTES: usize = 8 << 20;

/// An operand's bytes around the call. An output has no `before`, and an input no `after`.
pub struct Contents<'a> {
    pub before: &'a [u8],
    pub after: &'a [u8],
}

/// An [`Array`], a [`Returned`] value, a [`Found`] item, [`Either`] of two, or a tuple of those.
pub trait Operand {
    type OnDevice;

    /// As the peer has it.
    fn contents(&self) -> Vec<Contents<'_>>;

    /// What lanework has to read and write of it.
    fn bytes(&self) -> usize {
        self.contents().iter().map(|part| part.before.len() + part.after.len()).sum()
    }

    fn upload(&self, stream: &Stream) -> Result<Self::OnDevice>;
    /// Makes `used` as it was when it was uploaded, which `fresh` still is.
    fn restore(stream: &Stream, fresh: &Self::OnDevice, used: &mut Self::OnDevice) -> Result<()>;
    fn is_right(&self, stream: &Stream, found: &Self::OnDevice) -> Result<bool>;
}

pub struct Array<T> {
    before: Vec<T>,
    after: Vec<T>,
}

impl<T> Array<T> {
    pub fn input(before: Vec<T>) -> Self {
        Self { before, after: Vec::new() }
    }

    pub fn output(after: Vec<T>) -> Self {
        Self { before: Vec::new(), after }
    }

    pub fn in_place(before: Vec<T>, after: Vec<T>) -> Self {
        Self { before, after }
    }
}

impl<T: Pod> Operand for Array<T> {
    type OnDevice = Buffer<T>;

    fn contents(&self) -> Vec<Contents<'_>> {
        vec![Contents { before: cast_slice(&self.before), after: cast_slice(&self.after) }]
    }

    fn upload(&self, stream: &Stream) -> Result<Buffer<T>> {
        if self.before.is_empty() {
            let junk = bytemuck::pod_read_unaligned(&vec![JUNK; size_of::<T>()]);
            stream.upload(&vec![junk; self.after.len()])
        } else {
            stream.upload(&self.before)
        }
    }

    fn restore(stream: &Stream, fresh: &Buffer<T>, used: &mut Buffer<T>) -> Result<()> {
        stream.copy(fresh, used)
    }

    fn is_right(&self, stream: &Stream, found: &Buffer<T>) -> Result<bool> {
        let chunk_len = CHUNK_BYTES / size_of::<T>();
        let mut chunk = vec![T::zeroed(); chunk_len.min(self.after.len())];
        for (index, expected) in self.after.chunks(chunk_len).enumerate() {
            let chunk = &mut chunk[..expected.len()];
            stream.download_into(found.slice(index * chunk_len..).slice(..chunk.len()), chunk)?;
            if cast_slice::<T, u8>(chunk) != cast_slice::<T, u8>(expected) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// The value that a call must return as a [`Scalar`].
pub struct Returned<T>(pub T);

impl<T: Pod> Operand for Returned<T> {
    type OnDevice = Option<Scalar<T>>;

    fn contents(&self) -> Vec<Contents<'_>> {
        vec![Contents { before: &[], after: bytes_of(&self.0) }]
    }

    fn upload(&self, _: &Stream) -> Result<Self::OnDevice> {
        Ok(None)
    }

    fn restore(_: &Stream, _: &Self::OnDevice, used: &mut Self::OnDevice) -> Result<()> {
        *used = None;
        Ok(())
    }

    fn is_right(&self, _: &Stream, found: &Self::OnDevice) -> Result<bool> {
        let found = found.as_ref().map(Scalar::get).transpose()?;
        Ok(found.is_some_and(|found| bytes_of(&found) == bytes_of(&self.0)))
    }
}

/// The item that a call must return with its index. To the peer, these are two outputs.
pub struct Found<T> {
    pub index: u64,
    pub value: T,
}

impl<T: Pod + PartialEq> Operand for Found<T> {
    type OnDevice = Option<Scalar<Located<T>>>;

    fn contents(&self) -> Vec<Contents<'_>> {
        [bytes_of(&self.index), bytes_of(&self.value)]
            .map(|after| Contents { before: &[], after })
            .into()
    }

    fn upload(&self, _: &Stream) -> Result<Self::OnDevice> {
        Ok(None)
    }

    fn restore(_: &Stream, _: &Self::OnDevice, used: &mut Self::OnDevice) -> Result<()> {
        *used = None;
        Ok(())
    }

    fn is_right(&self, _: &Stream, found: &Self::OnDevice) -> Result<bool> {
        let found = found.as_ref().map(Scalar::get).transpose()?;
        Ok(found.and_then(Located::get) == Some((self.index as usize, self.value)))
    }
}

/// An operand that the two libraries take in different forms.
pub struct Either<O, P> {
    pub ours: O,
    pub peer: P,
}

impl<O: Operand, P: Operand> Operand for Either<O, P> {
    type OnDevice = O::OnDevice;

    fn contents(&self) -> Vec<Contents<'_>> {
        self.peer.contents()
    }

    fn bytes(&self) -> usize {
        self.ours.bytes()
    }

    fn upload(&self, stream: &Stream) -> Result<O::OnDevice> {
        self.ours.upload(stream)
    }

    fn restore(stream: &Stream, fresh: &O::OnDevice, used: &mut O::OnDevice) -> Result<()> {
        O::restore(stream, fresh, used)
    }

    fn is_right(&self, stream: &Stream, found: &O::OnDevice) -> Result<bool> {
        self.ours.is_right(stream, found)
    }
}

macro_rules! tuples {
    ($(($($part:ident $index:tt),*))*) => {$(
        impl<$($part: Operand),*> Operand for ($($part,)*) {
            type OnDevice = ($($part::OnDevice,)*);

            fn contents(&self) -> Vec<Contents<'_>> {
                [$(self.$index.contents()),*].into_iter().flatten().collect()
            }

            fn bytes(&self) -> usize {
                [$(self.$index.bytes()),*].iter().sum()
            }

            fn upload(&self, stream: &Stream) -> Result<Self::OnDevice> {
                Ok(($(self.$index.upload(stream)?,)*))
            }

            fn restore(stream: &Stream, fresh: &Self::OnDevice, used: &mut Self::OnDevice) -> Result<()> {
                $($part::restore(stream, &fresh.$index, &mut used.$index)?;)*
                Ok(())
            }

            fn is_right(&self, stream: &Stream, found: &Self::OnDevice) -> Result<bool> {
                Ok($(self.$index.is_right(stream, &found.$index)?)&&*)
            }
        }
    )*};
}

tuples!((A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3) (A 0, B 1, C 2, D 3, E 4));
