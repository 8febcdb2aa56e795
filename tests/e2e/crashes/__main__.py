"""`make kills`: signals at random moments of `weir run`, each followed by a run that must heal."""

import argparse
import os
import shutil
import signal
import sys
from collections import Counter
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from tests.e2e.crashes.life import live
from tests.e2e.crashes.running import Running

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


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--times", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--ctrl-c", action="store_true", help="Send SIGINT, and not SIGKILL.")
    parser.add_argument(
        "--fill", type=Path, metavar="DIR", help="Instead, fill this disk of at most 1 GB."
    )
    given = parser.parse_args()
    if given.fill and shutil.disk_usage(given.fill).total > 2**30:
        parser.error("--fill needs a small disk of its own, such as a tmpfs")
    strike = _fill_the_disk if given.fill else _interrupt if given.ctrl_c else _kill
    random, struck, failures = Random(given.seed), Counter(), 0
    with TemporaryDirectory() as saved, TemporaryDirectory(dir=given.fill) as work:
        episodes = list(live(Path(saved), Path(work, "books")))
        while struck.total() < given.times:
            episode, steps = random.choice(episodes), []
            episode.restore()
            try:
                while step := strike(episode, random):
                    steps.append(step)
                    # The run that heals may be struck too, if it has work to do.
                    if step == "record" or random.random() < 0.7:
                        break
                episode.require_healed()
            except AssertionError as error:
                failures += 1
                print(f"{episode.name}, struck in {steps}: {error}", flush=True)
            struck.update(steps)
    print(
        f"{struck.total()} runs were struck:", ", ".join(f"{n} in {s}" for s, n in struck.items())
    )
    sys.exit(f"{failures} did not heal." if failures else print("Each healed, to the same rows."))


if __name__ == "__main__":
    main()
