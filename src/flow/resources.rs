//! The rules of locks and semaphores. Each is one bit: held or free, up or down.

use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Verb {
    Lock,
    Unlock,
    Signal,
    Wait,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Action {
    pub verb: Verb,
    pub resource: u32,
}

/// What one move does to locks and semaphores, in order.
pub(crate) type Actions = SmallVec<[Action; 2]>;

/// The locks that are held and the semaphores that are up, sorted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Raised(SmallVec<[u32; 4]>);

impl Raised {
    /// `None` if the rules forbid one of the actions.
    pub fn after(&self, actions: &[Action]) -> Option<Self> {
        let mut raised = self.0.clone();
        for action in actions {
            match (action.verb, raised.binary_search(&action.resource)) {
                (Verb::Lock | Verb::Signal, Err(at)) => raised.insert(at, action.resource),
                (Verb::Unlock | Verb::Wait, Ok(at)) => drop(raised.remove(at)),
                (Verb::Signal, Ok(_)) => {}
                (Verb::Lock, Ok(_)) | (Verb::Unlock | Verb::Wait, Err(_)) => return None,
            }
        }
        Some(Self(raised))
    }
}
