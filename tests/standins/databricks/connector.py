"""The real dbt-databricks adapter, with its Thrift connection replaced by calls to the stand-in."""

import json
import time
from contextlib import closing
from http.client import HTTPConnection, HTTPSConnection
from urllib.parse import urlsplit

import pyarrow as pa

from tests.standins.databricks.warehouse import STATEMENTS


def connect_dbt_to_stand_in():
    from databricks import sql
    from dbt.adapters.databricks.spog import probe

    sql.connect = Connection
    # Part of connecting too: it asks the host over https what kind of workspace it is.
    probe.probe_host = lambda host: probe.HostMetadata(host_type=None)


class Connection:
    def __init__(self, server_hostname, http_path, catalog, credentials_provider, **_):
        self.host = urlsplit(
            server_hostname if "://" in server_hostname else f"//{server_hostname}"
        )
        assert self.host.hostname == "127.0.0.1", f"{server_hostname} is no stand-in"
        self.place = {"warehouse_id": http_path.removeprefix("/sql/1.0/warehouses/")}
        self.place["catalog"] = catalog
        self.sign = credentials_provider()

    def call(self, method, path, fields=None, headers=None):
        from databricks.sql.exc import RequestError

        kind = HTTPConnection if self.host.scheme == "http" else HTTPSConnection
        with closing(kind(self.host.netloc)) as connection:
            connection.request(method, path, fields and json.dumps(fields), headers or self.sign())
            reply = connection.getresponse()
            content = reply.read()
        if reply.status != 200:
            raise RequestError(content.decode())
        return content

    def cursor(self):
        return Cursor(self)

    def get_session_id_hex(self):
        return "0"

    def close(self):
        pass


class Cursor:
    def __init__(self, connection):
        self.connection, self.query_id, self.description, self._rows = connection, None, None, []

    def execute(self, sql, bindings=None):
        from databricks.sql.exc import ServerOperationError
        from databricks.sql.utils import ParamEscaper

        call = self.connection.call
        statement = sql % ParamEscaper().escape_args(bindings) if bindings else sql
        fields = {"statement": statement, "disposition": "EXTERNAL_LINKS", "format": "ARROW_STREAM"}
        reply = json.loads(call("POST", STATEMENTS, fields | self.connection.place))
        self.query_id = reply["statement_id"]
        while reply["status"]["state"] in ("PENDING", "RUNNING"):
            time.sleep(0.01)
            reply = json.loads(call("GET", f"{STATEMENTS}/{self.query_id}"))
        if reply["status"]["state"] != "SUCCEEDED":
            raise ServerOperationError(reply["status"].get("error", {}).get("message", "Cancelled"))
        columns = reply["manifest"]["schema"]["columns"]
        self.description = [(c["name"], c["type_text"].lower(), *[None] * 5) for c in columns]
        self._rows = list(self._read(reply["result"]))
        return self

    def _read(self, chunk):
        call = self.connection.call
        for link in chunk.get("external_links", ()):
            content = call("GET", urlsplit(link["external_link"]).path, None, link["http_headers"])
            columns = pa.ipc.open_stream(content).read_all().columns
            yield from zip(*(column.to_pylist() for column in columns), strict=True)
            if index := link.get("next_chunk_index"):
                path = f"{STATEMENTS}/{self.query_id}/result/chunks/{index}"
                yield from self._read(json.loads(call("GET", path)))

    def fetchall(self):
        return self._rows

    def fetchmany(self, size):
        return self._rows[:size]

    def close(self):
        pass

    def cancel(self):
        pass
