"""The session only reads, verifies its server, and gives its password to nobody."""

from urllib.parse import quote

import pytest

from tests.standins.postgres import PASSWORD


def test_the_session_cannot_write_even_as_a_superuser(books, monkeypatch):
    books.pay(1)
    books.sql("create sequence ids")
    books.sql("create view numbered as select * from payment where nextval('ids') > 0")
    books.change_rules("table: payment", "table: numbered")
    monkeypatch.setenv("BOOKS", books.database.url("postgres"))
    assert "in a read-only transaction" in books.refusal(3)


@pytest.mark.parametrize(
    ("expression", "code"), [("currency::numeric", "22P02"), ("checked(currency)", "P0001")]
)
def test_a_row_that_a_view_fails_on_is_not_quoted(books, expression, code):
    books.pay(1, currency="Quillon")
    books.sql(
        "create function checked(given text) returns numeric language plpgsql "
        "as 'begin raise ''no rate for %'', given; end'"
    )
    books.sql(f"create view priced as select *, {expression} as rate from payment")
    books.sql("grant select on priced to public")
    books.change_rules("table: payment", "table: priced")
    books.change_rules("amount: money", "amount: {type: money, from: rate}")
    said = books.refusal(3)
    assert (code in said, "Quillon" in said + books.weir("status").out) == (True, False)


def test_the_server_is_verified_unless_the_connection_says_otherwise(
    books, certificate, monkeypatch
):
    monkeypatch.setenv("BOOKS", books.database.url(options=""))
    assert "certificate verify failed. Name the file of its authority" in books.refusal(3)
    trusted = quote(certificate.environment["SSL_CERT_FILE"])
    monkeypatch.setenv("BOOKS", books.database.url(options=f"sslrootcert={trusted}"))
    assert books.pulled_ids() == []


@pytest.mark.parametrize(
    ("connection", "status", "message"),
    [
        ("postgresql://reader:open-sesame@{at}/postgres?sslmode=disable", 3, "authentication fail"),
        ("postgresql://reader:open@sesame@{at}/postgres", 2, "write @ as %40"),
        ("postgresql://reader:open/sesame@{at}/postgres", 2, "write @ as %40"),
        ("postgresql://reader:open%sesame@{at}/postgres", 2, "write @ as %40"),
        ("host=127.0.0.1 password=open sesame", 2, "is not a connection string"),
        ("sesame", 2, "is not a connection string"),
    ],
)
def test_no_part_of_a_password_is_in_an_error(books, monkeypatch, connection, status, message):
    monkeypatch.setenv("BOOKS", connection.format(at=f"127.0.0.1:{books.database.port}"))
    said = books.refusal(status)
    assert message in said
    assert "sesame" not in said


def test_the_password_is_in_nothing_that_a_pull_writes(books, caplog):
    caplog.set_level("DEBUG")
    books.pay(1)
    books.pull()
    written = [file.read_bytes() for file in books.root.rglob("*") if file.is_file()]
    for spelling in (PASSWORD, quote(PASSWORD, safe="")):
        assert not any(spelling.encode() in each for each in (*written, caplog.text.encode()))
