//! A call with its data and its right answer, with the types erased.

use std::rc::Rc;

use lanework::{Result, Stream};

use crate::operand::{Contents, Operand};

/// How `cub/calls/` knows a call.
pub struct PeerCall {
    pub(crate) name: String,
    pub(crate) arguments: Vec<u64>,
}

impl PeerCall {
    pub(crate) fn new<T>(verb: &str, arguments: &[u64]) -> Self {
        let item = std::any::type_name::<T>().rsplit(':').next().unwrap_or_default();
        Self { name: format!("{verb} {item}"), arguments: arguments.into() }
    }
}

/// A problem on the host.
pub trait Problem {
    /// The call that solves it in CUB.
    fn peer_call(&self) -> &PeerCall;

    /// Its operands, as CUB takes them.
    fn contents(&self) -> Vec<Contents<'_>>;

    /// Puts `sets` copies of the operands on the device.
    fn upload(&self, stream: &Stream, sets: usize) -> Result<Box<dyn Batch>>;

    /// The least that any solution moves: each input read once, and each output written once.
    fn bytes(&self) -> usize;
}

/// Copies of a problem on the device.
pub trait Batch {
    /// The number of copies.
    fn sets(&self) -> usize;

    /// Undoes the calls.
    fn restore(&mut self, stream: &Stream) -> Result<()>;

    /// Enqueues one call on each copy.
    fn call_each(&mut self, stream: &Stream) -> Result<()>;

    /// Whether every call left the right answer.
    fn is_right(&self, stream: &Stream) -> Result<bool>;
}

/// The problem that `call` solves on `operands`.
pub(crate) fn problem<O: Operand + 'static>(
    peer_call: PeerCall,
    operands: O,
    call: impl Fn(&Stream, &mut O::OnDevice) -> Result<()> + 'static,
) -> Box<dyn Problem> {
    Box::new(Rc::new(OnHost { peer_call, operands, call }))
}

struct OnHost<O, F> {
    peer_call: PeerCall,
    operands: O,
    call: F,
}

struct OnDevice<O: Operand, F> {
    host: Rc<OnHost<O, F>>,
    fresh: O::OnDevice,
    sets: Vec<O::OnDevice>,
}

impl<O, F> Problem for Rc<OnHost<O, F>>
where
    O: Operand + 'static,
    F: Fn(&Stream, &mut O::OnDevice) -> Result<()> + 'static,
{
    fn peer_call(&self) -> &PeerCall {
        &self.peer_call
    }

    fn contents(&self) -> Vec<Contents<'_>> {
        self.operands.contents()
    }

    fn bytes(&self) -> usize {
        self.operands.bytes()
    }

    fn upload(&self, stream: &Stream, sets: usize) -> Result<Box<dyn Batch>> {
        let fresh = self.operands.upload(stream)?;
        let sets = (0..sets).map(|_| self.operands.upload(stream)).collect::<Result<_>>()?;
        Ok(Box::new(OnDevice { host: self.clone(), fresh, sets }))
    }
}

impl<O: Operand, F: Fn(&Stream, &mut O::OnDevice) -> Result<()>> Batch for OnDevice<O, F> {
    fn sets(&self) -> usize {
        self.sets.len()
    }

    fn restore(&mut self, stream: &Stream) -> Result<()> {
        self.sets.iter_mut().try_for_each(|set| O::restore(stream, &self.fresh, set))
    }

    fn call_each(&mut self, stream: &Stream) -> Result<()> {
        self.sets.iter_mut().try_for_each(|set| (self.host.call)(stream, set))
    }

    fn is_right(&self, stream: &Stream) -> Result<bool> {
        self.sets
            .iter()
            .try_fold(true, |right, set| Ok(right && self.host.operands.is_right(stream, set)?))
    }
}
