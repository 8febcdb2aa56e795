"""Every kind of `Record`, and where a stored project has examples of it."""

import importlib
import pkgutil
from fnmatch import fnmatchcase

import lakeweir
from lakeweir.core.decisions import Decision
from lakeweir.core.records import Record

LAKE = ".weir/lake/"
_IN_THE_LAKE = {
    "LedgerSummary": "state/abstract.json",
    "Accepted": "ledger/*",
    "Acknowledgement": "acknowledgements/*",
    "Attempt": "attempts/*",
    "Backups": "backups/destinations.json",
    "Bill": "guard/bill.json",
    "Books": "state/periods.json",
    "BreakDecision": "break-decisions/*",
    "BreakNotes": "break-notes/*",
    "CatalogState": "state/catalog.json",
    "CaughtUp": "state/caught-up.json",
    "Cleared": "guard/second-line-cleared.json",
    "Close": "closes/*",
    "Comparison": "rebuilds/*",
    "Confirmation": "confirmations/*",
    "Cursor": "pulls/cursors/*",
    "DeliveryDecision": "decisions/*",
    "Erasure": "erasures/people/*",
    "Lifted": "erasures/lifted/*",
    "Purge": "erasures/purges/*",
    "Screened": "state/erasures.json",
    "TokenKey": "erasures/key.json",
    "Export": "state/export.json",
    "FinalTotals": "teardowns/*",
    "FileCursor": "pulls/files/*",
    "Fingerprint": "fingerprints/*",
    "FiringNote": "guard/second-line/*",
    "Generation": "state/generation.json",
    "Head": "state/chain.json",
    "Heartbeat": "guard/heartbeat.json",
    "Holds": "state/holds.json",
    "Launches": "state/launches.json",
    "Lineage": "state/lineage.json",
    "Link": "chain/*",
    "Loaded": "state/loaded.json",
    "Measured": "state/measured/*",
    "Memory": "state/ladder.json",
    "Metered": "guard/metered.json",
    "OpenDelivery": "open/*",
    "Overdue": "state/overdue.json",
    "ParsedNodes": "state/dbt_nodes.json",
    "Pins": "reported/*/pins.json",
    "Poisoned": "poison/*",
    "Prices": "guard/prices.json",
    "Raised": "state/alerts.json",
    "Receipt": "state/receipt.json",
    "Record": "pending/*",
    "Renames": "state/renames.json",
    "LedgerIndex": "state/roll.json",
    "Run": "runs/*",
    "Salt": "state/workbook.json",
    "Sightings": "guard/unguarded.json",
    "CurrentState": "state/standing.json",
    "Switch": "guard/switch.json",
    "Taken": "taken/*",
    "Teardowns": "guard/teardown.json",
    "PullAttempt": "pulls/turns/*",
    "Usage": "guard/usage.json",
}
PLACES = {kind: LAKE + place for kind, place in _IN_THE_LAKE.items()} | {
    "Exported": "export/reconciliation.json",
    "Inventory": "elsewhere/weir-backup.json",
    "Release": ".weir-release.json",
    "Written": "powerbi/.weir-files.json",
    # The first is in the warehouse, and the second lasts only for a moment.
    "Progress": "elsewhere/progress.json",
    "_Note": "elsewhere/clearing.json",
}
UNRELEASED = set()
"""The kinds that no stored release has. Have store.py make each before the next one."""


def every_kind():
    for module in pkgutil.walk_packages(lakeweir.__path__, "lakeweir."):
        if not module.name.endswith("__main__"):
            importlib.import_module(module.name)
    found = [Record]
    for kind in found:
        found += kind.__subclasses__()
    return [
        kind for kind in found if kind.__module__.startswith("lakeweir.") and kind is not Decision
    ]


def examples_of(kind, contents):
    place = PLACES.get(kind.__name__, "")
    return {path: content for path, content in contents.items() if fnmatchcase(path, place)}
