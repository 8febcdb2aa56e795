"""The pages that are sessions at a terminal, followed as they are written."""

import doctest
import re
import shutil
from pathlib import Path

import openpyxl

from tests.e2e.manual.pages import BLOCK, CHECKOUT, PAGES
from tests.e2e.manual.terminal import Terminal
from tests.integration.erasure.traces import traces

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


def follow(page, example, terminal):
    """Yields each command with what the page quotes and what it printed, which must agree."""
    shutil.copytree(CHECKOUT / "examples" / example, Path("examples", example))
    decision = ""
    for language, block in BLOCK.findall(page):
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
            yield command, printed


def test_every_command_of_the_tutorial_prints_what_the_page_quotes(tmp_path, monkeypatch):
    terminal, last = Terminal(monkeypatch, tmp_path), ""
    for command, printed in follow(PAGE, "invoices", terminal):
        last = printed
        if command.startswith("weir break export"):
            fill_in(command.split()[-1])
    assert last.startswith("invoices_vs_bank (business): EXPLAINED")
    terminal.paste("weir verify")


def test_the_month_end_goes_as_the_guide_says(tmp_path, monkeypatch):
    terminal = Terminal(monkeypatch, tmp_path)
    steps = follow(PAGES["docs/guides/month-end.md"], "month-end", terminal)
    assert [command for command, _ in steps if terminal.status] == ["weir run"]
    terminal.paste("weir status")


def test_an_erasure_goes_as_the_guide_says(tmp_path, monkeypatch):
    terminal = Terminal(monkeypatch, tmp_path)
    steps = follow(PAGES["docs/guides/erasure.md"], "erasure", terminal)
    assert [command for command, _ in steps if terminal.status] == []
    assert traces(Path.cwd(), "Ada Quill", "Larch Row") == ["customers.csv", "invoices.csv"]
