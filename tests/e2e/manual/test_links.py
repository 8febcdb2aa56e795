import re

import pytest

from tests.e2e.manual.pages import BLOCK, CHECKOUT, PAGES


def links_in(text):
    links = re.findall(r"\]\(([^)\s]+)\)", BLOCK.sub("", text))
    return [link for link in links if not link.startswith("https://")]


def anchors_in(text):
    """As GitHub makes them."""
    headings = re.findall(r"(?m)^#+ (.*)", BLOCK.sub("", text))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(link, page):
    path, _, anchor = link.partition("#")
    target = (CHECKOUT / page).parent / path if path else CHECKOUT / page
    return target.exists() and (not anchor or anchor in anchors_in(target.read_text("utf-8")))


@pytest.mark.parametrize("page", PAGES)
def test_every_link_leads_to_a_file_and_its_heading(page):
    assert [link for link in links_in(PAGES[page]) if not leads_somewhere(link, page)] == []


@pytest.mark.parametrize("link", ["docs/rule.md", "docs/guides/rules.md#rumours", "#rumours"])
def test_a_broken_link_is_noticed(link):
    (found,) = links_in(f"See [this]({link}).")
    assert not leads_somewhere(found, "README.md")


def test_the_index_lists_every_page():
    listed = {f"docs/{link}" for link in ("README.md", *links_in(PAGES["docs/README.md"]))}
    assert {page for page in PAGES if page.startswith("docs/")} - listed == set()
