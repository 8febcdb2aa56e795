"""Which columns look like personal data. The rest stay unclassified, never `none`."""

import re

from lakeweir.ingest.infer import vocabulary
from lakeweir.ingest.infer.draft import DraftColumn, Reason, guess
from lakeweir.project.catalog import Personal
from lakeweir.project.values.shapes import share

_MAIL_ADDRESS = re.compile(r"\S+@\S+\.\w+")
_NUMBERED = re.compile(r"\W*\d+")


def personal_class(column: DraftColumn) -> tuple[Personal, Reason] | None:
    if column.type in ("money", "decimal", "boolean"):
        return None
    if share(column.values, _MAIL_ADDRESS.search):
        return "direct", guess("holds mail addresses")
    is_order_number = column.name == "name" and share(column.values, _NUMBERED.fullmatch) == 1
    if vocabulary.PERSON.search(column.name) and not is_order_number:
        return "direct", guess("by its name")
    if vocabulary.PSEUDONYM.search(column.name):
        is_id = vocabulary.IDENTIFIER.search(column.name) or share(column.values, _NUMBERED.search)
        return "pseudonym" if is_id else "direct", guess("by its name")
    if vocabulary.FREE_TEXT.search(column.name):
        return "direct", guess("free text can name anyone")
    return None
