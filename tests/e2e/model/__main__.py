"""Compare Silver with its model on more seeds than the tests take, or replay one."""

import argparse
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.dbt_shortcuts import take_shortcuts
from tests.e2e.model.trial import RUNS, DisagreementError, Trial


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.e2e.model", description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    parser.add_argument("--seeds", type=int, default=1, help="how many")
    parser.add_argument("--runs", type=int, default=RUNS, help="over which the deliveries arrive")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave each seed's project here")
    options = parser.parse_args()

    take_shortcuts()
    totals = Counter()
    for seed in range(options.seed, options.seed + options.seeds):
        with TemporaryDirectory() as scratch:
            trial = Trial((options.keep or Path(scratch)) / str(seed), seed, options.runs)
            try:
                print(f"seed {seed}: {_counted(trial.play().counts)}", flush=True)
            except DisagreementError as disagreement:
                print(f"seed {seed}: {disagreement}", flush=True)
                totals["disagreements"] += 1
            totals += trial.counts
    print(f"in all: {_counted(totals)}")
    return 1 if totals["disagreements"] else 0


def _counted(counts):
    return ", ".join(f"{count:,} {what}" for what, count in counts.items())


if __name__ == "__main__":
    sys.exit(main())
