import re
from importlib.metadata import version

from tests.e2e.release.surface import commands
from tests.lakehouse import weir


def test_help_lists_the_commands_by_name():
    names = re.findall(r"^  (\w+)", weir("--help").out.partition("Commands:")[2], re.MULTILINE)
    assert "run" in names
    assert names == sorted(names)


def test_every_command_argument_and_option_has_a_sentence_of_help():
    for name, command in commands().items():
        for each in (command, *command.params):
            assert re.match(r"[A-Z].*\.", each.help or ""), (name, each.name)


def test_the_version_is_that_of_the_package():
    said = weir("--version")
    assert (said.status, said.out) == (0, f"weir {version('lakeweir')}\n")
