"""Play a planted restatement: close its months, let the late deliveries in, score the bridge."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal

from lakeweir.core.ports import Store, Warehouse
from lakeweir.core.records import drafted
from lakeweir.generate.answers import Restated, read_restated
from lakeweir.generate.score import Line
from lakeweir.ingest.manifest import is_manifest
from lakeweir.periods import Bridged, bridge_of, latest_closes
from lakeweir.project.layout import Layout

_Part = tuple[str, str, str, str | None, str]
"""A period, table, column, currency and cause."""


def restated_periods(layout: Layout) -> list[str]:
    return sorted({each.period for each in read_restated(layout.answer_key)})


def deliver_after_close(layout: Layout, landing: Store) -> None:
    """Move the deliveries that were kept back into landing, each manifest after its files."""
    files = (file for file in layout.after_close.rglob("*") if file.is_file())
    for file in sorted(files, key=lambda file: is_manifest(file.name)):
        path = file.relative_to(layout.after_close).as_posix()
        with drafted(landing, path, file.read_bytes()) as draft:
            draft.replace()
        file.unlink()


def score_bridges(layout: Layout, lake: Store, warehouse: Warehouse) -> tuple[Line, ...]:
    """Compare the answer key with what `weir changes` says of every closed period."""
    bridges = {each.period: bridge_of(each, lake, warehouse, 1) for each in latest_closes(lake)}
    return tuple(compare(read_restated(layout.answer_key), bridges))


def compare(key: Iterable[Restated], bridges: Mapping[str, Sequence[Bridged]]) -> Iterator[Line]:
    """Yield a line for each part. One with the wrong amount is both a miss and a false alarm."""
    planted: dict[_Part, Decimal] = defaultdict(Decimal)
    faults: dict[_Part, set[str]] = defaultdict(set)
    for each in key:
        name = each.period, each.table, each.column, each.currency, each.cause
        planted[name] += each.amount
        faults[name].add(each.fault)
    found: dict[_Part, Decimal] = {
        (period, *figure.name, part.cause): part.amount
        for period, figures in bridges.items()
        for figure in figures
        for part in figure.parts
    }
    for name in sorted(planted.keys() | found.keys(), key=str):
        period, table, column, currency, cause = name
        expected, actual = planted.get(name, 0), found.get(name, 0)
        if expected or actual:
            is_right = expected == actual
            yield Line(
                fault=", ".join(sorted(faults[name])) or None,
                kind="restatement",
                subject=" ".join(filter(None, (period, table, column, currency))),
                cause=str(cause),
                planted=int(bool(expected)),
                found=int(is_right),
                false_alarms=int(bool(actual) and not is_right),
                example=None if is_right else f"{actual:+,}, and not {expected:+,}",
            )
