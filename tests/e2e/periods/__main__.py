"""Check the bridge against a model of a firm, on more seeds than the tests take, or replay one."""

import argparse
import sys
import traceback
from collections import Counter
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.dbt_shortcuts import take_shortcuts
from tests.e2e.periods.desks import CloudDesk, Desk
from tests.e2e.periods.firm import ENTITIES, LINES
from tests.e2e.periods.trial import ROUNDS, Trial

WITH_MODELS = 5
"""Each seed that this divides has dbt models, which take most of its time."""


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.e2e.periods", description=__doc__)
    parser.add_argument("--first", type=int, default=1, help="the first seed")
    parser.add_argument("--seeds", type=int, default=1, help="how many")
    parser.add_argument("--rounds", type=int, default=ROUNDS, help="of five changes each")
    engines = "duckdb", "spark"
    parser.add_argument(
        "--engine", choices=engines, default="duckdb", help="Spark's SQL is on Sail"
    )
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave each seed's project here")
    options = parser.parse_args()

    take_shortcuts()
    totals, on_sail = Counter(), options.engine == "spark"
    # Sail cannot run the query that finds lines which two files share.
    entities = tuple(name for name in ENTITIES if not (on_sail and name in LINES))
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(TemporaryDirectory()))
        desk_at = _cloud_desks(stack, scratch) if on_sail else Desk
        for seed in range(options.first, options.first + options.seeds):
            desk = desk_at((options.keep or scratch) / str(seed))
            has_models = seed % WITH_MODELS == 0
            trial = Trial(desk, seed, options.rounds, has_models=has_models, entities=entities)
            try:
                print(f"seed {seed}: {_counted(trial.play(is_short=on_sail).counts)}", flush=True)
            except AssertionError:
                print(f"seed {seed}", *trial.log, traceback.format_exc(-1), sep="\n", flush=True)
                totals["failures"] += 1
            totals += trial.counts
    print(f"in all: {_counted(totals)}")
    return 1 if totals["failures"] else 0


def _cloud_desks(stack, scratch):
    from tests.integration.cloud.harness import Services
    from tests.standins.engine import Engine

    services = stack.enter_context(Services.started(scratch))
    sail = stack.enter_context(Engine.sail(scratch / "sail"))
    return lambda root: stack.enter_context(closing(CloudDesk(root, services, sail)))


def _counted(counts):
    return ", ".join(f"{count:,} {what}" for what, count in counts.items())


if __name__ == "__main__":
    sys.exit(main())
