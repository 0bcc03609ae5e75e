//! `select`, `ignore` and `deny`.

use assay_model::{Kind, say};

use super::{Layers, Provenance, origin};
use crate::catalog::{Scope, Selection};
use crate::settings_file::Word;
use crate::{ScanError, SettingsFile};

/// What one file, or the flags, says.
struct Lists {
    select: Vec<Selection>,
    ignore: Vec<Selection>,
    deny: Vec<Selection>,
}

impl Layers<'_> {
    /// By rule, whether it is on; and the denials.
    pub(super) fn rules(&self, provenance: &mut Provenance) -> Result<(Vec<bool>, Vec<Selection>), ScanError> {
        let count = self.catalog.rules.len();
        // By rule: the layer that switched it off. The flags are the last.
        let mut off: Vec<Option<usize>> = vec![None; count];
        let mut denied = Vec::new();
        for (layer, file) in self.files.iter().map(|file| Some(&**file)).chain([None]).enumerate() {
            let (Lists { select, ignore, deny }, origin) = (self.lists(file)?, origin(file));
            deny.iter().for_each(|it| provenance.chose("deny", &it.name, origin));
            if !select.is_empty() {
                off.fill(Some(layer));
                select.iter().flat_map(|it| &it.rules).for_each(|rule| off[*rule] = None);
                provenance.choices.retain(|row| row.name != "select" && row.name != "ignore");
                provenance.chose("select", select.iter().map(|it| &*it.name).collect::<Vec<_>>().join(", "), origin);
            }
            ignore.iter().flat_map(|it| &it.rules).for_each(|rule| off[*rule] = Some(layer));
            ignore.iter().for_each(|it| provenance.chose("ignore", &it.name, origin));
            denied.extend(deny.into_iter().map(|denial| (layer, denial)));
        }
        self.keep_on(&mut off, provenance);
        provenance.switched_off_by = off.iter().flatten().copied().collect();
        if !off.contains(&None) {
            return Err(ScanError::NoRules);
        }

        let mut denials: Vec<Selection> = Vec::new();
        for (layer, denial) in denied {
            let is_off = !denial.rules.is_empty() && denial.rules.iter().all(|rule| off[*rule].is_some());
            // A higher layer wins over a denial. Anything else is a contradiction.
            if is_off && denial.rules.iter().all(|rule| off[*rule] <= Some(layer)) {
                return Err(ScanError::DeniedButOff(denial.name));
            }
            if !is_off && denials.iter().all(|known| known.name != denial.name) {
                denials.push(denial);
            }
        }
        Ok((off.iter().map(Option::is_none).collect(), denials))
    }

    /// Switches on again what the policy locks, and the threats and denied rules that a found file switched off.
    fn keep_on(&self, off: &mut [Option<usize>], provenance: &mut Provenance) {
        for (layer, file) in self.files.iter().enumerate().filter(|(_, file)| file.is_found()) {
            let Some(own) = self.without_found else { continue };
            let is_kept = |rule: usize| {
                let is_denied = own.denials.iter().any(|denial| denial.rules.contains(&rule));
                own.enabled[rule] && (self.catalog.rules[rule].kind == Kind::Threat || is_denied)
            };
            let kept: Vec<usize> = (0..off.len()).filter(|rule| off[*rule] == Some(layer) && is_kept(*rule)).collect();
            kept.iter().for_each(|rule| off[*rule] = None);
            if let Some(first) = kept.first().map(|rule| &self.catalog.rules[*rule].id) {
                let others =
                    if kept.len() > 1 { say!(" and {} more", " y {} más", kept.len() - 1) } else { String::new() };
                let what = say!(
                    "switch off rules that find threats or that you deny (`{first}`{others})",
                    "desactivar reglas que detectan amenazas o que tú vetas (`{first}`{others})"
                );
                provenance.warnings.push(file.refusal(what));
            }
        }
        if let Some(imposed) = self.imposed {
            off.iter_mut().zip(&imposed.enabled).filter(|(_, locked)| **locked).for_each(|(off, _)| *off = None);
        }
    }

    fn lists(&self, file: Option<&SettingsFile>) -> Result<Lists, ScanError> {
        let Some(file) = file else {
            let all = |names: &[String], scope| -> Result<Vec<_>, ScanError> {
                names.iter().map(|name| self.catalog.select(name, scope)).collect()
            };
            let flags = self.settings;
            let (select, ignore) = (all(&flags.select, Scope::Pack)?, all(&flags.ignore, Scope::Pack)?);
            return Ok(Lists { select, ignore, deny: all(&flags.deny, Scope::Kind)? });
        };
        let all = |words: &[Word], scope| -> Result<Vec<_>, ScanError> {
            let select = |it: &Word| self.catalog.select(&it.text, scope).map_err(|error| file.error(it.offset, error));
            // A file serves the runs without a model too.
            let applies = |it: &&Word| self.settings.llm.is_some() || !crate::review::is_named(&it.text);
            words.iter().filter(applies).map(select).collect()
        };
        let written = &file.options;
        let (select, ignore) = (all(&written.select, Scope::Pack)?, all(&written.ignore, Scope::Pack)?);
        Ok(Lists { select, ignore, deny: all(&written.deny, Scope::Kind)? })
    }
}
