"""A run with nothing new needs no engine, and whatever is new still reaches one."""

import subprocess
import sys
from datetime import timedelta

from lakeweir.app.session import bookmark, local
from lakeweir.cli.session import Session
from lakeweir.core.records import replace_record
from lakeweir.pipeline.state.history import CURRENT_STATE, read_current_state


def is_idle(house):
    return Session(house.root).idle() is not None


NO_BACKUP = "Backup      never taken. `weir backup DEST` takes one\n"


def test_after_a_build_the_next_run_loads_no_engine_and_says_the_same(built_shop):
    command = [sys.executable, "-X", "importtime", "-m", "lakeweir", "run"]
    done = subprocess.run(command, cwd=built_shop.root, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("| ")[2].strip() for line in done.stderr.splitlines()}
    assert loaded.isdisjoint({"dbt", "duckdb", "pyarrow", "sqlglot", "jinja2", "yaml"})
    status = built_shop.weir("status").out.replace(NO_BACKUP, "")
    assert done.stdout == "Nothing new, so nothing was done.\n\n" + status


def test_whatever_a_run_reads_ends_the_bookmark(shop, tmp_path, monkeypatch):
    monkeypatch.setattr(bookmark, "_LAKEWEIR", tmp_path / "lakeweir")
    assert not is_idle(shop)  # It is a copy.
    shop.run()
    for path in ("landing/a.manifest.json", "dbt/models/a.sql", "rules/a.yml", "catalog/a.yml"):
        file = shop.write(path, "")
        assert not is_idle(shop), path
        file.unlink()
        assert is_idle(shop)
    shop.write("landing/stray.csv", "")
    assert shop.run()["files_without_manifest"] == ["stray.csv"]

    shop.write(tmp_path / "lakeweir/upgraded.py", "")
    assert not is_idle(shop)
    shop.run()
    assert is_idle(shop)
    shop.damage("drop table silver.sale")
    assert not is_idle(shop)


def test_the_bookmark_holds_until_something_falls_due(shop, monkeypatch):
    lake, due = Session(shop.root).lake, local.now() + timedelta(hours=1)
    replace_record(lake, CURRENT_STATE, read_current_state(lake).changed(next_due=due))
    shop.run()
    assert is_idle(shop)
    monkeypatch.setattr(local, "now", lambda: due)
    assert not is_idle(shop)


def test_an_edit_during_a_run_is_news_to_the_next(shop):
    running = Session(shop.root)
    assert running.loaded
    shop.write("catalog/empty.yml", "")
    running.runner.run(full_refresh=False, as_of=None, confirmation=None)
    assert not is_idle(shop)
