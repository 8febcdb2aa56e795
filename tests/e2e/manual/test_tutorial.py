"""The tutorial, followed as it is written."""

import doctest
import re
import shutil
from pathlib import Path

from tests.e2e.manual.pages import BLOCK, CHECKOUT, PAGES
from tests.e2e.manual.terminal import Terminal


def test_every_command_of_the_tutorial_prints_what_the_page_quotes(tmp_path, monkeypatch):
    shutil.copytree(CHECKOUT / "examples/invoices", tmp_path / "examples/invoices")
    terminal, printed = Terminal(monkeypatch, tmp_path), ""
    for language, block in BLOCK.findall(PAGES["docs/start/tutorial.md"]):
        if language == "yaml":
            Path(block.partition("\n")[0].removeprefix("# ")).write_text(block, "utf-8")
            continue
        assert block.startswith("$ ")
        for step in re.split(r"(?m)^\$ ", block)[1:]:
            command, _, quoted = step.partition("\n")
            printed = terminal.type(command).rstrip()
            is_as_quoted = doctest.OutputChecker().check_output(
                quoted.rstrip(), printed, doctest.ELLIPSIS
            )
            assert is_as_quoted, f"$ {command}\n{printed}"
    assert printed.startswith("invoices_vs_bank (business): EXPLAINED")
