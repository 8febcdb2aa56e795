"""The stored project's second source: a club that closes May, and erases a member."""

import json
from unittest.mock import Mock, patch

import openpyxl

from lakeweir.adapters.local.folder import FolderStore
from lakeweir.erasure.records import Erasure
from lakeweir.outputs.workbook.desk import Desk
from tests.lakehouse import codes_in

ERASED = "M-1001", "Ada Quill"
MEMBERS = "id,name\nM-1001,Ada Quill\nM-1002,Ben Reed\nM-1003,Cy Marsh\n"
FEES = "id,seq,day,member_id,amount\n"
MAY = FEES + (
    "F-1,1,2026-05-03,M-1001,40.00\nF-1,2,2026-05-04,M-1001,40.00\nF-2,1,2026-05-05,M-1002,25.00\n"
)
SIGNED = "--by", "secretary"
_ZEROS = Mock(token_hex=lambda size: "00" * size)
"""In place of `secrets`, so that nothing stored looks like a real key."""


def live(books):
    def weir(*arguments, status=0):
        said = books.weir(*arguments, "--debug")
        assert said.status == status, said.out + said.err
        return said

    def decide(*arguments, reason="For the record."):
        weir(*arguments, "--reason", reason, *SIGNED, "--yes")

    lake = FolderStore(books.root / ".weir/lake")
    books.write("landing/member/members.csv", MEMBERS)
    books.drop("fee", "may", MAY)
    books.drop("fee", "wrong", FEES + "F-9,1,2026-05-09,M-1002,987.65\n")
    books.drop("locker", "emptied", "id\nL-1\n", as_of="2026-06-02T12:00:00Z")
    weir("run", status=1)

    decide("delivery", "release", "emptied", reason="Ada Quill says that four were taken out.")
    decide("delivery", "retire", "wrong")
    books.edit("rules/club.yml", "key: [id, day]", "key: id")
    (code,) = set(codes_in(json.dumps(weir("run", "--json", status=1).json)))
    weir("run", "--confirm", code, "--reason", "A fee has one day.", *SIGNED, status=1)
    decide("close", "2026-05", "--with-open-items")

    books.drop("fee", "more", FEES + "F-2,2,2026-05-05,M-1002,20.00\nF-3,1,2026-05-30,M-1003,12\n")
    weir("run", status=1)
    decide("period", "acknowledge", "2026-05")

    decide("delivery", "purge", "wrong")
    with patch("lakeweir.erasure.records.secrets", _ZEROS):
        decide("erase", "member", "--where", "id=M-1003")
    decide("decision", "undo", Erasure.in_force(lake)[0].id)
    decide("erase", "member", "--where", f"id={ERASED[0]}")

    weir("break", "export", workbook := books.root / "breaks.xlsx")
    _add_a_note(workbook)
    weir("break", "import", workbook, *SIGNED, "--yes")
    with patch("lakeweir.outputs.workbook.desk.secrets", _ZEROS):
        assert Desk([], lake, {})._secret  # What a workbook with masked keys asks for.
    weir("run", status=1)


def _add_a_note(file):
    book = openpyxl.load_workbook(file)
    cells = (cell for sheet in book for row in sheet.iter_rows(max_row=1) for cell in row)
    heading = next(cell for cell in cells if str(cell.value).lower() == "note")
    heading.offset(row=1).value = "The bank has been asked."
    book.save(file)
