"""A stored close and a stored erasure still hold. 0.1.0 had neither."""

import json
from decimal import Decimal

import pytest

from tests.e2e.release import shelf
from tests.e2e.release.club import ERASED, FEES, MEMBERS
from tests.e2e.release.kinds import LAKE
from tests.e2e.release.test_stored import LATER
from tests.lakehouse import Lakehouse


@pytest.fixture(scope="module", params=shelf.RELEASES[1:], ids=lambda release: release.name)
def release(request):
    return request.param


@pytest.fixture(scope="module")
def club(release, tmp_path_factory):
    """After the sender, who has erased nobody, has sent the members again, and one more fee."""
    books = Lakehouse(shelf.unpack(release, tmp_path_factory.mktemp("books")))
    books.drop("member", "again", MEMBERS)
    books.drop("fee", "june", FEES + f"F-4,1,2026-06-03,{ERASED[0]},40.00\n")
    books.run("--as-of", LATER.isoformat(), status=1)
    return books


def naming_the_person(contents):
    texts = {path: shelf.text_of(path, content) for path, content in contents.items()}
    return [path for path, text in texts.items() if any(value in text for value in ERASED)]


def test_the_erasure_left_a_transcript_a_rewritten_link_and_no_value(release):
    contents = shelf.contents(release)
    assert any(path.startswith(f"{LAKE}archive/") and path.endswith(".zip") for path in contents)
    links = [json.loads(contents[path]) for path in contents if path.startswith(f"{LAKE}chain/")]
    assert any(link.get("was") for link in links)
    assert naming_the_person(contents) == []


def test_the_person_stays_erased_when_their_file_comes_again(club):
    paid = "select m.name, sum(amount) from silver.fee f join silver.member m on m.id = member_id"
    names = dict(club.rows(f"{paid} where f.id <> 'F-3' group by 1"))
    assert names.pop("Ben Reed") == 20
    assert [(name[:7], amount) for name, amount in names.items()] == [("erased-", 80)]
    files = filter(lambda file: file.is_file(), (club.root / LAKE).rglob("*"))
    assert naming_the_person({str(file): file.read_bytes() for file in files}) == []
    assert club.weir("verify").status == 0


def test_an_erasure_that_was_undone_leaves_a_later_delivery_alone(club):
    assert club.value("select name from silver.member where id = 'M-1003'") == "Cy Marsh"


def test_the_close_verifies_and_reads_as_reported(club):
    said = club.weir("verify", "--period", "2026-05")
    assert said.status == 0, said.out + said.err
    said = club.weir("sql", "select sum(amount) from silver.fee", "--as-reported", "2026-05")
    assert "65.00" in said.out.split()
    (may,) = club.weir("period", "list", "--json").json
    assert may["state"] == "acknowledged"


def test_its_bridge_adds_up(club):
    figures = club.weir("changes", "2026-05", "--json").json["figures"]
    bridges = [
        (
            Decimal(f["reported"]),
            {p["cause"]: Decimal(p["amount"]) for p in f["parts"]},
            Decimal(f["now"]),
        )
        for f in figures
    ]
    assert (65, {"LATE_ROWS": 12, "CORRECTED": -5}, 72) in bridges
    assert all(reported + sum(parts.values()) == now for reported, parts, now in bridges)


def test_the_release_the_purge_and_the_note_still_hold(club):
    assert club.rows("select id from silver.locker") == [("L-1",)]
    assert club.value("select count(*) from bronze.fee where id = 'F-9'") == 0
    assert "The bank has been asked." in club.weir("break", "list", "--json").out
