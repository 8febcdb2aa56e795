"""A SQL warehouse's Statement Execution API, in front of an engine."""

import json
import re
import uuid
from dataclasses import dataclass
from datetime import datetime

import pyarrow as pa

from tests.standins.databricks.warehouse_catalog import Catalog
from tests.standins.databricks.warehouse_tables import type_name
from tests.standins.databricks.warehouse_text import masked, refuse
from tests.standins.engine import StatementError
from tests.standins.engine_process import as_stream
from tests.standins.rest import RefusedError, invalid

STATEMENTS = "/api/2.0/sql/statements"
LINK_HEADERS = {"x-ms-encryption-key": "made-up"}
_OPTIONAL = ("catalog", "disposition", "format", "on_wait_timeout", "parameters", "wait_timeout")


@dataclass
class Statement:
    id: str
    sql: str
    fields: dict
    states: list
    """What it has yet to answer before it runs."""
    rows: pa.Table = None
    status: dict = None


class SqlWarehouse:
    """Each one has an empty catalog of its own, whichever engine it shares."""

    def __init__(self, server, engine, *, warehouse_id, catalog, lake_url, lake):
        self.id, self.catalog = warehouse_id, Catalog(engine, catalog, lake_url, lake)
        self.statements, self.cancelled, self.is_running = [], [], False
        self.answers_first = []
        """The states that each statement goes through before it runs."""
        self.rows_per_chunk, self.truncates_at, self.time_zone = 10_000, None, "Etc/UTC"
        self.inline_bytes = 25 * 2**20
        self._url, self._known = server.url, {}
        server.route("POST", STATEMENTS, self._submit)
        server.route("GET", f"{STATEMENTS}/([^/]+)", lambda _, id_: self._poll(self._find(id_)))
        server.route("POST", f"{STATEMENTS}/([^/]+)/cancel", self._cancel)
        server.route("GET", rf"{STATEMENTS}/([^/]+)/result/chunks/(\d+)", self._chunk)
        server.route("GET", r"/results/([^/]+)/(\d+)", self._download, public=True)
        about = {"name": catalog, "properties": self.catalog.properties}
        server.route("GET", f"/api/2.1/unity-catalog/catalogs/{catalog}", lambda _: about)

    def rows(self, sql):
        """As tuples of the types that DuckDB gives. A test's own statement starts no warehouse."""
        columns = self.catalog.run(masked(sql)).columns
        naive = (
            c.cast(pa.timestamp("us")) if pa.types.is_timestamp(c.type) else c for c in columns
        )
        return list(zip(*(column.to_pylist() for column in naive), strict=True))

    def _submit(self, request):
        fields = request.only(required=("statement", "warehouse_id"), optional=_OPTIONAL)
        if fields["warehouse_id"] != self.id:
            raise RefusedError(404, "NOT_FOUND", f"No warehouse {fields['warehouse_id']}")
        wait = fields.get("wait_timeout", "10s")
        if wait not in [f"{seconds}s" for seconds in (0, *range(5, 51))]:
            raise invalid("wait_timeout must be 0s, or between 5s and 50s")
        if (_is_linked(fields), fields.get("format", "JSON_ARRAY")) not in (
            (False, "JSON_ARRAY"),
            (True, "ARROW_STREAM"),
        ):
            raise invalid("This format does not go with this disposition")
        if len(fields["statement"].encode()) > 16 * 2**20:
            raise invalid("The statement is longer than 16 MiB")
        self.is_running = True
        self.statements.append(fields["statement"])
        states = list(self.answers_first) or ["PENDING"] * (wait == "0s")
        statement = Statement(str(uuid.uuid4()), fields["statement"], fields, states)
        self._known[statement.id] = statement
        return self._poll(statement)

    def _find(self, id_):
        if id_ not in self._known:
            raise RefusedError(404, "NOT_FOUND", f"No statement {id_}")
        return self._known[id_]

    def _cancel(self, request, id_):
        statement = self._find(id_)
        self.cancelled.append(statement.sql)
        statement.states, statement.status = [], statement.status or {"state": "CANCELED"}

    def _poll(self, statement):
        if statement.states:
            return {"statement_id": statement.id, "status": {"state": statement.states.pop(0)}}
        if statement.status is None:
            try:
                statement.rows, statement.status = self._run(statement), {"state": "SUCCEEDED"}
            except (StatementError, pa.ArrowException) as error:
                reason = {"error_code": "BAD_REQUEST", "message": str(error)}
                statement.status = {"state": "FAILED", "error": reason}
        reply = {"statement_id": statement.id, "status": statement.status}
        if statement.rows is None:
            return reply
        rows = statement.rows[: self.truncates_at]
        columns = [
            {"name": column.name, "position": n, "type_text": type_name(column.type).upper()}
            for n, column in enumerate(rows.schema)
        ]
        manifest = {
            "schema": {"column_count": len(columns), "columns": columns},
            "total_row_count": len(rows),
            "truncated": len(rows) < len(statement.rows),
        }
        first = self._chunk(None, statement.id, 0) if len(rows) else {}
        return reply | {"manifest": manifest, "result": first}

    def _run(self, statement):
        if statement.fields.get("catalog") != self.catalog.name:
            refuse("NO_SUCH_CATALOG_EXCEPTION", statement.fields.get("catalog"))
        # Spark substitutes variables even in literals, and an unknown one is empty.
        sql = masked(re.sub(r"\$\{\S+?\}", "", statement.sql)).rstrip("; \n")
        if re.search("[;?]", re.sub("`[^`]*`", "", sql)):
            refuse("PARSE_SYNTAX_ERROR", "One statement is allowed, with named markers.")
        for parameter in statement.fields.get("parameters", ()):
            text = parameter.get("value")
            value = "null" if text is None else masked(f"'{''.join(map(_escaped, text))}'")
            typed = f"cast({value} as {parameter.get('type', 'string')})"
            sql = re.sub(rf":{parameter['name']}\b", typed, sql)
        rows = self.catalog.run(sql.replace("current_timezone()", masked(f"'{self.time_zone}'")))
        if (
            rows is not None
            and rows.nbytes > self.inline_bytes
            and not _is_linked(statement.fields)
        ):
            raise StatementError("Inline byte limit exceeded. Use disposition=EXTERNAL_LINKS.")
        return rows

    def _piece(self, id_, index):
        rows, size = self._find(id_).rows[: self.truncates_at], self.rows_per_chunk
        if int(index) * size >= len(rows):
            raise invalid(f"No chunk {index}")
        return rows.slice(int(index) * size, size), (int(index) + 1) * size < len(rows)

    def _chunk(self, request, id_, index):
        rows, has_more = self._piece(id_, index)
        chunk = {"chunk_index": int(index), "row_count": len(rows)}
        chunk |= {"next_chunk_index": int(index) + 1} if has_more else {}
        if _is_linked(self._find(id_).fields):
            link = f"{self._url}/results/{id_}/{index}?sig=made-up"
            return {
                "external_links": [chunk | {"external_link": link, "http_headers": LINK_HEADERS}]
            }
        columns = (map(_as_text, column.to_pylist()) for column in rows.columns)
        return chunk | {"data_array": list(zip(*columns, strict=True))}

    def _download(self, request, id_, index):
        if (
            "authorization" in request.headers
            or not LINK_HEADERS.items() <= request.headers.items()
        ):
            raise RefusedError(403, "AuthenticationFailed", "A link takes only its own headers.")
        return as_stream(self._piece(id_, index)[0])


def _is_linked(fields):
    return fields.get("disposition") == "EXTERNAL_LINKS"


def _escaped(character):
    return f"\\u{ord(character):04x}" if character in "\\'{" else character


def _as_text(value):
    match value:
        case None | str():
            return value
        case datetime():
            return value.isoformat().replace("+00:00", "Z")
        case bool() | dict() | list():
            return json.dumps(value, default=str)
    return str(value)
