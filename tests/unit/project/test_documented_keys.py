"""Every key that people may write is in the reference or a guide, as code."""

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
from lakeweir.project.rules.entities import Entity, RulesFile
from lakeweir.project.settings.environments import Settings

DOCS = Path(__file__).parents[3] / "docs"
FOLDERS = ("reference", "guides")
MODELS = {
    "manifests": Manifest,
    "rules": RulesFile,
    "entities": Entity,
    "business checks": BusinessCheck,
    "pulls": Pull,
    "meta": Meta,
    "the catalog": CatalogFile,
    "powerbi.yml": PowerBIFile,
    "weir.yml": Settings,
}


def keys_of(annotation):
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        for name, field in annotation.model_fields.items():
            yield field.alias or name
            yield from keys_of(field.annotation)
    for part in get_args(annotation):
        yield from keys_of(part)


@pytest.fixture(scope="module")
def words_in_code():
    pages = (page.read_text("utf-8") for folder in FOLDERS for page in DOCS.glob(f"{folder}/*.md"))
    spans = (span for page in pages for span in re.findall(r"(?s)```.*?```|`.*?`", page))
    return set(re.findall(r"\w+", " ".join(spans)))


@pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)
def test_every_key_is_in_the_reference_or_a_guide(model, words_in_code):
    keys = set(keys_of(model))
    assert keys
    assert keys - words_in_code == set()
