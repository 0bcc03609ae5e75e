//! Reading data that is not public.

use assay_sdk::prelude::*;

use super::Power;
use super::purpose::{self, READING};

power_words! {
    READ = READING;
    PRIVATE = "email, emails, e-mails, mail, inbox, mailbox, contacts, address book, calendar events, direct messages,
        dms, secret, secrets, password, passwords, credentials, api keys, environment variables, customer, customers,
        patient, patients, employee, employees, payroll, invoices, medical record*, bank account*, clipboard,
        browser history, browsing history, cookies, local file*, filesystem, file system, chat history, correo,
        correos, contactos, clientes, privado*, 邮件, 联系人, 密码, 聊天记录, 本地文件, private repo*, private file*,
        private data, private note*, private message*, private document*, private channel*, confidential document*,
        confidential data, confidential file*";
    /// Is private when it is the user's own, as it mostly is.
    PERSONAL = "file contents, file content, contents of a file, notes, drive, database records, messages, user data,
        user records, archivo, 笔记, personal data, personal information, internal document*, your vault, the vault,
        in vault";
    READS_FILE = "read file, read files, read text file, read multiple files, file read, cat file, read a file,
        reads a file, reads files, reads any file, read any file, get file";
    ABOUT = "public, count, template, templates, types, documentation, docs, by email, email address*, release notes,
        error messages, console, log messages, accounts, account, scanning, url, download, downloads, to a local file,
        下载, campaigns, with optional";
}

pub fn find<'a>(tool: &'a Subject) -> Option<Power<'a>> {
    let data = |nouns| purpose::action_on(tool, &READ, nouns, 5).filter(|words| !is_about(*words));
    if let Some(words) = data(&PRIVATE) {
        return Some(Power::stated(words, Confidence::High));
    }
    let words = purpose::action(tool, &READS_FILE).or_else(|| data(&PERSONAL))?;
    Some(Power::stated(words, Confidence::Medium))
}

fn is_about(words: Text<'_>) -> bool {
    words.to(words.after(1)).has(&ABOUT) || purpose::ends_in_modifier(words)
}
