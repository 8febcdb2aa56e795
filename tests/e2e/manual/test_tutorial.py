"""The tutorial, followed as it is written."""

import doctest
import re
import shutil
from pathlib import Path

import openpyxl

from tests.e2e.manual.pages import BLOCK, CHECKOUT, PAGES
from tests.e2e.manual.terminal import Terminal

PAGE = PAGES["docs/start/tutorial.md"]


def is_as_quoted(quoted, printed):
    return doctest.OutputChecker().check_output(quoted.rstrip(), printed, doctest.ELLIPSIS)


def fill_in(file):
    """As the page's table says."""
    (_, *names), *rows = (line.strip("| ").split(" | ") for line in re.findall(r"(?m)^\| .*", PAGE))
    book = openpyxl.load_workbook(file)
    header, *breaks = book.worksheets[0].rows
    column = {cell.value: at for at, cell in enumerate(header)}
    for key, *values in rows:
        (row,) = (each for each in breaks if each[column["item_key"]].value == key)
        for name, value in zip(names, values, strict=True):
            row[column[name]].value = value
    book.save(file)


def test_every_command_of_the_tutorial_prints_what_the_page_quotes(tmp_path, monkeypatch):
    shutil.copytree(CHECKOUT / "examples/invoices", tmp_path / "examples/invoices")
    terminal, printed, decision = Terminal(monkeypatch, tmp_path), "", ""
    for language, block in BLOCK.findall(PAGE):
        if language == "yaml":
            Path(block.partition("\n")[0].removeprefix("# ")).write_text(block, "utf-8")
            continue
        assert block.startswith("$ ")
        for step in re.split(r"(?m)^\$ ", block)[1:]:
            command, _, quoted = step.partition("\n")
            printed = terminal.type(command.replace(" ID ", f" {decision} ")).rstrip()
            assert is_as_quoted(quoted, printed), f"$ {command}\n{printed}"
            if command == "weir decision list":
                (line,) = (each for each in printed.splitlines() if is_as_quoted(quoted, each))
                decision = line.split()[0]
            elif command.startswith("weir break export"):
                fill_in(command.split()[-1])
    assert printed.startswith("invoices_vs_bank (business): EXPLAINED")
    terminal.paste("weir verify")
