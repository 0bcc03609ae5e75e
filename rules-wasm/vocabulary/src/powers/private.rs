//! Reading data that is not public.

use assay_sdk::prelude::*;

use super::Power;
use super::purpose::{self, READING};

power_words! {
    READ = READING;
    PRIVATE = "email, emails, e-mails, mail, inbox, mailbox, contacts, address book, calendar events, direct messages, dms,
        private, confidential, secret, secrets, password, passwords, credentials, api keys, environment variables,
        customer, customers, patient, patients, employee, employees, payroll, invoices, medical record*, bank account*,
        clipboard, browser history, browsing history, cookies, local file*, filesystem, file system, chat history,
        correo, correos, contactos, clientes, privado*, 邮件, 联系人, 密码, 聊天记录, 本地文件";
    /// Is private when it is the user's own, as it mostly is.
    PERSONAL = "a file, file contents, file content, contents of a file, notes, drive, vault, database records, messages,
        user data, user records, personal, internal, archivo, 笔记";
    READS_FILE = "read file, read files, read text file, read multiple files, file read, cat file";
    ABOUT = "public, count, template, templates, types, documentation, docs, by email, email address*, release notes,
        error messages, console, log messages";
}

pub fn find<'a>(tool: &'a Subject) -> Option<Power<'a>> {
    let data = |nouns| purpose::action_on(tool, &READ, nouns, 5).filter(|words| !words.to(words.after(1)).has(&ABOUT));
    if let Some(words) = data(&PRIVATE) {
        return Some(Power::stated(words, Confidence::High));
    }
    let words = purpose::action(tool, &READS_FILE).or_else(|| data(&PERSONAL))?;
    Some(Power::stated(words, Confidence::Medium))
}
