"""Reports each waiting, rejected or held delivery as a FAIL of the rung `source_to_file`."""

from collections.abc import Iterable, Iterator

from lakeweir.ingest.ledger import Attempt
from lakeweir.reconcile.results import Result, Rung

_RUNG = Rung.SOURCE_TO_FILE


def check_open_deliveries(attempts: Iterable[Attempt]) -> Iterator[Result]:
    for attempt in attempts:
        name = f"landing:{attempt.entity or ''}".rstrip(":")
        place = f"{attempt.delivery} is {attempt.status}: {attempt.detail}"
        yield Result.failed(_RUNG, name, str(attempt.cause), place)


def is_about_open_delivery(result: Result) -> bool:
    return result.rung == _RUNG and result.check_name.partition(":")[0] == "landing"
