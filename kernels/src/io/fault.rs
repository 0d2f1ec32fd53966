//! Errors that only the device can see.

use crate::arch::{self, Scope};
use crate::atomic::Atomic;

/// What a kernel found wrong with its input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Fault {
    /// A histogram's edges decrease, include NaN, or enclose nothing.
    BadEdges = 1,
    /// An index of a gather or a scatter is out of bounds.
    BadIndex,
    /// Segments' offsets decrease, or pass the end of their input.
    BadOffsets,
    /// There are more results than an output has room for.
    OutputTooShort,
    /// A length in device memory is more than its input has.
    CountTooLarge,
}

impl Fault {
    /// The fault that a kernel reported as `code`. Zero is none.
    pub fn from_code(code: u32) -> Option<Self> {
        [
            Self::BadEdges,
            Self::BadIndex,
            Self::BadOffsets,
            Self::OutputTooShort,
            Self::CountTooLarge,
        ]
        .into_iter()
        .find(|&fault| fault as u32 == code)
    }
}

/// A word of mapped host memory, which the host reads at its next wait.
#[derive(Clone, Copy, Debug)]
pub struct FaultWord(u64);

impl FaultWord {
    /// # Safety
    /// The word at this device address is mapped whenever a kernel runs with it.
    pub unsafe fn new(address: u64) -> Self {
        Self(address)
    }

    pub(crate) fn report(self, fault: Fault) {
        // SAFETY: the constructor's promise.
        unsafe { Atomic::new(arch::global(self.0).cast(), Scope::System) }.store(fault as u32);
    }
}
