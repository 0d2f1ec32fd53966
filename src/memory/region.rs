//! Device memory that remembers which streams have work in flight on it.

use std::sync::Arc;

use parking_lot::Mutex;

use crate::backend::Resource;
use crate::stream::Queue;
use crate::{Device, Result};

struct Allocation {
    device: Device,
    address: u64,
    bytes: usize,
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: each of its regions has waited for its users.
        _ = unsafe {
            self.device
                .backend()
                .release(Resource::Memory { address: self.address, bytes: self.bytes })
        };
    }
}

/// An allocation, or a part of one. Dropping its last clone waits for the streams that use it.
#[derive(Clone)]
pub struct Region(Arc<Tracked>);

struct Tracked {
    allocation: Arc<Allocation>,
    address: u64,
    bytes: usize,
    users: Mutex<Users>,
}

#[derive(Default)]
struct Users {
    writer: Option<Arc<Queue>>,
    /// The other streams that have read it since. Each already follows the writer.
    readers: Vec<Arc<Queue>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    Read,
    Write,
}

impl Region {
    /// Memory that holds junk.
    pub fn new(device: &Device, bytes: usize) -> Result<Self> {
        Ok(Self::several(device, 1, bytes)?.next().expect("one was asked for"))
    }

    /// `count` regions that share one allocation.
    pub fn several(
        device: &Device,
        count: usize,
        bytes: usize,
    ) -> Result<impl Iterator<Item = Self> + use<>> {
        // Drivers refuse to allocate nothing.
        let total = (count * bytes).max(1);
        let allocation = Arc::new(Allocation {
            device: device.clone(),
            address: device.stalling(|backend| backend.allocate(total))?,
            bytes: total,
        });
        Ok((0..count).map(move |nth| {
            Self(Arc::new(Tracked {
                address: allocation.address + (nth * bytes) as u64,
                allocation: allocation.clone(),
                bytes,
                users: Mutex::default(),
            }))
        }))
    }

    pub fn address(&self) -> u64 {
        self.0.address
    }

    pub fn device(&self) -> &Device {
        &self.0.allocation.device
    }

    pub fn bytes(&self) -> usize {
        self.0.bytes
    }

    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub fn has_clones(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }

    /// Orders what `queue` does next after any other stream's conflicting work.
    pub fn prepare(&self, queue: &Arc<Queue>, access: Access) -> Result<()> {
        queue.device().expect_same(&self.0.allocation.device)?;
        let Users { writer, readers } = &mut *self.0.users.lock();
        let is_other = |user: &&Arc<Queue>| !Arc::ptr_eq(user, queue);
        if access == Access::Write {
            writer
                .iter()
                .chain(&*readers)
                .filter(is_other)
                .try_for_each(|user| queue.follow(user))?;
            readers.clear();
            if writer.iter().all(|user| is_other(&user)) {
                *writer = Some(queue.clone());
            }
        } else if writer.iter().chain(&*readers).all(|user| is_other(&user)) {
            writer.iter().try_for_each(|user| queue.follow(user))?;
            // Dropped streams have finished their work, and would pile up.
            readers.retain(|reader| !reader.is_closed());
            readers.push(queue.clone());
        }
        Ok(())
    }
}

impl Drop for Tracked {
    fn drop(&mut self) {
        let Users { writer, readers } = self.users.get_mut();
        // A failed wait means a lost context, in which nothing runs any more.
        writer.iter().chain(&*readers).for_each(|user| _ = user.drain());
    }
}
