//! What stands behind a pack's four exports.

use std::cell::RefCell;
use std::sync::atomic::Ordering;

use crate::pattern::UNNUMBERED;
use crate::subject::Tables;
use crate::{Across, Check, Pack, Pattern, Report, Subject, describe, host, wit};

/// Makes a `static` [`Pack`] the pack that this crate builds.
#[macro_export]
macro_rules! export_pack {
    ($pack:path) => {
        const _: () = {
            use $crate::bindings::{Batch, Guest, Outcome, Target};

            struct Exports;

            impl Guest for Exports {
                fn describe() -> String {
                    $crate::runtime::describe(&$pack)
                }

                fn begin(target: Target) -> Result<(), String> {
                    $crate::runtime::begin(&$pack, target)
                }

                fn inspect(batch: Batch) -> Outcome {
                    $crate::runtime::inspect(&$pack, &batch)
                }

                fn finish() -> Outcome {
                    $crate::runtime::finish()
                }
            }

            $crate::bindings::export!(Exports);
        };
    };
}

enum Running {
    Each(fn(&Subject, &mut Report)),
    Across(Box<dyn Across>),
}

struct Session {
    rules: Vec<(u32, Running)>,
    servers: Vec<String>,
}

thread_local! {
    static SESSION: RefCell<Session> = const { RefCell::new(Session { rules: Vec::new(), servers: Vec::new() }) };
}

/// Gives each pattern its position in the manifest. The order is the same in every instance.
fn number_patterns(pack: &Pack) -> Vec<&'static Pattern> {
    let mut numbered = Vec::new();
    let masking = pack.masking.as_ref().map(|masking| masking.patterns);
    for groups in pack.rules.iter().map(|rule| rule.patterns).chain(masking) {
        for pattern in groups.iter().copied().flatten() {
            if pattern.number.load(Ordering::Relaxed) == UNNUMBERED {
                pattern.number.store(numbered.len() as u32, Ordering::Relaxed);
                numbered.push(*pattern);
            }
        }
    }
    numbered
}

pub fn describe(pack: &Pack) -> String {
    describe::manifest(pack, &number_patterns(pack))
}

pub fn begin(pack: &Pack, target: wit::Target) -> Result<(), String> {
    std::panic::set_hook(Box::new(|panic| host::log(&panic.to_string())));
    number_patterns(pack);
    let mut rules = Vec::new();
    for position in target.rules {
        rules.push(match pack.rules.get(position as usize).ok_or("the manifest is not this pack's own")?.check {
            Check::Each(check) => (position, Running::Each(check)),
            Check::Across(start) => (position, Running::Across(start())),
        });
    }
    SESSION.set(Session { rules, servers: target.servers });
    Ok(())
}

pub fn inspect(pack: &Pack, batch: &wit::Batch) -> wit::Outcome {
    let mut report = Report::new();
    SESSION.with_borrow_mut(|Session { rules, servers }| {
        let tables = Tables::new(batch, servers);
        let asks = |position: u32| pack.rules[position as usize].subjects.contains(&batch.kind.as_str());
        let mut rules: Vec<_> = rules.iter_mut().filter(|(position, _)| asks(*position)).collect();
        for row in &batch.subjects {
            let subject = Subject::new(&tables, row);
            if let Some(masking) = &pack.masking {
                (masking.find)(&subject, &mut report);
            }
            for (position, running) in &mut rules {
                report.rule = *position;
                match running {
                    Running::Each(check) => check(&subject, &mut report),
                    Running::Across(state) => state.see(&subject, &mut report),
                }
            }
        }
    });
    report.outcome
}

pub fn finish() -> wit::Outcome {
    let mut report = Report::new();
    SESSION.with_borrow_mut(|session| {
        for (position, running) in &mut session.rules {
            if let Running::Across(state) = running {
                report.rule = *position;
                state.finish(&mut report);
            }
        }
    });
    report.outcome
}
