//! Enforces the organisation's policy. `docs/policy.md` describes it.
//!
//! A target is judged twice from one run of the packs: by the user's [`Plan`], and by the policy's own, which no flag
//! or project setting has any part in. Either can block, so the user can only tighten.
//!
//! - `packs` holds the installed packs and their settings to the policy.
//! - `standing` says whether a target may be read, and which exceptions it has. `servers` matches it to patterns.
//! - `verdict` is the second judgement.
//! - `explain` says where each setting came from, and which ones the policy overrides.

pub(crate) mod explain;
pub(crate) mod packs;
mod servers;
mod standing;
pub(crate) mod verdict;

use std::sync::Arc;

use assay_model::{BUILT_IN_PUBLISHER, Gates, Severity, say};
use assay_registry::Policy;
use jiff::{SignedDuration, Timestamp};

pub(crate) use self::servers::glob;
pub(crate) use self::standing::Standing;
use crate::catalog::{Catalog, RuleIndex, Scope, Selection};
use crate::plan::Plan;
use crate::{CollectOptions, Profile, ScanError, Settings, gate};

const NOTICE: SignedDuration = SignedDuration::from_hours(14 * 24);

/// A policy, resolved against the installed rules.
pub(crate) struct Enforcement {
    pub(crate) policy: Arc<Policy>,
    /// The rules that it switches on are those that nobody may switch off.
    pub(crate) plan: Plan,
    /// By exception: the rules that it covers, ascending.
    excepted: Vec<Vec<RuleIndex>>,
    /// The packs that would not run without it.
    pub(crate) own_packs: Vec<String>,
    warnings: Vec<String>,
}

impl Enforcement {
    pub(crate) fn new(policy: &Arc<Policy>, catalog: &Arc<Catalog>) -> Result<Self, ScanError> {
        let mut warnings = Vec::new();
        let is_required = |rule: RuleIndex| policy.packs.contains_key(&catalog.pack_of(rule).full_name);
        // A project's own pack can be left out at will, so it has no part in the policy's verdict.
        let is_judged = |rule: RuleIndex| {
            let publisher = catalog.pack_of(rule).full_name.split('/').next();
            is_required(rule) || publisher == Some(BUILT_IN_PUBLISHER)
        };
        let mut select = |selector: &String| {
            let known = catalog.select(short_name(selector), Scope::Kind).map_err(|error| error.to_string());
            let judged = known.and_then(|Selection { name, rules: all }| {
                let rules: Vec<_> = all.iter().copied().filter(|rule| is_judged(*rule)).collect();
                if rules.is_empty() && name.contains('/') {
                    return Err(say!(
                        "`{selector}` belongs to no pack that is built in or required",
                        "`{selector}` no pertenece a ningún paquete integrado ni exigido"
                    ));
                }
                Ok(Selection { name, rules })
            });
            judged.or_else(|cause| {
                breach(
                    policy,
                    say!(
                        "names something that it cannot enforce: {cause}",
                        "menciona algo que no puede imponer: {cause}"
                    ),
                    &mut warnings,
                )?;
                Ok::<_, ScanError>(Selection { name: selector.clone(), rules: Vec::new() })
            })
        };
        let denials = policy.gate.deny.iter().map(&mut select).collect::<Result<Vec<_>, _>>()?;
        let always_on = policy.gate.always_on.iter().map(&mut select).collect::<Result<Vec<_>, _>>()?;
        let mut floors = vec![Severity::Info; catalog.rules.len()];
        for (selector, floor) in &policy.severity {
            select(selector)?.rules.into_iter().for_each(|rule| floors[rule] = floors[rule].max(*floor));
        }

        let gates = Gates {
            profile: None,
            fail_on: policy.gate.fail_on.unwrap_or(Profile::BALANCED.fail_on),
            min_score: policy.gate.min_score,
            deny: denials.iter().map(|denial| denial.name.clone()).collect(),
        };
        let is_locked = |index: RuleIndex| {
            let rule = &catalog.rules[index];
            let can_block = gate::grade_reaches(rule.kind, rule.severity.max(floors[index]), gates.fail_on);
            let can_cost = gates.min_score > Some(0) && rule.severity > Severity::Info;
            let is_named = denials.iter().chain(&always_on).any(|named| named.rules.contains(&index));
            is_required(index) || is_named || floors[index] > Severity::Info || can_block || can_cost
        };
        let enabled = (0..catalog.rules.len()).map(|rule| is_judged(rule) && is_locked(rule)).collect();
        let plan = Plan { floors, ..Plan::of(Arc::clone(catalog), gates, denials, enabled) };

        let excepted = policy.exceptions.iter().map(|exception| {
            let selection = catalog.select(short_name(&exception.rule), Scope::Pack);
            selection.map(|selection| selection.rules).unwrap_or_else(|cause| {
                warnings.push(say!(
                    "an exception of the policy `{}` covers nothing: {cause}",
                    "una excepción de la política `{}` no cubre nada: {cause}",
                    policy.name
                ));
                Vec::new()
            })
        });
        Ok(Self { policy: Arc::clone(policy), plan, excepted: excepted.collect(), own_packs: Vec::new(), warnings })
    }

    pub(crate) fn warnings(&self, now: Timestamp) -> Vec<String> {
        let Policy { name, expires, exceptions, .. } = &*self.policy;
        let ending = (now.duration_until(*expires) <= NOTICE).then(|| {
            say!(
                "the policy `{name}` expires at {expires}, and scans will then fail; run `mcp-assay rules sync` to \
                 fetch a newer one",
                "la política `{name}` caduca el {expires}, y entonces los análisis fallarán; ejecuta `mcp-assay rules \
                 sync` para obtener una más reciente"
            )
        });
        let lapsed = exceptions.iter().filter(|exception| exception.expires < now).map(|exception| {
            let (rule, owner, expires) = (&exception.rule, &exception.owner, exception.expires);
            say!(
                "the policy's exception for `{rule}`, owned by {owner}, expired at {expires} and no longer applies",
                "la excepción de la política para `{rule}`, a cargo de {owner}, caducó el {expires} y ya no se aplica"
            )
        });
        ending.into_iter().chain(lapsed).chain(self.warnings.iter().cloned()).collect()
    }
}

/// A policy names built-in packs in full under `[packs]`, so it may do so everywhere.
fn short_name(selector: &str) -> &str {
    selector.strip_prefix(BUILT_IN_PUBLISHER).and_then(|rest| rest.strip_prefix('/')).unwrap_or(selector)
}

/// Stops the scan, or in audit mode says that it would have.
fn breach(policy: &Policy, cause: String, warnings: &mut Vec<String>) -> Result<(), ScanError> {
    let error = ScanError::PolicyUnmet { policy: policy.name.clone(), cause };
    if policy.enforces() {
        return Err(error);
    }
    warnings.push(say!(
        "once it is enforced, this will stop the scan: {error}",
        "cuando se imponga, esto detendrá el análisis: {error}"
    ));
    Ok(())
}

/// The user's options, without those that would show the rules less than the policy expects.
pub(crate) fn collect_options(settings: &Settings) -> CollectOptions {
    let mut options = settings.collect.clone();
    if settings.packs.policy.as_deref().is_some_and(Policy::enforces) {
        options.repeat = options.repeat.max(CollectOptions::default().repeat);
        options.file_keys_win = true;
        // Even where a listing names no transport, this one would say that nothing can reach its server.
        options.transport.take_if(|transport| assay_collect::is_stdio(transport));
    }
    options
}
