"""What an entity's typed rows show of its files. Each file is measured once, and remembered."""

from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from datetime import UTC, date, datetime
from functools import cached_property

from pydantic import Field

from lakeweir.core.ports import Row, Store
from lakeweir.core.records import DamagedError, Record, Value, digest, read_record, replace_record
from lakeweir.ingest.ledger.hold import Stake
from lakeweir.ingest.ledger.records import Accepted, SourceFile
from lakeweir.project.rules.entities import TIMES, Entity
from lakeweir.reconcile.queries import Queries

Place = tuple[Accepted, SourceFile]
Overlap = dict[str, int]
"""Files that have a line in common: by the content of each, the first such row."""
SAMPLED = 32
_ANY_TIME = (datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC))


class Summary(Value):
    """Of a file or sheet. But for the faults, it is of the valid rows."""

    faulty: int = 0
    first_fault: int | None = None
    days: dict[date, int] = Field(default_factory=dict)
    undated: int = 0
    times: tuple[datetime, datetime] = _ANY_TIME
    """The first and the last."""
    constants: dict[str, int] = Field(default_factory=dict)
    """A hash of the value of each column that has the same one in every row, as an account does."""
    is_newest_first: bool | None = None
    keys: int = 0
    """The distinct ones that `where` does not exclude, also those of faulty rows."""
    sampled_keys: tuple[int, ...] = ()
    """The smallest of their hashes, so that two files sample the same keys."""

    @cached_property
    def rows(self) -> int:
        return sum(self.days.values()) + self.undated

    @cached_property
    def span(self) -> tuple[date, date]:
        """The days that its rows may be of."""
        first, last = self.times
        return (date.min, date.max) if self.undated else (first.date(), last.date())

    def differs_from(self, other: "Summary", columns: Collection[str] | None = None) -> bool:
        """Whether each has one value throughout some column, and not the other's."""
        both = self.constants.keys() & other.constants.keys()
        named = both if columns is None else both.intersection(columns)
        return any(self.constants[name] != other.constants[name] for name in named)

    def rows_within(self, other: "Summary") -> int:
        first, last = other.span
        return self.undated + sum(rows for day, rows in self.days.items() if first <= day <= last)


class Clash(Value):
    """Two files that cannot both count as they are."""

    rows: dict[str, int]
    """By the content of each: the row that shows it best."""
    lines: int
    """How many are at fault."""


class Answers(Value):
    """What Silver would hold if a line that files share counted once, or every time."""

    files: str
    """A digest of those that were added up."""
    once: Stake
    every: Stake


class Measured(Record):
    """By content. It may be deleted, and is then worked out again."""

    rules: str
    summaries: dict[str, Summary] = Field(default_factory=dict)
    compared: frozenset[str] = frozenset()
    """Each of these has been compared with every other."""
    clashes: tuple[Clash, ...] = ()
    overlaps: tuple[Overlap, ...] = ()
    answers: Answers | None = None


def content_of(accepted: Accepted, source: SourceFile) -> str:
    """The same for the same bytes, read in the same way, whatever their file is called."""
    files = (f for f in accepted.manifest.files if f"{source.name}#".startswith(f"{f.path}#"))
    file = max(files, key=lambda each: len(each.path))
    sheet = source.name.removeprefix(file.path)
    return digest(file.sha256, sheet, source.rows, accepted.reading.parse_options)


def time_column(entity: Entity) -> str | None:
    """The one that a line is booked by."""
    declared = entity.balance.order_by if entity.balance else None
    times = (name for name, kind in entity.types.items() if kind in TIMES)
    return next(iter(declared or sorted(times, key=lambda n: not entity.is_required(n))), None)


class TypedRows:
    def __init__(
        self,
        name: str,
        entity: Entity,
        lake: Store,
        queries: Queries,
        rules: str,
        build_view: Callable[[], None],
        *,
        afresh: bool,
    ) -> None:
        """`rules` is a digest of all that decides how a row is typed."""
        self._name, self._entity, self._lake, self._queries = name, entity, lake, queries
        self._rules, self._afresh = digest(rules, entity.files_overlap), afresh
        self._build_view = build_view
        self._path = f"state/measured/{name}.json"
        self.time = time_column(entity)
        self.amounts = entity.amount_columns
        self.labels = [n for n, kind in entity.types.items() if kind in ("text", "integer")]

    @cached_property
    def measured(self) -> Measured:
        stored = None
        with suppress(DamagedError):
            stored = None if self._afresh else read_record(self._lake, self._path, Measured)
        return stored if stored and stored.rules == self._rules else Measured(rules=self._rules)

    def remember(self, **changes: object) -> None:
        self.measured = self.measured.changed(**changes)
        replace_record(self._lake, self._path, self.measured)

    def summaries(self, accepted: Accepted) -> dict[str, Summary]:
        """By the name of each file or sheet."""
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
            key = self._entity.key
            for row in self.query("keys", new, key=key, sampled=SAMPLED) if key else ():
                summary = summaries[row["content"]]
                sampled = tuple(sorted((*summary.sampled_keys, int(row["hashed"]))))
                summaries[row["content"]] = summary.changed(keys=row["keys"], sampled_keys=sampled)
            self.remember(summaries=known | summaries)

    def query(self, template: str, places: Mapping[str, Place], **context: object) -> list[Row]:
        """The template reads these files as `typed_rows`, each row with its `_content`."""
        self._build_view()
        return self._queries.run(
            template,
            entity=self._name,
            files=[(content, a.delivery, source.name) for content, (a, source) in places.items()],
            only=self._queries.among_deliveries({a.delivery for a, _ in places.values()}),
            columns=list(self._entity.columns),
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
