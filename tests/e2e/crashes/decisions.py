"""A shop's decisions, one after another. Each prepares a command, and gives its arguments."""

from lakeweir.adapters.local.folder import FolderStore
from lakeweir.erasure.records import TokenKey
from tests.integration.erasure.store import ADA, ERASE

_WHY = "--reason", "a test"
_SECRET = "Hush-7731-zq"
_INVOICES = "invoice_no,customer_id,clerk_id,day,ship_to,total"


def _run(store):
    assert store.weir("run").status in (0, 1)


def close(store):
    _run(store)
    return "close", "2026-01", "--with-open-items", *_WHY


def release(store):
    store.drop("invoice", "dollars", f"{_INVOICES},currency\nINV-4,C-2,1,2026-02-02,,4,USD\n")
    _run(store)
    return "delivery", "release", "dollars", *_WHY


def undo(store):
    """Of two retirements at once: from the tables, and from landing."""
    store.drop("invoice", "odd", "a,b\n1,2\n")
    _run(store)
    ids = [store.ok("delivery", "retire", each, *_WHY)["id"] for each in ("dollars", "odd")]
    _run(store)
    return "decision", "undo", *ids, *_WHY


def erase(store):
    """The close keeps her rows, and a sealed decision names her. Each try gets the same tokens."""
    store.ok("break", "accept", "paid", "INV-2", "--reason", "Ada Vexworth will not pay")
    TokenKey().stored(FolderStore(store.root / ".weir/lake"))
    _run(store)
    return ERASE


def purge(store):
    store.drop("invoice", "leaky", f"{_INVOICES}\nINV-8,C-2,1,2026-02-09,{_SECRET},0\n")
    _run(store)
    store.ok("delivery", "retire", "leaky", *_WHY)
    _run(store)
    return "delivery", "purge", "leaky", *_WHY


DECISIONS = (close, release, undo, erase, purge)
GONE_AFTER = {erase: ADA, purge: (*ADA, _SECRET)}
