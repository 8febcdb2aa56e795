"""No row is lost or doubled, whatever is written meanwhile and wherever a pull stops."""

import subprocess
import sys
import threading

import pytest

from tests.integration.pull.postgres.books import NOON, WINDOW


@pytest.mark.parametrize("kind", ["timestamptz", "timestamp"])
def test_the_overlap_finds_equal_times_and_late_rows_and_leaves_older_ones(books, kind):
    books.sql(f"alter table payment alter changed_at type {kind}")
    books.pay(1, "2020-06-09 10:59:59.999999Z")
    books.pay(2)
    assert books.pulled_ids() == [1, 2]
    books.pay(3)
    books.pay(4, "2020-06-09 11:00Z")
    assert books.pulled_ids() == [2, 3, 4]


def test_a_row_that_is_later_than_the_overlap_makes_one_pull_fetch_everything(books):
    books.pay(1, "2020-06-01 09:00Z")
    books.pay(2)
    books.pull()
    books.pay(3, "2020-06-02 09:00Z")
    assert books.pulled_ids() == [1, 2, 3]
    books.pay(4)
    assert books.pulled_ids() == [2, 4]


def test_numbers_that_begin_again_are_not_passed_over(books):
    books.change_rules(WINDOW, "incremental: {column: id, overlap: 2}")
    for number in (7, 8, 100):
        books.pay(number)
    books.pull()
    books.sql("truncate payment")
    books.pay(1)
    assert books.pulled_ids() == [1]


def test_a_date_can_be_the_incremental_column(books):
    books.sql("alter table payment alter changed_at type date")
    books.pay(1, "2020-06-08")
    books.pay(2, "2020-06-09")
    books.pull()
    books.pay(3, "2020-06-09")
    assert books.pulled_ids() == [2, 3]


def test_a_whole_number_overlaps_by_a_count(books):
    books.change_rules(WINDOW, "incremental: {column: id, overlap: 2}")
    for number in (1, 2, 5):
        books.pay(number)
    books.pull()
    books.pay(3)
    assert books.pulled_ids() == [3, 5]


def test_rows_with_no_time_or_one_in_the_future_hide_no_others(books):
    for number, at in enumerate([NOON, None, "infinity", "9999-12-31", "-infinity"]):
        books.pay(number, at)
    assert books.pulled_ids() == [0, 1, 2, 3, 4]
    books.pay(5)
    books.pay(6, None)
    assert books.pulled_ids() == [0, 1, 2, 3, 5, 6]


def test_a_transaction_that_outlasts_the_overlap_holds_the_cursor_until_it_commits(
    books, monkeypatch, caplog
):
    monkeypatch.setattr("lakeweir.ingest.pull.postgres.session._PATIENCE_SECONDS", 0)
    books.pay(1, "2020-06-01")
    books.pull()
    books.pay(3, "2020-06-09")
    with books.database.connect() as slow:
        books.pay(2, "2020-06-02", by=slow)
        assert books.pulled_ids() == [1, 3]
    assert "payment: a transaction on the server is still writing" in caplog.text
    assert books.pulled_ids() == [1, 2, 3]
    assert books.pulled_ids() == [3]


def test_a_pull_waits_for_the_writers_before_it_but_not_for_those_that_follow(
    books, monkeypatch, caplog
):
    def hand_over():
        books.await_pull("query like '%oldest_open%' and state = 'idle in transaction'")
        books.pay(2, by=second)
        first.commit()

    monkeypatch.setattr("lakeweir.ingest.pull.postgres.session._PATIENCE_SECONDS", 60)
    with books.database.connect() as first, books.database.connect() as second:
        books.pay(1, by=first)
        threading.Thread(target=hand_over).start()
        assert books.pulled_ids() == [1]
    assert "still writing" not in caplog.text


def test_a_table_that_is_being_emptied_and_filled_again_is_never_seen_empty(books):
    def commit_once_it_waits():
        books.await_pull("wait_event_type = 'Lock'")
        reload.commit()

    books.change_rules(WINDOW, "")
    with books.database.connect() as reload:
        reload.execute("truncate payment")
        books.pay(1, by=reload)
        threading.Thread(target=commit_once_it_waits).start()
        assert books.pulled_ids() == [1]


def test_a_snapshot_is_the_whole_table_and_lands_once_while_it_stays_the_same(books):
    books.change_rules(WINDOW, "")
    books.change_rules("key: id", "key: id\n    kind: snapshot")
    assert books.pulled_ids() == []
    books.pay(1, "2001-01-01")
    books.pay(2)
    assert books.pulled_ids() == [1, 2]
    assert books.weir("pull", "--json").json[0]["status"] == "accepted"
    books.sql("delete from payment where id = 2")
    assert books.pulled_ids() == [1]


def stall_the_copy(books):
    """Rows stream out, until the last of them waits for an advisory lock that the caller holds."""
    books.sql(f"insert into payment select n, 1, 'GBP', '{NOON}' from generate_series(1, 2000) n")
    books.sql("""
        alter table payment rename to stored;
        create view payment as select * from stored where case
            when id < 2000 or current_query() not like 'copy%' then true
            else pg_advisory_xact_lock(1) is not null
        end""")
    holder = books.database.connect()
    holder.execute("select pg_advisory_xact_lock(1)")
    return holder


def test_a_pull_that_is_killed_midway_loses_and_doubles_nothing(books, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    command = [sys.executable, "-m", "lakeweir", "pull", "--project", books.root]
    with stall_the_copy(books), subprocess.Popen(command) as process:
        try:
            books.await_pull("wait_event = 'advisory'")
        finally:
            process.kill()
    assert books.in_landing() == []
    books.pull()
    assert sorted(map(int, books.bronze("id"))) == list(range(1, 2001))


def test_a_connection_that_is_cut_midway_delivers_nothing_and_keeps_the_cursor(books):
    def cut():
        process = books.await_pull("wait_event = 'advisory'")
        books.sql(f"select pg_terminate_backend({process})")

    with stall_the_copy(books):
        books.sql("update stored set changed_at = '2001-01-01' where id = 1")
        books.sql("update stored set id = id where id = 2000")
        threading.Thread(target=cut).start()
        assert "Nothing was delivered" in books.refusal(3)
    assert books.pulled_ids() == list(range(1, 2001))
