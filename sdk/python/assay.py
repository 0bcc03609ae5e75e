"""Write mcp-assay rules in Python.

The host has already read every string of a Subject, undone its disguises, cut it into sentences and matched the pack's
patterns. A rule decides what that means. Pass the rules to `define_pack`, and name the result `WitWorld`.

The host counts in UTF-8 bytes and Python in characters. Only this module deals in bytes.
"""

import json
from abc import ABC, abstractmethod
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NewType, Protocol

import wit_world
from wit_world.imports import host
from wit_world.imports import types as wit

Traits = wit.Traits
fold, log, parse_regex, scripts, skeleton = host.fold, host.log, host.parse_regex, host.scripts, host.skeleton

Pattern = NewType("Pattern", int)
Severity = Literal["info", "low", "medium", "high", "critical"]

DEFINITIONS = ("server", "tool", "prompt", "resource")
"""All that a server lists about itself, for a rule's `subjects`."""


@dataclass
class Target:
    """What is being scanned."""

    settings: dict[str, Any] = field(default_factory=dict)
    servers: list[str] = field(default_factory=list)


target = Target()
_patterns: list[dict[str, object]] = []


def _declare(form: str, source: object) -> Pattern:
    if target.servers:
        raise RuntimeError("a pattern must be declared when the module loads, outside any rule")
    _patterns.append({form: source})
    return Pattern(len(_patterns) - 1)


def words(*phrases: str) -> Pattern:
    """Whole words and phrases, whatever their case, accents and look-alikes. A word that ends in `*` is a stem."""
    return _declare("words", phrases)


def setting(pointer: str) -> Pattern:
    """Like `words`, with the phrases taken from the pack's settings at a JSON Pointer."""
    return _declare("setting", pointer)


def regex(source: str) -> Pattern:
    """A regular expression, in the syntax of Rust's `regex` crate, over folded text, which has no capitals."""
    return _declare("regex", source)


def exact_regex(source: str) -> Pattern:
    """Like `regex`, over the text as written."""
    return _declare("exact_regex", source)


def search(pattern: Pattern, text: str) -> list[str]:
    """What a pattern matches in text that is not one of a subject's fields, such as a fact."""
    encoded = text.encode()
    return [encoded[hit.span.start : hit.span.end].decode() for hit in host.search(text) if hit.pattern == pattern]


def _read(source: wit.Source, pointer: str) -> Any:
    return json.loads(host.json(source, pointer) or "null")


@dataclass
class Place:
    """What a finding points at."""

    subject: int
    within: wit.Place


class _Searchable(ABC):
    @abstractmethod
    def all(self, pattern: Pattern) -> Sequence["Text"]:
        """Every hit of the pattern that starts in it."""

    @abstractmethod
    def _place(self) -> Place: ...

    def find(self, pattern: Pattern) -> "Text | None":
        """The pattern's first hit."""
        return next(iter(self.all(pattern)), None)

    def has(self, pattern: Pattern) -> bool:
        return bool(self.all(pattern))


class Text(_Searchable):
    """A field, a sentence, a hit, or any other stretch of one field."""

    def __init__(self, subject: "Subject", number: int, span: wit.Range | None = None) -> None:
        self.subject = subject
        self._number = number
        self._row = subject._fields[number]
        self._span = span or self._row.span

    @property
    def text(self) -> str:
        """As it was written or decoded: not folded."""
        return self.subject._decode(self._span)

    def __str__(self) -> str:
        return self.text

    @property
    def role(self) -> str:
        """Such as `name`, `description` or `param-description`."""
        return self.subject._batch.labels[self._row.role]

    @property
    def disguise(self) -> str | None:
        """What it was decoded from, such as `base64`."""
        return self.subject._batch.labels[self._row.disguise] or None

    @property
    def param(self) -> "Param | None":
        """The parameter whose name, description or value this is."""
        return self.subject._param(self._row.param)

    @property
    def pointer(self) -> str:
        """The JSON Pointer of its field."""
        return host.pointer(self.subject.id, self._number)

    @property
    def field(self) -> "Text":
        """The whole field that it is in."""
        return Text(self.subject, self._number)

    @property
    def sentences(self) -> list["Text"]:
        """The sentences that it overlaps."""
        table, own = self.subject._batch.sentences, self._row.sentences
        first = bisect_right(table, self._span.start, own.start, own.end, key=lambda sentence: sentence.end)
        past = bisect_left(table, self._span.end, own.start, own.end, key=lambda sentence: sentence.start)
        return [Text(self.subject, self._number, span) for span in table[first:past]]

    @property
    def sentence(self) -> "Text":
        """The sentence that it starts in."""
        return next(iter(self.sentences), self)

    def slice(self, start: int, end: int | None = None) -> "Text":
        """A part of it, by positions in `text` such as the `span()` of a match."""
        text = self.text
        first, past = (self._span.start + len(text[:position].encode()) for position in (start, end))
        return Text(self.subject, self._number, wit.Range(first, max(first, past)))

    def all(self, pattern: Pattern) -> Sequence["Text"]:
        hits = self.subject.all(pattern)
        ends = (self._span.start, self._span.end)
        first, past = (bisect_left(hits, offset, key=lambda hit: hit._span.start) for offset in ends)
        return hits[first:past]

    def _excerpt(self) -> wit.Excerpt:
        base = self._row.span.start
        return wit.Excerpt(self._number, wit.Range(self._span.start - base, self._span.end - base))

    def _place(self) -> Place:
        return Place(self.subject.id, wit.Place_Text(self._excerpt()))


class Param(_Searchable):
    """A property of a tool's input or output schema, at any depth, or an argument of a prompt."""

    def __init__(self, subject: "Subject", number: int, row: wit.Param) -> None:
        self.subject = subject
        self.name = Text(subject, row.name)
        self.description = Text(subject, row.description) if row.description < len(subject._fields) else None
        self.traits = row.traits
        """As in `Traits.REQUIRED in param.traits`."""
        self._number = number
        self._parent = row.parent

    @property
    def parent(self) -> "Param | None":
        """The parameter that it is nested in."""
        return self.subject._param(self._parent)

    def all(self, pattern: Pattern) -> Sequence[Text]:
        """The hits in its name, and then in its description."""
        return [hit for text in (self.name, self.description) if text for hit in text.all(pattern)]

    def get(self, pointer: str) -> Any:
        """The value at a JSON Pointer into its schema, or None."""
        return _read(wit.Source_Param(wit.ParamId(self.subject.id, self._number)), pointer)

    def _place(self) -> Place:
        return self.name._place()


class Subject(_Searchable):
    """One thing that a rule looks at, such as a tool."""

    def __init__(self, batch: wit.Batch, row: wit.Subject) -> None:
        self.id = row.id
        """Unique within the target."""
        self.kind = batch.kind
        self.server = batch.server
        """A position in `target.servers`."""
        self._batch = batch
        self._row = row
        self._fields = batch.fields[row.fields.start : row.fields.end]

    @property
    def name(self) -> str:
        return self._decode(self._row.name)

    @cached_property
    def fields(self) -> Sequence[Text]:
        """Every string and key, each followed by whatever was decoded from it."""
        return [Text(self, number) for number in range(len(self._fields))]

    def field(self, role: str) -> Text | None:
        """The first field with this role."""
        return next((text for text in self.fields if text.role == role), None)

    @property
    def description(self) -> Text | None:
        return self.field("description")

    @cached_property
    def params(self) -> Sequence[Param]:
        """The input and output parameters, at any depth."""
        rows = self._batch.params[self._row.params.start : self._row.params.end]
        return [Param(self, number, row) for number, row in enumerate(rows)]

    @property
    def inputs(self) -> Sequence[Param]:
        return [param for param in self.params if Traits.OUTPUT not in param.traits]

    def all(self, pattern: Pattern) -> Sequence[Text]:
        """Every hit of the pattern, in any field."""
        return self._hits[pattern]

    def get(self, pointer: str) -> Any:
        """The value at a JSON Pointer into the subject, or None."""
        return _read(wit.Source_Body(self.id), pointer)

    def fact(self, pointer: str) -> Any:
        """The value at a JSON Pointer into what the host observed, which a server cannot forge, or None."""
        return _read(wit.Source_Facts(self.id), pointer)

    def check_schema(self, pointer: str) -> list[wit.SchemaProblem]:
        """What is wrong with the JSON Schema at a pointer."""
        return host.check_schema(self.id, pointer)

    def at(self, pointer: str) -> Place:
        """For `report.flag`: the value at a JSON Pointer into the subject."""
        return Place(self.id, wit.Place_Body(pointer))

    def at_fact(self, pointer: str) -> Place:
        """For `report.flag`: one of its facts."""
        return Place(self.id, wit.Place_Fact(pointer))

    def _place(self) -> Place:
        return self.at("")

    def _decode(self, span: wit.Range) -> str:
        return self._batch.text[span.start : span.end].decode()

    def _param(self, number: int) -> Param | None:
        return self.params[number] if number < len(self.params) else None

    @cached_property
    def _hits(self) -> list[list[Text]]:
        hits: list[list[Text]] = [[] for _ in _patterns]
        number = 0
        for hit in self._batch.hits[self._row.hits.start : self._row.hits.end]:
            while self._fields[number].span.end <= hit.span.start:
                number += 1
            hits[hit.pattern].append(Text(self, number, hit.span))
        return hits


@dataclass
class Report:
    """Where a rule says what it found."""

    _outcome: wit.Outcome
    _rule: int

    def flag(
        self,
        place: Text | Param | Subject | Place,
        *args: object,
        confidence: Literal["low", "medium", "high"] = "high",
        severity: Severity | None = None,
    ) -> None:
        """Reports a finding. `args` fill `{0}`, `{1}` and so on in the message. `severity` is at most the rule's."""
        at = place if isinstance(place, Place) else place._place()
        grade = wit.Confidence[confidence.upper()], wit.Severity[severity.upper()] if severity else None
        self._outcome.findings.append(wit.Finding(self._rule, at.subject, at.within, *grade, list(map(str, args))))

    def mask(self, secret: Text) -> None:
        """Keeps a secret out of the output. Only a pack that has `mask` is heard."""
        self._outcome.secrets.append(wit.Secret(secret.subject.id, secret._excerpt()))


Check = Callable[[Subject, Report], None]


class Across(Protocol):
    """The state of a rule that compares subjects. It lasts for one target."""

    def see(self, subject: Subject, report: Report, /) -> None: ...

    def finish(self, report: Report, /) -> None: ...


@dataclass(kw_only=True)
class Rule:
    """The keys of a manifest's rule, and either `check` or `start`."""

    id: str
    kind: Literal["threat", "weakness", "capability", "hygiene"]
    severity: Severity
    subjects: Sequence[str]
    text: Mapping[str, Mapping[str, str]]
    about: str = ""
    aliases: Sequence[str] = ()
    supersedes: Sequence[str] = ()
    tags: Sequence[str] = ()
    check: Check | None = None
    """Judges each subject alone."""
    start: Callable[[], Across] | None = None
    """Makes the state of a rule that compares subjects. A class will do."""

    def __post_init__(self) -> None:
        if (self.check is None) == (self.start is None):
            raise ValueError(f"the rule `{self.id}` needs either `check` or `start`")

    def _spec(self) -> dict[str, object]:
        spec = {key: value for key, value in vars(self).items() if key not in ("check", "start")}
        return spec | {"stateless": self.start is None}


def define_pack(
    *,
    name: str,
    version: str,
    rules: Iterable[Rule],
    description: str = "",
    settings: Mapping[str, object] | None = None,
    mask: Check | None = None,
) -> type[wit_world.WitWorld]:
    """Makes the pack's exports. `mask` finds secrets, and sees every subject, whichever rules are on."""
    listed = list(rules)
    # By rule. componentize-py makes a new object for each call, so these cannot be attributes.
    checks: dict[int, Check] = {}
    states: dict[int, Across] = {}

    class Exports(wit_world.WitWorld):
        def describe(self) -> str:
            pack = {"name": name, "version": version, "description": description, "settings": settings}
            code = {"masks": mask is not None, "patterns": _patterns, "rules": [rule._spec() for rule in listed]}
            return json.dumps({"manifest_version": 1} | pack | code)

        def begin(self, given: wit.Target) -> None:
            target.settings, target.servers = json.loads(given.settings), given.servers
            for position in given.rules:
                rule = listed[position]
                if rule.start:
                    states[position] = rule.start()
                checks[position] = rule.check or states[position].see

        def inspect(self, batch: wit.Batch) -> wit.Outcome:
            outcome = wit.Outcome([], [])
            asking = [(check, rule) for rule, check in checks.items() if batch.kind in listed[rule].subjects]
            for row in batch.subjects:
                subject = Subject(batch, row)
                if mask:
                    mask(subject, Report(outcome, len(listed)))
                for check, rule in asking:
                    check(subject, Report(outcome, rule))
            return outcome

        def finish(self) -> wit.Outcome:
            outcome = wit.Outcome([], [])
            for rule, state in states.items():
                state.finish(Report(outcome, rule))
            return outcome

    return Exports
