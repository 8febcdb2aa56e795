"""A change to a closed period is told once, and is resolved by an acknowledgement."""

from tests.integration.alerts.test_one_machine import SETTINGS
from tests.integration.periods.books import RULES, Firm

CHANGED = "2026-01 has changed since it was closed (PERIOD_CHANGED)"


def test_each_change_is_told_once_until_it_is_acknowledged(tmp_path, hooks):
    firm = Firm(tmp_path, RULES, SETTINGS.replace("topics: deliveries", "topics: breaks"))

    def told(day, amount):
        firm.send("bank", day, f"{day},x,{amount}")
        firm.weir("run")
        return hooks.titles("teams")

    assert told("2026-01-06", 5) == []
    firm.ok("close", "2026-01")
    assert told("2026-01-07", 3) == [CHANGED]
    assert "was reported as 5.00 USD, and is now 8.00" in str(hooks.requests[-1].body)
    assert [firm.weir("status", "--fail-on", on).status for on in ("any", "pipeline")] == [1, 0]
    assert told("2026-02-01", 9) == []
    assert told("2026-01-08", 1) == [CHANGED]
    firm.ok("period", "acknowledge", "2026-01", "--reason", "too small to matter")
    firm.run()
    assert hooks.titles("teams") == [f"Resolved: {CHANGED}"]
