"""A scheduler's run tells the channels too."""

import pytest

from lakeweir import api
from tests.integration.alerts.test_one_machine import REJECTED, SETTINGS
from tests.lakehouse import Lakehouse
from tests.unit.ingest.dock import GOOD, RULES


def test_a_problem_is_told_once_as_the_run_raises_and_never_as_a_crash(tmp_path, hooks):
    Lakehouse(tmp_path, RULES, SETTINGS).drop("payment", "1", GOOD, rows=9)
    for expected in ([REJECTED], []):
        with pytest.raises(api.ProblemsError, match="ROW_COUNT_MISMATCH"):
            api.Lakehouse(tmp_path).run()
        assert (hooks.titles("teams"), hooks.titles("slack")) == (expected, [])
