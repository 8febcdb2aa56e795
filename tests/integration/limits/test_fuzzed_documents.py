"""Manifests, YAML, rule expressions, queue events and paths in a reply."""

import base64
import json
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
import yaml
from hypothesis import example, given, strategies as st

from lakeweir.cloud.intake.events import BadMessageError, landed_path, missed
from lakeweir.ingest.manifest import claimed_names, parse_manifest
from lakeweir.ingest.pull.rest import exact
from lakeweir.ingest.status import NotAcceptedError
from lakeweir.project.parsing.document import Document
from lakeweir.project.rules.expressions import parse_expression
from tests.integration.limits.fuzzing import JSON, TEXT, fuzz, mutated, spliced

FILE = {"path": "a.csv", "bytes": 1, "sha256": "0" * 64, "rows": 1}
TOTAL = {"column": "amount", "currency": "GBP", "sum": "1.50"}
MANIFEST = {"manifest_version": 1, "entity": "e", "delivery": "1", "as_of": "2026-06-09"}
ODD = JSON | st.sampled_from(["\ud83d", "1e999", "NaN", "0001-01-01T00:00+14:00", 10**400, "../a"])


def changed(fields, *more):
    changes = st.dictionaries(st.sampled_from([*fields, *more]), ODD, max_size=1)
    return changes.map(lambda change: fields | change)


def manifest(fields, file, total):
    return json.dumps({"files": [file], "totals": [total]} | fields).encode()


@fuzz
@given(
    content=mutated(manifest(MANIFEST, FILE, TOTAL))
    | st.builds(
        manifest,
        changed(MANIFEST, "files", "totals", "supersedes", "\ud83d"),
        changed(FILE),
        changed(TOTAL),
    )
)
@example(content=manifest(MANIFEST, FILE, TOTAL | {"column": "amount\ud83d"}))
@example(content=manifest(MANIFEST, FILE, TOTAL | {"currency": "\ud83d"}))
def test_a_manifest_is_refused_or_can_be_written_and_read_again(content):
    try:
        parsed = parse_manifest(content)
    except NotAcceptedError:
        assert all(name is None or name.encode() for name in claimed_names(content))
    else:
        assert parse_manifest(parsed.document()) == parsed


def document(text):
    with TemporaryDirectory() as folder:
        (file := Path(folder, "a.yml")).write_bytes(text.encode())
        return Document.read(file, Path(folder))


YAML = [*"a:,[]{}?|>'\"#\t\n\0\u00a0\x85", ": ", "- ", "\n  ", "&a ", "*a", "<<: ", "!t ", "---"]


@fuzz
@given(text=spliced([*YAML, "%YAML 1.", "\\", "\\U", "FFFF", "\\ud83d", "!<%", "%TAG "], 14))
@example(text='a: "\\UFFFFFFFF"')
@example(text='a: "\\U00110000"')
@example(text="%YAML 1." + "1" * 5000)
def test_any_text_is_yaml_or_has_a_problem_on_one_of_its_lines(text):
    read = document(text)
    assert read.problems or read.data is not None
    assert all(1 <= problem.line <= len(text.splitlines()) + 1 for problem in read.problems)


@fuzz
@given(
    value=st.recursive(
        st.text("ab1 :#-'\n", max_size=4),
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
        max_leaves=8,
    ),
    flow=st.booleans(),
)
def test_yaml_is_read_back_as_it_was_written_aliases_and_all(value, flow):
    twice = {"a": value, "b": [value]}
    read = document(yaml.safe_dump(twice, default_flow_style=flow))
    assert (read.data, read.problems) == (twice, [])


TYPES = {"n": "integer", "t": "text", "d": "date", "b": "boolean"}
SHAPES = [
    *(f"{{}} {sign} {{}}" for sign in ("+", "-", "/", "=", "||", "and", "like", "is", "in")),
    *(f"{name}({{}})" for name in ("", "not ", "-", "abs", "year", "trim", "coalesce", "greatest")),
    *(f"{name}({{}}, {{}})" for name in ("", "round", "left", "nullif", "substring", "if")),
    *("case when {} then {} end", "case {} else {} end", "cast({} as date)", "{}::text"),
    *("{} in ({}, 1)", "{} between {} and 2", "{} + interval {} day", "{}.{}", "{}[{}]"),
]
EXPRESSIONS = st.recursive(
    st.sampled_from([*TYPES, "1", "1.5", "'a'", "'2026-06-09'", "null", "true", "*", "", '"N"']),
    lambda inner: st.builds(str.format, st.sampled_from(SHAPES), inner, inner),
    max_leaves=6,
)


@fuzz
@given(text=EXPRESSIONS | EXPRESSIONS.flatmap(lambda text: mutated(text, TEXT)))
@example(text="n.1")
@example(text="(" * 5000 + "n" + ")" * 5000)
@example(text=" + ".join(["n"] * 3000) + " > t")
def test_an_expression_is_refused_or_reads_only_declared_columns(text):
    try:
        parsed = parse_expression(text, TYPES)
    except ValueError:
        return
    assert set(parsed.columns) <= TYPES.keys()


EVENT = json.loads(missed("a")) | {
    "eventType": "Microsoft.Storage.BlobCreated",
    "data": {"api": "PutBlob"},
}


@fuzz
@given(
    message=mutated(json.dumps(EVENT).encode())
    | (changed(EVENT, "type") | JSON).map(lambda event: json.dumps(event).encode()),
    encode=st.sampled_from([bytes, base64.b64encode]),
)
@example(message=b'{"a":' * 12_000, encode=bytes)
def test_a_message_is_refused_or_names_no_path_but_its_subject(message, encode):
    with suppress(BadMessageError):
        path = landed_path(encode(message))
        assert path is None or json.loads(message)["subject"].endswith(f"/landing/blobs/{path}")


@fuzz
@given(path=st.text())
def test_our_own_event_names_its_path(path):
    assert landed_path(missed(path).encode()) == path


@fuzz
@given(value=JSON)
def test_a_reply_is_spelled_as_it_was_written(value):
    assert json.loads(exact.dump(exact.parse(json.dumps(value).encode()))) == value


def test_a_reply_too_deep_to_read_is_refused():
    with pytest.raises(exact.TooDeepError, match="limit of 100 levels of JSON"):
        exact.parse(b"[" * 100_000)


def places(value):
    for key, inner in value.items() if isinstance(value, dict) else ():
        yield key, inner
        yield from ((f"{key}.{path}", found) for path, found in places(inner))


KEYS = st.sampled_from(["a", "b", "a.b", "a.a", ""])


@fuzz
@given(
    value=st.recursive(st.integers(), lambda inner: st.dictionaries(KEYS, inner), max_leaves=8),
    path=st.lists(KEYS, min_size=1, max_size=3).map(".".join),
)
@example(value={"a": {}, "a.b": {"a": 1}}, path="a.b.a")
def test_a_path_finds_a_value_exactly_when_some_keys_spell_it(value, path):
    there = [found for spelled, found in places(value) if spelled == path]
    assert exact.at_or_none(value, path) in (there or [None])
