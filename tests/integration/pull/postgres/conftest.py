import pytest

from tests.integration.pull.postgres.books import Books
from tests.standins.certificate import Certificate
from tests.standins.postgres import Server


@pytest.fixture(scope="package")
def certificate(tmp_path_factory):
    return Certificate(tmp_path_factory.mktemp("certificate"))


@pytest.fixture(scope="package")
def database(certificate):
    with Server.started(certificate) as server:
        yield server.empty_database()


@pytest.fixture
def books(database, tmp_path, monkeypatch):
    database.run("drop schema public cascade; create schema public")
    database.run("grant usage on schema public to public")
    books = Books(tmp_path, database)
    monkeypatch.setenv("BOOKS", books.database.url())
    return books
