//! One disposable instance of a pack, and the limits that it runs under.

use std::sync::Arc;
use std::time::Duration;

use assay_model::say;
use wasmtime::component::Func;
use wasmtime::{ResourceLimiter, Store, Trap, format_err};

use super::{Batch, Engine, Loaded, TICK, bindings, wit};
use crate::PackFailure;
use crate::limits::{LOG_BYTES, OUTPUT_BYTES};
use crate::run::Scene;

/// Enough for the core modules, shims and adapters of a Python runtime.
const CORE_INSTANCES: usize = 256;
/// Each memory reserves 4 GiB of address space.
const MEMORIES: usize = 4;

/// What the host keeps for one instance.
pub(crate) struct Guest {
    /// The target, and which of its packs this is. There is none while a pack describes itself.
    pub(crate) scene: Option<(Arc<Scene>, usize)>,
    log: Vec<u8>,
    memory: Memory,
}

impl Guest {
    pub(crate) fn append_log(&mut self, bytes: &[u8]) {
        self.log.extend(&bytes[bytes.len().saturating_sub(LOG_BYTES)..]);
        self.log.drain(..self.log.len().saturating_sub(LOG_BYTES));
    }
}

/// One allowance for all of an instance's memories and tables.
struct Memory {
    used: usize,
    limit: usize,
}

impl Memory {
    fn grow(&mut self, bytes: usize) -> wasmtime::Result<bool> {
        self.used = self.used.saturating_add(bytes);
        if self.used > self.limit { Err(PackFailure::Memory(self.limit).into()) } else { Ok(true) }
    }
}

impl ResourceLimiter for Memory {
    fn memory_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        self.grow(desired.saturating_sub(current))
    }

    fn table_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        self.grow(desired.saturating_sub(current).saturating_mul(size_of::<usize>()))
    }

    fn instances(&self) -> usize {
        CORE_INSTANCES
    }

    fn memories(&self) -> usize {
        MEMORIES
    }
}

pub(crate) struct Instance {
    store: Store<Guest>,
    exports: bindings::Pack,
    /// Called with a [`Batch`] of our own, which is faster to pass than the generated one.
    inspect: Func,
    deadline: Duration,
}

impl Instance {
    pub(crate) fn new(engine: &Engine, pack: &Loaded, scene: Option<(Arc<Scene>, usize)>) -> Result<Self, PackFailure> {
        let limits = engine.limits();
        let guest = Guest { scene, log: Vec::new(), memory: Memory { used: 0, limit: limits.memory_bytes } };
        let mut store = Store::new(&engine.0.wasm, guest);
        store.limiter(|guest| &mut guest.memory);
        store.set_hostcall_fuel(OUTPUT_BYTES);
        let (exports, inspect) = within(&mut store, limits.deadline, |store| {
            let instance = pack.instance_pre().instantiate(&mut *store)?;
            let inspect = instance
                .get_func(&mut *store, "inspect")
                .ok_or_else(|| format_err!("{}", say!("it has no `inspect`", "no tiene `inspect`")))?;
            Ok((bindings::Pack::new(store, &instance)?, inspect))
        })?;
        Ok(Self { store, exports, inspect, deadline: limits.deadline })
    }

    /// Shows it another scene from now on, or lets go of the last one.
    pub(crate) fn show(&mut self, scene: Option<(Arc<Scene>, usize)>) {
        self.store.data_mut().scene = scene;
    }

    pub(super) fn describe(mut self) -> Result<String, PackFailure> {
        within(&mut self.store, self.deadline, |store| self.exports.call_describe(store))
    }

    pub(crate) fn begin(&mut self, target: wit::Target<'_>) -> Result<(), PackFailure> {
        within(&mut self.store, self.deadline, |store| self.exports.call_begin(store, target))?
            .map_err(|refusal| PackFailure::Settings(refusal.chars().take(LOG_BYTES).collect()))
    }

    pub(crate) fn inspect(&mut self, batch: Batch<'_>, deadline: Duration) -> Result<wit::Outcome, PackFailure> {
        within(&mut self.store, deadline, |store| Ok(self.inspect.typed::<_, (_,)>(&*store)?.call(store, (batch,))?.0))
    }

    pub(crate) fn finish(mut self, deadline: Duration) -> Result<wit::Outcome, PackFailure> {
        within(&mut self.store, deadline, |store| self.exports.call_finish(store))
    }
}

fn within<T>(
    store: &mut Store<Guest>,
    deadline: Duration,
    call: impl FnOnce(&mut Store<Guest>) -> wasmtime::Result<T>,
) -> Result<T, PackFailure> {
    store.set_epoch_deadline(u64::from(u32::try_from(deadline.as_millis() / TICK.as_millis()).unwrap_or(u32::MAX)) + 1);
    call(store).map_err(|error| {
        if let Some(failure) = error.downcast_ref::<PackFailure>() {
            return failure.clone();
        }
        match error.downcast_ref::<Trap>() {
            Some(Trap::Interrupt) => PackFailure::Deadline(deadline),
            Some(Trap::StackOverflow) => PackFailure::Stack,
            _ => match String::from_utf8_lossy(&store.data().log).trim() {
                "" => PackFailure::Trap(error.root_cause().to_string()),
                log => PackFailure::Trap(say!(
                    "{}; it last logged: {log}",
                    "{}; lo último que registró: {log}",
                    error.root_cause()
                )),
            },
        }
    })
}
