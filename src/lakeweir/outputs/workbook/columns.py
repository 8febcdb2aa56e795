"""The workbook's columns, in order."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Column:
    name: str
    width: int
    meaning: str
    is_entry: bool = False
    """Whether it is for a person to fill in."""
    is_optional: bool = False
    """Whether it is hidden when no break has a value in it."""


ACTIONS = ("accept", "match")

# The entries stand between `item_key` and `row_id`, so that a partial sort parts those two.
COLUMNS = (
    Column("item_key", 30, "The break's key, as `weir break list` shows it."),
    Column("check", 18, "The business check that found it."),
    Column("counterparty", 16, "Who it is with.", is_optional=True),
    Column("day", 11, "Its business day."),
    Column("age_days", 11, "Its age in days."),
    Column("ours", 13, "What our side has."),
    Column("theirs", 13, "What their side has."),
    Column("difference", 13, "Ours less theirs."),
    Column("currency", 11, "The currency of those three amounts."),
    Column("our_details", 28, "What our lines say.", is_optional=True),
    Column("their_details", 28, "What their lines say.", is_optional=True),
    Column("what_happened", 36, "Its cause, in plain words."),
    Column("decided", 20, "A decision that is recorded, and not applied yet.", is_optional=True),
    Column("suggestion", 44, "A match that may settle it, and why.", is_optional=True),
    Column("suggested_group", 18, "Copy it to `group` to adopt the suggestion.", is_optional=True),
    Column("action", 10, "accept writes the break off. match joins it to its group.", True),
    Column("group", 10, "Any label. Rows with the same label are one match.", True),
    Column("reason", 32, "Why you decide this. One reason is enough for a group.", True),
    Column("note", 32, "Anything worth remembering. Empty the cell to clear it.", True),
    Column("assignee", 14, "Who is looking into it. Empty the cell to clear it.", True),
    Column("cause", 22, "The code of its cause."),
    Column("our_rows", 34, "The file and row of our lines."),
    Column("their_rows", 34, "The file and row of their lines."),
    Column("row_id", 12, "Tells the import which break this is. Do not change it."),
)
NAMES = tuple(column.name for column in COLUMNS)
