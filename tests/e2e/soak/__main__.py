"""`make soak`: many seeds, or the whole story of one."""

import argparse
import logging
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from datetime import timedelta

from tests.e2e.soak.trial import Trial


def _try(seed):
    logging.disable()
    trial = Trial(seed)
    try:
        trial.run()
    except Exception as error:
        return trial.faults.counts, 0, f"seed {seed}: {type(error).__name__}: {error}"
    return trial.faults.counts, len(trial.senders.sent), None


def _soak(seeds):
    faults, deliveries, failures = Counter(), 0, 0
    with ProcessPoolExecutor() as pool:
        for counts, sent, failure in pool.map(_try, seeds, chunksize=10):
            faults, deliveries = faults + counts, deliveries + sent
            if failure:
                failures += 1
                print(failure, flush=True)
    for kind, times in faults.most_common():
        print(f"{times:9,}  {kind}")
    print(f"{len(seeds) - failures:,} of {len(seeds):,} seeds passed: {deliveries:,} deliveries.")
    sys.exit("`make soak SEED=N` replays one." if failures else 0)


def _replay(seed):
    logging.disable()
    trial = Trial(seed)
    try:
        trial.run()
    finally:
        for seconds, who, what in trial.scheduler.story:
            print(f"{timedelta(seconds=round(seconds))}  {who:20} {what}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10_000)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--seed", type=int, help="Replay this one.")
    given = parser.parse_args()
    if given.seed is None:
        _soak(range(given.first, given.first + given.seeds))
    else:
        _replay(given.seed)
