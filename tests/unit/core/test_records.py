import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from pydantic import create_model

from lakeweir.adapters.local.folder import FolderStore
from lakeweir.core.records import Record, read_records, replace_record


class Note(Record):
    text: str


def test_records_that_change_while_they_are_listed_are_read_as_they_now_are(tmp_path):
    class Busy(FolderStore):
        def list(self, folder=""):
            entries = [*super().list(folder)]
            replace_record(self, "notes/a.json", Note(text="amended"))
            self.delete(self.stat("notes/b.json"))
            return iter(entries)

    store = Busy(tmp_path)
    for name in "abc":
        replace_record(store, f"notes/{name}.json", Note(text=name))
    assert [note.text for note in read_records(store, "notes", Note)] == ["amended", "c"]


def test_threads_that_first_use_a_kind_of_record_together_all_get_its_fields():
    def first_use(kind, start):
        start.wait()
        return kind(text="a").model_dump()

    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(8) as pool:
            for _ in range(40):
                kind, start = create_model("Fresh", __base__=Record, text=str), Barrier(8)
                made = list(pool.map(first_use, [kind] * 8, [start] * 8))
                assert made == [{"format_version": 2, "text": "a"}] * 8
    finally:
        sys.setswitchinterval(usual)
