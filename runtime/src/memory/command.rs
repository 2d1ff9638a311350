//! Enqueueing a command in order with everything else that uses its memory.

use super::history::History;
use super::{Access, Usage};
use crate::error::{Result, invalid};
use crate::fault::{Dependencies, Dependency, Origin, Record, collect_finished};
use crate::queue::{Queue, same_device};
use crate::sync::{read, write};
use smallvec::SmallVec;
use std::ops::Deref;
use std::sync::{Arc, RwLockReadGuard, RwLockWriteGuard};

/// Each time that memory which nobody reads has this many more dependencies, the finished ones are read.
const COLLECT_EVERY: usize = 256;

/// A command that is being enqueued. It holds the locks of its memory until it is dropped.
pub(crate) struct Command<'a> {
    queue: &'a Queue,
    /// By the memory's id, which is the order that they are locked in. OpenCL promises a kernel 128
    /// pointers, and that many need no allocation.
    uses: SmallVec<[Use<'a>; 128]>,
    /// The launch itself, if it has guards.
    own: Option<Dependency>,
}

struct Use<'a> {
    access: Access<'a>,
    /// `None` only until every access is known.
    lock: Option<Lock<'a>>,
}

enum Lock<'a> {
    Shared(RwLockReadGuard<'a, Usage>),
    Exclusive(RwLockWriteGuard<'a, Usage>),
}

impl Deref for Lock<'_> {
    type Target = Usage;

    #[inline]
    fn deref(&self) -> &Usage {
        match self {
            Self::Shared(usage) => usage,
            Self::Exclusive(usage) => usage,
        }
    }
}

/// Runs `command`, which enqueues work on `queue`.
pub(crate) fn enqueue<'a, T>(
    queue: &'a Queue,
    accesses: impl IntoIterator<Item = Access<'a>>,
    command: impl FnOnce() -> Result<T>,
) -> Result<T> {
    Command::new(queue).admit(accesses)?.run(command)
}

impl<'a> Command<'a> {
    #[inline(always)]
    pub fn new(queue: &'a Queue) -> Self {
        Self { queue, uses: SmallVec::new(), own: None }
    }

    /// Locks the memory, refuses what conflicts with the host's use of it, and orders the queue after
    /// what conflicts on other queues.
    #[inline]
    pub fn admit(&mut self, accesses: impl IntoIterator<Item = Access<'a>>) -> Result<&mut Self> {
        for access in accesses {
            let after = self.uses.iter().rposition(|known| known.access.memory.id <= access.memory.id);
            match after.map(|position| &mut self.uses[position].access) {
                Some(known) if known.memory.id == access.memory.id => known.writes |= access.writes,
                _ => {
                    // This is quicker than `insert`, whose copy of the new entry stalls the processor.
                    self.uses.push(Use { access, lock: None });
                    self.uses[after.map_or(0, |position| position + 1)..].rotate_right(1);
                }
            }
        }
        for Use { access, lock } in &mut self.uses {
            let usage = lock.insert(lock_for(self.queue, *access)?);
            admit(self.queue, usage, access.writes)?;
        }
        Ok(self)
    }

    /// Runs `command`, which enqueues the work.
    #[inline]
    pub fn run<T>(&mut self, command: impl FnOnce() -> Result<T>) -> Result<T> {
        // Even a command that fails may have enqueued its first part.
        let result = command();
        self.conclude().and(result)
    }

    /// Like [`Self::run`], for a kernel with guards. One that an event will answer for shares no record.
    #[inline]
    pub fn run_guarded<T>(
        &mut self,
        origin: &Arc<Origin>,
        has_event: bool,
        launch: impl FnOnce(&Record) -> Result<T>,
    ) -> Result<T> {
        let (log, target) = (self.queue.faults(), (self.queue.device(), self.queue.raw()));
        let outputs = || self.usages(true).map(|usage| &usage.dependencies);
        let (result, own) = match outputs().next() {
            _ if has_event => log.launch(target, std::iter::empty(), origin, launch)?,
            Some(first) => {
                let shared =
                    first.writers().rev().filter(|writer| outputs().skip(1).all(|other| other.shares_writer(writer)));
                log.launch(target, shared, origin, launch)?
            }
            None => {
                let (result, own) = log.launch(target, log.swap_without_output(None).iter(), origin, launch)?;
                log.swap_without_output(Some(own.clone()));
                (result, own)
            }
        };
        self.own = Some(own);
        self.conclude().and(result)
    }

    /// All that a wait for the command must hear of. Its own launch is direct; or, if it is no launch
    /// with guards, those that wrote its memory.
    pub fn dependencies(&self) -> Dependencies {
        let mut all = Dependencies::default();
        for usage in self.usages(true).chain(self.usages(false)) {
            all.include(&usage.dependencies, self.own.is_none());
        }
        self.own.iter().for_each(|own| all.add(own));
        all
    }

    pub fn queue(&self) -> &'a Queue {
        self.queue
    }

    /// The usage of the memory that it writes, or of that which it only reads.
    #[inline]
    fn usages(&self, writes: bool) -> impl Iterator<Item = &Usage> {
        self.uses.iter().filter(move |used| used.access.writes == writes).filter_map(|used| used.lock.as_deref())
    }

    #[inline]
    fn conclude(&mut self) -> Result<()> {
        let (mut is_shared, mut has_dependencies) = (false, self.own.is_some());
        for usage in self.uses.iter().filter_map(|used| used.lock.as_deref()) {
            is_shared |= usage.history.is_some();
            has_dependencies |= !usage.dependencies.is_empty();
        }
        let marked = if is_shared { self.mark() } else { Ok(()) };
        if has_dependencies { self.pass_on_dependencies().and(marked) } else { marked }
    }

    /// Notes the command's end in the history of each memory that has one.
    fn mark(&mut self) -> Result<()> {
        let queue = self.queue;
        // With no event to order by, only an empty queue keeps the others safe.
        let end = queue.raw().marker().inspect_err(|_| drop(queue.raw().finish()))?;
        for Use { access, lock } in &mut self.uses {
            match lock {
                Some(Lock::Exclusive(usage)) if access.writes => {
                    usage.history.iter_mut().for_each(|history| history.note_write(queue, end.clone()))
                }
                _ => lock
                    .iter()
                    .flat_map(|usage| &usage.history)
                    .for_each(|history| history.note_read(queue, end.clone())),
            }
        }
        Ok(())
    }

    /// Whatever a command writes depends on all that it uses, and on the command itself.
    fn pass_on_dependencies(&mut self) -> Result<()> {
        let mut collected = Ok(());
        for position in 0..self.uses.len() {
            let (before, rest) = self.uses.split_at_mut(position);
            let [Use { access: Access { writes: true, .. }, lock: Some(Lock::Exclusive(usage)) }, after @ ..] = rest
            else {
                continue;
            };
            let output = &mut usage.dependencies;
            output.prune();
            let len = output.len();
            for source in before.iter().chain(&*after).filter_map(|used| used.lock.as_deref()) {
                output.inherit(&source.dependencies);
            }
            self.own.iter().for_each(|own| output.add(own));
            if output.len() / COLLECT_EVERY > len / COLLECT_EVERY {
                collected = collected.and(collect_finished(self.queue.device(), output.records()));
            }
        }
        collected
    }
}

#[inline]
fn lock_for<'a>(queue: &Queue, Access { memory, writes }: Access<'a>) -> Result<Lock<'a>> {
    if !writes {
        let usage = read(&memory.usage);
        if queue.id() == memory.home.id() || (usage.history.is_some() && queue.device() == memory.home.device()) {
            return Ok(Lock::Shared(usage));
        }
    }
    lock_exclusively(queue, memory).map(Lock::Exclusive)
}

/// Also starts the memory's history, if this is its first use away from home.
#[inline]
pub(super) fn lock_exclusively<'a>(queue: &Queue, memory: &'a super::Memory) -> Result<RwLockWriteGuard<'a, Usage>> {
    let mut usage = write(&memory.usage);
    if queue.id() != memory.home.id() {
        same_device(queue, &memory.home)?;
        if usage.history.is_none() {
            usage.history = Some(History::after(&memory.home)?);
        }
    }
    Ok(usage)
}

#[inline]
pub(super) fn admit(queue: &Queue, usage: &Usage, writes: bool) -> Result<()> {
    if usage.host_writes || (writes && usage.host_readers > 0) {
        invalid!(
            "a buffer is still mapped, or is in a transfer on another thread; drop its mapping \
             first (one that was forgotten never ends)"
        );
    }
    usage.history.as_ref().map_or(Ok(()), |history| history.order(queue, writes))
}
