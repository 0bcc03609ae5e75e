use std::fs;
use std::path::Path;

use assay_registry::Digest;

use super::{AuditError, AuditLog, Break, Fault, Verified, verify};
use crate::{Event, Sink};

fn write(path: &Path, count: usize) {
    let log = AuditLog::open(path, "notes").unwrap();
    (0..count).for_each(|_| log.record(&Event::sample("caf\u{e9} \u{202e}\n\",\"hash\":\"")).unwrap());
}

fn checked(path: &Path) -> Verified {
    verify(fs::File::open(path).unwrap(), None).unwrap()
}

fn lines(count: usize) -> Vec<String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    write(file.path(), count);
    fs::read_to_string(&file).unwrap().split_inclusive('\n').map(str::to_owned).collect()
}

#[test]
fn each_line_is_json_with_the_documented_hash() {
    let mut before = String::new();
    for (index, line) in lines(3).iter().enumerate() {
        let entry: serde_json::Value = serde_json::from_str(line).unwrap();
        assert_eq!([&entry["version"], &entry["entry"]], [1, index + 1].map(serde_json::Value::from).each_ref());
        assert!(line.contains(r"\u202e") && entry["server"] == "notes");
        before = Digest::of((before + line.rsplit_once(",\"hash\":").unwrap().0).as_bytes()).to_string();
        assert_eq!(entry["hash"], before);
    }
}

#[test]
fn each_kind_of_edit_is_named_with_its_line() {
    type Edit = fn(&mut Vec<String>);
    let edits: [(Edit, u64, Fault); 10] = [
        (|it| it[2] = it[2].replace("passed", "refused"), 3, Fault::Changed),
        (|it| it[4] = it[4].replace("passed", "refused"), 5, Fault::Changed),
        (|it| it[2] = it[2].replace(r#""entry":3"#, r#""entry":9"#), 3, Fault::Changed),
        (|it| it[0] = "{}\n".into(), 1, Fault::Changed),
        (|it| drop(it.drain(1..3)), 2, Fault::Removed { expected: 2, found: 4 }),
        (|it| drop(it.remove(0)), 1, Fault::Removed { expected: 1, found: 2 }),
        (|it| it.insert(2, it[2].replace("passed", "refused")), 3, Fault::Inserted),
        (|it| it.insert(2, "a note\n".into()), 3, Fault::Inserted),
        (|it| it.push(it[0].clone()), 6, Fault::Inserted),
        (|it| it.swap(1, 3), 2, Fault::Reordered { rightful: 4 }),
    ];
    for (edit, line, fault) in edits {
        let mut log = lines(5);
        edit(&mut log);
        let verified = verify(log.concat().as_bytes(), None).unwrap();
        assert_eq!((verified.broken, verified.entries), (Some(Break { line, fault }), line - 1));
    }
}

#[test]
fn no_changed_byte_goes_unnoticed() {
    let log = lines(2).concat().into_bytes();
    let last = verify(&*log, None).unwrap().last_hash;
    for at in 0..log.len() {
        let mut changed = log.clone();
        changed[at] ^= 1;
        assert!(!verify(&*changed, last).is_ok_and(|it| it.broken.is_none() && it.known_entry.is_some()), "{at}");
    }
}

#[test]
fn an_earlier_hash_shows_a_lost_end() {
    let log = lines(4);
    let third = verify(log[..3].concat().as_bytes(), None).unwrap().last_hash;
    let found = |count: usize| verify(log[..count].concat().as_bytes(), third).unwrap().known_entry;
    assert_eq!([4, 3, 2, 0].map(found), [Some(3), Some(3), None, None]);
}

#[test]
fn a_copy_saved_on_windows_has_the_same_hash() {
    let log = lines(3).concat();
    let saved = format!("\u{feff}{}\r\n", log.replace('\n', "\r\n"));
    let wide: Vec<u8> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for copy in [saved.as_bytes(), &wide, log.trim_end().as_bytes()] {
        assert_eq!(verify(copy, None).unwrap(), verify(log.as_bytes(), None).unwrap());
    }
}

#[test]
fn the_chain_goes_on_after_a_kill_at_any_byte() {
    let (log, file) = (lines(2), tempfile::NamedTempFile::new().unwrap());
    let whole = log.concat();
    for end in 0..=whole.len() {
        fs::write(&file, &whole.as_bytes()[..end]).unwrap();
        let ends = [log[0].len(), whole.len()];
        let kept = ends.iter().filter(|it| end + 1 >= **it).count();
        let is_torn = end > 0 && !ends.contains(&end) && !ends.contains(&(end + 1));
        if kept > 0 {
            assert_eq!((checked(file.path()).is_torn, checked(file.path()).broken), (is_torn, None), "{end}");
        }
        write(file.path(), 2);
        let verified = checked(file.path());
        assert_eq!((verified.entries, verified.broken, verified.is_torn), (kept as u64 + 2, None, false), "{end}");
        assert_eq!(fs::read_to_string(&file).unwrap().matches("cut_bytes").count(), usize::from(is_torn));
    }
}

#[test]
fn proxies_that_share_a_file_make_one_chain() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("audit.jsonl");
    std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(|| write(&path, 300)))));
    assert_eq!((checked(&path).entries, checked(&path).broken), (1200, None));
}

#[test]
fn a_file_that_is_no_log_is_left_as_it_is() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for text in ["notes", "notes\n", "notes\n{", r#"{"version":1}"#, "{\n}\n"] {
        fs::write(&file, text).unwrap();
        assert!(matches!(AuditLog::open(file.path(), ""), Err(AuditError::ForeignEnd)), "{text}");
        assert!(matches!(verify(text.as_bytes(), None), Err(AuditError::NoEntries)), "{text}");
        assert_eq!(fs::read_to_string(&file).unwrap(), text);
    }
    fs::write(&file, lines(1)[0].replace(r#""version":1"#, r#""version":2"#)).unwrap();
    assert!(matches!(AuditLog::open(file.path(), ""), Err(AuditError::Newer(2))));
}

#[cfg(unix)]
#[test]
fn a_rotated_log_starts_anew_for_its_owner_alone_and_a_lost_folder_is_an_error() {
    use std::os::unix::fs::PermissionsExt;
    let folder = tempfile::tempdir().unwrap();
    let (path, old) = (folder.path().join("audit.jsonl"), folder.path().join("old.jsonl"));
    let (log, event) = (AuditLog::open(&path, "notes").unwrap(), Event::sample("echo"));
    log.record(&event).unwrap();
    fs::rename(&path, &old).unwrap();
    fs::write(&path, "").unwrap();
    (0..2).for_each(|_| log.record(&event).unwrap());
    assert_eq!([checked(&old).entries, checked(&path).entries], [1, 2]);
    assert_eq!([&old, &path].map(|it| it.metadata().unwrap().permissions().mode() & 0o777), [0o600; 2]);
    folder.close().unwrap();
    assert!(log.record(&event).unwrap_err().starts_with("the audit log cannot be written"));
}
