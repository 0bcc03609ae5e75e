//! Each row of the threat table in docs/registry-format.md.

use std::io::Write;

use serde_json::json;

use super::daemons::{path_in, reply, scripted};
use super::{Team, assert_refused, version_run};

#[test]
fn an_older_index_is_refused_by_a_machine_and_by_a_lock_file() {
    let team = Team::new();
    let old = team.shop.read("site/index.json");
    team.publish("1.1.0");
    let user = team.user();
    team.shop.write("site/index.json", old);
    assert_refused(&user, "rules update", "than this machine has seen");

    let fresh = team.user_of(&team.file("site"));
    fresh.write("mcp-assay.lock", user.read("mcp-assay.lock"));
    assert_refused(&fresh, "rules sync", "than the lock file was made from");
}

#[test]
fn a_frozen_index_is_refused_until_it_is_refreshed() {
    let team = Team::new();
    let user = team.user();
    team.forge_index("index", |index| index["expires"] = "2020-01-01T00:00:00Z".into());
    assert_refused(&user, "rules sync", "expired at 2020-01-01");
    user.scan("tools.json").assert_blocks();
    team.operate("refresh site");
    user.ok("rules sync");
}

#[test]
fn files_from_elsewhere_cannot_be_mixed_in() {
    let team = Team::new();
    let user = team.user();
    team.publish("1.1.0");
    let releases = &team.payload("site/index.json")["packs"]["acme/rules"];
    let blob = |at: usize| format!("site/blobs/{}.wasm", &releases[at]["digest"].as_str().unwrap()["sha256:".len()..]);
    team.shop.write(&blob(1), team.shop.read(&blob(0)));
    assert_refused(&user, "rules update", "does not have the digest");

    team.shop.ok("registry init staging --key root.key --index-key index.key.pub");
    (0..4).for_each(|_| team.operate("refresh staging"));
    team.shop.write("site/index.json", team.shop.read("staging/index.json"));
    assert_refused(&user, "rules update", "files of another registry");
    let add = format!("registry add other {} --key {}", team.file("site"), team.file("root.key.pub"));
    assert_refused(&user, &add, "files of another registry");
    assert_refused(&user, &add.replace("other", "corp").replace("site", "staging"), "files of another registry");
    assert_refused(&user, &add.replace("root.key", "thief.key"), "no root that is signed by the key");
}

#[test]
fn a_stolen_index_key_publishes_nothing_that_runs() {
    let team = Team::new();
    let user = team.user();
    let honest = team.shop.read("site/index.json");
    let forged = team.build("1.1.0", "index", |_| ());
    team.shop
        .run(&format!("registry publish site {forged} --key index.key"))
        .expect(2, &["no key that the registry vouches for"]);
    team.shop
        .run("registry rotate site --key index.key --vouch acme=index.key.pub")
        .expect(2, &["needs 1 of the current root keys"]);

    let other_pack = team.build("1.1.0", "acme", |manifest| manifest.name = "acme/other".into());
    for (file, cause) in
        [(&*forged, "no trusted key"), (&other_pack, "another pack"), ("acme.rules-1.0.0.wasm", "or version")]
    {
        team.forge_listing(team.forge_release(file, "1.1.0"));
        assert_refused(&user, "rules update", cause);
        team.shop.write("site/index.json", &honest);
    }
    let rebuilt = team.forge_release(&team.build("1.0.0", "acme", |it| it.description.push('!')), "1.0.0");
    team.forge_index("index", |index| index["packs"]["acme/rules"] = json!([rebuilt]));
    for line in ["rules sync", "rules update", "rules add acme/rules"] {
        assert_refused(&user, line, "a published version never changes");
    }
    team.forge_index("thief", |_| ());
    assert_refused(&user, "rules sync", "not signed by its index key");
    team.shop.run("registry refresh site --key root.key").expect(2, &["restore it from a backup"]);
}

#[test]
fn a_rotation_undoes_what_a_thief_of_the_index_key_signed() {
    let team = Team::new();
    let user = team.user();
    let honest = team.shop.read("site/index.json");
    team.forge_index("index", |index| {
        index["sequence"] = u64::MAX.into();
        index["packs"]["acme/rules"][0]["status"] = "revoked".into();
    });
    let stolen = team.shop.read("site/index.json");
    user.run("rules sync").expect(2, &["revoked"]);

    team.shop.write("site/index.json", honest);
    team.shop.ok("registry rotate site --key root.key --index-key none");
    user.ok("rules sync");
    team.shop.write("site/index.json", stolen);
    assert_refused(&user, "rules sync", "rollback");
}

#[test]
fn a_root_needs_the_old_and_the_new_threshold_of_distinct_keys() {
    let team = Team::new();
    team.shop.ok("registry rotate site --key root.key --new-key policy.key --root-key root.key.pub --threshold 2");
    team.shop
        .run("registry rotate site --key root.key --key root.key --threshold 1")
        .expect(2, &["needs 2 of the current"]);
    let user = team.user();
    let attempt = |root_keys: &[&str], threshold: usize, signers: &[&str]| {
        let mut root = team.payload("site/2.root.json");
        (root["number"], root["threshold"]) = (3.into(), threshold.into());
        root["root_keys"] = root_keys.iter().map(|name| team.key_id(name)).collect();
        let digest = team.seal("site/3.root.json", "root.v1", &root, signers);
        team.forge_index("index", |index| (index["root"], index["root_digest"]) = (3.into(), json!(digest)));
    };
    for (root_keys, threshold, signers, cause) in [
        (&["thief"][..], 1, &["thief"][..], "0 of the 2 signatures that the previous"),
        (&["thief"], 1, &["thief", "root", "root"], "1 of the 2 signatures that the previous"),
        (&["thief"], 1, &["root", "policy"], "0 of the 1 signatures that the root's own"),
        (&["thief", "thief"], 2, &["root", "policy", "thief", "thief"], "number of distinct root keys"),
        (&["thief"], 0, &["root", "policy"], "threshold must be from 1"),
    ] {
        attempt(root_keys, threshold, signers);
        assert_refused(&user, "rules sync", cause);
    }
    attempt(&["acme"], 1, &["root", "policy", "acme"]);
    user.ok("rules sync");
}

#[test]
fn a_publishers_key_that_the_root_drops_stops_its_packs() {
    let team = Team::new();
    let user = team.user();
    team.shop.ok("registry rotate site --key root.key --distrust acme=acme.key.pub");
    for line in ["rules sync", "scan tools.json"] {
        user.run(line).expect(2, &["no trusted key"]);
    }
}

#[test]
fn endless_and_cut_off_downloads_are_refused() {
    for (file, is_endless, cause) in [
        ("index.json", true, "longer than the limit of 33554432 bytes"),
        ("2.root.json", true, "longer than the limit of 1048576 bytes"),
        ("blobs/", true, "longer than the limit"),
        ("blobs/", false, "cut short"),
    ] {
        let team = Team::new();
        let (site, armed) = (team.shop.path("site"), team.shop.path("armed"));
        let user = team.user_of(&scripted(move |head, stream| {
            let bytes = std::fs::read(site.join(path_in(head))).unwrap();
            let is_attacked = armed.exists() && path_in(head).starts_with(file);
            reply(stream, "200 OK", &bytes[..bytes.len() - usize::from(is_attacked)]);
            // Twice the largest limit.
            (0..1024).take_while(|_| is_attacked && is_endless && stream.write_all(&[b' '; 1 << 16]).is_ok()).count();
        }));
        team.shop.write("armed", "");
        if file.contains("root") {
            team.shop.ok("registry rotate site --key root.key --vouch beta=thief.key.pub");
        }
        assert_refused(&user, "rules add acme/rules", cause);
    }
}

#[test]
fn a_yanked_release_is_not_chosen_and_a_revoked_one_never_runs() {
    let team = Team::new();
    team.publish("1.1.0");
    let user = team.user();
    user.ok("rules vendor");
    team.operate("yank site acme/rules@1.1.0");
    let other = team.user_of(&team.file("site"));
    assert_refused(&other, "rules add acme/rules@1.1.0", "yanked or revoked");
    other.run("rules add acme/rules").expect(0, &["Added acme/rules 1.0.0"]);
    team.operate("yank site acme/rules@1.1.0 --undo");
    other.run("rules update").expect(0, &["1.0.0 -> 1.1.0"]);

    team.operate("revoke site acme/rules@1.1.0 --reason leaks");
    team.shop.run("registry yank site acme/rules@1.1.0 --undo --key index.key").expect(2, &["cannot be undone"]);
    let lock = user.read("mcp-assay.lock");
    user.run("rules sync").expect(2, &["1.1.0 is revoked by the registry `corp` (leaks)"]);
    assert_eq!(user.read("mcp-assay.lock"), lock);
    team.shop.ok("pack sign acme.rules-1.1.0.wasm --key thief.key");
    let countersigned = team.file("acme.rules-1.1.0.wasm");
    team.forge_index("index", |index| index["packs"]["acme/rules"][1]["status"] = "active".into());
    for line in [
        "rules sync",
        "rules vendor",
        "scan tools.json",
        &format!("scan tools.json --no-settings --pack {countersigned}"),
    ] {
        assert_refused(&user, line, "is revoked");
    }
    user.ok("rules update");
    assert_eq!(version_run(&user, "acme/rules").unwrap(), "1.0.0");
}

#[test]
fn no_name_leaves_its_folder() {
    let team = Team::new();
    let user = team.user();
    assert_refused(&user, "rules add ../../rules", "publisher/name");
    assert_refused(&user, "rules add oci://127.0.0.1:1/../rules", "oci://HOST/REPOSITORY");
    assert_refused(
        &user,
        &format!("registry add ../up {} --key {}", team.file("site"), team.file("root.key.pub")),
        "lower-case",
    );
    assert_refused(&user, "registry remove ../trust", "there is no registry");

    let lock = String::from_utf8(user.read("mcp-assay.lock")).unwrap();
    for (old, new) in [("\"acme/rules", "\"../../rules"), ("\"1.0.0", "\"1.0.0+/../.."), ("sha256:", "sha256:../")] {
        user.write("mcp-assay.lock", lock.replace(old, new));
        ["rules sync", "rules vendor", "scan tools.json"]
            .iter()
            .for_each(|line| assert_refused(&user, line, "is damaged"));
    }
    user.write("mcp-assay.lock", lock);
    team.forge_index("index", |index| index["packs"]["acme/../../x"] = index["packs"]["acme/rules"].clone());
    assert_refused(&user, "rules update", "is not a pack's name");
}

#[test]
fn a_policy_that_is_missing_altered_or_older_fails_closed() {
    let team = Team::new();
    let runner = team.enrolled_at(&team.file("site"));
    assert_refused(&runner, "rules sync", "its registry has none");
    team.publish_policy(1, "");
    let first = team.payload("site/index.json")["policy"].clone();
    team.publish_policy(2, "[packs.\"acme/rules\"]\n");
    runner.ok("rules sync");

    team.shop.write("policy.toml", "version = 1\nname = 'lax'\nserial = 3\nexpires = 2999-01-01\n");
    team.shop.ok("policy sign policy.toml --key index.key --out policy.json");
    team.shop.ok("policy publish site policy.json --key index.key");
    assert_refused(&runner, "rules sync", "policy is refused");
    team.forge_index("index", |index| index["policy"] = first);
    assert_refused(&runner, "rules sync", "serial 1, and this machine has seen 2");
    runner.scan("tools.json").assert_blocks();

    let mut copy: serde_json::Value = serde_json::from_slice(&runner.read("../home/policy.json")).unwrap();
    copy["packs"] = json!([]);
    runner.write("../home/policy.json", copy.to_string());
    runner.run("scan tools.json").expect(2, &["acme/rules"]);
    copy["signed"] = String::from_utf8(team.shop.read("policy.json")).unwrap().into();
    runner.write("../home/policy.json", copy.to_string());
    runner.run("scan tools.json").expect(2, &["copy of the policy cannot be used"]);
    runner.run("doctor -- true").expect(1, &["fail settings", "copy of the policy", "server/admission not tried"]);
}
