// Asks the proxy for its state each second, and shows it. Outside text only ever becomes text nodes.

import { duration, latencyChart, rateChart } from "./charts.js";

/** @typedef {string | string[]} Text Plain text, or plain text and the code points of hidden characters in turn. */
/** @typedef {Node | string | false | null | undefined} Child */
/**
 * @typedef {{rule: Text, title: Text, severity: string, blocks: boolean, message: Text, fix: Text, pointer: Text,
 *   evidence: Text, tags?: Text[], subject?: {kind: string, name: Text}}} Finding
 * @typedef {{number: number, time: string, client: Text, sender: string, method: Text, name?: Text, bytes: number,
 *   elapsed_ms?: number, action: string, enforced: boolean, findings?: Finding[]}} Message
 * @typedef {{verdict: string, score: number | null, counts: Record<string, number> | null,
 *   errors: Text[], finding_count: number, findings: Finding[]}} Scan
 * @typedef {{name: Text, strikes: number, state: string, seconds_left?: number}} Client
 * @typedef {{server: Text, started: string, address: string | null, monitor: boolean, scan: Scan | null,
 *   totals: Record<string, number>, latency: import("./charts.js").Latency | null, series: import("./charts.js").Series,
 *   recent: Message[], stopped: Message[], clients: Client[], client_count: number,
 *   rules: {rule: Text, title: Text, severity: string, count: number}[]}} State
 */

/** @type {Record<string, string>} */
const TONES = {
  passed: "allow",
  active: "allow",
  rewritten: "warn",
  paused: "warn",
  withheld: "block",
  refused: "block",
  blocked: "block",
};
/** @type {Record<string, string>} */
const ADVICE = {
  allow: "The scan found nothing that needs attention.",
  warn: "The scan found things to review before you rely on this server.",
  block: "The scan found reasons not to hand this server to an agent.",
  incomplete: "The server could not be scanned in full.",
};

const part = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const isTicked = (/** @type {string} */ id) => /** @type {HTMLInputElement} */ (part(id)).checked;
const count = (/** @type {number} */ number) => number.toLocaleString();
const counted = (/** @type {number} */ number, noun = "") => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

/** @type {(selector: string, ...children: Child[]) => HTMLElement} */
function element(selector, ...children) {
  const [name, ...classes] = selector.split(".");
  const made = document.createElement(name);
  made.classList.add(...classes);
  made.append(...children.flatMap((child) => child || []));
  return made;
}

/** Isolated, so that its direction cannot reorder its neighbours. @param {Text} text */
const shown = (text) => element("bdi", ...[text].flat().map((it, at) => (at % 2 ? element("span.cp", it) : it)));

/** With what stands between backticks as code. @param {Text} text */
function sentence(text) {
  const parts = typeof text === "string" ? text.split("`") : [];
  if (parts.length % 2 === 0) return shown(text);
  return element("bdi", ...parts.map((it, at) => (at % 2 ? element("code", it) : it)));
}

const pill = (/** @type {string} */ word, tone = TONES[word] ?? word) => element(`span.pill.${tone}`, word);
const clock = (/** @type {string} */ time) => element("time", new Date(time).toLocaleTimeString([], { hour12: false }));
const cell = (/** @type {Child[]} */ ...children) => element("td", ...children);
const figure = (/** @type {string} */ text) => element("td.number", text);

/** @type {Map<string, string>} */
const drawn = new Map();

/**
 * Draws a part again only when its data has changed, so that text can be selected.
 * @template Data
 * @param {string} id
 * @param {Data} data
 * @param {(data: Data) => Node[]} draw
 */
function update(id, data, draw) {
  const key = JSON.stringify(data);
  if (drawn.get(id) !== key) part(id).replaceChildren(...draw(data));
  drawn.set(id, key);
}

/** @type {<Row>(id: string, rows: Row[], empty: string, cells: (row: Row) => Node[]) => void} */
function table(id, rows, empty, cells) {
  const nothing = () => element("tr", Object.assign(element("td.empty", empty), { colSpan: 7 }));
  update(id, rows, () => (rows.length ? rows.map((row) => element("tr", ...cells(row))) : [nothing()]));
}

/** @param {Finding} finding */
function explained({ rule, tags = [], pointer, message, evidence, fix }) {
  const place = [element("b", shown(rule)), ...tags.map(shown), ...(pointer ? [element("code", shown(pointer))] : [])];
  return element(
    "div.finding",
    element(String(message).startsWith("`") ? "p" : "p.sentence", sentence(message)),
    evidence && element("pre", element("mark", shown(evidence))),
    element("p.place", ...place.flatMap((it, at) => (at ? [" · ", it] : [it]))),
    element("p.fix", element("b", "Fix: "), sentence(fix)),
  );
}

/** @param {Message} message */
const subject = ({ method, name }) => [
  element("code", method ? shown(method) : "unreadable"),
  name && " ",
  name && shown(name),
];

/** @type {Map<number, HTMLElement>} */
let stops = new Map();

/** An entry keeps its element, and so stays open or closed as the reader left it. @param {Message[]} messages */
function stopped(messages) {
  const entry = (/** @type {Message} */ message) => {
    const findings = message.findings ?? [];
    const about = element("small", `${message.action} · `, ...subject(message), " · ", shown(message.client));
    const [{ severity, title }] = findings;
    const summary = element("summary", pill(severity), element("b", shown(title)), about, clock(message.time));
    const open = stops.size === 0 && message === messages[0];
    return Object.assign(element("details", summary, ...findings.map(explained)), { open });
  };
  stops = new Map(messages.map((message) => [message.number, stops.get(message.number) ?? entry(message)]));
  return stops.size ? [...stops.values()] : [element("p.empty", "Nothing has been stopped.")];
}

/** @param {Scan} scan */
function showScan(scan) {
  part("verdict").className = `banner ${scan.verdict}`;
  update("verdict", scan, ({ verdict, score, counts, errors, finding_count }) => {
    const listed = counts ? ["tool", "prompt", "resource"].map((noun) => counted(counts[`${noun}s`], noun)) : [];
    const facts = [...(score === null ? [] : [`Score ${score} of 100`]), ...listed, counted(finding_count, "finding")];
    const causes = errors.map((error) => element("p.sentence", sentence(error)));
    const words = element("div", element("p.advice", ADVICE[verdict]), element("p", facts.join(" · ")), ...causes);
    return [element("strong", verdict), words];
  });
  part("scan-note").textContent = share("worst", scan.findings.length, scan.finding_count);
  update("scanned", scan.findings, (findings) =>
    findings.map((finding) => {
      const about = finding.subject && element("small", `${finding.subject.kind} `, shown(finding.subject.name));
      const summary = element("summary", pill(finding.severity), element("b", shown(finding.title)), about);
      return element("details", summary, explained(finding));
    }),
  );
}

/** @type {(which: string, kept: number, all: number) => string} */
const share = (which, kept, all) => (kept < all ? `the ${which} ${kept} of ${count(all)}` : "");

/** @param {State} state */
function show(state) {
  const { totals, latency, scan } = state;
  part("monitor").hidden = !state.monitor;
  part("verdict").hidden = !scan;
  part("scan").hidden = !scan?.findings.length;
  if (scan) showScan(scan);

  /** @type {[string, Text | null][]} */
  const cover = [
    ["Server", state.server],
    ["Clients connect to", state.address],
    ["Mode", state.monitor ? "Monitoring" : "Enforcing"],
    ["Started", new Date(state.started).toLocaleString()],
  ];
  update("cover", cover, () =>
    cover.flatMap(([name, value]) => (value ? element("div", element("dt", name), element("dd", shown(value))) : [])),
  );
  const stopsTitle = state.monitor ? "Would have stopped" : "Stopped";
  const seen = state.rules.reduce((sum, rule) => sum + rule.count, 0);
  const tiles = [
    ["low", "Tool calls", count(totals.calls), `among ${counted(totals.messages, "message")}`],
    [totals.stopped ? "block" : "info", stopsTitle, count(totals.stopped), `${count(totals.rewritten)} rewritten`],
    [seen ? "warn" : "info", "Findings", count(seen), `from ${counted(state.rules.length, "rule")}`],
    latency
      ? ["low", "Median latency", duration(latency.median_ms), `95% within ${duration(latency.p95_ms)}`]
      : ["info", "Median latency", "–", "no call answered yet"],
  ];
  update("tiles", tiles, () =>
    tiles.map(([tone, name, value, note]) =>
      element(`li.${tone}`, element("span", name), element("b", value), element("small", note)),
    ),
  );
  update("rate", state.series, rateChart);
  update("latency", state.series, latencyChart);

  part("stopped-note").textContent = share("latest", state.stopped.length, totals.stopped);
  part("clients-note").textContent = share("first", state.clients.length, state.client_count);
  table("rules", state.rules, "No rule has fired.", (it) => [
    cell(pill(it.severity)),
    cell(shown(it.title), element("small", element("code", shown(it.rule)))),
    figure(count(it.count)),
  ]);
  table("clients", state.clients, "No client has connected.", (it) => [
    cell(pill(it.state)),
    cell(shown(it.name), it.state !== "active" && element("small", until(it))),
    figure(count(it.strikes)),
  ]);
  if (isTicked("hold")) return;
  update("stopped", state.stopped, stopped);
  const recent = state.recent.filter((it) => !isTicked("only-calls") || it.method === "tools/call");
  table("recent", recent, "No messages yet.", (it) => [
    cell(clock(it.time)),
    cell(it.enforced || it.action === "passed" ? pill(it.action) : pill("flagged", "warn")),
    cell(shown(it.client)),
    cell(it.sender),
    cell(...subject(it), it.findings && element("small", shown(it.findings[0].title))),
    figure(it.bytes < 1000 ? `${it.bytes} B` : `${(it.bytes / 1000).toFixed(1)} kB`),
    figure(it.elapsed_ms === undefined ? "" : duration(it.elapsed_ms)),
  ]);
}

/** @param {Client} client */
const until = ({ seconds_left }) => (seconds_left ? `for ${seconds_left} s more` : "until the proxy is started again");

/** @type {(word: string, tone: string, trouble?: string) => void} */
function setStatus(word, tone, trouble = "") {
  part("status").className = `pill solid ${tone}`;
  update("status", word, () => [document.createTextNode(word)]);
  Object.assign(part("trouble"), { textContent: trouble, hidden: !trouble });
  document.querySelector("main")?.classList.toggle("stale", trouble !== "");
}

async function poll() {
  // Out of the address bar, and into storage that only this tab has, and only for this port.
  if (location.hash) {
    sessionStorage.setItem("token", location.hash.slice(1));
    history.replaceState(null, "", "/");
    drawn.clear();
    stops.clear();
  }
  try {
    const token = sessionStorage.getItem("token");
    const response = token ? await fetch("/state", { headers: { Authorization: `Bearer ${token}` } }) : null;
    if (response?.ok) {
      show(await response.json());
      document.querySelector("main")?.removeAttribute("hidden");
      setStatus("Live", "allow");
    } else {
      sessionStorage.removeItem("token");
      setStatus("Locked", "block", "Only the user who started the proxy can open this page: run mcp-assay dashboard.");
    }
  } catch {
    setStatus("Offline", "incomplete", "The proxy does not answer. This is the last that it reported.");
  }
  setTimeout(poll, 1000);
}

poll();
