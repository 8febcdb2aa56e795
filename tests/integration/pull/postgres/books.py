"""A project that pulls from a real PostgreSQL server."""

import time

from tests.unit.ingest.dock import ACCEPTED, Dock

RULES = """
source: books
pull:
  - kind: postgres
    entity: payment
    connection: {secret: BOOKS}
    table: payment
    incremental: {column: changed_at, overlap: 1h}
entities:
  payment:
    key: id
    currency: {column: currency}
    file: {}
    columns: {id: integer, amount: money, currency: text, changed_at: timestamp}
"""
WINDOW = "incremental: {column: changed_at, overlap: 1h}"
NOON = "2020-06-09 12:00Z"


class Books(Dock):
    """A project, and the database that it pulls from."""

    def __init__(self, root, database):
        super().__init__(root, RULES)
        self.database, self.sql = database, database.run
        self.sql(
            "create table payment (id int, amount numeric, currency text, changed_at timestamptz)"
        )

    def pay(self, number, at=NOON, amount="1.00", currency="GBP", by=None):
        values = ", ".join(
            "null" if v is None else f"'{v}'" for v in (number, amount, currency, at)
        )
        (by.execute if by else self.sql)(f"insert into payment values ({values})")

    def pull(self):
        """Gives the manifest, which intake has found to be true."""
        said = self.weir("pull", "--json")
        assert said.status == 0, said.err
        assert self.verdict() == ACCEPTED
        return self.ledger.find("payment", said.json[0]["delivery"]).manifest

    def pulled_ids(self):
        delivery = self.pull().delivery
        return sorted(int(id_) for id_, of in self.bronze("id", "_delivery") if of == delivery)

    def refusal(self, status):
        said = self.weir("pull")
        assert (said.status, self.in_landing()) == (status, [])
        return " ".join(said.err.split())

    def await_pull(self, state):
        """Until the server sees the pull in this state."""
        query = f"select pid from pg_stat_activity where application_name = 'weir' and {state}"
        deadline = time.monotonic() + 60
        while not (found := self.sql(query)):
            assert time.monotonic() < deadline
            time.sleep(0.02)
        return found[0][0]
