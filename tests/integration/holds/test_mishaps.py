"""Whatever befalls a delivery, the figure is right or the run stops. A clean one stops nothing.

WEIR_MISHAP_SEEDS=20 takes more seeds.
"""

import os
import random

import pytest

from tests.integration.holds.stories import COLUMNS, MISHAPS, RULES, Story, total
from tests.lakehouse import Lakehouse

SEEDS = range(int(os.environ.get("WEIR_MISHAP_SEEDS", "2")))
CLEAN = 6


def tell(seed):
    chance = random.Random(seed)
    plots = [(entity, name) for name, (_, entities) in MISHAPS.items() for entity in entities]
    plots += [(entity, None) for entity in COLUMNS] * CLEAN
    chance.shuffle(plots)
    for year, (entity, name) in enumerate(plots, start=1901):
        story = Story(chance, entity, year)
        if name:
            MISHAPS[name][0](story)
        yield name, story


def deliver(house, story, which):
    """Through the command, whose manifest vouches for nothing. Says whether it took the file."""
    sent, name = getattr(story, which), f"{story.year}-{which}"
    file = house.write(f"sent/{name}.{sent.ending}", sent.content())
    options = [word for pair in sent.options.items() for word in pair]
    as_of = f"{story.year}-0{6 + (which == 'second')}-01"
    said = house.weir("deliver", story.entity, file, "--id", name, "--as-of", as_of, *options)
    assert said.status in (0, 1), said.err
    return said.status == 0


def figure(house, story):
    table, end = f"silver.{story.entity}", f"date '{story.year}-12-31'"
    where = f"_delivery like '{story.year}-%'"
    if story.entity == "stock":
        table, where = (
            f"{table}_history",
            f"_valid_from < {end} and coalesce(_valid_to > {end}, true)",
        )
    return house.value(f"select sum(amount) from {table} where {where}")


@pytest.fixture(scope="module", params=SEEDS)
def outcomes(request, tmp_path_factory):
    """Each story's mishap, the story, its figure, and whether it stopped the run."""
    house, stories = Lakehouse(tmp_path_factory.mktemp("mishaps"), RULES), [*tell(request.param)]
    assert all(deliver(house, story, "first") for _, story in stories)
    house.run()
    refused = {f"{s.year}-second" for _, s in stories if not deliver(house, s, "second")}
    said = house.run(status=1)
    held = refused | {each["delivery"] for each in said["open_deliveries"]}
    failed = [check for check in said["checks"] if check["cause"] == "MUCH_QUARANTINED"]
    named = held | {place.split()[0] for check in failed for place in check["differences"]}
    assert {problem["kind"] for problem in said["problems"]} <= {"delivery", "ladder"}
    return [
        (name, s, figure(house, s), any(each.startswith(str(s.year)) for each in named), held)
        for name, s in stories
    ]


def test_a_mishap_gives_the_right_figure_or_a_stop(outcomes):
    wrong = [
        (name, story.entity, story.second.form, found, story.right)
        for name, story, found, has_stopped, _ in outcomes
        if name and not has_stopped and found != story.right
    ]
    assert not wrong, "\n".join(map(str, wrong))


def test_behind_a_hold_the_last_good_figure_or_the_right_one_stands(outcomes):
    moved = [
        (name, story.entity, found)
        for name, story, found, _, held in outcomes
        if f"{story.year}-second" in held and found not in (total(story.old), story.right)
    ]
    assert not moved, "\n".join(map(str, moved))


def test_clean_deliveries_load_whole_with_no_stop(outcomes):
    clean = [(found == story.right, stop) for name, story, found, stop, _ in outcomes if not name]
    assert clean == [(True, False)] * CLEAN * len(COLUMNS)
