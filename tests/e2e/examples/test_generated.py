"""Generated models are committed, so they must be what today's rules and macros give."""

from pathlib import Path

import pytest

from lakeweir.project.layout import Layout
from lakeweir.project.load import load_project
from lakeweir.transform.dbt.generate import MACROS, MODELS, generated_files

CHECKOUT = Path(__file__).parents[3]


@pytest.mark.parametrize("folder", [".", "examples/online-retail"])
def test_the_committed_models_are_up_to_date(folder):
    layout = Layout(CHECKOUT / folder)
    committed = {
        file.relative_to(layout.dbt).as_posix(): file.read_text("utf-8")
        for generated in (MODELS, MACROS)
        for file in (layout.dbt / generated).rglob("*.*")
    }
    assert committed == dict(generated_files(load_project(layout))), "run `make generated`"
