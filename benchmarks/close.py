"""`weir close` against `weir reconcile`, its size on disk, and what it adds to a later run."""

import argparse
from pathlib import Path

from benchmarks.measure import WEIR, disk_bytes, measure, spread, workspace
from benchmarks.workload import write_manifest, write_project

_HEADER = "operator_id,payment_id,changed_at,booked_on,amount,currency"
_CLOSE = ("close", "--with-open-items", "--reason", "a benchmark")


def _seconds(folder: Path, *arguments: str) -> float:
    return measure([*WEIR, *arguments], folder, (0, 1)).seconds


def _one_more(folder: Path, number: int, period: str) -> float:
    """Time a run that loads one late row of the period."""
    file = folder / f"landing/payment/late-{number}.csv"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(f"{_HEADER}\nx,late-{number},{period}-09 10:00,{period}-09,12.50,GBP\n")
    write_manifest(file, 1, [("GBP", "12.50")])
    return _seconds(folder, "run")


def _report(name: str, folder: Path, period: str, rounds: int) -> None:
    lake, ratios, checks, closes = folder / ".weir/lake", [], [], []
    before, plain = disk_bytes(lake), []
    if name.startswith("Payments"):
        plain = [_one_more(folder, number, period) for number in range(rounds)]
    for number in range(rounds):
        # A note in weir.yml makes each close a new version, where it would else be skipped.
        with (folder / "weir.yml").open("a") as settings:
            settings.write(f"# {number}\n")
        _seconds(folder, "run")
        checks.append(_seconds(folder, "reconcile"))
        closes.append(_seconds(folder, *_CLOSE, period))
        ratios.append(closes[-1] / checks[-1])
    size = disk_bytes(lake / "reported") / rounds
    print(f"{name}: reconcile {spread(checks)} s, close {spread(closes)} s, {spread(ratios, 2)}")
    print(f"  a close keeps {size / 1e6:.1f} MB, and the lake had {before / 1e6:.1f} MB")
    if plain:
        checked = [_one_more(folder, rounds + number, period) for number in range(rounds + 1)]
        print(f"  one more row: {spread(plain, 2)} s before, {spread(checked[1:], 2)} s after")
    print(f"  weir changes: {_seconds(folder, 'changes', period):.1f} s", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=4_000_000, help="the larger size")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", choices=("payments", "lumen-ridge"))
    options = parser.parse_args()
    for rows in (options.rows // 10, options.rows):
        if options.only != "lumen-ridge":
            with workspace() as folder:
                write_project(folder, rows)
                with (folder / "rules/rules.yml").open("a") as rules:
                    rules.write("    period: booked_on\n")
                measure([*WEIR, "run"], folder)
                _report(f"Payments, {rows:,} rows", folder, "2026-06", options.rounds)
        if options.only != "payments":
            with workspace() as folder:
                measure([*WEIR, "init", ".", "--example", "lumen-ridge"], folder)
                measure([*WEIR, "generate", f"--rows={rows}", "--days=30"], folder)
                _seconds(folder, "run")
                _report(f"Lumen Ridge, {rows:,} rows", folder, "2026-06", options.rounds)


if __name__ == "__main__":
    main()
