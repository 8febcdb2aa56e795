"""Write a draft as readable, commented YAML. No value from the sample goes into a comment."""

import math
import textwrap
from collections.abc import Iterator, Mapping, Sequence

import yaml
from sqlglot.dialects.duckdb import DuckDB

from lakeweir.ingest.infer.columns import personal_class
from lakeweir.ingest.infer.draft import Choice, Draft, Reason
from lakeweir.project.rules.entities import Entity

_WIDTH = 100
_RULES_LEAD = """\
# Proposed by `weir source add`. Check each line marked "guess".
# A type is what the sample's values fit, and a required column had no gap there."""
_CATALOG_LEAD = """\
# What the data means. Types and keys stand in the rules.
# personal: none, pseudonym (an id of a person), direct (a name, an address) or sensitive."""


def rules_lines(name: str, draft: Draft) -> Iterator[str]:
    yield from (_RULES_LEAD, f"source: {_flow(name)}", "entities:", f"  {_flow(name)}:")
    order = list(Entity.model_fields)
    yield from _choices(2, dict(sorted(draft.options.items(), key=lambda o: order.index(o[0]))))
    if draft.file:
        yield "    file:"
        yield from _choices(3, draft.file)
    yield "    columns:"
    for column in draft.columns:
        declared = {"type": column.type, **column.options} if column.options else column.type
        yield from _entry(3, column.name, declared, column.reasons)
    for advice in draft.advice:
        yield from _comment(2, advice)


def catalog_lines(name: str, draft: Draft) -> Iterator[str]:
    yield from (_CATALOG_LEAD, "entities:", f"  {_flow(name)}:")
    yield from (f"    {key}:" for key in ("meaning", "owner", "domain", "source", "refresh"))
    yield "    columns:"
    for column in draft.columns:
        if found := personal_class(column):
            yield from _entry(3, column.name, {"meaning": "", "personal": found[0]}, found[1:])
        else:
            yield from _entry(3, column.name, {"meaning": ""}, ())


def in_sql(column: str) -> str:
    is_plain = column.isascii() and column.isidentifier()
    return column if is_plain and column.upper() not in DuckDB.Tokenizer.KEYWORDS else f'"{column}"'


def among(words: Sequence[str]) -> str:
    quoted = ("'{}'".format(word.replace("'", "''")) for word in words)
    return f"in ({', '.join(quoted)})"


def _choices(depth: int, choices: Mapping[str, Choice]) -> Iterator[str]:
    for key, choice in choices.items():
        yield from _entry(depth, key, choice.value, [choice.reason] if choice.reason else [])


def _entry(depth: int, key: str, value: object, reasons: Sequence[Reason]) -> Iterator[str]:
    line, why = f"{'  ' * depth}{_flow(key)}: {_flow(value)}", _why(reasons)
    commented = f"{line:<52}  # {why}"
    if why and len(commented) <= _WIDTH:
        yield commented
    else:
        yield from (*_comment(depth, why), line)


def _why(reasons: Sequence[Reason]) -> str:
    guesses = "; ".join(reason.text for reason in reasons if reason.is_guess)
    facts = [reason.text for reason in reasons if not reason.is_guess]
    return "; ".join([*facts, f"guess: {guesses}"] if guesses else facts)


def _comment(depth: int, text: str) -> list[str]:
    lead = f"{'  ' * depth}# "
    return textwrap.wrap(text, _WIDTH, initial_indent=lead, subsequent_indent=lead)


class _Dumper(yaml.SafeDumper):
    def represent_text(self, text: str) -> yaml.ScalarNode:
        """Quote any text that is not a single word, so that regexes in a list stay distinct."""
        style = (
            None if text.isidentifier() else '"' if "'" in text or not text.isprintable() else "'"
        )
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _Dumper.represent_text)


def _flow(value: object) -> str:
    listed = yaml.dump(
        [value],
        Dumper=_Dumper,
        default_flow_style=True,
        sort_keys=False,
        allow_unicode=True,
        width=math.inf,
    )
    return listed.strip()[1:-1]
