//! OAuth logins, through rmcp. The server chooses every address on the way, and is not trusted with any of them.
//!
//! - `discovery` finds the authorization server, and `guard` decides which requests may be made for it.
//! - `grant` gets the first tokens, with `callback` for the browser's return, and `renewal` the later ones.
//!   `assertion` signs for a client that has a key instead of a secret.
//! - `published` reads the same metadata as it is written, for the packs to judge.
//! - `store` keeps one [`Login`] for each URL.

mod assertion;
mod callback;
mod discovery;
mod error;
mod grant;
mod guard;
mod login;
mod published;
mod renewal;
mod store;

pub use error::LoginError;
pub use grant::{Flow, LoginRequest, Registration};
pub use login::{Login, LoginSummary};
pub use published::{Published, published};
pub use store::Logins;
