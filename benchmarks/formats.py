"""Each format at two sizes: from `weir source add` to Silver, under the proposed rules."""

import argparse
import gzip
import io
import json
import subprocess
import sys
import zipfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from pathlib import Path

from benchmarks.measure import WEIR, measure, workspace

_SAMPLE = 100
_XLS_ROWS = 65_535
_COLUMNS = ("id", "date", "name", "amount")


def _rows(count: int) -> list[tuple[str, ...]]:
    return [
        (
            f"P{n}",
            f"2026-06-{n * 28 // count + 1:02}",
            f"Shop {n % 97}",
            f"{n * 7919 % 99991 / 100:.2f}",
        )
        for n in range(count)
    ]


def _csv(count: int) -> bytes:
    return "".join(f"{','.join(row)}\n" for row in (_COLUMNS, *_rows(count))).encode()


def _json(count: int) -> bytes:
    return json.dumps([dict(zip(_COLUMNS, row, strict=True)) for row in _rows(count)]).encode()


def _parquet(count: int) -> bytes:
    columns = dict(zip(_COLUMNS, zip(*_rows(count), strict=True), strict=True))
    return bytes(import_module("tests.unit.ingest.files").parquet(columns))


def _zip(count: int) -> bytes:
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("payments.csv", _csv(count))
    return content.getvalue()


def _of_tests(module: str, name: str) -> Callable[[int], bytes]:
    """Imported late, since a command's peak memory starts at that of this process."""
    return lambda count: getattr(import_module(f"tests.unit.ingest.formats.{module}"), name)(count)


_WRITERS = {
    "csv": _csv,
    "csv.gz": lambda count: gzip.compress(_csv(count)),
    "zip": _zip,
    "json": _json,
    "parquet": _parquet,
    **{name: _of_tests("book_files", name) for name in ("xlsx", "xls", "ods")},
    **{name: _of_tests("banks.swift_files", name) for name in ("mt940", "bai2")},
    **{name: _of_tests("banks.xml_files", name) for name in ("camt", "ofx")},
}


def _write(folder: Path, ending: str, count: int) -> Path:
    (file := folder / f"{count}.{ending}").write_bytes(_WRITERS[ending](count))
    return file


def _load(folder: Path, ending: str, count: int) -> str:
    with ProcessPoolExecutor(1) as writer:
        sample, file = (writer.submit(_write, folder, ending, n).result() for n in (_SAMPLE, count))
    measure([*WEIR, "init", "project"], folder)
    (project := folder / "project").joinpath("rules/example.yml").unlink()
    measure([*WEIR, "source", "add", "line", "--from", str(sample), "--currency", "GBP"], project)
    delivered = measure([*WEIR, "deliver", "line", str(file)], project)
    run = measure([*WEIR, "run"], project)
    query = [*WEIR, "sql", "--json", "select count(*) as loaded from silver.line"]
    if (loaded := json.loads(subprocess.check_output(query, cwd=project))[0]["loaded"]) != count:
        sys.exit(f"{file.name} loaded {loaded} rows")
    peak = max(delivered.peak_bytes, run.peak_bytes)
    figures = file.stat().st_size / 1e6, delivered.seconds, run.seconds
    return f"{count:10,}{''.join(f'{each:10.1f}' for each in figures)}{peak / 1e9:10.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("formats", nargs="*", default=list(_WRITERS))
    parser.add_argument("--rows", type=int, nargs="+", default=(1_000, 200_000))
    options = parser.parse_args()
    print("".join(f"{h:>10}" for h in ("format", "rows", "MB", "deliver s", "run s", "peak GB")))
    for ending in options.formats:
        for count in options.rows:
            with workspace() as folder:
                fitting = min(count, _XLS_ROWS) if ending == "xls" else count
                print(f"{ending:>10}{_load(folder, ending, fitting)}", flush=True)


if __name__ == "__main__":
    main()
