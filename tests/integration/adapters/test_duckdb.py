import os
import signal
import threading

import pytest

from lakeweir.adapters.duckdb.warehouse import DuckDBWarehouse
from lakeweir.project.layout import Layout
from lakeweir.project.settings.environments import DuckDBSettings


def test_ctrl_c_during_a_query_is_an_interruption_and_not_a_failure(tmp_path):
    with DuckDBWarehouse(Layout(tmp_path), DuckDBSettings()) as warehouse:
        threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
        with pytest.raises(KeyboardInterrupt):
            warehouse.query("select sum(hash(range)) from range(2e10::bigint)")
