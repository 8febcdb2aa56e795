"""Writing a masked sample as deliveries, with their manifests."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from fnmatch import fnmatchcase
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
import pyarrow.parquet as pq

from lakeweir.core.records import Value, digest
from lakeweir.ingest.ledger import Accepted, Batch
from lakeweir.ingest.manifest import SUFFIX, Manifest, ManifestFile
from lakeweir.outputs.sample.families import Families, ties_sql
from lakeweir.outputs.sample.links import trace
from lakeweir.outputs.sample.masks import MaskKey
from lakeweir.outputs.sample.plan import Masked, plan_masks
from lakeweir.outputs.sample.rows import EntityRows
from lakeweir.project.catalog import Catalog
from lakeweir.project.load import Project
from lakeweir.project.rules.entities import Entity
from lakeweir.reconcile.gold import Gold
from lakeweir.reconcile.layers import back_to_the_original


class MaskedColumn(Value):
    column: str
    treatment: str
    because_of: str


class SampledEntity(Value):
    entity: str
    deliveries: int
    delivered_rows: int
    rows: int


class Sample(Value):
    fingerprint: str
    masked: tuple[MaskedColumn, ...]
    entities: tuple[SampledEntity, ...]


@dataclass(frozen=True)
class _Renamed:
    """A delivery under a new id, since the sender's own may name a person."""

    original: Accepted
    delivery: str
    as_of: datetime | None


class Sampler:
    """Plans the masks when created, and raises if the rules and catalog allow no safe sample."""

    def __init__(
        self, project: Project, catalog: Catalog, gold: Gold, key: MaskKey, percent: float
    ) -> None:
        self._project, self._key, self._percent = project, key, percent
        checks = trace(project.business_checks, gold)
        self._masked = plan_masks(project.entities, catalog, checks, key)
        self._rows = {
            name: EntityRows(
                name,
                entity,
                {m.spot.column: m.mask for m in self._masked if m.spot.entity == name},
                ties_sql(name, checks, gold) if percent < 100 else (),
                gold.queries,
            )
            for name, entity in project.entities.items()
        }

    def write(self, batch: Batch, folder: Path) -> Sample:
        """Write the sample. The folder appears whole, or not at all."""
        deliveries = {name: list(_renamed(name, r.entity, batch)) for name, r in self._rows.items()}
        families, fingerprint = self._families(deliveries), self._fingerprint(batch)
        folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder.parent, prefix=".sample-") as scratch:
            draft = Path(scratch, "sample")
            draft.mkdir()
            entities = [
                self._write_entity(self._rows[name], own, families, fingerprint, draft)
                for name, own in deliveries.items()
            ]
            if folder.exists():
                folder.rmdir()
            draft.rename(folder)
        masked = tuple(map(_described, self._masked))
        return Sample(fingerprint=fingerprint, masked=masked, entities=tuple(entities))

    def _write_entity(
        self,
        rows: EntityRows,
        deliveries: Sequence[_Renamed],
        families: Families | None,
        fingerprint: str,
        folder: Path,
    ) -> SampledEntity:
        written = 0
        for number, each in enumerate(deliveries, start=1):
            place = folder / rows.name / f"{number:06}"
            place.mkdir(parents=True)
            files = tuple(
                _write_file(rows.table(each.original, source, families), place / f"{at:04}.parquet")
                for at, source in enumerate(each.original.reading.sources, start=1)
            )
            manifest = Manifest(
                manifest_version=1,
                entity=rows.name,
                delivery=each.delivery,
                files=files,
                as_of=each.as_of,
                fingerprint=fingerprint,
            )
            (place / f"delivery{SUFFIX}").write_bytes(manifest.document())
            written += sum(file.rows for file in files)
        delivered = sum(each.original.reading.rows for each in deliveries)
        return SampledEntity(
            entity=rows.name, deliveries=len(deliveries), delivered_rows=delivered, rows=written
        )

    def _families(self, deliveries: dict[str, list[_Renamed]]) -> Families | None:
        if self._percent == 100:
            return None
        ties = (
            (name, ties)
            for name, own in deliveries.items()
            for each in own
            for ties in self._rows[name].all_ties(each.original)
        )
        snapshots = {name for name, rows in self._rows.items() if rows.entity.kind == "snapshot"}
        return Families(ties, snapshots, self._key, self._percent)

    def _fingerprint(self, batch: Batch) -> str:
        """Return the sample's id. A lake takes only one sample, since two would not reconcile."""
        content = digest(
            [
                (a.entity, a.delivery, a.manifest.content, batch.state_of(a))
                for a in batch.deliveries
            ],
            [*self._project.entities.items(), *self._project.business_checks.items()],
            list(map(_described, self._masked)),
            self._percent,
        )
        return f"masked:{self._key.hash('fingerprint', content).hex()[:20]}"


def _renamed(name: str, entity: Entity, batch: Batch) -> Iterator[_Renamed]:
    """Yield the deliveries that count under new ids, each keeping its day and its sender."""
    deliveries = {accepted.delivery: accepted for accepted in batch.of(name)}
    senders = entity.expected.senders if entity.expected else ()
    sent: Counter[str] = Counter()
    for accepted in deliveries.values():
        if batch.counts(accepted):
            ids = back_to_the_original(accepted, deliveries)
            times = (deliveries[each].as_of for each in ids if each in deliveries)
            sender = next((s for each in ids for s in senders if fnmatchcase(each, s)), "masked-*")
            sent[sender] += 1
            yield _Renamed(accepted, _id(sender, sent[sender]), next(filter(None, times), None))


def _id(sender: str, number: int) -> str:
    """Make a delivery id from a sender's pattern: `shop-*` and 7 give `shop-000007`."""
    pattern = sender.replace("*", "??????", 1).replace("*", "")
    digits = iter(str(number).zfill(pattern.count("?")))
    return re.sub("[?]", lambda _: next(digits), pattern)


def _write_file(table: pa.Table, file: Path) -> ManifestFile:
    """Write Parquet, which no encoding, delimiter or title line in the rules can misread."""
    pq.write_table(table, file, compression="zstd")
    content = file.read_bytes()
    sha256 = hashlib.sha256(content).hexdigest()
    return ManifestFile(path=file.name, bytes=len(content), sha256=sha256, rows=table.num_rows)


def _described(masked: Masked) -> MaskedColumn:
    return MaskedColumn(
        column=str(masked.spot), treatment=masked.mask.treatment, because_of=str(masked.origin)
    )
