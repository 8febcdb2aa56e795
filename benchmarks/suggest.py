"""How many true pairs `weir break suggest` finds in generated books, how surely, and how fast."""

import argparse
import time
from collections import Counter

from benchmarks.measure import WEIR, measure, spread, workspace
from lakeweir.reconcile.suggest import suggest_matches
from tests.unit.reconcile.suggest.books import CHECKS, generate
from tests.unit.reconcile.suggest.project import write_project

_SIZES = (2_000, 20_000)


def _print_in_process(size: int, seeds: list[int], *, all_equal: bool) -> None:
    total, seconds = Counter[str](), []
    for seed in seeds:
        books = generate(size, seed, all_equal=all_equal)
        started = time.process_time()
        suggestions = suggest_matches(books.breaks, CHECKS)
        seconds.append(time.process_time() - started)
        total.update(books.score(suggestions))
    print(
        f"{size:,} items{', all amounts equal' * all_equal}: {spread(seconds, 2)} s of CPU; "
        f"found {total['found'] / total['pairs']:.1%} of {total['pairs']:,} pairs; "
        f"{total['wrong_and_sure']} wrong of {total['sure']:,} sure; "
        f"{total['wrong']:,} wrong of {total['suggested']:,} suggested"
    )


def _print_commands(size: int, seed: int) -> None:
    with workspace() as folder:
        write_project(folder, generate(size, seed).breaks)
        run = measure([*WEIR, "run"], folder, statuses=(0, 1)).seconds
        suggest = measure([*WEIR, "break", "suggest", "--json"], folder).seconds
    print(f"{size:,} items: weir run {run:.1f} s, weir break suggest {suggest:.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[101, 102, 103])
    seeds = parser.parse_args().seeds
    for all_equal in (False, True):
        for size in _SIZES:
            _print_in_process(size, seeds, all_equal=all_equal)
    for size in (200, _SIZES[-1]):
        _print_commands(size, seeds[0])


if __name__ == "__main__":
    main()
