//! Single results that stay on the device until they are asked for.

use std::marker::PhantomData;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use bytemuck::Pod;
use parking_lot::Mutex;

use super::{Region, Slice};
use crate::stream::Queue;
use crate::{Error, Result};

const SLOTS_PER_ALLOCATION: usize = 64;
const MIN_SLOT_BYTES: usize = 64;

/// One value on a device, which the call that made it may still be computing.
///
/// Making and dropping one neither allocates nor waits, once its stream's pool is warm.
pub struct Scalar<T> {
    /// `None` only while it is dropped.
    slot: Option<Region>,
    pool: Arc<ScalarPool>,
    item: PhantomData<T>,
}

pub struct ScalarPool {
    queue: Arc<Queue>,
    free: Mutex<Vec<Region>>,
    /// Whether its scalars are a graph's, which has not been replayed.
    is_pending: AtomicBool,
}

impl ScalarPool {
    pub fn new(queue: Arc<Queue>) -> Arc<Self> {
        Arc::new(Self { queue, free: Mutex::default(), is_pending: false.into() })
    }

    /// The pool of a capture.
    pub fn pending(queue: Arc<Queue>) -> Arc<Self> {
        Arc::new(Self { queue, free: Mutex::default(), is_pending: true.into() })
    }

    pub fn mark_set(&self) {
        self.is_pending.store(false, Ordering::Release);
    }

    /// A scalar that holds junk.
    pub fn take<T>(self: &Arc<Self>) -> Result<Scalar<T>> {
        let slot = self.take_slot(&mut self.free.lock(), size_of::<T>())?;
        Ok(Scalar { slot: Some(slot), pool: self.clone(), item: PhantomData })
    }

    /// Makes room for scalars of all these sizes at once.
    pub fn reserve(&self, sizes: &[usize]) -> Result<()> {
        let mut free = self.free.lock();
        let slots: Result<Vec<_>> =
            sizes.iter().map(|&bytes| self.take_slot(&mut free, bytes)).collect();
        slots.map(|slots| free.extend(slots))
    }

    fn take_slot(&self, free: &mut Vec<Region>, bytes: usize) -> Result<Region> {
        let bytes = bytes.next_multiple_of(MIN_SLOT_BYTES);
        // A larger slot may have been reserved for a larger scalar.
        let index = match free.iter().rposition(|slot| slot.bytes() == bytes) {
            Some(index) => index,
            None => {
                free.extend(Region::several(self.queue.device(), SLOTS_PER_ALLOCATION, bytes)?);
                free.len() - 1
            }
        };
        Ok(free.swap_remove(index))
    }
}

impl<T: Pod> Scalar<T> {
    /// Waits for the stream that makes the value, and returns it.
    pub fn get(&self) -> Result<T> {
        if self.pool.is_pending.load(Ordering::Acquire) {
            return Err(Error::NotReplayed);
        }
        let mut value = [T::zeroed()];
        self.pool.queue.download(self.as_slice(), &mut value)?;
        Ok(value[0])
    }

    /// The value as a slice of one item, for further work on the device.
    pub fn as_slice(&self) -> Slice<'_, T> {
        Slice::whole(self.slot.as_ref().expect("it is not being dropped"), 1)
    }
}

impl<'a, T: Pod> From<&'a Scalar<T>> for Slice<'a, T> {
    fn from(scalar: &'a Scalar<T>) -> Self {
        scalar.as_slice()
    }
}

impl<T> Drop for Scalar<T> {
    fn drop(&mut self) {
        // A graph that uses the slot keeps it.
        let slot = self.slot.take().filter(|slot| !slot.has_clones());
        self.pool.free.lock().extend(slot);
    }
}

impl<T> std::fmt::Debug for Scalar<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Scalar<{}>", std::any::type_name::<T>())
    }
}
