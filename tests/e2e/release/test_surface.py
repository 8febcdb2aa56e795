"""Commands, flags, causes and the public Python only ever grow."""

import re
from pathlib import Path

from tests.e2e.release import surface

CHECKOUT = Path(__file__).parents[3]


def test_nothing_that_was_released_is_removed_or_changed():
    gone = "\n".join(sorted(surface.recorded() - surface.surface()))
    assert not gone, f"A BREAK. Users' scripts rely on these, so put them back:\n{gone}"


def test_whatever_is_added_is_recorded():
    added = "\n".join(sorted(surface.surface() - surface.recorded()))
    assert not added, f"ADDED, and kept for ever by `python -m tests.e2e.release.surface`:\n{added}"


def test_the_example_generators_import_only_what_is_public():
    code = "".join(file.read_text("utf-8") for file in (CHECKOUT / "generators").rglob("*.py"))
    assert set(re.findall(r"(?:from|import) (lakeweir\S*)", code)) == {"lakeweir.generate"}
