"""The page on Python and schedulers, run as it is written."""

import doctest
import re
import shutil
from decimal import Decimal

from tests.e2e.manual.pages import CHECKOUT, PAGES, blocks
from tests.e2e.manual.terminal import Terminal
from tests.e2e.release import surface
from tests.lakehouse import Lakehouse, weir

PAGE = "docs/guides/python.md"


def test_the_notebook_gives_what_the_page_quotes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    weir("init", "books")
    shutil.copytree(CHECKOUT / "examples/invoices", "books", dirs_exist_ok=True)
    for rules in blocks("docs/start/tutorial.md", "yaml")[:2]:
        Lakehouse("books").write(rules.partition("\n")[0].removeprefix("# "), rules)
    notebook = doctest.DocTestParser().get_doctest("".join(blocks(PAGE, "pycon")), {}, PAGE, "", 0)
    failed, tried = doctest.DocTestRunner().run(notebook)
    assert tried > 5
    assert not failed


def test_the_task_and_the_cron_line_each_pull_and_load(tmp_path, monkeypatch):
    books = Lakehouse(
        tmp_path, blocks("docs/guides/file-pulls.md", "yaml")[0] + "    settle_seconds: 0\n"
    )
    books.write("inbox/sales_2026-06-01.csv", "id,amount\nS-1,12.50\n")
    names = {}
    exec(blocks(PAGE, "python")[0].replace("/srv/books", str(tmp_path)), names)
    assert names["load_books"]() == books.value("select _run_id from silver.sale")

    books.write("inbox/sales_2026-06-02.csv", "id,amount\nS-2,1.25\n")
    command = re.search("(weir run .*) >>", *blocks(PAGE, "cron"))[1]
    Terminal(monkeypatch, tmp_path).paste(command.replace("/srv/books", str(tmp_path)))
    assert books.value("select sum(amount) from silver.sale") == Decimal("13.75")


def test_the_page_has_every_public_name():
    facts = "\n".join(fact for fact in surface.surface() if fact.startswith("lakeweir.api."))
    names = re.findall(r"(?:api\.|(?<=\w)\.|takes |argument \d is )(\w+)", facts)
    assert {name for name in names if not re.search(rf"\b{name}\b", PAGES[PAGE])} == set()
