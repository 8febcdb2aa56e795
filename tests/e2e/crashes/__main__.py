"""`make kills`: signals in runs and decisions, each followed by a run that must heal."""

import argparse
import os
import shutil
import signal
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from tests.dbt_shortcuts import take_shortcuts
from tests.e2e.crashes.life import decide, live
from tests.e2e.crashes.running import RUN, Running

_INTERRUPTED, _FAILED = 130, 3


def _kill(episode, random):
    step, status, _ = episode.signal_at_random(signal.SIGKILL, random)
    return step if status == -signal.SIGKILL else None


def _interrupt(episode, random):
    step, status, said = episode.signal_at_random(signal.SIGINT, random)
    assert status in (_INTERRUPTED, -signal.SIGINT, episode.status), f"{status} in {step}: {said}"
    assert "Traceback" not in said, said
    return step if status == _INTERRUPTED else None


def _fill_the_disk(episode, random):
    ballast = episode.place.with_name("ballast")
    with ballast.open("wb") as file:
        left = int(4096 * 2 ** random.uniform(0, 10))
        os.posix_fallocate(file.fileno(), 0, shutil.disk_usage(episode.place).free - left)
    run = Running(episode.place)
    steps, (status, said) = list(run.steps()), run.wait()
    ballast.unlink()
    assert status == episode.status or (status == _FAILED and "disk is full" in said), said
    return steps[-1] if status == _FAILED else None


def _before_write(episode, write):
    episode.kill_before(write)
    yield f"writes {write} of {episode.writes}"


def _at_random(episode, strike, random):
    while step := strike(episode, random):
        yield step
        # The run that heals may be struck too, if it has work to do.
        if episode.command != RUN or step == "record" or random.random() < 0.7:
            break


def _plan(episodes, strike, random):
    """Yields each episode with its blows: before each write of a decision, and then at random."""
    decisions = [episode for episode in episodes if episode.command != RUN]
    writes = [(each, write + 1) for each in decisions for write in range(each.writes)]
    random.shuffle(writes)
    for episode, write in writes:
        yield episode, _before_write(episode, write)
    while True:
        episode = random.choices(episodes, [len(each.seconds) for each in episodes])[0]
        yield episode, _at_random(episode, strike, random)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--times", type=int, default=303)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", choices=("runs", "decisions"))
    parser.add_argument("--ctrl-c", action="store_true", help="Send SIGINT, and not SIGKILL.")
    parser.add_argument(
        "--fill", type=Path, metavar="DIR", help="Instead, fill this disk of at most 1 GB."
    )
    given = parser.parse_args()
    if given.fill and shutil.disk_usage(given.fill).total > 2**30:
        parser.error("--fill needs a small disk of its own, such as a tmpfs")
    strike = _fill_the_disk if given.fill else _interrupt if given.ctrl_c else _kill
    take_shortcuts()
    random, struck, failures = Random(given.seed), Counter(), 0
    with TemporaryDirectory() as saved, TemporaryDirectory(dir=given.fill) as work:
        episodes = [] if given.only == "decisions" else [*live(Path(saved), Path(work, "books"))]
        if strike is _kill and given.only != "runs":
            episodes += decide(Path(saved), Path(work, "store"))
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            for episode, blows in _plan(episodes, strike, random):
                episode.restore()
                steps = []
                try:
                    steps += blows
                    if steps:
                        episode.require_healed()
                except AssertionError as error:
                    failures += 1
                    print(f"{episode.name}, struck in {steps}: {error}", flush=True)
                struck.update((episode.name, step.partition(" ")[0]) for step in steps)
                if struck.total() >= given.times:
                    break
    for name in (episode.name for episode in episodes):
        print(f"{name}:", ", ".join(f"{n} in {s}" for (of, s), n in struck.items() if of == name))
    print(f"{struck.total()} commands were struck.")
    sys.exit(f"{failures} did not heal." if failures else print("Each healed, to the same rows."))


if __name__ == "__main__":
    main()
