"""Every key that people may write is on its page of the manual, as code."""

import re
from pathlib import Path
from typing import get_args

import pytest
from pydantic import BaseModel

from lakeweir.ingest.manifest import Manifest
from lakeweir.project.catalog import CatalogFile
from lakeweir.project.meta import Meta
from lakeweir.project.powerbi.reports import PowerBIFile
from lakeweir.project.pulls.kinds import Pull
from lakeweir.project.rules.business import BusinessCheck
from lakeweir.project.rules.entities import Entity
from lakeweir.project.settings.environments import Settings

DOCS = Path(__file__).parents[3] / "docs"
PAGES = {
    "manifests": (Manifest, ["deliveries"]),
    "rules": (Entity, ["rules", "deliveries", "senders"]),
    "business checks": (BusinessCheck, ["business-checks"]),
    "pulls": (Pull, ["pulls", "postgres", "file-pulls"]),
    "meta": (Meta, ["gold"]),
    "the catalog": (CatalogFile, ["catalog"]),
    "powerbi.yml": (PowerBIFile, ["powerbi"]),
    "weir.yml": (
        Settings,
        ["reference", "cloud", "guard", "pulls", "senders", "alerts", "lumen-ridge"],
    ),
}


def keys_of(annotation):
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        for name, field in annotation.model_fields.items():
            yield field.alias or name
            yield from keys_of(field.annotation)
    for part in get_args(annotation):
        yield from keys_of(part)


def words_in_code(page):
    spans = re.findall(r"```.*?```|`.*?`", (DOCS / f"{page}.md").read_text("utf-8"), re.DOTALL)
    return set(re.findall(r"\w+", " ".join(spans)))


@pytest.mark.parametrize(("model", "pages"), PAGES.values(), ids=PAGES)
def test_every_key_is_on_a_page_that_the_reference_points_to(model, pages):
    keys = set(keys_of(model))
    assert keys
    assert keys.difference(*map(words_in_code, pages)) == set()
    reference = (DOCS / "reference.md").read_text("utf-8")
    assert [page for page in pages if page != "reference" and f"({page}.md" not in reference] == []
