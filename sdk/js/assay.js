// Write mcp-assay rules in JavaScript.
//
// The host has already read every string of a Subject, undone its disguises, cut it into sentences and matched the
// pack's patterns. A rule decides what that means. Pass the rules to `definePack`, and export what it returns.
//
// The host counts in UTF-8 bytes and JavaScript in UTF-16 units. Only this file deals in bytes.

import * as host from "mcp-assay:pack/host@1.0.0";

export { fold, log, parseRegex, scripts, skeleton } from "mcp-assay:pack/host@1.0.0";

/** All that a server lists about itself, for a rule's `subjects`. */
export const DEFINITIONS = ["server", "tool", "prompt", "resource"];

/** What is being scanned: the pack's `settings`, and the names of the `servers`. */
export const target = { settings: {}, servers: [] };

// By default, a decoder drops a leading U+FEFF, and every offset after it would be wrong.
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
const encoder = new TextEncoder();
const patterns = [];
let isDefined = false;

function declare(pattern) {
  if (isDefined) throw new Error("a pattern must be declared before `definePack`, outside any rule");
  return patterns.push(pattern) - 1;
}

/** Whole words and phrases, whatever their case, accents and look-alikes. A word that ends in `*` is a stem. */
export const words = (...phrases) => declare({ words: phrases });
/** Like `words`, with the phrases taken from the pack's settings at a JSON Pointer. */
export const setting = (pointer) => declare({ setting: pointer });
/** A regular expression, as a string in the syntax of Rust's `regex` crate, over folded text, which has no capitals. */
export const regex = (source) => declare({ regex: source });
/** Like `regex`, over the text as written. */
export const exactRegex = (source) => declare({ exact_regex: source });

/** What a pattern matches in text that is not one of a subject's fields, such as a fact. */
export function search(pattern, text) {
  const bytes = encoder.encode(text);
  const hits = host.search(text).filter((hit) => hit.pattern === pattern);
  return hits.map(({ span }) => decoder.decode(bytes.subarray(span.start, span.end)));
}

function read(source, pointer) {
  const json = host.json(source, pointer);
  return json === undefined ? undefined : JSON.parse(json);
}

const rows = (table, { start, end }) => table.slice(start, end);

/** How many items at the front of a sorted list pass `isBefore`. */
function countBefore(items, isBefore) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (isBefore(items[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}

class Searchable {
  /** The pattern's first hit, or undefined. */
  find(pattern) {
    return this.all(pattern)[0];
  }

  has(pattern) {
    return this.all(pattern).length > 0;
  }
}

/** A field, a sentence, a hit, or any other stretch of one field. */
export class Text extends Searchable {
  constructor(subject, number, span = subject._fields[number].span) {
    super();
    this.subject = subject;
    this._number = number;
    this._row = subject._fields[number];
    this._span = span;
  }

  /** As it was written or decoded: not folded. */
  get text() {
    return this.subject._decode(this._span);
  }

  toString() {
    return this.text;
  }

  /** Such as `name`, `description` or `param-description`. */
  get role() {
    return this.subject._batch.labels[this._row.role];
  }

  /** What it was decoded from, such as `base64`, or undefined. */
  get disguise() {
    return this.subject._batch.labels[this._row.disguise] || undefined;
  }

  /** The parameter whose name, description or value this is, or undefined. */
  get param() {
    return this.subject.params[this._row.param];
  }

  /** The JSON Pointer of its field. */
  get pointer() {
    return host.pointer(this.subject.id, this._number);
  }

  /** The whole field that it is in. */
  get field() {
    return new Text(this.subject, this._number);
  }

  /** The sentences that it overlaps. */
  get sentences() {
    this.subject._sentences[this._number] ??= rows(this.subject._batch.sentences, this._row.sentences);
    const own = this.subject._sentences[this._number];
    const from = countBefore(own, (sentence) => sentence.end <= this._span.start);
    const to = countBefore(own, (sentence) => sentence.start < this._span.end);
    return own.slice(from, to).map((span) => new Text(this.subject, this._number, span));
  }

  /** The sentence that it starts in. */
  get sentence() {
    return this.sentences[0] ?? this;
  }

  /** A part of it, by positions in `text` such as a RegExp match gives. */
  slice(start, end) {
    const text = this.text;
    const offset = (position) => this._span.start + encoder.encode(text.slice(0, position)).length;
    return new Text(this.subject, this._number, { start: offset(start), end: Math.max(offset(start), offset(end)) });
  }

  /** Every hit of the pattern that starts in it. */
  all(pattern) {
    const hits = this.subject.all(pattern);
    const before = (offset) => countBefore(hits, (hit) => hit._span.start < offset);
    return hits.slice(before(this._span.start), before(this._span.end));
  }

  get _place() {
    const base = this._row.span.start;
    const span = { start: this._span.start - base, end: this._span.end - base };
    return { subject: this.subject.id, place: { tag: "text", val: { field: this._number, span } } };
  }
}

/** A property of a tool's input or output schema, at any depth, or an argument of a prompt. */
export class Param extends Searchable {
  constructor(subject, number, row) {
    super();
    this.subject = subject;
    this.name = new Text(subject, row.name);
    /** Undefined when it has none. */
    this.description = subject._fields[row.description] && new Text(subject, row.description);
    /** Booleans, such as `required`, `output`, `acceptsString`, `enumerated` and `bounded`. */
    this.traits = row.traits;
    this._number = number;
    this._parent = row.parent;
  }

  /** The parameter that it is nested in, or undefined. */
  get parent() {
    return this.subject.params[this._parent];
  }

  /** The hits in its name, and then in its description. */
  all(pattern) {
    return [...this.name.all(pattern), ...(this.description?.all(pattern) ?? [])];
  }

  /** The value at a JSON Pointer into its schema, or undefined. */
  get(pointer) {
    return read({ tag: "param", val: { subject: this.subject.id, param: this._number } }, pointer);
  }

  get _place() {
    return this.name._place;
  }
}

/** One thing that a rule looks at, such as a tool. */
export class Subject extends Searchable {
  constructor(batch, row) {
    super();
    /** Unique within the target. */
    this.id = row.id;
    this.kind = batch.kind;
    /** A position in `target.servers`. */
    this.server = batch.server;
    this._batch = batch;
    this._row = row;
    this._fields = rows(batch.fields, row.fields);
    this._sentences = [];
  }

  get name() {
    return this._decode(this._row.name);
  }

  /** Every string and key, each followed by whatever was decoded from it. */
  get fields() {
    return this._fields.map((_, number) => new Text(this, number));
  }

  /** The first field with this role, or undefined. */
  field(role) {
    const number = this._fields.findIndex((field) => this._batch.labels[field.role] === role);
    return number < 0 ? undefined : new Text(this, number);
  }

  get description() {
    return this.field("description");
  }

  /** The input and output parameters, at any depth. */
  get params() {
    this._params ??= rows(this._batch.params, this._row.params).map((row, number) => new Param(this, number, row));
    return this._params;
  }

  get inputs() {
    return this.params.filter((param) => !param.traits.output);
  }

  /** Every hit of the pattern, in any field. The list is shared, so do not change it. */
  all(pattern) {
    if (!(pattern in patterns)) throw new Error("that is not a pattern; make one with `words`, `setting` or `regex`");
    this._hits ??= this._hitsByPattern();
    return this._hits[pattern] ?? [];
  }

  /** The value at a JSON Pointer into the subject, or undefined. */
  get(pointer) {
    return read({ tag: "body", val: this.id }, pointer);
  }

  /** The value at a JSON Pointer into what the host observed, which a server cannot forge, or undefined. */
  fact(pointer) {
    return read({ tag: "facts", val: this.id }, pointer);
  }

  /** What is wrong with the JSON Schema at a pointer, as a list of `{pointer, message}`. */
  checkSchema(pointer) {
    return host.checkSchema(this.id, pointer);
  }

  /** For `report.flag`: the value at a JSON Pointer into the subject. */
  at(pointer) {
    return { _place: { subject: this.id, place: { tag: "body", val: pointer } } };
  }

  /** For `report.flag`: one of its facts. */
  atFact(pointer) {
    return { _place: { subject: this.id, place: { tag: "fact", val: pointer } } };
  }

  get _place() {
    return this.at("")._place;
  }

  _decode({ start, end }) {
    return decoder.decode(this._batch.text.subarray(start, end));
  }

  _hitsByPattern() {
    const hits = [];
    let field = 0;
    for (const { pattern, span } of rows(this._batch.hits, this._row.hits)) {
      while (this._fields[field].span.end <= span.start) field += 1;
      hits[pattern] ??= [];
      hits[pattern].push(new Text(this, field, span));
    }
    return hits;
  }
}

/** Where a rule says what it found. */
export class Report {
  constructor(outcome, rule) {
    this._outcome = outcome;
    this._rule = rule;
  }

  /**
   * Reports a finding on a Text, a Param, a Subject, or a place from `subject.at`.
   * `args` fill `{0}`, `{1}` and so on in the rule's message. `severity` is at most the rule's own.
   */
  flag(place, { args = [], confidence = "high", severity } = {}) {
    this._outcome.findings.push({ rule: this._rule, ...place._place, confidence, severity, args: args.map(String) });
  }

  /** Keeps a Text out of the output. Only a pack that has `mask` is heard. */
  mask(secret) {
    this._outcome.secrets.push({ subject: secret.subject.id, excerpt: secret._place.place.val });
  }
}

/** The runtime turns an uncaught error into a bare trap, so its message is logged first. */
function collect(work) {
  const outcome = { findings: [], secrets: [] };
  try {
    work(outcome);
  } catch (error) {
    // The stack's line numbers are those of a bundle that nobody sees, so only its functions are named.
    const frames = String(error?.stack ?? "").split("\n", 4);
    host.log([error, ...frames.map((frame) => `in ${frame.split("@")[0] || "a function"}`)].join("\n"));
    throw error;
  }
  return outcome;
}

/**
 * Makes the pack's four exports. The pack and its rules have the keys of a manifest, and these:
 *
 * - A rule's `check(subject, report)` judges each subject alone.
 * - A rule that compares subjects has `start()` instead. It is called for each target, and returns an object with
 *   `see(subject, report)` and `finish(report)`.
 * - The pack's `mask(subject, report)`, if it has one, finds secrets. It sees every subject, whichever rules are on.
 */
export function definePack({ mask, rules, ...pack }) {
  isDefined = true;
  for (const { id, check, start } of rules) {
    if (!check === !start) throw new Error(`the rule \`${id}\` needs either \`check\` or \`start\``);
  }
  let running = [];
  return {
    describe() {
      const specs = rules.map((rule) => ({ ...rule, stateless: !rule.start }));
      return JSON.stringify({ manifest_version: 1, ...pack, masks: Boolean(mask), patterns, rules: specs });
    },

    begin({ rules: positions, settings, servers }) {
      Object.assign(target, { settings: JSON.parse(settings), servers });
      collect(() => {
        running = Array.from(positions, (position) => {
          const rule = rules[position];
          const state = rule.start?.() ?? { see: (subject, report) => rule.check(subject, report) };
          return { position, kinds: rule.subjects, state };
        });
      });
    },

    inspect(batch) {
      const asking = running.filter(({ kinds }) => kinds.includes(batch.kind));
      return collect((outcome) => {
        for (const row of batch.subjects) {
          const subject = new Subject(batch, row);
          mask?.(subject, new Report(outcome));
          for (const { position, state } of asking) state.see(subject, new Report(outcome, position));
        }
      });
    },

    finish() {
      return collect((outcome) => {
        for (const { position, state } of running) state.finish?.(new Report(outcome, position));
      });
    },
  };
}
