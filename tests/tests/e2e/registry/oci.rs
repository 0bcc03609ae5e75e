//! Packs in a real OCI registry.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde_json::json;

use super::daemons::Daemon;
use super::{Team, assert_refused, version_run};
use crate::workshop::Workshop;

fn trusting(team: &Team) -> Workshop {
    let user = Workshop::with_kept_pack();
    user.ok(&format!("trust add acme {}", team.file("acme.key.pub")));
    user
}

#[test]
fn a_pack_travels_through_an_oci_registry_under_the_same_signature_check() {
    let (team, registry) = (Team::new(), Daemon::oci_registry());
    let place = format!("oci://127.0.0.1:{}/acme/rules", registry.port);
    let pushed = team.shop.ok(&format!("pack push acme.rules-1.0.0.wasm {place}")).stdout;
    let manifest = pushed.split_whitespace().last().unwrap();
    assert_refused(&Workshop::with_kept_pack(), &format!("rules add {place}"), "no trusted key");

    let user = trusting(&team);
    user.run(&format!("rules add {place}")).expect(0, &["Added acme/rules 1.0.0"]);
    let clean = trusting(&team);
    clean.write("mcp-assay.lock", user.read("mcp-assay.lock"));
    team.shop.ok(&format!("pack push {} {place}", team.build("1.10.0+b7", "acme", |_| ())));
    clean.ok("rules sync");
    assert_eq!(version_run(&clean, "acme/rules").unwrap(), "1.0.0");
    user.run("rules update").expect(0, &["1.0.0 -> 1.10.0+b7"]);
    user.run(&format!("rules add {place}@{manifest}")).expect(0, &["-> 1.0.0"]);

    let forged = team.build("1.10.0+b7", "thief", |_| ());
    team.shop.run(&format!("pack push {forged} {place}")).expect(2, &["a version never changes"]);
    let move_tag = |file: &str| team.shop.ok(&format!("pack push {file} {place}:stable"));
    move_tag("acme.rules-1.0.0.wasm");
    user.ok(&format!("rules add {place}:stable"));
    for (file, cause) in [
        (forged, "no trusted key"),
        (team.build("0.9.0", "acme", |_| ()), "rollback"),
        (team.build("2.0.0", "acme", |it| it.name = "acme/other".into()), "another pack"),
        (team.build("1.0.0", "acme", |it| it.description.push('!')), "never changes"),
    ] {
        move_tag(&file);
        assert_refused(&user, "rules update", cause);
    }
}

#[test]
fn dockers_login_answers_basic_and_bearer_challenges() {
    let (team, registry) = (Team::new(), Daemon::oci_registry());
    let login = BASE64_STANDARD.encode("ci:made-up-password");
    let bearer = r#"Bearer realm="http://$http_host/token",service="test",scope="repository:acme/rules:pull,push""#;
    for (challenge, answer) in
        [(r#"Basic realm="test""#, format!("Basic {login}")), (bearer, "Bearer issued".to_owned())]
    {
        let server = format!(
            r#"location /token {{
                   if ($http_authorization != 'Basic {login}') {{ return 401; }}
                   if ($arg_service != test) {{ return 400; }}
                   return 200 '{{"token": "issued"}}';
               }}
               location /v2/ {{
                   if ($http_authorization != '{answer}') {{ add_header WWW-Authenticate '{challenge}' always; return 401; }}
                   proxy_pass {};
               }}"#,
            registry.url()
        );
        let gate = Daemon::nginx("", &server);
        let host = format!("127.0.0.1:{}", gate.port);
        let user = trusting(&team).with_variable("DOCKER_CONFIG", "docker");
        let push = format!("pack push {} oci://{host}/acme/rules", team.file("acme.rules-1.0.0.wasm"));
        assert_refused(&user, &push, "docker login");
        user.write("docker/config.json", json!({"auths": {&host: {"auth": login}}}).to_string());
        user.ok(&push);
        user.ok(&format!("rules add oci://{host}/acme/rules:1.0.0"));
    }
}

#[test]
fn a_relative_address_starts_from_where_a_redirect_led() {
    let (team, registry) = (Team::new(), Daemon::oci_registry());
    let server = format!(
        r#"location = /v2/acme/nextjs/blobs/uploads/ {{ return 307 /uploads/; }}
           location /uploads/ {{ proxy_pass {0}/v2/acme/nextjs/blobs/uploads/; proxy_redirect ~/uploads/(.*)$ $1; }}
           location /v2/acme/nextjs/blobs/uploads/ {{ return 404; }}
           location = /v2/acme/nextjs/tags/list {{ return 307 /tags/first; }}
           location = /tags/first {{
               add_header Link '</v2/acme/nextjs/tags/list>; rel="first", <second>; rel="next"';
               return 200 '{{"tags": ["0.9.0"]}}';
           }}
           location = /tags/second {{ return 200 '{{"tags": ["1.0.0"]}}'; }}
           location /v2/ {{ proxy_pass {0}; }}"#,
        registry.url()
    );
    let gate = Daemon::nginx("", &server);
    let place = format!("oci://127.0.0.1:{}/acme/nextjs", gate.port);
    team.shop.ok(&format!("pack push acme.rules-1.0.0.wasm {place}"));
    trusting(&team).run(&format!("rules add {place}")).expect(0, &["Added acme/rules 1.0.0"]);
}
