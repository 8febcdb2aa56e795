"""A blob's name becomes part of a URL, which the Function's identity may use on the whole lake."""

import json
import uuid

import pytest

from lakeweir.cloud.smoke import smoke_environment
from lakeweir.core.ports import OutsideStoreError
from tests.integration.adapters.store_contract import get, paths, put
from tests.integration.cloud.harness import event
from tests.unit.ingest.dock import GOOD

TEST = uuid.UUID(int=1).hex


@pytest.mark.parametrize(
    "path", ["../lake/archive/a", "a/../../lake/archive/a", "..\\lake\\archive\\a", "/a", "./a"]
)
def test_no_name_leads_into_another_container(cloud, path):
    archived = put(cloud.lake, "archive/a", b"original")
    posing = type(archived)(path, archived.size, archived.etag, archived.modified)
    assert cloud.landing.stat(path) is None
    for use in (cloud.landing.open, cloud.landing.delete, lambda e: cloud.landing.draft(e.path)):
        with pytest.raises(OutsideStoreError):
            use(posing)
    assert get(cloud.lake, "archive/a") == b"original"


@pytest.mark.parametrize("up", ["..", f"_smoke/{TEST}/../../.."])
def test_an_event_cannot_have_the_archive_taken_for_a_delivery_and_cleared(cloud, up):
    for path, content in cloud.prepare("payment", "1", GOOD).items():
        put(cloud.lake, f"archive/{path}", content)
    before = paths(cloud.lake)
    cloud.handle(event(f"{up}/lake/archive/payment/1/sent.manifest.json"))
    assert paths(cloud.lake) == before


def test_what_a_sender_puts_under_smoke_never_reaches_the_project(cloud):
    before = paths(cloud.lake)
    cloud.deliver("payment", "1", GOOD, folder=f"_smoke/{TEST}/a")
    assert [path for path in paths(cloud.lake) if not path.startswith("_smoke/")] == before
    assert cloud.sweep() == []
    own = smoke_environment(cloud.environment, TEST).lake
    (attempt,) = paths(own, "attempts")
    assert json.loads(get(own, attempt))["cause"] == "BAD_MANIFEST"
