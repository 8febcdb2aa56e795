"""The runbooks say only what the CLI and the stacks can do, and every alert has one."""

import re
import shlex
from pathlib import Path
from typing import get_args

import pytest
import typer

from lakeweir.cli.app import app
from lakeweir.core.causes import Cause, Group
from lakeweir.guard.rule.actions import Runbook

ROOT = Path(__file__).parents[3]
PAGES = {f"runbooks/{file.name}": file.read_text() for file in (ROOT / "runbooks").glob("*.md")}
PARTS = ["Symptom", "Commands", "How to know it worked", "Cost"]
WEIR = typer.main.get_command(app)
_BLOCK = r"(?s)```sh\n(.*?)```"


def commands_in(text):
    """The words after `weir`, and whether they stand in a block, where they are typed whole."""
    for block in re.findall(_BLOCK, text):
        for command in re.findall(r"(?m)(?:^|&& )weir ((?:(?! &&).)*)", block):
            yield shlex.split(command, comments=True), True
    for command in re.findall(r"`weir ([^`]*)`", re.sub(_BLOCK, "", text)):
        words = shlex.split(command)
        yield words, "--env" in words


def refusal_of(words, *, is_whole=True):
    """By the real parser. Nothing is run."""
    command, rest = WEIR, list(words)
    while hasattr(command, "commands"):
        if not rest or rest[0] not in command.commands:
            return "no such command"
        command = command.commands[rest.pop(0)]
    try:
        if rest or is_whole:  # A sentence may name a command, and no more.
            command.make_context("weir", rest)
    except Exception as error:
        return error.format_message()
    return None


def unknown_to_terraform(script):
    """The stacks, files, variables and outputs that a script names, and that do not exist."""
    for stack, steps in re.findall(r"(?ms)^cd \S+/(\w+)$(.*?)(?=^cd |\Z)", script):
        source = "".join(f.read_text() for f in (ROOT / "infra/stacks" / stack).glob("*.tf"))
        names = [f'output "{name}"' for name in re.findall(r"output -raw (\w+)", steps)]
        names += [f'variable "{name}"' for name in re.findall(r'-var="(\w+)=', steps)]
        yield from (name for name in ["backend", *names] if name not in source)
        for path in re.findall(r'-var-file="(\S+)"', steps):
            if not (ROOT / "infra/stacks" / stack / path.replace("$env", "dev")).is_file():
                yield path


def page(name):
    return f"runbooks/{name}.md"


def test_each_runbook_has_its_four_parts():
    parts = {name: re.findall(r"(?m)^## (.*)", text) for name, text in PAGES.items()}
    assert parts
    assert parts == dict.fromkeys(PAGES, PARTS)


@pytest.mark.parametrize("name", sorted(PAGES))
def test_the_cli_takes_every_command(name):
    commands = list(commands_in(PAGES[name]))
    assert len(commands) == len(re.findall(r"\bweir [a-z]", PAGES[name]))
    refusals = {shlex.join(words): refusal_of(words, is_whole=whole) for words, whole in commands}
    assert {command: why for command, why in refusals.items() if why} == {}


@pytest.mark.parametrize(
    ("command", "why"),
    [
        ("guard restart --env ENV", "no such command"),
        ("guard", "no such command"),
        ("deploy --env ENV --no-plan", "--no-plan"),
        ("delivery retire ID --env ENV", "--reason"),
        ("explain --env ENV", "CHECK"),
        ("status everything", "everything"),
    ],
)
def test_a_wrong_command_is_noticed(command, why):
    ((words, is_whole),) = commands_in(f"```sh\ntrue && weir {command}    # a comment\n```")
    assert why.lower() in refusal_of(words, is_whole=is_whole).lower()


def test_the_plain_path_names_only_what_the_stacks_have():
    (script,) = (b for b in re.findall(_BLOCK, PAGES[page("first-deployment")]) if "cd " in b)
    assert [*unknown_to_terraform(script)] == []
    broken = script.replace("workspace_url", "url").replace("foundation.tfvars", "base.tfvars")
    unknown = ["../../envs/$env/base.tfvars", 'output "url"', 'variable "url"']
    assert [*unknown_to_terraform(broken)] == unknown


def test_a_choice_is_in_the_file_that_a_page_says():
    choices = re.findall(r"`(\w+)` in `infra/envs/ENV/(\w+\.tfvars)`", "".join(PAGES.values()))
    assert choices
    for name, file in choices:
        assert f"\n{name} " in (ROOT / "infra/envs/dev" / file).read_text()


def test_links_stay_among_the_runbooks_since_they_are_copied_alone():
    links = re.findall(r"\]\((.*?)\)", "".join(PAGES.values()))
    assert {f"runbooks/{link}" for link in links} <= PAGES.keys()


def test_every_runbook_that_the_guard_the_code_or_terraform_names_exists():
    files = (*(ROOT / "src").rglob("*.py"), *(ROOT / "infra").rglob("*.tf"))
    named = {name for f in files for name in re.findall(r"runbooks/[\w-]+\.md", f.read_text())}
    assert named | {*map(page, get_args(Runbook))} <= PAGES.keys()


def test_every_cause_of_a_problem_is_on_the_page_that_its_alert_names():
    never_a_problem = (Group.RESENT, Group.ROW, Group.BREAK)
    causes = [c for c in Cause if c.group not in never_a_problem and c != Cause.RECOUNTED]
    assert [cause for cause in causes if cause not in PAGES[page(cause.runbook)]] == []
