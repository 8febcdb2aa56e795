"""Climbing the whole ladder."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from lakeweir.intake.batch import Batch
from lakeweir.intake.ledger import Ledger
from lakeweir.ports import QueryError, Store, Warehouse
from lakeweir.project.load import Project
from lakeweir.project.meta import Model
from lakeweir.reconcile.bronze_to_silver import check_silver
from lakeweir.reconcile.exports import check_export
from lakeweir.reconcile.file_to_bronze import check_bronze
from lakeweir.reconcile.gold import Gold, rung_of
from lakeweir.reconcile.landing import check_open_deliveries
from lakeweir.reconcile.measures import BronzeFigures
from lakeweir.reconcile.queries import Queries
from lakeweir.reconcile.results import QUERY_FAILED, Result, Rung
from lakeweir.reconcile.source_to_file import check_accepted


@dataclass(frozen=True)
class Ladder:
    project: Project
    lake: Store
    warehouse: Warehouse
    models: Sequence[Model]
    build_id: str | None
    unbuilt: Collection[str]
    """The names of the models that failed or were skipped."""

    def climb(self, batch: Batch, *, rehash: bool = False) -> list[Result]:
        """Every check, lowest rung first. `rehash` also reads every byte of the archive."""
        queries = Queries(self.warehouse)
        results = list(check_open_deliveries(Ledger(self.lake).open_deliveries()))
        for name, entity in self.project.entities.items():
            deliveries, bronze = batch.of(name), BronzeFigures(name, entity, queries)
            results += check_accepted(name, entity, deliveries, self.lake, rehash=rehash)
            results += _guarded(Rung.FILE_TO_BRONZE, name, check_bronze(bronze, deliveries))
            silver = check_silver(bronze, batch, is_built=name not in self.unbuilt)
            results += _guarded(Rung.BRONZE_TO_SILVER, name, silver)
        results += self._check_undeclared(batch)
        gold = Gold({model.table: model for model in self.models}, self.project.entities, queries)
        for model in self.models:
            if model.declared:
                results += _guarded(rung_of(model), model.name, gold.check(model))
        results += check_export(self.lake, queries, self.project.layout.root, self.build_id)
        return sorted(results, key=lambda result: list(Rung).index(result.rung))

    def _check_undeclared(self, batch: Batch) -> Iterator[Result]:
        """Taking an entity out of the rules must not make its rows vanish without a word."""
        live = {a.entity for a in batch.deliveries if not batch.retirement(a)}
        for name in sorted(live - self.project.entities.keys()):
            why = "has accepted deliveries and no rules; declare it again, or retire them"
            yield Result.not_checked(Rung.BRONZE_TO_SILVER, f"{name}.rows", why)


def _guarded(rung: Rung, subject: str, results: Iterable[Result]) -> Iterator[Result]:
    """One check that cannot run stops no other, and is never green."""
    try:
        yield from results
    except QueryError as error:
        yield Result.not_checked(rung, subject, str(error).partition("\n")[0], QUERY_FAILED)
