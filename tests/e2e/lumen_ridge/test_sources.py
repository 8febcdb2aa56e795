"""The same clean days twice: from files, and from five APIs, a database and the bank's feed."""

import csv
import json
import re
from collections import defaultdict
from contextlib import closing
from datetime import datetime
from decimal import Decimal
from urllib.parse import urlsplit

import pytest

from lakeweir.project.layout import Layout
from lakeweir.project.load import load_project
from lakeweir.project.rules.entities import NUMBERS
from tests.lakehouse import Lakehouse, weir
from tests.standins.api import SECRETS, Api
from tests.standins.postgres import Server

SIZE = ("--rows", "20000", "--days", "5", "--clean")
APIS = {
    "casino_api": {"auth": "token", "paging": "cursor"},
    "sportsbook_api": {"auth": "key", "paging": "link"},
    "wallet_api": {"auth": "oauth", "paging": "cursor"},
    "payments_api": {"auth": "token", "paging": "body link"},
    "gateway_api": {"auth": "basic", "paging": "page"},
}
ENVIRONMENT = {
    **dict.fromkeys(("CASINO_TOKEN", "SPORTSBOOK_TOKEN", "PAYMENTS_TOKEN"), SECRETS["API_TOKEN"]),
    **dict.fromkeys(("WALLET_CLIENT_SECRET", "GATEWAY_PASSWORD"), SECRETS["API_PASSWORD"]),
}
TYPES = {"text": "text", "integer": "bigint", "money": "numeric(12, 2)", "timestamp": "timestamptz"}
LINEAGE = ("_delivery", "_source_file", "_source_row")


class Systems:
    """What a project's pulls name. Like real ones, they keep only the last version of a row."""

    def __init__(self, project, api, database):
        self._entities, self._database = project.entities, database
        self._rows, self._served, self._tables = defaultdict(dict), {}, {}
        database.run("create schema retail")
        for source in project.sources:
            for pull in source.pulls:
                if pull.kind == "postgres":
                    self._create(pull)
                else:
                    self._serve(api, pull, APIS[source.name])

    def take(self, name, file):
        entity, rows = self._entities[name], self._rows[name]
        if entity.kind == "snapshot":
            rows.clear()
        with file.open(newline="") as lines:
            records = [_typed(line, entity) for line in csv.DictReader(lines)]
        for record in sorted(records, key=lambda record: record.get(entity.version, 0)):
            rows[tuple(record[column] for column in entity.key)] = record
        if name in self._served:
            self._served[name][:] = rows.values()
        else:
            self._fill(self._tables[name], entity, rows.values())

    def _serve(self, api, pull, manner):
        records = self._served[pull.entity] = []
        changed = pull.incremental and pull.incremental.column
        api.serve(urlsplit(pull.url).path, records, size=200, changed=changed, **manner)

    def _create(self, pull):
        entity = self._entities[pull.entity]
        columns = ", ".join(f"{name} {TYPES[kind]}" for name, kind in entity.types.items())
        self._database.run(f"create table {pull.table} ({columns})")
        self._tables[pull.entity] = pull.table

    def _fill(self, table, entity, records):
        with self._database.connect() as connection:
            connection.execute(f"delete from {table}")
            with connection.cursor().copy(f"copy {table} from stdin") as copy:
                for record in records:
                    copy.write_row([record[name] for name in entity.columns])


def _typed(line, entity):
    read = {name: Decimal if kind in NUMBERS else str for name, kind in entity.types.items()}
    return {name: read[name](text) if text else None for name, text in line.items()}


def files_by_time(folder):
    """Of each moment at which something was sent, the entities and their files."""
    sent = defaultdict(list)
    for path in folder.rglob("*.manifest.json"):
        manifest = json.loads(path.read_text())
        file = path.with_name(manifest["files"][0]["path"])
        sent[datetime.fromisoformat(manifest["as_of"])].append((manifest["entity"], file))
    return sorted(sent.items())


def gold(house):
    """But for which file and row each figure came from."""
    kept = f"columns(lambda name: name not in {[*LINEAGE, '_run_id', '_ingested_at']})"
    tables = house.contents("gold")
    return {table: house.rows(f"select {kept} from {table} order by all") for table in tables}


@pytest.fixture(scope="module")
def from_files(tmp_path_factory):
    root = tmp_path_factory.mktemp("files") / "ridge"
    said = weir("demo", root, *SIZE, "--json")
    assert said.status == 0, said.err
    return Lakehouse(root), said.json["as_of"]


@pytest.fixture
def ridge(tmp_path):
    weir("init", tmp_path / "ridge", "--example", "lumen-ridge")
    return Lakehouse(tmp_path / "ridge")


@pytest.fixture
def systems(ridge, monkeypatch):
    with closing(Api()) as api, Server.started() as server:
        for file in (ridge.root / "rules").iterdir():
            file.write_text(re.sub(r"https://\w+\.example\.com", api.url, file.read_text()))
        database = server.empty_database()
        for name, value in (ENVIRONMENT | {"RETAIL_DATABASE": database.url()}).items():
            monkeypatch.setenv(name, value)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield Systems(load_project(Layout(ridge.root)), api, database)


def test_with_planting_off_there_is_no_quarantine_and_no_exception(from_files):
    house, _ = from_files
    assert house.value("select count(*) from silver.quarantine") == 0
    assert house.value("select count(*) from ops.reconciliation_breaks where is_due") == 0
    assert house.weir("status").status == 0


def test_the_seven_sources_give_the_same_gold_as_files(
    from_files, ridge, systems, tmp_path, monkeypatch
):
    house, as_of = from_files
    ridge.weir("generate", *SIZE)
    generated = (ridge.root / "landing").rename(tmp_path / "generated")
    (ridge.root / "landing").mkdir()
    (generated / "bank_line").rename(ridge.root / "landing/bank_line")

    for moment, files in files_by_time(generated):
        for entity, file in files:
            systems.take(entity, file)
        monkeypatch.setattr("lakeweir.app.session.local.now", lambda moment=moment: moment)
        said = ridge.weir("pull")
        assert said.status == 0, said.err
    ridge.run("--as-of", as_of)

    expected = gold(house)
    assert all(expected.values())
    assert gold(ridge) == expected
    assert ridge.value("select count(*) from silver.quarantine") == 0
    overlapping = "select count(*) from bronze.slip"
    assert ridge.value(overlapping) > house.value(overlapping)


def test_as_it_is_shipped_the_project_calls_none_of_its_made_up_hosts(ridge, monkeypatch):
    for name in (*ENVIRONMENT, "RETAIL_DATABASE"):
        monkeypatch.delenv(name, raising=False)
    environments = load_project(Layout(ridge.root)).settings.environments
    assert {name: each.pulls for name, each in environments.items()} == {"dev": {}, "prod": {}}
    said = ridge.weir("pull")
    assert said.status == 2
    assert set(re.findall(r"secret (\w+) is not set", said.err)) == {
        *ENVIRONMENT,
        "RETAIL_DATABASE",
    }
