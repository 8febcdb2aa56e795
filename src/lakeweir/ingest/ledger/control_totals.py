"""Comparing a manifest's totals with those that intake counted."""

from decimal import Decimal

from lakeweir.core.causes import Cause
from lakeweir.core.errors import suggest
from lakeweir.core.records import digest
from lakeweir.ingest.ledger.records import Total
from lakeweir.ingest.manifest import Manifest, ManifestTotal
from lakeweir.ingest.status import NotAcceptedError
from lakeweir.project.rules.entities import NUMBERS, Entity
from lakeweir.project.rules.headers import binding
from lakeweir.project.values.currencies import EXPONENTS
from lakeweir.project.values.numbers import in_major_units


def total_options(entity: Entity) -> str:
    """A digest of the rules that decide what the totals are."""
    currency = entity.currency_column and entity.bindings(entity.currency_column)
    columns = {name: _how_totalled(entity, name) for name in _numeric(entity)}
    defaults = filter(None, (entity.columns[name].default for name in entity.currency_columns))
    return digest(columns, currency, entity.currency_code, *defaults)


def _how_totalled(entity: Entity, name: str) -> tuple[object, ...]:
    """An option that is not used adds nothing, so that it changes no lake's digest."""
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
    """The totals that a manifest's total speaks of: several, if it leaves the currency open."""
    name = totalled_column(entity, claim)
    is_money = name in entity.money_columns
    return [
        total
        for total in totals
        if total.column == name and (not is_money or claim.currency in (None, total.currency))
    ]


def claimed_sum(entity: Entity, claim: ManifestTotal, counted: Total) -> Decimal:
    """In major units. A sender of minor units may have added those up, which gives no fraction."""
    name, exponent = totalled_column(entity, claim), EXPONENTS.get(counted.currency or "", 0)
    may_be_minor = name and entity.columns[name].minor_units and "." not in f"{claim.sum:f}"
    is_minor = may_be_minor and in_major_units(claim.sum, exponent) == counted.sum
    return counted.sum if is_minor else claim.sum
