"""The guard on random months. It fails if one that the guard can hold goes wrong."""

import argparse
import statistics
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from datetime import timedelta
from functools import partial

from benchmarks.months import (
    BEYOND_REACH,
    BUDGET,
    Fields,
    Judged,
    dearer_month,
    month_of_deliveries,
    random_month,
    result_of,
)

_HOUR = timedelta(hours=1)


def run(name: str, make: Callable[[int], Fields], seeds: range, **options: bool) -> list[Judged]:
    with ProcessPoolExecutor() as pool:
        months = list(pool.map(partial(result_of, **options), map(make, seeds), chunksize=10))
    spends = [each.spend for each in months]
    counts = (
        len(months),
        sum(spend > BUDGET.monthly for spend in spends),
        sum(each.was_killed for each in months),
        sum(each.killed_needlessly for each in months),
    )
    figures = f"{statistics.median(spends):10,.0f}{max(spends):10,.2f}"
    print(f"{name:38}{''.join(f'{count:10}' for count in counts)}{figures}", flush=True)
    if blind := [each.bill_only for each in months if each.bill_only is not None]:
        over = sum(spend > BUDGET.monthly for spend in blind)
        figures = f"{'':20}{statistics.median(blind):10,.0f}{max(blind):10,.2f}"
        print(f"{'  reading only the bill':38}{len(blind):10}{over:10}{figures}")
    return months


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--months", type=int, default=5000, help="Mixed ones.")
    parser.add_argument("--each", type=int, default=200, help="Months of each other kind.")
    parser.add_argument("--first-seed", type=int, default=100_000)
    options = parser.parse_args()
    many, few = (
        range(options.first_seed, options.first_seed + n) for n in (options.months, options.each)
    )
    titles = ("months", "over", "kills", "needless", "median", "worst")
    print(f"{'':38}{''.join(f'{title:>10}' for title in titles)}")
    mixed = run("mixed", random_month, many)
    run("the first of those", random_month, few, with_bill_only=True)
    dearer = run("prices 30% above the guard's", dearer_month, few)
    loading = run("deliveries all day, and nothing else", month_of_deliveries, few)
    longest = max(each.longest_between_loads or timedelta.max for each in loading)
    print(f"  at most {longest / _HOUR:.1f} hours between loads")
    for name, make in BEYOND_REACH.items():
        months = run(name, make, few)
        waits = [each.paged_after / _HOUR for each in months if each.paged_after is not None]
        unpaged = sum(each.paged_after is None and each.spend > BUDGET.monthly for each in months)
        figures = f"a median of {statistics.median(waits):.1f} hours, and at most {max(waits):.1f}"
        spent = [each.spend_when_paged for each in months if each.spend_when_paged is not None]
        print(f"  paged after {figures}; {unpaged} over budget with no page")
        print(
            f"  by then a median of {statistics.median(spent):,.0f}, and at most {max(spent):,.0f}"
        )
    failures = {
        "over budget": [m.seed for m in (*mixed, *dearer, *loading) if m.spend > BUDGET.monthly],
        "killed needlessly": [m.seed for m in mixed if m.killed_needlessly],
        "killed by loading": [m.seed for m in loading if m.was_killed],
        "with an alert lost": [m.seed for m in mixed if m.alerts_lost],
    }
    print(f"\n{sum(each.alerts_due for each in mixed):,} alerts were due in the mixed months.")
    for what, seeds in failures.items():
        print(f"Seeds {what}: {seeds}")
    sys.exit(any(failures.values()) or longest > timedelta(days=1))


if __name__ == "__main__":
    main()
