//! JUnit XML, which CI systems show as a list of tests.

use std::io::{self, Write};
use std::time::Duration;

use askama::filters::{Escaper, Html};

use crate::escape::visible;

pub struct Case<'a> {
    pub name: &'a str,
    pub elapsed: Duration,
    pub problem: Option<Problem<'a>>,
}

pub struct Problem<'a> {
    /// An error, unlike a failure, says that the test could not be made.
    pub is_error: bool,
    pub code: &'a str,
    pub message: &'a str,
}

pub fn write(suite: &str, cases: &[Case<'_>], mut out: impl Write) -> io::Result<()> {
    let count = |is_error| cases.iter().flat_map(|case| &case.problem).filter(|it| it.is_error == is_error).count();
    let time = cases.iter().map(|case| case.elapsed).sum::<Duration>().as_secs_f64();
    let totals =
        format!(r#"tests="{}" failures="{}" errors="{}" time="{time:.3}""#, cases.len(), count(false), count(true));
    let suite = xml(suite);
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, "<testsuites name=\"mcp-assay\" {totals}>\n  <testsuite name=\"{suite}\" {totals} skipped=\"0\">")?;
    for Case { name, elapsed, problem } in cases {
        let time = elapsed.as_secs_f64();
        write!(out, r#"    <testcase name="{}" classname="{suite}" time="{time:.3}">"#, xml(name))?;
        if let Some(Problem { is_error, code, message }) = problem {
            let (tag, message) = (if *is_error { "error" } else { "failure" }, xml(message));
            write!(out, r#"<{tag} type="{}" message="{message}">{message}</{tag}>"#, xml(code))?;
        }
        writeln!(out, "</testcase>")?;
    }
    writeln!(out, "  </testsuite>\n</testsuites>")
}

/// Every character that XML forbids is a hidden one, and is shown by its code point.
fn xml(text: &str) -> String {
    let mut out = String::new();
    // Writing to a string cannot fail.
    let _ = Html.write_escaped_str(&mut out, &visible(text));
    out
}
