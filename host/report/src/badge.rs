//! An SVG badge with the verdict and the lowest score. It holds no text from a target.

use std::io::{self, Write};

use assay_model::{Report, Verdict};

use crate::{outline, words};

const LABEL: &str = "mcp-assay";
const PADDING: usize = 7;

pub fn write(report: &Report, mut out: impl Write) -> io::Result<()> {
    let is_launch_only = outline::launch_only(report) > 0;
    let mut message = words::verdict(report.verdict).to_lowercase();
    let lowest = report.targets.iter().map(|target| target.score).min().flatten();
    message.extend(lowest.filter(|_| report.complete).map(|score| format!(" {score}/100")));
    let protocol = report.targets.iter().filter_map(|target| target.protocol_score).min();
    message.extend(protocol.filter(|_| report.complete).map(|score| format!(" · {}", words::protocol::score(score))));
    if !report.complete && report.verdict != Verdict::Incomplete {
        message += &format!(" · {}", words::PARTLY_CHECKED);
    }
    if is_launch_only {
        message += &format!(" · {}", words::LAUNCH_ONLY);
    }
    let colour = match report.verdict {
        Verdict::Block => "#c5221f",
        Verdict::Incomplete => "#7b4bb7",
        Verdict::Warn => "#9a6700",
        // Green is for servers whose tools were read.
        Verdict::Allow if is_launch_only => "#46698c",
        Verdict::Allow => "#1a7f37",
    };
    let (label_width, message_width) = (width(LABEL), width(&message));
    let (left, right) = (label_width + 2 * PADDING, message_width + 2 * PADDING);
    let (total, message_start) = (left + right, left + PADDING);
    writeln!(
        out,
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{total}" height="20" role="img" aria-label="{LABEL}: {message}">
<title>{LABEL}: {message}</title>
<clipPath id="round"><rect width="{total}" height="20" rx="3"/></clipPath>
<g clip-path="url(#round)"><rect width="{left}" height="20" fill="#444d56"/><rect x="{left}" width="{right}" height="20" fill="{colour}"/></g>
<g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">
<text x="{PADDING}" y="14" textLength="{label_width}">{LABEL}</text>
<text x="{message_start}" y="14" textLength="{message_width}">{message}</text>
</g>
</svg>"##
    )
}

/// Near enough for Verdana at 11 pixels. `textLength` spreads what is left over.
fn width(text: &str) -> usize {
    let pixels = |character| match character {
        'i' | 'l' | 'j' => 3,
        ' ' | 'f' | 't' | '·' | ';' => 4,
        'r' | '/' | '-' => 5,
        'c' | 's' => 6,
        'm' | 'w' => 10,
        _ => 7,
    };
    text.chars().map(pixels).sum()
}
