//! Brings a package or a git repository into a temporary folder, and runs none of it. `docs/source.md` has the rules.
//!
//! ```text
//! remote ──► npm, pypi, git ──► archive ──► scratch ──► read as a folder
//! ```

mod archive;
mod git;
mod ini;
mod npm;
mod npmrc;
mod pip;
mod pypi;
mod release;
mod remote;
mod scratch;

use std::path::Path;

use assay_model::{Collected, say};
use assay_registry::transport::TransportError;

use self::remote::Origin;
pub(crate) use self::remote::Package;
pub use self::remote::Remote;
use self::scratch::Scratch;
pub(crate) use self::scratch::remove_all;
use crate::code::{self, Expectation};
use crate::config::typed;
use crate::problem::Problem;
use crate::{Group, Member, Options, Source, discover};

const DOWNLOAD_BYTES: usize = 256 << 20;
const METADATA_BYTES: usize = 128 << 20;

#[derive(Debug, thiserror::Error)]
pub(crate) enum FetchError {
    #[error("{}", say!(
        "`{0}` is not a package's name with an optional version; write {1}",
        "`{0}` no es un nombre de paquete con una versión opcional; escribe {1}",
        .0, .1
    ))]
    Spec(String, &'static str),
    #[error("{}", say!("your settings cannot be used: {0}", "no se pueden usar tus ajustes: {0}", .0))]
    Settings(String),
    #[error(transparent)]
    Transport(#[from] TransportError),
    #[error("{}", say!(
        "the registry has no package of this name; check its spelling, and your registry settings",
        "el registro no tiene ningún paquete con este nombre; comprueba cómo se escribe y tus ajustes de registro"
    ))]
    NoPackage,
    #[error("{}", say!(
        "the registry has no version that matches `{0}`",
        "el registro no tiene ninguna versión que cumpla `{0}`",
        .0
    ))]
    NoVersion(String),
    #[error("{}", say!(
        "the registry's answer is not a package's description: {0}",
        "la respuesta del registro no es la descripción de un paquete: {0}",
        .0
    ))]
    Metadata(String),
    #[error("{}", say!(
        "the registry gives no digest to check the download against",
        "el registro no da ningún resumen con el que comprobar la descarga"
    ))]
    NoDigest,
    #[error("{}", say!(
        "the download does not have the {0} digest that the registry gives",
        "la descarga no tiene el resumen {0} que da el registro",
        .0
    ))]
    Digest(&'static str),
    #[error("{}", say!(
        "the archive has an entry that leads out of its folder: {0}",
        "el archivo comprimido tiene una entrada que sale de su carpeta: {0}",
        .0
    ))]
    Escapes(String),
    #[error("{}", say!("it is past the limit of {0} {1}", "supera el límite de {0} {1}", .0, .1))]
    Limit(usize, &'static str),
    #[error("{}", say!("it cannot be unpacked: {0}", "no se puede descomprimir: {0}", .0))]
    Io(#[from] std::io::Error),
    #[error("{0}")]
    Git(String),
}

/// The configs and skills of a download, and whether the server's own target stays.
enum Brought {
    Besides(Vec<Group>),
    Instead(Vec<Group>),
}

impl Member {
    /// Gives this target with its source, and then the configs and skills that came with it. `may_go_on` is asked before
    /// the first request, and again when the exact version is known. It blocks, and cannot be called from async code.
    pub fn fetch(mut self, options: &Options, may_go_on: &dyn Fn(&mut Self) -> bool) -> Vec<Group> {
        let fetched = match self.remote.take() {
            Some(remote) if may_go_on(&mut self) => self.bring(&remote, options, may_go_on),
            _ => Ok(Brought::Besides(Vec::new())),
        };
        let others = match fetched {
            Ok(Brought::Instead(others)) => return others,
            Ok(Brought::Besides(others)) => others,
            Err(error) => {
                Problem::Fetch(error).add_to(&mut self.collected);
                Vec::new()
            }
        };
        [vec![self]].into_iter().chain(others).collect()
    }

    fn bring(
        &mut self,
        remote: &Remote,
        options: &Options,
        may_go_on: &dyn Fn(&mut Self) -> bool,
    ) -> Result<Brought, FetchError> {
        let scratch = Scratch::new()?;
        let mut tree = archive::Tree::new(scratch.path().join("tree"))?;
        let (note, expectation) = match &remote.origin {
            Origin::Git(repository) => (git::fetch(repository, &scratch, &mut tree)?, Expectation::Unknown),
            Origin::Package(package) => {
                let release = package.resolve()?;
                let exact = package.at(&release.version);
                // The package's launch was added last.
                self.collected.subjects.pop();
                self.collected.subjects.extend(typed::package(&exact));
                self.collected.notes.push(say!("the version is {}", "la versión es {}", release.version));
                if !may_go_on(self) {
                    return Ok(Brought::Besides(Vec::new()));
                }
                (release.unpack(&mut tree)?, Expectation::Package)
            }
        };
        self.collected.notes.push(note);
        let root = tree.finish(&mut self.collected.notes)?;

        let label = remote.label();
        let mut others = self.read_places(remote, &root, options);
        let expectation = if self.server.is_some() { Expectation::Listed } else { expectation };
        let mut server = self.collected.clone();
        if code::read(&root, Path::new(&label), expectation, &mut server) {
            self.collected = server;
        } else if others.is_empty() {
            Problem::BareFolder.add_to(&mut self.collected);
        } else {
            // As with a folder, its configs and skills stand for it.
            others.iter_mut().flatten().for_each(|it| it.collected.notes.extend(self.collected.notes.clone()));
            return Ok(Brought::Instead(others));
        }
        relabel(&mut self.collected, &root, &label);
        Ok(Brought::Besides(others))
    }

    fn read_places(&self, remote: &Remote, root: &Path, options: &Options) -> Vec<Group> {
        let label = &remote.label();
        let places = discover::fetched(root, label);
        let mut groups: Vec<Group> = places.iter().flat_map(|place| crate::read(place, options)).collect();
        for member in groups.iter_mut().flatten() {
            // Not even --live starts what a download names.
            member.server = None;
            member.collected.secrets.extend(self.collected.secrets.iter().cloned());
            if matches!(member.identities[..], [Source::File(_)]) {
                member.identities = vec![remote.identity()];
            }
            relabel(&mut member.collected, root, label);
        }
        groups
    }
}

/// The system's errors name the temporary folder.
fn relabel(collected: &mut Collected, root: &Path, label: &str) {
    for text in collected.errors.iter_mut().chain(&mut collected.notes) {
        *text = text.replace(&*root.to_string_lossy(), label);
    }
}
