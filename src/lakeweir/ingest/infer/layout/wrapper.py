"""Find the arrays of records in a file that is one JSON object, such as a saved API reply."""

import json
import re
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import BinaryIO, cast

from lakeweir.core.errors import DataError
from lakeweir.ingest.formats import formats
from lakeweir.ingest.formats._format import File
from lakeweir.ingest.formats.json.envelope import is_not_booked
from lakeweir.ingest.infer import vocabulary
from lakeweir.ingest.infer.draft import Choice, Draft, guess
from lakeweir.ingest.infer.interview import Interview, Question
from lakeweir.ingest.infer.sample import sampling_rules
from lakeweir.ingest.readers import UnreadableError
from lakeweir.ingest.readers.limits import Growth, Sent
from lakeweir.ingest.readers.table.labels import names_a_balance
from lakeweir.project.values.shapes import MOMENT, number

_LARGEST = 64 * 2**20
_ITEMS_CHECKED = 200
_FAULTS = (
    *(ValueError, RuntimeError, OSError, EOFError),
    *(zlib.error, zipfile.BadZipFile, UnreadableError),
)

Object = Mapping[str, object]


@dataclass(frozen=True)
class _Array:
    path: str
    items: Sequence[Object]

    @cached_property
    def values(self) -> list[tuple[str, str]]:
        return [found for item in self.items[:_ITEMS_CHECKED] for found in _scalars(item, "")]

    @cached_property
    def amounts(self) -> list[str]:
        named = (text for key, text in self.values if vocabulary.MONEY.search(key.lower()))
        return [text for text in named if number(text, ".") or number(text, ",")]

    @cached_property
    def rank(self) -> tuple[bool, bool, bool, int]:
        """Its score as the array of records. Length comes last: balances may be more numerous."""
        is_dated = any(MOMENT.fullmatch(text) for _, text in self.values)
        name = re.sub("(?<=[a-z])(?=[A-Z])", " ", self.name)
        return not names_a_balance(name), bool(self.amounts), is_dated, len(self.items)

    @property
    def name(self) -> str:
        return self.path.rpartition(".")[2]

    def is_like(self, other: "_Array") -> bool:
        ours, theirs = ({key for key, _ in each.values} for each in (self, other))
        return self.rank[:3] == other.rank[:3] and 2 * len(ours & theirs) > len(theirs)


def choose_arrays(file: Path, draft: Draft, interview: Interview, options: Object) -> None:
    whole = _parsed(file, options)
    arrays = [*_arrays(whole, "")]
    booked = [a for a in arrays if not any(map(is_not_booked, a.path.split(".")))] or arrays
    if "records" in draft.file:
        _leave_out_others(booked, draft)
        return
    main = max(booked, key=lambda array: array.rank, default=None)
    if main is None or not any(array.items for array in arrays):
        _require_no_records_inside(file, _Array("", _objects(whole)))
        return
    if booked != arrays and not main.amounts and any(array.amounts for array in arrays):
        raise DataError(f"{file} has only records that are not booked yet. Nothing was written.")
    _require_no_records_inside(file, main)
    alike = [array for array in booked if array.is_like(main)] or [main]
    paths = [array.path for array in alike]
    if not alike[1:]:
        draft.file["records"] = Choice(main.path, guess("the array that looks most like records"))
    elif _are_parts(alike):
        draft.file["records"] = Choice(paths, guess("each of these arrays has some of the records"))
    else:
        text = f"Which arrays have records that count as they are? [{','.join(paths)}]"
        one = f"(?:{'|'.join(map(re.escape, paths))})"
        flags = f"--records {','.join(paths)}, or some of them"
        said = interview.answer(Question("records", text, f"{one}(?:, ?{one})*", main.path, flags))
        draft.file["records"] = Choice(re.split(", ?", said))
        _leave_out_others(booked, draft)


def _leave_out_others(arrays: Sequence[_Array], draft: Draft) -> None:
    """List similar but unchosen arrays in `file.leave_out`, or intake would hold the file."""
    named = {path.lower() for path in cast(Sequence[str], draft.file["records"].value)}
    read = [array for array in arrays if array.path.lower() in named]
    if others := [a.path for a in arrays if a not in read and any(map(a.is_like, read))]:
        draft.file["leave_out"] = Choice(others)


def _are_parts(arrays: Sequence[_Array]) -> bool:
    """Whether the arrays are parts of one table, split by account, period or money in and out."""
    if len({re.sub(r"\d+", "", array.name) for array in arrays}) == 1:
        return True
    signs = [{text.startswith("-") for text in array.amounts} for array in arrays]
    sides = (vocabulary.MONEY_IN, vocabulary.MONEY_OUT)
    are_sides = all(any(side.search(array.name.lower()) for array in arrays) for side in sides)
    return are_sides and signs in ([{True}, {False}], [{False}, {True}])


def _require_no_records_inside(file: Path, array: _Array) -> None:
    # Accounts that each have their transactions would be read as a few records, with no money.
    inner = (found for item in array.items[:_ITEMS_CHECKED] for found in _arrays(item, ""))
    records = next((each for each in inner if all(each.rank[:3])), None)
    has_own = any(vocabulary.MONEY.search(k) and not names_a_balance(k) for k, _ in array.values)
    if records and not has_own:
        raise DataError(
            f"{file} has its records under {records.path}, inside each item of an array, where "
            "they cannot be read. Have them exported as one array. Nothing was written."
        )


def _parsed(file: Path, options: Object) -> object:
    """Parse the file as one JSON value. Return None for JSON Lines, other formats or errors."""
    entity, growth = sampling_rules(options), Growth()
    with suppress(*_FAULTS), file.open("rb") as stream:
        return _json_in(File(file.name, cast(BinaryIO, Sent(stream, growth)), entity, growth))
    return None


def _json_in(file: File) -> object:
    with closing(file):
        found = next((each for each in formats().values() if each.signature(file)), None)
        if found and found.unpack:
            return next(map(_json_in, found.unpack(file)), None)
        if not found or found.name != "JSON":
            return None
        text = file.stream.read(_LARGEST).decode(file.entity.file.encoding)
        return json.loads(text.removeprefix("\ufeff"), parse_int=str, parse_float=str)


def _objects(value: object) -> list[Object]:
    is_array = isinstance(value, list) and all(isinstance(item, dict) for item in value)
    return cast(list[Object], value) if is_array else []


def _arrays(value: object, prefix: str) -> Iterator[_Array]:
    for key, inner in value.items() if isinstance(value, dict) else ():
        if inner == [] or _objects(inner):
            yield _Array(prefix + key, inner)
        yield from _arrays(inner, f"{prefix}{key}.")


def _scalars(item: Object, prefix: str) -> Iterator[tuple[str, str]]:
    for key, value in item.items():
        if isinstance(value, dict):
            yield from _scalars(value, f"{prefix}{key}_")
        elif isinstance(value, str):
            yield prefix + key, value[:50]
