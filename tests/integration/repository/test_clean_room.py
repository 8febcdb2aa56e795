"""Each sample is made up, and is split by a bar so that the scan of this file passes."""

import pytest

from tests.integration.repository.targets import git, make
from tools.clean_room.__main__ import main

TELLING = [
    ("a subscription, tenant or client id", "/subscriptions/7c1e52a9-|03bd-4f6e-9a41-d28b60c7e315"),
    ("a subscription, tenant or client id", "tenant_7C1E52A9-|03BD-4F6E-9A41-D28B60C7E315"),
    ("a workspace's address", "https://adb-|7405918263540017.3.azuredatabricks.net"),
    ("a mail address", "recipients: [ada.byron@|lumen-ridge.co.uk]"),
    ("a mail address", "ada@|notexample.com"),
    ("a phone number", "Ring +44 |7700 900123."),
    ("a card number", "card: 4111 1111 |1111 1111"),
    ("a card number", "7,55555555|55554444,GBP"),
    ("a bank account", "IBAN GB82 |WEST 1234 5698 7654 32"),
    ("a home folder", 'open("/ho|me/ada/books.csv")'),
    ("a home folder", "C:\\Us|ers\\ada"),
    ("a line of Online Retail II", "500|001,10101,HERON TEA TOWEL,2,2010-03-01 09:00:00,2.95"),
    ("a private name", "for Heron |Holdings, in June"),
    ("a private name", "catalog = 'HERON_|HOLDINGS_prod'"),
    ("a private name", "class OldHeron|HoldingsFeed:"),
    ("a private name", "storage: kes|trel01"),
]
HARMLESS = [
    "subscription: 11111111-2222-3333-4444-555555555555",
    "2ff814a6-3304-4ab8-85cb-cd0e6f879c1d/.default",
    "https://adb-1234567890123456.7.azuredatabricks.net",
    "ops@example.com, abfss://lake@books.dfs.core.windows.net, azurite@3.35.0, @pytest.fixture",
    "2026-06-09T10:00:00+01:00",
    "4111111111111112, 0.4111111111111111, GB83 WEST 1234 5698 7654 32",
    "/Workspace/Users/someone",
    "810001,10101,HERON TEA TOWEL,2,2011-07-01 09:00:00,2.95",
    "kestrels and a heron",
]


@pytest.fixture
def scan(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("WEIR_PRIVATE_NAMES", "Heron Holdings\n\n kestrel \n")

    def findings(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(content)
        failed = main(tmp_path)
        *found, _ = capsys.readouterr().out.splitlines()
        assert failed == bool(found)
        return found

    return findings


@pytest.mark.parametrize(("kind", "sample"), TELLING, ids=[kind for kind, _ in TELLING])
def test_a_finding_gives_file_line_and_kind_and_not_the_text(scan, kind, sample):
    notes = f"# Notes\n\n{sample.replace('|', '')}\n"
    assert scan({"docs/notes.md": notes}) == [f"docs/notes.md:3: {kind}"]


def test_what_is_plainly_made_up_or_public_passes(scan):
    assert scan({"notes.md": "\n".join(HARMLESS)}) == []


def test_data_is_known_by_its_form_and_a_seed_or_a_picture_is_not_data(scan):
    files = {"a.parquet": "PAR1\0", "b.csv": "1,2\n" * 101, "c.sql": "select 1;\n" * 60_000}
    assert scan(files | {"seed.csv": "1,2\n" * 100, "chart.png": "PNG\0"}) == [
        "a.parquet:1: a file of data: binary, or too large to be source",
        "b.csv:101: a file of data: too many rows for a seed",
        "c.sql:1: a file of data: binary, or too large to be source",
    ]


def test_a_private_name_in_a_path_is_found_and_not_repeated(scan):
    assert scan({"rules/kestrel.yml": "\nsource: Kestrel"}) == [
        "rules/***.yml:1: a private name, in the file's name",
        "rules/***.yml:2: a private name",
    ]


def test_an_ignored_file_counts_only_once_git_tracks_it(scan, tmp_path):
    assert scan({".gitignore": "landing/", "landing/a.txt": "kestrel"}) == []
    git(tmp_path, "init")
    assert scan({}) == []
    git(tmp_path, "add", "--force", "landing")
    assert scan({}) == ["landing/a.txt:1: a private name"]


def test_the_target_fails_on_a_finding_and_says_when_it_had_no_names(tmp_path):
    (tmp_path / "a.parquet").write_text("PAR1\0")
    made = make("clean-room", f"PROJECT={tmp_path}", WEIR_PRIVATE_NAMES="")
    assert made.returncode
    assert "1 found in 1 files.\nPrivate names: NOT_CHECKED" in made.stdout
