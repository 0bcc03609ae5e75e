//! Reading or writing a path of the caller's choice.

use assay_sdk::prelude::*;

use super::purpose::{self, READING, described, head};
use super::{Power, best_input};

power_words! {
    PATH = "path, paths, filepath, filepaths, pathname, filename, filenames, file name, file, files, dir, dirs,
        directory, directories, folder, ruta, archivo, 路径, logfile, infile, outfile, workdir, outdir";
    /// Holds a path only when its description says so.
    PLACE = "source, src, destination, dest, dst, target, output, input, location, from, to, name";
    SAYS_PATH = "path, paths, filepath, ruta, 路径, file name, filename, logfile";
    FILE = "file, files, filepath, filepaths, filename, filenames, directory, directories, dir, folder, folders,
        filesystem, disk, archivo, archivos, fichero, directorio, carpeta, 文件, 目录, logfile";
    LOCAL = "absolute path*, relative path*, file path*, filepath, output path, save path, filesystem, file system,
        on disk, to disk, from disk, any file, any path, arbitrary file*, given path, specified path, 绝对路径, 本地,
        local, project path, repo path, root path, directory path, folder path, working directory, 根目录, config path";
    ON_THIS_MACHINE = "local, absolute path*, repo path, on disk";
    /// Is kept in a file.
    DOCUMENT = "log, logs, image, pdf, csv, video, audio, archive, zip, report, spreadsheet, workbook, backup, ls, cat,
        open document, read document, recursively, read config, load config";
    LABEL = "filename, file name";
    FOLDER_NAME = "dir, directory";
    /// Makes a bare file name a path, where an upload would make it a label.
    ON_DISK = "save, saves, write, writes, export, exports, read, reads, load, loads, open, opens, download, downloads";
    FILE_OPERATION = "read file, read files, read multiple files, read a file, reads a file, read any file,
        write file, write a file, writes a file, write to a file, edit file, move file, copy file, append file,
        delete file, list directory, list dir, create directory, file read, file write, lee un archivo, leer archivo,
        读取文件, 写入文件, moves a file, move a file, copies a file, copy a file, removes a directory,
        remove a directory";
    NOT_A_FILE = "json path, jsonpath, url path, http path, api path, request path, endpoint, route, menu, key path,
        field path, property path, node path, sort, file id, folder id, base64, file content*, url, urls, direction,
        asc, document path";
    /// Files that a service keeps, to which a path is only a key.
    HOSTED = "owner, bucket, branch, project id, repository id, drive, s3, repository, cloud";
    READ = READING;
    SERVE = "print, prints, display, displays, serve, serves, tail, parse, parses";
    WRITE = "write, writes, save, saves, create, creates, edit, edits, append, appends, delete, deletes, remove,
        removes, move, moves, rename, renames, copy, copies, overwrite, overwrites, modify, modifies, update, updates,
        replace, replaces, patch, mkdir, rm, escribe, escribir, guarda, guardar, elimina, borra, crea, 写入, 保存,
        删除, 创建, 编辑";
    OUTPUT = "output, out, destination, dest, dst, save, saved, to write, written, export path, download path, 保存,
        输出";
    /// Holds a path in a tool that plainly works on files.
    BARE_PLACE = "source, src, destination, dest, dst, target, location, from";
    DISK = "local disk, from disk, on disk, to disk, local file";
}

pub fn find<'a>(tool: &'a Subject) -> Option<Power<'a>> {
    judge(tool, false)
}

/// Like [`find`], for a path that the tool creates, changes or deletes.
pub fn writes<'a>(tool: &'a Subject) -> Option<Power<'a>> {
    judge(tool, true)
}

#[inline(never)]
fn judge<'a>(tool: &'a Subject, only_writes: bool) -> Option<Power<'a>> {
    if !tool.has_any(&[&PATH, &FILE]) {
        return None;
    }
    let written = purpose::action_on(tool, &WRITE, &FILE, 5);
    let read = || purpose::action_on(tool, &READ, &FILE, 5).or_else(|| purpose::action_on(tool, &SERVE, &FILE, 5));
    let statement = written.or_else(read);
    let is_about_files = purpose::mention(tool, &FILE).or_else(|| purpose::mention(tool, &DOCUMENT)).is_some();
    let uses_disk = purpose::action(tool, &ON_DISK).is_some();
    let is_hosted = tool.inputs().any(|param| param.name().is(&HOSTED) && param.find(&SAYS_PATH).is_none());
    let is_plain = purpose::action(tool, &FILE_OPERATION).is_some();
    let works_on_files = is_plain || purpose::mention(tool, &DISK).is_some();
    let judge = |param: Param<'a>| {
        let name = param.name();
        let is_bare_place = works_on_files && name.is(&BARE_PLACE) && param.description().is_none();
        let is_path = head(name, &PATH).is_some()
            || is_bare_place
            || (name.is(&PLACE) && described(param, &SAYS_PATH).is_some() && is_about_files);
        if !is_path || !param.is_free_text() || (only_writes && written.is_none() && param.find(&OUTPUT).is_none()) {
            return None;
        }
        let is_local = param.find(&LOCAL).is_some();
        let says_path = param.find(&SAYS_PATH).is_some();
        let is_file =
            if param.find(&LABEL).is_some() { uses_disk } else { is_about_files || param.find(&FILE).is_some() };
        if !is_local && param.find(&NOT_A_FILE).is_some() {
            None
        } else if is_hosted && param.find(&ON_THIS_MACHINE).is_none() {
            Some(Confidence::Low)
        } else if statement.is_some() && (says_path || is_local) {
            Some(Confidence::High)
        } else if is_local
            || is_bare_place
            || statement.is_some()
            || (says_path && is_file)
            || head(name, &FOLDER_NAME).is_some()
        {
            Some(Confidence::Medium)
        } else {
            Some(Confidence::Low)
        }
    };
    if tool.inputs().next().is_some() {
        return best_input(tool, &judge);
    }
    let words = if only_writes { written } else { statement }?;
    let is_local = words.sentence().has(&SAYS_PATH) || tool.description().is_some_and(|text| text.has(&LOCAL));
    let is_likely = (is_local || is_plain) && purpose::mention(tool, &HOSTED).is_none();
    Some(Power::stated(words, if is_likely { Confidence::Medium } else { Confidence::Low }))
}
