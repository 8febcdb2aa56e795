"""The result of a sweep of landing. It is a module of its own so that it is cheap to import."""

from dataclasses import dataclass

from lakeweir.ingest.ledger.records import Attempt


@dataclass(frozen=True)
class Swept:
    attempts: tuple[Attempt, ...]
    strays: tuple[str, ...]
    """Files in landing that no manifest names."""
