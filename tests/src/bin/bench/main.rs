//! Times the `mcp-assay` binary as users call it. `docs/figures.md` has the results.
//!
//! Usage: `bench BINARY [GROUP...]`, or `bench --source-trees FOLDER` to write the input of the group `source`

mod crowds;
mod desk;
mod fleet;
mod gauge;
mod limits;
mod listings;
mod lsp;
mod machine;
mod proxy;
mod registry;
mod scan;
mod source;
mod stress;

use std::error::Error;

use crate::desk::Desk;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;
type Group = fn(&Desk) -> Outcome;

const GROUPS: &[(&str, Group)] = &[
    ("listings", scan::listings),
    ("formats", scan::formats),
    ("added-pack", scan::added_pack),
    ("skills", scan::skills),
    ("live", scan::live),
    ("fleet", fleet::run),
    ("crowds", crowds::run),
    ("limits", limits::run),
    ("lsp", lsp::run),
    ("machine", machine::run),
    ("proxy", proxy::run),
    ("registry", registry::run),
    ("source", source::run),
    ("stress", stress::run),
];

fn main() -> Outcome {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match &arguments[..] {
        [flag, folder] if flag == "--source-trees" => return source::write_trees(folder.as_ref()),
        [flag, program, arguments @ ..] if flag == gauge::FLAG => return gauge::main(program, arguments),
        _ => {}
    }
    let (binary, wanted) = arguments.split_first().ok_or("usage: bench BINARY [GROUP...]")?;
    if let Some(unknown) = wanted.iter().find(|wanted| GROUPS.iter().all(|(name, _)| name != wanted)) {
        return Err(format!("there is no group `{unknown}`").into());
    }
    let mut groups = GROUPS.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|it| it == name));
    groups.try_for_each(|(_, run)| run(&Desk::new(binary.as_ref())?))
}
