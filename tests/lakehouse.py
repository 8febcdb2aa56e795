"""A project in a temporary folder, driven as a user drives it."""

import csv
import hashlib
import io
import json
import re
import shutil
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from textwrap import dedent

import duckdb
import typer.testing

from lakeweir.adapters.local.folder import FolderStore
from lakeweir.cli.app import app
from lakeweir.core.causes import Cause
from lakeweir.ingest.ledger.decisions import DeliveryDecision
from lakeweir.ingest.manifest import parse_manifest

LINEAGE_OF_THE_RUN = ("_run_id", "_ingested_at")

# The runner would build every command from its signature again for each call.
typer.testing._get_command = cache(typer.main.get_command)


@dataclass(frozen=True)
class Said:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def weir(*arguments):
    result = typer.testing.CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False)
    return Said(result.exit_code, result.stdout, result.stderr)


class Lakehouse:
    def __init__(self, root, rules=None, settings="name: test"):
        """Without rules, it takes the project that is there already."""
        self.root = Path(root)
        if rules is not None:
            self.write("weir.yml", settings)
            self.write("rules/rules.yml", rules)

    def write(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else dedent(content).encode())
        return file

    def edit(self, path, old, new):
        text = (self.root / path).read_text()
        assert old in text
        (self.root / path).write_text(text.replace(old, new))

    def copy_to(self, root):
        shutil.copytree(self.root, root)
        return Lakehouse(root)

    def drop(self, entity, delivery, files, *, rows=None, folder=None, **fields):
        """Land a delivery as a sender would, and return its manifest's path.

        `files` is one CSV's text, or contents by name. Unless `rows` gives each file's records,
        they are counted here, by Python's csv module and not by the product.
        """
        files = {f"{delivery}.csv": files} if isinstance(files, str) else files
        contents = {n: c if isinstance(c, bytes) else c.encode() for n, c in files.items()}
        folder = f"landing/{folder or f'{entity}/{delivery}'}"
        listed = [
            {
                "path": name,
                "bytes": len(content),
                "sha256": hashlib.sha256(content).hexdigest(),
                "rows": rows[name] if isinstance(rows, dict) else _records(content, rows),
            }
            for name, content in contents.items()
        ]
        for name, content in contents.items():
            self.write(f"{folder}/{name}", content)
        manifest = {"manifest_version": 1, "entity": entity, "delivery": delivery, "files": listed}
        return self.write(f"{folder}/sent.manifest.json", json.dumps(manifest | fields).encode())

    def release_in_advance(self, manifest, others=()):
        """Lifts every hold that a delivery could get, for a test of what Silver makes of it."""
        sent = parse_manifest(manifest.read_bytes())
        holds = [f"{cause} {other}".rstrip() for cause in Cause for other in ("", *others)]
        decision = DeliveryDecision(
            action="release",
            **sent.model_dump(include={"entity", "delivery"}),
            content=sent.content,
            holds=holds,
            reason="it is made to be odd",
            decided_by="the test",
            decided_at=datetime.now(UTC),
        )
        decision.record(FolderStore(self.root / ".weir/lake"))

    def as_before_the_chain(self):
        """Takes the hash chain and its traces away, for a test that writes older records."""
        shutil.rmtree(self.root / ".weir/lake/chain")
        for path in ("lake/state/chain.json", "lake/state/roll.json", "warehouse.index.json"):
            (self.root / ".weir" / path).unlink()
        progress = json.loads(self.value("from batch.progress"))
        del progress["ledger_index"]["head"]
        self.damage(f"update batch.progress set record = $${json.dumps(progress)}$$")

    def weir(self, *arguments):
        return weir(*arguments, "--project", self.root)

    def run(self, *arguments, status=0):
        said = self.weir("run", "--json", "--debug", *arguments)
        assert said.status == status, said.err or said.json["problems"]
        return said.json

    def run_dirty(self, *causes):
        """On data that is bad on purpose: any problem but much quarantine, or these, is a fault."""
        said = self.weir("run", "--json", "--debug")
        assert said.status == bool(said.json.get("problems")), said.err
        others = [
            p for p in said.json["problems"] if p["cause"] not in ("MUCH_QUARANTINED", *causes)
        ]
        assert not others, others
        return said.json

    def rows(self, query):
        """As tuples of the engine's own types."""
        with closing(self._connect(read_only=True)) as connection:
            return connection.execute(query).fetchall()

    def value(self, query):
        ((value,),) = self.rows(query)
        return value

    def damage(self, statement):
        with closing(self._connect(read_only=False)) as connection:
            connection.execute(statement)

    def contents(self, *schemas):
        """Every row of every table in these schemas, but for when and by which run it came."""
        with closing(self._connect(read_only=True)) as connection:
            tables = connection.execute(
                "select schema_name, table_name, list(column_name order by column_name) "
                f"from duckdb_columns() where schema_name in {list(schemas)} group by all"
            ).fetchall()
            contents = {}
            for schema, table, columns in tables:
                kept = ", ".join(f'"{name}"' for name in columns if name not in LINEAGE_OF_THE_RUN)
                query = f'select {kept} from {schema}."{table}" order by all'
                contents[f"{schema}.{table}"] = connection.execute(query).fetchall()
        return contents

    def _connect(self, *, read_only):
        connection = duckdb.connect(self.root / ".weir/warehouse.duckdb", read_only=read_only)
        connection.execute("set file_search_path = ?", [str(self.root)])
        return connection


def _records(content, given):
    if given is not None:
        return given
    return sum(1 for row in csv.reader(io.StringIO(content.decode(), newline="")) if row) - 1


def codes_in(advice):
    """The codes that a person would copy from it."""
    return re.findall(r"`weir run --confirm (\w+)", advice)
