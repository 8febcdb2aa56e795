"""Undo decisions about deliveries, and put landing back as it was."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from lakeweir.core.decisions import Signature
from lakeweir.core.errors import UsageError
from lakeweir.core.ports import Entry, Store
from lakeweir.ingest.integrity import Hashed
from lakeweir.ingest.ledger.decisions import AUTOMATIC, DeliveryDecision, copy_file
from lakeweir.ingest.ledger.records import Ledger
from lakeweir.ingest.ledger.renames import read_renames
from lakeweir.ingest.manifest import is_manifest


@dataclass(frozen=True)
class Undoing:
    decisions: Sequence[DeliveryDecision]

    def records(self, signature: Signature) -> list[DeliveryDecision]:
        for each in self.decisions:
            if each.decided_by == AUTOMATIC and not (each.login or each.object_id):
                raise UsageError(
                    f"Lakeweir itself retired {each.delivery} ({each.reason}), and would again. "
                    f"To load its files, deliver them from the lake's {each.kept_in}."
                )
        return [
            DeliveryDecision(
                action="undo",
                entity=each.entity,
                delivery=each.delivery,
                undoes=each.id,
                **dict(signature),
            )
            for each in self.decisions
        ]

    @contextmanager
    def carried_out(self, landing: Store, lake: Store) -> Iterator[None]:
        """Put files back before the block that records the undo, and reopen verdicts after it."""
        renames, ledger = read_renames(lake), Ledger(lake)
        for each in self.decisions:
            if (each.entity, each.delivery) in renames.repeats:
                raise UsageError(
                    f"{each.entity} was renamed, and another delivery {each.delivery} counts in "
                    "this one's place. To load its files, deliver them under a new id."
                )
        kept = self._kept(lake)
        for path, entry in kept.items():
            if (found := landing.stat(path)) and _sha256(landing, found) != _sha256(lake, entry):
                raise UsageError(f"Landing has another file at {path} now. Move it, and try again.")
        for path in sorted(kept, key=is_manifest):  # A manifest says that its files are there.
            copy_file(lake, kept[path], landing, path)
        yield
        ids = {each.delivery for each in self.decisions}
        for delivery in ledger.open_deliveries() if ids else ():
            if delivery.attempt.delivery in ids:
                ledger.keep_open(delivery.changed(rules=None))  # So that it is verified again.

    def _kept(self, lake: Store) -> dict[str, Entry]:
        """Return the files that the decisions took out of landing, by their paths there."""
        ids = {each.id for each in self.decisions if each.kept_in}
        # One decision has a record for each copy of its delivery that was in landing.
        records = (each for each in DeliveryDecision.read_all(lake) if each.id in ids)
        return {
            entry.path.removeprefix(f"{folder}/"): entry
            for folder in filter(None, (each.kept_in for each in records))
            for entry in lake.list(folder)
        }


def _sha256(store: Store, entry: Entry) -> str:
    with store.open(entry) as file:
        return Hashed(file).finish()
