"""Whatever a page names exists: commands and their flags, make targets, and modules to run."""

import re
from importlib.util import find_spec

import pytest
import typer

from lakeweir.cli.app import app
from tests.e2e.manual.pages import CHECKOUT, PAGES

WEIR = typer.main.get_command(app)
MANUAL = "\n".join(PAGES.values())


def unknown_in(mention):
    """A sentence may leave arguments out, so only the command and its flags are looked up."""
    command, words = WEIR, mention.split()
    while hasattr(command, "commands") and words and not words[0].startswith("-"):
        if (name := words.pop(0)) not in command.commands:
            return [name]
        command = command.commands[name]
    flags = {flag for each in command.params for flag in (*each.opts, *each.secondary_opts)}
    return sorted(set(re.findall(r"--[a-z][\w-]*", mention)) - flags - {"--help", "--version"})


@pytest.mark.parametrize("page", PAGES)
def test_every_command_and_flag_exists(page):
    mentions = re.findall(r"(?m)(?:`|^|^\$ |&& )weir ([^`&#\n]*)", PAGES[page])
    assert {each: unknown for each in mentions if (unknown := unknown_in(each))} == {}


def test_a_wrong_command_or_flag_is_noticed():
    assert unknown_in("guard restart --env prod") == ["restart"]
    assert unknown_in("run [--as-of TIME] [--fast]") == ["--fast"]


def test_every_make_target_exists():
    named = set(re.findall(r"(?m)(?:^|`)make ([a-z][\w-]*)(?=`| +#| [A-Z_]+=|$)", MANUAL))
    assert {"demo", "soak"} <= named
    assert named - set(re.findall(r"(?m)^([\w-]+):", (CHECKOUT / "Makefile").read_text())) == set()


def test_every_module_to_run_exists():
    named = set(re.findall(r"python -m ([\w.]+)", MANUAL))
    assert "tests.e2e.model" in named
    assert [module for module in named if not find_spec(module)] == []
