"""Someone who leaves files in a folder, and the project that pulls them."""

import hashlib
import os
import shutil
from itertools import count
from unittest.mock import patch

from lakeweir.core.errors import WeirError
from lakeweir.ingest.ledger.batch import Batch
from lakeweir.ingest.pull.files.outbox import LocalOutbox
from lakeweir.ingest.pull.files.sftp import SftpOutbox

_IN_JUNE = 1_780_300_000


def rows(names, amount="1.00"):
    return "id,amount\n" + "".join(f"{name},{amount}\n" for name in names)


class Sender:
    def __init__(self, pulling, folder, pull):
        self.pulling, self.folder, self.base = pulling, folder, pull
        self.reads, self.while_reading = [], lambda: None
        self._seconds = count(_IN_JUNE, 60)
        self.declare()

    def declare(self, **changes):
        self.pulling.declare(self.base, **changes)

    def put(self, name, content, modified=None):
        file = self.folder / name
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        os.utime(file, (0, modified or next(self._seconds)))

    def put_checksum(self, checksum_file, **contents):
        sums = {name: hashlib.sha256(text.encode()).hexdigest() for name, text in contents.items()}
        self.put(checksum_file, "".join(f"{sums[name]}  {name}.csv\n" for name in contents))

    def rename(self, old, new):
        (self.folder / old).rename(self.folder / new)

    def lose_cursor(self):
        shutil.rmtree(self.pulling.layout.lake / "pulls")

    def pull(self, **options):
        """The names that were delivered. `problems`, `waiting` and `reads` have the rest."""
        self.reads.clear()
        outbox = SftpOutbox if self.base["kind"] == "sftp" else LocalOutbox
        with patch.object(outbox, "read", self._watching(outbox.read)):
            outcomes = self.pulling.outcomes(**options)
        self.problems = [str(each) for each in outcomes if isinstance(each, WeirError)]
        others = [each for each in outcomes if not isinstance(each, WeirError)]
        self.waiting = [each.file for each in others if each.status == "waiting"]
        return [each.file for each in others if each.status == "delivered"]

    def counting(self):
        """The ids and amounts of the deliveries that are not superseded, after a sweep."""
        self.pulling.sweep()
        batch = Batch.read(self.pulling.lake, self.pulling.time)
        counts = (batch.counts(each) for each in batch.deliveries for _ in range(each.reading.rows))
        return sorted(
            row
            for row, does in zip(self.pulling.bronze("id", "amount"), counts, strict=True)
            if does
        )

    def ids(self):
        return "".join(name for name, _ in self.counting())

    def times(self):
        """Each delivery's `as_of` and file, in that order."""
        self.pulling.sweep()
        accepted = self.pulling.ledger.accepted()
        return sorted((each.as_of, each.manifest.files[0].path) for each in accepted)

    def _watching(self, read):
        def watched(outbox, file):
            self.reads.append(file.name)
            for block in read(outbox, file):
                self.while_reading()
                yield block

        return watched
