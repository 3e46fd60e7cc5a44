//! Builds the games for WebAssembly into `page/build`, and serves the page. With `build`, it stops after building.

use std::path::{Component, Path};
use std::process::Command;

use tiny_http::{Header, Response, Server};

type Outcome = Result<(), Box<dyn std::error::Error + Send + Sync>>;

const TARGET: &str = "wasm32-unknown-unknown";
const PORT: &str = "8080";

fn build(web: &Path) -> Outcome {
    let target = web.join("target");
    let mut cargo = Command::new("cargo");
    cargo.args(["build", "--release", "-p", "wheelman-games", "--target", TARGET, "--target-dir"]).arg(&target);
    if !cargo.current_dir(web).status()?.success() {
        return Err(format!("the games did not build; `rustup target add {TARGET}` installs what they need").into());
    }
    let mut bindings = wasm_bindgen_cli_support::Bindgen::new();
    bindings
        .input_path(target.join(TARGET).join("release/wheelman_games.wasm"))
        .web(true)?
        .omit_default_module_path(false)
        .remove_name_section(true);
    Ok(bindings.generate(web.join("page/build"))?)
}

fn serve(page: &Path, port: &str) -> Outcome {
    let server = Server::http(format!("127.0.0.1:{port}")).map_err(|cause| format!("port {port}: {cause}"))?;
    println!("Play at http://{}", server.server_addr());
    for request in server.incoming_requests() {
        let name = request.url().split('?').next().unwrap_or_default().trim_start_matches('/');
        let name = Path::new(if name.is_empty() { "index.html" } else { name });
        let kind = match name.extension().and_then(|extension| extension.to_str()) {
            Some("wasm") => "application/wasm",
            Some("js") => "text/javascript",
            _ => "text/html; charset=utf-8",
        };
        let is_inside = name.components().all(|part| matches!(part, Component::Normal(_)));
        let response = match is_inside.then(|| std::fs::read(page.join(name)).ok()).flatten() {
            Some(bytes) => Response::from_data(bytes),
            None => Response::from_data("not found").with_status_code(404),
        };
        let header = Header::from_bytes("Content-Type", kind).map_err(|()| "a bad header")?;
        // A browser that has gone is no reason to stop.
        let _ = request.respond(response.with_header(header));
    }
    Ok(())
}

fn main() -> Outcome {
    let web = Path::new(env!("CARGO_MANIFEST_DIR"));
    build(web)?;
    match std::env::args().nth(1).as_deref() {
        Some("build") => Ok(()),
        port => serve(&web.join("page"), port.unwrap_or(PORT)),
    }
}
