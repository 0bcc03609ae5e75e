//! Asking for a tool's arguments, one at a time.

use assay_probe::form::{Form, Question};
use assay_report::escape::clipped;
use assay_report::terminal;
use assay_scan::Admitted;
use rustyline::completion::Pair;
use serde_json::Value;

use super::words;
use crate::console;
use crate::editor::{Complete, Editor, Input};

const LONGEST_NAME: usize = 40;
const LONGEST_HINT: usize = 400;

/// The whole answers that Tab offers.
pub(super) struct Choices(pub(super) Vec<String>);

impl Complete for Choices {
    fn complete(&self, typed: &str) -> (usize, Vec<Pair>) {
        let matching = self.0.iter().filter(|choice| choice.starts_with(typed));
        (0, matching.map(|choice| Pair { display: choice.clone(), replacement: choice.clone() }).collect())
    }
}

/// None when the user gives up. Off a terminal a wrong answer is an error, or else later lines would be misread.
pub(super) fn fill(
    form: &Form,
    editor: &mut Editor<Choices>,
    admitted: &Admitted<'_>,
    is_attended: bool,
) -> anyhow::Result<Option<Value>> {
    let mut arguments = form.blank.clone();
    for question in &form.questions {
        let texts = [vec![question.path.join("."), hint(question)], question.choices()].concat();
        let masked = admitted.mask(&texts.iter().map(String::as_str).collect::<Vec<_>>());
        let name = clipped(&masked[0], LONGEST_NAME);
        if is_attended {
            let row = (name.to_string(), clipped(&masked[1], LONGEST_HINT).into_owned());
            console::notice(&terminal::columns(&[row], console::stderr_width()));
        }
        loop {
            let answer = match editor.read(&format!("  {name}>"), Some(Choices(masked[2..].to_vec())))? {
                Input::Line(answer) => answer,
                _ if is_attended => return Ok(None),
                _ => anyhow::bail!(words::input_ended()),
            };
            let objection = match take(form, question, &answer, &arguments) {
                Ok(filled) => {
                    arguments = filled;
                    break;
                }
                Err(objection) => admitted.mask(&[&objection]).concat(),
            };
            anyhow::ensure!(is_attended, "{name}: {objection}");
            console::error(&clipped(&objection, LONGEST_HINT).replace('\n', " "));
        }
    }
    Ok(Some(arguments))
}

/// The arguments with this answer in them.
fn take(form: &Form, question: &Question, answer: &str, arguments: &Value) -> Result<Value, String> {
    let mut filled = arguments.clone();
    let value = match answer {
        "" if !question.is_required => return Ok(filled),
        "" => question.default().cloned().ok_or_else(words::answer_needed)?,
        _ => question.read(answer),
    };
    question.put(value, &mut filled);
    match form.objections(&filled, Some(question)).join("; ") {
        none if none.is_empty() => Ok(filled),
        causes => Err(words::refused_by_schema(causes)),
    }
}

fn hint(question: &Question) -> String {
    let choices = question.choices();
    let facts = [
        Some(if choices.is_empty() { question.kind().to_owned() } else { choices.join(" | ") }),
        (question.kind() == "array").then(words::as_list),
        (question.kind() == "object").then(words::as_json),
        Some(if question.is_required { words::required() } else { words::optional() }),
        question.default().map(words::by_default),
    ];
    let facts = facts.into_iter().flatten().collect::<Vec<_>>().join(", ");
    let description = question.schema["description"].as_str().unwrap_or_default();
    format!("({facts}) {}", description.split_whitespace().collect::<Vec<_>>().join(" "))
}
