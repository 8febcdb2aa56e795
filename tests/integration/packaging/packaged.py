"""A user's project, and what `weir package` makes of it."""

import zipfile
from dataclasses import dataclass
from pathlib import Path

from lakeweir.cloud.deploy.package.build import build_package
from lakeweir.project.layout import Layout
from lakeweir.project.load import load_project
from tests.lakehouse import Lakehouse, weir

CHECKOUT = Path(__file__).parents[3]

SETTINGS = """
    name: shop
    environments:
      dev: {storage: "https://127.0.0.1:1/shop"}
      prod: {}
"""
RULES = """
    source: till
    entities:
      sale:
        key: [sale_id]
        currency: {code: GBP}
        columns: {sale_id: text, amount: money}
"""


@dataclass(frozen=True)
class Packaged:
    project: Lakehouse
    said: dict

    def __getitem__(self, part):
        return Path(self.said[part])


def start_project(folder):
    assert weir("init", folder).status == 0
    project = Lakehouse(folder)
    project.write("weir.yml", SETTINGS)
    project.write("rules/till.yml", RULES)
    return project


def build(project, out="dist"):
    """Without the command's dbt parse, which takes seconds."""
    return build_package(load_project(Layout(project.root)), project.root / out)


def unzipped(archive):
    with zipfile.ZipFile(archive) as opened:
        return {name: opened.read(name) for name in opened.namelist()}


def files_in(folder):
    files = (file for file in folder.rglob("*") if file.is_file())
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}
