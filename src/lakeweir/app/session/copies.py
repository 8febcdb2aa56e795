"""The exports and reports that Lakeweir has written in a project, which an erasure must reach."""

import shutil
from contextlib import suppress
from pathlib import Path

from lakeweir.core.ports import Store
from lakeweir.core.records import read_record
from lakeweir.outputs.evidence import is_pack
from lakeweir.project.layout import Layout
from lakeweir.reconcile.layers import LATEST_EXPORT, TOTALS_FILE, Export


def packs_in(folder: Path) -> list[Path]:
    return sorted(each for each in folder.glob("*") if is_pack(each))


def exported_files(folder: Path) -> list[Path]:
    """Return an export's files. Its totals come first, so they never vouch for half of it."""
    names = (TOTALS_FILE, "*.parquet", ".*.parquet.draft")
    return [file for name in names for file in sorted(folder.glob(name))]


def last_export(layout: Layout, lake: Store) -> tuple[Path, Export] | None:
    """Return the last export and its folder, if that is still there."""
    export = read_record(lake, LATEST_EXPORT, Export)
    folder = export and (layout.root / export.folder).resolve()
    return (folder, export) if export and folder and (folder / TOTALS_FILE).exists() else None


def copies_in(layout: Layout, lake: Store | None, folder: Path, env: str | None) -> list[Path]:
    """List the files and packs under the export's `folder`, the last export, and the reports."""
    found = [*exported_files(folder), *packs_in(folder)]
    if lake and (last := last_export(layout, lake)) and last[0].is_relative_to(layout.root):
        found += (last[0] / name for name in (TOTALS_FILE, *last[1].files.values()))
    found += layout.root.glob(f"report-{env}.html" if env else "report.html")
    return list(dict.fromkeys(found))


def delete(copies: list[Path]) -> None:
    for each in copies:
        with suppress(FileNotFoundError):
            shutil.rmtree(each) if each.is_dir() else each.unlink()
