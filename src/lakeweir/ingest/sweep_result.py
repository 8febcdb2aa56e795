"""What a sweep found."""

from dataclasses import dataclass

from lakeweir.ingest.ledger.records import Attempt


@dataclass(frozen=True)
class Swept:
    attempts: tuple[Attempt, ...]
    strays: tuple[str, ...]
    """Files in landing that no manifest names."""
