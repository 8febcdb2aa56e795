"""What rows do not pay for: many small deliveries, starting a quick command, and a sweep."""

import argparse
import csv
import statistics
import sys
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path

from benchmarks.measure import WEIR, measure, workspace
from benchmarks.workload import write_manifest, write_project
from tests.integration.cloud.counting import CountedSite

_ROWS_OF_A_DELIVERY, _STARTS = 10, 15
_QUICK = {
    "python": [sys.executable, "-c", "pass"],
    "weir --help": [*WEIR, "--help"],
    "weir status": [*WEIR, "status"],
    "weir run again": [*WEIR, "run"],
}
_ENGINES = [sys.executable, "-c", "import duckdb, pyarrow.parquet"]
_LOADED_AND_PENDING = ((10, 0), (300, 0), (10, 5), (300, 5), (10, 50))


def _write_deliveries(root: Path, deliveries: int) -> None:
    """Cut from one file, since a query for each would take as long as loading them."""
    rows = deliveries * _ROWS_OF_A_DELIVERY
    write_project(root, rows, rows)
    (whole,) = (root / "landing/payment").glob("*.csv")
    with whole.open(newline="") as text:
        records = list(csv.DictReader(text))
    for file in (whole, whole.with_suffix(".manifest.json")):
        file.unlink()
    for number, first in enumerate(range(0, rows, _ROWS_OF_A_DELIVERY)):
        _deliver(whole.with_stem(f"{number:05}"), records[first : first + _ROWS_OF_A_DELIVERY])


def _deliver(file: Path, records: list[dict[str, str]]) -> None:
    totals: dict[str, Decimal] = defaultdict(Decimal)
    for row in records:
        totals[row["currency"]] += Decimal(row["amount"])
    with file.open("w", newline="") as text:
        writer = csv.DictWriter(text, records[0])
        writer.writeheader()
        writer.writerows(records)
    write_manifest(file, len(records), totals.items())


def _spread(figures: Sequence[float], unit: str, places: int = 1) -> str:
    middle, low, high = (f"{of(figures):.{places}f}" for of in (statistics.median, min, max))
    return f"{middle} {unit} ({low} to {high})" if figures[1:] else f"{middle} {unit} (one run)"


def _print_runs(deliveries: int, repeats: int) -> list[float]:
    runs = []
    with workspace() as scratch:
        for folder in (scratch / str(repeat) for repeat in range(repeats)):
            _write_deliveries(folder, deliveries)
            runs.append(measure([*WEIR, "run"], folder))
        seconds, peak = [run.seconds for run in runs], max(run.peak_bytes for run in runs)
        print(f"{deliveries:,} deliveries: {_spread(seconds, 's')}, in {peak / 1e9:.2f} GB")
        _print_starts(folder)
    return seconds


def _print_one_more(loaded: int) -> None:
    """One small delivery, against what Python needs to start with the two engines."""
    with workspace() as folder:
        _write_deliveries(folder, loaded + _STARTS)
        landing = folder / "landing/payment"
        waiting = folder / "waiting"
        waiting.mkdir()
        for file in sorted(landing.iterdir())[2 * loaded :]:
            file.rename(waiting / file.name)
        measure([*WEIR, "run"], folder)
        runs, floors = [], []
        for name in sorted(file.stem for file in waiting.glob("*.csv")):
            for file in waiting.glob(f"{name}.*"):
                file.rename(landing / file.name)
            runs.append(measure([*WEIR, "run"], folder).seconds)
            floors.append(measure(_ENGINES, folder).seconds)
    ratios = _spread(
        [run / floor for run, floor in zip(runs, floors, strict=True)], "× the imports"
    )
    print(f"One delivery onto {loaded:,}: {_spread(runs, 's', 2)}, {ratios}")


def _print_starts(folder: Path) -> None:
    rounds = [
        {name: measure(command, folder).seconds for name, command in _QUICK.items()}
        for _ in range(_STARTS)
    ]
    for name in _QUICK:
        times = _spread([1000 * each[name] for each in rounds], "ms", places=0)
        ratios = _spread([each[name] / each["python"] for each in rounds], "× python")
        print(f"  {name:16}{times:24}{ratios}")


def _print_storage_calls() -> None:
    print("Storage calls, and in brackets the entries that listings gave:")
    for row, (loaded, pending) in enumerate(_LOADED_AND_PENDING):
        with workspace() as folder:
            environment = CountedSite(folder)
            environment.send(loaded)
            environment.load()
            costs = environment.costs(pending)
        if not row:
            print("  loaded  pending" + "".join(f"{name:>16}" for name in costs))
        listed = [calls.pop("listed") for calls in costs.values()]
        cells = (f"{sum(c.values())} ({n})" for c, n in zip(costs.values(), listed, strict=True))
        print(f"{loaded:8}{pending:9}" + "".join(f"{cell:>16}" for cell in cells))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deliveries", type=int, default=10_000, help="the larger number")
    parser.add_argument(
        "--repeats", type=int, nargs=2, default=(3, 1), metavar=("SMALLER", "LARGER")
    )
    options = parser.parse_args()
    _print_one_more(1)
    _print_one_more(options.deliveries // 10)
    few = _print_runs(options.deliveries // 10, options.repeats[0])
    many = _print_runs(options.deliveries, options.repeats[1])
    ratios = [longer / shorter for longer in many for shorter in few]
    print(f"Ten times the deliveries took {_spread(ratios, 'times as long')}.")
    _print_storage_calls()


if __name__ == "__main__":
    main()
