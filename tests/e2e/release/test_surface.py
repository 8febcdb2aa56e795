"""Commands, flags, causes and the public Python only ever grow, and the reference has them all."""

import re
from pathlib import Path

from lakeweir.transform.catalog.inheritance import own
from tests.e2e.release import surface

CHECKOUT = Path(__file__).parents[3]
REFERENCE = (CHECKOUT / "docs/reference/commands.md").read_text("utf-8")


def test_nothing_that_was_released_is_removed_or_changed():
    gone = "\n".join(sorted(surface.recorded() - surface.surface()))
    assert not gone, f"A BREAK. Users' scripts rely on these, so put them back:\n{gone}"


def test_whatever_is_added_is_recorded():
    added = "\n".join(sorted(surface.surface() - surface.recorded()))
    assert not added, f"ADDED, and kept for ever by `python -m tests.e2e.release.surface`:\n{added}"


def test_the_example_generators_import_only_what_is_public():
    code = "".join(file.read_text("utf-8") for file in (CHECKOUT / "generators").rglob("*.py"))
    assert set(re.findall(r"(?:from|import) (lakeweir\S*)", code)) == {"lakeweir.generate"}


def test_the_reference_has_each_command_with_its_arguments_and_flags():
    documented = {}
    for usage, dagger in re.findall(r"^\| `(weir .*?)`( †)? \|", REFERENCE, re.MULTILINE):
        name = re.match(r"weir( [a-z]+)+", usage)[0]
        flags = {*re.findall(r"--[a-z-]+", usage), *(("--dry-run", "--yes") if dagger else ())}
        documented[name] = re.findall("[A-Z]+", usage.partition("--")[0]), flags

    shared = {flag for option in surface.shared_options() for flag in option.opts}
    assert [flag for flag in shared if f"`{flag}" not in REFERENCE] == []
    actual = {}
    for name, command in surface.commands().items():
        arguments = (each for each in command.params if each.param_type_name == "argument")
        flags = {o for p in command.params for o in p.opts + p.secondary_opts if o[:2] == "--"}
        actual[name] = " ".join(map(surface.word_for, arguments)).split(), flags - shared
    assert documented == actual


def test_the_reference_has_each_of_our_own_tables_and_names_no_column_that_it_lacks():
    rows = dict(re.findall(r"^\| `(\S+)` \| (.*) \|$", REFERENCE, re.MULTILINE))
    for name, table in own().tables.items():
        assert set(re.findall(r"`(\w+)`", rows[name])) <= table.columns.keys(), name
