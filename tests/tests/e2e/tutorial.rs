//! Follows docs/writing-rules.md in an empty folder.
//!
//! Each line of an `sh` block is run, and each line of a `text` block must be in what the block before it printed,
//! with `…` for anything. A block with a `title` is that file, or a change to it.

use crate::support::repository;
use crate::workshop::{Ran, Workshop};

fn apply(diff: &str, mut text: String) -> String {
    for change in diff.split("\n\n") {
        let side = |sign| change.lines().filter_map(|line| line.strip_prefix(sign)).collect::<Vec<_>>().join("\n");
        assert_eq!(text.matches(&side('-')).count(), 1, "{change}");
        text = text.replace(&side('-'), &side('+'));
    }
    text
}

#[test]
fn the_tutorial_works_word_for_word() {
    let page = std::fs::read_to_string(repository().join("docs/writing-rules.md")).unwrap();
    let steps = page.split("\n## The other languages").next().unwrap();
    let shop = Workshop::new();
    let read = |name: &str| String::from_utf8(shop.read(name)).unwrap();
    let mut printed = String::new();
    for block in steps.split("```").skip(1).step_by(2) {
        let (info, body) = block.split_once('\n').unwrap();
        match info.split_once(" title=").map_or((info, ""), |(kind, title)| (kind, title.trim_matches('"'))) {
            ("sh", _) => {
                printed.clear();
                for line in body.lines() {
                    let code = line.split_once("# exits with ").map_or(0, |(_, code)| code.parse().unwrap());
                    printed += &Ran::of(shop.program("sh").args(["-c", line])).expect(code, &[]).printed;
                }
            }
            ("text", _) => {
                for part in body.lines().flat_map(|line| line.split('…')) {
                    assert!(printed.contains(part.trim()), "the tutorial shows `{part}`, but it printed:\n{printed}");
                }
            }
            ("rust", "") => assert!(read("acme-rules/src/lib.rs").contains(body), "the template lacks:\n{body}"),
            ("diff", file) => shop.write(file, apply(body, read(file))),
            (_, file) => shop.write(file, body),
        }
    }
    assert!(printed.contains("acme/rules/internal-host") && printed.contains("acme/rules/missing-ticket"), "{printed}");
}
