"""`make mutants`: plants each fault in a temporary copy, and runs the tests that should find it."""

import argparse
import sys

from tests.mutants.mutant import read_mutants
from tests.mutants.trial import NOTICED, UNNOTICED, try_mutant, try_unchanged


def _try_all(mutants):
    unchanged = try_unchanged(sorted({test for mutant in mutants for test in mutant.noticed_by}))
    if unchanged.verdict != UNNOTICED:
        sys.exit(f"The tests must pass without any mutant first. {unchanged.detail}")
    noticed = 0
    for mutant in mutants:
        outcome = try_mutant(mutant)
        print(f"{outcome.verdict:9}  {mutant.mutation}", flush=True)
        if outcome.verdict == NOTICED:
            noticed += 1
        else:
            print(f"{'':9}  {mutant.file}  {outcome.detail}".rstrip(), flush=True)
    print(f"{noticed} of {len(mutants)} mutants were noticed.")
    sys.exit(0 if noticed == len(mutants) else 1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", nargs="?", default="", help="Part of a mutant's sentence or file.")
    name = parser.parse_args().name.lower()
    if chosen := [
        each for each in read_mutants() if name in f"{each.mutation} {each.file}".lower()
    ]:
        _try_all(chosen)
    else:
        parser.error(f"no mutant has {name!r} in its sentence or its file")
