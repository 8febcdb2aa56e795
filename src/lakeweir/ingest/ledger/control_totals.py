"""Compare a manifest's row counts and totals with those that intake counted."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import product

from lakeweir.core.causes import Cause
from lakeweir.core.errors import suggest
from lakeweir.core.records import digest
from lakeweir.ingest.binding import needed_columns
from lakeweir.ingest.ledger.records import SourceFile, Total, sources_by_file
from lakeweir.ingest.manifest import Manifest, ManifestFile, ManifestTotal
from lakeweir.ingest.readers.table.columns import record_options
from lakeweir.ingest.status import NotAcceptedError
from lakeweir.project.rules.entities import NUMBERS, Entity
from lakeweir.project.rules.headers import binding
from lakeweir.project.values.currencies import EXPONENTS
from lakeweir.project.values.numbers import in_major_units

NOT_COUNTED = "not counted"
"""The value of `counted_under` when we wrote a manifest without parsing its file."""


def counting_rules(entity: Entity) -> str:
    """A digest of the rules that affect a file's row count, including how its header is found."""
    headers = {name: entity.parts(name) for name in entity.read_columns}
    return digest(
        entity.file.parsing, headers, sorted(needed_columns(entity)), record_options(entity)
    )


@dataclass(frozen=True)
class Count:
    """The records that were read from one file, beside its manifest's claim."""

    claim: ManifestFile
    records: int
    skipped: tuple[int, ...]
    """The number of skipped lines of each kind, such as totals."""

    @classmethod
    def of(cls, claim: ManifestFile, own: Sequence[SourceFile]) -> "Count":
        kinds = Counter(line.kind for source in own for line in source.skipped_rows)
        return cls(claim, sum(source.rows for source in own), tuple(kinds.values()))

    @classmethod
    def each(cls, claims: Sequence[ManifestFile], sources: Sequence[SourceFile]) -> list["Count"]:
        return list(map(cls.of, claims, sources_by_file(claims, sources)))

    @property
    def difference(self) -> int:
        return self.claim.rows - self.records

    @property
    def is_right(self) -> bool:
        """Whether the counts agree. A sender may count all or none of each kind of skipped line."""
        return self.difference in map(sum, product(*((0, count) for count in self.skipped)))

    @property
    def explanation(self) -> str | None:
        """Why the manifest's count differs although nothing is lost."""
        if self.difference and self.is_right:
            return "its manifest counts lines that are not records, such as totals"
        if self.difference and self.claim.counted_under:
            return "it was counted under earlier rules"
        return None

    def faults(self, entity: Entity) -> Iterator[NotAcceptedError]:
        # A sender's count is always binding. Ours is binding only while the rules are the same.
        if not self.is_right and self.claim.counted_under in (None, counting_rules(entity)):
            beside = f", beside {sum(self.skipped)} skipped lines" * bool(self.skipped)
            yield NotAcceptedError(
                Cause.ROW_COUNT_MISMATCH,
                f"{self.claim.path} has {self.records} records{beside}, "
                f"and its manifest says {self.claim.rows}",
            )


def with_counts(manifest: Manifest, sources: Sequence[SourceFile], entity: Entity) -> Manifest:
    """Fill in the row counts of a manifest that we wrote without counting."""
    if any(file.counted_under != NOT_COUNTED for file in manifest.files):
        return manifest
    under = counting_rules(entity)
    files = tuple(
        count.claim.model_copy(update={"rows": count.records, "counted_under": under})
        for count in Count.each(manifest.files, sources)
    )
    return manifest.model_copy(update={"files": files})


def total_options(entity: Entity) -> str:
    """A digest of the rules that affect how a delivery's totals are added up."""
    currency = entity.currency_column and entity.bindings(entity.currency_column)
    columns = {name: _how_totalled(entity, name) for name in _numeric(entity)}
    defaults = filter(None, (entity.columns[name].default for name in entity.currency_columns))
    return digest(columns, currency, entity.currency_code, *defaults)


def _how_totalled(entity: Entity, name: str) -> tuple[object, ...]:
    # An option that is not used adds nothing, so that a new option changes no lake's digest.
    column, own = entity.columns[name], entity.columns[name].currency
    optional = {
        "join": bool(column.join),
        "minor_units": column.minor_units,
        "signs": column.signs,
        "currency": own and (entity.parts(own.column) if own.column else own.code),
    }
    used = ((option, value) for option, value in optional.items() if value)
    return entity.bindings(name), column.type, column.decimals, *used


def totalled_column(entity: Entity, total: ManifestTotal) -> str | None:
    """The declared column that a manifest's total names, by our name or by the sender's."""
    numeric = _numeric(entity)
    named = (name for name in numeric if binding(total.column) == binding(name))
    headed = (name for name in numeric if binding(total.column) in entity.bindings(name))
    return next(named, None) or next(headed, None)


def require_known_totals(entity: Entity, manifest: Manifest) -> None:
    for total in manifest.totals:
        if not totalled_column(entity, total):
            raise NotAcceptedError(
                Cause.BAD_MANIFEST,
                f"totals: {total.column!r} is not a number that {manifest.entity} reads from "
                f"its files; {suggest(total.column, _numeric(entity))}",
            )


def _numeric(entity: Entity) -> list[str]:
    return [name for name, column in entity.read_columns.items() if column.type in NUMBERS]


def counted_total(entity: Entity, claim: ManifestTotal, totals: tuple[Total, ...]) -> list[Total]:
    """Return the counted totals that a manifest's total means: several, if it has no currency."""
    name = totalled_column(entity, claim)
    is_money = name in entity.money_columns
    return [
        total
        for total in totals
        if total.column == name and (not is_money or claim.currency in (None, total.currency))
    ]


def claimed_sum(entity: Entity, claim: ManifestTotal, counted: Total) -> Decimal:
    """Return a manifest's total in major units. Without a fraction, it may be in minor units."""
    name, exponent = totalled_column(entity, claim), EXPONENTS.get(counted.currency or "", 0)
    may_be_minor = name and entity.columns[name].minor_units and "." not in f"{claim.sum:f}"
    is_minor = may_be_minor and in_major_units(claim.sum, exponent) == counted.sum
    return counted.sum if is_minor else claim.sum
