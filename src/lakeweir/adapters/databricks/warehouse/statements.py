"""Running SQL through the Statement Execution API of a SQL warehouse.

The SDK sends a request again after a 429, a 503, a timeout or a lost connection, whether or not the
first was carried out. So every statement that passes through here must be harmless to run twice.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime
from decimal import Decimal
from functools import partial
from typing import Any

import pyarrow as pa
import requests
from databricks.sdk import WorkspaceClient
from databricks.sdk.service.sql import (
    ColumnInfo,
    Disposition,
    ExecuteStatementRequestOnWaitTimeout,
    ExternalLink,
    Format,
    ResultData,
    ResultManifest,
    StatementResponse,
    StatementState,
)

from lakeweir.adapters.databricks.errors import workspace_failures
from lakeweir.adapters.databricks.warehouse.quoting import with_named_markers
from lakeweir.core.errors import ServiceError
from lakeweir.core.ports import QueryError, Row

_MAX_BYTES = 16 * 2**20
_WHO_READS_ALL = (
    "\nOnly the groups in `personal_data_readers` may read Bronze, quarantine and `staging`. "
    "That list is in infra/envs/ENV/catalog.tfvars."
)
# The shortest wait there is: until the call returns, there is no id by which to cancel.
_WAIT = "5s"
_LONGEST_PAUSE_SECONDS = 2.0
_DOWNLOAD_TRIES, _DOWNLOAD_SECONDS = 3, 120
_UNFINISHED = (StatementState.PENDING, StatementState.RUNNING)
_UTC = ("UTC", "Etc/UTC", "GMT", "Etc/GMT", "Z", "+00:00")
# A refused request is a failure of the service, and says nothing of the statement.
_service_failures = partial(workspace_failures, "take a request", refusals=())


class Statements:
    def __init__(
        self, client: WorkspaceClient, warehouse_id: str, catalog: str, patience_seconds: float
    ) -> None:
        self._api = client.statement_execution
        self._warehouse_id = warehouse_id
        self._catalog = catalog
        self._patience_seconds = patience_seconds
        self._is_in_utc = False
        self._awaited: set[str] = set()

    def run(self, sql: str, parameters: Sequence[object] = ()) -> list[Row]:
        """Return a statement's rows. A result over the inline limit of 25 MiB is streamed."""
        self._require_utc()
        try:
            return self._inline(sql, parameters)
        except QueryError as error:
            if "Inline byte limit exceeded" not in str(error):
                raise
        _, pieces = self.stream(sql, parameters)
        return [row for piece in pieces for row in piece.to_pylist()]

    def stream(
        self, sql: str, parameters: Sequence[object] = ()
    ) -> tuple[list[str], Iterator[pa.Table]]:
        """Run a statement, and return its column names and its rows as a series of Arrow tables."""
        self._require_utc()
        response = self._execute(sql, parameters, Disposition.EXTERNAL_LINKS, Format.ARROW_STREAM)
        return [column.name or "" for column in _columns(response)], self._pieces(response)

    def cancel_all(self) -> None:
        for id_ in list(self._awaited):
            self._cancel(id_)

    def _cancel(self, id_: str) -> None:
        with suppress(ServiceError), _service_failures():
            self._api.cancel_execution(id_)

    def _require_utc(self) -> None:
        """Raise unless the warehouse works in UTC. Checked on first use, as asking starts it."""
        if self._is_in_utc:
            return
        (row,) = self._inline("select current_timezone() as zone", ())
        if row["zone"] not in _UTC:
            raise ServiceError(
                f"The SQL warehouse {self._warehouse_id} works in the time zone {row['zone']}, "
                "which would shift times and business days. Set `TIMEZONE UTC` under the "
                "workspace's SQL configuration parameters."
            )
        self._is_in_utc = True

    def _inline(self, sql: str, parameters: Sequence[object]) -> list[Row]:
        response = self._execute(sql, parameters, Disposition.INLINE, Format.JSON_ARRAY)
        readers = [(column.name or "", _reader_of(column)) for column in _columns(response)]
        rows = [
            {
                name: None if text is None else read(text)
                for (name, read), text in zip(readers, texts, strict=True)
            }
            for chunk in self._chunks(response)
            for texts in chunk.data_array or ()
        ]
        _require_all(response, len(rows))
        return rows

    def _pieces(self, response: StatementResponse) -> Iterator[pa.Table]:
        rows = 0
        for chunk in self._chunks(response):
            for link in chunk.external_links or ():
                piece = self._download(response, link)
                rows += piece.num_rows
                yield _as_on_duckdb(piece)
        _require_all(response, rows)

    def _download(self, response: StatementResponse, link: ExternalLink) -> pa.Table:
        """Download one chunk of a result. The link is a secret: never log it, or add a login."""
        for _ in range(_DOWNLOAD_TRIES):
            try:
                reply = requests.get(
                    link.external_link or "",
                    headers=link.http_headers,
                    auth=lambda request: request,  # Or a login in ~/.netrc would be sent.
                    timeout=_DOWNLOAD_SECONDS,
                )
                if reply.ok:
                    return pa.ipc.open_stream(reply.content).read_all()
                why = f"status {reply.status_code}"
            except (OSError, pa.ArrowException) as error:
                why = type(error).__name__
            # It may have expired.
            link, *_others = self._chunk(response, link.chunk_index or 0).external_links or [link]
        raise ServiceError(f"Part of a result could not be fetched from Databricks: {why}.")

    def _chunks(self, response: StatementResponse) -> Iterator[ResultData]:
        chunk = response.result
        while chunk:
            yield chunk
            last = chunk.external_links[-1] if chunk.external_links else chunk
            following = last.next_chunk_index
            chunk = None if following is None else self._chunk(response, following)

    def _chunk(self, response: StatementResponse, index: int) -> ResultData:
        with _service_failures():
            return self._api.get_statement_result_chunk_n(response.statement_id or "", index)

    def _execute(
        self, sql: str, values: Sequence[object], disposition: Disposition, form: Format
    ) -> StatementResponse:
        sql, parameters = with_named_markers(sql, values)
        if (size := len(sql.encode())) > _MAX_BYTES:
            raise QueryError(f"A statement has {size:,} bytes, and Databricks takes 16 MiB.")
        with _service_failures():
            response = self._api.execute_statement(
                sql,
                self._warehouse_id,
                catalog=self._catalog,
                parameters=parameters or None,
                disposition=disposition,
                format=form,
                wait_timeout=_WAIT,
                on_wait_timeout=ExecuteStatementRequestOnWaitTimeout.CONTINUE,
            )
            response = self._await(response)
        if _state(response) is StatementState.FAILED:
            error = response.status and response.status.error
            reason = ((error and error.message) or "It gave no reason.").strip()
            raise QueryError(reason + _WHO_READS_ALL * ("INSUFFICIENT_PERMISSIONS" in reason))
        if _state(response) is not StatementState.SUCCEEDED:
            raise ServiceError(f"Statement {response.statement_id} was cancelled on Databricks.")
        if response.manifest and response.manifest.truncated:
            raise ServiceError(f"Databricks cut short the result of {response.statement_id}.")
        return response

    def _await(self, response: StatementResponse) -> StatementResponse:
        """Wait for a statement to end. Cancel it on a timeout or an error, so it stops costing."""
        id_, pause = response.statement_id or "", 0.05
        deadline = time.monotonic() + self._patience_seconds
        self._awaited.add(id_)
        try:
            while _state(response) in _UNFINISHED:
                if time.monotonic() > deadline:
                    raise ServiceError(
                        f"Statement {id_} did not finish in {self._patience_seconds:g} seconds."
                    )
                time.sleep(pause)
                pause = min(pause * 2, _LONGEST_PAUSE_SECONDS)
                response = self._api.get_statement(id_)
            if _state(response) is None:
                raise ServiceError(f"Statement {id_} is in a state that this SDK does not know.")
        except BaseException:
            self._cancel(id_)
            raise
        finally:
            self._awaited.discard(id_)
        return response


def _state(response: StatementResponse) -> StatementState | None:
    return response.status.state if response.status else None


def _columns(response: StatementResponse) -> list[ColumnInfo]:
    schema = (response.manifest or ResultManifest()).schema
    return (schema.columns or []) if schema else []


def _require_all(response: StatementResponse, rows: int) -> None:
    expected = (response.manifest or ResultManifest()).total_row_count
    if expected not in (None, rows):
        raise ServiceError(f"Databricks announced {expected:,} rows, and sent {rows:,}.")


def _as_on_duckdb(piece: pa.Table) -> pa.Table:
    fields = ((field.name, _type_on_duckdb(field.type)) for field in piece.schema)
    return piece.cast(pa.schema(fields))


def _type_on_duckdb(kind: pa.DataType) -> pa.DataType:
    """Return the type without time zones, and with every field of a struct nullable."""
    if pa.types.is_struct(kind):
        return pa.struct((field.name, _type_on_duckdb(field.type)) for field in kind)
    return pa.timestamp(kind.unit) if pa.types.is_timestamp(kind) else kind


def _moment(text: str) -> datetime:
    moment = datetime.fromisoformat(text)
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment


_READERS: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(("tinyint", "smallint", "int", "bigint"), int),
    **dict.fromkeys(("float", "double"), float),
    **dict.fromkeys(("timestamp", "timestamp_ntz"), _moment),
    "boolean": lambda text: text == "true",
    "date": date.fromisoformat,
    "decimal": Decimal,
}


def _reader_of(column: ColumnInfo) -> Callable[[str], Any]:
    """Return the function that parses a column's text values, chosen by its SQL type name."""
    return _READERS.get((column.type_text or "").partition("(")[0].lower(), str)
