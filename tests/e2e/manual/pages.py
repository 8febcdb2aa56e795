"""The manual's pages, and what stands in them."""

import re
from pathlib import Path

CHECKOUT = Path(__file__).parents[3]
PAGES = {
    file.relative_to(CHECKOUT).as_posix(): file.read_text("utf-8")
    for pattern in ("README.md", "docs/**/*.md", "examples/*/README.md")
    for file in sorted(CHECKOUT.glob(pattern))
}
BLOCK = re.compile(r"```(\w*)\n(.*?)```", re.S)


def blocks(page, language):
    return [text for its, text in BLOCK.findall(PAGES[page]) if its == language]
