import pytest
import yaml

from lakeweir.ingest.infer.interview import Interview
from lakeweir.ingest.infer.proposal import Request, propose
from lakeweir.pipeline.preview.proposal import stage
from lakeweir.project.layout import Layout
from lakeweir.project.load import load_project


@pytest.fixture
def project(tmp_path):
    (tmp_path / "shop").mkdir()
    (tmp_path / "shop/weir.yml").write_text("name: shop\ntimezone: Europe/London")
    return load_project(Layout(tmp_path / "shop"))


@pytest.fixture
def proposal(project, tmp_path):
    """Of a file with this content, with nobody to ask. The rules are seen to load."""

    def proposal(content, name="a.csv", key=None, money=None, options=None, **answers):
        file = tmp_path / name
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        request = Request("payment", file, options or {}, key, money, is_snapshot=False)
        proposed = propose(project, request, Interview(answers, None))
        stage(project, proposed, tmp_path / "scratch")
        return proposed

    return proposal


@pytest.fixture
def rules(proposal):
    def rules(*arguments, **options):
        return yaml.safe_load(proposal(*arguments, **options).rules)["entities"]["payment"]

    return rules
