//! The WebAssembly runtime. A pack gets the host's `services` and nothing else: no file, network, clock or
//! environment.

mod instance;
mod rows;
mod wasi;

use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use assay_model::say;
use assay_registry::Pack;
use sha2::{Digest, Sha256};
use wasmtime::component::{Component, HasSelf, Linker};

use crate::limits::STACK_BYTES;
use crate::{CacheFolder, EngineError, Limits, PackFailure};
pub(crate) use instance::{Guest, Instance};
pub(crate) use rows::{Batch, Row};

#[allow(unreachable_pub, reason = "generated")]
mod bindings {
    wasmtime::component::bindgen!({
        path: "../../wit",
        world: "pack",
        ownership: Borrowing { duplicate_if_necessary: true },
        imports: { default: trappable },
    });
}
pub(crate) use bindings::mcp_assay::pack::{host, types as wit};

/// A pack that is compiled and linked, from which instances are cheap to make.
pub(crate) type Loaded = bindings::PackPre<Guest>;

/// How often running packs are checked against their deadlines.
const TICK: Duration = Duration::from_millis(50);
const LARGE_PACK_BYTES: usize = 1 << 20;

#[derive(Clone)]
pub struct Engine(Arc<Runtime>);

struct Runtime {
    wasm: wasmtime::Engine,
    linker: Linker<Guest>,
    limits: Limits,
    cache: Option<CacheFolder>,
    compilers: OnceLock<Option<rayon::ThreadPool>>,
    /// Held while a large pack compiles. It keeps every core busy, and two at once would only take more memory.
    large_turn: Mutex<()>,
}

impl Engine {
    /// With no cache, every pack is compiled on every run.
    pub fn new(limits: Limits, cache: Option<CacheFolder>) -> Result<Self, EngineError> {
        let failed = |error: wasmtime::Error| EngineError(format!("{error:#}"));
        let mut config = wasmtime::Config::new();
        config.epoch_interruption(true).max_wasm_stack(STACK_BYTES);
        // Traps are reported by cause, so the tables that map code to source would only slow each load.
        config.generate_address_map(false).wasm_backtrace_max_frames(None);
        // Only debuggers read these, but Windows needs them.
        config.native_unwind_info(cfg!(windows));
        config.relaxed_simd_deterministic(true);
        let wasm = wasmtime::Engine::new(&config).map_err(failed)?;
        let mut linker = Linker::new(&wasm);
        bindings::Pack::add_to_linker::<Guest, HasSelf<Guest>>(&mut linker, |guest| guest).map_err(failed)?;

        let weak = wasm.weak();
        let tick = move || {
            while weak.upgrade().map(|wasm| wasm.increment_epoch()).is_some() {
                std::thread::sleep(TICK);
            }
        };
        std::thread::Builder::new().spawn(tick).map_err(|error| EngineError(error.to_string()))?;
        Ok(Self(Arc::new(Runtime {
            wasm,
            linker,
            limits,
            cache,
            compilers: OnceLock::new(),
            large_turn: Mutex::default(),
        })))
    }

    /// Asks a freshly built component for its manifest.
    pub fn describe(&self, component: &[u8]) -> Result<String, PackFailure> {
        let component = self.component(component, &Sha256::digest(component).into(), &|| ())?;
        Instance::new(self, &self.link(&component)?, None)?.describe()
    }

    pub(crate) fn limits(&self) -> &Limits {
        &self.0.limits
    }

    pub(crate) fn load(&self, pack: &Pack, on_compile: &dyn Fn()) -> Result<Loaded, PackFailure> {
        let (code, digest) = pack.code();
        self.link(&self.component(code, digest.as_bytes(), on_compile)?)
    }

    fn component(&self, wasm: &[u8], digest: &[u8; 32], on_compile: &dyn Fn()) -> Result<Component, PackFailure> {
        let mut name = NameHasher(Sha256::new_with_prefix(digest));
        self.0.wasm.precompile_compatibility_hash().hash(&mut name);
        let name = hex::encode(name.0.finalize());
        let cache = self.0.cache.as_ref();
        let restore = || {
            let path = cache?.verified(&name)?;
            #[allow(unsafe_code)]
            // SAFETY: this file will run as native code, so it must be what `serialize` wrote, and must not change.
            // It carries a valid MAC under a key that only this user can read, lies in a folder that only this user
            // can enter, and is only ever replaced whole by another such file. That does not guard against code that
            // already runs as this user.
            unsafe {
                // Mapping it fails on a file system that is mounted `noexec`.
                let copied = || Component::deserialize(&self.0.wasm, std::fs::read(&path).ok()?).ok();
                Component::deserialize_file(&self.0.wasm, &path).ok().or_else(copied)
            }
        };
        if let Some(component) = restore() {
            return Ok(component);
        }
        let _turn = cache.and_then(|cache| cache.take_turn(&name));
        if let Some(component) = restore() {
            return Ok(component);
        }
        on_compile();
        let component = self.compile(wasm).map_err(unloadable)?;
        if let (Some(cache), Ok(code)) = (cache, component.serialize()) {
            cache.write(&name, &code);
        }
        Ok(component)
    }

    /// Compiling spreads over a pool of its own, from a thread of its own. A scan's worker that waited on the
    /// shared pool would take up other jobs meanwhile, and one of those may wait for this very pack.
    fn compile(&self, wasm: &[u8]) -> wasmtime::Result<Component> {
        let _turn = (wasm.len() > LARGE_PACK_BYTES).then(|| self.0.large_turn.lock());
        let pool = self.0.compilers.get_or_init(|| rayon::ThreadPoolBuilder::new().build().ok());
        let pool = pool.as_ref().ok_or_else(|| {
            wasmtime::format_err!(
                "{}",
                say!("no thread could be started to compile it", "no se pudo iniciar ningún hilo para compilarlo")
            )
        })?;
        let compile = || pool.install(|| Component::from_binary(&self.0.wasm, wasm));
        std::thread::scope(|scope| scope.spawn(compile).join())
            .unwrap_or_else(|_| wasmtime::bail!("{}", say!("the compiler crashed", "el compilador falló")))
    }

    fn link(&self, component: &Component) -> Result<Loaded, PackFailure> {
        let linker = wasi::with_inert_stubs(&self.0.linker, component).map_err(unloadable)?;
        linker.instantiate_pre(component).and_then(Loaded::new).map_err(unloadable)
    }
}

fn unloadable(error: wasmtime::Error) -> PackFailure {
    PackFailure::Unloadable(format!("{error:#}"))
}

/// Wasmtime gives its compatibility key only as something that can be hashed.
struct NameHasher(Sha256);

impl Hasher for NameHasher {
    fn write(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn finish(&self) -> u64 {
        let digest: [u8; 32] = self.0.clone().finalize().into();
        digest.iter().take(8).fold(0, |hash, byte| hash << 8 | u64::from(*byte))
    }
}
