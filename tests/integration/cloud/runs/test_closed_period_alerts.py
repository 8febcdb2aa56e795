"""A closed period in an environment whose warehouse takes no statement."""

from decimal import Decimal

from lakeweir.core.records import replace_record
from lakeweir.periods import Change, Close, Restatement
from lakeweir.pipeline.state.history import CURRENT_STATE, CurrentState
from tests.integration.cloud.runs.test_alerts import mail_after

CHANGED = "2026-01 has changed since it was closed (PERIOD_CHANGED)"


def test_its_page_and_its_alerts_need_no_compute(cloud):
    signature = {"reason": "month end", "decided_by": "ada", "decided_at": cloud.clock()}
    pinned = {"project": "test", "timezone": "UTC", "release": "1", "chain_head": None}
    empty = {"deliveries": 0, "figures": (), "columns": {}, "dated_by": {}}
    Close(period="2026-01", version=1, **signature, **pinned, **empty).record(cloud.lake)
    assert cloud.dev("report", "--as-reported", "2026-01").status == 0
    assert "January 2026, as reported" in (cloud.root / "report-dev-2026-01-v1.html").read_text(
        "utf-8"
    )
    assert not cloud.server.requests

    def mail_at(amount):
        name = {"table": "silver.payment", "column": "amount", "currency": "USD"}
        change = Change(**name, reported=Decimal(5), now=Decimal(amount))
        restated = (Restatement(period="2026-01", version=1, changes=(change,)),)
        replace_record(cloud.lake, CURRENT_STATE, CurrentState(restated=restated))
        return [subject.removeprefix("[test dev] ") for subject in mail_after(cloud)]

    assert [mail_at(amount) for amount in (8, 8, 9)] == [[CHANGED], [], [CHANGED]]
    assert cloud.dev("period", "acknowledge", "2026-01", "--reason", "small").status == 0
    assert [mail_at(9), mail_at(9)] == [[f"Resolved: {CHANGED}"], []]
