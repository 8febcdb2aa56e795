"""Update the lake's record of renamed entities from `renamed_from` in the rules."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath

from lakeweir.core.ports import Store
from lakeweir.core.records import read_record, replace_record
from lakeweir.ingest.ledger.decisions import is_retired_under
from lakeweir.ingest.ledger.records import LEDGER, Accepted
from lakeweir.ingest.ledger.renames import RENAMES, Renames, read_renames
from lakeweir.project.load import Project


def carry_over(project: Project, lake: Store) -> Renames:
    """Store the entity renames, postponing any whose old and new names have clashing ids."""
    before = read_renames(lake)
    names: dict[str, str] = {}
    repeats: set[tuple[str, str]] = set()
    for name, entity in project.entities.items():
        twins = [_by_rank(lake, each, before) for each in _twins(project, lake, name)]
        if not any(_differ(lake, each, before) for each in twins):
            names |= dict.fromkeys(entity.renamed_from, name)
            repeats |= {(a.entity, a.delivery) for _, *others in twins for a in others}
    if (renames := Renames(names=names, repeats=frozenset(repeats))) != before:
        replace_record(lake, RENAMES, renames)
    return renames


def clashing_ids(project: Project, lake: Store, name: str) -> list[str]:
    renames, twins = read_renames(lake), _twins(project, lake, name)
    return [each[0].delivery for each in twins if _differ(lake, each, renames)]


def _twins(project: Project, lake: Store, name: str) -> Iterator[list[Accepted]]:
    """Yield the records of each id that was accepted under several of an entity's names."""
    earlier, paths = project.entities[name].renamed_from, defaultdict(list)
    for each in (*earlier, name) if earlier else ():
        for entry in lake.list(f"{LEDGER}/{each}"):
            paths[PurePosixPath(entry.path).name].append(entry.path)
    for alike in paths.values():
        if alike[1:]:
            yield list(filter(None, (read_record(lake, path, Accepted) for path in alike)))


def _is_void(lake: Store, accepted: Accepted, renames: Renames) -> bool:
    filed = accepted.entity, accepted.delivery
    return filed in renames.repeats or is_retired_under(lake, *filed)


def _by_rank(lake: Store, twins: list[Accepted], renames: Renames) -> list[Accepted]:
    """Sort records that share a delivery id so that the one that counts comes first."""
    return sorted(
        twins,
        key=lambda a: (
            (a.entity, a.delivery) in renames.repeats,
            _is_void(lake, a, renames),
            a.attempt.recorded_at,
        ),
    )


def _differ(lake: Store, twins: list[Accepted], renames: Renames) -> bool:
    live = (each for each in twins if not _is_void(lake, each, renames))
    return len({(a.manifest.content, a.as_of, a.manifest.supersedes) for a in live}) > 1
