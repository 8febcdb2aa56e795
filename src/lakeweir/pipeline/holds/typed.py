"""Measure each file's typed rows once, and store the results for the checks that compare files."""

from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime
from functools import cached_property

from pydantic import Field

from lakeweir.core.ports import Row, Store
from lakeweir.core.records import DamagedError, Record, Value, digest, read_record, replace_record
from lakeweir.ingest.ledger import Accepted, SourceFile, Stake
from lakeweir.project.rules.entities import TIMES, Entity
from lakeweir.reconcile.queries import Queries

Place = tuple[Accepted, SourceFile]
Overlap = dict[str, int]
"""A set of files that share a line. It maps each file's digest to its first shared row."""
SAMPLED = 32
_ANY_TIME = (datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC))


class Summary(Value):
    """Statistics on one file or sheet: its rows by day, its keys and its quarantined rows."""

    faulty: int = 0
    first_fault: int | None = None
    days: dict[date, int] = Field(default_factory=dict)
    undated: int = 0
    times: tuple[datetime, datetime] = _ANY_TIME
    constants: dict[str, int] = Field(default_factory=dict)
    """A hash of the value of each column that has the same one in every row, as an account does."""
    is_newest_first: bool | None = None
    keys: int = 0
    """How many distinct keys `where` does not exclude, including those of faulty rows."""
    sampled_keys: tuple[int, ...] = ()
    """The smallest hashes of its keys, so that any two files sample the same keys."""

    @cached_property
    def rows(self) -> int:
        return sum(self.days.values()) + self.undated

    @cached_property
    def span(self) -> tuple[date, date]:
        """The first and last date of its rows, or all of time if some rows have no date."""
        first, last = self.times
        return (date.min, date.max) if self.undated else (first.date(), last.date())

    def differs_from(self, other: "Summary", columns: Collection[str] | None = None) -> bool:
        """Tell whether some column is constant in both files, with different values."""
        both = self.constants.keys() & other.constants.keys()
        named = both if columns is None else both.intersection(columns)
        return any(self.constants[name] != other.constants[name] for name in named)

    def rows_within(self, other: "Summary") -> int:
        first, last = other.span
        return self.undated + sum(rows for day, rows in self.days.items() if first <= day <= last)


class Clash(Value):
    """Two files that repeat or contradict each other's lines, so that both cannot count."""

    rows: dict[str, int]
    """An example row in each of the two files, keyed by the file's digest."""
    lines: int


class Answers(Value):
    """Silver's rows and money under each setting of `files_overlap`: true (`once`) or false."""

    files: str
    """A digest of the files that were added up."""
    once: Stake
    every: Stake


class Measured(Record):
    """A cache of an entity's measurements, by file content. If deleted, it is worked out again."""

    rules: str
    summaries: dict[str, Summary] = Field(default_factory=dict)
    compared: frozenset[str] = frozenset()
    """The digests of the files that have already been compared with each other."""
    clashes: tuple[Clash, ...] = ()
    overlaps: tuple[Overlap, ...] = ()
    answers: Answers | None = None


def content_of(accepted: Accepted, source: SourceFile) -> str:
    """Return a digest of a file's bytes and how they are read, whatever the file is called."""
    files = (f for f in accepted.manifest.files if f"{source.name}#".startswith(f"{f.path}#"))
    file = max(files, key=lambda each: len(each.path))
    sheet = source.name.removeprefix(file.path)
    return digest(file.sha256, sheet, source.rows, accepted.reading.parse_options)


def _booking_column(entity: Entity) -> str | None:
    declared = entity.balance.order_by if entity.balance else None
    times = (name for name, kind in entity.types.items() if kind in TIMES)
    return next(iter(declared or sorted(times, key=lambda n: not entity.is_required(n))), None)


@dataclass
class TypedRows:
    """An entity's staging view, read file by file, and what has been measured of it so far."""

    name: str
    entity: Entity
    lake: Store
    queries: Queries
    view_fingerprint: str
    build_view: Callable[[str], None]
    afresh: bool

    def __post_init__(self) -> None:
        self._path = f"state/measured/{self.name}.json"
        self.time, self.amounts = _booking_column(self.entity), self.entity.amount_columns
        self.labels = [n for n, kind in self.entity.types.items() if kind in ("text", "integer")]

    @cached_property
    def measured(self) -> Measured:
        stored, rules = None, digest(self.view_fingerprint, self.entity.files_overlap)
        with suppress(DamagedError):
            stored = None if self.afresh else read_record(self.lake, self._path, Measured)
        return stored if stored and stored.rules == rules else Measured(rules=rules)

    def remember(self, **changes: object) -> None:
        self.measured = self.measured.changed(**changes)
        replace_record(self.lake, self._path, self.measured)

    def summaries(self, accepted: Accepted) -> dict[str, Summary]:
        known = self.measured.summaries
        return {s.name: known[content_of(accepted, s)] for s in accepted.reading.sources}

    def measure(self, deliveries: Iterable[Accepted]) -> None:
        known = self.measured.summaries
        places = {content_of(a, s): (a, s) for a in deliveries for s in a.reading.sources}
        if new := {content: place for content, place in places.items() if content not in known}:
            days: dict[str, list[Row]] = {content: [] for content in new}
            for row in self.query("days", new):
                days[row["content"]].append(row)
            summaries = {content: self._summary(rows) for content, rows in days.items()}
            key = self.entity.key
            for row in self.query("keys", new, key=key, sampled=SAMPLED) if key else ():
                summary = summaries[row["content"]]
                sampled = tuple(sorted((*summary.sampled_keys, int(row["hashed"]))))
                summaries[row["content"]] = summary.changed(keys=row["keys"], sampled_keys=sampled)
            self.remember(summaries=known | summaries)

    def query(self, template: str, places: Mapping[str, Place], **context: object) -> list[Row]:
        """Run a SQL template that sees these files' rows as `typed_rows`, tagged by `_content`."""
        self.build_view(self.name)
        return self.queries.run(
            template,
            entity=self.name,
            files=[(content, a.delivery, source.name) for content, (a, source) in places.items()],
            only=self.queries.among_deliveries({a.delivery for a, _ in places.values()}),
            columns=list(self.entity.columns),
            time=self.time,
            amounts=self.amounts,
            labels=self.labels,
            **context,
        )

    def _summary(self, groups: Collection[Row]) -> Summary:
        faulty = [group for group in groups if group["disposition"] == "quarantined"]
        valid = [group for group in groups if group["disposition"] is None]
        dated = sorted((group for group in valid if group["day"]), key=lambda group: group["day"])
        values = {
            label: {group[f"label_{at}"] for group in valid} for at, label in enumerate(self.labels)
        }
        summary = Summary(
            faulty=sum(group["records"] for group in faulty),
            first_fault=min((group["first_row"] for group in faulty), default=None),
            days={group["day"]: group["records"] for group in dated},
            undated=sum(group["records"] for group in valid if not group["day"]),
            constants={n: int(*v) for n, v in values.items() if len(v) == 1 and None not in v},
            is_newest_first=dated[0]["first_row"] > dated[-1]["first_row"] if dated[1:] else None,
        )
        if not dated:
            return summary
        times = dated[0]["first_time"], dated[-1]["last_time"]
        return summary.changed(times=tuple(time.replace(tzinfo=UTC) for time in times))
