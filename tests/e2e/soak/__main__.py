"""`make soak`: many seeds, or the whole story of one."""

import argparse
import gc
import logging
import multiprocessing
import os
import signal
import sys
import time
from collections import Counter
from contextlib import suppress
from datetime import timedelta

import pyarrow as pa

from tests.e2e.soak.trial import SQL_EVERY, Trial, runs_sql

_HANGS_AFTER = 600
"""Seconds without a result."""


def _start_worker():
    for number in (signal.SIGINT, signal.SIGTERM):  # The parent stops it, once it has the totals.
        signal.signal(number, signal.SIG_IGN)
    pa.set_cpu_count(1)
    gc.freeze()
    gc.set_threshold(50_000)


def _try(seed):
    started, trial, failure = time.process_time(), Trial(seed), None
    try:
        trial.run()
    except Exception as error:
        failure = f"seed {seed}: {type(error).__name__}: {error}"
    return trial.faults.counts, len(trial.senders.sent), time.process_time() - started, failure


def _work(seeds, core, results):
    """Its threads only take turns, which is quicker on one core."""
    _start_worker()
    if hasattr(os, "sched_setaffinity"):
        cores = sorted(os.sched_getaffinity(0))
        os.sched_setaffinity(0, {cores[core % len(cores)]})
    for seed in seeds:
        results.put((seed, *_try(seed)))


def _results(seeds, workers, minutes):
    """Yields each seed's as it comes, until all have, time is up, or a signal says stop."""
    results = multiprocessing.Queue()
    shares = [seeds[core::workers] for core in range(workers)]
    processes = [
        multiprocessing.Process(target=_work, args=(share, core, results))
        for core, share in enumerate(shares)
    ]
    for process in processes:
        process.start()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGALRM):
        signal.signal(number, signal.default_int_handler)
    signal.alarm(round(minutes * 60))
    try:
        for _ in seeds:
            yield results.get(timeout=_HANGS_AFTER)
    finally:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGALRM):
            signal.signal(number, signal.SIG_IGN)
        for process in processes:
            process.kill()


def _soak(seeds, workers, minutes):
    faults, tried, seconds, deliveries, failures = Counter(), Counter(), Counter(), 0, 0
    with suppress(KeyboardInterrupt):
        for seed, counts, sent, spent, failure in _results(seeds, workers, minutes):
            kind = "with SQL" if runs_sql(seed) else "without SQL"
            faults += counts
            tried[kind] += 1
            seconds[kind] += spent
            deliveries, failures = deliveries + sent, failures + bool(failure)
            if failure:
                print(failure, flush=True)
    for kind, times in faults.most_common():
        print(f"{times:9,}  {kind}")
    for kind, times in tried.items():
        print(f"{times:9,}  seeds {kind}, at {seconds[kind] / times:.3f} CPU seconds each")
    if untried := len(seeds) - tried.total():
        print(f"Stopped early, with {untried:,} seeds untried.")
    print(
        f"{tried.total() - failures:,} of {tried.total():,} seeds passed: "
        f"{deliveries:,} deliveries and {faults.total():,} faults."
    )
    sys.exit("`make soak SEED=N` replays one." if failures else 0)


def _replay(seed):
    trial = Trial(seed)
    try:
        trial.run()
    finally:
        for seconds, who, what in trial.scheduler.story:
            print(f"{timedelta(seconds=round(seconds))}  {who:20} {what}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=100_000)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--seed", type=int, help="Replay this one.")
    parser.add_argument("--minutes", type=float, default=0, help="Stop after this long.")
    parser.add_argument("--workers", type=int, default=os.cpu_count())
    parser.add_argument(
        "--only", choices=("sql", "no-sql"), help=f"One seed in {SQL_EVERY} runs SQL."
    )
    given = parser.parse_args()
    logging.disable()
    if given.seed is None:
        asked = range(given.first, given.first + given.seeds)
        chosen = [s for s in asked if given.only != ("no-sql" if runs_sql(s) else "sql")]
        _soak(chosen, given.workers, given.minutes)
    else:
        _replay(given.seed)
