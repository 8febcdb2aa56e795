from lakeweir.adapters.folder import FolderStore
from lakeweir.records import Record, read_records, replace_record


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
