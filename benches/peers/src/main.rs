//! Runs wheelman beside landmass. Name `routes` or `driving` to run only that.

mod driving;
mod peer;
mod routes;
#[path = "../../town/mod.rs"]
mod town;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    match std::env::args().nth(1).as_deref() {
        Some("routes") => routes::compare(),
        Some("driving") => driving::compare(),
        Some(other) => Err(format!("no comparison `{other}`: there are routes, driving").into()),
        None => routes::compare().and_then(|()| driving::compare()),
    }
}
