"""`weir erase` of a person who is in one file or in ten, from a small lake and from a large one."""

import argparse
import json
from pathlib import Path

from benchmarks.measure import WEIR, measure, workspace
from benchmarks.warehouse import WAREHOUSE, ask, last_steps
from benchmarks.workload import write_project

_ROWS_PER_FILE = 50_000
_CATALOG = "entities: {payment: {columns: {player_id: {personal: pseudonym}}}}"
_SOMEONE = """
select player_id from silver.payment group by 1
order by abs(count(distinct _delivery) - {files}), player_id limit 1
"""


def _erase(folder: Path, files: int) -> str:
    ((player,),) = ask(folder / WAREHOUSE, _SOMEONE.format(files=files))
    erase = "erase", "payment", "--where", f"player_id={player}", "--reason", "a benchmark"
    whole = measure([*WEIR, *erase], folder).seconds
    lake = folder / ".weir/lake"
    erasure = json.loads(max((lake / "erasures/people").iterdir()).read_bytes())
    seconds = last_steps(folder)
    parts = [seconds[name] for name in ("land", "build", "reconcile", "shred")]
    figures = "".join(f"{each:10.1f}" for each in (whole, *parts))
    return f"{erasure['rows']['payment']:8,}{figures}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=4_000_000, help="the larger size")
    options = parser.parse_args()
    titles = "".join(f"{each:>10}" for each in ("seconds", "the lake", "tables", "ladder", "shred"))
    print(f"{'rows':>12}{'erased':>8}{titles}")
    for rows in (options.rows // 4, options.rows):
        with workspace() as folder:
            write_project(folder, rows, _ROWS_PER_FILE)
            (folder / "catalog").mkdir()
            (folder / "catalog/payment.yml").write_text(_CATALOG)
            print(f"Loaded in {measure([*WEIR, 'run'], folder).seconds:.1f} s")
            for files in (1, 10):
                print(f"{rows:12,}{_erase(folder, files)}", flush=True)


if __name__ == "__main__":
    main()
