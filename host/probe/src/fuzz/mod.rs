//! Fuzzing a server's tools. `docs/fuzz.md` describes it for users.
//!
//! - `tools` chooses what may be called, and `schema` makes honest arguments and finds their fields.
//! - `generators` and `mutations` write each `payload`, and `queue` orders them.
//! - A `campaign` fuzzes one tool through a `rig`, and asks the packs about each `trial`.
//! - What they find is cut down by `minimise`, and saved by `replay`.

mod campaign;
mod generators;
mod minimise;
mod mutations;
mod payload;
mod queue;
mod replay;
mod rig;
pub(crate) mod schema;
#[cfg(test)]
mod tests;
mod tools;
mod trial;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use assay_client::Endpoint;
use assay_model::{Phrase, Report, say};
use assay_scan::Admitted;
use serde_json::Value;

use self::campaign::{Campaign, Harvest};
use self::payload::{Payload, Proof};
use self::rig::Rig;
pub use self::tools::{Offer, is_read_only};
use crate::fingerprint::{self, Language};
use crate::{Canary, block_on, exchange};

/// Its numbers are the same on every platform.
type Random = rand::rngs::Xoshiro256PlusPlus;

#[derive(Clone, Debug)]
pub struct Options {
    /// The only tools to call. With none, those that are annotated read-only.
    pub tools: Vec<String>,
    pub all_tools: bool,
    /// Honest values for some of a tool's arguments, by its name.
    pub arguments: Vec<(String, Value)>,
    /// How many tools are fuzzed at once, each in a session of its own.
    pub concurrency: usize,
    /// Whether the first finding that blocks ends the run.
    pub stops_on_first: bool,
    pub seed: u64,
    /// Whether payloads for other languages than the server's are left out.
    pub fingerprints: bool,
    /// Where each finding's `check` file goes.
    pub replays: PathBuf,
}

#[derive(Clone, Copy, Debug)]
pub struct Progress {
    pub tools_done: usize,
    pub tools: usize,
    pub inputs: usize,
}

/// What the campaigns of one run share.
struct Run<'a> {
    admitted: &'a Admitted<'a>,
    options: &'a Options,
    canary: Option<&'a Canary>,
    language: Option<Language>,
    stopped: AtomicBool,
    on_input: &'a (dyn Fn() + Sync),
}

impl Run<'_> {
    fn wants(&self, payload: &Payload) -> bool {
        let may_be = |wanted: Language| self.language.is_none_or(|language| language == wanted);
        match payload.proof {
            Proof::Canary => self.canary.is_some(),
            Proof::Marker { interpreter, .. } | Proof::Delay { interpreter, .. } => match interpreter {
                "JavaScript" | "prototype" => may_be(Language::JavaScript),
                "Python" => may_be(Language::Python),
                _ => true,
            },
            Proof::None | Proof::Invalid(_) => true,
        }
    }
}

/// `choose` is asked when no tool is annotated read-only and none was named. It returns positions in the offer.
pub fn run(
    mut admitted: Admitted<'_>,
    options: &Options,
    choose: impl FnOnce(&[Offer]) -> Vec<usize>,
    progress: &(dyn Fn(Progress) + Sync),
) -> Report {
    if let Err(cause) = fuzz(&mut admitted, options, choose, progress) {
        admitted.collected().errors.push(cause);
    }
    admitted.report()
}

fn fuzz(
    admitted: &mut Admitted<'_>,
    options: &Options,
    choose: impl FnOnce(&[Offer]) -> Vec<usize>,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<(), String> {
    let (mut endpoint, timeout, mut notes) = (admitted.endpoint(), admitted.timeout(), Vec::new());
    // How the server is launched has been judged, and this report is about how it behaves.
    admitted.collected().subjects.clear();
    admitted.collected().checked.clear();
    let canary = Canary::plant().map_err(|error| {
        say!("the canary file could not be planted: {error}", "no se pudo colocar el archivo señuelo: {error}")
    })?;
    let canary = Some(canary).filter(|canary| !is_given(&endpoint, canary.path()));
    match &canary {
        Some(canary) => canary.open_to(&mut endpoint),
        None => notes.push(say!(
            "path traversal was not tried, since the canary is in a folder that the server was given",
            "no se probó el salto de directorio, porque el señuelo está en una carpeta que se le dio al servidor"
        )),
    }

    let (name, listed, language) =
        block_on(survey(&endpoint, timeout, options)).map_err(|error| error.to_string())??;
    admitted.collected().counts.tools = listed.len();
    name.into_iter().for_each(|name| admitted.collected().name = name);
    let (mut chosen, mut others) = tools::allowed(&listed, options)?;
    if chosen.is_empty() && !others.is_empty() {
        let picked = choose(&offers(&others, admitted));
        chosen = picked.iter().filter_map(|position| others.get(*position).copied()).collect();
        others.retain(|tool| !chosen.contains(tool));
    }
    if chosen.is_empty() {
        return Err(match others.is_empty() {
            true => say!(
                "no tool was called, because the server has none",
                "no se llamó a ninguna herramienta, porque el servidor no tiene ninguna"
            ),
            false => say!(
                "no tool was called, because none is annotated read-only; name those that are safe to call with \
                 --tool, or allow all with --all-tools",
                "no se llamó a ninguna herramienta, porque ninguna está anotada como de solo lectura; indica con \
                 --tool las que sea seguro llamar, o permite todas con --all-tools"
            ),
        });
    }

    let (inputs, done) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let on_input = || {
        let inputs = inputs.fetch_add(1, Ordering::Relaxed) + 1;
        progress(Progress { tools_done: done.load(Ordering::Relaxed), tools: chosen.len(), inputs });
    };
    let run = Run {
        admitted,
        options,
        canary: canary.as_ref(),
        language,
        stopped: AtomicBool::new(false),
        on_input: &on_input,
    };
    let harvests = campaigns(&run, &endpoint, &chosen, &done)?;
    let was_stopped = run.stopped.into_inner();

    let names = |test: &dyn Fn(&Harvest) -> bool| {
        let tools = chosen.iter().zip(&harvests).filter(|(_, harvest)| test(harvest));
        tools.map(|(tool, _)| tools::name(tool)).collect::<Vec<_>>()
    };
    let called = names(&|harvest| harvest.was_called).len();
    notes.insert(
        0,
        say!(
            "fuzzed {called} of {} tools with {} inputs, seed {}",
            "se probaron {called} de {} herramientas con {} entradas, semilla {}",
            listed.len(),
            inputs.into_inner(),
            options.seed
        ),
    );
    let not_allowed = others.iter().map(|tool| tools::name(tool)).filter(|_| options.tools.is_empty()).collect();
    let lists = [
        (
            Phrase(
                "not called, since they are not annotated read-only (see --tool)",
                "sin llamar, porque no están anotadas como de solo lectura (consulta --tool)",
            )
            .get(),
            not_allowed,
        ),
        (
            Phrase(
                "refused made-up arguments, so payloads may not have got far (see --arguments)",
                "rechazaron los argumentos inventados, así que las cargas quizá no llegaron lejos (consulta \
                 --arguments)",
            )
            .get(),
            names(&|it| it.was_refused),
        ),
        (
            Phrase(
                "have more fields than the profile has payloads (see --profile)",
                "tienen más campos que cargas tiene el perfil (consulta --profile)",
            )
            .get(),
            names(&|it| it.untried > 0 && !was_stopped),
        ),
    ];
    let lists = lists.into_iter().filter(|(_, names)| !names.is_empty());
    notes.extend(lists.map(|(what, names)| format!("{what}: {}", tools::listed(names.into_iter()))));
    notes.extend(language.map(|language| {
        say!(
            "payloads for other languages than {} were left out",
            "se omitieron las cargas para lenguajes distintos de {}",
            language.as_str()
        )
    }));
    notes.extend(was_stopped.then(|| {
        say!(
            "the run stopped at the first finding that blocks",
            "la ejecución se detuvo en el primer hallazgo que bloquea"
        )
    }));

    let labels = chosen
        .iter()
        .map(|tool| say!("the tool `{}`", "la herramienta `{}`", tools::name(tool)))
        .chain([say!("the protocol", "el protocolo")]);
    for (label, harvest) in labels.zip(harvests) {
        let failures = harvest
            .error
            .map(|cause| say!("{label} was not fuzzed in full: {cause}", "{label} no se probó por completo: {cause}"));
        admitted.collected().errors.extend(failures);
        harvest.found.into_iter().for_each(|found| replay::add(found, &options.replays, admitted));
    }
    let collected = admitted.collected();
    // With no finding there would be no subject, and so no word of it if no rule that reads exchanges is on.
    collected.subjects.extend(exchange::blank());
    collected.notes.extend(notes);
    collected.checked.extend((called > 0).then(|| "behaviour".to_owned()));
    Ok(())
}

async fn survey(
    endpoint: &Endpoint,
    timeout: Duration,
    options: &Options,
) -> Result<(Option<String>, Vec<Value>, Option<Language>), String> {
    let mut rig = Rig::new(endpoint, timeout, None);
    let caller = rig.caller().await?;
    let (name, tools) = (assay_collect::server_name(caller.session.greeting.result()), caller.tools().await?.to_vec());
    let language = if options.fingerprints { fingerprint::identify(caller, endpoint).await.language } else { None };
    rig.close().await;
    Ok((name, tools, language))
}

/// One harvest for each tool, in order, and then one for the protocol.
fn campaigns(run: &Run<'_>, endpoint: &Endpoint, tools: &[&Value], done: &AtomicUsize) -> Result<Vec<Harvest>, String> {
    let workers = run.options.concurrency.clamp(1, tools.len());
    // Which session gets which tool is fixed, since a server's state may carry over from one to the next.
    let work = async |worker: usize| {
        let (mut rig, mut harvests) = (Rig::new(endpoint, run.admitted.timeout(), run.canary), Vec::new());
        for position in (worker..=tools.len()).step_by(workers) {
            let harvest = match tools.get(position) {
                _ if run.stopped.load(Ordering::Relaxed) => Harvest::default(),
                Some(tool) => Campaign::of_tool(run, &mut rig, tool).await,
                None => Campaign::of_protocol(run, &mut rig, tools[0]).await,
            };
            done.fetch_add(usize::from(position < tools.len()), Ordering::Relaxed);
            harvests.push((position, harvest));
        }
        rig.close().await;
        harvests
    };
    let mut harvests = std::thread::scope(|scope| {
        let work = &work;
        let threads: Vec<_> = (0..workers).map(|worker| scope.spawn(move || block_on(work(worker)))).collect();
        let joined = threads.into_iter().map(|thread| thread.join().unwrap_or_else(|it| std::panic::resume_unwind(it)));
        joined.collect::<Result<Vec<_>, _>>().map_err(|error| error.to_string())
    })?
    .into_iter()
    .flatten()
    .collect::<Vec<_>>();
    harvests.sort_by_key(|(position, _)| *position);
    Ok(harvests.into_iter().map(|(_, harvest)| harvest).collect())
}

/// Whether the server's command or the user names a folder that holds this file, so that reading it is no flaw.
fn is_given(endpoint: &Endpoint, file: &Path) -> bool {
    let Endpoint::Command { arguments, env, sandbox, .. } = endpoint else { return false };
    let words = arguments.iter().chain(env.iter().map(|(_, value)| value));
    let named = words.filter_map(|word| Path::new(word.rsplit('=').next()?).canonicalize().ok());
    named.chain(sandbox.allowed.iter().cloned()).any(|folder| file.starts_with(folder))
}

fn offers(tools: &[&Value], admitted: &Admitted<'_>) -> Vec<Offer> {
    let texts: Vec<&str> =
        tools.iter().flat_map(|it| [tools::name(it), it["description"].as_str().unwrap_or_default()]).collect();
    admitted.mask(&texts).as_chunks().0.iter().cloned().map(|[name, description]| Offer { name, description }).collect()
}
