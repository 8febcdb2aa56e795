"""What a generator is given: a `Request` for data, and a `Sender` that delivers it to landing."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from typing import Literal

import pyarrow as pa

from lakeweir.core.ports import Store
from lakeweir.core.records import drafted
from lakeweir.generate.answers import AnswerKey, Kind, Restated
from lakeweir.generate.csv_bytes import csv_bytes
from lakeweir.ingest.manifest import SUFFIX, Manifest
from lakeweir.project.load import Project
from lakeweir.project.rules.entities import Entity

Mishap = Literal["resent", "cut", "corrupted"]
_CAUSES = {"resent": "RESEND", "cut": "SHORT_READ", "corrupted": "HASH_MISMATCH"}


@dataclass(frozen=True)
class Request:
    rows: int
    """About how many rows to deliver, over all entities and days."""
    days: int
    seed: int
    start: date
    holidays: tuple[date, ...]
    plant: bool

    @property
    def dates(self) -> list[date]:
        return [self.start + timedelta(days=day) for day in range(self.days)]

    @property
    def as_of(self) -> datetime:
        """The time for which the answer key holds: noon UTC on the day after the last."""
        return datetime.combine(self.start + timedelta(days=self.days), time(12), UTC)


class Sender:
    def __init__(
        self, project: Project, landing: Store, answers: AnswerKey, fingerprint: str
    ) -> None:
        self._project = project
        self._landing = landing
        self._answers = answers
        self._fingerprint = fingerprint
        self._rows: Counter[str] = Counter()
        self._rows_after_close = 0

    @property
    def rows(self) -> Counter[str]:
        """The rows delivered so far, by entity."""
        return self._rows.copy()

    @property
    def rows_after_close(self) -> int:
        return self._rows_after_close

    def deliver(
        self,
        entity: str,
        delivery: str,
        rows: pa.Table,
        as_of: datetime,
        mishap: Mishap | None = None,
    ) -> None:
        """Deliver rows as a CSV file. A `mishap` first sends a cut, corrupt or extra copy."""
        manifest, content = self._packed(entity, delivery, rows, as_of)
        if mishap:
            self._write(f"{entity}/{delivery}", manifest, _after(mishap, content))
            self.expect(f"{mishap} file", "delivery", entity, [delivery], _CAUSES[mishap])
        self._write(f"{entity}/{delivery}{'_again' if mishap else ''}", manifest, content)
        self._rows[entity] += len(rows)

    def deliver_after_close(
        self, entity: str, delivery: str, rows: pa.Table, as_of: datetime
    ) -> None:
        """Keep a delivery out of landing until the months that it restates are closed."""
        folder = self._project.layout.after_close / entity / delivery
        folder.mkdir(parents=True, exist_ok=True)
        for name, data in _files(*self._packed(entity, delivery, rows, as_of)).items():
            (folder / name).write_bytes(data)
        self._rows_after_close += len(rows)

    def expect(self, fault: str, kind: Kind, subject: str, keys: Iterable[str], cause: str) -> None:
        """Add a finding for each key to the answer key. `fault` names it in words for people."""
        self._answers.add(fault, kind, subject, keys, cause)

    def expect_restated(
        self,
        fault: str,
        period: str,
        figure: tuple[str, str, str | None],
        cause: str,
        amount: Decimal | int,
    ) -> None:
        """Add to the answer key a change to a closed month's `(table, column, currency)`."""
        named = dict(zip(("table", "column", "currency"), figure, strict=True))
        self._answers.restated.append(
            Restated(fault=fault, period=period, **named, cause=cause, amount=Decimal(amount))
        )

    def _packed(
        self, entity: str, delivery: str, rows: pa.Table, as_of: datetime
    ) -> tuple[Manifest, memoryview]:
        content = memoryview(csv_bytes(rows)).cast("B")
        name, sha256 = f"{entity}-{delivery}.csv", hashlib.sha256(content).hexdigest()
        manifest = Manifest.model_validate(
            {
                "manifest_version": 1,
                "entity": entity,
                "delivery": delivery,
                "files": [
                    {"path": name, "bytes": len(content), "sha256": sha256, "rows": len(rows)}
                ],
                "totals": _totals(self._project.entity(entity), rows),
                "as_of": as_of,
                "fingerprint": self._fingerprint,
            }
        )
        return manifest, content

    def _write(self, folder: str, manifest: Manifest, content: memoryview) -> None:
        for name, data in _files(manifest, content).items():
            with drafted(self._landing, f"{folder}/{name}", data) as draft:
                draft.replace()


def _files(manifest: Manifest, content: memoryview) -> dict[str, bytes]:
    return {manifest.files[0].path: bytes(content), f"delivery{SUFFIX}": manifest.document()}


def _after(mishap: Mishap, content: memoryview) -> memoryview:
    if mishap == "corrupted":
        damaged = bytearray(content)
        damaged[len(damaged) // 2] ^= 1
        return memoryview(damaged)
    return content[:-3] if mishap == "cut" else content


def _totals(entity: Entity, rows: pa.Table) -> list[dict[str, object]]:
    """Return a manifest's totals, skipping money columns that a planted fault turned to text."""
    decimals = [field.name for field in rows.schema if pa.types.is_decimal(field.type)]
    money = [name for name in entity.money_columns if name in decimals]
    return [t for name in money for t in _totals_of(name, entity.currency_column_of(name), rows)]


def _totals_of(name: str, currency: str | None, rows: pa.Table) -> list[dict[str, object]]:
    by = [currency] if currency else []
    if any(rows[column].null_count for column in by):
        return []
    groups = rows.group_by(by).aggregate([(name, "sum")]).to_pylist()
    return [
        {"column": name, "currency": group[by[0]] if by else None, "sum": group[f"{name}_sum"] or 0}
        for group in sorted(groups, key=lambda group: [group[column] for column in by])
    ]
