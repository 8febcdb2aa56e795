"""What a release stored is read whole, and what a later one stored is left alone."""

import json
from datetime import UTC, datetime

import pytest

from lakeweir.adapters.local.folder import FolderStore
from lakeweir.cloud.monitoring.raised import Raised
from lakeweir.cloud.monitoring.unguarded import note_unguarded
from lakeweir.cloud.runs import exports
from lakeweir.core.errors import ServiceError
from lakeweir.core.records import FORMAT_VERSION, Record, parse_record, read_record, replace_record
from lakeweir.guard.storage import InLake
from lakeweir.pipeline.export_files import write_export
from lakeweir.reconcile.layers.exports import TOTALS_FILE
from lakeweir.reconcile.memory import Memory
from lakeweir.transform.catalog.state import update_state
from lakeweir.transform.dbt.lineage import stored_lineage
from tests.e2e.release import shelf
from tests.e2e.release.hosting import Hosting
from tests.e2e.release.kinds import LAKE, PLACES, UNRELEASED, every_kind, examples_of
from tools.clean_room.marks import MARKS

NEWER = FORMAT_VERSION + 1
REFUSAL = (
    f"has format version {NEWER}, and this Lakeweir reads up to {FORMAT_VERSION}. Upgrade Lakeweir."
)
LATER = datetime(2026, 6, 12, tzinfo=UTC)
MIGRATED = {Raised: {(("failure",), "")}}
"""Values that are now said by leaving something out."""
MEASURED_AGAIN = {Memory: ("bronze", "matches")}
"""Fields that only spared a run some reading. The first run after an upgrade reads it all."""


def test_every_kind_of_record_has_a_stored_example():
    shelves = [shelf.contents(release) for release in shelf.RELEASES]
    lacking = {k.__name__ for k in every_kind() if not any(examples_of(k, s) for s in shelves)}
    assert lacking == UNRELEASED, "have store.py make one, and name its place in kinds.py"


def test_every_stored_record_is_read_with_no_value_lost(release):
    contents, read = shelf.contents(release), set()
    for kind in every_kind():
        for path, content in examples_of(kind, contents).items():
            now = json.loads(parse_record(kind, content, path).model_dump_json())
            lost = values(json.loads(content)) - values(now)
            lost -= {each for each in lost if each[0][0] in MEASURED_AGAIN.get(kind, ())}
            assert lost <= MIGRATED.get(kind, set()), path
            read.add(path)
    assert read == {path for path, content in contents.items() if b'"format_version"' in content}


def test_a_stored_failure_of_mail_becomes_that_of_its_channel():
    stored = b'{"format_version": 1, "sent": ["a"], "failure": "No route to the relay."}'
    raised = parse_record(Raised, stored, "alerts.json")
    assert (raised.sent, raised.outbox.trouble(LATER)) == (
        {"a"},
        {"mail": "No route to the relay."},
    )


def values(node, at=()):
    """Each with the keys that lead to it. Sets are stored as lists, in no order."""
    if isinstance(node, dict):
        return {found for key, item in node.items() for found in values(item, (*at, key))}
    if isinstance(node, list):
        return {found for item in node for found in values(item, at)}
    return {(at, node)}


def test_the_stored_parquet_and_zips_pass_the_clean_room_scan_which_cannot_read_them(release):
    files = [each for each in shelf.contents(release).items() if each[0].endswith(shelf.BINARY)]
    text = "\n".join(shelf.text_of(*file) for file in files)
    assert "P-1" in text
    assert [mark.kind for mark in MARKS if mark.is_in(text)] == []


def make_newer(house, kind):
    """With a shape that this release knows nothing of."""
    found = filter(lambda f: f.is_file(), house.root.glob(PLACES[kind].replace("*", "**/*")))
    # A release has no example of a kind that came after it.
    file = min(found, default=None) or house.write(PLACES[kind].replace("*", "new.json"), "")
    file.write_text(json.dumps({"format_version": NEWER, "unheard_of": True}))
    return file


def test_a_newer_record_of_any_kind_is_neither_read_nor_written_over(stored):
    store = FolderStore(stored.root)
    for kind in every_kind():
        file = make_newer(stored, kind.__name__)
        path, before = file.relative_to(stored.root).as_posix(), file.read_bytes()
        with pytest.raises(ServiceError, match=REFUSAL):
            read_record(store, path, kind)
        with pytest.raises(ServiceError, match=REFUSAL):
            replace_record(store, path, Record())
        with pytest.raises(ServiceError, match=REFUSAL):
            InLake(store).write(path, Record())
        assert file.read_bytes() == before


@pytest.mark.parametrize(
    ("kind", "work"),
    [
        ("CatalogState", lambda hosting: update_state(hosting.lake, problems=1)),
        ("Lineage", lambda hosting: stored_lineage(hosting.lake)),
        ("Memory", lambda hosting: Memory.read(hosting.lake)),
        ("Sightings", lambda hosting: note_unguarded(hosting.environment, [])),
        ("Switch", lambda hosting: hosting.guard.resume("a person resumed", None)),
        ("Switch", lambda hosting: hosting.launcher.tick()),
        ("Launches", lambda hosting: hosting.launcher.tick()),
        ("Teardowns", lambda hosting: hosting.teardown.tick()),
    ],
)
def test_a_newer_record_is_not_taken_for_a_damaged_or_an_absent_one(stored, kind, work):
    make_newer(stored, kind)
    with pytest.raises(ServiceError, match=REFUSAL):
        work(Hosting(stored.root, LATER))


@pytest.mark.parametrize(
    ("kind", "command"),
    [
        ("CurrentState", "status"),
        ("CurrentState", "run"),
        ("OpenDelivery", "status"),
        ("Accepted", "verify"),
        ("Accepted", "delivery list"),
        ("DeliveryDecision", "delivery list"),
        ("Fingerprint", "generate"),
        ("Cursor", "pull"),
    ],
)
def test_a_command_names_the_newer_record_and_says_to_upgrade(stored, kind, command):
    file = make_newer(stored, kind)
    said = stored.weir(*command.split(), "--json")
    assert said.status == 3
    assert f"{file.relative_to(stored.root / LAKE).as_posix()} {REFUSAL}" in said.json["error"]
    assert "unheard_of" in file.read_text()


def test_a_newer_export_is_left_whole(stored):
    hosting, folder = Hosting(stored.root, LATER), stored.root / "export"
    exports.upload(folder, hosting.environment.export)
    assert exports.is_current(hosting.environment)
    shared = make_newer(stored, "Exported").replace(stored.root / ".weir/shared" / TOTALS_FILE)
    with pytest.raises(ServiceError, match=REFUSAL):
        exports.is_current(hosting.environment)
    with pytest.raises(ServiceError, match=REFUSAL):
        exports.upload(folder, hosting.environment.export)
    assert "unheard_of" in shared.read_text()

    make_newer(stored, "Export")
    with pytest.raises(ServiceError, match=REFUSAL):  # Before it so much as looks at Gold.
        write_export(hosting.project, None, hosting.lake, folder, None, silver=False)


def test_a_newer_manifest_is_rejected_for_that_alone_and_stays_in_landing(stored):
    manifest = stored.drop("payment", "next", "id\n1\n", manifest_version=2, unheard_of=True)
    (attempt,) = Hosting(stored.root, LATER).handler.on_file("payment/next/sent.manifest.json")
    assert (attempt.delivery, attempt.cause) == ("next", "BAD_MANIFEST")
    assert attempt.detail == (
        "manifest_version: should be 1; found 2, which is newer than this Lakeweir reads. "
        "Upgrade Lakeweir, or have it sent as version 1"
    )
    assert manifest.exists()
