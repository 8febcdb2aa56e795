"""Copying an export between a folder and the container that its readers use."""

import shutil
from contextlib import suppress
from pathlib import Path

from lakeweir.cloud.environment import CloudEnvironment
from lakeweir.core.errors import ServiceError
from lakeweir.core.ports import Store
from lakeweir.core.records import DamagedError, drafted, parse_record, read_record, refuse_if_newer
from lakeweir.pipeline.export_files import Exported, ExportedTable
from lakeweir.pipeline.state import CurrentState, read_current_state
from lakeweir.reconcile.changes import Changes
from lakeweir.reconcile.layers import TOTALS_FILE, is_about_export, sha256_of
from lakeweir.reconcile.results import Result


def is_intact(state: CurrentState) -> bool:
    return not any(result.is_problem and is_about_export(result) for result in state.ladder)


def is_current(env: CloudEnvironment) -> bool:
    """Whether the export was made from the current tables, and no check of it has failed."""
    return _made_at(read_current_state(env.lake), env.export) is not None


def reusable(
    container: Store, before: CurrentState, changes: Changes
) -> dict[ExportedTable, Result]:
    """Return the exported tables that a run has not changed, each with its earlier check."""
    exported = _made_at(before, container)
    if exported is None or changes.since is None or changes.since != before.built_by:
        return {}
    present = {entry.path for entry in container.list()}
    checks = {result.check_name: result for result in before.ladder}
    return {
        each: check
        for each in exported.tables
        if each.file in present and not changes.touch([each.table])
        if (check := checks.get(f"export:{each.file}"))
    }


def _made_at(state: CurrentState, container: Store) -> Exported | None:
    with suppress(DamagedError):
        exported = read_record(container, TOTALS_FILE, Exported)
        if exported and exported.build_id == state.build_id and is_intact(state):
            return exported
    return None


def upload(folder: Path, container: Store) -> None:
    """Upload an export. Its totals file is absent meanwhile, so nobody trusts a partial one."""
    names = sorted((file.name for file in folder.iterdir()), key=lambda name: name == TOTALS_FILE)
    refuse_if_newer(container, TOTALS_FILE)
    exported = parse_record(Exported, (folder / TOTALS_FILE).read_bytes(), TOTALS_FILE)
    wanted = {table.file for table in exported.tables}
    if totals := container.stat(TOTALS_FILE):
        container.delete(totals)
    for entry in list(container.list()):
        if _is_ours(entry.path) and entry.path not in wanted:
            container.delete(entry)
    for name in names:
        with (folder / name).open("rb") as file, drafted(container, name) as draft:
            shutil.copyfileobj(file, draft)
            draft.replace()


def delete(container: Store) -> None:
    for entry in sorted(container.list(), key=lambda entry: entry.path != TOTALS_FILE):
        if _is_ours(entry.path):
            container.delete(entry)


def download(container: Store, folder: Path) -> None:
    """Download the export's files without verifying them, since the ladder does that."""
    for entry in container.list():
        if _is_ours(entry.path):
            folder.mkdir(parents=True, exist_ok=True)
            with container.open(entry) as source, (folder / entry.path).open("wb") as file:
                shutil.copyfileobj(source, file)


def fetch(container: Store, folder: Path) -> Exported:
    """Download an export, and raise unless every file matches its hash in the totals file."""
    totals = folder / TOTALS_FILE
    totals.unlink(missing_ok=True)
    download(container, folder)
    if totals.is_file():
        exported = parse_record(Exported, totals.read_bytes(), TOTALS_FILE)
        files = {folder / table.file: table.sha256 for table in exported.tables}
        if all(file.is_file() and sha256_of(file) == hash_ for file, hash_ in files.items()):
            return exported
        totals.unlink()
    raise ServiceError(
        "The export is being written, or its files have been changed. Try again; "
        "if it stays so, `weir reconcile` notes the damage and `weir export` then fixes it."
    )


def _is_ours(path: str) -> bool:
    return path == TOTALS_FILE or (path.endswith(".parquet") and Path(path).name == path)
