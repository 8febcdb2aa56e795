"""The manual's reference pages agree with the code."""

import re

from lakeweir.transform.catalog.inheritance import own
from tools import reference


def test_the_generated_pages_are_current_and_describe_every_setting():
    sections = reference.sections()
    assert [(s.path, each.key) for s in sections for each in s.settings if not each.meaning] == []
    for name, page in reference.pages().items():
        assert (reference.FOLDER / name).read_text("utf-8") == page, "Run `make generated`."


def test_the_page_of_tables_has_each_of_our_own_and_names_no_column_that_it_lacks():
    page = (reference.FOLDER / "tables.md").read_text("utf-8")
    rows = dict(re.findall(r"^\| `(\S+)` \| (.*) \|$", page, re.MULTILINE))
    for name, table in own().tables.items():
        assert set(re.findall(r"`(\w+)`", rows[name])) <= table.columns.keys(), name
