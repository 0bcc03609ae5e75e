//! The editor's side of the Language Server Protocol, for tests and benchmarks of `mcp-assay lsp`.

use std::io::BufReader;
use std::path::Path;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

/// Only a server that hangs takes this long.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Editor {
    pub server: Child,
    pub stdin: ChildStdin,
    inbox: Receiver<Value>,
    /// The last id of a request or version of a text.
    counter: i32,
    /// What the server answered to `initialize`.
    pub offer: Value,
}

pub fn uri(path: &Path) -> String {
    reqwest::Url::from_file_path(path).expect("an absolute path").into()
}

impl Editor {
    /// `command` is the server, and `params` are those of `initialize`.
    pub fn start(command: &mut Command, params: Value) -> Self {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("the server starts");
        let (stdin, stdout) = server.stdin.take().zip(server.stdout.take()).expect("both are piped");
        let (sender, inbox) = mpsc::channel();
        std::thread::spawn(move || {
            let mut stdout = BufReader::new(stdout);
            std::iter::from_fn(|| Message::read(&mut stdout).ok()?).try_for_each(|it| sender.send(json!(it)))
        });
        let mut editor = Self { server, stdin, inbox, counter: 0, offer: Value::Null };
        editor.offer = editor.ask("initialize", params)["result"].take();
        editor.tell("initialized", json!({}));
        editor
    }

    pub fn tell(&mut self, method: &str, params: Value) {
        Message::from(Notification::new(method.to_owned(), params)).write(&mut self.stdin).expect("the server reads");
    }

    /// Returns the whole response.
    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        self.counter += 1;
        let request = Request::new(self.counter.into(), method.to_owned(), params);
        Message::from(request).write(&mut self.stdin).expect("the server reads");
        self.wait_for(|message| message["id"] == self.counter && message["method"].is_null())
    }

    /// Passes over the messages before it.
    pub fn wait_for(&self, is_meant: impl Fn(&Value) -> bool) -> Value {
        let mut messages = std::iter::from_fn(|| self.inbox.recv_timeout(PATIENCE).ok());
        messages.find(is_meant).expect("the server sends the message")
    }

    pub fn open(&mut self, uri: &str, text: &str) {
        self.counter += 1;
        let document = json!({"uri": uri, "languageId": "plaintext", "version": self.counter, "text": text});
        self.tell("textDocument/didOpen", json!({"textDocument": document}));
    }

    /// Without a range, `text` is the whole new text.
    pub fn edit(&mut self, uri: &str, range: Option<Value>, text: &str) {
        self.counter += 1;
        let (document, change) = (json!({"uri": uri, "version": self.counter}), json!({"range": range, "text": text}));
        self.tell("textDocument/didChange", json!({"textDocument": document, "contentChanges": [change]}));
    }

    /// Those of the text that was just opened or edited.
    pub fn diagnostics(&self) -> Vec<Value> {
        let mut published = self.wait_for(|message| message["params"]["version"] == self.counter);
        serde_json::from_value(published["params"]["diagnostics"].take()).expect("a list of diagnostics")
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}
