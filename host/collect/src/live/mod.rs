//! Running servers: `survey` asks, `pages` follows cursors, and `versions` and `server` turn the answers into subjects.

mod authorization;
mod pages;
mod server;
mod survey;
mod versions;

use assay_client::{Client, Endpoint, Transport};
use assay_model::Collected;

pub use self::pages::list_tools;
use self::survey::Survey;
use crate::facts::Facts;
use crate::list::List;
use crate::problem::Problem;
use crate::{CommandLineError, Connection, Options, Source};

impl Connection {
    /// How to reach the server, with the token of a stored login, which is added to the secrets of `collected`.
    pub fn endpoint(&self, options: &Options, collected: &mut Collected) -> Result<Endpoint, String> {
        let options = self.options(options);
        collected.secrets.extend_from_slice(&self.secrets);
        let endpoint = match &self.source {
            Source::Url(url) => authorization::endpoint(url, &options, collected),
            Source::Command(words) => command(words, &options),
            Source::File(_) | Source::Stdin | Source::Remote(_) => Err(CommandLineError::Empty.into()),
        };
        endpoint.map_err(|problem| problem.to_string())
    }
}

pub(crate) fn collect(source: &Source, options: &Options, collected: &mut Collected) {
    let asked = match source {
        Source::Url(url) => authorization::ask_url(url, options, collected),
        Source::Command(words) => command(words, options).and_then(|endpoint| ask(endpoint, options, collected)),
        Source::File(_) | Source::Stdin | Source::Remote(_) => return,
    };
    add(asked, collected);
}

fn command(words: &[String], options: &Options) -> Result<Endpoint, Problem> {
    let (program, arguments) = words.split_first().ok_or(CommandLineError::Empty)?;
    Ok(Endpoint::Command {
        program: program.clone(),
        arguments: arguments.into(),
        env: options.env.clone(),
        cwd: options.cwd.clone(),
        sandbox: options.sandbox.clone(),
    })
}

/// What one visit to a server found.
struct Asked {
    survey: Survey,
    facts: Facts,
}

fn ask(endpoint: Endpoint, options: &Options, collected: &mut Collected) -> Result<Asked, Problem> {
    let mut facts = Facts::new();
    facts.set("live", true);
    facts.set("source", options.source.clone());
    facts.set("bind_address", options.bind_address.clone());

    let mut survey = Survey::default();
    let asked = assay_client::block_on(async {
        match Client::new(endpoint, options.timeout) {
            Ok(mut client) => {
                survey.run(&mut client, options).await;
                facts.set("transport", transport_name(client.connection.transport()));
                server::set_observed(&mut facts, client.connection.observed());
                collected.secrets.extend_from_slice(&client.connection.observed().session_ids);
                client.connection.close().await;
            }
            Err(error) => survey.problems.push(error.into()),
        }
    });
    asked.map_err(Problem::Runtime)?;
    Ok(Asked { survey, facts })
}

fn add(asked: Result<Asked, Problem>, collected: &mut Collected) {
    let Asked { mut survey, facts } = match asked {
        Ok(asked) => asked,
        Err(problem) => return problem.add_to(collected),
    };
    // Which era is listed first depends on how fast the server starts. The result must not.
    survey.sessions.sort_by_key(|session| session.era);
    survey.listings.sort_by_key(|listing| listing.era);
    for list in List::ALL {
        versions::add(list, &survey.listings, collected);
    }
    server::add(&survey, facts, collected);
    survey.problems.into_iter().for_each(|problem| problem.add_to(collected));
}

fn transport_name(transport: Transport) -> &'static str {
    match transport {
        Transport::Stdio => "stdio",
        Transport::Http => "http",
        Transport::Sse => "sse",
    }
}
