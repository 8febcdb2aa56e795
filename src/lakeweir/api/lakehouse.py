"""`Lakehouse`, the class through which Python code runs and queries a project."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from datetime import date
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, get_args

from lakeweir.api.results import Delivery, ProblemsError, Run, Status
from lakeweir.api.translation import run_of, status_of
from lakeweir.app.session import (
    AzureSession,
    FailOn,
    LocalSession,
    by_name,
    delivering,
    distinct,
    explained,
    pulling,
    querying,
    running,
)
from lakeweir.core.errors import DataError, UsageError, suggest
from lakeweir.project.layout import LOCAL, Layout

if TYPE_CHECKING:
    import pyarrow as pa
    from azure.core.credentials import TokenCredential

    from lakeweir.pipeline.health import Health

File = str | PathLike[str]
_Result = TypeVar("_Result", bound=Status)
# dbt keeps its state in globals, and DuckDB's file lock keeps out other processes but no thread.
_ENGINES = threading.Lock()


class Lakehouse:
    """Runs and queries one environment of a project. Each call opens the project afresh."""

    def __init__(
        self, project: File = ".", env: str = LOCAL, *, credential: TokenCredential | None = None
    ) -> None:
        self._root, self._env = Layout.find(Path(project).expanduser()).root, env
        self._credential = credential

    def __repr__(self) -> str:
        return f"Lakehouse({str(self._root)!r}, {self._env!r})"

    def run(
        self,
        *,
        pull: bool = False,
        full_refresh: bool = False,
        as_of: date | str | None = None,
        fail_on: FailOn | None = "any",
        allow_spend: bool = False,
    ) -> Run:
        """Verify, load, build, reconcile and alert. Raises `ProblemsError`, as `fail_on` says."""
        _require_known(fail_on)
        with self._session(needs_engine=True, yes=allow_spend) as session:
            ran = running.run(session, pull=pull, full_refresh=full_refresh, as_of=as_of)
        return _unless_failing(run_of(ran, session.notes), ran.health, fail_on)

    def reconcile(self, *, fail_on: FailOn | None = "any", allow_spend: bool = False) -> Status:
        """Check the whole ladder, and build nothing. Raises as `run` does."""
        _require_known(fail_on)
        with self._session(needs_engine=True, yes=allow_spend) as session:
            session.runner.reconcile()
            health = session.health()
        return _unless_failing(status_of(health), health, fail_on)

    def status(self, *, fail_on: FailOn | None = None) -> Status:
        """Read the current status. This works during a run, and starts no compute."""
        _require_known(fail_on)
        with self._session() as session:
            health = session.health()
        return _unless_failing(status_of(health), health, fail_on)

    def deliver(
        self,
        entity: str,
        files: File | Iterable[File],
        *,
        id: str | None = None,  # noqa: A002
        as_of: date | str | None = None,
        supersedes: str | None = None,
        sender: str | None = None,
    ) -> Delivery:
        """Copy files to landing as one delivery."""
        if not (paths := _paths(files)):
            raise UsageError(f"A delivery of {entity} needs at least one file.")
        with self._session() as session:
            _, manifest = delivering.deliver_files(
                session, entity, paths, id, as_of, supersedes, sender
            )
        return Delivery(entity=entity, id=manifest.delivery, status="delivered")

    def deliver_each(
        self,
        entity: str,
        files: Iterable[File],
        *,
        as_of: date | str | None = None,
        sender: str | None = None,
    ) -> tuple[Delivery, ...]:
        """Deliver each new file separately. If any fails, raises after delivering the others."""
        with self._session() as session:
            sent = delivering.deliver_each(session, entity, _paths(files), as_of, sender)
            if errors := [one.error for one in sent if one.error]:
                raise DataError("\n".join(errors))
        return tuple(Delivery(entity=entity, id=str(s.delivery), status=s.status) for s in sent)

    def pull(self, source: str | None = None, *, full: bool = False) -> tuple[Delivery, ...]:
        """Pull sources into landing. If a source fails, raises once the others are pulled."""
        from lakeweir.ingest.pull import Pulled

        with self._session() as session:
            pulls = pulling.pull(session, source, full=full)
            if error := pulls.error:
                raise error
        return tuple(
            Delivery(entity=one.entity, id=one.delivery, status=one.status)
            for one in pulls.pulled
            if isinstance(one, Pulled)
        )

    def query(
        self, sql: str, parameters: Sequence[object] = (), *, as_reported: str | None = None
    ) -> list[dict[str, Any]]:
        """Run a read-only query. The parameters fill its `?` markers, and money is `Decimal`."""
        _require_positional(parameters)
        with (
            self._session(needs_engine=as_reported is None) as session,
            querying(session, sql, as_reported) as warehouse,
        ):
            return by_name(*warehouse.browse(sql, parameters))

    def query_arrow(
        self, sql: str, parameters: Sequence[object] = (), *, as_reported: str | None = None
    ) -> pa.Table:
        """Run a query as `query` does, and return Arrow, for a large result or a data frame."""
        _require_positional(parameters)
        with (
            self._session(needs_engine=as_reported is None) as session,
            querying(session, sql, as_reported) as warehouse,
        ):
            table = warehouse.browse_arrow(sql, parameters)
        return table.rename_columns(distinct(table.column_names))

    @contextmanager
    def _session(self, *, needs_engine: bool = False, yes: bool = False) -> Iterator[LocalSession]:
        try:
            with _ENGINES if needs_engine and self._env == LOCAL else nullcontext():
                yield LocalSession(self._root) if self._env == LOCAL else self._in_azure(yes)
        except Exception as error:
            if failure := explained(error, self._env):
                raise failure from error
            raise

    def _in_azure(self, yes: bool) -> AzureSession:
        session = AzureSession(self._root, self._env, yes)
        session.settings.cloud(self._env)
        if self._credential:
            session.credential = self._credential
        return session


def _unless_failing(result: _Result, health: Health, fail_on: FailOn | None) -> _Result:
    if fail_on and running.failing(health, fail_on):
        raise ProblemsError(result)
    return result


def _require_known(fail_on: object) -> None:
    if fail_on not in (None, *get_args(FailOn)):
        raise UsageError(f"fail_on is {fail_on!r}; {suggest(str(fail_on), get_args(FailOn))}")


def _require_positional(parameters: object) -> None:
    if isinstance(parameters, str | bytes | Mapping):
        raise UsageError("Give the parameters as a list, with a value for each `?`.")


def _paths(files: File | Iterable[File]) -> list[Path]:
    given = [files] if isinstance(files, str | PathLike) else files
    return [Path(file).expanduser() for file in given]
